"""Incidents: a message that the bot or a person singled out, and what is to become of it."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from chatsieve.botapi.pictures import pictures_in
from chatsieve.botapi.post import Json, Post, Sender, content, merged, to_json
from chatsieve.store.connection import Store, fresh_id
from chatsieve.store.evidence import Key
from chatsieve.store.groups import Sanction
from chatsieve.store.messages import ALBUM_SPAN, DAY
from chatsieve_model import Clue
from chatsieve_model.records import Label, Message

Reason = Literal[
    "score",
    "copy",  # Of distinctive spam
    "picture",  # The file of confirmed spam, with other words
    "echo",  # A copy of spam that anyone could have written
    "original",  # The sender wrote it before the spammer did.
    "rule",
    "named",  # A rule, in a name
    "name",  # An advert, in a name
    "emoji",
    "bare",  # Little but an invitation to go elsewhere
    "channel",  # A new one
    "repeat",
    "spread",  # The same text in linked groups
    "profile",
    "reaction",  # From such a profile
    "cas",  # That list has the sender.
    "lols",
    "llm",
    "shown",  # The score of a picture's text
    "flood",
    "stolen",
    "raid",
    "setting",  # The group checks more than the doubtful.
    "report",
    "command",
    "why",
    "pasted",  # Shown to the bot in private, and not found in any group
    # These follow their parent incident.
    "sweep",
    "retry",
    "linked",  # What was done to the sender in a linked group
    "summons",  # It called up a guest bot's spam.
]
# To watch is to flag in place of deleting. What is held, its author can bring back.
Action = Literal["leave", "flag", "watch", "mute", "hold", "delete"]
Appeal = Literal["", "open", "decided", "answered"]
Subject = Literal["message", "name", "profile"]  # What was judged, and what a label would teach
# What is lost is gone too, but Telegram did not confirm that the bot removed this very version.
# Its author may have taken it back, so it is never posted again.
State = Literal["standing", "gone", "lost", "reposted"]

SANCTION_STEPS = frozenset({"ban", "mute", "lift"})
STRIKE_SECONDS = 30 * DAY
# Waits for a ruling, or for a failure to be mended
OPEN = """(failed OR appeal = 'open' OR ruled_by IS NULL AND NOT remove
    AND reason NOT IN ('raid', 'setting')
    AND (action NOT IN ('leave', 'mute') OR reason = 'report'))"""
_OWN = "reason NOT IN ('retry', 'linked')"  # These two are no message of their own.
VIEWS = {
    "waiting": OPEN,
    "held": "action = 'hold'",
    "deleted": f"remove AND gone AND {_OWN} AND (action != 'hold' OR ruled_by NOT NULL)",
    "all": f"""({OPEN} OR action != 'leave' OR ruled_by IS NOT NULL OR remove AND {_OWN}
        OR reason = 'linked' AND sanction != 'none')""",
}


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
    suspend: bool = False  # Whether the sender loses their trust

    @property
    def is_against_sender(self) -> bool:
        return self.sweep or self.suspend or self.sanction == "ban"


@dataclass
class Part:
    post: Post
    state: State = "standing"


@dataclass
class Incident:
    chat: int
    time: float
    reason: Reason
    parts: list[Part]  # Several for an album
    action: Action = "leave"
    subject: Subject = "message"
    score: float = 0
    clues: list[Clue] = field(default_factory=list)
    outcome: Outcome = field(default_factory=Outcome)
    reporter: Sender | None = None
    parent: int | None = None
    quote: str = ""  # The rule or the name, if the reason is one
    copy_of: bytes | None = None  # The digest of the spam that it repeats
    profile: tuple[str, ...] = ()  # As tokens, if that is the subject
    evidence: dict[str, Json] = field(default_factory=dict)  # By subject, since the cache expires
    author: Json | None = None  # Their `standing` when they posted it, and how many `messages`
    appeal: Appeal = ""
    calls_author: bool = False  # The author is yet to be told, once it is gone
    label_id: int | None = None
    forfeit: Json | None = None  # The trust and ham that a ban took, kept for undoing it
    reposts: list[int] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # Why each step failed
    is_outdated: bool = False  # Its message has been edited since
    announced: bool = False
    commanded: bool = False  # An admin is in the group, waiting to hear what came of it
    id: int = 0

    @property
    def post(self) -> Post:
        return self.parts[0].post

    @property
    def posts(self) -> list[Post]:
        return [part.post for part in self.parts]

    @property
    def sender(self) -> Sender:
        return self.post.sender

    @property
    def message(self) -> Message:
        if self.subject == "profile":
            return Message.of("", self.profile)
        if self.subject == "name":
            return Message.of(self.post.byline)
        return merged(self.posts).showing(self.picture_text)

    @property
    def picture_text(self) -> str:
        found = (self.evidence.get(picture.name) for picture in pictures_in(self.posts))
        return "\n".join(each["text"] for each in found if each and each["text"])

    @property
    def opinion(self) -> Json | None:
        found = (self.evidence.get(Key.of_opinion(post).subject) for post in self.posts)
        return next(filter(None, found), None) if self.evidence else None

    @property
    def is_gone(self) -> bool:
        return all(part.state in ("gone", "lost") for part in self.parts)

    @property
    def is_lost(self) -> bool:
        return all(part.state == "lost" for part in self.parts)

    @property
    def is_open(self) -> bool:
        """As OPEN has it."""
        is_asked = self.action not in ("leave", "mute") or self.reason == "report"
        is_undecided = self.outcome.ruled_by is None and not self.outcome.remove
        is_waiting = is_asked and is_undecided and self.reason not in ("raid", "setting")
        return is_waiting or self.has_failed or self.appeal == "open"

    @property
    def has_failed(self) -> bool:
        """No admin can have a message deleted whose id names nothing."""
        is_deletable = self.post.id > 0 or self.post.voice == "reaction"
        return any(step != "delete" or is_deletable for step in self.failures)

    def is_about(self, posts: list[Post]) -> bool:
        """Whether they still say what was judged."""
        return content(merged(self.posts)) == content(merged(posts))

    def is_outdated_by(self, posts: list[Post]) -> bool:
        """Whether one of its own messages is among them, and has been edited."""
        judged = {post.id: content(post.message) for post in self.posts}
        return any(post.id in judged and judged[post.id] != content(post.message) for post in posts)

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


_IN_COLUMNS = (
    "chat",
    "time",
    "reason",
    "action",
    "subject",
    "score",
    "parent",
    "copy_of",
    "appeal",
)
_OUTCOME = tuple(name for name in Outcome._fields if name != "ruler")
_READ = ("id", *_IN_COLUMNS, *_OUTCOME, "details")
_IN_DETAILS = (
    "quote",
    "profile",
    "evidence",
    "author",
    "calls_author",
    "label_id",
    "forfeit",
    "reposts",
    "failures",
    "is_outdated",
    "announced",
    "commanded",
)


def save(db: Store, incident: Incident) -> None:
    post, outcome, reporter = incident.post, incident.outcome, incident.reporter
    details = {name: getattr(incident, name) for name in _IN_DETAILS} | {
        "parts": [{"post": each.post.stored(), "state": each.state} for each in incident.parts],
        "clues": [
            {"kind": clue.kind, "value": clue.value, "weight": round(clue.weight, 1)}
            for clue in incident.clues
        ],
        "ruler": outcome.ruler,
        "reporter": reporter and reporter._asdict(),
    }
    row = {name: getattr(incident, name) for name in _IN_COLUMNS}
    row |= {name: getattr(outcome, name) for name in _OUTCOME} | {"details": to_json(details)}
    row |= {  # Only to be searched by
        "message": post.id,
        "album": post.album,
        "sender": post.sender.id,
        "reporter": reporter and reporter.id,
        "gone": incident.is_gone,
        "failed": incident.has_failed,
    }
    if incident.id:
        columns = ", ".join(f"{name} = :{name}" for name in row)
        db.conn.execute(f"UPDATE incidents SET {columns} WHERE id = :id", row | {"id": incident.id})
    else:
        query = f"""INSERT INTO incidents (id, {", ".join(row)})
            VALUES ({fresh_id("incidents")}, :{", :".join(row)})"""
        incident.id = db.conn.execute(query, row).lastrowid or 0


def _load(row: tuple[Any, ...]) -> Incident:
    fields = dict(zip(_READ, row, strict=True))
    fields |= json.loads(fields.pop("details"))
    fields["outcome"] = Outcome(**{name: fields.pop(name) for name in Outcome._fields})
    fields["parts"] = [Part(Post.load(each["post"]), each["state"]) for each in fields["parts"]]
    fields["profile"] = tuple(fields.get("profile", ()))
    fields["clues"] = [Clue.of(**clue) for clue in fields["clues"]]
    fields["reporter"] = fields["reporter"] and Sender(**fields["reporter"])
    return Incident(**fields)


def _select(db: Store, condition: str, *values: object) -> list[Incident]:
    query = f"SELECT {', '.join(_READ)} FROM incidents WHERE {condition}"
    return list(map(_load, db.conn.execute(query, values).fetchall()))


def get(db: Store, incident: int | None) -> Incident | None:
    return next(iter(_select(db, "id = ?", incident)), None)


def at(db: Store, chat: int, message: int, album: str) -> Incident | None:
    """The latest incident about a message or its album."""
    span = ALBUM_SPAN if album else 0
    latest = """SELECT max(id) FROM incidents INDEXED BY incidents_by_message
        WHERE chat = ? AND message BETWEEN ? AND ? AND album = ?"""
    found = _select(db, f"id = ({latest})", chat, message - span, message + span, album)
    return found[0] if found else None


def pasted_since(db: Store, chat: int, time: float) -> list[Incident]:
    return _select(db, "chat = ? AND time > ? AND reason = 'pasted'", chat, time)


def about(db: Store, post: Post) -> Incident | None:
    return at(db, post.chat, post.id, post.album)


def _against(db: Store, chat: int, sender: int, condition: str, *values: object) -> list[Incident]:
    # The plus keeps SQLite off the indexes by chat, which would scan the whole group.
    return _select(db, f"sender = ? AND +chat = ? AND {condition}", sender, chat, *values)


def has_strike(db: Store, chat: int, sender: int, now: float) -> bool:
    return bool(_against(db, chat, sender, "strike AND time > ? LIMIT 1", now - STRIKE_SECONDS))


def owed_sanction(db: Store, chat: int, sender: int, now: float) -> tuple[Sanction, float]:
    """The heaviest sanction that any of a sender's incidents calls for, and when it ends."""
    heaviest = "(sanction = 'ban' OR sanction = 'mute' AND until > ?) ORDER BY sanction, until DESC"
    found = _against(db, chat, sender, f"{heaviest} LIMIT 1", now)
    return (found[0].outcome.sanction, found[0].outcome.until) if found else ("none", 0)


