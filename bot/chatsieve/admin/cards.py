"""How an incident is shown to admins."""

from chatsieve.admin import reasons
from chatsieve.core import Core
from chatsieve.detect import policy
from chatsieve.features.checks import questions
from chatsieve.features.links import bans
from chatsieve.incidents import descriptions, quota
from chatsieve.store import groups, incidents, search, tasks
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import SANCTION_STEPS, Incident, Weight
from chatsieve.store.sent_cards import Card
from chatsieve.telegram.keyboards import Rows, button, markup
from chatsieve.telegram.media import media_of
from chatsieve.telegram.post import Json, Sender
from chatsieve.telegram.text import CAPTION_LIMIT, MESSAGE_LIMIT, Text, block, fill, linked, quoted
from chatsieve.wording import card_words
from chatsieve.wording.languages import Line
from chatsieve_model.records import LABELS

MOST_PAGED = 1_000  # In /review
LONGEST_EXCERPT = 700
SHORTEST_EXCERPT = 100
GAPS = 9  # The line ends between the parts of a card


def card(core: Core, incident: Incident, form: Card) -> Json:
    """The text or caption, within its limit, and the buttons."""
    around, explains = form.around, form.explains
    limit = CAPTION_LIMIT if form.captioned else MESSAGE_LIMIT
    group = groups.ensure(core.db, incident.chat)
    place = ""
    if around:
        place = card_words.PLACE(**around, waiting=search.count_waiting(core.db, group.chat))
    title = fill(card_words.HEADLINES[headline(incident)], group=descriptions.title(group))
    people = [] if incident.pasted else [_from(incident), _about_sender(incident)]
    if incident.reporter:
        people.append(_person(reporter_line(incident), incident.reporter))
    top, who = Text.join("\n", [place, title]), Text.join("\n", people)
    state = Text.join("\n", status(core, incident))
    room = limit - top.length - who.length - state.length - GAPS
    found = reasons.for_card(core, group, incident, with_figures=explains)
    lead = _fitted(found.lead, room - SHORTEST_EXCERPT)
    details = _fitted(found.details, room - SHORTEST_EXCERPT - lead.length)
    room = min(LONGEST_EXCERPT, room - lead.length - details.length)
    words = "" if incident.origin == "addition" else block(descriptions.excerpt(incident), room)
    text = Text.join("\n\n", [Text.join("\n", [top, lead]), who, words, details, state])
    has_more = (incident.score or incident.clues) and not explains
    why = [button(card_words.WHY(), "why", incident.id)] if has_more else []
    more = _more_buttons(core, incident, around)
    rows = [_buttons(incident), bans.offer(core, incident), why, *more]
    return text.params(caption=form.captioned) | markup(rows)


def _fitted(lines: list[Text | str], room: int) -> Text:
    """As many of the first as fit."""
    texts = (Text.join("\n", lines[:count]) for count in range(len(lines), 0, -1))
    return next((text for text in texts if text.length <= room), Text())


def reporter_line(incident: Incident) -> Line:
    return card_words.ADDED_BY if incident.origin == "addition" else card_words.REPORTED_BY


def _from(incident: Incident) -> Text:
    sender = incident.sender
    if incident.origin == "addition":
        return _person(card_words.THE_BOT, sender)
    return _person(card_words.FROM_CHANNEL if sender.is_channel else card_words.FROM, sender)


def _about_sender(incident: Incident) -> Text:
    parts: list[Text | str] = []
    if author := incident.author:
        parts.append(card_words.STANDINGS[author["standing"]](count=author["messages"]))
    if any(post.edited for post in incident.posts):
        parts.append(card_words.EDITED())
    links = {
        card_words.TO_PROFILE(): incident.sender.link,
        card_words.TO_MESSAGE(): link_to(incident),
    }
    return Text.join(" · ", [*parts, *(linked(label, url) for label, url in links.items() if url)])


