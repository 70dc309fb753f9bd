"""A group message, as the rest of the bot knows it."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from chatsieve_model.records import FILE, Message, storable

Json = dict[str, Any]
# Own words; something passed on (a forward, a bot's); a join or leave notice; the group's own
Voice = Literal["own", "relayed", "notice", "official"]

ANONYMOUS_ADMIN = 1087968824
# What `from` holds for anonymous admins, linked channels and other channels.
PLACEHOLDERS = frozenset({ANONYMOUS_ADMIN, 777000, 136817688})
DELETABLE_SECONDS = 48 * 3600

_COMMAND = re.compile(r"/\w+(@\w+)?")
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def to_json(value: object) -> str:
    """JSON that SQLite can store, which is JSON without lone surrogates."""
    return _encode(value).encode(errors="replace").decode()


class Sender(NamedTuple):
    """Whoever answers for a message: a user or, with a negative id, a channel."""

    id: int
    name: str
    username: str = ""
    is_bot: bool = False

    @property
    def is_channel(self) -> bool:
        return self.id < 0

    @property
    def is_placeholder(self) -> bool:
        return self.id in PLACEHOLDERS or not self.id

    @property
    def link(self) -> str:
        if self.username:
            return f"https://t.me/{self.username}"
        return "" if self.is_channel or self.is_placeholder else f"tg://user?id={self.id}"

    @property
    def signature(self) -> str:
        return f"{self.name} @{self.username}" if self.username else self.name


NOBODY = Sender(0, "…")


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
    sources: str = ""  # The names and usernames of the chats, bots and people that it comes from
    edited: bool = False
    language: str = ""  # Of its sender's app
    reworded: int = 0  # When an edit last made it say something else

    @property
    def worded(self) -> int:
        """Since when it has said this."""
        return self.reworded or self.date

    @property
    def message(self) -> Message:
        return Message.of(self.text, self.extra)

    @property
    def own_text(self) -> str:
        return str(self.original.get("text", self.text))

    @property
    def is_bare_command(self) -> bool:
        has_more = any(token.startswith("kind:") for token in self.extra)
        return bool(_COMMAND.fullmatch(self.text)) and not has_more

    def is_deletable(self, now: float) -> bool:
        """A negative id is from before the group became a supergroup, and 0 is ephemeral."""
        return self.id > 0 and now - self.date < DELETABLE_SECONDS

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


class Pasted(NamedTuple):
    """What an admin showed the bot in private. It has no place in a group, and no sender."""

    text: str
    extra: tuple[str, ...]
    original: Mapping[str, Any]


def content(message: Message) -> tuple[str, ...]:
    """What an edit can change."""
    return (message.text, *(token for token in message.extra if token.startswith(FILE)))


def merged(posts: Sequence[Post | Pasted]) -> Message:
    """The parts of an album as one message."""
    text = "\n".join(post.text for post in posts if post.text)
    return Message.of(text, [token for post in posts for token in post.extra])


def identify(who: Json) -> Sender:
    """A User or a Chat."""
    name = who.get("title") or f"{who.get('first_name', '')} {who.get('last_name', '')}".strip()
    return Sender(who["id"], storable(name), who.get("username", ""), bool(who.get("is_bot")))
