"""The tables of format 1."""

from sqlite_utils import Database

_TABLES = (
    """CREATE TABLE groups (
        chat INTEGER PRIMARY KEY,
        title TEXT NOT NULL DEFAULT '',
        enforce INTEGER NOT NULL DEFAULT 1,
        strictness TEXT NOT NULL DEFAULT 'normal',
        sanction TEXT NOT NULL DEFAULT 'ban',
        learn INTEGER NOT NULL DEFAULT 1,
        log_chat INTEGER,
        linked_channel INTEGER,
        present INTEGER NOT NULL DEFAULT 1,  -- whether the bot is still in it
        lacking TEXT NOT NULL DEFAULT '',  -- the rights that the bot last lacked
        notice INTEGER,  -- the id of the bot's notice, if one stands there
        notice_time REAL NOT NULL DEFAULT 0,
        moved_to INTEGER  -- set once it has become a supergroup
    )""",
    "CREATE INDEX groups_by_log_chat ON groups (log_chat) WHERE log_chat IS NOT NULL",
    """CREATE TABLE admins (
        chat INTEGER NOT NULL,
        id INTEGER NOT NULL,
        name TEXT NOT NULL,
        can_delete INTEGER NOT NULL,
        can_restrict INTEGER NOT NULL,
        anonymous INTEGER NOT NULL,
        title TEXT NOT NULL,
        PRIMARY KEY (chat, id)
    ) WITHOUT ROWID""",
    "CREATE INDEX admins_by_id ON admins (id)",
    "CREATE TABLE readers (id INTEGER PRIMARY KEY)",  # People who have started the bot
    """CREATE TABLE members (
        chat INTEGER NOT NULL,
        id INTEGER NOT NULL,  -- a user or, if negative, a channel
        name TEXT NOT NULL,
        credits INTEGER NOT NULL,  -- messages that earned trust
        days INTEGER NOT NULL,  -- on how many days
        last_day INTEGER NOT NULL,
        trust TEXT,  -- 'earned', 'given' or 'denied'
        trusted_since REAL NOT NULL,
        sanction TEXT NOT NULL,  -- what the bot itself has set in Telegram
        sanction_until REAL NOT NULL,
        sanction_time REAL NOT NULL,
        PRIMARY KEY (chat, id)
    ) WITHOUT ROWID""",
    """CREATE TABLE messages (
        chat INTEGER NOT NULL,
        id INTEGER NOT NULL,
        sender INTEGER NOT NULL,
        date INTEGER NOT NULL,
        seen REAL NOT NULL,
        album TEXT NOT NULL,
        size INTEGER NOT NULL,
        trusted INTEGER NOT NULL,  -- its sender's standing when it was first posted
        waiting INTEGER NOT NULL,  -- unchallenged, and yet to be credited and learnt
        label INTEGER,  -- its automatic label
        post TEXT NOT NULL,
        UNIQUE (chat, id)
    )""",
    "CREATE INDEX messages_waiting ON messages (chat, date) WHERE waiting",
    """CREATE TABLE sayings (  -- hashes by which a copy is told from an original
        chat INTEGER NOT NULL,
        key INTEGER NOT NULL,
        day INTEGER NOT NULL,
        PRIMARY KEY (chat, key)
    ) WITHOUT ROWID""",
    """CREATE TABLE traffic (
        chat INTEGER NOT NULL,
        day INTEGER NOT NULL,
        messages INTEGER NOT NULL,
        PRIMARY KEY (chat, day)
    ) WITHOUT ROWID""",
    """CREATE TABLE rules (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        chat INTEGER NOT NULL,
        key TEXT NOT NULL,  -- the normalised text
        text TEXT NOT NULL,
        kind TEXT NOT NULL CHECK (kind IN ('block', 'allow')),
        UNIQUE (chat, key)
    )""",
    """CREATE TABLE incidents (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        chat INTEGER NOT NULL,
        message INTEGER NOT NULL,
        album TEXT NOT NULL,
        sender INTEGER NOT NULL,
        time REAL NOT NULL,
        reason TEXT NOT NULL,
        action TEXT NOT NULL,  -- what the bot did on its own
        score REAL NOT NULL,
        reporter INTEGER,
        parent INTEGER,  -- the incident whose sweep took this message
        label TEXT,  -- from here to ruled_by: an incidents.Outcome
        remove INTEGER NOT NULL,
        strike INTEGER NOT NULL,
        sweep INTEGER NOT NULL,
        sanction TEXT NOT NULL,
        until REAL NOT NULL,
        ruled_by INTEGER,
        details TEXT NOT NULL  -- the rest of an incidents.Incident, as JSON
    )""",
    "CREATE INDEX incidents_by_message ON incidents (chat, message)",
    "CREATE INDEX incidents_by_sender ON incidents (sender, chat)",
    """CREATE INDEX incidents_by_time
        ON incidents (chat, time, action, label, reason, remove, ruled_by)""",
    "CREATE INDEX incidents_by_parent ON incidents (parent) WHERE parent IS NOT NULL",
    """CREATE TABLE cards (
        chat INTEGER NOT NULL,
        message INTEGER NOT NULL,
        incident INTEGER NOT NULL REFERENCES incidents ON DELETE CASCADE,
        captioned INTEGER NOT NULL,
        PRIMARY KEY (chat, message)
    ) WITHOUT ROWID""",
    "CREATE INDEX cards_by_incident ON cards (incident)",
    """CREATE TABLE history (  -- what /undo needs
        id INTEGER PRIMARY KEY,
        chat INTEGER NOT NULL,
        admin INTEGER NOT NULL,
        time REAL NOT NULL,
        kind TEXT NOT NULL,
        change TEXT NOT NULL
    )""",
    "CREATE INDEX history_by_admin ON history (admin)",
    """CREATE TABLE imported (  -- the trust and rules that an import added, for taking it back
        batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
        member INTEGER,
        rule TEXT  -- its key
    )""",
    """CREATE TABLE passes (  -- to the dashboard
        digest BLOB PRIMARY KEY,  -- of the secret, which only its holder has
        kind TEXT NOT NULL CHECK (kind IN ('link', 'session')),
        holder INTEGER NOT NULL,  -- a user, or 0 for the operator
        expires REAL NOT NULL
    )""",
    """CREATE TABLE tasks (  -- calls that are owed to Telegram
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        lane TEXT NOT NULL,
        chat INTEGER NOT NULL,
        kind TEXT NOT NULL,
        incident INTEGER REFERENCES incidents ON DELETE CASCADE,
        payload TEXT NOT NULL,
        time REAL NOT NULL,
        due REAL NOT NULL,
        attempts INTEGER NOT NULL DEFAULT 0
    )""",
    "CREATE INDEX tasks_by_lane ON tasks (lane, chat, due)",
    "CREATE INDEX tasks_by_incident ON tasks (incident)",
    """CREATE TABLE inbox (
        id INTEGER PRIMARY KEY,
        update_id INTEGER NOT NULL,
        checksum INTEGER NOT NULL,  -- Telegram starts its ids afresh after an idle week
        chat INTEGER NOT NULL,
        time REAL NOT NULL,
        state TEXT NOT NULL,  -- 'waiting', 'done' or 'set aside'
        body TEXT,
        UNIQUE (update_id, checksum)
    )""",
    "CREATE INDEX inbox_waiting ON inbox (id, chat) WHERE state = 'waiting'",
)


def create_tables(db: Database) -> None:
    for statement in _TABLES:
        db.execute(statement)
