"""Work that no update asks for: trust, learning the talk, cut-offs, retention, rebuilds."""

import logging
from collections.abc import Callable
from functools import partial
from math import inf

from chatsieve.core import Core
from chatsieve.incidents import learning, trust
from chatsieve.incidents.events import OnUpkeep
from chatsieve.jobs import Jobs
from chatsieve.store import groups, messages, tables
from chatsieve.store.messages import DAY
from chatsieve.store.tables import Table
from chatsieve_model.engine import Steps

log = logging.getLogger(__name__)

INTERVAL_SECONDS = 300

BUSY_DAYS = 7
LINES_LOGGED = 20


class Upkeep:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._started = -inf
        self._day = self._trimmed = 0
        self._awaits_the_time = False

    @property
    def due(self) -> bool:
        clock = self._core.clock
        is_time = clock.steady() - self._started >= INTERVAL_SECONDS
        return is_time or (self._awaits_the_time and clock.is_reached)

    def start(self, jobs: Jobs, then: Callable[[], object]) -> None:
        if jobs.is_running("upkeep"):  # A long round is due again before it ends.
            return
        jobs.start_steps("upkeep", self.steps, then)
        jobs.start_steps("rebuilding", partial(rebuilding_steps, self._core))

    def steps(self) -> Steps:
        """Yields every few milliseconds, with no transaction open."""
        clock = self._core.clock
        self._started, self._awaits_the_time = clock.steady(), False
        if clock.is_reached:
            for _ in self._dated_steps():
                yield 0
                if not clock.is_reached:
                    break
        self._awaits_the_time = not clock.is_reached
        if self._trimmed != (hour := int(self._core.now() // 3600)):
            self._trimmed = hour
            yield from tables.trimming(self._core.db, self._core.rows(Table))
        yield from self._core.engine.calibrating()

    def _dated_steps(self) -> Steps:
        now = self._core.now()
        yield from self._mature()
        yield from learning.learning(self._core)
        today = int(now // DAY)
        yield from tables.expiring(
            self._core.db, self._core.rows(Table), now, thorough=self._day != today
        )
        self._day = today
        for event in self._core.rows(OnUpkeep):
            with self._core.db.writing():
                event.run(self._core)

    def _mature(self) -> Steps:
        core = self._core
        for chat in messages.chats_waiting(core.db, core.now() - DAY):
            done = trust.STEP
            while done:
                with core.db.writing():
                    done = trust.mature(core, groups.ensure(core.db, chat))
                yield 0


def rebuilding_steps(core: Core) -> Steps:
    """A group that is done stays done, whatever happens later."""
    if not (outdated := core.engine.outdated()):
        return
    traffic = messages.counted_since(core.db, core.now() - BUSY_DAYS * DAY)
    outdated.sort(key=lambda group: -traffic.get(group, 0) if group else -inf)
    log.info("Rebuilding the counts of %d groups in the background", len(outdated))
    for done, group in enumerate(outdated, 1):
        yield from core.engine.rebuilding(group)
        yield from core.engine.calibrating(group)
        if done == len(outdated) or done % (len(outdated) // LINES_LOGGED + 1) == 0:
            log.info("Rebuilt the counts of %d of %d groups", done, len(outdated))
