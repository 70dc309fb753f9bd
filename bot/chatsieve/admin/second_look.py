"""A message that an admin forwards or pastes to the bot in private."""

from chatsieve.admin.request import Request
from chatsieve.botapi.extract import extract
from chatsieve.botapi.post import NOBODY, Json, Post, content
from chatsieve.core import Core
from chatsieve.moderation import inquiries, outcomes, recording
from chatsieve.store import groups, incidents, messages
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Incident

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
        _send(request, group, recording.incident_for(core, group, original, "why"))
        return
    # Linked groups learn as one, so one of them can stand for all.
    first, *others = {each.linked_by or each.chat: each for each in own}.values()
    extra = tuple(token for token in shown.extra if not token.startswith("name:"))
    original_fields = {**shown.original, "others": [each.chat for each in others[:MOST_OFFERED]]}
    post = shown._replace(
        id=-1, sender=NOBODY, voice="relayed", extra=extra, original=original_fields, album=""
    )
    show_for(request, first, post)


def show_for(request: Request, group: Group, post: Post) -> None:
    others = [chat for chat in post.original["others"] if chat != group.chat]
    post = post._replace(chat=group.chat, original={**post.original, "others": others})
    incident = outcomes.begin(request.core, [post], "pasted")
    incident.announced = True
    outcomes.gather_evidence(request.core, incident)
    _send(request, group, incident)


def _send(request: Request, group: Group, incident: Incident) -> None:
    incidents.save(request.core.db, incident)
    inquiries.about_pictures(request.core, group, incident.posts)
    request.core.queue("asked card", request.chat, incident.id)


def _original(core: Core, own: list[Group], shown: Post, origin: Json) -> Post | None:
    """None if several people wrote it, since a guess could ban the wrong one."""
    size, wanted = len(shown.text), content(shown.message)
    found = [
        post
        for each in own
        for post in messages.resembling(core.db, each.chat, size, list(wanted[1:]))
    ]
    found += [
        incident.post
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
