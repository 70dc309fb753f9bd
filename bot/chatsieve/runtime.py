"""The running filter: inbox, router, outbox and upkeep, wired together."""

import asyncio
from collections.abc import Collection

from telegram import Bot

from chatsieve.botapi.api import Api
from chatsieve.core import Core
from chatsieve.delivery.outbox import Outbox
from chatsieve.intake.inbox import Inbox
from chatsieve.intake.router import Router
from chatsieve.jobs import Jobs
from chatsieve.moderation.upkeep import Upkeep

TICK_SECONDS = 1


class Runtime:
    def __init__(
        self,
        core: Core,
        bot: Bot,
        commands: Collection[str],
        chats: Collection[int] = (),
        *,
        exclusive: bool = False,
    ) -> None:
        """`exclusive` promises that no other process makes this bot's stored calls."""
        account = bot.token.partition(":")[0]  # Its id, before Telegram has been asked
        core.db.bot = int(account) if account.isdecimal() else 0
        self.core = core
        self.api = Api(bot)
        self.jobs = Jobs()
        self.router = Router(core, self.api, commands, chats)
        self.inbox = Inbox(core, self.router, self.jobs, self._start_due_work)
        self.outbox = Outbox(core, self.api, self.jobs, self.inbox.wake, exclusive=exclusive)
        self._upkeep = Upkeep(core)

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
        self.outbox.nudge()
        if self._upkeep.due:
            self.jobs.start("upkeep", self._keep_up)

    async def _keep_up(self) -> None:
        for _ in self._upkeep.steps():
            await asyncio.sleep(0.001)
        self.outbox.wake()
