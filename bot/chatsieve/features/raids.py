"""A burst of joins or removals, far above the group's usual, has every newcomer checked."""

import logging
from collections.abc import Callable
from typing import NamedTuple

from chatsieve.core import Core, Refusal
from chatsieve.detect import policy, standing
from chatsieve.detect.detection import NEWCOMERS, Context, Detector, Finding
from chatsieve.dialog.request import Button, Request
from chatsieve.incidents import descriptions, recording, rulings, undoing
from chatsieve.incidents.attempts import Attempt
from chatsieve.incidents.events import OnJoin, OnRemoval
from chatsieve.incidents.rulings import require_right
from chatsieve.incidents.undoing import HistoryKind, Undo
from chatsieve.store import groups, history, incidents, members, messages, recipients
from chatsieve.store.connection import Store, fresh_id
from chatsieve.store.groups import Admin, Group
from chatsieve.store.incident_records import Hit, Incident, Weight
from chatsieve.store.messages import DAY
from chatsieve.store.tables import INCIDENT_DAYS, Table
from chatsieve.store.tasks import SEND, TaskKind
from chatsieve.telegram import keyboards
from chatsieve.telegram.keyboards import Rows, button
from chatsieve.telegram.text import Text, fill
from chatsieve.wording import card_words
from chatsieve.wording.refusals import Refused

log = logging.getLogger(__name__)

BURST_SECONDS = 300
LEAST_BURST = 10
TIMES_THE_USUAL = 10
USUAL_SECONDS = 7 * DAY
LINGER_SECONDS = 900  # After the last sign of it
QUIET_AFTER_STOP_SECONDS = 3600

Count = Callable[[Store, int, float, float], int]
_REMOVED = "chat = ? AND time BETWEEN ? AND ? AND action IN ('hold', 'delete') AND remove"
# The raid's own card stands for its holds.
_ARRIVING = Hit("raid", Weight.DOUBT, "sender", is_routine=True, is_quiet=True)


class Raid(NamedTuple):
    """A row of the `raids` table."""

    id: int
    chat: int
    start: float
    until: float
    stopped: float = 0

    def is_on(self, now: float) -> bool:
        return not self.stopped and now < self.until


def _select(db: Store, condition: str, value: int) -> Raid | None:
    row = db.conn.execute(f"SELECT * FROM raids WHERE {condition}", (value,)).fetchone()
    return Raid(*row) if row else None


def get(db: Store, number: int) -> Raid | None:
    return _select(db, "id = ?", number)


def latest(db: Store, chat: int) -> Raid | None:
    return _select(db, "chat = ? ORDER BY id DESC LIMIT 1", chat)


def current(db: Store, chat: int, now: float) -> Raid | None:
    raid = latest(db, chat)
    return raid if raid and raid.is_on(now) else None


def _save(db: Store, raid: Raid) -> Raid:
    """A new one has the id 0, and is given a real one."""
    number = f"coalesce(nullif(?, 0), {fresh_id('raids')})"
    cursor = db.conn.execute(f"REPLACE INTO raids VALUES ({number}, ?, ?, ?, ?)", raid)
    return raid._replace(id=cursor.lastrowid or raid.id)


def _count_removed_senders(db: Store, chat: int, start: float, end: float) -> int:
    """Without those who were only checked, and those whose messages are from a backlog."""
    query = f"""SELECT count(DISTINCT sender) FROM incidents WHERE {_REMOVED} AND suspect
        AND json_extract(details, '$.parts[0].post.date') >= ?2"""
    return int(db.conn.execute(query, (chat, start, end)).fetchone()[0])


def _watch(core: Core, group: Group, count: Count) -> None:
    if not group.holds:
        return
    db, now = core.db, core.now()
    raid, start = latest(db, group.chat), now - BURST_SECONDS
    if raid and (
        now - raid.stopped < QUIET_AFTER_STOP_SECONDS or raid.until > now + LINGER_SECONDS - 60
    ):
        return
    if (burst := count(db, group.chat, start, now)) < LEAST_BURST:
        return
    if raid and raid.is_on(now):
        _save(db, raid._replace(until=now + LINGER_SECONDS))
        return
    known = min(max(start - group.since, DAY), USUAL_SECONDS)
    if (
        burst
        >= TIMES_THE_USUAL * count(db, group.chat, start - known, start) * BURST_SECONDS / known
    ):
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


