"""What every operation needs, whether a chat command, the command line or the web calls it."""

from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from os import PathLike
from pathlib import Path

from chatsieve.botapi.post import Json
from chatsieve.clock import Clock
from chatsieve.store import speakers, tasks
from chatsieve.store.connection import Store
from chatsieve.store.evidence import Source
from chatsieve.store.groups import Group
from chatsieve.store.migrations import MIGRATIONS
from chatsieve.wording import languages
from chatsieve.wording.refusals import Why
from chatsieve_model import Budget, Error
from chatsieve_model.engine import Engine


class Refusal(Error):
    """An operation will not be done, and has changed nothing. It is worded when it is shown."""

    def __init__(self, kind: Why, **values: object) -> None:
        self.kind, self.values = kind, values

    def __str__(self) -> str:
        return self.kind.value(**self.values)


class Core:
    """The open database. Raises DatabaseError if the file cannot be used."""

    def __init__(
        self,
        path: str | PathLike[str],
        *,
        starter: bool = True,
        budget: Budget | None = None,
        clock: Callable[[], float] | None = None,
        trust_clock: bool = False,
        create: bool = True,
    ) -> None:
        """`clock` replaces the machine's. `trust_clock` says that it is Telegram's as well."""
        self.db = Store(path, create=create, accept_empty=False)
        try:
            self.engine = Engine(self.db, MIGRATIONS, use_starter=starter)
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
        self.sources: dict[str, str] = {}  # The optional lookups that work, and their hosts
        self.llm_cap = 0
        self.dashboard: str | None = None  # Its address, if it is being served
        self.events: Counter[str] = Counter()  # Since this process started

    def _restamp(self, step: float) -> None:
        """Before the clock is set, so that waits and mutes keep their lengths."""
        with self.db.writing():
            tasks.move_mutes(self.db, self._guessed, step)
            if step < 0:
                tasks.hasten(self.db, -step)

    def may_ask(self, group: Group, source: Source) -> bool:
        """Whether the operator offers it, and the group's admins have it on."""
        return source in self.sources and bool(getattr(group, source))

    def speaking_to(self, chat: int) -> AbstractContextManager[None]:
        """Word texts in that chat's language."""
        return languages.speaking(speakers.language_of(self.db, chat) or languages.ENGLISH)

    def queue(
        self, kind: tasks.Kind, chat: int, incident: int | None = None, **payload: object
    ) -> None:
        if kind == "sanction" and incident:
            if self.clock.is_exact:
                self._guessed.clear()
            else:
                self._guessed.add(incident)
        tasks.add(self.db, self.now(), kind, chat, payload, incident)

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