def with_sanctions(db: Store, chat: int, sender: int) -> list[Incident]:
    return _against(db, chat, sender, "(sanction != 'none' OR sweep OR failed)")


def is_raised(db: Store, chat: int, sender: int, subject: Subject) -> bool:
    """Whether admins have yet to rule on something about this sender."""
    return bool(_against(db, chat, sender, "subject = ? AND ruled_by IS NULL LIMIT 1", subject))


def was_cleared(db: Store, chat: int, sender: int, reason: Reason) -> bool:
    return bool(_against(db, chat, sender, "reason = ? AND label = 'ham' LIMIT 1", reason))


def was_asked_about(db: Store, chat: int, sender: int, rule: str) -> bool:
    """Whether admins have heard that the rule matches a name on the sender's messages."""
    return any(each.quote == rule for each in _against(db, chat, sender, "reason = 'named'"))


def ruled_spam(db: Store, chat: int, sender: int) -> list[Incident]:
    return _against(db, chat, sender, "label = 'spam' ORDER BY id")


def has_spammed(db: Store, chat: int, sender: int) -> bool:
    """By an admin's word on their message, or on one that they copied."""
    spam = "(sweep OR label = 'spam' OR remove AND copy_of NOT NULL) LIMIT 1"
    return bool(_against(db, chat, sender, spam))


