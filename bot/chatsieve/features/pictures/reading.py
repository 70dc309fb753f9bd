"""What the bot and its worker agree on: a reading, its failures and its limits."""

from typing import Literal, NamedTuple

from chatsieve.telegram.media import LARGEST_FILE

MOST_BYTES = LARGEST_FILE
# By what decoding takes: a JPEG is shrunk on the way, and a WebP needs about 20 bytes a pixel.
MOST_PIXELS = {"JPEG": 25_000_000, "PNG": 8_500_000, "GIF": 8_500_000, "WEBP": 5_000_000}
MOST_LINES = 40
MOST_LINKS = 5
LONGEST_LINK = 500
MOST_MEMORY = 2**30

# After this much CPU time no further line is begun, and the answer is what has been read.
ENOUGH_CPU_SECONDS = 3.0
MOST_CPU_SECONDS = 15.0
# Generous, since it covers the worker's start, and the worker yields to everything else.
MOST_SECONDS = 60.0
IDLE_SECONDS = 300.0

Cause = Literal["not a picture", "too large", "too slow", "crashed"]


class Reading(NamedTuple):
    """The lines in reading order, without clocks, names and the like, and what QR codes hold."""

    text: str
    links: tuple[str, ...] = ()


class Unreadable(Exception):
    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause: Cause = cause
