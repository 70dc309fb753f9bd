"""Groups take turns by the time that they use, so whatever is slow in one slows only that one."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

MOST_REMEMBERED = 5_000
MOST_OVERDUE = 48
SLOW_SECONDS, SLOW_CALLS = 2, 3


class Usage:
    """The seconds that each chat has used of late."""

    def __init__(self, half_life: float) -> None:
        self._half_life = half_life
        self._used: dict[int, tuple[float, float]] = {}

    def of(self, chat: int) -> float:
        seconds, when = self._used.get(chat, (0.0, 0.0))
        return seconds and seconds * float(0.5 ** ((time.monotonic() - when) / self._half_life))

    def charge(self, chat: int, seconds: float) -> float:
        """Returns the new total."""
        total = self.of(chat) + seconds
        self._used.pop(chat, None)
        self._used[chat] = (total, time.monotonic())
        if len(self._used) > MOST_REMEMBERED:
            del self._used[next(iter(self._used))]
        return total

    def clear(self) -> None:
        self._used.clear()


class Slots:
    """Limits the calls at once. A free slot goes to the chat that has used least.

    If none starts or ends for `patience`, those under way go on without their slots. Chats whose
    last few calls were all slow first need one of half as many others.
    """

    def __init__(self, count: int, patience: float | None = None) -> None:
        self._free = count
        self._patience = patience
        self._usage = Usage(half_life=30)
        self._waiting: dict[asyncio.Future[None], float] = {}
        self._holders: set[object] = set()
        self._overdue = 0  # Calls that go on without a slot
        self._last_change = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._slow: Counter[int] = Counter()  # Calls in a row
        self._for_the_slow = Slots(count // 2) if patience else None

    @asynccontextmanager
    async def turn(self, chat: int) -> AsyncIterator[None]:
        slower = self._for_the_slow if self._slow[chat] >= SLOW_CALLS else None
        async with slower.turn(chat) if slower else nullcontext():
            await self._take(chat)
            self._holders.add(call := object())
            started = self._last_change = time.monotonic()
            self._watch()
            try:
                yield
            finally:
                self._last_change = time.monotonic()
                self._usage.charge(chat, seconds := self._last_change - started)
                in_a_row = self._slow.pop(chat, 0)
                if seconds > SLOW_SECONDS:
                    self._slow[chat] = in_a_row + 1
                if call in self._holders:
                    self._holders.remove(call)
                    self._pass_on()
                else:
                    self._overdue -= 1

    def used_by(self, chat: int) -> float:
        return self._usage.of(chat)

    def _watch(self) -> None:
        if self._patience and self._waiting and not self._timer:
            self._timer = asyncio.get_running_loop().call_later(self._patience / 4, self._check)

    def _check(self) -> None:
        """Only at a standstill. If the bot itself is slow, more calls would make it slower."""
        self._timer = None
        if time.monotonic() - self._last_change >= (self._patience or 0):
            while self._holders and self._overdue < MOST_OVERDUE:
                self._holders.pop()
                self._overdue += 1
                self._pass_on()
        self._watch()

    async def _take(self, chat: int) -> None:
        if self._free:
            self._free -= 1
            return
        granted = asyncio.get_running_loop().create_future()
        self._waiting[granted] = self._usage.of(chat)
        self._watch()
        try:
            await granted
        except asyncio.CancelledError:
            if not granted.cancelled():
                self._pass_on()
            raise

    def _pass_on(self) -> None:
        while self._waiting:
            del self._waiting[first := min(self._waiting, key=self._waiting.__getitem__)]
            if not first.cancelled():
                first.set_result(None)
                return
        self._free += 1
