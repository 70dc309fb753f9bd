"""ChatMember objects, one builder for each standing."""

from collections.abc import Collection

from chatsieve.telegram.post import Json

DEFAULT_RIGHTS = frozenset({"can_delete_messages", "can_restrict_members"})
RIGHTS = DEFAULT_RIGHTS.union(
    {"is_anonymous", "can_manage_chat", "can_manage_video_chats", "can_promote_members"},
    {"can_change_info", "can_invite_users", "can_pin_messages", "can_manage_topics"},
    {"can_post_stories", "can_edit_stories", "can_delete_stories", "can_manage_tags"},
    {"can_send_welcome_messages"},
)
SENDING = frozenset(
    f"can_send_{kind}"
    for kind in (
        "messages",
        "audios",
        "documents",
        "photos",
        "videos",
        "video_notes",
        "voice_notes",
    )
)
PERMISSIONS = SENDING.union(
    {"can_send_polls", "can_send_other_messages", "can_add_web_page_previews", "can_edit_tag"},
    {"can_react_to_messages", "can_change_info", "can_invite_users", "can_pin_messages"},
    {"can_manage_topics"},
)
ADMINS = ("creator", "administrator")


def plain(user: Json, *, present: bool) -> Json:
    return {"status": "member" if present else "left", "user": user}


def creator(user: Json) -> Json:
    return {"status": "creator", "user": user, "is_anonymous": False}


def administrator(user: Json, rights: Collection[str]) -> Json:
    if unknown := set(rights) - RIGHTS:
        raise ValueError(f"Unknown rights: {sorted(unknown)}")
    flags = {name: name in rights or name == "can_manage_chat" for name in sorted(RIGHTS)}
    return {"status": "administrator", "user": user, "can_be_edited": False, **flags}


def kicked(user: Json, until: int = 0) -> Json:
    return {"status": "kicked", "user": user, "until_date": until}


def restricted(member: Json, granted: Collection[str], until: int = 0) -> Json:
    """Limit `member` to the `granted` permissions. Granting all lifts the restriction."""
    user, present = member["user"], is_present(member)
    flags = {name: name in granted for name in sorted(PERMISSIONS)}
    if all(flags.values()):
        return plain(user, present=present)
    return {"status": "restricted", "user": user, "is_member": present, "until_date": until} | flags


def is_present(member: Json) -> bool:
    return bool(member.get("is_member", member["status"] not in ("left", "kicked")))


def is_silenced(member: Json) -> bool:
    return member["status"] == "kicked" or not member.get("can_send_messages", True)
