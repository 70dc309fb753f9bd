"""The tables that all features share, and what is done to every table alike."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Literal, NamedTuple

from chatsieve.store.connection import Store
from chatsieve.store.messages import DAY
from chatsieve_model.engine import Steps

MESSAGE_DAYS = 2  # Telegram lets a bot delete nothing older.
INCIDENT_DAYS = 60
IDLE_MEMBER_DAYS = 365
SANCTION_DAYS = 365
ROWS_PER_STEP = 500
MOST_BYTES = 100 * 2**20
LONGEST_USUAL_ROW = 50_000  # A group with too few rows to reach the limit so is not measured.


class Table(NamedTuple):
    name: str
    # What becomes of its rows, which have a `chat`, when that group turns into a supergroup
    on_upgrade: Literal["move", "drop", "stay", "no chat"]
    of_person: str = "0"  # The condition for rows that are erased with the person :id
    expired: str = "0"  # The condition for rows that are older than :time, or :day
    days: int = 0
    in_time_order: bool = False  # Then only its first rows need looking at, so it is done often.
    bulk: str = ""  # The column that holds users' text, of which a group may have MOST_BYTES


def names_them(column: str) -> str:
    """Parsing is slow, so it is left for the rows that hold the id's digits."""
    return f"(instr({column}, :id) AND EXISTS (SELECT 1 FROM json_tree({column}) WHERE atom = :id))"


ROWS = (
    Table("groups", "stay"),
    # Without its list of admins, a running bot could take one for a member.
    Table("admins", "drop", "id = :id AND chat NOT IN (SELECT chat FROM groups WHERE present)"),
    Table(
        "recipients",
        "move",
        "chat = :id",
        """time < :time AND NOT has_started AND wants IS NULL
        AND chat NOT IN (SELECT id FROM admins)""",
        INCIDENT_DAYS,
    ),
    Table("logins", "no chat", "holder = :id", "expires < :time", 1),
    Table(
        "members",
        "move",
        "id = :id",
        "max(time, sanction_time) < :time AND last_day < :day AND trust IS NULL",
        IDLE_MEMBER_DAYS,
    ),
    Table(
        "messages",
        "move",
        "sender = :id",
        "seen < :time",
        MESSAGE_DAYS,
        in_time_order=True,
        bulk="post",
    ),
    Table("sayings", "move", expired="day < :day", days=INCIDENT_DAYS),
    Table("authors", "move", "sender = :id", "date < :time", INCIDENT_DAYS),
    Table("traffic", "move", expired="day < :day", days=INCIDENT_DAYS),
    Table(
        "evidence",
        "drop",
        f"subject = 'user ' || :id OR {names_them('evidence.value')}",
        "expires < :time",
        1,
    ),
    Table(
        "incidents",
        "move",
        "sender = :id",
        "time < :time",
        INCIDENT_DAYS,
        in_time_order=True,
        bulk="details",
    ),
    Table("cards", "drop", "chat = :id"),
    Table(
        "history",
        "move",
        f"admin = :id OR {names_them('change')}",
        "time < :time",
        INCIDENT_DAYS,
        in_time_order=True,
        bulk="change",
    ),
    Table("sanctions", "move", "person = :id", "time < :time", SANCTION_DAYS, in_time_order=True),
    Table(
        "tasks",
        "move",
        f"chat = :id OR {names_them('payload')}",
        "time < :time",
        MESSAGE_DAYS,
        in_time_order=True,
    ),
    Table(
        "inbox",
        "stay",
        f"state != 'waiting' AND (chat = :id OR {names_them('body')})",
        "state = 'set aside' AND time / 86400 < :day",
        MESSAGE_DAYS - 1,
    ),
)


def _delete(db: Store, table: Table, condition: str, **values: float) -> int:
    return db.conn.execute(f"DELETE FROM {table.name} WHERE {condition}", values).rowcount


def rows_of_person(db: Store, tables: Sequence[Table], person: int) -> dict[Table, list[Any]]:
    """Their keys. It reads whole tables, so hold no lock."""
    return {
        table: db.conn.execute(
            f"SELECT {_key(db, table)} FROM {table.name} WHERE {table.of_person}", {"id": person}
        ).fetchall()
        for table in tables
    }


