"""Asking public lists of spammers about a person. Only the person's id is sent."""

import httpx

from chatsieve.lookups.outside import Unanswered, call

SECONDS = 5.0


async def cas(client: httpx.AsyncClient, base: str, person: int) -> bool:
    """Whether CAS lists them. Raises Unanswered if that is unknown."""
    match await call(client, base, "/check", query={"user_id": person}, seconds=SECONDS):
        case {"ok": True}:
            return True
        # Its errors say `ok: false` too.
        case {"ok": False, "description": "Record not found."}:
            return False
    raise Unanswered("nonsense", "the answer says neither listed nor clean")


async def lols(client: httpx.AsyncClient, base: str, person: int) -> bool:
    """Whether lols lists them. Raises Unanswered if that is unknown."""
    match await call(client, base, "/account", query={"id": person}, seconds=SECONDS):
        # Here `ok` says only that the call worked.
        case {"ok": True, "banned": bool(is_listed)}:
            return is_listed
    raise Unanswered("nonsense", "the answer says neither listed nor clean")
