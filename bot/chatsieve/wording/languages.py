"""The languages that the bot speaks, and which one it is speaking now."""

import gettext
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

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
