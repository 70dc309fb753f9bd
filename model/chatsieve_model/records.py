"""The plain values that go into the model and come out of it."""

import hashlib
import json
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from chatsieve_model.errors import InputError

Label = Literal["spam", "ham"]
Verdict = Literal["ham", "unsure", "spam"]
Method = Literal["tuned", "multinomial", "document-frequency"]
Source = Literal["admin", "automatic", "import"]
# A word of the message, one of the caller's extra tokens, or a trait of the text
ClueKind = Literal[
    "word", "extra", "disguise", "capitals", "emoji", "link", "invite", "bot", "telegram", "mention"
]

# How a message repeats spam. Only the first cannot happen by chance.
Likeness = Literal["distinctive", "file", "commonplace"]

LABELS: tuple[Label, ...] = get_args(Label)
METHODS: tuple[Method, ...] = get_args(Method)
MAX_CLUES = 10
MIN_EXAMPLES = 5  # Of each label, before a score may flag or delete anything
FILE = "file:"  # Starts an extra token that names a picture, video or sticker
PICTURE_TEXT = "\n¶ "  # Sets off what was read in a message's picture
_SLICE = 4096
# `Clue.token` is public, and programs compare it with these.
_TRAIT_TOKENS = {
    "disguise": "disguised letters",
    "capitals": "capital letters",
    "emoji": "emoji",
    "link": "a link",
    "invite": "an invite link",
    "bot": "a link to a bot",
    "telegram": "a Telegram link",
    "mention": "a mention",
}


def storable(text: str) -> str:
    """Compose accents, and replace lone surrogates, which JSON allows and SQLite does not."""
    if text.isascii():
        return text
    if len(text) > _SLICE:  # Composing a pile of accents takes quadratic time.
        return "".join(storable(text[at : at + _SLICE]) for at in range(0, len(text), _SLICE))
    if not text.isprintable():
        text = text.encode(errors="replace").decode()
    return unicodedata.normalize("NFC", text)


class Message(NamedTuple):
    """A text, and the tokens that its caller supplies to describe its structure."""

    text: str
    extra: tuple[str, ...] = ()

    @classmethod
    def of(cls, text: str, extra: Iterable[str] = ()) -> "Message":
        if not isinstance(text, str):
            raise InputError(f"the text must be a string, not {type(text).__name__}")
        if isinstance(extra, str):
            raise InputError("extra must be a list of tokens, not one string")
        return cls(storable(text), tuple(sorted(set(map(storable, extra)))) if extra else ())

    @classmethod
    def stored(cls, text: str, extra: str) -> "Message":
        """From the columns of a label."""
        return cls(text, () if extra == "[]" else tuple(json.loads(extra)))

    def showing(self, picture_text: str) -> "Message":
        """With the text of its picture, if there is any."""
        if not picture_text:
            return self
        return self._replace(text=f"{self.text}{PICTURE_TEXT}{storable(picture_text)}")

    @property
    def parts(self) -> tuple["Message", ...]:
        """Itself and, if it shows a picture's text, its caption and that text. Each has copies."""
        caption, mark, shown = self.text.partition(PICTURE_TEXT)
        return (self, self._replace(text=caption), Message(shown)) if mark else (self,)

    @property
    def digest(self) -> bytes:
        """What makes two messages the same one: the text or, with none, the structure."""
        identity = self.text.strip() or "\0".join(("", *self.extra))
        return hashlib.blake2b(identity.encode(), digest_size=16).digest()


class Origin(NamedTuple):
    """Where a label came from."""

    source: Source = "import"
    author: int | None = None  # Who gave the label
    sender: int | None = None  # Who wrote the message
    time: float | None = None
    scope: str | None = None  # Known only of a label that was exported


@dataclass(frozen=True, slots=True)
class Example:
    """A labelled message."""

    message: Message
    label: Label
    origin: Origin = field(default=Origin(), compare=False)

    def __post_init__(self) -> None:
        if self.label not in LABELS:
            raise InputError(f"the label must be 'spam' or 'ham', not {self.label!r:.40}")


class Lesson(NamedTuple):
    """An example that has been learnt, and the id by which to change it."""

    id: int
    example: Example


class LabelRow(NamedTuple):
    """One of the labels that a message has had, as it is stored, so that it can be put back."""

    id: int | None
    label: Label
    text: str
    extra: str
    source: Source
    author: int | None
    sender: int | None
    time: float | None
    batch: int | None


@dataclass
class ImportSummary:
    """What became of an import's messages."""

    learnt: int = 0
    known: int = 0
    relabelled: int = 0
    kept: int = 0  # Those that an admin has labelled otherwise or removed, which stay so
    contradicted: int = 0  # Those that the import itself also gives the other label
    id: int | None = field(default=None, compare=False)  # None if nothing changed
    relabelled_samples: list[Example] = field(default_factory=list, compare=False)
    contradicted_sample: str = field(default="", compare=False)


class Import(NamedTuple):
    id: int
    name: str
    time: float
    labels: int


@dataclass(frozen=True, slots=True)
class Clue:
    """A token as a person would read it. A positive weight points to spam."""

    token: str
    weight: float
    probability: float | None = None  # P(spam|word), from the document-frequency method
    kind: ClueKind = field(default="word", compare=False, repr=False)
    value: str = field(default="", compare=False, repr=False)  # The word, or the extra token

    @classmethod
    def of(
        cls, kind: ClueKind, value: str, weight: float, probability: float | None = None
    ) -> "Clue":
        token = value if kind == "word" else f"({_TRAIT_TOKENS.get(kind, value)})"
        return cls(token, weight, probability, kind, value)


class Repeat(NamedTuple):
    """A message's likeness to spam that an admin labelled, and the verdict that this supports."""

    original: Message
    likeness: Likeness
    verdict: Verdict


@dataclass
class Result:
    """A verdict and its reasons."""

    verdict: Verdict
    score: float
    # Most messages are ham that nobody asks about, so clues are worded on first use.
    _explain: Callable[[], list[Clue]] = field(repr=False, compare=False)
    probability: float | None = None  # P(spam|message), from the two textbook methods
    copy_of: Label | None = None  # Set when an admin's label on a near-copy gave the verdict
    # For the bot, which weighs copies more finely. Not part of the public interface.
    repeat: Repeat | None = field(default=None, repr=False, compare=False)

    @cached_property
    def clues(self) -> list[Clue]:
        """The tokens that weighed most, heaviest first."""
        return self._explain()

    def as_dict(self) -> dict[str, object]:
        """The result as `chatsieve check --json` prints it."""
        clues = [_present(clue, "token", "weight", "probability") for clue in self.clues]
        return _present(self, "verdict", "score", "probability", "copy_of") | {"clues": clues}


def _present(record: object, *names: str) -> dict[str, object]:
    return {name: value for name in names if (value := getattr(record, name)) is not None}


def check_alpha(alpha: float) -> None:
    if not 1e-100 <= alpha <= 1e100:  # Beyond these the probabilities underflow.
        raise InputError(f"alpha must be a positive number of ordinary size, not {alpha}")
