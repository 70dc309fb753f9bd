"""Erasing and unlearning all that is stored about a person or a group.

The rows go here. `wiping` then clears what they leave in the file.
"""

import sqlite3
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database, Migrations

from chatsieve.core import Core
from chatsieve.incidents import membership
from chatsieve.store import groups, incidents, recipients, sanction_log, tables
from chatsieve.store.tables import Table
from chatsieve.telegram.post import NOBODY
from chatsieve_model import InputError

LABELS_PER_STEP = 50


class Erased(NamedTuple):
    labels: int
    messages: int
    incidents: int
    copies: list[Path]  # Of the database, beside it, from which nothing was erased


def forget_user(core: Core, user: int) -> Erased:
    """Their labels on others' messages stay, unsigned: those are the group's."""
    db = core.db
    if groups.find(db, user):
        raise InputError(f"{user} is a group: use --chat")
    for group in core.engine.taught_by(user):  # Outdated counts would keep pieces of their text.
        for seconds in core.engine.rebuilding(group):
            time.sleep(seconds)
    # Searching takes long, and a running bot must not wait for it.
    given, theirs = core.engine.given_by(user), tables.rows_of_person(db, core.rows(Table), user)
    decided = [each.id for each in incidents.reported_or_ruled_by(db, user)]
    with db.writing():
        labels = core.engine.forget_person(user, given)
        rows = tables.erase_rows(db, theirs, user)
        recipients.drop_destination(db, user)
        sanction_log.unsign(db, user)
        for incident in filter(None, (incidents.get(db, number) for number in decided)):
            if incident.reporter and incident.reporter.id == user:
                incident.reporter = NOBODY
            if incident.outcome.ruled_by == user:
                incident.outcome = incident.outcome._replace(ruled_by=0, ruler="…")
            incidents.save(db, incident)
    return _finish(core, [user], labels, rows)


def forget_chat(core: Core, chat: int) -> Erased:
    chat, rows = groups.current(core.db, chat).chat, Counter[str]()
    ids, started = [chat, *tables.former_ids(core.db, chat)], time.monotonic()
    texts = tables.erasing_text(core.db, core.rows(Table), chat)
    for erased in chain(texts, _unlearning(core, chat)):
        rows += erased
        time.sleep(time.monotonic() - started)  # A running bot gets half of the time.
        started = time.monotonic()
    with core.db.writing():
        groups.update(core.db, chat, present=False)
        membership.note_admins_changed(core, chat)
        labels = rows["labels"] + core.engine.forget_group(chat)
        rows += tables.erase_group(core.db, core.rows(Table), chat)
        recipients.drop_destination(core.db, chat)
    return _finish(core, ids, labels, rows)


def _unlearning(core: Core, chat: int) -> Iterator[Counter[str]]:
    """A few at a time. Dropping them all at once could hold the lock for seconds."""
    while lessons := core.engine.latest(chat, None, sys.maxsize, LABELS_PER_STEP):
        yield Counter(labels=core.engine.unlearn(chat, [each.id for each in lessons]))


def _finish(core: Core, ids: list[int], labels: int, rows: Counter[str]) -> Erased:
    core.engine.calibrate()
    core.engine.drop_leftovers()
    copies = holding(core.db.path, ids) if core.db.path else []
    return Erased(labels, rows["messages"], rows["incidents"], copies)


def holding(database: Path, ids: Sequence[int]) -> list[Path]:
    folders = {database.parent, database.resolve().parent}
    # A copy that was killed on its way is left in a hidden folder.
    drafts = {path for folder in folders for path in folder.glob(".*-*/copy")}
    files = {path for folder in folders for path in folder.glob("*")}
    return sorted(
        path
        for path in drafts | files
        if _is_another_file(path, database) and _holds(path, ids, if_unreadable=path in drafts)
    )


def _is_another_file(path: Path, database: Path) -> bool:
    """Closing one of the database's own files would drop this process's locks on it."""
    is_a_companion = path.name.endswith(("-wal", "-shm", ".lock"))
    return path.is_file() and not is_a_companion and not path.samefile(database)


def _holds(path: Path, ids: Sequence[int], *, if_unreadable: bool) -> bool:
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"  # Leaves no file behind
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)) as connection:
            db = Database(connection, execute_plugins=False)
            if Migrations.migrations_table not in db.table_names():
                return if_unreadable
            if_unreadable = True
            return any(_names(db, table, each) for table in db.table_names() for each in ids)
    except sqlite3.Error:
        return if_unreadable


def _names(db: Database, table: str, number: int) -> bool:
    """As a column's value, or as a whole number in its text."""
    columns = (each.name for each in db[table].columns if each.type != "BLOB")
    found = " OR ".join(f"' ' || [{name}] || ' ' GLOB :number" for name in columns)
    query = f"SELECT 1 FROM [{table}] WHERE {found or 0} LIMIT 1"
    return bool(db.conn.execute(query, {"number": f"*[^0-9.]{number}[^0-9]*"}).fetchall())
