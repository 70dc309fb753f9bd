"""The model's tables. A released migration is never edited or renamed: add another."""

from sqlite_utils import Database, Migrations

migrations = Migrations("chatsieve_model")

_TABLES = (
    """CREATE TABLE scopes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE,  -- 'starter', 'shared' or 'group:<id>'
        edition INTEGER NOT NULL,  -- which rows of counts are in use
        recipe TEXT NOT NULL,  -- the tokenizer that made them
        generation INTEGER NOT NULL DEFAULT 0,  -- rises with every change that caches must see
        changes INTEGER NOT NULL DEFAULT 0,  -- how many labels ever came or went
        spam INTEGER NOT NULL DEFAULT 0,
        ham INTEGER NOT NULL DEFAULT 0
    )""",
    """CREATE TABLE batches (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        scope INTEGER NOT NULL REFERENCES scopes,
        name TEXT NOT NULL,
        time REAL NOT NULL,
        part_of INTEGER,  -- the import, which is known by the id of its first batch
        live INTEGER NOT NULL DEFAULT 0  -- its labels count only once this is set
    )""",
    """CREATE TABLE labels (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        scope INTEGER NOT NULL REFERENCES scopes,
        digest BLOB NOT NULL,  -- rows with one digest are one message, labelled again and again
        label TEXT NOT NULL CHECK (label IN ('spam', 'ham')),
        source TEXT NOT NULL CHECK (source IN ('admin', 'automatic', 'import')),
        author INTEGER,  -- who gave the label
        sender INTEGER,  -- who wrote the message
        time REAL NOT NULL,
        batch INTEGER REFERENCES batches,
        extra TEXT NOT NULL,  -- a JSON list of tokens
        text TEXT NOT NULL
    )""",
    "CREATE INDEX labels_by_digest ON labels (scope, digest, source, batch)",
    "CREATE INDEX labels_by_kind ON labels (scope, label)",
    "CREATE INDEX labels_by_batch ON labels (batch) WHERE batch IS NOT NULL",
    "CREATE INDEX labels_by_sender ON labels (sender, scope) WHERE sender IS NOT NULL",
    """CREATE TABLE counts (
        edition INTEGER NOT NULL,
        token TEXT NOT NULL,
        spam INTEGER NOT NULL,  -- messages that hold the token
        ham INTEGER NOT NULL,
        spam_uses INTEGER NOT NULL,  -- a plain word's occurrences, or those messages' heft
        ham_uses INTEGER NOT NULL,
        PRIMARY KEY (edition, token)
    ) WITHOUT ROWID""",
    """CREATE TABLE fingerprints (
        scope INTEGER NOT NULL,
        key INTEGER NOT NULL,
        label INTEGER NOT NULL REFERENCES labels ON DELETE CASCADE,
        PRIMARY KEY (scope, key, label)
    ) WITHOUT ROWID""",
    "CREATE INDEX fingerprints_by_label ON fingerprints (label)",
    """CREATE TABLE partners (  -- groups that see each other's counts; a row for each direction
        scope INTEGER NOT NULL REFERENCES scopes,
        partner INTEGER NOT NULL REFERENCES scopes,
        author INTEGER NOT NULL,  -- who asked for it
        PRIMARY KEY (scope, partner)
    ) WITHOUT ROWID""",
    """CREATE TABLE calibrations (
        scope INTEGER NOT NULL REFERENCES scopes,
        starter INTEGER NOT NULL,  -- whether the starter set took part in the scores
        changes INTEGER NOT NULL,  -- the sum of its scopes' changes at the time
        spam INTEGER NOT NULL,  -- and of their spam
        fit TEXT NOT NULL,  -- a thresholds.Calibration, as JSON
        oddest TEXT NOT NULL,  -- the ids of the labels whose scores suited them least, as JSON
        PRIMARY KEY (scope, starter)
    )""",
    # Labels are indexed only once somebody searches, so that training does not pay for it.
    "CREATE VIRTUAL TABLE label_words USING fts5 (text, content=labels, content_rowid=id)",
    """CREATE TRIGGER unindex_label AFTER DELETE ON labels
    WHEN EXISTS (SELECT 1 FROM label_words_docsize WHERE id = old.id) BEGIN
        INSERT INTO label_words (label_words, rowid, text) VALUES ('delete', old.id, old.text);
    END""",
)


