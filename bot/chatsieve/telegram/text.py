"""Text for Telegram, formatted by entities. With no markup to parse, nothing needs escaping."""

from collections.abc import Iterable
from dataclasses import dataclass
from string import Formatter
from typing import Protocol

import regex

from chatsieve.telegram.post import Json, Sender

MESSAGE_LIMIT = 4096
CAPTION_LIMIT = 1024
ANSWER_LIMIT = 200
NAME_LIMIT = 64

# These could reorder or hide the words around them.
_CONTROLS = regex.compile(r"[\p{Bidi_Control}\p{Cc}\p{Cs}--\n]", regex.V1)
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\p{Bidi_Class=AN}]")
_HANDLE = regex.compile(r"(?<![A-Za-z0-9])@[A-Za-z]")


def units(text: str) -> int:
    """Telegram measures text in UTF-16 units."""
    return len(text.encode("utf-16-le", "replace")) // 2


def _head(text: str, limit: int) -> str:
    return text.encode("utf-16-le", "replace")[: 2 * max(0, limit)].decode("utf-16-le", "ignore")


def shortened(text: str, limit: int) -> str:
    return text if units(text) <= limit else _head(text, limit - 1) + "…"


@dataclass(frozen=True)
class Text:
    text: str = ""
    entities: tuple[Json, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.text)

    @property
    def length(self) -> int:
        return units(self.text)

    @classmethod
    def join(cls, separator: str, parts: Iterable["Text | str"]) -> "Text":
        """Empty parts are left out."""
        text = ""
        entities: list[Json] = []
        for part in filter(None, parts):
            text += separator if text else ""
            if isinstance(part, Text):
                entities += [
                    each | {"offset": each["offset"] + units(text)} for each in part.entities
                ]
            text += part.text if isinstance(part, Text) else part
        return cls(text, tuple(entities))

    def split(self, limit: int) -> list["Text"]:
        """Into pieces that fit. One that has to be cut loses its formatting."""
        if self.length <= limit:
            return [self]
        head = _head(self.text, limit)
        return [Text(head), *Text(self.text[len(head) :]).split(limit)]

    def params(self, *, caption: bool = False) -> Json:
        if caption:
            return {"caption": self.text, "caption_entities": list(self.entities)}
        preview = {"is_disabled": True}
        return {"text": self.text, "entities": list(self.entities), "link_preview_options": preview}


def _styled(text: str, **entity: object) -> Text:
    return Text(text, ({"offset": 0, "length": units(text), **entity},) if text else ())


def with_handles_whole(text: str) -> str:
    """Among words that run from right to left, "@name" would show as "name@"."""
    if not _RIGHT_TO_LEFT.search(text):
        return text
    return _HANDLE.sub("\N{LEFT-TO-RIGHT MARK}\\g<0>", text)


def _isolated(text: Text) -> Text:
    """A name in Persian would otherwise swap places with the figures and names beside it."""
    if not _RIGHT_TO_LEFT.search(text.text):
        return text
    return Text.join("", ["\N{FIRST STRONG ISOLATE}", text, "\N{POP DIRECTIONAL ISOLATE}"])


def one_line(text: str, limit: int) -> str:
    return shortened(" ".join(_CONTROLS.sub(" ", text[: 8 * limit]).split()), limit)


def quoted(text: str, limit: int = NAME_LIMIT) -> Text:
    """Someone's words. In code style, Telegram makes no link, mention or command of them."""
    line = shortened(with_handles_whole(one_line(text, limit)), limit)
    return _isolated(_styled(line, type="code"))


def block(text: str, limit: int) -> Text:
    lines = filter(str.strip, _CONTROLS.sub(" ", text[: 8 * limit]).split("\n"))
    return _styled(shortened(with_handles_whole("\n".join(lines).strip()), limit), type="pre")


def mention(who: Sender) -> Text:
    name = one_line(who.name, NAME_LIMIT) or str(who.id)
    if who.is_channel or who.is_placeholder:
        return quoted(name)
    return _isolated(ping(name, who.id))


def ping(text: str, person: int) -> Text:
    return linked(text, f"tg://user?id={person}")


def linked(text: str, url: str) -> Text:
    return _styled(text, type="text_link", url=url)


class Translatable(Protocol):
    def template(self, count: object) -> str: ...


def fill(line: Translatable, **values: object) -> Text:
    """As `str.format`, except that a value which is a Text keeps its formatting."""
    parts: list[Text | str] = []
    for literal, name, spec, _ in Formatter().parse(line.template(values.get("count"))):
        value = values[name] if name else ""
        parts += [literal, value if isinstance(value, Text) else format(value, spec or "")]
    return Text.join("", parts)
