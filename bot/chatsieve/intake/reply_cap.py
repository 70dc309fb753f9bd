"""Keeping one person from using up the bot's sending, which all chats share."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from chatsieve.core import Core
from chatsieve.store import groups, replies, tasks

PERIOD_SECONDS = 300
MOST_IN_A_PERIOD = 20
MOST_WAITING_FOR_AN_ADMIN = 100  # As many messages as Telegram forwards at once


class ReplyCap:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._period = 0
        self._counts: Counter[int] = Counter()

    @contextmanager
    def applied_to(self, chat: int) -> Iterator[None]:
        """Drop the replies that the body queues beyond a private chat's cap. Its deeds stand."""
        db = self._core.db
        last_task = tasks.newest(db)
        yield
        if (
            chat > 0
            and (added := replies.count(db, chat, last_task))
            and self._is_over(chat, added)
        ):
            replies.drop(db, chat, last_task)

    def _is_over(self, person: int, added: int) -> bool:
        db = self._core.db
        if groups.administered_by(db, person):
            return replies.count(db, person) > MOST_WAITING_FOR_AN_ADMIN
        if (period := int(self._core.now() // PERIOD_SECONDS)) != self._period:
            self._period, self._counts = period, Counter()
        self._counts[person] += added
        return self._counts[person] > MOST_IN_A_PERIOD
