"""Background tasks that end when their work does, so that a host need start and stop nothing."""

import asyncio
import logging
import sqlite3
from collections.abc import Awaitable, Callable, Hashable
from contextlib import closing

from chatsieve.store.connection import is_locked
from chatsieve_model.engine import Steps, cause_of, is_damage

log = logging.getLogger(__name__)

RETRY_SECONDS = 2
REST_SECONDS = 0.003  # Between the steps of a long job: enough for a call to Telegram to go out
LOCK_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.5, 0.5, 1, 1)


async def _outlasting_locks(work: Callable[[], Awaitable[None]]) -> None:
    """Wait for another writer here, since SQLite's own waiting would stop the event loop."""
    for pause in LOCK_PAUSES:
        try:
            return await work()
        except sqlite3.OperationalError as error:
            if not is_locked(error):
                raise
        await asyncio.sleep(pause)
    return await work()


class Jobs:
    def __init__(self) -> None:
        self._running: dict[Hashable, asyncio.Task[None]] = {}
        self._timers: dict[Hashable, asyncio.TimerHandle] = {}
        self._resting: set[Hashable] = set()  # After a failure
        self._stopped = False
        self.damage: Exception | None = None

    def start(self, key: Hashable, work: Callable[[], Awaitable[None]]) -> None:
        """Start a job, unless one with this key is running. One that fails is started again."""
        if not (self.is_running(key) or self._stopped):
            self._running[key] = asyncio.create_task(self._run(key, work))

    def is_running(self, key: Hashable) -> bool:
        """Or resting after a failure."""
        return key in self._running or key in self._resting

    async def _run(self, key: Hashable, work: Callable[[], Awaitable[None]]) -> None:
        try:
            await _outlasting_locks(work)
        except sqlite3.OperationalError as error:
            log.error(
                "The database failed, trying again in %d s: %s", RETRY_SECONDS, cause_of(error)
            )
            self._rest(key, RETRY_SECONDS, work)
        except Exception as error:
            if is_damage(error):
                log.error("The database is damaged: %s", error)
                self.damage = error
            else:
                log.exception("A background job failed")
            self._rest(key, 30 * RETRY_SECONDS, work)
        finally:
            del self._running[key]

    def _rest(self, key: Hashable, seconds: float, work: Callable[[], Awaitable[None]]) -> None:
        self._resting.add(key)
        self.start_later(key, seconds, work)

    def start_steps(
        self, key: Hashable, steps: Callable[[], Steps], then: Callable[[], object] | None = None
    ) -> None:
        """A long job, with pauses in which everything else goes on."""

        async def work() -> None:
            with closing(steps()) as remaining:  # It may hold a lock.
                for seconds in remaining:
                    await asyncio.sleep(seconds + REST_SECONDS)
            if then:
                then()

        self.start(key, work)

    def start_later(
        self, key: Hashable, seconds: float, work: Callable[[], Awaitable[None]]
    ) -> None:
        """In place of any earlier plan for this key."""
        if timer := self._timers.get(key):
            timer.cancel()

        def fire() -> None:
            del self._timers[key]
            self._resting.discard(key)
            self.start(key, work)

        self._timers[key] = asyncio.get_running_loop().call_later(seconds, fire)

    async def finish(self, *keys: Hashable) -> None:
        """Wait until none of these jobs is running or, with no keys, until none at all is."""
        running = self._running
        while tasks := [running[key] for key in keys or running if key in running]:
            await asyncio.wait(tasks)

    async def stop(self) -> None:
        self._stopped = True
        tasks = list(self._running.values())
        for timer in self._timers.values():
            timer.cancel()
        for pending in tasks:
            pending.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
