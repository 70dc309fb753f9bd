"""The one class that users of the model call."""

import threading
from collections.abc import Iterable
from os import PathLike
from typing import Self

from chatsieve_model.engine import Engine
from chatsieve_model.errors import InputError
from chatsieve_model.records import (
    METHODS,
    Example,
    Label,
    Message,
    Method,
    Origin,
    Result,
    check_alpha,
)
from chatsieve_model.store.database import Database
from chatsieve_model.thresholds import Budget, Terms


class Classifier:
    """A spam classifier whose labels and word counts live in the SQLite file at `path`.

    With no `group`, a call concerns the shared scope, which every group sees. `extra` holds
    tokens of the caller's own that describe a message's structure. Threads may share an instance.
    Raises DatabaseError if the file cannot be used.
    """

    def __init__(
        self,
        path: str | PathLike[str],
        *,
        starter: bool = True,
        alpha: float = 1.0,
        budget: Budget | None = None,
    ) -> None:
        check_alpha(alpha)
        self._alpha = alpha
        self._terms = Terms(budget or Budget())
        self._lock = threading.Lock()
        self._db = Database(path)
        try:
            self._engine = Engine(self._db, use_starter=starter)
            self._engine.calibrate(None, *self._engine.outdated())
        except BaseException:
            self._db.close()
            raise

    def learn(
        self, text: str, label: Label, group: int | None = None, extra: Iterable[str] = ()
    ) -> None:
        """Label a message, in place of any earlier label. Takes effect at once, on copies too."""
        example = Example(Message.of(text, extra), label, Origin("admin"))
        with self._lock:
            self._engine.teach(group, example)
            self._engine.calibrate(group)

    def unlearn(self, text: str, group: int | None = None, extra: Iterable[str] = ()) -> bool:
        """Take away exactly what learning a message added. Returns whether it was known."""
        with self._lock:
            removed = self._engine.unlearn_message(group, Message.of(text, extra))
            self._engine.calibrate(group)
        return removed

    def classify(
        self,
        text: str,
        group: int | None = None,
        extra: Iterable[str] = (),
        *,
        method: Method = "tuned",
    ) -> Result:
        """Score a message. Writes nothing."""
        message = Message.of(text, extra)
        if method not in METHODS:
            raise InputError(f"the method must be one of {', '.join(METHODS)}, not {method!r}")
        with self._lock:
            if method == "tuned":
                return self._engine.classify(message, group, self._terms)
            return self._engine.by_textbook(method, message.text, group, self._alpha)

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
