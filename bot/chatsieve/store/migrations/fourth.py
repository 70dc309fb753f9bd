"""Newcomers, holds and checks, appeals, raids, and what lookups have found."""

from sqlite_utils import Database

_STATEMENTS = (
    "ALTER TABLE groups ADD checks TEXT NOT NULL DEFAULT 'never'",
    "ALTER TABLE groups ADD requests INTEGER NOT NULL DEFAULT 0",  # Whether joining takes the check
    "ALTER TABLE groups ADD since REAL NOT NULL DEFAULT 0",  # When we began to note who is new
    "ALTER TABLE groups ADD offer_due INTEGER NOT NULL DEFAULT 0",
    "UPDATE groups SET offer_due = 1",
    "ALTER TABLE incidents ADD suspend INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE incidents ADD appeal TEXT NOT NULL DEFAULT ''",
    "DROP INDEX incidents_by_time",
    """CREATE INDEX incidents_by_time
        ON incidents (chat, time, action, label, reason, remove, ruled_by, gone, failed, appeal)""",
    "CREATE INDEX messages_by_sender ON messages (chat, sender, date) WHERE NOT trusted",
    """CREATE TABLE arrivals (
        chat INTEGER NOT NULL,
        id INTEGER NOT NULL,
        joined REAL NOT NULL DEFAULT 0,  -- if the bot saw it
        stood INTEGER NOT NULL DEFAULT 0,  -- whether a message of theirs has stood for a day
        passed INTEGER NOT NULL DEFAULT 0,  -- the check, or an admin's eye
        time REAL NOT NULL,  -- of the latest of these
        PRIMARY KEY (chat, id)
    ) WITHOUT ROWID""",
    "CREATE INDEX arrivals_by_time ON arrivals (chat, joined) WHERE joined",
    """CREATE TABLE questions (
        chat INTEGER NOT NULL,
        person INTEGER NOT NULL,
        nonce INTEGER NOT NULL,  -- tells its buttons from an earlier question's
        first INTEGER NOT NULL,
        second INTEGER NOT NULL,
        slips INTEGER NOT NULL,
        to_join INTEGER NOT NULL,
        time REAL NOT NULL,
        PRIMARY KEY (chat, person)
    )""",
    """CREATE TABLE callouts (  -- the notice to authors that stands in each topic or thread
        chat INTEGER NOT NULL,
        thread INTEGER NOT NULL,
        message INTEGER NOT NULL,
        time REAL NOT NULL,
        people TEXT NOT NULL,  -- their ids, as JSON
        PRIMARY KEY (chat, thread)
    )""",
    """CREATE TABLE raids (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        chat INTEGER NOT NULL,
        start REAL NOT NULL,
        until REAL NOT NULL,
        stopped REAL NOT NULL  -- when an admin ended it, or 0
    )""",
    "CREATE INDEX raids_by_chat ON raids (chat)",
    """CREATE TABLE evidence (
        chat INTEGER NOT NULL,
        subject TEXT NOT NULL,  -- such as 'user 7'
        source TEXT NOT NULL,
        value TEXT NOT NULL,  -- JSON: empty until the answer comes, or if none does
        expires REAL NOT NULL,
        PRIMARY KEY (chat, subject, source)
    )""",
)


def add_holds(db: Database) -> None:
    for statement in _STATEMENTS:
        db.execute(statement)
