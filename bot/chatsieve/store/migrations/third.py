"""Incidents say what they were a copy of and what Telegram confirmed. Undo takes several steps."""

from sqlite_utils import Database

_STATEMENTS = (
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


def track_copies_and_failures(db: Database) -> None:
    for statement in _STATEMENTS:
        db.execute(statement)
