"""The people whom the bot has heard of, from every table that names them."""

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
    # Once a message has stood for a day, the name is the one that it was sent with.
    f"SELECT time - stood * {DAY}, id AS person, name, username FROM arrivals",
    f"SELECT seen, {_sender_in('post', '$')} FROM messages",
)
_EVERY = (*_PRESENT, f"SELECT time, {_sender_in('details', '$.parts[0].post')} FROM incidents")


def _heard(sources: tuple[str, ...], chats: list[int], only: int | None = None) -> str:
    listed = ", ".join(f"{chat:d}" for chat in chats)
    condition = f"chat IN ({listed})" + ("" if only is None else f" AND person = {only:d}")
    rows = " UNION ALL ".join(f"{each} WHERE {condition}" for each in sources)
    return f"WITH heard (time, id, name, username) AS ({rows})"


def _gather(db: Store, heard: str) -> list[Sender]:
    """The most recently heard first, each by their latest name."""
    query = f"""{heard} SELECT id, name, username FROM heard
        GROUP BY id, name, username ORDER BY max(time), id DESC"""
    people: dict[int, Sender] = {}
    for person, name, username in db.conn.execute(query):
        known = people.pop(person, None) or Sender(person, "")
        if name and name != str(person):  # A raid's incident has the id in place of a name.
            known = Sender(person, name, known.username if username is None else username)
        people[person] = known
    return [each for each in reversed(people.values()) if not each.is_placeholder]


def find(db: Store, chats: list[int], who: int | str) -> Sender | None:
    """By id or username, if they have a name. A bot can ask Telegram about no username.

    One can change hands, so it names whoever was last heard with it.
    """
    if isinstance(who, int):
        return next((each for each in _gather(db, _heard(_EVERY, chats, who)) if each.name), None)
    query = f"""{_heard(_EVERY, chats)} SELECT id, name, username FROM heard
        WHERE username = ? COLLATE NOCASE ORDER BY time DESC, id DESC LIMIT 1"""
    row = db.conn.execute(query, (who,)).fetchone()
    return Sender(*row) if row else None


def listed(db: Store, chat: int, sought: Sought, limit: int, skip: int) -> list[Sender]:
    """Someone known only from an incident has to be searched for. Reads the whole group."""
    people = _gather(db, _heard(_EVERY if sought.words else _PRESENT, [chat]))
    page = islice(filter(sought.matches, people), skip, skip + limit)
    return [each if each.name else find(db, [chat], each.id) or each for each in page]


def note(db: Store, chat: int, who: Sender, now: float) -> None:
    """Keep their name for as long as their arrival."""
    db.conn.execute(
        """INSERT INTO arrivals (chat, id, name, username, time) VALUES (?, ?, ?3, ?4, ?)
        ON CONFLICT DO UPDATE SET name = ?3, username = ?4 WHERE (name, username) != (?3, ?4)""",
        (chat, who.id, who.name, who.username, now),
    )
