"""tg-spam's SQLite database, which is only ever read."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from chatsieve_model.files.fields import Contents


class TgSpam(NamedTuple):
    contents: Contents
    stop_phrases: list[str]
    approved: dict[int, str]  # Users' names by id
    ignored_words: int


def is_database(path: Path) -> bool:
    if not path.is_file():  # A pipe can be read only once.
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def read(path: Path) -> TgSpam:
    contents = Contents(str(path))
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            tables = {
                name
                for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            }
            if "samples" not in tables:
                raise contents.fault(None, "it has no `samples` table, as tg-spam's database has")

            def rows(columns: str, table: str, condition: str = "1") -> list[Any]:
                query = f"SELECT {columns} FROM {table} WHERE {condition} ORDER BY rowid"
                return db.execute(query).fetchall() if table in tables else []

            for number, text, label in rows("id, CAST(message AS TEXT), type", "samples"):
                contents.add(("sample", number), text, label)
            phrases = rows("CAST(data AS TEXT)", "dictionary", "type = 'stop_phrase'")
            ignored = rows("1", "dictionary", "type = 'ignored_word'")
            user = "CAST(uid AS INTEGER)"
            approved = rows(f"{user}, coalesce(CAST(name AS TEXT), '')", "approved_users", user)
    except sqlite3.Error as error:
        raise contents.fault(
            None, "cannot be read as tg-spam's database: {error}", error=error
        ) from None
    return TgSpam(contents, [phrase for (phrase,) in phrases], dict(approved), len(ignored))
