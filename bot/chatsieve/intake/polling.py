"""Long polling that acknowledges an update only once it is stored, which PTB's does not."""

import asyncio

from telegram.error import Conflict

from chatsieve.botapi.api import Api
from chatsieve.intake.health import FAILURES, Health
from chatsieve.intake.inbox import Inbox
from chatsieve.intake.router import ROUTES

POLL_SECONDS = 30
FULL_BATCH = 100


class Poller:
    def __init__(self, api: Api, inbox: Inbox) -> None:
        self.health = Health(inbox)
        self._api = api
        self._inbox = inbox
        self._offset = 0

    async def run(self) -> None:
        """Poll for ever. Raises InvalidToken if the token is revoked."""
        unhooked, seconds = False, 0
        while True:
            try:
                if not unhooked:
                    unhooked = await self._api.call("deleteWebhook")
                is_behind = await self.poll(seconds) >= FULL_BATCH
                self.health.note_success()
                self._inbox.put_off_a_flood(is_behind)
                seconds = 0 if is_behind else POLL_SECONDS
            except FAILURES as error:
                self._inbox.put_off_a_flood(False)
                # A quick poll shows at once that all is well again. Against a rival it would
                # always succeed, and hide the conflict.
                seconds = POLL_SECONDS if isinstance(error.__cause__, Conflict) else 0
                await asyncio.sleep(self.health.note_failure(error))

    async def poll(self, seconds: int) -> int:
        """Store one batch of updates, and return its size."""
        await self._inbox.secure()  # The offset acknowledges the last batch.
        updates = await self._api.call(
            "getUpdates",
            seconds + 10,
            offset=self._offset,
            timeout=seconds,
            allowed_updates=list(ROUTES),
        )
        if len(updates) >= FULL_BATCH:
            await self._inbox.catch_up()
        self._inbox.accept(updates)
        # An idle poll forgets the offset, since after an idle week the ids may start lower.
        self._offset = updates[-1]["update_id"] + 1 if updates else 0
        return len(updates)
