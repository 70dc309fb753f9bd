"""What one request leaves in memory for the next."""

import asyncio
import secrets
from dataclasses import dataclass, field
from typing import Generic, Literal, NamedTuple, TypeVar

from starlette.responses import Response

from chatsieve_model.files import Hints

MOST_WAITING = 6
MOST_OF_ONE_USER = 2  # So that one admin cannot push out the others'
WAIT_SECONDS = 30 * 60

Tone = Literal["done", "warning", "error"]

SECOND_TAP_SECONDS = 60

T = TypeVar("T")


class Recent(Generic[T]):
    """Each value goes after `seconds`, and the oldest sooner if there are over `most`."""

    def __init__(self, seconds: float, most: int = 1_000) -> None:
        self._seconds, self._most = seconds, most
        self._kept: dict[str, tuple[T, asyncio.TimerHandle]] = {}

    def put(self, key: str, value: T) -> None:
        self.pop(key)
        if len(self._kept) >= self._most:
            self.pop(next(iter(self._kept)))
        self._kept[key] = value, asyncio.get_running_loop().call_later(self._seconds, self.pop, key)

    def get(self, key: str) -> T | None:
        return self._kept[key][0] if key in self._kept else None

    def pop(self, key: str) -> T | None:
        if key not in self._kept:
            return None
        value, timer = self._kept.pop(key)
        timer.cancel()
        return value


@dataclass
class Upload:
    user: int
    chat: int | None
    name: str
    data: bytes  # Not its messages, which take many times the room
    hints: Hints
    key: str = field(default_factory=secrets.token_urlsafe)
    learning: asyncio.Task[str] | None = None  # Once it is confirmed. Gives the summary.


class WaitingUploads(Recent[Upload]):
    def __init__(self) -> None:
        super().__init__(WAIT_SECONDS, MOST_WAITING)
        self.learnt: Recent[bool] = Recent(WAIT_SECONDS)  # For whoever goes Back to a preview
        self.reading = asyncio.Lock()  # Only one is parsed for a preview at a time.

    def add(self, upload: Upload) -> None:
        own = [key for key, (each, _) in self._kept.items() if each.user == upload.user]
        if len(own) >= MOST_OF_ONE_USER:
            self.pop(own[0])
        self.put(upload.key, upload)

    def find(self, key: str, user: int, chat: int | None) -> Upload | None:
        upload = self.get(key)
        return upload if upload and (upload.user, upload.chat) == (user, chat) else None


class Place(NamedTuple):
    """Review or Labels as the admin left it, so that a decision moves nothing."""

    cards: tuple[int, ...] = ()
    ticked: frozenset[int] = frozenset()
    card: int = 0  # The one that shows the note
    pressed: str = ""  # Its button, if it was one of its own
    undo: bool = False  # Whether something was just done
    raid: int = 0  # The one that shows the note, in place of a card
    replaced: int = 0  # The label that Undo would put in the card's place


class Note(NamedTuple):
    text: str = ""
    tone: Tone = "done"
    place: Place = Place()


class Tap(NamedTuple):
    form: int  # A hash of all that was sent
    answer: asyncio.Future[Response]


class Trial(NamedTuple):
    text: str = ""
    picture_text: str | None = None
    is_refused: bool = False  # It is kept only to fill the form in again.


@dataclass
class Memory:
    notes: Recent[Note] = field(default_factory=lambda: Recent(SECOND_TAP_SECONDS))
    taps: Recent[Tap] = field(default_factory=lambda: Recent(SECOND_TAP_SECONDS))
    sessions: Recent[str] = field(default_factory=lambda: Recent(SECOND_TAP_SECONDS))
    trials: Recent[Trial] = field(default_factory=lambda: Recent(30 * 60, most=200))
    downloads: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(4))
