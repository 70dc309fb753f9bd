"""A group message, as the rest of the bot knows it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from chatsieve_model.records import Message

Json = dict[str, Any]
# Own words; something passed on (a forward, a bot's); a join or leave notice; the group's own.
Voice = Literal["own", "relayed", "notice", "official"]

# What `from` holds for anonymous admins, linked channels and other channels.
PLACEHOLDERS = frozenset({1087968824, 777000, 136817688})

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def to_json(value: object) -> str:
    """JSON that SQLite can store, which is JSON without lone surrogates."""
    return _encode(value).encode(errors="replace").decode()


class Sender(NamedTuple):
    """Whoever answers for a message: a user or, with a negative id, a channel."""

    id: int
    name: str
    username: str = ""

    @property
    def is_channel(self) -> bool:
        return self.id < 0

    @property
    def is_bot(self) -> bool:
        return self.username.lower().endswith("bot")

    @property
    def is_placeholder(self) -> bool:
        return self.id in PLACEHOLDERS


class Post(NamedTuple):
    chat: int
    id: int
    date: int
    sender: Sender
    voice: Voice
    text: str  # All that a reader can see or tap
    extra: tuple[str, ...] = ()  # Its structure, as tokens
    byline: str = ""  # The longest name or title shown with it
    album: str = ""
    topic: int | None = None
    original: Mapping[str, Any] = {}  # What it takes to show its media, or to post it again

    @property
    def message(self) -> Message:
        return Message.of(self.text, self.extra)

    def stored(self) -> Json:
        """By name, so that fields can come and go. Empty ones are left out."""
        fields = {name: value for name, value in zip(self._fields, self, strict=True) if value}
        return fields | {
            "id": self.id,
            "date": self.date,
            "text": self.text,
            "sender": self.sender._asdict(),
        }

    @classmethod
    def load(cls, fields: Json) -> "Post":
        typed: Json = {
            "sender": Sender(**fields["sender"]),
            "extra": tuple(fields.get("extra", ())),
        }
        return cls(**fields | typed)


def merged(posts: Sequence[Post]) -> Message:
    """The parts of an album as one message."""
    text = "\n".join(post.text for post in posts if post.text)
    return Message.of(text, [token for post in posts for token in post.extra])
