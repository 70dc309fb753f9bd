"""Where lines stand, and the order in which they are read."""

from collections.abc import Iterable
from typing import NamedTuple

Colour = tuple[float, ...]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def area(self) -> float:
        return (self.right - self.left) * self.height


class Line(NamedTuple):
    text: str
    box: Box
    ink: Colour


def rows(lines: Iterable[Line]) -> list[list[Line]]:
    """From the top down, and those that stand side by side from the left."""
    found: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.box.middle):
        if found and _is_beside(found[-1][0].box, line.box):
            found[-1].append(line)
        else:
            found.append([line])
    return [sorted(row, key=lambda line: line.box.left) for row in found]


def _is_beside(one: Box, other: Box) -> bool:
    return abs(one.middle - other.middle) < min(one.height, other.height) / 2
