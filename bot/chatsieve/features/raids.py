"""A burst of joins or removals, far above the group's usual, has every newcomer checked."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from math import inf
from typing import NamedTuple

from chatsieve.core import Core, Refusal
from chatsieve.detect import behaviour, policy, standing
from chatsieve.detect.detection import NEWCOMERS, Context, Detector, Finding
from chatsieve.dialog.request import Button, Request
from chatsieve.incidents import descriptions, recording, rulings
from chatsieve.incidents.attempts import Attempt
from chatsieve.incidents.events import OnJoin, OnOutcome, OnRemoval, OnSettled, OnUpkeep
from chatsieve.incidents.rulings import require_right
from chatsieve.incidents.undoing import HistoryKind, Undo
from chatsieve.store import groups, history, incidents, members, messages, recipients, stats, tasks
from chatsieve.store.connection import Store, fresh_id
from chatsieve.store.groups import Admin, Group
from chatsieve.store.incident_records import Hit, Incident, Outcome, Weight
from chatsieve.store.messages import DAY
from chatsieve.store.search import in_chats
from chatsieve.store.tables import INCIDENT_DAYS, Table
from chatsieve.store.tasks import SEND, TaskKind
from chatsieve.telegram import keyboards
from chatsieve.telegram.keyboards import button
from chatsieve.telegram.post import Json
from chatsieve.telegram.text import Text, fill
from chatsieve.wording import card_words, person_words
from chatsieve.wording.refusals import Refused

log = logging.getLogger(__name__)

BURST_SECONDS = 300
LEAST_BURST = 10
TIMES_THE_USUAL = 10
USUAL_SECONDS = 7 * DAY
LINGER_SECONDS = 900  # After the last sign of it
QUIET_AFTER_STOP_SECONDS = 3600
USUAL_KEPT_SECONDS = 3600
REFRESH_SECONDS = 5
FRESH_SECONDS = 30  # While a raid is on, a card as recent as this waits for the next change.

Count = Callable[[Store, int, float, float], int]
_DURING = "chat = ?1 AND time BETWEEN ?2 AND ?3"
_REMOVED = f"{_DURING} AND action IN ('hold', 'delete') AND remove AND suspect"
# The raid's own card stands for its holds.
_ARRIVING = Hit("raid", Weight.DOUBT, "sender", is_routine=True, is_quiet=True)


class Raid(NamedTuple):
    """A row of the `raids` table."""

    id: int
    chat: int
    start: float
    until: float
    stopped: float = 0

    @property
    def end(self) -> float:
        return self.stopped or self.until

    def is_on(self, now: float) -> bool:
        return not self.stopped and now < self.until


def _select(db: Store, condition: str, *values: object) -> list[Raid]:
    return [Raid(*row) for row in db.conn.execute(f"SELECT * FROM raids WHERE {condition}", values)]


def get(db: Store, number: int) -> Raid | None:
    return next(iter(_select(db, "id = ?", number)), None)


def latest(db: Store, chat: int) -> Raid | None:
    return next(iter(_select(db, "chat = ? ORDER BY id DESC LIMIT 1", chat)), None)


def listed(db: Store, chats: Iterable[int]) -> list[Raid]:
    """The latest first."""
    return _select(db, f"{in_chats(chats)} ORDER BY start DESC")


def current(db: Store, chat: int, now: float) -> Raid | None:
    raid = latest(db, chat)
    return raid if raid and raid.is_on(now) else None


def _save(db: Store, raid: Raid) -> Raid:
    """A new one has the id 0, and is given a real one."""
    if raid.id:
        statement = "UPDATE raids SET until = :until, stopped = :stopped WHERE id = :id"
        db.conn.execute(statement, raid._asdict())
        return raid
    statement = f"INSERT INTO raids VALUES ({fresh_id('raids')}, ?, ?, ?, ?)"
    return raid._replace(id=db.conn.execute(statement, raid[1:]).lastrowid or 0)


def _count_removed_senders(db: Store, chat: int, start: float, end: float) -> int:
    """Without those who were only checked. It reads only the index."""
    query = f"SELECT count(DISTINCT sender) FROM incidents WHERE {_REMOVED}"
    return int(db.conn.execute(query, (chat, start, end)).fetchone()[0])


def _count_fresh_removals(db: Store, chat: int, start: float, end: float) -> int:
    """Nor those whose messages are from a backlog."""
    query = f"""SELECT count(DISTINCT sender) FROM incidents WHERE {_REMOVED}
        AND json_extract(details, '$.parts[0].post.date') >= ?2"""
    return int(db.conn.execute(query, (chat, start, end)).fetchone()[0])


@lru_cache(maxsize=200)
def _count_once(count: Count, db: Store, chat: int, start: float, end: float) -> int:
    return count(db, chat, start, end)


def _usual_burst(db: Store, group: Group, before: float, count: Count) -> float:
    """The week ends on the hour, so a group that is always busy counts it once an hour."""
    end = before // USUAL_KEPT_SECONDS * USUAL_KEPT_SECONDS
    known = min(max(end - group.since, DAY), USUAL_SECONDS)
    return _count_once(count, db, group.chat, end - known, end) * BURST_SECONDS / known


def _watch(core: Core, group: Group, count: Count, count_usual: Count) -> None:
    if not group.holds:
        return
    db, now = core.db, core.now()
    raid, start = latest(db, group.chat), now - BURST_SECONDS
    if raid and now - raid.stopped < QUIET_AFTER_STOP_SECONDS:
        return
    if raid and raid.until > now + LINGER_SECONDS - 60:  # It has only just been prolonged.
        return
    if (burst := count(db, group.chat, start, now)) < LEAST_BURST:
        return
    if raid and raid.is_on(now):
        _save(db, raid._replace(until=now + LINGER_SECONDS))
        return
    if burst >= TIMES_THE_USUAL * _usual_burst(db, group, start, count_usual):
        raid = _save(db, Raid(0, group.chat, start, now + LINGER_SECONDS))
        for chat in recipients.destinations(db, group):
            if recipients.wants_card(db, chat, needs_decision=True):
                core.queue("raid card", chat, raid=raid.id)
        first = "chat = ? AND time >= ? AND action = 'hold' AND ruled_by IS NULL"
        for held in incidents.select(db, first, group.chat, start):  # They came in it too.
            if standing.of(db, group, held.sender, now).newcomer:
                recording.add_hits(core, held, [_ARRIVING])
        core.events["raid"] += 1
        log.info("Raid %d in %d", raid.id, group.chat)


def _on_join(core: Core, group: Group) -> None:
    _watch(core, group, members.count_joins, members.count_joins)
    if raid := current(core.db, group.chat, core.now()):
        _refresh_cards(core, raid, REFRESH_SECONDS, older_than=FRESH_SECONDS)


def _on_removal(core: Core, group: Group, _: Incident) -> None:
    _watch(core, group, _count_fresh_removals, _count_removed_senders)


def raiders(db: Store, raid: Raid) -> list[int]:
    """The latest incident of each against whom something speaks, or who ignored the check."""
    query = f"""SELECT id, sender, action, json_extract(details, '$.hits') FROM incidents AS this
        WHERE {_DURING} AND action != 'leave' AND ruled_by IS NULL AND NOT EXISTS (
            SELECT 1 FROM incidents
            WHERE sender = this.sender AND +chat = ?1 AND (sweep OR label = 'spam'))"""
    group, found = groups.current(db, raid.chat), {}
    for number, person, action, stored in db.conn.execute(query, (raid.chat, raid.start, raid.end)):
        member, hits = members.get(db, raid.chat, person), (Hit(**at) for at in json.loads(stored))
        has_come = raid.start <= member.joined <= raid.end
        if policy.could_act_on([hit for hit in hits if not hit.is_routine]):
            was_removed = action in ("hold", "delete")
            is_raider = has_come or (
                was_removed and not messages.has_unchallenged(db, raid.chat, person)
            )
        else:  # A raid holds whatever anyone says, even a greeting that a spammer once used.
            is_raider = has_come and member.asked >= raid.start and not member.passed
        is_real = member.is_settled or members.is_trusted(db, group, member)
        if is_raider and not (is_real or groups.is_staff(db, group, person)):
            found[person] = number
    return list(found.values())


class Summary(NamedTuple):
    """What a raid's card and its box in Review both show."""

    raid: Raid
    headline: Text
    lines: list[str]
    choices: list[str]


