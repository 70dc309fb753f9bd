"""Working through the stored tasks, at a pace that Telegram allows. Each lane runs on its own."""

import logging
import sqlite3
from collections import deque
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from heapq import nsmallest
from math import inf
from typing import Any

from chatsieve.clock import TOLERANCE_SECONDS, Clock
from chatsieve.core import Core
from chatsieve.incidents import follow_up
from chatsieve.incidents.attempts import Attempt
from chatsieve.incidents.membership import carry_over
from chatsieve.jobs import Jobs
from chatsieve.store import incidents, tasks
from chatsieve.store.tasks import SEND, Task, TaskKind
from chatsieve.telegram.api import Api, ApiBusy, ApiRejected, ChatMoved
from chatsieve.telegram.post import Json, Sender
from chatsieve.turns import Slots

log = logging.getLogger(__name__)

# How many messages, within how many seconds
EVERYWHERE = (25, 1.0)
ANY_CHAT = (5, 5.0)
GROUP = (19, 60.0)
UNASKED = (12, 60.0)  # Leaves room in a raid for the answers to admins' presses
MARGIN_SECONDS = 0.05
CROWDED_SECONDS = 0.15  # Between looks for room, while more chats wait than can be sent to
# Each alarm looks over all lanes, so thousands that fall due one after another must share alarms.
REST_SECONDS_A_LANE = 0.0003

ANSWER_SECONDS = 60  # A send that times out may have gone through, and is then sent twice.
CLAIM_SECONDS = ANSWER_SECONDS + 10


class Pace:
    def __init__(self) -> None:
        self._sent: deque[tuple[float, int]] = deque()
        self._by_chat: dict[int, list[float]] = {}
        self._latest: deque[float] = deque(maxlen=EVERYWHERE[0])

    def room(self, now: float) -> int:
        """How many messages could go now, to as many chats."""
        most, seconds = EVERYWHERE
        return most - sum(now - seconds - MARGIN_SECONDS < time <= now for time in self._latest)

    def claim(self, chat: int, now: float, *, unasked: bool = False) -> float:
        """Count one message and return 0, or return the seconds until there is room for it."""
        while self._sent and not now - GROUP[1] < self._sent[0][0] <= now:
            _, where = self._sent.popleft()
            del self._by_chat[where][0]
            if not self._by_chat[where]:
                del self._by_chat[where]
        here = self._by_chat.get(chat, [])
        windows = [([time for time in self._latest if time <= now], EVERYWHERE), (here, ANY_CHAT)]
        if chat < 0:
            windows.append((here, GROUP))
        if unasked:
            windows.append((here, UNASKED))
        wait = max(
            times[-most] + seconds + MARGIN_SECONDS - now if len(times) >= most else 0
            for times, (most, seconds) in windows
        )
        if wait <= 0:
            self._sent.append((now, chat))
            self._by_chat[chat] = [*here, now]
            self._latest.append(now)
        return max(wait, 0)


class _Timed(Api):
    """Makes calls through another Api, and tells the clock the date of each new message."""

    def __init__(self, api: Api, clock: Clock) -> None:
        self._api = api
        self._clock = clock

    @property
    def me(self) -> Sender:
        return self._api.me

    async def call(self, method: str, wait: float | None = None, /, **params: object) -> Any:
        started = self._clock.steady()
        answer = await self._api.call(method, wait, **params)
        if method == "sendMessage" and isinstance(answer, dict) and answer.get("date"):
            with suppress(sqlite3.OperationalError):  # Or the message would be sent again.
                self._clock.confirm(answer["date"], self._clock.steady() - started)
        return answer

    async def download(self, file_id: str, most_bytes: int) -> bytes:
        return await self._api.download(file_id, most_bytes)


