"""What every format's reader shares: the usual names, the labels, and what a file held."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, get_args

from chatsieve_model.errors import FileError, Place
from chatsieve_model.records import Example, Label, Message, Origin, Source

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
WORDS: dict[str, Label] = {
    "spam": "spam",
    "ham": "ham",
    "notspam": "ham",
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


class Hints(NamedTuple):
    """What the user says of a file."""

    label: Label | None = None  # For messages that have none
    text_column: str | None = None
    label_column: str | None = None
    encoding: str | None = None


def folded(name: str) -> str:
    return _FILLER.sub("", name[:100].lower())


def label_in(value: object) -> Label | None:
    return _LABELS.get(str(value)) or _LABELS.get(folded(str(value)))


@dataclass
class Contents:
    name: str
    guessed: str = ""  # The code page, if one had to be guessed
    examples: list[Example] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # By the reason

    def fault(self, place: Place, cause: str, **values: object) -> FileError:
        return FileError(self.name, place, cause, **values)

    def too_long(self, place: Place) -> FileError:
        return self.fault(place, "longer than {most:,} characters", most=MAX_CHARACTERS)

    def message(self, place: Place, text: object, extra: object = None) -> Message:
        if not isinstance(text, str):
            raise self.fault(place, '"text" must be a string')
        if len(text) > MAX_CHARACTERS:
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
        elif known := label_in(label):
            is_exported = rest and rest.keys() >= set(EXPORTED)
            origin = self._origin(place, rest) if rest and is_exported else Origin()
            self.examples.append(Example(message, known, origin))
        elif label is None or not str(label).strip():
            self.skipped["with no label"] += 1
        else:
            found = json.dumps(label, ensure_ascii=False)
            raise self.fault(
                place, "the label must be spam or ham, or 1 or 0, not {found:.40}", found=found
            )

    def _origin(self, place: Place, record: Mapping[str, Any]) -> Origin:
        try:
            author, sender = (
                int(record[key]) if record[key] else None for key in ("author", "sender")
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
