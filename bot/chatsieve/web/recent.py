"""What one request leaves in memory for the next."""

import asyncio
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """Each value goes after `seconds`, and the oldest sooner if there are over `most`."""

    def __init__(self, seconds: float, most: int = 1_000) -> None:
        self._seconds, self._most = seconds, most
        self._kept: dict[str, tuple[T, asyncio.TimerHandle]] = {}

    def put(self, key: str, value: T) -> None:
        self.pop(key)
        if len(self._kept) >= self._most:
            self.pop(next(iter(self._kept)))
        self._kept[key] = value, asyncio.get_running_loop().call_later(self._seconds, self.pop, key)

    def get(self, key: str) -> T | None:
        return self._kept[key][0] if key in self._kept else None

    def pop(self, key: str) -> T | None:
        if key not in self._kept:
            return None
        value, timer = self._kept.pop(key)
        timer.cancel()
        return value