def erase_rows(db: Store, rows: dict[Table, list[Any]], person: int) -> Counter[str]:
    """Those that are still theirs, since a key may be used again. Returns how many, by table."""
    erased = Counter[str]()
    for table, keys in rows.items():
        columns = _key(db, table)
        for key in keys:
            values = {f"key{at}": value for at, value in enumerate(key)}
            condition = f"({columns}) = (:{', :'.join(values)}) AND ({table.of_person})"
            erased[table.name] += _delete(db, table, condition, id=person, **values)
    return erased


def _key(db: Store, table: Table) -> str:
    return ", ".join(db.table(table.name).pks)


def former_ids(db: Store, chat: int) -> list[int]:
    query = "SELECT chat FROM groups WHERE moved_to = ?"
    return [old for (old,) in db.conn.execute(query, (chat,))]


def erasing_text(db: Store, tables: Sequence[Table], chat: int) -> Iterator[Counter[str]]:
    """The bulk of a group's rows, in short steps, so that little is left for `erase_group`."""
    for table in (each for each in tables if each.bulk):
        some = f"rowid IN (SELECT rowid FROM {table.name} WHERE chat = :id LIMIT {ROWS_PER_STEP})"
        while count := _delete(db, table, some, id=chat):
            yield Counter({table.name: count})


def erase_group(db: Store, tables: Sequence[Table], chat: int) -> Counter[str]:
    db.conn.execute("DELETE FROM groups WHERE moved_to = ?", (chat,))
    with_chat = (table for table in tables if table.on_upgrade != "no chat")
    return Counter({table.name: _delete(db, table, "chat = :id", id=chat) for table in with_chat})


def move_group(db: Store, tables: Sequence[Table], old: int, new: int) -> None:
    for table in tables:
        if table.on_upgrade == "move":
            db.conn.execute(
                f"UPDATE OR REPLACE {table.name} SET chat = ? WHERE chat = ?", (new, old)
            )
        elif table.on_upgrade == "drop":
            _delete(db, table, "chat = :id", id=old)


def expiring(db: Store, tables: Sequence[Table], now: float, *, thorough: bool) -> Steps:
    """Delete old rows, in short steps. Tables that take a full scan are done if `thorough`."""
    for table in tables:
        condition, time = table.expired, now - table.days * DAY
        if table.in_time_order:
            first = f"SELECT rowid FROM {table.name} ORDER BY rowid LIMIT {ROWS_PER_STEP}"
            condition += f" AND rowid IN ({first})"
        elif not (thorough and table.days):
            continue
        while _delete(db, table, condition, time=time, day=time // DAY):
            yield 0


def trimming(db: Store, tables: Sequence[Table]) -> Steps:
    """Delete each group's oldest rows beyond MOST_BYTES a table, in short steps."""
    chats = [chat for (chat,) in db.conn.execute("SELECT chat FROM groups")]
    for table, chat in product((each for each in tables if each.bulk), chats):
        query = f"SELECT rowid FROM {table.name} WHERE chat = ?"
        (count,) = db.conn.execute(f"SELECT count(*) FROM ({query})", (chat,)).fetchone()
        if count * LONGEST_USUAL_ROW > MOST_BYTES:
            newest = sorted((number for (number,) in db.conn.execute(query, (chat,))), reverse=True)
            yield from _trimming(db, table, chat, newest)
        yield 0


def _trimming(db: Store, table: Table, chat: int, newest: list[int]) -> Steps:
    size = 0
    for start in range(0, len(newest), ROWS_PER_STEP):
        these = f"rowid IN ({','.join(map(str, newest[start : start + ROWS_PER_STEP]))})"
        if size > MOST_BYTES:
            _delete(db, table, f"{these} AND +chat = :chat", chat=chat)
        else:
            query = f"SELECT total(length(CAST({table.bulk} AS BLOB))) FROM {table.name}"
            size += db.conn.execute(f"{query} WHERE {these}").fetchone()[0]
        yield 0
