"""Linked groups, who wants which cards, digests, and a history that can be read."""

from sqlite_utils import Database

_STATEMENTS = (
    "ALTER TABLE groups ADD linked_by INTEGER",  # The admin whose groups it is linked with
    "ALTER TABLE groups ADD own_log_chat INTEGER",  # What it goes back to when it is unlinked
    "ALTER TABLE groups ADD warning INTEGER",  # The message in it that asks for rights
    "CREATE INDEX groups_by_link ON groups (linked_by) WHERE linked_by NOT NULL",
    "ALTER TABLE admins ADD is_bot INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE arrivals ADD messages INTEGER NOT NULL DEFAULT 0",  # That have stood for a day
    "ALTER TABLE arrivals ADD name TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE arrivals ADD username TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE history ADD name TEXT NOT NULL DEFAULT ''",  # The admin's
    "ALTER TABLE history ADD undone REAL NOT NULL DEFAULT 0",
    "ALTER TABLE history ADD along INTEGER",  # The entry of the same action that /undo goes by
    "ALTER TABLE history ADD result TEXT NOT NULL DEFAULT ''",  # What a choice was changed to
    "CREATE INDEX history_by_chat ON history (chat)",
    "ALTER TABLE cards ADD around TEXT",  # In /review: its place and its neighbours, as JSON
    """CREATE TABLE listeners (  -- chats that do not want every card
        chat INTEGER NOT NULL,
        bot INTEGER NOT NULL,
        wants TEXT NOT NULL,
        time REAL NOT NULL,  -- of that choice, or of its last daily digest
        PRIMARY KEY (chat, bot)
    )""",
    """CREATE TABLE digested (  -- the incidents that each digest stands for
        chat INTEGER NOT NULL,
        message INTEGER NOT NULL,
        incident INTEGER NOT NULL REFERENCES incidents ON DELETE CASCADE,
        bot INTEGER NOT NULL,
        PRIMARY KEY (chat, message, incident, bot)
    ) WITHOUT ROWID""",
    "CREATE INDEX digested_by_incident ON digested (incident)",
)


def add_links_and_listeners(db: Database) -> None:
    for statement in _STATEMENTS:
        db.execute(statement)
