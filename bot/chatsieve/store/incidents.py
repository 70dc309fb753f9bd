"""Storing incidents, and finding them again."""

import json
from typing import Any, NamedTuple

from chatsieve.store.connection import Store, fresh_id
from chatsieve.store.groups import Sanction
from chatsieve.store.incident_records import Action, Hit, Incident, Outcome, Part, Relation
from chatsieve.store.messages import ALBUM_SPAN, DAY
from chatsieve.telegram.post import Json, Pasted, Post, Sender, to_json
from chatsieve_model import Clue
from chatsieve_model.records import Message

STRIKE_SECONDS = 30 * DAY
# None of these is a message of its own.
_OWN = "relation NOT IN ('retry', 'mirror') AND effect != 'notice'"
VIEWS = {
    "waiting": "waiting",
    "held": "effect IN ('hold', 'released')",
    "deleted": f"remove AND gone AND {_OWN} AND (action != 'hold' OR ruled_by NOT NULL)",
    "all": f"""(waiting OR action != 'leave' OR ruled_by IS NOT NULL OR remove AND {_OWN}
        OR relation = 'mirror' AND sanction != 'none')""",
}


_IN_COLUMNS = (
    "chat",
    "time",
    "origin",
    "action",
    "effect",
    "score",
    "parent",
    "relation",
    "copy_of",
    "appeal",
)
_OUTCOME = tuple(name for name in Outcome._fields if name != "ruler")
_READ = ("id", *_IN_COLUMNS, *_OUTCOME, "details")


def save(db: Store, incident: Incident) -> None:
    post, outcome, reporter = incident.post, incident.outcome, incident.reporter
    details = {name: value for name, value in vars(incident).items() if name not in _IN_COLUMNS}
    del details["id"], details["outcome"]
    details |= {
        "sender": incident.sender._asdict(),
        "parts": [{"post": each.post.stored(), "state": each.state} for each in incident.parts],
        "pasted": incident.pasted and incident.pasted._asdict(),
        "hits": [_without_defaults(hit) for hit in incident.hits],
        "clues": [
            {"kind": clue.kind, "value": clue.value, "weight": round(clue.weight, 1)}
            for clue in incident.clues
        ],
        "lesson": incident.lesson and incident.lesson._asdict(),
        "ruler": outcome.ruler,
        "reporter": reporter and reporter._asdict(),
    }
    row = {name: getattr(incident, name) for name in _IN_COLUMNS}
    row |= {name: getattr(outcome, name) for name in _OUTCOME} | {"details": to_json(details)}
    row |= {  # Only to be searched by
        "message": post and post.id,
        "album": post.album if post else "",
        "sender": incident.sender.id,
        "reporter": reporter and reporter.id,
        "gone": incident.is_gone,
        "failed": incident.has_failed,
        "waiting": incident.is_open,
        "suspect": incident.is_suspect,
    }
    if incident.id:
        columns = ", ".join(f"{name} = :{name}" for name in row)
        db.conn.execute(f"UPDATE incidents SET {columns} WHERE id = :id", row | {"id": incident.id})
    else:
        query = f"""INSERT INTO incidents (id, {", ".join(row)})
            VALUES ({fresh_id("incidents")}, :{", :".join(row)})"""
        incident.id = db.conn.execute(query, row).lastrowid or 0


def _without_defaults(hit: Hit) -> Json:
    defaults = Hit._field_defaults
    return {name: value for name, value in hit._asdict().items() if value != defaults.get(name)}


def _load(row: tuple[Any, ...]) -> Incident:
    fields = dict(zip(_READ, row, strict=True))
    fields |= json.loads(fields.pop("details"))
    pasted, lesson, reporter = fields["pasted"], fields["lesson"], fields["reporter"]
    fields |= {
        "outcome": Outcome(**{name: fields.pop(name) for name in Outcome._fields}),
        "sender": Sender(**fields["sender"]),
        "parts": [Part(Post.load(each["post"]), each["state"]) for each in fields["parts"]],
        "pasted": pasted and Pasted(pasted["text"], tuple(pasted["extra"]), pasted["original"]),
        "hits": [Hit(**hit) for hit in fields["hits"]],
        "clues": [Clue.of(**clue) for clue in fields["clues"]],
        "lesson": lesson and Message.of(**lesson),
        "reporter": reporter and Sender(**reporter),
    }
    return Incident(**fields)


def with_hit(db: Store, chat: int, sender: int, kind: str, since: float = 0) -> list[Incident]:
    """The sender's latest on which the bot acted with such a hit, the newest first."""
    hits = "SELECT 1 FROM json_each(details, '$.hits') WHERE json_extract(value, '$.kind') = ?"
    acted = f"action != 'leave' AND time > ? AND EXISTS ({hits})"
    return _against(db, chat, sender, f"{acted} ORDER BY id DESC LIMIT 20", since, kind)


