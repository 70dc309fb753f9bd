"""Every form is answered with a redirect, so that Back and Reload send nothing again.

What the next page has to show waits here.
"""

import asyncio
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from starlette.responses import Response

from chatsieve.web.recent import Recent

Tone = Literal["done", "warning", "error"]

SECOND_TAP_SECONDS = 60


class Place(NamedTuple):
    """Review as the admin left it, so that a decision moves nothing."""

    cards: tuple[int, ...] = ()
    ticked: frozenset[int] = frozenset()
    card: int = 0  # The one that shows the note
    pressed: str = ""  # Its button, if it was one of its own
    undo: frozenset[int] = frozenset()  # The stamps of what was just done


class Note(NamedTuple):
    text: str = ""
    tone: Tone = "done"
    place: Place = Place()


class Answer(NamedTuple):
    response: Response
    note: Note | None


class Tap(NamedTuple):
    form: int  # A hash of all that was sent
    answer: asyncio.Task[Answer]


class Trial(NamedTuple):
    text: str = ""
    picture_text: str | None = None


@dataclass
class Memory:
    notes: Recent[Note] = field(default_factory=lambda: Recent(SECOND_TAP_SECONDS))
    taps: Recent[Tap] = field(default_factory=lambda: Recent(SECOND_TAP_SECONDS))
    sessions: Recent[str] = field(default_factory=lambda: Recent(SECOND_TAP_SECONDS))
    trials: Recent[Trial] = field(default_factory=lambda: Recent(30 * 60, most=200))
    downloads: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(4))
