"""Bringing in what a group already has: its chat history, labelled files, another filter's data."""

from chatsieve.incidents.undoing import HistoryKind
from chatsieve.store.tables import Table
from chatsieve.telegram.text import quoted

ROWS = (
    Table("additions", "move", "member = :id"),
    HistoryKind("upload", reverse=None, subject=lambda _, entry: quoted(entry.change["file"])),
)
