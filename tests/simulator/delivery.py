"""The updates that are not yet acknowledged: long polls, rival pollers and webhooks."""

import threading
from collections import deque
from itertools import count, islice

from chatsieve.telegram.post import Json
from tests.simulator.wire import ApiError, bad_request, snapshot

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
    """Callers hold `lock`, which a long poll releases while it waits."""

    def __init__(self, lock: threading.Condition) -> None:
        self.queue: deque[Json] = deque()
        self._ids = count(1)
        self._allowed: list[str] = []
        self.polls = 0
        self._lock = lock
        self._webhook = ""
        self._poller = object()

    def add(self, update: Json) -> Json:
        added = snapshot({**update, "update_id": next(self._ids)})
        self.queue.append(added)
        self._lock.notify_all()
        return added

    def emit(self, kind: str, payload: Json) -> None:
        # Telegram filters as updates happen: asking for a kind later brings none back.
        if (kind in self._allowed) if self._allowed else (kind not in OPT_IN):
            self.add({kind: payload})

    def long_poll(self, params: Json, hangup: threading.Event) -> list[Json]:
        self.polls += 1
        if hangup.is_set():
            return []
        if self._webhook:
            raise ApiError(409, WEBHOOK_ACTIVE)
        self._acknowledge(params)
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
        return self._first(params)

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

    def _first(self, params: Json) -> list[Json]:
        return list(islice(self.queue, max(1, min(int(params.get("limit", 100)), 100))))

    def _acknowledge(self, params: Json) -> None:
        self._allowed = list(params.get("allowed_updates", self._allowed))
        offset = int(params.get("offset", 0))
        while offset < 0 and len(self.queue) > -offset:
            self.queue.popleft()
        while self.queue and self.queue[0]["update_id"] < offset:
            self.queue.popleft()