def raiders(core: Core, raid: Raid) -> dict[int, Incident]:
    """Those against whom something speaks, or who have left the check unanswered."""
    db, group, end = core.db, groups.current(core.db, raid.chat), raid.stopped or raid.until
    acted = "chat = ? AND time BETWEEN ? AND ? AND action != 'leave' AND ruled_by IS NULL"
    found = {}
    for incident in incidents.select(db, acted, raid.chat, raid.start, end):
        person = incident.sender.id
        member = members.get(db, raid.chat, person)
        has_come = raid.start <= member.joined <= end
        if policy.could_act_on([hit for hit in incident.hits if not hit.is_routine]):
            was_removed = incident.action in ("hold", "delete")
            is_raider = has_come or (
                was_removed and not messages.has_unchallenged(db, raid.chat, person)
            )
        else:  # A raid holds whatever anyone says, even a greeting that a spammer once used.
            is_raider = has_come and member.asked >= raid.start and not member.passed
        is_real = member.is_settled or members.is_trusted(db, group, member)
        if is_raider and not (
            is_real
            or groups.is_staff(db, group, person)
            or incidents.is_condemned(db, raid.chat, person)
        ):
            found[person] = incident
    return found


def stop(core: Core, raid: Raid, admin: Admin) -> Raid:
    require_right(admin)
    if raid.is_on(core.now()):
        raid = _save(core.db, raid._replace(stopped=core.now()))
        history.add(core.db, raid.chat, admin, core.now(), "raid", {"raid": raid.id})
    return raid


def ban_all(core: Core, raid: Raid, admin: Admin) -> int:
    """As one action, which teaches nothing. Returns how many it bans."""
    require_right(admin, to_ban=True)
    if "restrict" in groups.current(core.db, raid.chat).lacking:
        raise Refusal(Refused.BOT_CANNOT_BAN)
    return rulings.rule_all(core, list(raiders(core, raid).values()), "ban", admin).decided


def card(core: Core, raid: Raid, said: str = "") -> tuple[Text, Rows]:
    is_on = raid.is_on(core.now())
    line = card_words.RAID if is_on else card_words.RAID_OVER
    text = fill(line, group=descriptions.title(groups.current(core.db, raid.chat)))
    row = [
        button(card_words.RAID_BUTTONS[each](), "raid", raid.chat, raid.id, each)
        for each in open_choices(core, raid)
    ]
    return Text.join("\n\n", [text, card_words.RAIDERS(), said]), [row]


def open_choices(core: Core, raid: Raid) -> list[str]:
    return ["stop", "ban"] if raid.is_on(core.now()) else ["ban"]


def act(core: Core, group: Group, number: int, choice: str, admin: Admin) -> tuple[Raid, str]:
    """Returns the raid as it then is, and what to tell the admin."""
    raid = get(core.db, number)
    if not raid or raid.chat != group.chat:
        raise Refusal(Refused.TOO_OLD)
    if choice == "ban":
        return raid, card_words.BANNING(count=ban_all(core, raid, admin))
    return stop(core, raid, admin), card_words.RAID_STOPPED()


def _press(request: Request, group: Group, admin: Admin, number: str, choice: str) -> None:
    request.show(*card(request.core, *act(request.core, group, int(number), choice, admin)))


async def _send_card(attempt: Attempt) -> None:
    if raid := get(attempt.core.db, attempt.task.payload["raid"]):
        text, rows = card(attempt.core, raid)
        await attempt.send("sendMessage", text.params() | keyboards.markup(rows))
    attempt.finish()


def _resume(undo: Undo) -> None:
    if raid := get(undo.core.db, undo.entry.change["raid"]):
        _save(undo.core.db, raid._replace(stopped=0))


def arriving_in_a_raid(context: Context) -> Finding | None:
    if context.is_edit or not context.may_hold or context.post.is_bare_command:
        return None
    raid = current(context.core.db, context.group.chat, context.core.now())
    return Finding() if raid and context.post.date >= raid.start else None


ROWS = (
    Table("raids", "move", expired="until < :time", days=INCIDENT_DAYS),
    Detector(arriving_in_a_raid, NEWCOMERS, _ARRIVING),
    OnJoin(lambda core, group: _watch(core, group, members.count_joins)),
    OnRemoval(lambda core, group, _: _watch(core, group, _count_removed_senders)),
    TaskKind("raid card", SEND, _send_card),
    Button("raid", _press),
    HistoryKind("raid", undoing.plainly, undoing.about(None), _resume),
)