def summary(db: Store, raid: Raid, now: float) -> Summary:
    is_on, left = raid.is_on(now), len(raiders(db, raid))
    bans = _count_bans(db, raid)
    times = {"start": person_words.moment(raid.start), "end": person_words.moment(raid.end)}
    lines = [
        (card_words.RAID_SINCE if is_on else card_words.RAID_SPAN)(**times),
        card_words.RAID_COUNTS(
            joined=members.count_joins(db, raid.chat, raid.start, raid.end),
            removed=stats.between(db, raid.chat, raid.start, raid.end).spam,
            banned=bans["done"],
        ),
    ]
    if bans["waiting"]:
        lines.append(card_words.UNCONFIRMED())
    if bans["refused"]:
        lines.append(card_words.RAIDERS_NOT_BANNED(count=bans["refused"]))
    choices = ["stop"] if is_on else []
    if left or (is_on and not bans):  # At the start, raiders come faster than a card can follow.
        choices.append("ban")
        lines += [card_words.RAIDERS_LEFT(count=left), card_words.RAIDERS()]
    over = card_words.RAID_CUT_SHORT if raid.stopped else card_words.RAID_OVER
    title = descriptions.title(groups.current(db, raid.chat))
    return Summary(raid, fill(card_words.RAID if is_on else over, group=title), lines, choices)


