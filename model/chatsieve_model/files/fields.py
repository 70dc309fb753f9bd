"""What every form of file shares: its fields and labels, and being text at all."""

import json
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from chatsieve_model.errors import FileError, Place
from chatsieve_model.records import Example, Label, Message, Origin, Source

Unit = Literal["line", "file"]  # What holds one message of plain text

UNITS: tuple[Unit, ...] = get_args(Unit)
MAX_CHARACTERS = 1_000_000  # Of a message, or of a line of JSON Lines
MAX_DEPTH = 50

# The likeliest first
TEXT_NAMES = (
    *("text", "message", "content", "body", "comment", "sms", "msg", "messagetext", "email", "v2"),
    *("messages", "texts", "текст", "сообщение"),
)
LABEL_NAMES = (
    *("label", "class", "isspam", "spam", "category", "target", "type", "verdict", "labels", "v1"),
    *("метка", "класс", "спам"),
)
# These may as well name something else, such as a kind of advert.
VAGUE_LABEL_NAMES = ("class", "category", "target", "type", "v1", "класс")
WORDS: dict[str, Label] = {
    "spam": "spam",
    "ham": "ham",
    "notspam": "ham",
    "good": "ham",
    "спам": "spam",
    "неспам": "ham",
}
SWITCHES: dict[str, Label] = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "истина"), "spam"),
    **dict.fromkeys(("0", "0.0", "false", "no", "ложь"), "ham"),
}
_LABELS = WORDS | SWITCHES
_SCOPE = re.compile(r"shared|group:-?\d{1,19}")
_FILLER = re.compile(r"[\s_]+|(?<=\w)-")

# The fields of an exported label, in order
EXPORTED = ("label", "text", "extra", "scope", "source", "author", "sender", "time")

SAMPLE_CHARACTERS = 100_000
# Random bytes decode to over twice this share. A message may hold a stray one or two.
MOST_UNPRINTABLE_SHARE = 0.04
STRAY_CHARACTERS = 2
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ue000-\uf8ff]")
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", re.DOTALL)


class Hints(NamedTuple):
    """What the user says of a file."""

    label: Label | None = None  # For messages that have none
    text_column: str | None = None
    label_column: str | None = None
    encoding: str | None = None
    one_message_per: Unit | None = None


class Limits(NamedTuple):
    messages: int = sys.maxsize
    characters: int = MAX_CHARACTERS  # Of each


class Layout(NamedTuple):
    """How the lines of a plain text lie."""

    lines: int
    is_list: bool = False  # By its name or its length
    gaps: int = 0  # Blank lines between others
    fragments: int = 0  # Lines that would hardly be a message alone


def folded(name: str) -> str:
    return _FILLER.sub("", unicodedata.normalize("NFKC", name[:100]).lower())


def label_in(value: object) -> Label | None:
    return _LABELS.get(str(value)) or _LABELS.get(folded(str(value)))


def is_surely_label(value: object) -> bool:
    """Whatever column it is in. A "good", a "yes" or a 1 may be about anything."""
    return isinstance(value, str) and folded(value) in WORDS.keys() - {"good"}


def is_blank(value: object) -> bool:
    return value is None or not str(value).strip()


def with_unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


@dataclass
class Contents:
    name: str
    limits: Limits = field(default_factory=Limits)
    guessed: str = ""  # The code page, if one had to be guessed
    guessed_line: str = ""  # One that would read otherwise in another
    examples: list[Example] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # By the reason
    layout: Layout | None = None  # Of plain text that was read as lines unasked

    def fault(self, place: Place, cause: str, **values: object) -> FileError:
        return FileError(self.name, place, cause, **values)

    def too_long(self, place: Place) -> FileError:
        return self.fault(place, "longer than {most:,} characters", most=self.limits.characters)

    def too_many(self) -> FileError:
        return self.fault(
            None,
            "too many rows for one upload, which takes {most:,} messages; split it",
            most=self.limits.messages,
        )

    def message(self, place: Place, text: object, extra: object = None) -> Message:
        if not isinstance(text, str):
            raise self.fault(place, '"text" must be a string')
        if len(text) > self.limits.characters:
            raise self.too_long(place)
        if not extra:
            return Message.of(text)
        if not (isinstance(extra, list) and all(isinstance(token, str) for token in extra)):
            raise self.fault(place, '"extra" must be a list of strings')
        return Message.of(text, extra)

    def add(
        self, place: Place, text: object, label: object, rest: Mapping[str, Any] | None = None
    ) -> None:
        """`rest` holds the record's other fields."""
        message = self.message(place, text, rest and rest.get("extra"))
        if not (message.text.strip() or message.extra):
            self.skipped["with no text"] += 1
        elif len(self.examples) >= self.limits.messages:
            raise self.too_many()
        elif known := label_in(label):
            is_exported = rest and rest.keys() >= set(EXPORTED)
            origin = self._origin(place, rest) if rest and is_exported else Origin()
            self.examples.append(Example(message, known, origin))
        elif is_blank(label):
            self.skipped["with no label"] += 1
        else:
            found = json.dumps(label, ensure_ascii=False)
            raise self.fault(
                place,
                "the label must be spam, ham or good, or 1 or 0, not {found:.40}",
                found=found,
            )

    def _origin(self, place: Place, record: Mapping[str, Any]) -> Origin:
        try:
            author, sender = (
                None if is_blank(record[key]) else int(record[key]) for key in ("author", "sender")
            )
            time = float(record["time"] or 0)
            source: Source = record["source"] or "import"
            scope = record["scope"] or None
            in_range = all(abs(number or 0) < 2**63 for number in (author, sender, time))
            if in_range and source in get_args(Source) and _SCOPE.fullmatch(scope or "shared"):
                return Origin(source, author, sender, time, scope)
        except (TypeError, ValueError, OverflowError):
            pass
        raise self.fault(place, "its scope, source, author, sender or time is not as exported")


def refuse_known_formats(contents: Contents, data: bytes) -> None:
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise contents.fault(None, "a spreadsheet or an archive; save it as CSV, or unpack it")
    if _PICTURE.match(data):
        raise contents.fault(None, "a picture, not text; put the messages in a CSV or text file")
    if data.startswith((b"%PDF-", b"%!PS", b"{\\rtf")):
        raise contents.fault(None, "a PDF or other formatted document; save it as plain text")
    if data.startswith(b"SQLite format 3\0"):
        raise contents.fault(None, "a database, not text; `chatsieve train` reads tg-spam's")


def refuse_unprintable(contents: Contents, text: str) -> None:
    sample = text[:SAMPLE_CHARACTERS]
    if len(_UNPRINTABLE.findall(sample)) > STRAY_CHARACTERS + MOST_UNPRINTABLE_SHARE * len(sample):
        raise not_text(contents)


def not_text(contents: Contents) -> FileError:
    return contents.fault(
        None, "a binary file, not text; if it is text, name its encoding with --encoding"
    )


def exported(example: Example) -> dict[str, Any]:
    fields = {"label": example.label} | example.message._asdict() | example.origin._asdict()
    return {name: fields[name] for name in EXPORTED}