def removed_since(db: Store, chat: int, sender: int, action: Action, time: float) -> list[Incident]:
    """The sender's messages that the bot removed that way, and no admin has ruled on."""
    own = "action = ? AND remove AND ruled_by IS NULL AND time > ?"
    found = _against(db, chat, sender, f"{own} ORDER BY id LIMIT 100", action, time)
    return [each for each in found if not each.is_lost]


def latest_for(db: Store, chat: int, sender: int, reason: Reason) -> Incident | None:
    return next(
        iter(_against(db, chat, sender, "reason = ? ORDER BY id DESC LIMIT 1", reason)), None
    )


def spam_since(db: Store, chat: int, sender: int, time: float) -> list[Incident]:
    """A trusted sender's messages that the bot took for spam, and no admin has cleared."""
    spam = "action != 'leave' AND reason IN ('score', 'copy') AND (ruled_by IS NULL OR remove)"
    return _against(db, chat, sender, f"{spam} AND time > ?", time)


def is_condemned(db: Store, chat: int, sender: int) -> bool:
    return bool(_against(db, chat, sender, "(sweep OR label = 'spam') LIMIT 1"))


def grievances(db: Store, sender: int, now: float) -> list[Incident]:
    """In each group, the heaviest and then the latest thing that was done to a person."""
    sanctioned = "(sanction = 'ban' OR sanction = 'mute' AND until > ?1)"
    felt = """remove AND gone AND reason NOT IN ('retry', 'summons')
        AND (parent IS NULL OR copy_of NOT NULL)"""
    condition = (
        f"({sanctioned} OR {felt}) AND sender = ?2 AND reason != 'linked' "
        f"ORDER BY {sanctioned} DESC, id DESC LIMIT 100"
    )
    return list(
        {each.chat: each for each in reversed(_select(db, condition, now, sender))}.values()
    )


