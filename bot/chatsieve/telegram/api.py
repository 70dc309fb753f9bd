"""Calls to the Bot API in plain JSON, with failures sorted by whether to try again."""

from abc import ABC, abstractmethod
from typing import Any

from chatsieve.telegram.post import Sender

LONGEST_PAUSE_SECONDS = 60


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

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(" ".join(message.split())[:200])
        self.retry_after = retry_after

    def pause(self, attempts: int) -> float:
        """How long to wait, after this many earlier failures."""
        return self.retry_after or min(0.5 * 2.0 ** min(attempts, 10), LONGEST_PAUSE_SECONDS)


class ChatMoved(Exception):
    """The group has become a supergroup."""

    def __init__(self, new_chat_id: int) -> None:
        self.new_chat_id = new_chat_id


class Api(ABC):
    """Abstract, so that commands which never reach Telegram need not load its library."""

    @property
    @abstractmethod
    def me(self) -> Sender: ...

    @abstractmethod
    async def call(self, method: str, wait: float | None = None, /, **params: object) -> Any:
        """Raises ApiRejected, ApiBusy or ChatMoved. `wait` is how long the answer may take."""

    @abstractmethod
    async def download(self, file_id: str, most_bytes: int) -> bytes:
        """Into memory. Raises as `call` does, and never names the address: it holds the token."""
