"""A burst of joins or removals, far above the group's usual, has every newcomer checked."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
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
from chatsieve.store import groups, history, incidents, members, messages, recipients, stats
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
from chatsieve_model.engine import Fingerprint

log = logging.getLogger(__name__)

BURST_SECONDS = 300
LEAST_BURST = 10
TIMES_THE_USUAL = 10
USUAL_SECONDS = 7 * DAY
LINGER_SECONDS = 900  # After the last sign of it
QUIET_AFTER_STOP_SECONDS = 3600
USUAL_KEPT_SECONDS = 3600
REFRESH_SECONDS = 3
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

    @property
    def span(self) -> tuple[int, float, float]:
        return self.chat, self.start, self.end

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


def _update(db: Store, raid: Raid) -> None:
    statement = "UPDATE raids SET until = :until, stopped = :stopped WHERE id = :id"
    db.conn.execute(statement, raid._asdict())
    db.note_change()  # Each group's latest is remembered.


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


def _least_raid(db: Store, group: Group, before: float, count: Count) -> float:
    """The week ends on the hour, so a group that is always busy counts it once an hour."""
    end = before // USUAL_KEPT_SECONDS * USUAL_KEPT_SECONDS
    known = min(max(end - group.since, DAY), USUAL_SECONDS)
    usual = _count_once(count, db, group.chat, end - known, end) * BURST_SECONDS / known
    return TIMES_THE_USUAL * usual


def _watch(core: Core, group: Group, count: Count, count_usual: Count) -> None:
    """It takes as much to prolong a raid as to begin one, or a busy group's would never end."""
    db, now = core.db, core.now()
    last, start = db.remembered(latest, group.chat), now - BURST_SECONDS
    if not group.holds or (last and now - last.stopped < QUIET_AFTER_STOP_SECONDS):
        return
    raid = last if last and last.is_on(now) else None
    if raid and raid.until > now + LINGER_SECONDS - 60:  # It has only just been prolonged.
        return
    burst, before = count(db, group.chat, start, now), raid.start if raid else start
    if burst < LEAST_BURST or burst < _least_raid(db, group, before, count_usual):
        return
    if raid:
        _update(db, raid._replace(until=now + LINGER_SECONDS))
    else:
        _begin(core, group, start)


def _begin(core: Core, group: Group, start: float) -> None:
    db, now = core.db, core.now()
    statement = f"INSERT INTO raids VALUES ({fresh_id('raids')}, ?, ?, ?, 0)"
    number = db.conn.execute(statement, (group.chat, start, now + LINGER_SECONDS)).lastrowid
    db.note_change()
    for chat in recipients.destinations(db, group):
        if recipients.wants_card(db, chat, needs_decision=True):
            core.queue("raid card", chat, raid=number)
    first = "chat = ? AND time >= ? AND action = 'hold' AND ruled_by IS NULL"
    for held in incidents.select(db, first, group.chat, start):  # They came in it too.
        if standing.of(db, group, held.sender, now).newcomer:
            recording.add_hits(core, held, [_ARRIVING])
    core.events["raid"] += 1
    log.info("Raid %d in %d", number, group.chat)


def _on_join(core: Core, group: Group) -> None:
    _watch(core, group, members.count_joins, members.count_joins)
    if (raid := core.db.remembered(latest, group.chat)) and raid.is_on(core.now()):
        _refresh_cards(core, raid, older_than=FRESH_SECONDS)


def _on_removal(core: Core, group: Group, _: Incident) -> None:
    _watch(core, group, _count_fresh_removals, _count_removed_senders)


def raiders(db: Store, raid: Raid) -> list[int]:
    """The latest incident of each against whom something speaks, or who ignored the check."""
    query = f"""SELECT id, sender, action, json_extract(details, '$.hits') FROM incidents AS this
        WHERE {_DURING} AND action != 'leave' AND ruled_by IS NULL AND NOT EXISTS (
            SELECT 1 FROM incidents
            WHERE sender = this.sender AND +chat = ?1 AND (sweep OR label = 'spam'))"""
    group, found = groups.current(db, raid.chat), {}
    appeals = f"SELECT sender FROM incidents WHERE {_DURING} AND waiting AND appeal = 'open'"
    appellants = {person for (person,) in db.conn.execute(appeals, raid.span)}
    for number, person, action, stored in db.conn.execute(query, raid.span):
        member, hits = members.get(db, raid.chat, person), (Hit(**at) for at in json.loads(stored))
        has_come = raid.start <= member.joined <= raid.end
        if policy.could_act_on([hit for hit in hits if not hit.is_routine]):
            was_removed = action in ("hold", "delete")
            is_raider = has_come or (
                was_removed and not messages.has_unchallenged(db, raid.chat, person)
            )
        else:  # A raid holds whatever anyone says, even a greeting that a spammer once used.
            has_answered = member.passed or person in appellants
            is_raider = has_come and member.asked >= raid.start and not has_answered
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
            joined=members.count_joins(db, *raid.span),
            removed=stats.between(db, *raid.span).spam,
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
    return Counter(answer for (answer,) in db.conn.execute(query, raid.span))