def _count_bans(db: Store, raid: Raid) -> Counter[str]:
    """People, by Telegram's answer."""
    query = f"""SELECT CASE
        WHEN max(id IN (SELECT incident FROM tasks WHERE kind = 'sanction')) THEN 'waiting'
        WHEN min(failed AND json_extract(details, '$.failures.ban') NOT NULL) THEN 'refused'
        ELSE 'done' END
        FROM incidents WHERE {_DURING} AND action != 'leave' AND sanction = 'ban' GROUP BY sender"""
    rows = db.conn.execute(query, (raid.chat, raid.start, raid.end))
    return Counter(answer for (answer,) in rows)


def stop(core: Core, raid: Raid, admin: Admin) -> None:
    require_right(admin)
    if raid.is_on(core.now()):
        _save(core.db, raid._replace(stopped=core.now()))
        history.add(core.db, raid.chat, admin, core.now(), "raid", {"raid": raid.id})


def _in_group(db: Store, group: Group, number: int) -> Raid:
    raid = get(db, number)
    if not raid or raid.chat != group.chat:
        raise Refusal(Refused.TOO_OLD)
    return raid


def act(core: Core, group: Group, number: int, choice: str, admin: Admin) -> str:
    """Returns what to tell the admin."""
    raid = _in_group(core.db, group, number)
    if choice == "ban":
        count = rulings.ban_all(core, raid.chat, raiders(core.db, raid), admin)
        said = card_words.BANNING(count=count)
    else:
        stop(core, raid, admin)
        said = card_words.RAID_STOPPED()
    _refresh_cards(core, raid, 0)
    return said


def _press(request: Request, group: Group, admin: Admin, number: str, choice: str) -> str:
    raid = _in_group(request.core.db, group, int(number))
    _note_card(request.core, request.chat, request.message["message_id"], raid.id)
    return act(request.core, group, raid.id, choice, admin)


def _card(core: Core, raid: Raid) -> Json:
    shown = summary(core.db, raid, core.now())
    row = [
        button(card_words.RAID_BUTTONS[each](), "raid", raid.chat, raid.id, each)
        for each in shown.choices
    ]
    text = Text.join("\n\n", [shown.headline, "\n".join(shown.lines)])
    return text.params() | keyboards.markup([row])


def _note_card(core: Core, chat: int, message: int, raid: int) -> None:
    statement = "REPLACE INTO raid_cards SELECT ?, ?, id, ?, ? FROM raids WHERE id = ?"
    core.db.conn.execute(statement, (chat, message, core.db.bot, core.now(), raid))