class Outbox:
    def __init__(
        self, core: Core, api: Api, jobs: Jobs, wake_inbox: Callable[[], None], *, exclusive: bool
    ) -> None:
        self._core = core
        self._api = _Timed(api, core.clock)
        self._steady = core.clock.steady
        self._jobs = jobs
        self._wake_inbox = wake_inbox
        self._exclusive = exclusive
        self._pace = Pace()
        self._kinds = {kind.name: kind for kind in core.rows(TaskKind)}
        self._lanes = {kind.lane.name: kind.lane for kind in self._kinds.values()}
        self._slots = {
            name: Slots(lane.at_once, lane.patience) for name, lane in self._lanes.items()
        }
        # What each chat's current task has sent. On a full disk it is tried again and again.
        self._unrecorded: dict[int, dict[tuple[int, str], Any]] = {}
        self._paused: dict[tuple[str, int], float] = {}  # These and the alarm: by `_steady`
        self._alarm, self._earliest_alarm = inf, -inf
        self._newest_seen = 0
        self._is_behind = False
        self._offset: float | None = None  # Of the clock, when the tasks were last looked over

    def wake(self) -> float | None:
        """Start each lane that has work due. Returns the seconds until the next one has."""
        now, self._alarm = self._steady(), inf
        self._paused = {key: until for key, until in self._paused.items() if until > now}
        lanes = tasks.lanes(self._core.db)
        self._earliest_alarm = now + len(lanes) * REST_SECONDS_A_LANE
        return self._start(lanes)

    def nudge(self) -> None:
        """As `wake`, for new tasks alone. With a thousand lanes, that is far less work."""
        offset = self._core.now() - self._steady()
        if self._offset is None or abs(offset - self._offset) > TOLERANCE_SECONDS:
            self._offset = offset
            self._jobs.start("clock", self._follow_the_clock)
        seen, self._newest_seen = self._newest_seen, tasks.newest(self._core.db)
        if self._newest_seen > seen:
            self._start(tasks.lanes(self._core.db, seen))

    def note_backlog(self, is_behind: bool) -> None:
        """Whether Telegram has more updates than the bot has fetched."""
        was_behind, self._is_behind = self._is_behind, is_behind
        if was_behind and not is_behind:
            self.wake()

    async def _follow_the_clock(self) -> None:
        """At the start, and whenever it has been set."""
        tasks.release_far_off(self._core.db, self._core.now())
        self.wake()

    def _wait(self, lane: str, chat: int, due: float) -> float:
        due += self._lanes[lane].gives_way if self._is_behind else 0
        return max(due - self._core.now(), self._paused.get((lane, chat), -inf) - self._steady())

    def _start(self, lanes: list[tuple[str, int, float]]) -> float | None:
        later, senders = [], []
        for lane, chat, due in lanes:
            if (seconds := self._wait(lane, chat, due)) > 0:
                later.append(seconds)
            elif lane != SEND.name:
                self._jobs.start((lane, chat), partial(self._work, lane, chat))
            elif not self._jobs.is_running((lane, chat)):
                senders.append((self._slots[lane].used_by(chat), -due, chat))
        # A thousand chats that each tried for the same room would keep the bot busy.
        if len(senders) > (room := self._pace.room(self._core.now())):
            senders = nsmallest(room, senders)
            later.append(CROWDED_SECONDS)
        for _, _, chat in senders:
            self._jobs.start((SEND.name, chat), partial(self._work, SEND.name, chat))
        if later:
            self._set_alarm(min(later))
        return min(later, default=None)

    def _set_alarm(self, seconds: float) -> None:
        async def ring() -> None:
            self.wake()

        now = self._steady()
        if (time := max(now + seconds, self._earliest_alarm)) < self._alarm:
            self._alarm = time
            self._jobs.start_later("outbox", time - now, ring)

    async def _work(self, lane: str, chat: int) -> None:
        core, most = self._core, self._lanes[lane].batch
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
        except ChatMoved as moved:
            with core.db.writing():
                carry_over(core, first.chat, moved.new_chat_id)
            self.wake()
        except (LookupError, TypeError, ValueError, AttributeError):
            log.exception("Dropped a %s task for %d that could not be done", first.kind, first.chat)
            tasks.remove(core.db, batch)

    async def _perform(self, batch: list[Task]) -> float | None:
        """Returns the seconds for which the lane should rest."""
        core, task, kind = self._core, batch[0], self._kinds[batch[0].kind]
        rest = kind.put_off(core, task) if kind.put_off else None
        if rest is None and kind.lane == SEND:
            rest = self._wait_for_room(task, kind)
        if rest is not None:
            return rest
        attempt = Attempt(core, self._api, batch, partial(self._send, task), self._wake_inbox)
        try:
            with core.speaking_to(task.chat) if kind.lane == SEND else nullcontext():
                rest = await kind.perform(attempt)
        except ApiRejected as error:
            if not error.says("not modified"):
                log.warning("Telegram refused a %s task for %d: %s", task.kind, task.chat, error)
            attempt.finish()
        if kind.lane == SEND:
            self._unrecorded.pop(task.chat, None)
        return rest

    def _wait_for_room(self, task: Task, kind: TaskKind) -> float | None:
        """None if the message may go now."""
        db, now = self._core.db, self._core.now()
        if wait := self._pace.claim(task.chat, now, unasked=kind.is_unasked):
            if not kind.is_unasked:
                return wait
            tasks.delay_alike(db, task, now + wait)  # The lane stays open for answers.
            return 0
        # Another application of the same bot would send it too.
        return None if self._exclusive or tasks.claim(db, task, now + CLAIM_SECONDS) else 0

    async def _send(self, task: Task, method: str, params: Json) -> Any:
        sent = self._unrecorded.setdefault(task.chat, {})
        if method.startswith("edit") or (task.id, method) not in sent:
            if any(number == task.id for number, _ in sent):  # Only the first has been counted.
                self._pace.claim(task.chat, self._core.now())
            call = self._api.call(method, ANSWER_SECONDS, chat_id=task.chat, **params)
            sent[task.id, method] = await call
        return sent[task.id, method]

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
                    follow_up.queue_remaining(core, incident)
