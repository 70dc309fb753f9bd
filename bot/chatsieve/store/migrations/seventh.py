"""Languages, groups that welcome adverts, and the scores of groups' live messages."""

from sqlite_utils import Database

_STATEMENTS = (
    "ALTER TABLE groups ADD language TEXT NOT NULL DEFAULT 'en'",
    "ALTER TABLE groups ADD adverts INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE groups ADD leeway REAL NOT NULL DEFAULT 0",
    "ALTER TABLE groups ADD sampled INTEGER NOT NULL DEFAULT 0",  # How many it was drawn from
    """CREATE TABLE samples (
        chat INTEGER NOT NULL,
        number INTEGER NOT NULL,
        sender INTEGER NOT NULL,
        time INTEGER NOT NULL,
        excess REAL NOT NULL,  -- its score, less the flag cut-off that the labels gave then
        PRIMARY KEY (chat, number)
    ) WITHOUT ROWID""",
    """CREATE TRIGGER drop_samples AFTER UPDATE OF adverts ON groups  -- It changes every score.
    WHEN old.adverts != new.adverts BEGIN
        DELETE FROM samples WHERE chat = new.chat;
        UPDATE groups SET leeway = 0, sampled = 0 WHERE chat = new.chat;
    END""",
    """CREATE TABLE speakers (  -- those who have dealt with the bot itself
        id INTEGER PRIMARY KEY,
        language TEXT NOT NULL,
        time REAL NOT NULL
    )""",
)


def add_languages_and_samples(db: Database) -> None:
    for statement in _STATEMENTS:
        db.execute(statement)
