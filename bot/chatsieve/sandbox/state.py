"""What all the simulated chats share."""

from collections import deque
from collections.abc import Callable
from itertools import count, islice

from chatsieve.sandbox.wire import FloodControl, snapshot
from chatsieve.telegram.post import Json

OPT_IN = frozenset({"chat_member", "message_reaction", "message_reaction_count"})


class Updates:
    """Those that are not yet acknowledged."""

    def __init__(self) -> None:
        self.queue: deque[Json] = deque()
        self._ids = count(1)
        self._allowed: list[str] = []

    def add(self, update: Json) -> Json:
        update = snapshot({**update, "update_id": next(self._ids)})
        self.queue.append(update)
        return update

    def emit(self, kind: str, payload: Json) -> None:
        # Telegram filters as updates happen: asking for a kind later brings none back.
        if (kind in self._allowed) if self._allowed else (kind not in OPT_IN):
            self.add({kind: payload})

    def poll(self, params: Json) -> list[Json]:
        """It never waits."""
        self._acknowledge(params)
        return self._first(params)

    def _first(self, params: Json) -> list[Json]:
        return list(islice(self.queue, max(1, min(int(params.get("limit", 100)), 100))))

    def _acknowledge(self, params: Json) -> None:
        self._allowed = list(params.get("allowed_updates", self._allowed))
        offset = int(params.get("offset", 0))
        while offset < 0 and len(self.queue) > -offset:
            self.queue.popleft()
        while self.queue and self.queue[0]["update_id"] < offset:
            self.queue.popleft()


class State:
    """`clock` governs dates, sanctions and flood control."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self.clock = clock
        self.answers: dict[str, Json] = {}
        self.updates = Updates()
        self.flood = FloodControl(clock)
        self.users: dict[int, Json] = {}
        self.applied: dict[int, int] = {}  # When each user last asked to join a group
        self.open_queries: set[str] = set()
        self._ids = count(100_000_001)
        self.bot = self.user("Chatsieve", is_bot=True, username="chatsieve_bot")
        self.token = f"{self.bot['id']}:sandbox-token-that-opens-nothing-00"

    def now(self) -> int:
        return int(self.clock())

    def next_id(self) -> int:
        return next(self._ids)

    def next_channel_id(self) -> int:
        return -(10**12) - self.next_id()

    def user(self, first_name: str, **fields: object) -> Json:
        user: Json = {"id": self.next_id(), "is_bot": False, "first_name": first_name, **fields}
        self.users[user["id"]] = user
        return user
