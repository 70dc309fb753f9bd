"""What each admin changed, newest last, so that /undo can take it back."""

import json
import zlib
from typing import Literal, NamedTuple

from chatsieve.botapi.post import Json, to_json
from chatsieve.store.connection import Store
from chatsieve.store.incidents import Outcome

Kind = Literal["ruling", "trust", "rule", "setting", "sharing", "label", "raid"]


class Entry(NamedTuple):
    id: int
    chat: int
    kind: Kind
    change: Json


def add(db: Store, chat: int, admin: int, now: float, kind: Kind, change: Json) -> None:
    query = "INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?)"
    db.conn.execute(query, (chat, admin, now, kind, to_json(change)))


def last(db: Store, admin: int, chat: int | None) -> Entry | None:
    """In one group, or in any."""
    row = db.conn.execute(
        """SELECT id, chat, kind, change FROM history
        WHERE admin = ? AND chat = coalesce(?, chat) ORDER BY id DESC LIMIT 1""",
        (admin, chat),
    ).fetchone()
    return Entry(row[0], row[1], row[2], json.loads(row[3])) if row else None


def has_settings(db: Store, chat: int) -> bool:
    query = "SELECT 1 FROM history WHERE chat = ? AND kind = 'setting'"
    return db.conn.execute(query, (chat,)).fetchone() is not None


def stamp(entry: Entry) -> int:
    """Tells it from a later entry, which may be given the same id."""
    return zlib.crc32(to_json(entry).encode())


def remove(db: Store, entry: Entry) -> None:
    db.conn.execute("DELETE FROM history WHERE id = ?", (entry.id,))


class Step(NamedTuple):
    """One incident's part in a ruling."""

    incident: int
    before: Outcome
    after: Outcome

    def stored(self) -> Json:
        return {
            "incident": self.incident,
            "before": self.before._asdict(),
            "after": self.after._asdict(),
        }

    @classmethod
    def load(cls, fields: Json) -> "Step":
        return cls(fields["incident"], Outcome(**fields["before"]), Outcome(**fields["after"]))
