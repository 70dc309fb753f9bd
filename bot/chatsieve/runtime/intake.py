"""Getting updates by polling or a webhook, and knowing whether they still flow."""

import asyncio
import hmac
import logging
import sqlite3
import time

from telegram.error import Conflict, EndPointNotFound, InvalidToken

from chatsieve.jobs import RETRY_SECONDS
from chatsieve.runtime.inbox import Inbox
from chatsieve.runtime.router import ROUTES
from chatsieve.telegram.api import Api, ApiBusy, ApiRejected
from chatsieve.telegram.post import Json
from chatsieve.telegram.statuses import webhook_failure
from chatsieve_model import Error
from chatsieve_model.engine import cause_of

log = logging.getLogger(__name__)

FAILURES = (ApiBusy, ApiRejected, sqlite3.OperationalError)
TOLERATED_FAILURES = 2
TOLERATED_SILENCE_SECONDS = 180
CONFLICT = (
    "Telegram gives this bot's updates to someone else (409). Stop the other copy of the bot, "
    "or whatever sets its webhook. If there is none, revoke the token at @BotFather."
)

POLL_SECONDS = 30
FULL_BATCH = 100

CHECK_SECONDS = 30


class Health:
    def __init__(self, inbox: Inbox) -> None:
        self._inbox = inbox
        self.note_success()

    def note_success(self) -> None:
        self._last = time.monotonic()
        self._failures = 0

    def note_failure(self, error: Exception, least: float = 0) -> float:
        """Note a failure, and return how long to pause. Raises InvalidToken if it is revoked."""
        if isinstance(error.__cause__, InvalidToken | EndPointNotFound):
            raise InvalidToken from None
        pause = error.pause(self._failures) if isinstance(error, ApiBusy) else RETRY_SECONDS
        pause = max(pause, least)
        cause = CONFLICT if isinstance(error.__cause__, Conflict) else cause_of(error)
        self._failures += 1
        log.warning("Updates are not coming in, trying again in %g s: %s", pause, cause)
        return pause

    def problem(self) -> str | None:
        if self._failures > TOLERATED_FAILURES:
            return "updates are not coming in; the log says why"
        if time.monotonic() - self._last > TOLERATED_SILENCE_SECONDS:
            return "nothing has been heard from Telegram"
        if self._inbox.backlog()[1] > TOLERATED_SILENCE_SECONDS:
            return "stored updates are not being handled"
        return None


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
                self._inbox.note_backlog(is_behind)
                seconds = 0 if is_behind else POLL_SECONDS
            except FAILURES as error:
                self._inbox.note_backlog(False)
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


class Webhook:
    def __init__(self, api: Api, inbox: Inbox, url: str, token: str) -> None:
        self.health = Health(inbox)
        self.url = url
        # Derived, so that there is always one and the operator has nothing to keep.
        self._secret = hmac.new(token.encode(), b"webhook", "sha256").hexdigest()
        self._api = api
        self._inbox = inbox
        self._last_received = 0.0

    def is_telegram(self, secret: str) -> bool:
        return hmac.compare_digest(secret.encode(), self._secret.encode())

    async def receive(self, update: Json) -> None:
        """Store an update. Once this returns, it may be acknowledged."""
        self._inbox.accept([update])
        await self._inbox.secure()
        self._last_received = self._inbox.clock.now()
        self.health.note_success()

    async def run(self) -> None:
        """Set the webhook and watch it for ever. Raises Error if Telegram will not have it."""
        is_set = was_set = False
        while True:
            try:
                if not is_set:
                    await self._set()
                    was_set = True
                info = await self._api.call("getWebhookInfo")
                is_set = info["url"] == self.url
                if not is_set:
                    raise ApiRejected(
                        "something else changed the webhook. Is another copy running?"
                    )
                if failure := self._failure(info):
                    raise ApiRejected(f"Telegram cannot reach the webhook: {failure}")
                self.health.note_success()
            except FAILURES as error:
                if isinstance(error, ApiRejected) and not was_set:
                    raise Error(f"Telegram refused CHATSIEVE_WEBHOOK_URL: {error}") from None
                await asyncio.sleep(
                    self.health.note_failure(error, least=CHECK_SECONDS if was_set else 0)
                )
            else:
                await asyncio.sleep(CHECK_SECONDS)

    def _failure(self, info: Json) -> str | None:
        if (date := info.get("last_error_date", 0)) < self._last_received:
            return None
        by_this_machine = date - self._inbox.clock.now() + time.time()
        return webhook_failure(info | {"last_error_date": by_this_machine})

    async def _set(self) -> None:
        await self._api.call(
            "setWebhook", url=self.url, secret_token=self._secret, allowed_updates=[*ROUTES]
        )
        log.info("The webhook is set")
