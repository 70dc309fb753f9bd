"""The part of format 3 that turns pairwise sharing into links, and tells of the pairs that end."""

import json
import time

from sqlite_utils import Database

from chatsieve.telegram.text import fill, quoted
from chatsieve.wording import languages, link_words


def link_or_end_pairs(db: Database) -> None:
    """Groups that all shared lessons with each other become a link. No sharing gets wider.

    `partners` was the model's table. It goes here, since the model may be upgraded on its own.
    """
    rows = db.execute(
        """WITH named AS (SELECT scopes.id, chat, link FROM groups
            JOIN scopes ON name = 'group:' || chat)
        SELECT a.chat, b.chat, author, coalesce(a.link, b.link) FROM partners
        JOIN named AS a ON a.id = scope JOIN named AS b ON b.id = partner
        WHERE a.chat < b.chat AND NOT coalesce(a.link = b.link, 0)"""
    ).fetchall()
    circles: dict[int, set[int]] = {}  # Each group, and those with which it shared
    for first, second, _, link in rows:
        for chat in () if link else (first, second):
            circles.setdefault(chat, set()).update((first, second))
    # In reverse order, so that a group's first pair names its author.
    for first, second, author, link in sorted(rows, reverse=True):
        if link or any(circles[chat] != circles[first] for chat in circles[first]):
            _tell_of_the_end(db, first, second, author)
            continue
        link = min(circles[first])  # Negative, and so no admin's id, which the other links have
        for chat in (first, second):
            statement = "UPDATE groups SET link = ?, linked_by = ? WHERE chat = ?"
            db.execute(statement, (link, author, chat))
            db.execute("UPDATE scopes SET family = ? WHERE name = ?", (link, f"group:{chat}"))
    db.execute("DROP TABLE partners")


def _tell_of_the_end(db: Database, first: int, second: int, author: int) -> None:
    query = "SELECT title, bot FROM groups WHERE chat IN (?, ?) ORDER BY title"
    (one, bot), (other, _) = db.execute(query, (first, second)).fetchall()
    query = "SELECT language FROM recipients WHERE chat = ? AND language NOT NULL"
    (language,) = db.execute(query, (author,)).fetchone() or (languages.ENGLISH,)
    with languages.speaking(language):
        text = fill(link_words.PAIR_ENDED, first=quoted(one), second=quoted(other))
    # Dated far ahead, so that it does not expire if a command upgrades long before the bot runs.
    db.execute(
        """INSERT INTO tasks (lane, chat, kind, payload, time, due, bot)
        VALUES ('send', ?, 'say', ?, ?, 1, ?)""",
        (
            author,
            json.dumps({"method": "sendMessage", "params": text.params()}),
            time.time() + 365 * 86_400,
            bot,
        ),
    )
