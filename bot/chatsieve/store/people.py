"""Finding someone by id or username. A bot can look up neither, so only among those it heard."""

from chatsieve.botapi.post import Sender
from chatsieve.store.connection import Store


def _of(column: str, path: str) -> str:
    return ", ".join(f"json_extract({column}, '{path}.{each}')" for each in ("name", "username"))


_HEARD = f"""WITH heard (id, name, username, time) AS (
    SELECT id, name, username, time - 86400 FROM arrivals WHERE chat = ?1 AND name != ''
    UNION ALL SELECT sender, {_of("post", "$.sender")}, date FROM messages WHERE chat = ?1
    UNION ALL SELECT sender, {_of("details", "$.parts[0].post.sender")}, time
        FROM incidents WHERE chat = ?1
)"""


def find(db: Store, chats: list[int], who: int | str) -> Sender | None:
    """A username can change hands, so it names whoever was last heard with it."""
    condition = "id = ?2" if isinstance(who, int) else "username = ?2 COLLATE NOCASE"
    query = f"{_HEARD} SELECT time, id, name, username FROM heard WHERE {condition}"
    found = [row for chat in chats for row in db.conn.execute(query, (chat, who))]
    return Sender(*max(found)[1:]) if found else None
