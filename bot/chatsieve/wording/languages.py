"""The languages that the bot speaks, and texts that are translated when they are shown."""

import gettext
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import NamedTuple

ENGLISH = "en"
# Each as its own speakers name it, so that they find it in a menu that they cannot read
NAMES = {
    ENGLISH: "English",
    "de": "Deutsch",
    "es": "Español",
    "id": "Indonesia",
    "pt": "Português",
    "ru": "Русский",
    "uk": "Українська",
    "fa": "فارسی",
    "zh": "中文",
}
RIGHT_TO_LEFT = frozenset({"fa"})
CATALOGUES = Path(__file__).with_name("locale")

current: ContextVar[str] = ContextVar("language", default=ENGLISH)

# A count needs no isolating, and an id may be copied into a command.
_VALUE = re.compile(r"/?\{(?!(?:count|id)\b)[^}]+\}")
_COMMAND = re.compile(r"(?<![\w/])[/@][a-z]\w*")


def closest(*tags: str) -> str:
    """The first that we speak, of tags such as `pt-BR`."""
    codes = (re.split("[^a-z]", tag.strip().lower())[0] for tag in tags)
    return next((code for code in codes if code in NAMES), ENGLISH)


@cache
def catalogue(language: str) -> gettext.NullTranslations:
    return gettext.translation("chatsieve", CATALOGUES, [language], fallback=True)


@contextmanager
def speaking(language: str) -> Iterator[None]:
    token = current.set(language)
    try:
        yield
    finally:
        current.reset(token)


class Line(NamedTuple):
    """Call it with a value for each {placeholder}. `count` chooses the plural form."""

    singular: str
    plural: str = ""

    def template(self, count: object = None) -> str:
        texts = catalogue(language := current.get())
        if self.plural and isinstance(count, int):
            text = texts.ngettext(self.singular, self.plural, count)
        else:
            text = texts.gettext(self.singular)
        return _right_to_left(text) if language in RIGHT_TO_LEFT else text

    def __call__(self, **values: object) -> str:
        return self.template(values.get("count")).format(**values)


def _right_to_left(template: str) -> str:
    """Telegram gives each line the direction of its first letter, which may be in a value."""
    template = _VALUE.sub("\N{FIRST STRONG ISOLATE}\\g<0>\N{POP DIRECTIONAL ISOLATE}", template)
    template = _COMMAND.sub("\N{LEFT-TO-RIGHT MARK}\\g<0>", template)  # Or its sign would trail it.
    return re.sub(r"(?m)^(?=.)", "\N{RIGHT-TO-LEFT MARK}", template)


# The names by which Babel finds the texts
_ = ngettext = Line
