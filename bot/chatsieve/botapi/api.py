"""Calls to the Bot API in plain JSON, with failures sorted by whether to try again."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from telegram import Bot, InputMedia
from telegram.error import (
    BadRequest,
    ChatMigrated,
    Forbidden,
    NetworkError,
    RetryAfter,
    TelegramError,
)

from chatsieve.botapi.post import Sender

LONGEST_PAUSE_SECONDS = 60
DOWNLOAD_SECONDS = 20


class ApiRejected(Exception):
    """Telegram said no, and would again."""

    def __init__(self, message: str, *, forbidden: bool = False) -> None:
        super().__init__(message)
        # Any other rejection may be about what was sent, and says nothing of the chat.
        self.is_unreachable = forbidden or self.says("chat not found")

    def says(self, part: str) -> bool:
        return part in str(self).lower()


class ApiBusy(Exception):
    """Telegram could not be reached, failed, or asked us to wait."""

    def __init__(self, error: TelegramError) -> None:
        super().__init__(" ".join(error.message.split())[:200])
        self.retry_after = 0.0
        if isinstance(error, RetryAfter):
            with warnings.catch_warnings(action="ignore"):  # Its type is about to change.
                wait = error.retry_after
            self.retry_after = wait.total_seconds() if isinstance(wait, timedelta) else wait

    def pause(self, attempts: int) -> float:
        """How long to wait, after this many earlier failures."""
        return self.retry_after or min(0.5 * 2.0 ** min(attempts, 10), LONGEST_PAUSE_SECONDS)


class Api:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        # The typed methods would add a host's default parse mode, and fail on unknown fields.
        warnings.filterwarnings("ignore", r"Please use 'Bot\.", module=__name__)

    @property
    def me(self) -> Sender:
        user = self._bot.bot
        return Sender(user.id, user.first_name, user.username or "")

    async def call(self, method: str, wait: float | None = None, /, **params: object) -> Any:
        """Raises ApiRejected, ApiBusy, or ChatMigrated. `wait` is how long the answer may take."""
        given = {name: value for name, value in params.items() if value not in (None, "", [])}
        # The one thing that PTB wants typed. Unless told not to, it adds a host's parse mode.
        if isinstance(media := given.get("media"), list):
            given["media"] = [
                InputMedia(each["type"], each["media"], parse_mode=None, api_kwargs=each)
                for each in media
            ]
        timeout: dict[str, Any] = {"read_timeout": wait} if wait else {}
        with _sorting_failures(self._bot.token):
            return await self._bot.do_api_request(method, given, **timeout)

    async def download(self, file_id: str, most_bytes: int) -> bytes:
        """Into memory. Raises as `call` does, and never names the address: it holds the token."""
        with _sorting_failures(self._bot.token):
            file = await self._bot.get_file(file_id, read_timeout=DOWNLOAD_SECONDS)
            if not file.file_path or (file.file_size or 0) > most_bytes:
                raise ApiRejected("file is too big")
            try:
                return bytes(await file.download_as_bytearray(read_timeout=DOWNLOAD_SECONDS))
            except (TelegramError, OSError) as error:  # A server's error page may quote it.
                raise NetworkError(f"the download failed: {type(error).__name__}") from None


@contextmanager
def _sorting_failures(token: str) -> Iterator[None]:
    try:
        yield
    except ChatMigrated:
        raise
    except TelegramError as error:
        # It may quote an error page that names the address, and a host's log would keep that.
        error.message = error.message.replace(token.rpartition(":")[2], "<token>")
        if isinstance(error, BadRequest | Forbidden):
            raise ApiRejected(error.message, forbidden=isinstance(error, Forbidden)) from None
        raise ApiBusy(error) from error
