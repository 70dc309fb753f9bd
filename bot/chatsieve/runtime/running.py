"""The running filter: inbox, router, outbox and upkeep, wired together."""

import asyncio
from collections.abc import Collection

from telegram import Bot

from chatsieve.core import Core
from chatsieve.jobs import Jobs
from chatsieve.runtime.inbox import Inbox
from chatsieve.runtime.outbox import Outbox
from chatsieve.runtime.router import Router
from chatsieve.runtime.upkeep import Upkeep
from chatsieve.runtime.wiring import Sources
from chatsieve.settings import ANY_CHAT
from chatsieve.store.groups import Checks
from chatsieve.telegram.transport import BotApi

TICK_SECONDS = 1


class Runtime:
    def __init__(
        self,
        core: Core,
        bot: Bot,
        commands: Collection[str],
        chats: Collection[int] = ANY_CHAT,
        *,
        exclusive: bool = False,
        sources: Sources | None = None,
    ) -> None:
        """`exclusive` promises that no other process makes this bot's stored calls."""
        account = bot.token.partition(":")[0]  # Its id, before Telegram has been asked
        core.db.bot = int(account) if account.isdecimal() else 0
        self.core = core
        self.sources = sources = sources or Sources()
        core.sources = sources.offered
        self.api = BotApi(bot)
        self.jobs = Jobs()
        self.router = Router(core, self.api, commands, chats)
        self.inbox = Inbox(core, self.router, self.jobs, self._start_due_work)
        self.outbox = Outbox(core, self.api, self.jobs, self.inbox.wake, exclusive=exclusive)
        self._upkeep = Upkeep(core)

    def guard_new_groups(self, checks: Checks = "doubt") -> None:
        self.core.new_groups = {"checks": checks, "pictures": "pictures" in self.core.sources}

    async def stop(self) -> None:
        await self.jobs.stop()
        await self.sources.reader.close()

    async def tick(self) -> None:
        """For ever start what no update prompts: upkeep, and calls that other processes stored.

        Raises the error of a job that found the database damaged.
        """
        while not self.jobs.damage:
            self.outbox.wake()
            self._start_due_work()
            await asyncio.sleep(TICK_SECONDS)
        raise self.jobs.damage

    def _start_due_work(self) -> None:
        self.outbox.note_backlog(self.inbox.is_behind)
        self.outbox.nudge()
        if self._upkeep.due:
            self._upkeep.start(self.jobs, self.outbox.wake)
