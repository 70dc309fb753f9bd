"""From format 2 to format 3."""

import json
from itertools import chain
from typing import Any

from sqlite_utils import Database

from chatsieve.store.migrations.format_3_sharing import link_or_end_pairs
from chatsieve_model.engine import Fingerprint
from chatsieve_model.records import Message

Json = dict[str, Any]

_PEOPLE = (
    "ALTER TABLE members ADD username TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE members ADD joined REAL NOT NULL DEFAULT 0",
    "ALTER TABLE members ADD is_outsider INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE members ADD messages INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE members ADD passed INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE members ADD time REAL NOT NULL DEFAULT 0",
    """INSERT INTO arrivals (chat, id, time)
    SELECT chat, json_extract(value, '$.person'), expires - 86400 FROM evidence
    WHERE json_extract(value, '$.is_outsider') ON CONFLICT DO NOTHING""",
    """INSERT INTO members SELECT chat, id, name, 0, 0, 0, NULL, 0, 'none', 0, 0, NULL,
        username, joined, 0, max(messages, stood), passed, time FROM arrivals WHERE true
    ON CONFLICT DO UPDATE SET name = coalesce(nullif(excluded.name, ''), name),
        username = excluded.username, joined = excluded.joined, messages = excluded.messages,
        passed = excluded.passed, time = excluded.time""",
    """UPDATE members SET is_outsider = 1 WHERE (chat, id) IN (
        SELECT chat, json_extract(value, '$.person') FROM evidence
        WHERE json_extract(value, '$.is_outsider'))""",
    "ALTER TABLE members ADD is_settled INTEGER NOT NULL DEFAULT 0",
    "UPDATE members SET is_settled = 1 WHERE messages OR credits",
    "ALTER TABLE members ADD asked REAL NOT NULL DEFAULT 0",
    "CREATE INDEX members_by_join ON members (chat, joined) WHERE joined",
    "ALTER TABLE members ADD first_post INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE members ADD tokens TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE members ADD fate TEXT NOT NULL DEFAULT ''",
    """UPDATE members SET first_post = max(CAST(time AS INTEGER), last_day * 86400)
    WHERE is_settled AND id > 0 AND sanction != 'ban'""",
    """CREATE INDEX members_by_first_post
    ON members (chat, first_post, id, tokens, fate, is_settled)
    WHERE first_post AND fate IN ('', 'ham')""",
    "CREATE INDEX members_who_spammed ON members (chat, first_post, tokens) WHERE fate = 'spam'",
    """CREATE TABLE recipients (  -- people who have dealt with the bot, and log chats
        chat INTEGER NOT NULL,
        bot INTEGER NOT NULL,
        has_started INTEGER NOT NULL DEFAULT 0,  -- so that the bot may write to them
        language TEXT,
        time REAL NOT NULL DEFAULT 0,  -- when the language was last heard
        wants TEXT,  -- which cards, if not all
        wanted_at REAL NOT NULL DEFAULT 0,  -- or when its last daily digest went
        rang_at REAL NOT NULL DEFAULT 0,  -- for held messages that wait for a decision
        PRIMARY KEY (chat, bot)
    )""",
    "INSERT INTO recipients (chat, bot, has_started) SELECT id, bot, 1 FROM readers",
    """INSERT INTO recipients (chat, bot, language, time) SELECT id, 0, language, time
    FROM speakers WHERE true
    ON CONFLICT DO UPDATE SET language = excluded.language, time = excluded.time""",
    """INSERT INTO recipients (chat, bot, wants, wanted_at) SELECT * FROM listeners WHERE true
    ON CONFLICT DO UPDATE SET wants = excluded.wants, wanted_at = excluded.wanted_at""",
    *(f"DROP TABLE {table}" for table in ("arrivals", "readers", "speakers", "listeners")),
    """CREATE TABLE authors (  -- who first posted some words or a file, by their hash
        chat INTEGER NOT NULL,
        key INTEGER NOT NULL,
        sender INTEGER NOT NULL,
        date INTEGER NOT NULL,
        PRIMARY KEY (chat, key)
    ) WITHOUT ROWID""",
    """CREATE TABLE reports (  -- those that raised a card, and all by trusted members
        chat INTEGER NOT NULL,
        incident INTEGER NOT NULL,
        reporter INTEGER NOT NULL,
        time REAL NOT NULL,
        PRIMARY KEY (incident, reporter)
    )""",
)
_GROUPS = (
    "ALTER TABLE admins ADD is_owner INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE groups ADD may_invite INTEGER",
    "ALTER TABLE groups ADD question TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE groups ADD username TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE admins ADD username TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE callouts ADD nonce INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE questions ADD last_slip TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE cards ADD explains INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE groups RENAME linked_by TO family",
    "ALTER TABLE groups RENAME offer_due TO is_served",
    "ALTER TABLE groups ADD link INTEGER",
    "ALTER TABLE groups ADD linked_by INTEGER",
    "ALTER TABLE groups ADD has_chosen_adverts INTEGER NOT NULL DEFAULT 0",
    "UPDATE groups SET link = family, linked_by = family",
    "CREATE INDEX groups_in_a_link ON groups (link) WHERE link NOT NULL",
    # An upgrade keeps each group's settings, so adverts do not become welcome unasked.
    "UPDATE groups SET is_served = 1, has_chosen_adverts = 1 WHERE since",
)
_TALK = (
    "DROP TRIGGER drop_samples",
    "DROP TABLE samples",
    "ALTER TABLE groups DROP leeway",
    "ALTER TABLE groups RENAME sampled TO knows_talk",
    "UPDATE groups SET knows_talk = 0",
    "ALTER TABLE messages DROP label",
    """CREATE TABLE talk (  -- recent messages without their words, to choose what is learnt
        chat INTEGER NOT NULL,
        message INTEGER NOT NULL,
        sender INTEGER NOT NULL,
        date INTEGER NOT NULL,
        grade TEXT NOT NULL,
        digest TEXT NOT NULL DEFAULT '',  -- from here on, empty until it has been read
        wording TEXT NOT NULL DEFAULT '',
        addresses TEXT NOT NULL DEFAULT '',
        words REAL NOT NULL DEFAULT 0,
        size INTEGER NOT NULL DEFAULT 0,
        suspicion REAL NOT NULL DEFAULT 0,
        is_learnt INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (chat, message)
    ) WITHOUT ROWID""",
    "CREATE INDEX talk_unread ON talk (chat, date) WHERE digest = ''",
)
_FORFEITED = (
    """CREATE TABLE forfeited (  -- automatic ham that a ban unlearnt, kept for undoing it
        id INTEGER PRIMARY KEY,
        chat INTEGER NOT NULL,
        sender INTEGER NOT NULL,
        time REAL NOT NULL,
        text TEXT NOT NULL,
        extra TEXT NOT NULL
    )""",
    "CREATE INDEX forfeited_by_sender ON forfeited (sender, chat)",
    """INSERT INTO forfeited SELECT NULL, chat, sender, time,
        json_extract(ham.value, '$.text'), json_extract(ham.value, '$.extra')
    FROM incidents, json_each(details, '$.forfeit.ham') AS ham
    ORDER BY incidents.id, ham.key DESC""",
    """UPDATE incidents SET details = json_remove(details, '$.forfeit.ham')
    WHERE json_type(details, '$.forfeit.ham') NOT NULL""",
)
_HISTORY = (
    """UPDATE history SET name = coalesce(
        (SELECT name FROM admins WHERE chat = history.chat AND id = admin), admin
    ) WHERE name = '' AND admin""",
    """UPDATE history SET change = converted_change(kind, chat, change)
    WHERE kind IN ('label', 'rule', 'ruling', 'unban')""",
    """UPDATE history SET result = 'full', change = json_object('steps', json(iif(
        json_extract(change, '$.is_new'),
        json_array(json_object('chat', chat, 'before', json_array(), 'after', admin)), '[]'
    ))) WHERE kind = 'link'""",
    """UPDATE history SET result = iif(json_extract(change, '$.author') IS NULL, 'on', 'off')
    WHERE kind = 'sharing' AND result = ''""",
)
_OUTCOME = "label, remove, strike, sweep, sanction, until, ruled_by"
_INCIDENTS = (
    """CREATE TABLE new (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        chat INTEGER NOT NULL,
        time REAL NOT NULL,
        message INTEGER,  -- unless it is about a person, their reactions or a pasted text
        album TEXT NOT NULL,
        sender INTEGER NOT NULL,
        origin TEXT NOT NULL,  -- who opened it
        parent INTEGER,
        relation TEXT NOT NULL,  -- how it follows from its parent
        copy_of BLOB,  -- the digest of the spam that it repeats
        action TEXT NOT NULL,  -- what the bot decided on its own
        effect TEXT NOT NULL,  -- what Telegram has confirmed of that
        score REAL NOT NULL,
        reporter INTEGER,
        appeal TEXT NOT NULL,
        label TEXT,  -- from here to ruled_by: its Outcome
        remove INTEGER NOT NULL,
        strike INTEGER NOT NULL,
        sweep INTEGER NOT NULL,
        sanction TEXT NOT NULL,
        until REAL NOT NULL,
        ruled_by INTEGER,
        gone INTEGER NOT NULL,  -- from here to suspect: derived, for queries
        failed INTEGER NOT NULL,
        waiting INTEGER NOT NULL,
        suspect INTEGER NOT NULL,
        details TEXT NOT NULL  -- its hits, its messages and the rest, as JSON
    )""",
    # Messages that were swept went in batches, long after they were posted, so Telegram never
    # confirmed that it was the bot who removed them.
    f"""INSERT INTO new SELECT id, chat, time,
        iif(is_stand_in(reason, details), NULL, message), album, sender,
        CASE WHEN reason IN ('report', 'command', 'why', 'pasted') THEN reason
            WHEN reason = 'raid' AND action = 'leave' THEN 'bulk' ELSE 'bot' END,
        parent,
        CASE WHEN reason IN ('retry', 'summons') THEN reason WHEN reason = 'linked' THEN 'mirror'
            WHEN parent IS NULL THEN '' WHEN copy_of IS NULL THEN 'sweep' ELSE 'copy' END,
        copy_of, action, '', score, reporter, appeal, {_OUTCOME}, gone, failed,
        failed OR appeal = 'open' OR awaits,
        reason NOT IN ('raid', 'setting'),
        converted_details(details, reason, subject, action,
            parent NOT NULL AND action NOT IN ('hold', 'delete'),
            CASE WHEN appeal != '' THEN 3 WHEN awaits THEN 2 ELSE 1 END)
    FROM (SELECT *, ruled_by IS NULL AND NOT remove AND reason NOT IN ('raid', 'setting')
        AND (action NOT IN ('leave', 'mute') OR reason = 'report') AS awaits FROM incidents)""",
    "DROP TABLE incidents",
    "ALTER TABLE new RENAME TO incidents",
    "UPDATE incidents SET effect = effect_of(action, details)",
    "CREATE INDEX incidents_by_message ON incidents (chat, message)",
    "CREATE INDEX incidents_by_sender ON incidents (sender, chat)",
    """CREATE INDEX incidents_by_time ON incidents (chat, time,
        action, effect, label, relation, remove, ruled_by, gone, waiting, sender, suspect)""",
    "CREATE INDEX incidents_by_parent ON incidents (parent) WHERE parent IS NOT NULL",
    "CREATE INDEX incidents_by_original ON incidents (copy_of) WHERE copy_of IS NOT NULL",
    """CREATE INDEX incidents_that_ban ON incidents (chat)
        WHERE sanction = 'ban' AND relation != 'mirror'""",
    # Every ban reached the linked groups, as a plain one now does when an admin asks.
    """UPDATE incidents SET origin = 'command' WHERE relation = 'mirror' AND parent IN (
        SELECT id FROM incidents WHERE ruled_by NOT NULL AND sweep AND label IS NULL)""",
)
_RULES = (
    "ALTER TABLE rules RENAME TO old_rules",
    """CREATE TABLE rules (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        chat INTEGER NOT NULL,
        key TEXT NOT NULL,  -- the normalised text
        text TEXT NOT NULL,
        kind TEXT NOT NULL CHECK (kind IN ('block', 'allow', 'suspect')),
        UNIQUE (chat, key)
    )""",
    # Old buttons name ids, which must not come round again.
    "UPDATE sqlite_sequence SET name = 'rules' WHERE name = 'old_rules'",
    "INSERT INTO rules SELECT * FROM old_rules",
    "DROP TABLE old_rules",
)
_RAIDS = (
    """CREATE TABLE raid_cards (
        chat INTEGER NOT NULL,
        message INTEGER NOT NULL,
        raid INTEGER NOT NULL REFERENCES raids ON DELETE CASCADE,
        bot INTEGER NOT NULL,
        time REAL NOT NULL,  -- when it was, or will be, last brought up to date
        PRIMARY KEY (raid, chat, message, bot)
    ) WITHOUT ROWID""",
)
_SANCTIONS = (
    """CREATE TABLE sanctions (  -- each ban, mute and lifting, and what Telegram answered
        chat INTEGER NOT NULL,
        person INTEGER NOT NULL,
        name TEXT NOT NULL,
        username TEXT NOT NULL,
        time REAL NOT NULL,
        measure TEXT NOT NULL,
        cause TEXT NOT NULL,
        answer TEXT NOT NULL,
        error TEXT NOT NULL,
        until REAL NOT NULL,
        admin INTEGER,  -- unless the bot decided it
        admin_name TEXT NOT NULL,
        hits TEXT NOT NULL,  -- their kinds
        incident INTEGER,
        entry INTEGER REFERENCES history ON DELETE SET NULL,
        id INTEGER PRIMARY KEY
    )""",
    "CREATE INDEX sanctions_by_person ON sanctions (person)",
    "CREATE INDEX sanctions_by_chat ON sanctions (chat)",
    "CREATE INDEX sanctions_by_incident ON sanctions (incident)",
    "CREATE INDEX sanctions_by_entry ON sanctions (entry) WHERE entry NOT NULL",
    # The sanctions that stand: first those that have outlasted their incidents.
    """INSERT INTO sanctions SELECT chat, id, name, username, sanction_time,
        iif(chat > -1000000000000, 'kick', 'ban'), 'unknown', 'done', '', 0,
        NULL, '', '', NULL, NULL, NULL
    FROM members WHERE sanction = 'ban' AND NOT EXISTS (
        SELECT 1 FROM incidents WHERE sender = members.id AND chat = members.chat
        AND sanction = 'ban'
    ) ORDER BY sanction_time""",
    """INSERT INTO sanctions SELECT chat, sender, json_extract(details, '$.sender.name'),
        coalesce(json_extract(details, '$.sender.username'), ''), time,
        iif(chat > -1000000000000 AND error IS NULL AND NOT is_owed, 'kick', sanction),
        CASE WHEN ruled_by NOT NULL THEN coalesce(label, 'order')
            WHEN relation = 'mirror' THEN 'linked' ELSE 'bot' END,
        CASE WHEN is_owed THEN 'waiting' WHEN error NOT NULL THEN 'refused' ELSE 'done' END,
        coalesce(error, ''), until, ruled_by, coalesce(json_extract(details, '$.ruler'), ''),
        coalesce(json_extract(details, '$.hits[0].kind'), ''), id, NULL, NULL
    FROM (SELECT *, json_extract(details, '$.failures.' || sanction) AS error,
        id IN (SELECT incident FROM tasks WHERE kind = 'sanction' AND incident) AS is_owed
        FROM incidents WHERE sanction != 'none'
    ) ORDER BY id""",
)
_DOUBT, _STRONG, _SPAM = 2, 3, 4
# Each reason's kind of hit, and its weight and subject
_HITS = {
    "copy": ("copy", _SPAM, "message"),
    "picture": ("reused file", _SPAM, "message"),
    "echo": ("commonplace copy", _DOUBT, "message"),
    "rule": ("blocked phrase", _SPAM, "message"),
    "named": ("blocked name", _DOUBT, "name"),
    "name": ("advert name", _DOUBT, "name"),
    "emoji": ("custom emoji", _DOUBT, "message"),
    "bare": ("bare invite", _STRONG, "message"),
    "channel": ("new channel", _DOUBT, "sender"),
    "repeat": ("repeat", _STRONG, "message"),
    "spread": ("spread", _STRONG, "message"),
    "profile": ("advert profile", _STRONG, "sender"),
    "reaction": ("reactions", _STRONG, "sender"),
    "cas": ("cas", _STRONG, "sender"),
    "lols": ("lols", _STRONG, "sender"),
    "llm": ("second opinion", _DOUBT, "message"),
    "shown": ("picture score", _DOUBT, "message"),
    "flood": ("flood", _DOUBT, "sender"),
    "stolen": ("more spam", _SPAM, "sender"),
    "raid": ("raid", _DOUBT, "sender"),
    "setting": ("always checked", _DOUBT, "sender"),
}


