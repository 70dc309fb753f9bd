"""Templates, the headers that every page has, and showing hostile text."""

import secrets
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import jinja2
import regex
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, RedirectResponse

from chatsieve.telegram.text import with_handles_whole
from chatsieve.web.memory import Note
from chatsieve.wording import (
    card_words,
    command_words,
    file_words,
    languages,
    link_words,
    menu_words,
    page_words,
    person_words,
)
from chatsieve.wording.clues import description
from chatsieve.wording.languages import Line
from chatsieve.wording.refusals import Refused
from chatsieve_model import Clue, Error
from chatsieve_model.engine import UNSPACED, clue_words
from chatsieve_model.files import FileError

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
LONGEST_SHOWN = 4_096
LEAST_MARKED_WEIGHT = 1.0

_RUN = regex.compile(rf"{UNSPACED}|[\S--{UNSPACED}]+|\s+", regex.V1)
_REORDERING = regex.compile(r"[\p{Bidi_Control}\p{Cs}]")
_OVERRIDING = regex.compile(r"[\u202a-\u202e\p{Cs}]")


def shown(text: str) -> str:
    head = with_handles_whole(_REORDERING.sub("", text[:LONGEST_SHOWN]))
    return head + ("…" if len(text) > LONGEST_SHOWN else "")


def sentence(text: str) -> str:
    """One of ours, which may isolate the names in it."""
    return _OVERRIDING.sub("", text[:LONGEST_SHOWN])


def explanation(error: Error) -> str:
    return file_words.fault(error) if isinstance(error, FileError) else str(error)


def when(seconds: float, form: str) -> str:
    return time.strftime(form, time.gmtime(seconds))


def marked(text: str, clues: Sequence[Clue]) -> Iterator[tuple[str, str]]:
    """The text in runs, each with the label that it points to, if it is a clue."""
    weights = {clue.token: clue.weight for clue in clues if abs(clue.weight) >= LEAST_MARKED_WEIGHT}
    weights |= {
        letter: weights[token]
        for token in list(weights)
        for letter in regex.findall(UNSPACED, token)
    }
    for run in _RUN.findall(shown(text)):
        weight = sum(weights.get(word, 0) for word in clue_words(run))
        yield run, "spam" if weight > 0 else "ham" if weight < 0 else ""


_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {
    "_": lambda text, **values: Line(text)(**values),
    "ngettext": lambda one, many, count, **values: Line(one, many)(count=count, **values),
    "card_words": card_words,
    "command_words": command_words,
    "file_words": file_words,
    "languages": languages,
    "link_words": link_words,
    "menu_words": menu_words,
    "page_words": page_words,
    "person_words": person_words,
    "Refused": Refused,
    "marked": marked,
    "once": lambda: secrets.token_urlsafe(16),
}
_templates.filters |= {
    "shown": shown,
    "sentence": sentence,
    "number": lambda number: page_words.NUMBER(count=number),
    "clue": lambda clue: description(clue) or shown(clue.token)[:40],
    "when": when,
}


def render(template: str, status: int = 200, **values: object) -> HTMLResponse:
    defaults = {"visit": None, "note": Note(), "page": template}
    page = _templates.get_template(f"{template}.html").render(defaults | values)
    return HTMLResponse(page.encode(errors="replace"), status, HEADERS)


class PageError(HTTPException):
    """Its detail is worded by us, not by the framework."""


class Done(RedirectResponse):
    """To a page that shows the note."""

    def __init__(self, address: str, note: Note) -> None:
        super().__init__(address, 303, HEADERS)
        self.note = note
