"""Admins' labels, filed under keys by which their near-copies find them."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache

from chatsieve_model.records import Label, Message
from chatsieve_model.store.database import Database, values
from chatsieve_model.text.fingerprint import Fingerprint

KEYS_STORED = 4
KEYS_LOOKED_UP = 8
CANDIDATES_PER_KEY = 8


@lru_cache(maxsize=500)
def _stored(text: str, extra: str) -> tuple[Message, tuple[Fingerprint, ...]]:
    message = Message.stored(text, extra)
    return message, tuple(map(Fingerprint.of, message.parts))


def renew(db: Database, label_ids: Iterable[int]) -> None:
    """File labels under the keys that today's tokenizer gives them."""
    for number in label_ids:
        db.conn.execute("DELETE FROM fingerprints WHERE label = ?", (number,))
        query = "SELECT scope, text, extra FROM labels WHERE id = ?"
        rows = [
            (scope_id, key, number)
            for scope_id, text, extra in db.conn.execute(query, (number,))
            for part in Message.stored(text, extra).parts
            for key in Fingerprint.of(part).keys(KEYS_STORED)
        ]
        db.conn.executemany("INSERT OR IGNORE INTO fingerprints VALUES (?, ?, ?)", rows)


def exist(db: Database, scope_id: int) -> bool:
    query = "SELECT 1 FROM fingerprints WHERE scope = ? LIMIT 1"
    return db.conn.execute(query, (scope_id,)).fetchone() is not None


def candidates(
    db: Database, scope_id: int, fingerprint: Fingerprint, message: Message
) -> Iterator[tuple[Label, Message, tuple[Fingerprint, ...]]]:
    """Labels that stand and share a key with a message: its own first, then the newest."""
    keys = fingerprint.keys(KEYS_LOOKED_UP)
    # Nearly every message shares none, and this finds that out in a tenth of the time.
    any_key = f"""SELECT 1 FROM {values(len(keys))}
        CROSS JOIN fingerprints ON key = column1 AND scope = ? LIMIT 1"""
    if not (keys and db.conn.execute(any_key, (*keys, scope_id)).fetchall()):
        return iter(())
    rows: list[tuple[Label, str, str, bool]] = db.conn.execute(
        """SELECT label, text, extra, EXISTS (
            SELECT 1 FROM labels AS later INDEXED BY labels_by_digest
            WHERE later.scope = labels.scope AND later.digest = labels.digest
            AND (later.batch IS NULL, later.id) > (labels.batch IS NULL, labels.id)
            AND later.label != labels.label AND later.source = 'admin' AND (
                later.batch IS NULL OR later.batch IN (SELECT id FROM batches WHERE live)
            )
        ) FROM labels WHERE id IN (
            SELECT found.label FROM json_each(?1) CROSS JOIN fingerprints AS found
            ON found.scope = ?2 AND found.key = value AND found.label IN (
                SELECT label FROM fingerprints WHERE scope = ?2 AND key = value
                ORDER BY label DESC LIMIT ?3
            )
        ) ORDER BY digest = ?4 DESC, id DESC""",
        (json.dumps(keys), scope_id, CANDIDATES_PER_KEY, message.digest),
    ).fetchall()
    return (
        (label, *_stored(text, extra)) for label, text, extra, overruled in rows if not overruled
    )
