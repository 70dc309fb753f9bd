"""Questions about the messages that wait in `tasks` for one chat."""

from chatsieve.store.connection import Store

_TO_CHAT = "lane = 'send' AND chat = ?"
_REPLY = f"{_TO_CHAT} AND kind IN ('say', 'asked card')"


def count(db: Store, chat: int, after_id: int = 0) -> int:
    query = f"SELECT count(*) FROM tasks WHERE {_REPLY} AND id > ?"
    return int(db.conn.execute(query, (chat, after_id)).fetchone()[0])


def drop(db: Store, chat: int, after_id: int) -> None:
    db.conn.execute(f"DELETE FROM tasks WHERE {_REPLY} AND id > ?", (chat, after_id))


def drop_all(db: Store, chat: int) -> None:
    """Also those that nobody asked for."""
    db.conn.execute(f"DELETE FROM tasks WHERE {_TO_CHAT} AND {db.ours}", (chat,))


def has_farewell(db: Store, chat: int) -> bool:
    query = f"""SELECT 1 FROM tasks
        WHERE {_REPLY} AND {db.ours} AND json_extract(payload, '$.is_farewell')"""
    return db.conn.execute(query, (chat,)).fetchone() is not None
