"""Databases whose groups have learnt all the ham that they keep."""

import time
from itertools import chain, islice

from chatsieve.incidents.plain_talk import KEPT as KEPT_HAM
from chatsieve.runtime.wiring import open_core
from chatsieve.store import groups
from chatsieve_model.records import Example, Message, Origin
from chatsieve_model.store.scopes import ensure_scope, scope_name
from tests.benchmarks.growth import BUSY, invented
from tests.shared_data import rows

NEW_GROUPS = {"checks": "doubt", "pictures": True}
ADMINS_SPAM = 100
LABEL_IDS_A_GROUP = 2 * KEPT_HAM

_COPIES = (
    """UPDATE scopes SET (spam, ham, size, changes) =
        (SELECT spam, ham, size, changes FROM scopes WHERE id = :first) WHERE id = :scope""",
    """INSERT INTO labels SELECT id + :shift, :scope, digest, label, source, author,
        sender + :shift, time, batch, extra, text FROM labels WHERE id < :ids""",
    """INSERT INTO counts SELECT :edition, token, spam, ham, spam_uses, ham_uses FROM counts
        WHERE edition = (SELECT edition FROM scopes WHERE id = :first)""",
    """INSERT INTO fingerprints SELECT :scope, key, label + :shift FROM fingerprints
        WHERE scope = :first""",
    """INSERT INTO calibrations SELECT :scope, starter, changes, spam, fit, '[]' FROM calibrations
        WHERE scope = :first""",
)


def fill(path, chats):
    """Teach the first as the bot would, and copy its rows to the others."""
    core, now = open_core(path), time.time()
    real = [(row["label"], row["text"]) for row in rows(BUSY / "train.jsonl")]
    ham = dict.fromkeys(text for label, text in chain(real, invented(3_000, 0)) if label == "ham")
    lessons = [
        (Message.of(text), 10**9 + at % 300) for at, text in enumerate(islice(ham, KEPT_HAM))
    ]
    for start in range(0, KEPT_HAM, 500):
        core.engine.learn_automatic(chats[0], lessons[start : start + 500], now)
    for text in [text for label, text in real if label == "spam"][:ADMINS_SPAM]:
        core.engine.learn(chats[0], Example(Message.of(text), "spam", Origin("admin")))
    core.engine.calibrate()
    first = ensure_scope(core.db, scope_name(chats[0])).id
    for number, chat in enumerate(chats):
        with core.db.writing():
            groups.ensure(core.db, chat)
            groups.update(core.db, chat, since=now, is_served=True, knows_talk=True, **NEW_GROUPS)
            scope = ensure_scope(core.db, scope_name(chat))
            values = {"first": first, "scope": scope.id, "edition": scope.edition}
            values |= {"shift": number * LABEL_IDS_A_GROUP, "ids": LABEL_IDS_A_GROUP}
            for statement in _COPIES if number else ():
                core.db.conn.execute(statement, values)
    core.db.close()