def reposted_as(db: Store, chat: int, message: int, since: float) -> Incident | None:
    recent = """SELECT id FROM incidents INDEXED BY incidents_by_time
        WHERE chat = ? AND time > ? AND NOT remove"""
    its = "EXISTS (SELECT 1 FROM json_each(details, '$.reposts') WHERE value = ?)"
    return next(iter(_select(db, f"id IN ({recent}) AND {its}", chat, since, message)), None)


_REMOVED = "chat = ? AND time BETWEEN ? AND ? AND action IN ('hold', 'delete') AND remove"


def removed_between(db: Store, chat: int, start: float, end: float) -> list[Incident]:
    return _select(db, f"{_REMOVED} AND ruled_by IS NULL", chat, start, end)


def count_removed_senders(db: Store, chat: int, start: float, end: float) -> int:
    """Without those who were only checked, and those whose messages are from a backlog."""
    query = f"""SELECT count(DISTINCT sender) FROM incidents WHERE {_REMOVED}
        AND reason NOT IN ('raid', 'setting')
        AND json_extract(details, '$.parts[0].post.date') >= ?2"""
    return int(db.conn.execute(query, (chat, start, end)).fetchone()[0])


def children(db: Store, parent: int) -> list[Incident]:
    return _select(db, "parent = ? AND ruled_by IS NULL AND reason != 'linked'", parent)