def _hits(reason: str, action: str, quote: str) -> list[Json]:
    if action == "leave":
        return []
    by_score = ("score", _SPAM if action in ("delete", "watch") else _DOUBT, "message")
    kind, weight, subject = _HITS.get(reason, by_score)
    flags = {"is_routine": reason in ("raid", "setting"), "is_quiet": reason == "raid"}
    return [{"kind": kind, "weight": weight, "subject": subject, "detail": quote} | flags]


def _is_stand_in(reason: str, details: str) -> bool:
    """An incident with no message had a made-up one."""
    post = json.loads(details)["parts"][0]["post"]
    return reason == "pasted" or (post["voice"] in ("notice", "reaction") and not post["text"])


def _details(
    stored: str, reason: str, subject: str, action: str, was_swept: bool, news: int
) -> str:
    old = json.loads(stored)
    post, parts, profile = old["parts"][0]["post"], old["parts"], old.pop("profile", ())
    states = {"standing": "visible", "gone": "lost" if was_swept else "gone"}
    for part in parts:
        part["state"] = states.get(part["state"], part["state"])
    pasted = {
        "text": post["text"],
        "extra": post.get("extra", ()),
        "original": post.get("original"),
    }
    lessons = {"name": {"text": post.get("byline", "")}, "profile": {"text": "", "extra": profile}}
    new = {
        "sender": post["sender"],
        "parts": [] if _is_stand_in(reason, stored) else parts,
        "pasted": pasted if reason == "pasted" else None,
        "reactions": parts[0]["state"] if post["voice"] == "reaction" else None,
        "hits": _hits(reason, action, old.pop("quote", "")),
        "lesson": lessons.get(subject),
        "announced": news if old["announced"] else 0,
    }
    return json.dumps(old | new, ensure_ascii=False)


