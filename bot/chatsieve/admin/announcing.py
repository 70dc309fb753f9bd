"""Telling admins of incidents. A card is worded as it leaves, so it shows the latest state."""

import logging
from contextlib import suppress
from functools import partial

from chatsieve.admin import cards
from chatsieve.core import BRIEF_SECONDS, Core
from chatsieve.features import digests
from chatsieve.incidents import descriptions, follow_up
from chatsieve.incidents.attempts import Attempt
from chatsieve.incidents.events import OnSettled, OnUpkeep
from chatsieve.store import groups, incidents, messages, recipients, sent_cards, tasks
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import Incident, News
from chatsieve.store.messages import DAY
from chatsieve.store.sent_cards import Card
from chatsieve.store.tasks import SEND, Task, TaskKind
from chatsieve.telegram import keyboards
from chatsieve.telegram.api import ApiRejected
from chatsieve.telegram.media import media_of, method_to_send
from chatsieve.telegram.text import Text, fill
from chatsieve.wording import card_words, command_words, menu_words

log = logging.getLogger(__name__)

NOTICE_SECONDS = DAY
RING_SECONDS = 3600
GATHERING_SECONDS = 5
MOST_GROUPS = 30
MOST_COVERED = 1_000
RESULT_SECONDS = 20
RESULT_PATIENCE_SECONDS = 10
_WITH_CAPTION = ("photo", "video", "animation")


def _on_settled(core: Core, incident: Incident, pending: list[Task]) -> None:
    is_retrying = any(task.lane != SEND.name for task in pending)
    if incident.commanded and (incident.failures or not is_retrying):
        incident.commanded = False
        core.queue("result", incident.chat, incident.id)
    if incident.news > incident.announced:
        incident.announced = incident.news
        _announce(core, incident)
    _refresh_cards(core, incident.id, pending)
    if incident.parent:  # Its card says what went with it.
        _refresh_cards(core, incident.parent, tasks.of_incident(core.db, incident.parent))


def _announce(core: Core, incident: Incident) -> None:
    """An appeal gets a new card, since a change to an old one reaches nobody's attention."""
    db, is_appeal = core.db, incident.news == News.APPEAL
    destinations = recipients.destinations(db, groups.ensure(db, incident.chat))
    is_referred = incident.awaits_ruling and incident.outcome.remove
    told = {card.chat for card in sent_cards.of(db, incident.id)}
    told |= {chat for chat, _ in digests.listing(db, incident.id)}
    told |= {task.chat for task in _cards_on_their_way(core, incident.id)}
    for chat in destinations:
        is_wanted = recipients.wants_card(db, chat, needs_decision=incident.is_open)
        if is_wanted and (is_appeal or chat not in told):
            core.queue("card", chat, incident.id)
        if is_wanted and is_referred and not tasks.is_waiting(db, chat, "ring"):
            pause = recipients.last_ring(db, chat) + RING_SECONDS - core.now()
            core.queue("ring", chat, delay=min(max(pause, GATHERING_SECONDS), RING_SECONDS))
    needs_an_eye = is_referred or (incident.outcome.ruled_by is None and incident.action != "hold")
    if not destinations and (is_appeal or needs_an_eye):
        core.queue("notice", incident.chat, incident.id)


def _cards_on_their_way(core: Core, incident: int) -> list[Task]:
    return [
        each for each in tasks.of_incident(core.db, incident) if each.kind in ("card", "asked card")
    ]


def _refresh_cards(core: Core, incident: int, pending: list[Task]) -> None:
    queued = {(task.chat, task.payload["message"]) for task in pending if task.kind == "refresh"}
    for card in sent_cards.of(core.db, incident):
        if (card.chat, card.message) not in queued:
            core.queue("refresh", card.chat, incident, message=card.message)


async def _send(attempt: Attempt, *, is_asked_for: bool) -> None:
    core, task, incident = attempt.core, attempt.task, attempt.incident()
    burst = [] if is_asked_for else digests.burst(core, task, incident)
    try:
        if burst:
            await digests.send(attempt, burst)
        else:
            await _send_card(attempt, incident, rings=incident.rings and not is_asked_for)
    except ApiRejected as error:
        log.warning("Could not send a card to %d: %s", task.chat, error)
        failed = [each for each, _ in burst] or [task]
        with core.db.writing():
            attempt.finish(*failed)
            if error.is_unreachable:
                _reroute(core, task.chat, failed)
            else:
                _send_in_its_place(core, task.chat, incident)


async def _send_card(attempt: Attempt, incident: Incident, *, rings: bool) -> None:
    core, task, sent = attempt.core, attempt.task, None
    around, explains = task.payload.get("around"), task.payload.get("explains", False)
    form = Card(task.chat, 0, incident.id, False, around, explains)
    sound = {"disable_notification": not rings}
    # By its file id a picture can be shown after the message is gone, so no deletion waits.
    # A page that is turned cannot change from text to picture.
    files = [] if around else filter(None, map(media_of, incident.contents))
    kind, file = next(iter(files), ("", ""))
    with suppress(ApiRejected):
        if kind in _WITH_CAPTION:
            caption = cards.card(core, incident, form._replace(captioned=True))
            sent = await attempt.send(method_to_send(kind), {kind: file} | caption | sound)
        elif kind == "sticker" and not task.attempts:
            await attempt.send(method_to_send(kind), {kind: file, "disable_notification": True})
    form = form._replace(captioned=sent is not None)
    sent = sent or await attempt.send("sendMessage", cards.card(core, incident, form) | sound)
    with core.db.writing():
        if incidents.get(core.db, incident.id):
            sent_cards.add(core.db, form._replace(message=sent["message_id"]))
        _finish_showing(attempt, incident)