async def _show(attempt: Attempt) -> None:
    """Send a card, or bring one up to date."""
    core, chat, payload = attempt.core, attempt.task.chat, attempt.task.payload
    if not (raid := get(core.db, payload["raid"])):
        attempt.finish()
        return
    card, message = _card(core, raid), payload.get("message")
    if message:
        await attempt.edit(message, card)
    else:
        message = (await attempt.send("sendMessage", card))["message_id"]
    with core.db.writing():
        attempt.finish()
        _note_card(core, chat, message, raid.id)
        raid = get(core.db, raid.id) or raid
        if _card(core, raid) != card:  # It changed while the call was on its way.
            pause = FRESH_SECONDS if raid.is_on(core.now()) else REFRESH_SECONDS
            _refresh(core, raid, chat, message, pause)
        if "pause" not in payload and raid.until > core.now():  # Nothing else marks its end.
            delay = raid.until - core.now()
            core.queue("raid news", chat, delay=delay, raid=raid.id, message=message)


def _refresh(core: Core, raid: Raid, chat: int, message: int, pause: int) -> None:
    payload = {"raid": raid.id, "message": message, "pause": pause}
    if not tasks.has(core.db, SEND.name, "raid news", chat, payload):
        core.queue("raid news", chat, None, delay=pause, **payload)


def _refresh_cards(core: Core, raid: Raid, pause: int, *, older_than: float = -inf) -> None:
    query = f"SELECT chat, message FROM raid_cards WHERE raid = ? AND time <= ? AND {core.db.ours}"
    for chat, message in core.db.conn.execute(query, (raid.id, core.now() - older_than)).fetchall():
        _refresh(core, raid, chat, message, pause)


def _catch_up(core: Core) -> None:
    for raid in _select(core.db, "until > ? AND NOT stopped", core.now()):
        _refresh_cards(core, raid, 0, older_than=FRESH_SECONDS)


def _note_change(core: Core, incident: Incident, outcome: Outcome) -> None:
    """What an admin does shows at once. What the bot does in a raid is gathered."""
    during = "chat = ? AND ? BETWEEN start AND until"
    for raid in _select(core.db, during, incident.chat, incident.time):
        may_wait = outcome.ruled_by is None and raid.is_on(core.now())
        _refresh_cards(core, raid, REFRESH_SECONDS, older_than=FRESH_SECONDS if may_wait else -inf)


def _note_outcome(core: Core, incident: Incident, old: Outcome) -> None:
    if old.ruled_by is not None:  # It may have been undone.
        _note_change(core, incident, old)


def _resume(undo: Undo) -> None:
    if raid := get(undo.core.db, undo.entry.change["raid"]):
        _refresh_cards(undo.core, _save(undo.core.db, raid._replace(stopped=0)), 0)


def arriving_in_a_raid(context: Context) -> Finding | None:
    if context.is_edit or not context.may_hold or context.post.is_bare_command:
        return None
    raid = current(context.core.db, context.group.chat, context.core.now())
    return Finding() if raid and context.post.date >= raid.start else None


def repeating_in_a_raid(context: Context) -> Finding | None:
    """At other times, a few words that anyone might write are no repeat."""
    alike = context.once(behaviour.chorus)
    if not alike or not arriving_in_a_raid(context) or behaviour.only_greets(context.post.text):
        return None
    return None if context.once(behaviour.others_repeat) else Finding(alike=alike)


ROWS = (
    Table("raids", "move", expired="until < :time", days=INCIDENT_DAYS),
    Detector(arriving_in_a_raid, NEWCOMERS, _ARRIVING),
    Detector(repeating_in_a_raid, NEWCOMERS, Hit("repeat", Weight.STRONG)),
    Table("raid_cards", "drop", "chat = :id"),
    OnJoin(_on_join),
    OnRemoval(_on_removal),
    OnOutcome(_note_outcome),
    OnSettled(lambda core, incident, _: _note_change(core, incident, incident.outcome)),
    OnUpkeep(_catch_up),
    TaskKind("raid card", SEND, _show),
    TaskKind("raid news", SEND, _show, names_a_message=True),
    Button("raid", _press),
    HistoryKind("raid", _resume),
)