@migrations()
def create_tables(db: Database) -> None:
    for statement in _TABLES:
        db.execute(statement)


@migrations()
def note_uploads_and_removals(db: Database) -> None:
    for statement in (
        "ALTER TABLE batches ADD COLUMN uploaded INTEGER NOT NULL DEFAULT 0",
        """CREATE TABLE removals (  -- labels taken out of an import, which repeating it leaves out
            batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
            digest BLOB NOT NULL,
            label TEXT NOT NULL,
            PRIMARY KEY (batch, digest)
        ) WITHOUT ROWID""",
        """CREATE TRIGGER note_removal AFTER DELETE ON labels WHEN old.source != 'automatic' BEGIN
            INSERT OR IGNORE INTO removals
            SELECT id, old.digest, old.label FROM batches WHERE id = old.batch AND live;
        END""",
    ):
        db.execute(statement)


@migrations()
def add_circles(db: Database) -> None:
    db.execute("ALTER TABLE scopes ADD circle INTEGER")  # Scopes in one circle see each other.
    db.execute("CREATE INDEX scopes_by_circle ON scopes (circle) WHERE circle NOT NULL")


@migrations()
def index_folded_words(db: Database) -> None:
    """The index now gets a folded text, which no trigger could make again to take it out."""
    for statement in (
        "DROP TRIGGER unindex_label",
        "DROP TABLE label_words",
        "CREATE VIRTUAL TABLE label_words USING fts5 (text, content='')",
    ):
        db.execute(statement)


@migrations()
def drop_the_starter_set(db: Database) -> None:
    """Its counts come with the package now."""
    its = "SELECT id FROM scopes WHERE name = 'starter'"
    for table in ("batches", "labels", "calibrations"):
        db.execute(f"DELETE FROM {table} WHERE scope = ({its})")
    db.execute(
        f"DELETE FROM counts WHERE edition = (SELECT edition FROM scopes WHERE id = ({its}))"
    )
    db.execute("DELETE FROM scopes WHERE name = 'starter'")


@migrations()
def add_sizes(db: Database) -> None:
    """In bytes, as `counts.Tally` reckons them. The rebuild that comes with this fills them in."""
    db.execute("ALTER TABLE scopes ADD size INTEGER NOT NULL DEFAULT 0")


@migrations()
def rank_admins_first(db: Database) -> None:
    """Where a file had replaced an admin's label, the counts are outdated and get rebuilt."""
    db.execute(
        """UPDATE scopes SET recipe = '' WHERE id IN (
        SELECT own.scope FROM labels AS own JOIN labels AS later USING (scope, digest)
        WHERE own.source = 'admin' AND later.id > own.id AND (later.source = 'import'
            OR later.source = 'admin' AND later.batch NOT NULL AND own.batch IS NULL))"""
    )


@migrations()
def note_shared_labels_and_rename_columns(db: Database) -> None:
    db.execute(
        """CREATE TABLE shares (  -- labels that an import has too, but an earlier one brought
        digest BLOB NOT NULL,
        label TEXT NOT NULL,
        batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
        PRIMARY KEY (digest, label, batch)
    ) WITHOUT ROWID"""
    )
    db.execute("CREATE INDEX shares_by_batch ON shares (batch)")
    db.execute("ALTER TABLE scopes RENAME recipe TO tokenizer")
    db.execute("DROP INDEX scopes_by_circle")
    db.execute("ALTER TABLE scopes RENAME circle TO family")
    db.execute("CREATE INDEX scopes_by_family ON scopes (family) WHERE family NOT NULL")


@migrations()
def drop_the_search_index(db: Database) -> None:
    db.execute("DROP TABLE label_words")


@migrations()
def outdate_the_calibrations(db: Database) -> None:
    """Scores have a new scale. The old cut-offs, which are higher, serve until they are renewed."""
    db.execute("UPDATE calibrations SET spam = -1")
