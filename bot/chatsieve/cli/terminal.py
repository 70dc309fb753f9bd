"""Showing members' text on a terminal."""

import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import click

from chatsieve_model import Clue


@contextmanager
def meter(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar on standard error, if that is a terminal, and the way to move it on."""
    hidden = not (total and sys.stderr.isatty())
    with click.progressbar(length=total, label=label, file=sys.stderr, hidden=hidden) as bar:
        yield bar.update


def printable(text: str) -> str:
    """A message may hold escape codes, which would drive the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def excerpt(text: str, width: int = 100) -> str:
    line = " ".join(printable(text[: 4 * width]).split())
    return line if len(line) <= width else line[: width - 1] + "…"


def clue_line(clues: list[Clue]) -> str:
    return excerpt(", ".join(f"{clue.token} {clue.weight:+.1f}" for clue in clues[:5]))


def clue_lines(clues: Iterable[Clue]) -> str:
    lines = [
        f"{clue.weight:+6.2f}  {excerpt(clue.token, 60)}"
        + ("" if clue.probability is None else f"  (P(spam|word) = {clue.probability:.2f})")
        for clue in clues
    ]
    return textwrap.indent("\n".join(lines) or "no known words", "  ")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
