"""Setting the clock by the messages that the bot sends."""

import sqlite3
from contextlib import suppress
from typing import Any

from telegram.error import TelegramError

from chatsieve.botapi.api import Api, ApiBusy, ApiRejected
from chatsieve.botapi.post import Sender
from chatsieve.clock import Clock
from chatsieve.core import Core
from chatsieve.store import groups

HOURGLASS = "⏳"


class Timed(Api):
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


async def ask_the_time(core: Core, api: Timed, chat: int) -> None:
    """Raises ApiBusy unless the clock is then exact.

    No call just tells the time, so this sends a silent message and deletes it, in the group only
    if no admin can get it.
    """
    for where in (*groups.destinations(core.db, groups.current(core.db, chat)), chat):
        with suppress(ApiRejected):
            sent = await api.call(
                "sendMessage", chat_id=where, text=HOURGLASS, disable_notification=True
            )
            core.queue("delete", where, message=sent["message_id"])
            break
    if not core.clock.is_exact:
        raise ApiBusy(TelegramError("Telegram has not confirmed the time"))
