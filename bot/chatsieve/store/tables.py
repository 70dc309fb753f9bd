"""The one list of the bot's tables, and what is done to all of them alike."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from chatsieve.store.connection import Store
from chatsieve.store.messages import DAY

MESSAGE_DAYS = 2  # Telegram lets a bot delete nothing older.
INCIDENT_DAYS = 60
IDLE_MEMBER_DAYS = 180
IDLE_ARRIVAL_DAYS = 365
CHECK_DAYS = 2
ROWS_PER_STEP = 500


class Table(NamedTuple):
    name: str
    # What becomes of its rows, which have a `chat`, when that group turns into a supergroup
    on_upgrade: Literal["move", "drop", "stay", "no chat"]
    of_person: str = "0"  # The condition for rows that are erased with the person :id
    expired: str = "0"  # The condition for rows that are older than :time, or :day
    days: int = 0
    in_time_order: bool = False  # Then only its first rows need looking at, so it is done often.


def _names_them(column: str) -> str:
    return f"EXISTS (SELECT 1 FROM json_tree({column}) WHERE atom = :id)"


TABLES = (
    Table("groups", "stay"),
    # Without its list of admins, a running bot could take one for a member.
    Table("admins", "drop", "id = :id AND chat NOT IN (SELECT chat FROM groups WHERE present)"),
    Table("readers", "no chat", "id = :id"),
    Table(
        "speakers",
        "no chat",
        "id = :id",
        "time < :time AND id NOT IN (SELECT id FROM admins)",
        INCIDENT_DAYS,
    ),
    Table("logins", "no chat", "holder = :id"),
    Table(
        "members",
        "move",
        "id = :id",
        "last_day < :day AND trust IS NULL AND sanction_time < :time",
        IDLE_MEMBER_DAYS,
    ),
    Table("messages", "move", "sender = :id", "seen < :time", MESSAGE_DAYS, in_time_order=True),
    Table("sayings", "move", expired="day < :day", days=INCIDENT_DAYS),
    Table("samples", "move", "sender = :id", "time < :time", INCIDENT_DAYS),
    Table("traffic", "move", expired="day < :day", days=INCIDENT_DAYS),
    Table("arrivals", "move", "id = :id", "time < :time", IDLE_ARRIVAL_DAYS),
    Table("questions", "move", "person = :id", "time < :time", CHECK_DAYS),
    Table("callouts", "drop", _names_them("people"), "time < :time", 1),
    Table("raids", "move", expired="until < :time", days=INCIDENT_DAYS),
    Table(
        "evidence",
        "drop",
        f"subject = 'user ' || :id OR {_names_them('evidence.value')}",
        "expires < :time",
        1,
    ),
    Table("rules", "move"),
    Table("additions", "move", "member = :id"),
    Table("incidents", "move", "sender = :id", "time < :time", INCIDENT_DAYS, in_time_order=True),
    Table("cards", "drop", "chat = :id"),
    Table("digested", "drop", "chat = :id"),
    Table("listeners", "move", "chat = :id"),
    Table(
        "history",
        "move",
        f"admin = :id OR {_names_them('change')}",
        "time < :time",
        INCIDENT_DAYS,
        in_time_order=True,
    ),
    Table(
        "tasks",
        "move",
        f"chat = :id OR {_names_them('payload')}",
        "time < :time",
        MESSAGE_DAYS,
        in_time_order=True,
    ),
    Table(
        "inbox",
        "stay",
        f"state != 'waiting' AND (chat = :id OR {_names_them('body')})",
        "state = 'set aside' AND time / 86400 < :day",
        MESSAGE_DAYS - 1,
    ),
)


def _delete(db: Store, table: Table, condition: str, **values: float) -> int:
    return db.conn.execute(f"DELETE FROM {table.name} WHERE {condition}", values).rowcount


def erase_person(db: Store, person: int) -> dict[str, int]:
    """Returns how many rows went, by table."""
    return {table.name: _delete(db, table, table.of_person, id=person) for table in TABLES}


def erase_group(db: Store, chat: int) -> dict[str, int]:
    db.conn.execute("DELETE FROM groups WHERE moved_to = ?", (chat,))
    with_chat = (table for table in TABLES if table.on_upgrade != "no chat")
    return {table.name: _delete(db, table, "chat = :id", id=chat) for table in with_chat}


def move_group(db: Store, old: int, new: int) -> None:
    for table in TABLES:
        if table.on_upgrade == "move":
            db.conn.execute(
                f"UPDATE OR REPLACE {table.name} SET chat = ? WHERE chat = ?", (new, old)
            )
        elif table.on_upgrade == "drop":
            _delete(db, table, "chat = :id", id=old)


def expiring(db: Store, now: float, *, thorough: bool) -> Iterator[None]:
    """Delete old rows, in short steps. Tables that take a full scan are done if `thorough`."""
    for table in TABLES:
        condition, time = table.expired, now - table.days * DAY
        if table.in_time_order:
            first = f"SELECT rowid FROM {table.name} ORDER BY rowid LIMIT {ROWS_PER_STEP}"
            condition += f" AND rowid IN ({first})"
        elif not (thorough and table.days):
            continue
        while _delete(db, table, condition, time=time, day=time // DAY):
            yield
