"""What comes of reading a picture."""

from typing import Literal, NamedTuple

Cause = Literal["not a picture", "too large", "too slow", "crashed"]


class Reading(NamedTuple):
    """The lines in reading order, without clocks, names and the like, and what QR codes hold."""

    text: str
    links: tuple[str, ...] = ()


class Unreadable(Exception):
    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause: Cause = cause
