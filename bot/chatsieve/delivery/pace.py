"""Staying within Telegram's limits on sending and editing. Deleting and banning have none."""

from collections import deque

# How many messages, within how many seconds
EVERYWHERE = (25, 1.0)
ANY_CHAT = (5, 5.0)
GROUP = (19, 60.0)
UNASKED = (12, 60.0)  # Leaves room in a raid for the answers to admins' presses


class Pace:
    def __init__(self) -> None:
        self._sent: deque[tuple[float, int]] = deque()
        self._by_chat: dict[int, list[float]] = {}
        self._latest: deque[float] = deque(maxlen=EVERYWHERE[0])

    def claim(self, chat: int, now: float, *, unasked: bool = False) -> float:
        """Count one message and return 0, or return the seconds until there is room for it."""
        while self._sent and not now - GROUP[1] < self._sent[0][0] <= now:
            _, where = self._sent.popleft()
            del self._by_chat[where][0]
            if not self._by_chat[where]:
                del self._by_chat[where]
        here = self._by_chat.get(chat, [])
        windows = [([time for time in self._latest if time <= now], EVERYWHERE), (here, ANY_CHAT)]
        if chat < 0:
            windows.append((here, GROUP))
        if unasked:
            windows.append((here, UNASKED))
        wait = max(
            times[-most] + seconds + 0.05 - now if len(times) >= most else 0
            for times, (most, seconds) in windows
        )
        if wait <= 0:
            self._sent.append((now, chat))
            self._by_chat[chat] = [*here, now]
            self._latest.append(now)
        return max(wait, 0)
