"""Buttons and links, marked so that a host application can tell them from its own."""

from collections.abc import Sequence

from chatsieve.telegram.post import Json

PRESS_PREFIX = "chatsieve:"
START_PREFIX = "chatsieve_"

Rows = Sequence[Sequence[Json]]


def button(label: str, verb: str, *arguments: object) -> Json:
    return {"text": label, "callback_data": PRESS_PREFIX + ":".join(map(str, (verb, *arguments)))}


def link(label: str, bot: str, verb: str, target: int, *, to_group: bool = False) -> Json:
    """Opens the private chat, or adds the bot to a group. Whoever follows it is checked then."""
    kind = "startgroup" if to_group else "start"
    return {"text": label, "url": f"https://t.me/{bot}?{kind}={START_PREFIX}{verb}_{target}"}


def add_to_group(label: str, bot: str) -> Json:
    """Telegram then offers to make the bot an admin with the rights that it needs."""
    rights = "delete_messages+restrict_members+invite_users"
    url = f"https://t.me/{bot}?startgroup={START_PREFIX}add&admin={rights}"
    return {"text": label, "url": url}


def markup(rows: Rows) -> Json:
    filled = [list(row) for row in rows if row]
    return {"reply_markup": {"inline_keyboard": filled}} if filled else {}
