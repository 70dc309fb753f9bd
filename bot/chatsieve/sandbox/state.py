"""What all the simulated chats share."""

import threading
from collections import deque
from collections.abc import Callable
from itertools import count, islice

from chatsieve.sandbox.content import Files
from chatsieve.sandbox.wire import ApiError, FloodControl, bad_request, snapshot
from chatsieve.telegram.post import Json

OPT_IN = frozenset({"chat_member", "message_reaction", "message_reaction_count"})
WEBHOOK_ACTIVE = (
    "Conflict: can't use getUpdates method while webhook is active; "
    "use deleteWebhook to delete the webhook first"
)
SECOND_POLLER = (
    "Conflict: terminated by other getUpdates request; "
    "make sure that only one bot instance is running"
)


class Updates:
    """Unacknowledged updates. Callers hold `lock`, which a long poll releases while it waits."""

    def __init__(self, lock: threading.Condition) -> None:
        self.queue: deque[Json] = deque()
        self.polls = 0
        self._lock = lock
        self._ids = count(1)
        self._allowed: list[str] = []
        self._webhook = ""
        self._poller = object()

    def add(self, update: Json) -> Json:
        update = snapshot({**update, "update_id": next(self._ids)})
        self.queue.append(update)
        self._lock.notify_all()
        return update

    def emit(self, kind: str, payload: Json) -> None:
        # Telegram filters as updates happen: asking for a kind later brings none back.
        if (kind in self._allowed) if self._allowed else (kind not in OPT_IN):
            self.add({kind: payload})

    def poll(self, params: Json, hangup: threading.Event) -> list[Json]:
        self.polls += 1
        if hangup.is_set():
            return []
        if self._webhook:
            raise ApiError(409, WEBHOOK_ACTIVE)
        self._allowed = list(params.get("allowed_updates", self._allowed))
        self._acknowledge(int(params.get("offset", 0)))
        # The newcomer wins, and the poll that was already open gets the conflict.
        me = self._poller = object()
        self._lock.notify_all()
        self._lock.wait_for(
            lambda: self.queue or self._poller is not me or self._webhook or hangup.is_set(),
            float(params.get("timeout", 0)),
        )
        if self._webhook:
            raise ApiError(409, "Conflict: terminated by setWebhook request")
        if self._poller is not me:
            raise ApiError(409, SECOND_POLLER)
        return list(islice(self.queue, max(1, min(int(params.get("limit", 100)), 100))))

    def _acknowledge(self, offset: int) -> None:
        while offset < 0 and len(self.queue) > -offset:
            self.queue.popleft()
        while self.queue and self.queue[0]["update_id"] < offset:
            self.queue.popleft()

    def set_webhook(self, params: Json) -> bool:
        url = params.get("url", "")
        if url and not url.startswith("https://"):
            raise bad_request("bad webhook: An HTTPS URL must be provided for webhook")
        self._webhook = url
        self._allowed = list(params.get("allowed_updates", self._allowed))
        if params.get("drop_pending_updates"):
            self.queue.clear()
        self._lock.notify_all()
        return True

    def webhook_info(self) -> Json:
        return {
            "url": self._webhook,
            "has_custom_certificate": False,
            "pending_update_count": len(self.queue),
            **({"allowed_updates": self._allowed} if self._allowed else {}),
        }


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
        self.channels: dict[int, Json] = {}
        self.profiles: dict[int, Json] = {}  # What getChat adds about a user or a channel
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