def link_to(incident: Incident) -> str:
    """To the message or its repost, while one stands. A basic group has no links."""
    visible = [part.post.id for part in incident.parts if part.state == "visible"]
    message = next(iter(incident.reposts or visible), 0)
    if message <= 0 or Group(incident.chat).is_basic:
        return ""
    return f"https://t.me/c/{-incident.chat - 10**12}/{message}"


def _more_buttons(core: Core, incident: Incident, around: Json | None) -> Rows:
    if around:
        turns = [
            button(label(), "turn", around[side])
            for side, label in card_words.TURNS.items()
            if around[side]
        ]
        has_media = any(map(media_of, incident.contents))
        show = [button(card_words.SHOW_MEDIA(), "open", incident.id)] if has_media else []
        paged = incidents.in_review_order(core.db, incident.chat, MOST_PAGED)
        ban = descriptions.ban_senders_button(core, incident.chat, paged, "ban paged")
        return [turns, show, ban]
    if incident.pasted and incident.outcome.ruled_by is None:
        return [[_judge_for(core, incident, chat)] for chat in incident.pasted.original["others"]]
    return []


def _judge_for(core: Core, incident: Incident, chat: int) -> Json:
    group = groups.current(core.db, chat)
    label = card_words.JUDGE_FOR(group=descriptions.title(group).text)
    return button(label, "elsewhere", incident.id, group.chat)


def bare(incident: Incident) -> Json:
    """With none of the message in it, for when Telegram refuses the real card."""
    return Text(card_words.BARE()).params() | markup([_buttons(incident)])


def headline(incident: Incident) -> str:
    if incident.appeal == "open":
        return "appeal"
    if incident.pasted:
        return "pasted"
    if incident.origin == "addition":
        return "addition"
    is_back = incident.action == "hold" and not incident.outcome.remove
    if incident.reporter and (incident.action == "leave" or is_back):
        return "report"
    is_visible = incident.reactions == "visible" or any(
        part.state == "visible" for part in incident.parts
    )
    return "flag" if incident.action in ("hold", "delete") and is_visible else incident.action


def _person(template: Line, who: Sender) -> Text:
    name = who._replace(name=who.name[:40]).signature if who.username else who.name
    return fill(template, name=quoted(name), id=who.id)


def status(core: Core, incident: Incident) -> list[Text | str]:
    """Who decided what, and as much of what came of it as Telegram has confirmed."""
    outcome, failed = incident.outcome, incident.failures
    pending = {task.kind for task in tasks.of_incident(core.db, incident.id)}
    lines: list[Text | str] = []
    children = incidents.children(core.db, incident.id)
    if retries := sum(each.relation == "retry" for each in children):
        lines.append(card_words.RETRIED(count=retries))
    if incident.edit:
        lines.append(card_words.EDITED_SINCE())
    is_held = incident.action == "hold" and "delete" not in failed and not incident.is_lost
    if is_held and outcome.ruled_by is None:
        lines.append(_hold_state(core, incident))
    if outcome.ruled_by is not None:
        lines.append(fill(card_words.RULED[_ruling(incident)], name=quoted(outcome.ruler)))
    if incident.is_lost:
        lines.append(card_words.LOST())
    elif incident.is_gone and incident.parent and outcome.ruled_by is None:
        lines.append(card_words.SWEPT())
    elif incident.is_gone and incident.action not in ("hold", "delete") and incident.parts:
        lines.append(card_words.REMOVED())
    elif incident.reposts and "repost" not in {*pending, *failed}:
        lines.append(card_words.REPOSTED())
    is_confirmed = "sanction" not in pending and SANCTION_STEPS.isdisjoint(failed)
    if outcome.sanction != "none" and is_confirmed:
        lines.append(_sanction(core, incident))
    lines += _extent(core, incident)
    if outcome.label == "ham":
        owed, _ = incidents.owed_sanction(core.db, incident.chat, incident.sender.id, core.now())
        lines.append(card_words.STILL_SANCTIONED() if owed != "none" else "")
    if not pending.isdisjoint({"delete", "unreact", "sanction", "repost"}):
        lines.append(card_words.UNCONFIRMED())
    return lines + failures(core, incident)


