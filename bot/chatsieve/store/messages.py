"""Recent messages. Telegram keeps no history for bots, so albums, sweeps and trust need these."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from chatsieve.store import groups
from chatsieve.store.connection import Store
from chatsieve.telegram.post import Json, Post, to_json

DAY = 86_400
ALBUM_SPAN = 100  # An album's parts have ids this close to each other.
MOST_SWEPT = 1_000
COUNTED_PER_EFFORT = 500


class Seen(NamedTuple):
    post: Post
    trusted: bool


def _select(db: Store, chat: int, condition: str, *values: object) -> list[Seen]:
    query = f"SELECT post, trusted FROM messages WHERE chat = ? AND {condition}"
    rows = db.conn.execute(query, (chat, *values))
    return [Seen(Post.load(json.loads(post)), trusted) for post, trusted in rows]


def add(db: Store, post: Post, now: float, *, trusted: bool, waiting: bool) -> None:
    """Store a message. An edit replaces the text, and keeps the standing of the first version."""
    row = (post.chat, post.id, post.sender.id, min(post.date, int(now)), now, post.album)
    db.conn.execute(
        """INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET post = excluded.post, size = excluded.size""",
        (*row, len(post.text), trusted, waiting, to_json(post.stored())),
    )


def count(db: Store, chat: int, now: float) -> None:
    db.conn.execute(
        "INSERT INTO traffic VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET messages = messages + 1",
        (chat, int(now // DAY)),
    )


def counted_since(db: Store, time: float) -> dict[int, int]:
    query = "SELECT chat, sum(messages) FROM traffic WHERE day >= ? GROUP BY chat"
    return dict(db.conn.execute(query, (time // DAY,)).fetchall())


def find(db: Store, chat: int, message: int) -> Seen | None:
    return next(iter(_select(db, chat, "id = ?", message)), None)


def length(db: Store, chat: int, message: int) -> int:
    """Of its text, or 0 if it is not stored."""
    query = "SELECT total(size) FROM messages WHERE chat = ? AND id = ?"
    return int(db.conn.execute(query, (chat, message)).fetchone()[0])


def with_album(db: Store, post: Post) -> list[Post]:
    """The post, with the other parts of its album if it has any, in order."""
    if not post.album:
        return [post]
    near = (post.id - ALBUM_SPAN, post.id + ALBUM_SPAN)
    found = _select(db, post.chat, "id BETWEEN ? AND ? AND album = ?", *near, post.album)
    parts = {seen.post.id: seen.post for seen in found} | {post.id: post}
    return [parts[number] for number in sorted(parts)]


def sent_by(db: Store, chat: int, sender: int) -> list[Post]:
    found = _select(db, chat, "sender = ? AND id > 0 ORDER BY id DESC LIMIT ?", sender, MOST_SWEPT)
    return [seen.post for seen in reversed(found)]


def ids_sent_by(db: Store, chat: int, sender: int) -> list[int]:
    """As `sent_by`, without reading them."""
    query = "SELECT id FROM messages WHERE chat = ? AND sender = ? AND id > 0 ORDER BY id DESC"
    rows = db.conn.execute(f"{query} LIMIT {MOST_SWEPT}", (chat, sender))
    return sorted(number for (number,) in rows)


def count_since(db: Store, post: Post, date: int) -> int:
    """The sender's other messages while untrusted. It is asked of each, so it reads no row."""
    query = """SELECT count(*) FROM messages
        WHERE chat = ? AND sender = ? AND date BETWEEN ? AND ? AND NOT trusted"""
    return int(db.conn.execute(query, (post.chat, post.sender.id, date, post.date)).fetchone()[0])


def count_untrusted(db: Store, chat: int, sender: int) -> int:
    """Without join notices."""
    query = """SELECT count(*) FROM messages WHERE chat = ? AND sender = ? AND NOT trusted
        AND json_extract(post, '$.voice') != 'notice'"""
    return int(db.conn.execute(query, (chat, sender)).fetchone()[0])


def count_unmatured(db: Store, post: Post, date: float, *, trusted: bool) -> int:
    """The sender's since then. Only the untrusted have an index, and a raid is made of them."""
    query = f"""SELECT count(*) FROM messages WHERE chat = ? AND sender = ? AND date > ?
        AND json_extract(post, '$.voice') != 'notice' {"" if trusted else "AND NOT trusted"}"""
    counted = int(db.conn.execute(query, (post.chat, post.sender.id, date)).fetchone()[0])
    db.effort += counted / COUNTED_PER_EFFORT
    return counted


def untrusted_since(db: Store, chat: int, sender: int, date: float, limit: int) -> list[Post]:
    """Oldest first."""
    theirs = "sender = ? AND date >= ? AND NOT trusted ORDER BY date DESC, id DESC LIMIT ?"
    return [seen.post for seen in reversed(_select(db, chat, theirs, sender, date, limit))]


