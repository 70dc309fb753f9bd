"""The scores of a group's latest messages, without their text."""

from chatsieve.store.connection import Store


def add(db: Store, chat: int, sender: int, now: float, excess: float) -> int:
    """Returns its number in the group."""
    last = "SELECT coalesce(max(number), 0) FROM samples WHERE chat = ?"
    number: int = db.conn.execute(last, (chat,)).fetchone()[0] + 1
    row = (chat, number, sender, int(now), excess)
    db.conn.execute("INSERT INTO samples VALUES (?, ?, ?, ?, ?)", row)
    return number


def drop_up_to(db: Store, chat: int, number: int) -> None:
    db.conn.execute("DELETE FROM samples WHERE chat = ? AND number <= ?", (chat, number))


def of_the_blameless(db: Store, chat: int) -> list[tuple[int, float]]:
    """Senders and scores, newest first, without raids and those who proved to be spammers."""
    query = """SELECT sender, excess FROM samples WHERE chat = ?1
        AND sender NOT IN (
            SELECT sender FROM incidents WHERE chat = ?1 AND (label = 'spam' OR sanction = 'ban'))
        AND NOT EXISTS (SELECT 1 FROM raids WHERE chat = ?1 AND NOT stopped
            AND samples.time BETWEEN start AND until)
        ORDER BY number DESC"""
    return db.conn.execute(query, (chat,)).fetchall()


def count(db: Store, chat: int) -> int:
    return int(
        db.conn.execute("SELECT count(*) FROM samples WHERE chat = ?", (chat,)).fetchone()[0]
    )
