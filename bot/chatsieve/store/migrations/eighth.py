"""The inbox is read chat by chat."""

from sqlite_utils import Database


def index_the_inbox_by_chat(db: Database) -> None:
    db.execute("DROP INDEX inbox_waiting")
    db.execute("CREATE INDEX inbox_waiting ON inbox (chat, id, bot, state) WHERE state = 'waiting'")
