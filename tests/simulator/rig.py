"""The real bot wired to the simulator within one process, on a clock that can be moved."""

from collections.abc import Collection
from os import PathLike
from typing import Self

from telegram import Bot

from chatsieve.runtime import wiring
from chatsieve.runtime.intake import Poller
from chatsieve.runtime.running import Runtime
from chatsieve.runtime.wiring import Sources, open_core
from chatsieve.sandbox import LONGEST_SKIPPED_WAIT
from chatsieve.settings import ANY_CHAT
from chatsieve.store.groups import Checks
from tests.simulator.faults import LocalRequest


class Clock:
    def __init__(self, now: float) -> None:
        self.now = now

    def __call__(self) -> float:
        return self.now


class Rig:
    def __init__(
        self,
        db: str | PathLike[str],
        clock: Clock,
        *,
        starter: bool = True,
        chats: Collection[int] = ANY_CHAT,
        checks: Checks = "doubt",
        request: LocalRequest,
        sources: Sources | None = None,
    ) -> None:
        self.clock = clock
        self.telegram = request.telegram
        self.core = open_core(
            db, starter=starter, clock=clock, trust_clock=clock is self.telegram.clock
        )
        self._bot = Bot(self.telegram.token, request=request, get_updates_request=request)
        self.runtime = Runtime(
            self.core, self._bot, wiring.COMMANDS, chats, exclusive=True, sources=sources
        )
        self.runtime.guard_new_groups(checks)
        self._poller = Poller(self.runtime.api, self.runtime.inbox)

    async def __aenter__(self) -> Self:
        await self._bot.initialize()
        await self.settle()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.runtime.stop()
        await self._bot.shutdown()
        self.core.db.close()

    async def settle(self) -> None:
        """Run until the bot is idle. The clock jumps over its short waits."""
        while True:
            await self._poller.poll(0)
            await self.runtime.jobs.finish()
            self.runtime.outbox.wake()
            await self.runtime.jobs.finish()  # It may put work off, so the wait is read later.
            if self.telegram.pending:
                continue
            wait = self.runtime.outbox.wake()
            await self.runtime.jobs.finish()
            if self.telegram.pending:
                continue
            if wait is None or wait > LONGEST_SKIPPED_WAIT:
                return
            self.clock.now += wait + 0.001