def of_its_length(db: Store, post: Post, date: int, limit: int) -> list[Post]:
    """The sender's earlier messages since then, while untrusted. Oldest first."""
    size = len(post.text)
    condition = """sender = ? AND date >= ? AND NOT trusted AND +id < ? AND abs(size - ?) <= ?
        ORDER BY date DESC, id DESC LIMIT ?"""
    values = (post.sender.id, date, post.id, size, size // 10, limit)
    return [seen.post for seen in reversed(_select(db, post.chat, condition, *values))]


def around(db: Store, post: Post, date: int, span: int, *, unknown_are_new: bool) -> list[Post]:
    """Messages of about its length, within `span` ids of it, from others who may be newcomers."""
    size = len(post.text)
    condition = """id BETWEEN ? AND ? AND +date >= ? AND NOT trusted AND sender != ?
        AND size BETWEEN ? AND ? AND (sender < 0 OR coalesce((
            SELECT NOT is_settled AND (?8 OR joined OR is_outsider)
            FROM members AS known WHERE known.chat = messages.chat AND known.id = sender
        ), ?8))"""
    values = (post.id - span, post.id + span, date, post.sender.id, size * 3 // 4, size * 4 // 3)
    return [seen.post for seen in _select(db, post.chat, condition, *values, unknown_are_new)]


def has_unchallenged(db: Store, chat: int, sender: int) -> bool:
    """Whether an untrusted sender has a recent message that nobody has challenged."""
    return bool(_select(db, chat, "sender = ? AND NOT trusted AND +waiting LIMIT 1", sender))


def unchallenged(db: Store, chat: int, limit: int) -> list[Post]:
    return [seen.post for seen in _select(db, chat, "waiting ORDER BY date DESC LIMIT ?", limit)]


def resembling(db: Store, chat: int, size: int, files: list[str]) -> list[Post]:
    """Candidates for near-copies: messages of about that length, or with one of those files."""
    found = _select(
        db,
        chat,
        """id > 0 AND (size BETWEEN ? AND ? OR EXISTS (
            SELECT 1 FROM json_each(?) WHERE instr(post, value)
        )) ORDER BY id DESC LIMIT ?""",
        *(size // 2, 2 * size + 20 if size else -1, json.dumps(files), MOST_SWEPT),
    )
    return [seen.post for seen in reversed(found)]


def waiting(db: Store, chat: int, before: float, limit: int) -> list[Seen]:
    return _select(db, chat, "waiting AND date <= ? ORDER BY date, rowid LIMIT ?", before, limit)


def chats_waiting(db: Store, before: float) -> list[int]:
    query = "SELECT DISTINCT chat FROM messages WHERE waiting AND date <= ?"
    return [chat for (chat,) in db.conn.execute(query, (before,))]


def has_waiting(db: Store, chat: int, sender: int, before: float) -> bool:
    query = "SELECT 1 FROM messages WHERE waiting AND chat = ? AND date <= ? AND sender = ?"
    return db.conn.execute(query, (chat, before, sender)).fetchone() is not None


def stop_waiting(db: Store, post: Post) -> None:
    query = "UPDATE messages SET waiting = 0 WHERE chat = ? AND id = ?"
    db.conn.execute(query, (post.chat, post.id))


def stop_waiting_for(db: Store, chat: int, sender: int) -> None:
    query = "UPDATE messages SET waiting = 0 WHERE waiting AND chat = ? AND sender = ?"
    db.conn.execute(query, (chat, sender))


def any_said(db: Store, chat: int, keys: list[int]) -> bool:
    query = "SELECT 1 FROM json_each(?) AS k CROSS JOIN sayings ON chat = ? AND sayings.key = value"
    return db.conn.execute(query, (json.dumps(keys), chat)).fetchone() is not None


def add_sayings(db: Store, chat: int, keys: Iterable[int], day: int) -> None:
    rows = [(chat, key, day) for key in keys]
    db.conn.executemany("INSERT OR IGNORE INTO sayings VALUES (?, ?, ?)", rows)


def remove(db: Store, chat: int, message: int) -> None:
    db.conn.execute("DELETE FROM messages WHERE chat = ? AND id = ?", (chat, message))


def disown_ids(db: Store, old: int, new: int) -> None:
    """Message ids start again in a supergroup, so the old ones turn negative and name nothing."""
    statement = "UPDATE messages SET id = -id, post = json_set(post, '$.chat', ?, '$.id', -id)"
    db.conn.execute(f"{statement} WHERE chat = ?", (new, old))


def add_authorship(db: Store, post: Post, keys: list[int]) -> None:
    """Each key stays with whoever posted it first."""
    db.conn.executemany(
        """INSERT INTO authors VALUES (?, ?, ?3, ?4)
        ON CONFLICT DO UPDATE SET sender = ?3, date = ?4 WHERE date > ?4""",
        [(post.chat, key, post.sender.id, post.worded) for key in keys],
    )


def count_authored(db: Store, chat: int, sender: int, keys: list[int]) -> int:
    """How many of the keys are theirs."""
    query = """SELECT count(*) FROM authors
        WHERE chat = ? AND sender = ? AND key IN (SELECT value FROM json_each(?))"""
    return int(db.conn.execute(query, (chat, sender, json.dumps(keys))).fetchone()[0])


def beside(db: Store, post: Post) -> Json:
    """The parameters for its topic, or for the comments under its channel post."""
    if post.topic:
        return {"message_thread_id": post.topic}
    opener = post.original.get("thread")
    # Any chain of replies is a thread too, but answering a member's opener would quote it.
    if opener and groups.current(db, post.chat).linked_channel and not find(db, post.chat, opener):
        return {"reply_parameters": {"message_id": opener, "allow_sending_without_reply": True}}
    return {}