def _effect(action: str, stored: str) -> str:
    details = json.loads(stored)
    states = {part["state"] for part in details["parts"]} or {details["reactions"]} - {None}
    if not states:
        return ""
    if any(part["post"]["voice"] == "notice" for part in details["parts"]):
        return "notice"
    if action not in ("hold", "delete"):
        return action
    if states.isdisjoint({"gone", "reposted"}):
        return "flag" if "visible" in states else "lost"
    return "released" if action == "hold" and details["reposts"] else action


def _change(kind: str, chat: int, stored: str) -> str:
    old = json.loads(stored)
    if kind in ("ruling", "unban"):
        for step in old["steps"]:
            step["before"].pop("suspend", None)
            step["after"].pop("suspend", None)
        return json.dumps(old)
    if kind == "rule":
        return json.dumps({"steps": [{"chat": chat} | step for step in old["steps"]]})
    message, origin = old["message"], old.pop("origin")
    row = {"id": None, "label": old.pop("label"), "text": message["text"], "batch": None}
    row |= {name: origin[name] for name in ("source", "author", "sender", "time")}
    return json.dumps(old | {"rows": [row | {"extra": json.dumps(message["extra"])}]})


def _name_the_originals(db: Database) -> None:
    """Format 1 did not record what a copy was a copy of."""
    unnamed = db.execute(
        """SELECT id, chat, json_extract(details, '$.parts[0].post') FROM incidents
        WHERE reason = 'copy' AND copy_of IS NULL AND remove AND ruled_by IS NULL"""
    ).fetchall()
    labelled = """SELECT name, digest, text, extra FROM labels JOIN scopes ON scopes.id = scope
        WHERE label = 'spam' AND source = 'admin' ORDER BY labels.id DESC"""
    spam = [
        (scope, digest, Fingerprint.of(Message.of(text, json.loads(extra))))
        for scope, digest, text, extra in (db.execute(labelled) if unnamed else ())
    ]
    for number, chat, stored in unnamed:
        post = json.loads(stored)
        copy = Fingerprint.of(Message.of(post["text"], post.get("extra", ())))
        found = [(scope, digest) for scope, digest, theirs in spam if copy.repeats(theirs, "spam")]
        own_first = sorted(found, key=lambda each: each[0] != f"group:{chat}")
        for _, digest in own_first[:1]:
            db.execute("UPDATE incidents SET copy_of = ? WHERE id = ?", (digest, number))


def keep_every_hit(db: Database) -> None:
    db.conn.create_function("is_stand_in", 2, _is_stand_in)
    db.conn.create_function("converted_details", 6, _details)
    db.conn.create_function("effect_of", 2, _effect)
    db.conn.create_function("converted_change", 3, _change)
    _name_the_originals(db)
    for statement in chain(
        _PEOPLE, _GROUPS, _TALK, _HISTORY, _INCIDENTS, _RAIDS, _SANCTIONS, _FORFEITED, _RULES
    ):
        db.execute(statement)
    link_or_end_pairs(db)