def select(db: Store, condition: str, *values: object) -> list[Incident]:
    query = f"SELECT {', '.join(_READ)} FROM incidents WHERE {condition}"
    return list(map(_load, db.conn.execute(query, values).fetchall()))


def _ids(db: Store, condition: str, *values: object) -> list[int]:
    rows = db.conn.execute(f"SELECT id FROM incidents WHERE {condition}", values)
    return [number for (number,) in rows]


def get(db: Store, incident: int | None) -> Incident | None:
    return next(iter(select(db, "id = ?", incident)), None)


def at(db: Store, chat: int, message: int, album: str) -> Incident | None:
    """The latest incident about a message or its album."""
    span = ALBUM_SPAN if album else 0
    latest = """SELECT max(id) FROM incidents INDEXED BY incidents_by_message
        WHERE chat = ? AND message BETWEEN ? AND ? AND album = ?"""
    found = select(db, f"id = ({latest})", chat, message - span, message + span, album)
    return found[0] if found else None


def about(db: Store, post: Post) -> Incident | None:
    return at(db, post.chat, post.id, post.album)


def _against(db: Store, chat: int, sender: int, condition: str, *values: object) -> list[Incident]:
    # The plus keeps SQLite off the indexes by chat, which would scan the whole group.
    return select(db, f"sender = ? AND +chat = ? AND {condition}", sender, chat, *values)


def _has_any(db: Store, chat: int, sender: int, condition: str) -> bool:
    return bool(_ids(db, f"sender = ? AND +chat = ? AND ({condition}) LIMIT 1", sender, chat))


def count_strikes(db: Store, chat: int, sender: int, now: float) -> int:
    query = "SELECT count(*) FROM incidents WHERE sender = ? AND +chat = ? AND strike AND time > ?"
    return int(db.conn.execute(query, (sender, chat, now - STRIKE_SECONDS)).fetchone()[0])


def owed_sanction(db: Store, chat: int, sender: int, now: float) -> tuple[Sanction, float]:
    """The heaviest sanction that any of a sender's incidents calls for, and when it ends."""
    heaviest = "(sanction = 'ban' OR sanction = 'mute' AND until > ?) ORDER BY sanction, until DESC"
    found = _against(db, chat, sender, f"{heaviest} LIMIT 1", now)
    return (found[0].outcome.sanction, found[0].outcome.until) if found else ("none", 0)


def with_sanctions(db: Store, chat: int, sender: int) -> list[Incident]:
    return _against(db, chat, sender, "(sanction != 'none' OR sweep OR failed)")


def singled_out(db: Store, chat: int, sender: int) -> list[int]:
    """The ids of the sender's, the newest first, without mere bans and what was only swept."""
    theirs = f"""sender = ? AND +chat = ? AND {VIEWS["all"]}
        AND (action != 'leave' OR json_extract(details, '$.parts[0].post.voice') != 'notice'
            AND (relation != 'sweep' OR ruled_by NOT NULL OR reporter NOT NULL))"""
    return _ids(db, f"{theirs} ORDER BY id DESC", sender, chat)


def ruled_spam(db: Store, chat: int, sender: int) -> list[Incident]:
    return _against(db, chat, sender, "label = 'spam' ORDER BY id")


def has_spammed(db: Store, chat: int, sender: int) -> bool:
    """By an admin's word on their message, or on one that they copied."""
    return _has_any(db, chat, sender, "sweep OR label = 'spam' OR remove AND copy_of NOT NULL")


def removed_since(db: Store, chat: int, sender: int, action: Action, time: float) -> list[Incident]:
    """The sender's messages that the bot removed that way, and no admin has ruled on."""
    own = "action = ? AND remove AND ruled_by IS NULL AND time > ?"
    found = _against(db, chat, sender, f"{own} ORDER BY id LIMIT 100", action, time)
    return [each for each in found if not each.is_lost]


def is_condemned(db: Store, chat: int, sender: int) -> bool:
    return _has_any(db, chat, sender, "sweep OR label = 'spam'")


def was_cleared(db: Store, chat: int, sender: int) -> bool:
    return _has_any(db, chat, sender, "label = 'ham'")


def has_forfeited(db: Store, chat: int, sender: int) -> bool:
    return _has_any(db, chat, sender, "sweep OR sanction = 'ban'")


def reposted_as(db: Store, chat: int, message: int, since: float) -> Incident | None:
    recent = """SELECT id FROM incidents INDEXED BY incidents_by_time
        WHERE chat = ? AND time > ? AND NOT remove"""
    its = "EXISTS (SELECT 1 FROM json_each(details, '$.reposts') WHERE value = ?)"
    return next(iter(select(db, f"id IN ({recent}) AND {its}", chat, since, message)), None)


