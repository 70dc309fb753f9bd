"""Word counts in SQLite. They are derived from the labels, and kept per scope."""

import json
from collections import Counter
from collections.abc import Iterator

from chatsieve_model.records import Example, Label, Message
from chatsieve_model.store.database import Database
from chatsieve_model.text.tokens import EVERY_MESSAGE, PLAIN, Reading, plain_words

LABEL_BYTES, TOKEN_BYTES = 130, 30
IS_PLAIN = f"token BETWEEN '{PLAIN}' AND '{PLAIN}\U0010ffff'"
_DIGIT = 1 << 40

Row = tuple[str, int, int, int, int]  # token, spam, ham, spam_uses, ham_uses


class Tally:
    """Changes to the counts, added up in memory before they are written."""

    def __init__(self) -> None:
        self.messages: Counter[Label] = Counter()
        self.size = 0  # In bytes, as if no two messages shared a token
        # A token's four counts are the digits of one number, so that one addition does for all.
        self._packed: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self._packed)

    def count(self, example: Example, sign: int) -> None:
        """Add an example (+1) or take it away (-1)."""
        reading, packed = Reading(example.message), self._packed
        message = sign * (1 if example.label == "spam" else _DIGIT)
        use, get = message * _DIGIT**2, packed.get
        step = message + use * reading.weight
        for token in (*reading.tokens, EVERY_MESSAGE):
            packed[token] = get(token, 0) + step
        words = plain_words(example.message.text)
        self.size += sign * _size(example.message, len(reading.tokens) + len(words))
        for word, uses in words.items():
            packed[word] = get(word, 0) + message + use * uses
        self.messages[example.label] += sign

    def drain(self) -> Iterator[Row]:
        """Hand over the token rows, in index order. The message totals stay."""
        packed, self._packed = self._packed, {}
        digits = {number: _digits(number) for number in set(packed.values())}
        return ((token, *digits[packed[token]]) for token in sorted(packed))


def _size(message: Message, tokens: int) -> int:
    return LABEL_BYTES + len(message.text.encode()) + TOKEN_BYTES * tokens


def size_of(message: Message) -> int:
    return _size(message, len(Reading(message).tokens) + len(plain_words(message.text)))


def _digits(number: int) -> tuple[int, int, int, int]:
    """Lowest first. Each may be negative."""
    found = []
    for _ in range(4):
        number, digit = divmod(number + _DIGIT // 2, _DIGIT)
        found.append(digit - _DIGIT // 2)
    return found[0], found[1], found[2], found[3]


def write_rows(db: Database, edition: int, rows: list[Row]) -> None:
    db.conn.executemany(
        f"""INSERT INTO counts VALUES ({edition:d}, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
            spam = spam + excluded.spam, spam_uses = spam_uses + excluded.spam_uses,
            ham = ham + excluded.ham, ham_uses = ham_uses + excluded.ham_uses""",
        rows,
    )
    db.conn.executemany(
        "DELETE FROM counts WHERE edition = ? AND token = ? AND spam = 0 AND ham = 0",
        [(edition, token) for token, spam, ham, _, _ in rows if spam <= 0 and ham <= 0],
    )


def read_rows(db: Database, edition: int, wanted: list[str]) -> Iterator[Row]:
    return db.conn.execute(
        """SELECT token, spam, ham, spam_uses, ham_uses
        FROM json_each(?) CROSS JOIN counts ON edition = ? AND token = value""",
        (json.dumps(wanted, ensure_ascii=False), edition),
    )


def plain_uses(db: Database, editions: list[int]) -> Iterator[tuple[str, int, int]]:
    """Each plain word of several scopes, and its uses in spam and in ham."""
    query = f"""SELECT token, sum(spam_uses), sum(ham_uses)
        FROM json_each(?) CROSS JOIN counts ON edition = value AND {IS_PLAIN} GROUP BY token"""
    return db.conn.execute(query, (json.dumps(editions),))
