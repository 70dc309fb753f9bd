"""What all the simulated chats share."""

import threading
from collections.abc import Callable
from itertools import count

from chatsieve.botapi.post import Json
from chatsieve.sandbox.content import Files
from chatsieve.sandbox.limits import FloodControl
from chatsieve.sandbox.updates import Updates


class State:
    """`clock` governs dates, sanctions and flood control. Threads hold `lock`."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self.clock = clock
        self.answers: dict[str, Json] = {}
        self.commands: dict[str, list[Json]] = {}
        self.lock = threading.Condition()
        self.updates = Updates(self.lock)
        self.files = Files()
        self.flood = FloodControl(clock)
        self.users: dict[int, Json] = {}
        self.profiles: dict[int, Json] = {}  # What getChat adds about a user
        self.personal_posts: dict[int, list[Json]] = {}
        self.applied: dict[int, int] = {}  # When each user last asked to join a group
        self.open_queries: set[str] = set()
        self._ids = count(100_000_001)
        self.bot = self.user("Chatsieve", is_bot=True, username="chatsieve_bot")
        self.token = f"{self.bot['id']}:sandbox-token-that-opens-nothing-00"

    def now(self) -> int:
        return int(self.clock())

    def next_id(self) -> int:
        with self.lock:
            return next(self._ids)

    def next_channel_id(self) -> int:
        return -(10**12) - self.next_id()

    def user(self, first_name: str, **fields: object) -> Json:
        user: Json = {"id": self.next_id(), "is_bot": False, "first_name": first_name, **fields}
        self.users[user["id"]] = user
        return user
