"""A burst of joins or removals, far above the group's usual, has every newcomer checked."""

import logging
from collections.abc import Callable

from chatsieve.botapi.post import Sender
from chatsieve.core import Core
from chatsieve.judging import standing
from chatsieve.moderation import steps
from chatsieve.store import arrivals, groups, incidents, messages, people, raid_log
from chatsieve.store.connection import Store
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Incident
from chatsieve.store.messages import DAY
from chatsieve.store.raid_log import Raid

log = logging.getLogger(__name__)

BURST_SECONDS = 300
LEAST_BURST = 10
TIMES_THE_USUAL = 10
USUAL_SECONDS = 7 * DAY
LINGER_SECONDS = 900  # After the last sign of it
QUIET_AFTER_STOP_SECONDS = 3600

Count = Callable[[Store, int, float, float], int]


def note_join(core: Core, group: Group, person: Sender, date: float, by: int) -> bool:
    """Telegram may tell of one join twice. False for someone whom an admin adds: no newcomer."""
    date = min(date, core.now())
    people.note(core.db, group.chat, person, core.now())
    if by != person.id and groups.is_staff(core.db, group, by):
        return False
    arrivals.note(core.db, group.chat, person.id, core.now(), "joined", date)
    _watch(core, group, arrivals.count_joins)
    return True


def watch_removals(core: Core, group: Group) -> None:
    _watch(core, group, incidents.count_removed_senders)


def _watch(core: Core, group: Group, count: Count) -> None:
    if not group.holds:
        return
    db, now = core.db, core.now()
    raid, start = raid_log.latest(db, group.chat), now - BURST_SECONDS
    if raid and (
        now - raid.stopped < QUIET_AFTER_STOP_SECONDS or raid.until > now + LINGER_SECONDS - 60
    ):
        return
    if (burst := count(db, group.chat, start, now)) < LEAST_BURST:
        return
    if raid and raid.is_on(now):
        raid_log.save(db, raid._replace(until=now + LINGER_SECONDS))
        return
    known = min(max(start - group.since, DAY), USUAL_SECONDS)
    if (
        burst
        >= TIMES_THE_USUAL * count(db, group.chat, start - known, start) * BURST_SECONDS / known
    ):
        raid = raid_log.save(db, Raid(0, group.chat, start, now + LINGER_SECONDS))
        for chat in groups.destinations(db, group):
            if steps.wants_card(core, chat, needs_decision=True):
                core.queue("raid card", chat, raid=raid.id)
        core.events["raid"] += 1
        log.info("Raid %d in %d", raid.id, group.chat)


def raiders(core: Core, raid: Raid) -> dict[int, Incident | None]:
    """Who came or was removed in it and has shown no sign of being real, with their incident."""
    db, group, end = core.db, groups.current(core.db, raid.chat), raid.stopped or raid.until
    found: dict[int, Incident | None] = dict.fromkeys(
        arrivals.joined_between(db, raid.chat, raid.start, end)
    )
    for each in incidents.removed_between(db, raid.chat, raid.start, end):
        # A raid holds whatever a lurker says, which is nothing against them.
        if each.sender.id in found or each.reason not in ("raid", "setting"):
            found[each.sender.id] = each

    def is_real(person: int) -> bool:
        return (
            standing.is_known(db, raid.chat, person)
            or messages.has_standing(db, raid.chat, person)
            or groups.is_staff(db, group, person)
        )

    return {
        person: incident
        for person, incident in found.items()
        if not is_real(person) and not incidents.is_condemned(db, raid.chat, person)
    }
