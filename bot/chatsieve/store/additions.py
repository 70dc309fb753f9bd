"""The trust and rules that each import added, so that taking it back takes them too."""

from chatsieve.store.connection import Store


def add(
    db: Store, number: int, chat: int, *, member: int | None = None, rule: str | None = None
) -> None:
    db.conn.execute("INSERT INTO additions VALUES (?, ?, ?, ?)", (number, chat, member, rule))


def of(db: Store, chat: int) -> set[int | str]:
    """The members' ids and the rules' keys that imports have added to a group."""
    query = "SELECT coalesce(member, rule) FROM additions WHERE chat = ?"
    return {added for (added,) in db.conn.execute(query, (chat,))}


def take_back(db: Store, number: int) -> None:
    """What another import has too stays, as does a /untrust or /allow given since."""

    def its_own(column: str) -> str:
        added = f"SELECT chat, {column} FROM additions WHERE import"
        return f"{added} = ?1 EXCEPT {added} != ?1"

    for statement in (
        f"DELETE FROM rules WHERE kind = 'block' AND (chat, key) IN ({its_own('rule')})",
        f"""UPDATE members SET trust = NULL WHERE trust != 'denied' AND NOT trusted_since
        AND (chat, id) IN ({its_own("member")})""",
        "DELETE FROM additions WHERE import = ?1",
    ):
        db.conn.execute(statement, (number,))
