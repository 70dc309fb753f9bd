"""Finding incidents and people by what an admin typed or chose."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, Self

from chatsieve.store import incidents
from chatsieve.store.connection import Store
from chatsieve.store.incidents import VIEWS
from chatsieve.store.messages import DAY
from chatsieve.telegram.post import Sender, merged
from chatsieve_model.engine import searchable

MOST_WORDS = 10

# The column, and whether its highest value comes first
ORDERS = {"newest": ("time", True), "lowest": ("score", False), "highest": ("score", True)}


class SearchWords(NamedTuple):
    words: tuple[str, ...] = ()

    @classmethod
    def of(cls, typed: str) -> Self:
        return cls(tuple(searchable(typed).split()[:MOST_WORDS]))

    def matches(self, who: Sender, text: str = "") -> bool:
        """Each word must be their id, or be in their name, their @username or the text."""
        known = searchable(f"{who.signature} {text}")
        return all(word in known or word == str(who.id) for word in self.words)


class Selection(NamedTuple):
    chats: tuple[int, ...]
    view: str = "waiting"
    order: str = "newest"
    undecided: bool = False
    since: float = 0
    until: float = math.inf
    sought: SearchWords = SearchWords()


def _condition(selection: Selection) -> str:
    chats = ", ".join(f"{chat:d}" for chat in selection.chats)
    undecided = "AND ruled_by IS NULL" if selection.undecided else ""
    return f"chat IN ({chats}) AND time >= ?1 AND time < ?2 AND {VIEWS[selection.view]} {undecided}"


def count_waiting(db: Store, *chats: int) -> int:
    query = f"SELECT count(*) FROM incidents WHERE {_condition(Selection(chats))}"
    return int(db.conn.execute(query, (0, math.inf)).fetchone()[0])


def page(db: Store, selection: Selection, limit: int, after: int = 0) -> list[int]:
    """The ids of those that follow the incident `after`, so deciding one page shifts no other.

    A search may read every incident of those groups.
    """
    column, descending = ORDERS[selection.order]
    way, beyond = ("DESC", "<") if descending else ("ASC", ">")
    last = f"SELECT {column}, id FROM incidents WHERE id = {after:d}"
    following = f"AND ({column}, id) {beyond} ({last})" if after else ""
    query = f"""SELECT id FROM incidents WHERE {_condition(selection)} {following}
        ORDER BY {column} {way}, id {way} LIMIT {-1 if selection.sought.words else limit:d}"""
    rows = db.conn.execute(query, (selection.since, selection.until)).fetchall()
    found = (number for (number,) in rows)
    return list(islice(_matching(db, found, selection.sought), limit))


def _matching(db: Store, numbers: Iterator[int], sought: SearchWords) -> Iterator[int]:
    if not sought.words:
        yield from numbers
        return
    for incident in filter(None, (incidents.get(db, number) for number in numbers)):
        if sought.matches(
            incident.sender, f"{merged(incident.contents).text} {incident.media_text}"
        ):
            yield incident.id


def _sender_in(column: str) -> str:
    fields = (f"json_extract({column}, '$.sender.{each}')" for each in ("name", "username"))
    return f"sender AS person, {', '.join(fields)}"


# Each gives a time, an id, a name and a username.
_PRESENT = (
    # Once a message has stood for a day, the name is the one that it was sent with.
    f"""SELECT max(last_day * {DAY}, time - (messages > 0) * {DAY}), id AS person, name, username
    FROM members""",
    f"SELECT seen, {_sender_in('post')} FROM messages",
)
_EVERY = (*_PRESENT, f"SELECT time, {_sender_in('details')} FROM incidents")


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
        if name and name != str(person):  # The id stands in for a name that was never heard.
            known = Sender(person, name, username)
        people[person] = known
    return [each for each in reversed(people.values()) if not each.is_placeholder]


def find_person(db: Store, chats: list[int], who: int | str) -> Sender | None:
    """By id or username, if they have a name. A bot can ask Telegram about no username.

    One can change hands, so it names whoever was last heard with it.
    """
    if isinstance(who, int):
        return next((each for each in _gather(db, _heard(_EVERY, chats, who)) if each.name), None)
    query = f"""{_heard(_EVERY, chats)} SELECT id, name, username FROM heard
        WHERE username = ? COLLATE NOCASE ORDER BY time DESC, id DESC LIMIT 1"""
    row = db.conn.execute(query, (who,)).fetchone()
    return Sender(*row) if row else None


def list_people(db: Store, chat: int, sought: SearchWords, limit: int, skip: int) -> list[Sender]:
    """Someone known only from an incident has to be searched for. Reads the whole group."""
    people = _gather(db, _heard(_EVERY if sought.words else _PRESENT, [chat]))
    page = islice(filter(sought.matches, people), skip, skip + limit)
    return [each if each.name else find_person(db, [chat], each.id) or each for each in page]
