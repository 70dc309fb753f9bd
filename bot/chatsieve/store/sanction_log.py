"""Each ban, mute and lifting: who asked for it and why, and what Telegram answered.

A record outlasts its incident, as a ban does, so it holds none of the message's text.
"""

import json
from typing import Literal, NamedTuple

from chatsieve.store.connection import Store
from chatsieve.store.groups import Admin
from chatsieve.telegram.post import Sender

# To kick is to remove with no ban, as in a basic group. Only an admin restricts short of a mute.
Measure = Literal["ban", "kick", "mute", "restrict", "lift"]
Cause = Literal[
    "bot",  # Its own judgement
    "spam",
    "ham",
    "freed",  # The label that it rested on is gone.
    "order",  # /ban or /unban
    "undo",
    "linked",
    "hand",  # In Telegram's own menus
    "other bot",
    "host",  # The application that the filter is attached to
    "unknown",
]
# After the first four come the reasons for which Telegram was never asked.
Answer = Literal[
    "waiting",
    "done",
    "already",
    "refused",
    "withdrawn",
    "outweighed",
    "by hand",
    "needless",
    "trusted",
    "setting",
    "no right",
]


class Record(NamedTuple):
    """A row of the `sanctions` table."""

    chat: int
    person: int
    name: str
    username: str
    time: float
    measure: Measure
    cause: Cause
    answer: Answer = "waiting"
    error: str = ""
    until: float = 0
    admin: int | None = None
    admin_name: str = ""
    hits: str = ""  # Their kinds, a line each
    incident: int | None = None
    entry: int | None = None  # In the history, which then shows it as a part of that
    id: int | None = None

    @property
    def who(self) -> Sender:
        return Sender(self.person, self.name, self.username)

    @property
    def is_confirmed(self) -> bool:
        return self.answer in ("done", "already")


def about(chat: int, who: Sender, now: float, measure: Measure, cause: Cause) -> Record:
    return Record(chat, who.id, who.name, who.username, now, measure, cause)


def add(db: Store, record: Record) -> None:
    marks = ", ".join("?" * len(record))
    db.conn.execute(f"INSERT INTO sanctions VALUES ({marks})", record._replace(id=None))


def settle(db: Store, record: Record) -> None:
    """Store its answer, and the name if that has been learnt since."""
    db.conn.execute(
        """UPDATE sanctions SET answer = :answer, error = :error, measure = :measure, time = :time,
        until = :until, name = :name, username = :username WHERE id = :id AND person = :person""",
        record._asdict(),
    )


def _select(db: Store, condition: str, *values: object) -> list[Record]:
    """A task can expire, or be dropped with a restored backup. Then nothing is waiting."""
    has_task = "EXISTS (SELECT 1 FROM tasks WHERE incident = sanctions.incident)"
    query = f"SELECT *, answer = 'waiting' AND NOT {has_task} FROM sanctions WHERE {condition}"
    return [
        Record(*row)._replace(answer="withdrawn") if is_abandoned else Record(*row)
        for *row, is_abandoned in db.conn.execute(query, values)
    ]


def of_person(db: Store, chat: int, person: int, limit: int = 100) -> list[Record]:
    """The latest first."""
    return _select(db, "person = ? AND +chat = ? ORDER BY id DESC LIMIT ?", person, chat, limit)


def banned(db: Store, chat: int) -> set[int]:
    """Those of whom a ban is the last that is known, whoever made it."""
    query = """SELECT person, measure, max(id) FROM sanctions
        WHERE chat = ? AND answer IN ('done', 'already') GROUP BY person"""
    return {person for person, measure, _ in db.conn.execute(query, (chat,)) if measure == "ban"}


def of_entry(db: Store, entry: int) -> list[Record]:
    return _select(db, "entry = ? ORDER BY id", entry)


def page(db: Store, chat: int, before: int, limit: int) -> list[Record]:
    """Those that are no part of an entry in the history, the latest first.

    Another bot's captcha mutes and frees everyone who joins, so only its bans are among them.
    """
    shown = "+entry IS NULL AND (cause != 'other bot' OR measure IN ('ban', 'kick'))"
    return _select(
        db, f"chat = ? AND id < ? AND {shown} ORDER BY id DESC LIMIT ?", chat, before, limit
    )


def attach(db: Store, entry: int, chat: int, admin: Admin, incidents: list[int]) -> None:
    """Make what the admin has just asked for over these incidents a part of the entry.

    They may have carried another admin's ban to this group, which makes it theirs.
    """
    db.conn.execute(
        """UPDATE sanctions SET entry = ?1, admin = ?2, admin_name = ?3 WHERE id IN (
            SELECT max(id) FROM sanctions WHERE incident IN (SELECT value FROM json_each(?4))
            GROUP BY incident
        ) AND +chat = ?5 AND (admin = ?2 OR cause = 'linked')
        AND answer = 'waiting' AND entry IS NULL""",
        (entry, admin.id, admin.name, json.dumps(incidents), chat),
    )


def newest(db: Store) -> int:
    return db.conn.execute("SELECT max(id) FROM sanctions").fetchone()[0] or 0


def note_undoing(db: Store, after: int, admin: Admin) -> None:
    """Those that this transaction has added since are the admin's, whoever had ruled before."""
    statement = "UPDATE sanctions SET admin = ?, admin_name = ?, cause = 'undo' WHERE id > ?"
    db.conn.execute(statement, (admin.id, admin.name, after))


def unsign(db: Store, admin: int) -> None:
    db.conn.execute("UPDATE sanctions SET admin = 0, admin_name = '…' WHERE admin = ?", (admin,))
