"""Who may enter the dashboard: single-use links, and the sessions that they open."""

import hashlib
import secrets
from typing import Literal

from chatsieve.store.connection import Store
from chatsieve.store.messages import DAY

Kind = Literal["link", "session"]

OPERATOR = 0
SECONDS: dict[Kind, int] = {"link": 600, "session": 7 * DAY}


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def issue(db: Store, kind: Kind, user: int, now: float) -> str:
    secret = secrets.token_urlsafe(24)
    row = (_digest(secret), kind, user, now + SECONDS[kind])
    db.conn.execute("INSERT INTO logins VALUES (?, ?, ?, ?)", row)
    return secret


def link(db: Store, address: str, user: int, now: float) -> str:
    return f"{address}/enter?key={issue(db, 'link', user, now)}"


def holder(db: Store, kind: Kind, secret: str, now: float) -> int | None:
    query = "SELECT holder FROM logins WHERE digest = ? AND kind = ? AND expires > ?"
    row = db.conn.execute(query, (_digest(secret), kind, now)).fetchone()
    return row[0] if row else None


def revoke(db: Store, secret: str) -> None:
    db.conn.execute("DELETE FROM logins WHERE digest = ?", (_digest(secret),))
