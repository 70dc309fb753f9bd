"""Where lines stand, and the order in which they are read."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

Colour = tuple[float, ...]

MONTH = (
    "january|february|march|april|may|june|july|august|september|october|november|december"
    "|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec"
    "|января|февраля|марта|апреля|мая|июня|июля|августа|сентября|октября|ноября|декабря"
    "|янв|февр?|мар|апр|июн|июл|авг|сент?|окт|нояб?|дек"
)
DATE = (
    rf"(?:\d\d? ?(?:{MONTH})|(?:{MONTH})\.? ?\d\d?)\.?(?:,? \d{{4}}(?: ?г\.?)?)?"
    r"|\d\d?[./]\d\d?[./](?:20)?\d\d|20\d\d-\d\d-\d\d|(?:\d{4}年)?\d\d?月\d\d?日"
    r"|today|yesterday|сегодня|вчера|今天|昨天"
)
CLOCK = r"(?<![\d:])[012]?\d[:：][0-5]\d(?: ?[ap]m)?"
VIEWS = r"\d{1,3}(?:[.,]\d)? ?[kкmм]?"
# The ticks after a clock are read as any of these.
TICKS = r"[\W_vwу]{0,4}"
STAMP = rf"(?:(?:edited|изменено|已编辑) ?)?{CLOCK}{TICKS}"
PRESENCE = (
    r"online|в сети|在线|last seen .{1,25}"
    r"|был\S{0,4} (?:недавно|давно|в|на|вчера|сегодня|\d)\b.{0,20}"
    r"|\d[\d ,.]*k? ?(?:members?|subscribers?|участник\w*|подписчик\w*|位成员)(?:, ?\d.{0,15})?"
)
LABEL = (
    rf"{VIEWS} ?(?:views|просмотр\w*)|\d+ (?:comments?|комментари\w+)|leave a comment"
    r"|message|write a message|сообщение|forwarded message|пересланное сообщение"
)
LAST_STAMP = re.compile(rf"\s*{STAMP}$", re.IGNORECASE)
NAME = re.compile(r"(?:[^\W\d_]{1,15}\b[ .'-]{0,2}){1,3}")
OTHER_COLOUR = 60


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


def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\W{{0,3}}(?:{pattern})\W{{0,3}}", re.IGNORECASE)


IS_STAMP = _whole(rf"(?:(?:{VIEWS}|{DATE})\W{{0,3}})?{STAMP}")
IS_DATE = _whole(DATE)
IS_PRESENCE = _whole(PRESENCE)
IS_LABEL = _whole(LABEL)
IS_COUNT = _whole(VIEWS)


def without_furniture(rows: list[list[Line]]) -> list[str]:
    """The text of each row. Only a screenshot, known by a clock that stands alone, loses any."""
    # On a poster, "online" and "today" are the message.
    if not any(IS_STAMP.fullmatch(line.text) for row in rows for line in row):
        return [" ".join(line.text for line in row) for row in rows]
    texts = []
    for index, row in enumerate(rows):
        below = rows[index + 1][0] if index + 1 < len(rows) else None
        if not (index == 0 and _is_status_bar(row)):
            kept = [line.text for line in row if not _is_furniture(line, row, below)]
            texts.append(LAST_STAMP.sub("", " ".join(kept)))
    return [text for text in texts if text]


def _is_status_bar(row: list[Line]) -> bool:
    text = " ".join(line.text for line in row)
    has_words = re.search(r"[^\W\d]{8}", text) or len(text) > 40
    return bool(re.search(CLOCK, text)) and len(row) > 1 and not has_words


def _is_furniture(line: Line, row: list[Line], below: Line | None) -> bool:
    if any(kind.fullmatch(line.text) for kind in (IS_STAMP, IS_DATE, IS_PRESENCE, IS_LABEL)):
        return True
    if IS_COUNT.fullmatch(line.text):
        return any(IS_STAMP.fullmatch(other.text) for other in row)
    return below is not None and _is_name(line, below)


def _is_name(line: Line, below: Line) -> bool:
    """A chat's title stands over its presence. A sender's name is in colour, over plain words."""
    height = line.box.height
    if below.box.top - line.box.bottom > height:
        return False
    if IS_PRESENCE.fullmatch(below.text):
        return True
    return (
        NAME.fullmatch(line.text) is not None
        and abs(line.box.left - below.box.left) < height
        and math.dist(line.ink, below.ink) > OTHER_COLOUR
        and _saturation(line) > _saturation(below) + OTHER_COLOUR / 2
    )


def _saturation(line: Line) -> float:
    return max(line.ink) - min(line.ink)
