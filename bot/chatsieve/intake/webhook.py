"""Having Telegram send updates to the operator's HTTPS address, into the same inbox."""

import asyncio
import hmac
import logging
import time

from chatsieve.botapi.api import Api, ApiRejected
from chatsieve.botapi.post import Json
from chatsieve.botapi.statuses import webhook_failure
from chatsieve.intake.health import FAILURES, Health
from chatsieve.intake.inbox import Inbox
from chatsieve.intake.router import ROUTES
from chatsieve_model import Error

log = logging.getLogger(__name__)

CHECK_SECONDS = 30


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
