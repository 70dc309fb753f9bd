"""What the dashboard and the API work with."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from typing import TypeVar

from chatsieve.core import Core
from chatsieve.dialog.staff import Admins
from chatsieve.jobs import Jobs
from chatsieve.runtime.wiring import Sources, open_core
from chatsieve.store.connection import Store
from chatsieve.telegram.api import Api
from chatsieve.turns import Slots
from chatsieve.web.memory import WaitingUploads

T = TypeVar("T")


@dataclass
class Site:
    core: Core
    admins: Admins | None  # With no token, nobody's rights can be checked.
    jobs: Jobs = field(default_factory=Jobs)
    sources: Sources = field(default_factory=Sources)
    api: Api | None = None  # For pictures and names
    uploads: WaitingUploads = field(default_factory=WaitingUploads)
    _pages: Slots = field(default_factory=lambda: Slots(2))

    def __post_init__(self) -> None:
        self.core.sources = self.sources.offered

    def recalibrate(self) -> None:
        """After a lesson, which this first puts on the disk. No bot may be running to do it."""
        self.core.db.sync()

        self.jobs.start_steps("calibration", self.core.engine.calibrating)

    async def apart(self, work: Callable[[Core], T]) -> T:
        """Do something long in a thread, on a connection of its own, so moderation goes on."""
        core = self.core

        def opening() -> T:
            own = open_core(
                core.db.path or "", starter=core.engine.uses_starter, budget=core.budget
            )
            with closing(own.db):
                return work(own)

        return await asyncio.to_thread(opening)

    async def in_turn(self, chat: int, work: Callable[[Core], T]) -> T:
        """As `apart`, for what a page waits on. Every thread slows the bot a little."""
        async with self._pages.turn(chat):
            return await self.apart(work)

    async def reading(self, read: Callable[[Store], T]) -> T:
        """As `apart`, for a search, which needs no model."""

        def opening() -> T:
            with closing(Store(self.core.db.path or "", create=False)) as db:
                return read(db)

        return await asyncio.to_thread(opening)
