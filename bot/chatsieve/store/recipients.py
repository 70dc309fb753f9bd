"""Who has started the bot, the language of each, and which cards each chat wants."""

from typing import Literal

from chatsieve.store import groups
from chatsieve.store.connection import Store
from chatsieve.store.groups import Group
from chatsieve.wording import languages

Wants = Literal["all", "decisions", "digest", "none"]


def _note(db: Store, chat: int, **fields: object) -> None:
    names = ", ".join(fields)
    db.conn.execute(
        f"""INSERT INTO recipients (chat, bot, {names}) VALUES (?, ?{", ?" * len(fields)})
        ON CONFLICT DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in fields)}""",
        (chat, db.bot, *fields.values()),
    )


def note_language(db: Store, person: int, tag: str | None, now: float) -> None:
    """Telegram often leaves it out, which does not mean that it has changed."""
    if tag:
        _note(db, person, language=languages.closest(tag), time=now)


def language_of(db: Store, chat: int) -> str | None:
    """A log chat has no settings of its own, so it follows a group that it serves."""
    if chat < 0:
        group = groups.current(db, chat)
        return next(iter(groups.logging_to(db, group.chat)), group).language
    query = (
        "SELECT language FROM recipients WHERE chat = ? AND language NOT NULL ORDER BY time DESC"
    )
    row = db.conn.execute(query, (chat,)).fetchone()
    return row[0] if row else None


def wants(db: Store, chat: int) -> Wants:
    query = f"SELECT wants FROM recipients WHERE chat = ? AND wants NOT NULL AND {db.ours}"
    row = db.conn.execute(f"{query} ORDER BY wanted_at DESC", (chat,)).fetchone()
    return row[0] if row else "all"


def choose(db: Store, chat: int, choice: Wants, now: float) -> None:
    _note(db, chat, wants=choice, wanted_at=now)


def wanting(db: Store, choice: Wants, before: float) -> list[tuple[int, float]]:
    """The chats that chose that before then, each with the time at which it did."""
    query = (
        f"SELECT chat, wanted_at FROM recipients WHERE wants = ? AND wanted_at <= ? AND {db.ours}"
    )
    return db.conn.execute(query, (choice, before)).fetchall()


def last_ring(db: Store, chat: int) -> float:
    query = f"SELECT max(rang_at) FROM recipients WHERE chat = ? AND {db.ours}"
    return db.conn.execute(query, (chat,)).fetchone()[0] or 0


def note_ring(db: Store, chat: int, now: float) -> None:
    _note(db, chat, rang_at=now)


def groups_of(db: Store, chat: int) -> list[Group]:
    """Those whose cards go to that chat."""
    theirs = dict.fromkeys((*groups.administered_by(db, chat), *groups.logging_to(db, chat)))
    return [group for group in theirs if chat in destinations(db, group)]


def add_reader(db: Store, user: int) -> None:
    _note(db, user, has_started=True)


def is_reader(db: Store, user: int) -> bool:
    query = f"SELECT 1 FROM recipients WHERE chat = ? AND has_started AND {db.ours}"
    return db.conn.execute(query, (user,)).fetchone() is not None


def destinations(db: Store, group: Group) -> list[int]:
    """Where the group's cards go."""
    # A private log chat serves only while its owner is an admin.
    if group.log_chat and (group.log_chat < 0 or groups.admin(db, group.chat, group.log_chat)):
        return [group.log_chat]
    return [each.id for each in groups.admins(db, group.chat) if is_reader(db, each.id)]


def wants_card(db: Store, chat: int, *, needs_decision: bool) -> bool:
    choice = wants(db, chat)
    return choice == "all" or (choice == "decisions" and needs_decision)


def drop_destination(db: Store, chat: int) -> None:
    db.conn.execute(f"UPDATE recipients SET has_started = 0 WHERE chat = ? AND {db.ours}", (chat,))
    groups.redirect_logs(db, chat, None)
