"""Reading a ChatMember, a change in one, or a WebhookInfo."""

import time

from chatsieve.telegram.post import Json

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


def is_join(change: Json) -> bool:
    return is_present(change["new_chat_member"]) and not is_present(change["old_chat_member"])


def let_in_by(change: Json) -> int:
    """Whoever approves a request has not chosen its sender, who came of their own accord."""
    link = change.get("invite_link", {})
    has_asked = change.get("via_join_request") or link.get("creates_join_request")
    return int((change["new_chat_member"]["user"] if has_asked else change["from"])["id"])


def adder_of(event: Json, bot: int) -> Json | None:
    """Who added the bot, if the event says: its new status and the notice come in either order."""
    is_added = (
        any(each["id"] == bot for each in event.get("new_chat_members", ()))
        or (_is_about(event, bot) and is_join(event))
        # python-telegram-bot gives every message these two, as false.
        or event.get("group_chat_created")
        or event.get("supergroup_chat_created")
    )
    return event["from"] if is_added else None


def is_removal(event: Json, bot: int) -> bool:
    if _is_about(event, bot):
        return not is_present(event["new_chat_member"])
    return bool(event.get("left_chat_member", {}).get("id") == bot)


def _is_about(event: Json, user: int) -> bool:
    return "old_chat_member" in event and event["old_chat_member"]["user"]["id"] == user


def webhook_failure(info: Json) -> str | None:
    """Why Telegram cannot deliver to the webhook that this WebhookInfo describes."""
    recent = info.get("last_error_date", 0) > time.time() - RECENT_SECONDS
    return info.get("last_error_message") if recent and info["pending_update_count"] else None