class Child(NamedTuple):
    id: int
    sender: int
    relation: Relation
    is_referred: bool


def children(db: Store, parent: int) -> list[Child]:
    """Those that still follow it, in messages of their own."""
    query = """SELECT id, sender, relation, json_extract(details, '$.is_referred') FROM incidents
        WHERE parent = ? AND ruled_by IS NULL AND relation != 'mirror'"""
    return list(map(Child._make, db.conn.execute(query, (parent,))))


def senders_of(db: Store, numbers: list[int]) -> dict[int, int]:
    """By incident, in that order, of those that are still there."""
    query = """SELECT incidents.id, sender FROM json_each(?) AS number
        CROSS JOIN incidents ON incidents.id = number.value"""
    return dict(db.conn.execute(query, (json.dumps(numbers),)))


def count_along(db: Store, parent: int) -> tuple[int, int]:
    """The messages that go with it, in any group: those gone, and those not yet.

    A join notice is waited for, but is no message.
    """
    query = """SELECT coalesce(sum(json_array_length(details, '$.parts')) FILTER (
                WHERE gone AND json_extract(details, '$.parts[0].post.voice') != 'notice'), 0),
            count(*) FILTER (WHERE NOT gone AND NOT failed)
        FROM incidents WHERE remove AND relation NOT IN ('retry', 'mirror')
        AND parent IN (SELECT ?1
            UNION ALL SELECT id FROM incidents WHERE parent = ?1 AND relation = 'mirror')"""
    gone, left = db.conn.execute(query, (parent,)).fetchone()
    return gone, left


def with_text(db: Store, chat: int, text: str) -> list[Incident]:
    recent = "SELECT id FROM incidents WHERE chat = ? ORDER BY time DESC LIMIT 2000"
    same = "json_extract(details, '$.parts[0].post.text') = ?"
    return select(db, f"id IN ({recent}) AND {same}", chat, text)


def in_review_order(db: Store, chat: int, limit: int) -> list[int]:
    """Ids. Those that wait come first, and the newest first."""
    order = "ORDER BY waiting DESC, time DESC, id DESC"
    return _ids(db, f"chat = ? AND {VIEWS['all']} {order} LIMIT ?", chat, limit)


def removed_as_copies(db: Store, digest: bytes) -> dict[int, int]:
    """Their groups, by id. Not those that are about to come back with their parent."""
    query = """SELECT id, chat FROM incidents AS this
        WHERE copy_of = ? AND remove AND ruled_by IS NULL
        AND NOT EXISTS (SELECT 1 FROM incidents WHERE id = this.parent AND NOT sweep) ORDER BY id"""
    return dict(db.conn.execute(query, (digest,)))


def redirect_copies(db: Store, chat: int, old: bytes, new: bytes) -> None:
    statement = "UPDATE incidents SET copy_of = ? WHERE copy_of = ? AND +chat = ?"
    db.conn.execute(statement, (new, old, chat))


def with_failures(db: Store, chat: int) -> list[int]:
    return _ids(db, "chat = ? AND failed", chat)


def in_group(db: Store, chat: int) -> list[Incident]:
    return select(db, "chat = ?", chat)


def reported_or_ruled_by(db: Store, person: int) -> list[Incident]:
    return select(db, "? IN (reporter, ruled_by)", person)


def count_referred(db: Store, chat: int) -> int:
    held = "waiting AND action = 'hold' AND remove AND ruled_by IS NULL"
    query = f"SELECT count(*) FROM incidents WHERE chat = ? AND {held}"
    return int(db.conn.execute(query, (chat,)).fetchone()[0])


def deleted_spam(db: Store, chat: int, among: list[int]) -> list[int]:
    """The latest for each sender, of those that nobody has decided.

    Members who are settled or banned are left out, and so are those who only have a bad name.
    """
    query = """SELECT max(id) FROM incidents WHERE id IN (SELECT value FROM json_each(?2))
        AND action = 'delete' AND remove AND ruled_by IS NULL
        AND json_extract(details, '$.parts[0].post.voice') != 'notice'
        AND sender NOT IN (SELECT id FROM members WHERE chat = ?1 AND id = sender
            AND (is_settled OR trust = 'given' OR members.sanction = 'ban'))
        GROUP BY sender"""
    return [number for (number,) in db.conn.execute(query, (chat, json.dumps(among)))]


def acted_on(db: Store, chat: int, sender: int, since: float) -> list[Incident]:
    return _against(
        db, chat, sender, "action != 'leave' AND time > ? ORDER BY id DESC LIMIT 20", since
    )