def act(core: Core, group: Group, number: int, choice: str, admin: Admin) -> str:
    """Returns what to tell the admin."""
    raid = get(core.db, number)
    if not raid or raid.chat != group.chat:
        raise Refusal(Refused.TOO_OLD)
    if choice == "ban":
        count = rulings.ban_all(core, raid.chat, raiders(core.db, raid), admin)
        _refresh_cards(core, raid)
        return card_words.BANNING(count=count)
    require_right(admin)
    if raid.is_on(core.now()):
        _update(core.db, raid._replace(stopped=core.now()))
        history.add(core.db, raid.chat, admin, core.now(), "raid", {"raid": raid.id})
    _refresh_cards(core, raid)
    return card_words.RAID_STOPPED()


def _press(request: Request, group: Group, admin: Admin, number: str, choice: str) -> str:
    if (raid := get(request.core.db, int(number))) and raid.chat == group.chat:
        _note_card(request.core, request.chat, request.message["message_id"], raid.id)
    return act(request.core, group, int(number), choice, admin)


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
    core, payload = attempt.core, attempt.task.payload
    raid = get(core.db, payload["raid"])
    if raid and "message" in payload:
        await attempt.edit(payload["message"], _card(core, raid))
    elif raid:
        sent = await attempt.send("sendMessage", _card(core, raid))
        _note_card(core, attempt.task.chat, sent["message_id"], raid.id)
    attempt.finish()


def _refresh_cards(core: Core, raid: Raid, *, older_than: float = 0) -> None:
    """After a pause, in which more may change. One that is waiting for that has a later time."""
    db, now = core.db, core.now()
    statement = f"""UPDATE raid_cards SET time = ? WHERE raid = ? AND time <= ? AND {db.ours}
        RETURNING chat, message"""
    stale = db.conn.execute(statement, (now + REFRESH_SECONDS, raid.id, now - older_than))
    for chat, message in stale.fetchall():
        core.queue("raid news", chat, delay=REFRESH_SECONDS, raid=raid.id, message=message)


def _catch_up(core: Core) -> None:
    """Nothing else marks a raid's end."""
    behind = "NOT stopped AND until > (SELECT min(time) FROM raid_cards WHERE raid = raids.id)"
    for raid in _select(core.db, behind):
        _refresh_cards(core, raid, older_than=FRESH_SECONDS)


def _note_change(core: Core, incident: Incident, outcome: Outcome) -> None:
    """What an admin does shows at once. What the bot does in a raid is gathered."""
    during = "chat = ? AND ? BETWEEN start AND until"
    for raid in _select(core.db, during, incident.chat, incident.time):
        may_wait = outcome.ruled_by is None and raid.is_on(core.now())
        _refresh_cards(core, raid, older_than=FRESH_SECONDS if may_wait else 0)


def _note_outcome(core: Core, incident: Incident, old: Outcome) -> None:
    if old.ruled_by is not None:  # It may have been undone.
        _note_change(core, incident, old)


def _resume(undo: Undo) -> None:
    if raid := get(undo.core.db, undo.entry.change["raid"]):
        _update(undo.core.db, raid._replace(stopped=0))
        _refresh_cards(undo.core, raid)


def arriving_in_a_raid(context: Context) -> Finding | None:
    if context.is_edit or not context.may_hold or context.post.is_bare_command:
        return None
    raid = context.core.db.remembered(latest, context.group.chat)
    is_in_it = raid and raid.is_on(context.core.now()) and context.post.date >= raid.start
    return Finding() if is_in_it else None


def others_repeat(context: Context) -> Finding | None:
    """A few words that anyone might write are a repeat only in a raid, and a greeting never."""
    if not (alike := behaviour.chorus(context)):
        return None
    post = context.post
    if arriving_in_a_raid(context) and not behaviour.only_greets(post.text):
        return Finding(alike=alike)
    is_everyday = behaviour.is_greeting(context, Fingerprint.of(post.message))
    return None if is_everyday else Finding(alike=alike)


ROWS = (
    Table("raids", "move", expired="until < :time", days=INCIDENT_DAYS),
    Detector(arriving_in_a_raid, NEWCOMERS, _ARRIVING),
    Detector(others_repeat, NEWCOMERS, Hit("repeat", Weight.STRONG)),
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
