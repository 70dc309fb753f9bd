"""Reading a ChatMember, or a WebhookInfo."""

import time

from chatsieve.botapi.post import Json

RECENT_SECONDS = 180  # Telegram tries a failed delivery again within two minutes.
_NEEDED = {"delete": "can_delete_messages", "restrict": "can_restrict_members"}


def has_right(member: Json, right: str) -> bool:
    """Whether a ChatMember is an admin with that right. A restricted member has fields alike."""
    return member["status"] == "creator" or (
        member["status"] == "administrator" and bool(member.get(right))
    )


def is_present(member: Json) -> bool:
    return bool(member.get("is_member", member["status"] not in ("left", "kicked")))


def lacking_rights(member: Json) -> list[str]:
    return [name for name, right in _NEEDED.items() if not has_right(member, right)]


def touches_admins(change: Json) -> bool:
    statuses = {change["old_chat_member"]["status"], change["new_chat_member"]["status"]}
    return not statuses.isdisjoint({"administrator", "creator"})


def webhook_failure(info: Json) -> str | None:
    """Why Telegram cannot deliver to the webhook that this WebhookInfo describes."""
    recent = info.get("last_error_date", 0) > time.time() - RECENT_SECONDS
    return info.get("last_error_message") if recent and info["pending_update_count"] else None
