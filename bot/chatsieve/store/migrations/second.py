"""From format 1: JSON gets named fields, and rows that only one bot can act on name it."""

import json
from collections.abc import Callable
from typing import Any

from sqlite_utils import Database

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


def _rebuilt(table: str, columns: str, key: str) -> list[str]:
    """With a rowid, since SQLite 3.40 calls a table without one damaged unless its key is first."""
    return [
        f"CREATE TABLE new ({columns}, {_BOT}, PRIMARY KEY ({key}, bot))",
        f"INSERT INTO new SELECT *, 0 FROM {table}",
        f"DROP TABLE {table}",
        f"ALTER TABLE new RENAME TO {table}",
    ]


_STATEMENTS = (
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
    for statement in _STATEMENTS:
        db.execute(statement)
