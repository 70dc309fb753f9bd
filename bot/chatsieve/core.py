"""What every operation needs, whether a chat command, the command line or the web calls it."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from chatsieve.clock import Clock
from chatsieve.store import recipients, tasks
from chatsieve.store.connection import Store
from chatsieve.store.groups import Group
from chatsieve.store.migrations import MIGRATIONS
from chatsieve.store.tasks import TaskKind
from chatsieve.telegram.post import Json
from chatsieve.wording import languages
from chatsieve.wording.refusals import Refused
from chatsieve_model import Budget, Error
from chatsieve_model.engine import Engine

BRIEF_SECONDS = 300  # How long an answer stands in a group

Row = TypeVar("Row")


class Refusal(Error):
    """An operation will not be done, and has changed nothing. It is worded when it is shown."""

    def __init__(self, kind: Refused, **values: object) -> None:
        self.kind, self.values = kind, values

    def __str__(self) -> str:
        return self.kind.value(**self.values)


class Source(NamedTuple):
    """An optional lookup that this installation can make."""

    host: str  # Where its questions go, or nothing if they stay on this machine
    ask: Callable[[Any], Awaitable[Json]]
    daily_cap: int = 0


class Core:
    """The open database. Raises DatabaseError if the file cannot be used."""

    def __init__(
        self,
        path: str | PathLike[str],
        *,
        rows: Iterable[object],
        starter: bool = True,
        budget: Budget | None = None,
        clock: Callable[[], float] | None = None,
        trust_clock: bool = False,
        create: bool = True,
    ) -> None:
        """`rows` are the detectors, commands, kinds of task and so on of all the features.

        `clock` replaces the machine's. `trust_clock` says that it is Telegram's as well.
        """
        self._rows: defaultdict[type, list[Any]] = defaultdict(list)
        for row in rows:
            self._rows[type(row)].append(row)
        self._lanes = {kind.name: kind.lane.name for kind in self.rows(TaskKind)}
        self.db = Store(path, create=create, accept_empty=False)
        try:
            self.engine = Engine(self.db, MIGRATIONS, use_starter=starter)
            self.db.watch("groups", "admins", "rules")
        except BaseException:
            self.db.close()
            raise
        self.db.sync_each_commit(True)
        self.budget = budget or Budget()
        note = self.db.path and Path(f"{self.db.path}.clock")
        self.clock = Clock(note, self._restamp, clock, trusted=bool(clock and trust_clock))
        self.now = self.clock.now
        self._guessed: set[int] = set()  # Incidents whose sanction a doubtful clock has dated
        self.new_groups: dict[str, object] = {}  # Their settings. Under `attach`, admins must ask.
        self.sources: dict[str, Source] = {}
        self.dashboard: str | None = None  # Its address, if it is being served
        self.events: Counter[str] = Counter()  # Since this process started
        self.stepping = asyncio.Lock()  # Held for a step of a backlog, and the rest after it

    def rows(self, kind: type[Row]) -> Sequence[Row]:
        return self._rows[kind]

    @property
    def is_standalone(self) -> bool:
        """Under `attach`, whatever is not plainly meant for the filter is left to the host."""
        return bool(self.new_groups)

    def _restamp(self, step: float) -> None:
        """Before the clock is set, so that waits and mutes keep their lengths."""
        with self.db.writing():
            tasks.move_mutes(self.db, self._guessed, step)
            if step < 0:
                tasks.hasten(self.db, -step)

    def may_ask(self, group: Group, source: str) -> bool:
        """Whether the operator offers it, and the group's admins have it on."""
        return source in self.sources and bool(getattr(group, source))

    def speaking_to(self, chat: int) -> AbstractContextManager[None]:
        """Word texts in that chat's language."""
        return languages.speaking(recipients.language_of(self.db, chat) or languages.ENGLISH)

    def queue(
        self,
        kind: str,
        chat: int,
        incident: int | None = None,
        *,
        delay: float = 0,
        **payload: object,
    ) -> None:
        if kind == "sanction" and incident:
            if self.clock.is_exact:
                self._guessed.clear()
            else:
                self._guessed.add(incident)
        tasks.add(self.db, self.now() + delay, self._lanes[kind], kind, chat, payload, incident)

    def say(self, chat: int, params: Json, *, seconds: int = 0) -> None:
        """Queue a message, which is deleted again after `seconds`, if given."""
        self.queue("say", chat, method="sendMessage", params=params, seconds=seconds)

    def tell(self, chat: int, word: Callable[[], Json], *, seconds: int = 0) -> None:
        """As `say`, with parameters that are worded in that chat's language."""
        with self.speaking_to(chat):
            self.say(chat, word(), seconds=seconds)

    def call(self, chat: int, method: str, **params: object) -> None:
        """Queue a call that sends no message and whose result nobody needs."""
        self.queue("call", chat, method=method, params=params)
