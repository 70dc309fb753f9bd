"""Who posted what first, and which removals Telegram never confirmed."""

from sqlite_utils import Database

_STATEMENTS = (
    """CREATE TABLE authors (  -- hashes of the words and files that someone has posted
        chat INTEGER NOT NULL,
        sender INTEGER NOT NULL,
        key INTEGER NOT NULL,
        day INTEGER NOT NULL,
        PRIMARY KEY (chat, sender, key)
    ) WITHOUT ROWID""",
    # These went in batches, long after they were posted, so their authors may have been first.
    """UPDATE incidents SET details = json_set(details, '$.parts', (
        SELECT json_group_array(CASE json_extract(value, '$.state')
            WHEN 'gone' THEN json_set(value, '$.state', 'lost') ELSE json(value) END)
        FROM json_each(details, '$.parts')
    )) WHERE parent NOT NULL AND message > 0 AND action NOT IN ('hold', 'delete')""",
)


def note_authors_and_losses(db: Database) -> None:
    for statement in _STATEMENTS:
        db.execute(statement)
