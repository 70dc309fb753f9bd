"""The migrations of formats 1 and 2. They are never edited or renamed."""

import json
from collections.abc import Callable
from typing import Any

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

# As format 1 had them, whatever the records have since become
_POST = (
    "chat",
    "id",
    "date",
    "sender",
    "voice",
    "text",
    "extra",
    "byline",
    "album",
    "topic",
    "original",
)
_SENDER = ("id", "name", "username")
_OUTCOME = ("label", "remove", "strike", "sweep", "sanction", "until", "ruled_by", "ruler")
_TRAITS = {
    "disguised letters": "disguise",
    "capital letters": "capitals",
    "emoji": "emoji",
    "a link": "link",
    "an invite link": "invite",
    "a link to a bot": "bot",
    "a Telegram link": "telegram",
    "a mention": "mention",
}
_BOT = "bot INTEGER NOT NULL DEFAULT 0"

_THIRD = (
    "ALTER TABLE incidents ADD copy_of BLOB",  # The digest of the spam that it repeats
    "ALTER TABLE incidents ADD gone INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE incidents ADD failed INTEGER NOT NULL DEFAULT 0",
    """UPDATE incidents SET failed = json_extract(details, '$.failures') != '{}',
    gone = NOT EXISTS (
        SELECT 1 FROM json_each(details, '$.parts') WHERE json_extract(value, '$.state') != 'gone'
    )""",
    """UPDATE incidents SET details = json_set(
        details, '$.quote', json_extract(details, '$.parts[0].post.byline')
    ) WHERE reason = 'name'""",
    "DROP INDEX incidents_by_time",
    """CREATE INDEX incidents_by_time
        ON incidents (chat, time, action, label, reason, remove, ruled_by, gone, failed)""",
    "CREATE INDEX incidents_by_original ON incidents (copy_of) WHERE copy_of IS NOT NULL",
    "ALTER TABLE members ADD restriction TEXT",  # An admin's own, to put back after ours
    """UPDATE tasks SET payload = json_set(payload, '$.seconds', 300)
        WHERE kind = 'say' AND json_extract(payload, '$.brief')""",
    """UPDATE history SET change = json_object('steps', json_array(json(change)))
        WHERE kind IN ('ruling', 'rule')""",
)

_FOURTH = (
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

_FIFTH = (
    "ALTER TABLE groups ADD pictures INTEGER NOT NULL DEFAULT 0",
    # None of these is asked until the operator names it.
    "ALTER TABLE groups ADD cas INTEGER NOT NULL DEFAULT 1",
    "ALTER TABLE groups ADD lols INTEGER NOT NULL DEFAULT 1",
    "ALTER TABLE groups ADD llm INTEGER NOT NULL DEFAULT 1",
    "CREATE INDEX evidence_by_source ON evidence (source, expires, chat)",
)

_SIXTH = (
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

_SEVENTH = (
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


def create_tables(db: Database) -> None:
    for statement in _TABLES:
        db.execute(statement)


def _rebuilt(table: str, columns: str, key: str) -> list[str]:
    """With a rowid, since SQLite 3.40 calls a table without one damaged unless its key is first."""
    return [
        f"CREATE TABLE new ({columns}, {_BOT}, PRIMARY KEY ({key}, bot))",
        f"INSERT INTO new SELECT *, 0 FROM {table}",
        f"DROP TABLE {table}",
        f"ALTER TABLE new RENAME TO {table}",
    ]


_SECOND = (
    *(f"ALTER TABLE {table} ADD {_BOT}" for table in ("groups", "tasks", "inbox")),
    "ALTER TABLE passes RENAME TO logins",
    "ALTER TABLE incidents ADD subject TEXT NOT NULL DEFAULT 'message'",
    "UPDATE incidents SET subject = 'name' WHERE reason = 'name'",
    "UPDATE tasks SET kind = 'asked card', payload = '{}' WHERE kind = 'card' AND payload != '{}'",
    "UPDATE tasks SET kind = 'result', payload = '{}' WHERE kind = 'say' AND incident",
    "UPDATE messages SET post = named_post(post)",
    "UPDATE incidents SET details = named_details(details)",
    "UPDATE history SET change = named_ruling(change) WHERE kind = 'ruling'",
    """CREATE TABLE additions (  -- the trust and rules that an import added, for taking it back
        import INTEGER NOT NULL,
        chat INTEGER NOT NULL,
        member INTEGER,
        rule TEXT  -- its key
    )""",
    """INSERT INTO additions SELECT batch, CAST(replace(scopes.name, 'group:', '') AS INTEGER),
    member, rule FROM imported JOIN batches ON batches.id = batch
    JOIN scopes ON scopes.id = scope""",
    "DROP TABLE imported",
    # Each bot has its own readers, and numbers its private messages on its own.
    *_rebuilt("readers", "id INTEGER NOT NULL", key="id"),
    *_rebuilt(
        "cards",
        """chat INTEGER NOT NULL, message INTEGER NOT NULL,
        incident INTEGER NOT NULL REFERENCES incidents ON DELETE CASCADE,
        captioned INTEGER NOT NULL""",
        key="chat, message",
    ),
    "CREATE INDEX cards_by_incident ON cards (incident)",
)


def _named(names: tuple[str, ...], values: list[Any]) -> dict[str, Any]:
    return dict(zip(names, values, strict=True))


def _post(values: list[Any]) -> dict[str, Any]:
    return _named(_POST, values) | {"sender": _named(_SENDER, values[3])}


def _clue(token: str, weight: float) -> dict[str, Any]:
    kind, value = "word", token
    if token.startswith("(") and len(token) > 2:
        kind = _TRAITS.get(token[1:-1], "extra")
        value = token[1:-1] if kind == "extra" else ""
    return {"kind": kind, "value": value, "weight": weight}


def _details(old: dict[str, Any]) -> dict[str, Any]:
    if forfeit := old["forfeit"]:
        forfeit["ham"] = [_named(("text", "extra"), message) for message in forfeit["ham"]]
    return old | {
        "parts": [{"post": _post(post), "state": state} for post, state in old["parts"]],
        "clues": [_clue(*clue) for clue in old["clues"]],
        "reporter": old["reporter"] and _named(_SENDER, old["reporter"]),
    }


def _ruling(old: dict[str, Any]) -> dict[str, Any]:
    return old | {side: _named(_OUTCOME, old[side]) for side in ("before", "after")}


def _on_json(convert: Callable[[Any], object]) -> Callable[[str], str]:
    return lambda text: json.dumps(convert(json.loads(text)), ensure_ascii=False)


def name_fields_and_bots(db: Database) -> None:
    for convert in (_post, _details, _ruling):
        db.conn.create_function(f"named{convert.__name__}", 1, _on_json(convert))
    for statement in _SECOND:
        db.execute(statement)


def track_copies_and_failures(db: Database) -> None:
    for statement in _THIRD:
        db.execute(statement)


def add_holds(db: Database) -> None:
    for statement in _FOURTH:
        db.execute(statement)


def add_lookup_switches(db: Database) -> None:
    for statement in _FIFTH:
        db.execute(statement)


def add_links_and_listeners(db: Database) -> None:
    for statement in _SIXTH:
        db.execute(statement)


def add_languages_and_samples(db: Database) -> None:
    for statement in _SEVENTH:
        db.execute(statement)


def index_the_inbox_by_chat(db: Database) -> None:
    db.execute("DROP INDEX inbox_waiting")
    db.execute("CREATE INDEX inbox_waiting ON inbox (chat, id, bot, state) WHERE state = 'waiting'")
