"""Flood control for sending and editing."""

import math
from collections import defaultdict, deque
from collections.abc import Callable

from chatsieve.sandbox.wire import ApiError

# Messages allowed, and within how many seconds.
GROUP = (20, 60)
PRIVATE = (5, 5)
OVERALL = (30, 1)


class FloodControl:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._sent: defaultdict[int | None, deque[float]] = defaultdict(deque)

    def spend(self, chat_id: int) -> None:
        """Count one request, or raise 429 and count nothing."""
        now = self._clock()
        windows = [
            (self._sent[chat_id], GROUP if chat_id < 0 else PRIVATE),
            (self._sent[None], OVERALL),
        ]
        wait = 0
        for times, (allowed, seconds) in windows:
            while times and times[0] + seconds <= now:
                times.popleft()
            if len(times) >= allowed:
                wait = max(wait, math.ceil(times[0] + seconds - now))
        if wait:
            raise ApiError(429, f"Too Many Requests: retry after {wait}", retry_after=wait)
        for times, _ in windows:
            times.append(now)
