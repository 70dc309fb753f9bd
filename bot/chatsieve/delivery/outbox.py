"""Working through the stored tasks. Each chat's lanes run on their own."""

import logging
from functools import partial
from math import inf
from typing import get_args

from telegram.error import ChatMigrated

from chatsieve.botapi.api import Api, ApiBusy, ApiRejected
from chatsieve.clock import TOLERANCE_SECONDS
from chatsieve.core import Core
from chatsieve.delivery import approving, deleting, sanctions
from chatsieve.delivery.asking import Asking
from chatsieve.delivery.sending import Sending
from chatsieve.delivery.timing import Timed
from chatsieve.jobs import Jobs
from chatsieve.moderation import steps
from chatsieve.moderation.supergroups import carry_over
from chatsieve.store import incidents, tasks
from chatsieve.store.tasks import Lane, Task
from chatsieve.turns import Slots

log = logging.getLogger(__name__)

# Of each kind of lane. With many more connections, httpx spends its time choosing among them.
CALLS_AT_ONCE = 12
PATIENCE_SECONDS = 0.1
# One picture is fetched while another is read.
LOOKUPS_AT_ONCE: dict[Lane, int] = {"profile": 4, "pictures": 2, "cas": 4, "lols": 4, "llm": 2}
DELETIONS_A_CALL = 100


class Outbox:
    def __init__(
        self, core: Core, api: Api, jobs: Jobs, asking: Asking, *, exclusive: bool
    ) -> None:
        self._core = core
        self._api = Timed(api, core.clock)
        self._steady = core.clock.steady
        self._jobs = jobs
        self._asking = asking
        self._sending = Sending(core, self._api, exclusive=exclusive)
        self._slots = {lane: Slots(CALLS_AT_ONCE, PATIENCE_SECONDS) for lane in get_args(Lane)} | {
            lane: Slots(count) for lane, count in LOOKUPS_AT_ONCE.items()
        }
        self._paused: dict[tuple[Lane, int], float] = {}  # These and the alarm: by `_steady`
        self._alarm = inf
        self._newest_seen = 0
        self._offset: float | None = None  # Of the clock, when the tasks were last looked over

    def wake(self) -> float | None:
        """Start each lane that has work due. Returns the seconds until the next one has."""
        now, self._alarm = self._steady(), inf
        self._paused = {key: until for key, until in self._paused.items() if until > now}
        return self._start(tasks.lanes(self._core.db))

    def nudge(self) -> None:
        """As `wake`, for new tasks alone. With a thousand lanes, that is far less work."""
        offset = self._core.now() - self._steady()
        if self._offset is None or abs(offset - self._offset) > TOLERANCE_SECONDS:
            self._offset = offset
            self._jobs.start("clock", self._follow_the_clock)
        seen, self._newest_seen = self._newest_seen, tasks.newest(self._core.db)
        if self._newest_seen > seen:
            self._start(tasks.lanes(self._core.db, seen))

    async def _follow_the_clock(self) -> None:
        """At the start, and whenever it has been set."""
        tasks.release_far_off(self._core.db, self._core.now())
        self.wake()

    def _wait(self, lane: Lane, chat: int, due: float) -> float:
        return max(due - self._core.now(), self._paused.get((lane, chat), -inf) - self._steady())

    def _start(self, lanes: list[tuple[Lane, int, float]]) -> float | None:
        later = []
        for lane, chat, due in lanes:
            if (seconds := self._wait(lane, chat, due)) > 0:
                later.append(seconds)
            else:
                self._jobs.start((lane, chat), partial(self._work, lane, chat))
        if later:
            self._set_alarm(min(later))
        return min(later, default=None)

    def _set_alarm(self, seconds: float) -> None:
        async def ring() -> None:
            self.wake()

        if (time := self._steady() + seconds) < self._alarm:
            self._alarm = time
            self._jobs.start_later("outbox", seconds, ring)

    async def _work(self, lane: Lane, chat: int) -> None:
        core, most = self._core, DELETIONS_A_CALL if lane == "delete" else 1
        # Asked before the turn too, since an empty turn would look quick.
        while self._wait(lane, chat, tasks.next_due(core.db, lane, chat)) <= 0:
            async with self._slots[lane].turn(chat):
                if not (batch := tasks.due(core.db, lane, chat, core.now(), most)):
                    break
                await self._attempt(batch)
            self.nudge()  # What is done may have made work for another lane.
        self._set_alarm(self._wait(lane, chat, tasks.next_due(core.db, lane, chat)))

    async def _attempt(self, batch: list[Task]) -> None:
        core, first = self._core, batch[0]
        try:
            if pause := await self._perform(batch):
                self._paused[first.lane, first.chat] = self._steady() + pause
        except ApiBusy as busy:
            self._postpone(batch, busy)
        except ChatMigrated as moved:
            with core.db.writing():
                carry_over(core, first.chat, moved.new_chat_id)
            self.wake()
        except (LookupError, TypeError, ValueError, AttributeError):
            log.exception("Dropped a %s task for %d that could not be done", first.kind, first.chat)
            tasks.remove(core.db, batch)

    async def _perform(self, batch: list[Task]) -> float | None:
        """Returns the seconds to wait, if it is too soon."""
        core, api, task = self._core, self._api, batch[0]
        if task.lane == "send":
            with core.speaking_to(task.chat):
                return await self._sending.send(task)
        if task.lane in tasks.LOOKUPS:
            return await self._asking.ask(task)
        if task.kind == "unreact":
            await deleting.unreact(core, api, task)
        elif task.kind == "delete":
            await deleting.delete(core, api, batch)
        elif task.kind == "approval":
            await approving.approve(core, api, task)
        elif task.kind == "unban":
            with core.speaking_to(task.payload["answer_in"]["chat"]):
                await sanctions.unban(core, api, task)
        elif task.kind == "sanction":
            await sanctions.reconcile(core, api, task)
        else:
            try:
                await api.call(task.payload["method"], **task.payload["params"])
            except ApiRejected as error:
                log.warning("Telegram refused %s: %s", task.payload["method"], error)
            tasks.remove(core.db, batch)
        return None

    def _postpone(self, batch: list[Task], busy: ApiBusy) -> None:
        core, first = self._core, batch[0]
        pause = busy.pause(first.attempts)
        log.warning(
            "A %s in %d failed, trying again in %g s: %s", first.kind, first.chat, pause, busy
        )
        core.events["retry"] += 1
        # The lane rests only briefly, so that one call which always fails cannot block it.
        self._paused[first.lane, first.chat] = self._steady() + (busy.retry_after or min(pause, 1))
        with core.db.writing():
            tasks.postpone(core.db, batch, core.now() + pause)
            for task in batch:
                overdue = task.lane != "send" and task.attempts == tasks.PATIENCE - 1
                if overdue and (incident := incidents.get(core.db, task.incident)):
                    steps.queue_remaining(core, incident)
