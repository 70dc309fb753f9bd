"""Finding incidents to review, in one group or several."""

import json
import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from chatsieve.botapi.post import Sender
from chatsieve.store.connection import Store
from chatsieve.store.incidents import VIEWS
from chatsieve.store.sought import Sought

# The column, and whether its highest value comes first
ORDERS = {"newest": ("time", True), "lowest": ("score", False), "highest": ("score", True)}


class Selection(NamedTuple):
    chats: tuple[int, ...]
    view: str = "waiting"
    order: str = "newest"
    undecided: bool = False
    since: float = 0
    until: float = math.inf
    sought: Sought = Sought()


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


def _matching(db: Store, numbers: Iterator[int], sought: Sought) -> Iterator[int]:
    if not sought.words:
        yield from numbers
        return
    query = "SELECT json_extract(details, '$.parts', '$.evidence') FROM incidents WHERE id = ?"
    for number in numbers:
        for (stored,) in db.conn.execute(query, (number,)).fetchall():  # It may have expired.
            parts, evidence = json.loads(stored)
            texts = [part["post"]["text"] for part in parts]
            texts += [found.get("text", "") for found in (evidence or {}).values()]
            if sought.matches(Sender(**parts[0]["post"]["sender"]), " ".join(texts)):
                yield number
