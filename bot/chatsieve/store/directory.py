"""The people whom the bot has heard of in a group, gathered from every table that names them."""

from itertools import islice

from chatsieve.botapi.post import Sender
from chatsieve.store.connection import Store
from chatsieve.store.messages import DAY
from chatsieve.store.sought import Sought


def _sender_in(column: str, path: str) -> str:
    fields = (f"json_extract({column}, '{path}.sender.{each}')" for each in ("name", "username"))
    return f"sender AS person, {', '.join(fields)}"


# Each gives a time, an id, a name, and a username or NULL if that table keeps none.
_PRESENT = (
    f"SELECT last_day * {DAY}, id AS person, name, NULL FROM members",
    "SELECT time, id AS person, name, username FROM arrivals",
    f"SELECT max(seen), {_sender_in('post', '$')} FROM messages",
)
_REMOVED = f"SELECT max(time), {_sender_in('details', '$.parts[0].post')} FROM incidents"


def _gather(db: Store, sources: tuple[str, ...], condition: str, *values: int) -> list[Sender]:
    """The most recently heard first, each by their latest name."""
    query = " UNION ALL ".join(f"{each} WHERE {condition} GROUP BY person" for each in sources)
    people: dict[int, Sender] = {}
    for _, person, name, username in db.conn.execute(f"{query} ORDER BY 1, 2 DESC", values):
        known = people.pop(person, None) or Sender(person, "")
        if name and name != str(person):  # A raid's incident has the id in place of a name.
            known = Sender(person, name, known.username if username is None else username)
        people[person] = known
    return [each for each in reversed(people.values()) if not each.is_placeholder]


def find(db: Store, chat: int, person: int) -> Sender | None:
    found = _gather(db, (*_PRESENT, _REMOVED), "chat = ?1 AND person = ?2", chat, person)
    return found[0] if found else None


def listed(db: Store, chat: int, sought: Sought, limit: int, skip: int) -> list[Sender]:
    """Someone known only from an incident has to be searched for. Reads the whole group."""
    people = _gather(db, (*_PRESENT, _REMOVED) if sought.words else _PRESENT, "chat = ?1", chat)
    page = islice(filter(sought.matches, people), skip, skip + limit)
    return [each if each.name else find(db, chat, each.id) or each for each in page]


def note(db: Store, chat: int, who: Sender, now: float) -> None:
    """Keep their name for as long as their arrival."""
    db.conn.execute(
        """INSERT INTO arrivals (chat, id, name, username, time) VALUES (?, ?, ?3, ?4, ?)
        ON CONFLICT DO UPDATE SET name = ?3, username = ?4 WHERE (name, username) != (?3, ?4)""",
        (chat, *who, now),
    )
