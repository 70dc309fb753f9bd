"""Finding incidents and people by what an admin typed or chose."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

from chatsieve.store.connection import Store
from chatsieve.store.incidents import VIEWS
from chatsieve.store.messages import DAY
from chatsieve.telegram.post import Json, Sender
from chatsieve_model.engine import search_terms, searchable

# The column, and whether its highest value comes first
ORDERS = {"newest": ("time", True), "lowest": ("score", False), "highest": ("score", True)}


class SearchWords(NamedTuple):
    words: tuple[str, ...] = ()

    @classmethod
    def of(cls, typed: str) -> Self:
        return cls(search_terms(typed))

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
    keywords: SearchWords = SearchWords()


class Found(NamedTuple):
    ids: list[int]
    counts: dict[str, int]  # By view, if the selection is narrowed


def in_chats(chats: Iterable[int]) -> str:
    return f"chat IN ({', '.join(f'{chat:d}' for chat in chats)})"


def _condition(selection: Selection) -> str:
    undecided = "AND ruled_by IS NULL" if selection.undecided else ""
    return f"{in_chats(selection.chats)} AND time >= :since AND time < :until {undecided}"


def count_waiting(db: Store, *chats: int) -> int:
    query = f"SELECT count(*) FROM incidents WHERE {in_chats(chats)} AND waiting"
    return int(db.conn.execute(query).fetchone()[0])


def page(db: Store, selection: Selection, limit: int, after: int = 0) -> Found:
    """Those that follow the incident `after`, so deciding one page shifts no other.

    A search reads every incident of those groups and dates.
    """
    condition, values = _condition(selection), selection._asdict()
    if selection.keywords.words:
        values["matching"] = json.dumps(_matching(db, selection))
        condition = "id IN (SELECT value FROM json_each(:matching))"
    column, descending = ORDERS[selection.order]
    way, beyond = ("DESC", "<") if descending else ("ASC", ">")
    last = f"SELECT {column}, id FROM incidents WHERE id = {after:d}"
    following = f"AND ({column}, id) {beyond} ({last})" if after else ""
    query = f"""SELECT id FROM incidents WHERE {condition} AND {VIEWS[selection.view]} {following}
        ORDER BY {column} {way}, id {way} LIMIT {limit:d}"""
    ids = [number for (number,) in db.conn.execute(query, values)]
    if selection == Selection(selection.chats, selection.view, selection.order):
        return Found(ids, {})
    counts = ", ".join(f"count(*) FILTER (WHERE {each})" for each in VIEWS.values())
    row = db.conn.execute(f"SELECT {counts} FROM incidents WHERE {condition}", values).fetchone()
    return Found(ids, dict(zip(VIEWS, row, strict=True)))


def _matching(db: Store, selection: Selection) -> list[int]:
    """A second try has no card of its own, so its words find the first."""
    retries: defaultdict[int, str] = defaultdict(str)
    query = f"""SELECT parent, details FROM incidents
        WHERE {in_chats(selection.chats)} AND time >= ? AND relation = 'retry'"""
    for parent, stored in db.conn.execute(query, (selection.since,)):
        retries[parent] += f"\n{_text_in(json.loads(stored))}"
    query = f"SELECT id, details FROM incidents WHERE {_condition(selection)} AND {VIEWS['all']}"
    found = []
    for number, stored in db.conn.execute(query, selection._asdict()):
        details = json.loads(stored)
        text = _text_in(details) + retries.get(number, "")
        if selection.keywords.matches(Sender(**details["sender"]), text):
            found.append(number)
    return found


def _text_in(details: Json) -> str:
    """Also what was read in its pictures. Loading the whole incident would take far longer."""
    posts = (part["post"] for part in details["parts"])
    holders = (*posts, details["pasted"] or {}, *details["evidence"].values())
    return "\n".join(each.get("text") or "" for each in holders)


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
_EVERY = (
    *_PRESENT,
    f"SELECT time, {_sender_in('details')} FROM incidents",
    "SELECT 0, id AS person, name, username FROM admins",
)


def _heard(sources: tuple[str, ...], chats: list[int], only: int | None = None) -> str:
    condition = in_chats(chats) + ("" if only is None else f" AND person = {only:d}")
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


def list_people(db: Store, chat: int, keywords: SearchWords) -> Iterator[Sender]:
    """Reads the whole group. Only a search finds silent admins, and those known from incidents."""
    people = _gather(db, _heard(_EVERY if keywords.words else _PRESENT, [chat]))
    return filter(keywords.matches, people)


def with_name(db: Store, chat: int, who: Sender) -> Sender:
    """An old incident may hold the name of someone who is listed without one."""
    return who if who.name else find_person(db, [chat], who.id) or who