def _ruling(incident: Incident) -> str:
    outcome = incident.outcome
    if incident.origin == "addition" and outcome.label == "ham":
        return "kept"
    if outcome.label or not outcome.remove:
        return outcome.label or "freed"
    return "ban" if outcome.sanction == "ban" else "unban" if outcome.sweep else "del"


def _hold_state(core: Core, incident: Incident) -> str:
    if not incident.outcome.remove:
        return card_words.PASSED()
    if incident.is_referred:
        is_for_want_of_a_check = incident.sender.is_channel and not incident.reporter
        return card_words.NO_CHECK() if is_for_want_of_a_check else card_words.REFERRED()
    if incident.appeal == "open":  # It is not so that the admins need do nothing.
        return ""
    if not questions.is_open(core, incident):
        return card_words.CHECK_CLOSED()
    is_strong = policy.weight_of(incident.hits) >= Weight.STRONG
    return card_words.MAY_BE_REFERRED() if is_strong else card_words.AWAITING_CHECK()


def _sanction(core: Core, incident: Incident) -> str:
    outcome = incident.outcome
    if groups.current(core.db, incident.chat).is_basic:
        return card_words.KICKED()
    if incident.action == outcome.sanction == "mute" and outcome.ruled_by is None:
        return card_words.FLOOD_MUTE(count=policy.FLOOD_MUTE_SECONDS // 60)
    return card_words.SANCTIONED[outcome.sanction]()


def failures(core: Core, incident: Incident) -> list[Text | str]:
    def why(step: str, error: str) -> str:
        if step == "delete" and "can't be deleted" in error.lower():
            if incident.post and not incident.post.is_deletable(core.now()):
                return card_words.TOO_OLD_TO_DELETE()
            if "delete" not in groups.current(core.db, incident.chat).lacking:
                return card_words.UNDELETABLE()
        return descriptions.cause(error)

    return [
        card_words.FAILED[step](cause=why(step, error)) for step, error in incident.failures.items()
    ]


def _extent(core: Core, incident: Incident) -> list[str]:
    """How far a ruling has reached beyond its own message."""
    along, _ = incidents.count_along(core.db, incident.id)
    own = sum(post.voice != "notice" for post in incident.posts) if incident.is_gone else 0
    removed = card_words.REMOVED_IN_ALL(count=own + along) if along else ""
    return [removed, *bans.extent(core, incident)]


def result(core: Core, incident: Incident) -> Text:
    """For an admin in the group: what failed, and what they cannot see for themselves."""
    lines = [*failures(core, incident), *_extent(core, incident)]
    if not incident.parts and incident.outcome.sanction == "ban" and not incident.failures:
        lines.insert(0, _sanction(core, incident))
    return Text.join("\n", lines)


def button_titles(incident: Incident) -> dict[str, Line]:
    """By ruling."""
    return card_words.BOT_BUTTONS if incident.origin == "addition" else card_words.BUTTONS


def open_rulings(incident: Incident) -> list[str]:
    """Those that would change something, or retry a failed step."""
    outcome = incident.outcome
    made = {outcome.label, outcome.sanction if outcome.ruled_by is not None else None}
    may_repeat = incident.failures or incident.appeal == "open"
    possible = [each for each in button_titles(incident) if each != "ban" or not incident.pasted]
    return [ruling for ruling in possible if may_repeat or ruling not in made]


def _buttons(incident: Incident) -> list[Json]:
    return [
        button(button_titles(incident)[each](), "rule", incident.id, each)
        for each in open_rulings(incident)
    ]


def answer(incident: Incident, ruling: str) -> str:
    """An added bot has no message to learn."""
    if incident.origin == "addition" and ruling in LABELS:
        return card_words.BOT_STAYS() if ruling == "ham" else ""
    return card_words.ANSWERS[ruling]()


def not_learnt(core: Core, chat: int, ruling: str) -> str:
    return str(quota.refusal()) if ruling in LABELS and quota.is_full(core, chat) else ""
