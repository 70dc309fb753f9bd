"""An incident: what the bot or a person singled out, and what is to become of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NamedTuple, get_args

from chatsieve.store import evidence
from chatsieve.store.groups import Sanction
from chatsieve.telegram.post import Json, Pasted, Post, Sender, content, merged
from chatsieve_model import Clue
from chatsieve_model.records import Label, Message

# The mildest first. To watch is to flag in place of deleting. What is held can be brought back.
Action = Literal["leave", "flag", "watch", "mute", "hold", "delete"]
ACTIONS: tuple[Action, ...] = get_args(Action)
# Who opened it: the bot, a member, or an admin who ruled on one or many, asked, or pasted a text.
# An addition is about a bot that a member added.
OpenedBy = Literal["bot", "report", "command", "bulk", "why", "pasted", "addition"]
# How it follows from its parent: as the same sender's, as someone else's copy, as a second try,
# as the message that called up a guest bot, or as the same ruling in another group of the family
Relation = Literal["", "sweep", "copy", "retry", "summons", "mirror"]
Appeal = Literal["", "open", "decided", "answered"]
# What is lost is gone too, but Telegram did not confirm that the bot removed this very version.
# Its author may have taken it back, so it is never posted again.
State = Literal["visible", "gone", "lost", "reposted"]
# What Telegram has confirmed of the bot's action. Empty until then, or if there is no message.
Effect = Action | Literal["", "released", "lost", "notice"]

SANCTION_STEPS = frozenset({"ban", "mute", "lift"})


class Weight(IntEnum):
    NONE = 0
    WEAK = 1
    DOUBT = 2
    STRONG = 3
    SPAM = 4


class Hit(NamedTuple):
    """One thing that speaks against a message or its sender."""

    kind: str  # Only for its wording, and for its own detector to know it again
    weight: Weight
    subject: Literal["message", "sender", "name"] = "message"
    detail: str = ""  # For the card
    at_least: Action = "leave"  # The mildest answer, whoever the sender is
    penalty: Literal["none", "strike", "ban"] = "none"  # If it is deleted
    is_routine: bool = False  # It is about the moment or the group, and accuses nobody.
    is_quiet: bool = False  # It needs no card.
    is_from_evidence: bool = False


class News(IntEnum):
    """What an incident has to tell the admins. Each is announced once."""

    NONE = 0
    DONE = 1
    QUESTION = 2
    APPEAL = 3


class Outcome(NamedTuple):
    """What an incident should lead to. Going back to an earlier outcome undoes a later one."""

    label: Label | None = None
    remove: bool = False
    strike: bool = False
    sweep: bool = False  # Whether the sender's other messages, and near-copies, go too
    sanction: Sanction = "none"
    until: float = 0  # When a mute ends
    ruled_by: int | None = None
    ruler: str = ""

    @property
    def is_against_sender(self) -> bool:
        return self.sweep or self.sanction == "ban"


@dataclass
class Part:
    post: Post
    state: State = "visible"


@dataclass
class Incident:
    """About a message, an album, a pasted text, someone's reactions, or just a person."""

    chat: int
    time: float
    sender: Sender
    origin: OpenedBy
    parts: list[Part] = field(default_factory=list)
    pasted: Pasted | None = None
    reactions: State | None = None
    action: Action = "leave"  # What the bot did on its own
    effect: Effect = ""
    hits: list[Hit] = field(default_factory=list)  # The heaviest first
    score: float = 0
    clues: list[Clue] = field(default_factory=list)
    lesson: Message | None = None  # What a label would teach, if that is not the message
    outcome: Outcome = field(default_factory=Outcome)
    reporter: Sender | None = None  # The first, or whoever added the bot
    parent: int | None = None
    relation: Relation = ""
    copy_of: bytes | None = None  # The digest of the spam that it repeats
    evidence: dict[str, Json] = field(default_factory=dict)  # By subject, since the cache expires
    author: Json | None = None  # Their `standing` when they posted it, and how many `messages`
    appeal: Appeal = ""
    edit: Literal["", "edited", "replaced"] = ""  # The last, if the edit has an incident too
    is_referred: bool = False  # It is held, and only an admin can bring it back.
    calls_author: bool = False  # The author is yet to be told, once it is gone
    label_id: int | None = None
    forfeit: Json | None = None  # The trust that a ban took, kept for undoing it
    reposts: list[int] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # Why each step failed
    announced: News = News.NONE
    commanded: bool = False  # An admin is in the group, waiting to hear what came of it
    id: int = 0

    @property
    def post(self) -> Post | None:
        return self.parts[0].post if self.parts else None

    @property
    def posts(self) -> list[Post]:
        return [part.post for part in self.parts]

    @property
    def contents(self) -> Sequence[Post | Pasted]:
        return [self.pasted] if self.pasted else self.posts

    @property
    def message(self) -> Message:
        """As a label on it has it."""
        return self.lesson or merged(self.contents).showing(self.media_text)

    @property
    def media_text(self) -> str:
        return evidence.media_text(self.evidence, self.contents) if self.evidence else ""

    @property
    def is_suspect(self) -> bool:
        return any(not hit.is_routine for hit in self.hits)

    @property
    def is_gone(self) -> bool:
        """Whether nothing of it is left to remove."""
        is_there = any(part.state in ("visible", "reposted") for part in self.parts)
        return not (is_there or self.pasted or self.reactions == "visible")

    @property
    def is_lost(self) -> bool:
        return bool(self.parts) and all(part.state == "lost" for part in self.parts)

    @property
    def has_failed(self) -> bool:
        """No admin can have a message deleted whose id names nothing."""
        is_deletable = not self.post or self.post.id > 0
        return any(step != "delete" or is_deletable for step in self.failures)

    @property
    def awaits_ruling(self) -> bool:
        if self.outcome.ruled_by is not None or self.edit == "replaced":
            return False
        if self.outcome.remove:
            return self.is_referred and not (self.is_lost or self.relation)
        return bool(self.reporter) or (self.action not in ("leave", "mute") and self.is_suspect)

    @property
    def is_open(self) -> bool:
        """Whether it waits for an admin. It is stored with the incident, for queries."""
        return self.awaits_ruling or self.has_failed or self.appeal == "open"

    @property
    def rings(self) -> bool:
        """Held messages that wait ring together, and not each with its card."""
        is_waiting_alone = self.awaits_ruling and not self.outcome.remove
        return is_waiting_alone or self.has_failed or self.appeal == "open"

    @property
    def news(self) -> News:
        if self.appeal == "open":
            return News.APPEAL
        if not (self.is_suspect or self.reporter or self.is_referred) and any(
            hit.is_quiet for hit in self.hits
        ):
            return News.NONE
        if self.awaits_ruling:
            return News.QUESTION
        if self.action != "leave":
            return News.DONE
        if self.relation:
            return News.DONE if self.relation == "copy" and self.outcome.remove else News.NONE
        is_condemned = self.outcome.label == "spam" or self.outcome.sweep
        return News.DONE if is_condemned and self.origin not in ("bulk", "pasted") else News.NONE

    def is_about(self, posts: list[Post]) -> bool:
        """Whether they still say what was judged."""
        return content(merged(self.posts)) == content(merged(posts))

    def is_outdated_by(self, posts: list[Post]) -> bool:
        """Whether one of its own messages is among them, and has been edited."""
        judged = {post.id: content(post.message) for post in self.posts}
        return any(post.id in judged and judged[post.id] != content(post.message) for post in posts)

    def confirmed_effect(self) -> Effect:
        """Once each step has been answered. What the bot was refused, it has only flagged."""
        states = {part.state for part in self.parts} or {self.reactions} - {None}
        if not states:
            return ""
        if self.post and self.post.voice == "notice":
            return "notice"
        if self.action == "mute":
            return "flag" if "mute" in self.failures else "mute"
        if self.action not in ("hold", "delete"):
            return self.action
        if states.isdisjoint({"gone", "reposted"}):
            return "flag" if "visible" in states else "lost"
        return "released" if self.action == "hold" and self.reposts else self.action

    def note_sanction(self, step: str, failure: str) -> None:
        """How the latest change to the sender's sanction went."""
        kept = {each: why for each, why in self.failures.items() if each not in SANCTION_STEPS}
        self.failures = kept | {step: failure} if failure else kept

    def include(self, posts: list[Post]) -> None:
        """Take in new parts of an album. What admins may have been shown never changes."""
        parts = {part.post.id: part for part in self.parts}
        for post in posts:
            parts.setdefault(post.id, Part(post))
        self.parts = [parts[number] for number in sorted(parts)]