def _finish_showing(attempt: Attempt, shown: Incident) -> None:
    """It may have changed while the call was on its way."""
    with attempt.core.db.writing():
        attempt.finish()
        if (latest := incidents.get(attempt.core.db, shown.id)) and latest != shown:
            follow_up.queue_remaining(attempt.core, latest)


def _send_in_its_place(core: Core, chat: int, incident: Incident) -> None:
    """Telegram would not have this card, which says nothing about the next one."""
    if chat < 0:
        group = groups.ensure(core.db, incident.chat)._replace(log_chat=None)
        for admin in recipients.destinations(core.db, group):
            core.queue("card", admin, incident.id)
    else:
        core.say(chat, cards.bare(incident))


def _reroute(core: Core, chat: int, failed: list[Task]) -> None:
    db, orphans = core.db, groups.logging_to(core.db, chat)
    recipients.drop_destination(db, chat)
    for group in orphans:
        for admin in recipients.destinations(db, group._replace(log_chat=None)):
            with core.speaking_to(admin):
                core.say(admin, fill(menu_words.LOG_LOST, group=descriptions.title(group)).params())
    for incident in filter(None, (incidents.get(db, task.incident) for task in failed)):
        if not (_cards_on_their_way(core, incident.id) or sent_cards.of(db, incident.id)):
            _announce(core, incident)


async def _refresh(attempt: Attempt) -> None:
    core, task, incident = attempt.core, attempt.task, attempt.incident()
    card = sent_cards.at(core.db, task.chat, task.payload["message"])
    if card and card.incident == incident.id:  # Or its page has been turned since.
        await attempt.edit(card.message, cards.card(core, incident, card))
    _finish_showing(attempt, incident)


async def _ring(attempt: Attempt) -> None:
    """One sound for all the held messages that wait."""
    core, chat = attempt.core, attempt.task.chat
    counted = (
        (each, incidents.count_referred(core.db, each.chat))
        for each in recipients.groups_of(core.db, chat)
    )
    if waiting := [(group, count) for group, count in counted if count][:MOST_GROUPS]:
        lines = [
            fill(card_words.RING, group=descriptions.title(group), count=count)
            for group, count in waiting
        ]
        rows = [[descriptions.review_button(group)] for group, _ in waiting]
        await attempt.send("sendMessage", Text.join("\n", lines).params() | keyboards.markup(rows))
        recipients.note_ring(core.db, chat, core.now())
    attempt.finish()


def _wait_for_the_rest(core: Core, task: Task) -> float | None:
    """A result waits a little while the messages that go with it are still going."""
    _, left = incidents.count_along(core.db, task.incident or 0)
    return 0.2 if left and core.now() - task.time < RESULT_PATIENCE_SECONDS else None


async def _tell_result(attempt: Attempt) -> None:
    core, incident = attempt.core, attempt.incident()
    if text := cards.result(core, incident):
        place = messages.beside(core.db, incident.post) if incident.post else {}
        seconds = BRIEF_SECONDS if incident.failures else RESULT_SECONDS
        await attempt.say(text.params() | place | {"disable_notification": True}, seconds)
    attempt.finish()


def _skip_if_a_notice_stands(core: Core, task: Task) -> float | None:
    if not groups.ensure(core.db, task.chat).notice:
        return None
    with core.db.writing():
        tasks.remove(core.db, tasks.alike(core.db, task, MOST_COVERED))
    return 0


async def _send_notice(attempt: Attempt) -> None:
    """It asks the admins to open the bot, since none of them can be sent cards."""
    core, chat, post = attempt.core, attempt.task.chat, attempt.incident().post
    link = keyboards.link(command_words.OPEN_PRIVATELY(), attempt.api.me.username, "review", chat)
    params = Text(command_words.NOTICE()).params() | keyboards.markup([[link]])
    params["message_thread_id"] = post and post.topic  # General may be closed.
    covered = tasks.alike(core.db, attempt.task, MOST_COVERED)
    try:
        sent = await attempt.send("sendMessage", params | {"disable_notification": True})
    except ApiRejected:
        attempt.finish(*covered)
        raise
    with core.db.writing():
        attempt.finish(*covered)
        groups.update(core.db, chat, notice=sent["message_id"], notice_time=core.now())


def withdraw_notice(core: Core, group: Group) -> None:
    if group.notice:
        core.queue("delete", group.chat, message=group.notice)
        groups.update(core.db, group.chat, notice=None)


def _clear_old_notices(core: Core) -> None:
    for group in groups.everywhere(core.db):
        if core.now() - group.notice_time >= NOTICE_SECONDS:
            withdraw_notice(core, group)


ROWS = (
    OnSettled(_on_settled),
    OnUpkeep(_clear_old_notices),
    TaskKind("card", SEND, partial(_send, is_asked_for=False), digests.join, is_unasked=True),
    TaskKind("asked card", SEND, partial(_send, is_asked_for=True)),
    TaskKind("refresh", SEND, _refresh, names_a_message=True),
    TaskKind("ring", SEND, _ring),
    TaskKind("result", SEND, _tell_result, _wait_for_the_rest),
    TaskKind("notice", SEND, _send_notice, _skip_if_a_notice_stands),
)
