"""The trust and rules that each import added, so that taking it back takes them too."""

from chatsieve.store.connection import Store


def add(
    db: Store, number: int, chat: int, *, member: int | None = None, rule: str | None = None
) -> None:
    db.conn.execute("INSERT INTO additions VALUES (?, ?, ?, ?)", (number, chat, member, rule))


def take_back(db: Store, number: int) -> None:
    """A /untrust or /allow given since then stays."""
    for statement in (
        """DELETE FROM rules WHERE kind = 'block'
        AND (chat, key) IN (SELECT chat, rule FROM additions WHERE import = ?)""",
        """UPDATE members SET trust = NULL WHERE trust != 'denied' AND NOT trusted_since
        AND (chat, id) IN (SELECT chat, member FROM additions WHERE import = ?)""",
        "DELETE FROM additions WHERE import = ?",
    ):
        db.conn.execute(statement, (number,))
