"""A message that an admin forwards or pastes to the bot in private."""

from chatsieve.admin import reviewing
from chatsieve.core import Core
from chatsieve.dialog.request import Button, Request
from chatsieve.incidents import outcomes, recording
from chatsieve.store import groups, incidents, messages
from chatsieve.store.groups import Admin, Group
from chatsieve.store.incident_records import Incident
from chatsieve.telegram.extract import extract
from chatsieve.telegram.post import NOBODY, Json, Pasted, Post, content

MOST_OFFERED = 12


def show(request: Request, own: list[Group]) -> None:
    """The original's card if the bot has seen it, and otherwise one that can only teach."""
    core, origin = request.core, request.message.get("forward_origin", {})
    shown = extract(
        {key: value for key, value in request.message.items() if key != "forward_origin"}
    )
    if not (shown.text or shown.extra):
        return
    if original := _original(core, own, shown, origin):
        group = groups.current(core.db, original.chat)
        reviewing.explain(request, group, recording.incident_for(core, original, "why"))
        return
    # Linked groups learn as one, so one of them can stand for all.
    first, *others = {each.link or each.chat: each for each in own}.values()
    extra = tuple(token for token in shown.extra if not token.startswith("name:"))
    offered = [each.chat for each in others[:MOST_OFFERED]]
    _show_for(request, first, Pasted(shown.text, extra, {**shown.original, "others": offered}))


def _show_for(request: Request, group: Group, pasted: Pasted) -> None:
    core, others = request.core, [chat for chat in pasted.original["others"] if chat != group.chat]
    pasted = pasted._replace(original={**pasted.original, "others": others})
    incident = Incident(group.chat, core.now(), NOBODY, "pasted", pasted=pasted)
    outcomes.gather_evidence(core, incident)
    recording.describe(incident, recording.judge_words(core, incident))
    reviewing.explain(request, group, incident)


def _elsewhere(request: Request, incident: Incident, _: Group, __: Admin, chat: str) -> None:
    if incident.pasted:
        _show_for(request, request.admin_of(int(chat))[0], incident.pasted)


def _original(core: Core, own: list[Group], shown: Post, origin: Json) -> Post | None:
    """None if several people wrote it, since a guess could ban the wrong one."""
    size, wanted = len(shown.text), content(shown.message)
    found = [
        post
        for each in own
        for post in messages.resembling(core.db, each.chat, size, list(wanted[1:]))
    ]
    found += [
        incident.posts[0]
        for each in own
        for incident in incidents.with_text(core.db, each.chat, shown.text)
    ]
    found = [post for post in found if content(post.message) == wanted and post.voice != "notice"]
    # A forward names its first sender, who is someone else if the member forwarded it too.
    if author := origin.get("sender_user") or origin.get("sender_chat"):
        found = [
            post for post in found if post.sender.id == author["id"] or post.voice == "relayed"
        ]
    if origin:  # The same words at another time are another message, and perhaps a warning.
        found = [
            post for post in found if post.original.get("first_sent", post.date) == origin["date"]
        ]
    if len({post.sender.id for post in found}) != 1:
        return None
    return max(found, key=lambda post: post.date)


ROWS = (Button("elsewhere", _elsewhere, about="incident"),)