def mirrors(db: Store, parent: int) -> list[Incident]:
    return _select(db, "parent = ? AND reason = 'linked'", parent)


def count_along(db: Store, parent: int) -> tuple[int, int]:
    """The messages that go with it, here and in linked groups: those gone, and those not yet."""
    query = """SELECT coalesce(sum(gone * json_array_length(details, '$.parts')), 0),
            count(*) FILTER (WHERE NOT gone AND NOT failed)
        FROM incidents WHERE remove AND reason NOT IN ('retry', 'linked')
        AND parent IN (SELECT ?1
            UNION ALL SELECT id FROM incidents WHERE parent = ?1 AND reason = 'linked')"""
    gone, standing = db.conn.execute(query, (parent,)).fetchone()
    return gone, standing


def in_digest(db: Store, chat: int, message: int) -> list[Incident]:
    listed = f"SELECT incident FROM digested WHERE chat = ? AND message = ? AND {db.ours}"
    return _select(db, f"id IN ({listed})", chat, message)


def with_text(db: Store, chat: int, text: str) -> list[Incident]:
    recent = "SELECT id FROM incidents WHERE chat = ? ORDER BY time DESC LIMIT 2000"
    same = "json_extract(details, '$.parts[0].post.text') = ? AND reason != 'pasted'"
    return _select(db, f"id IN ({recent}) AND {same}", chat, text)


def in_review_order(db: Store, chat: int, limit: int) -> list[int]:
    """Ids. Those that wait come first, and the newest first."""
    query = f"""SELECT id FROM incidents WHERE chat = ? AND {VIEWS["all"]}
        ORDER BY {OPEN} DESC, time DESC, id DESC LIMIT ?"""
    return [number for (number,) in db.conn.execute(query, (chat, limit))]


def removed_as_copies(db: Store, digest: bytes) -> list[Incident]:
    return _select(db, "copy_of = ? AND remove AND ruled_by IS NULL ORDER BY id", digest)


def redirect_copies(db: Store, chat: int, old: bytes, new: bytes) -> None:
    statement = "UPDATE incidents SET copy_of = ? WHERE copy_of = ? AND +chat = ?"
    db.conn.execute(statement, (new, old, chat))


def removed_as_unnamed_copies(db: Store, chat: int) -> list[Incident]:
    """Format 1 did not record what they were copies of."""
    unnamed = "reason = 'copy' AND remove AND ruled_by IS NULL"
    ids = f"SELECT id FROM incidents INDEXED BY incidents_by_time WHERE chat = ? AND {unnamed}"
    return _select(db, f"id IN ({ids}) AND copy_of IS NULL", chat)


def with_failures(db: Store, chat: int) -> list[Incident]:
    return _select(db, "chat = ? AND failed", chat)


def in_group(db: Store, chat: int) -> list[Incident]:
    return _select(db, "chat = ?", chat)


def reported_or_ruled_by(db: Store, person: int) -> list[Incident]:
    return _select(db, "? IN (reporter, ruled_by)", person)


def newest(
    db: Store, chat: int, view: str, limit: int, *, skip: int = 0, before: int = 0
) -> list[Incident]:
    """A page of one of the VIEWS. `before` is an incident's id."""
    older = f"AND id < {before:d}" if before else ""
    ids = f"""SELECT id FROM incidents WHERE chat = ? AND {VIEWS[view]} {older}
        ORDER BY time DESC, id DESC LIMIT ? OFFSET ?"""
    return _select(db, f"id IN ({ids}) ORDER BY time DESC, id DESC", chat, limit, skip)


def reporters_since(db: Store, chat: int, time: float) -> list[int]:
    query = "SELECT reporter FROM incidents WHERE chat = ? AND time > ? AND reason = 'report'"
    return [reporter for (reporter,) in db.conn.execute(query, (chat, time))]
