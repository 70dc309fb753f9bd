"""API methods that look up, ban and restrict a chat's members."""

from collections.abc import Callable

from chatsieve.telegram.post import Json
from tests.simulator import rights
from tests.simulator.chats import Chat
from tests.simulator.wire import bad_request

GIFTS = ("unlimited_gifts", "limited_gifts", "unique_gifts", "gifts_from_channels")


def full_info(info: Json) -> Json:
    gifts = dict.fromkeys((*GIFTS, "premium_subscription"), False)
    always = {"accent_color_id": 0, "max_reaction_count": 11, "accepted_gift_types": gifts}
    return info | always


def get_chat(chat: Chat, params: Json) -> Json:
    full: Json = {}
    if chat.info["type"] != "private":
        full["permissions"] = dict.fromkeys(sorted(rights.PERMISSIONS), True)
    return full | full_info(chat.info)


def get_member(chat: Chat, params: Json) -> Json:
    if params["user_id"] not in chat.world.users:
        raise bad_request("user not found")
    return chat.member(chat.world.users[params["user_id"]])


def get_administrators(chat: Chat, params: Json) -> list[Json]:
    if chat.info["type"] == "private":
        raise bad_request("there are no administrators in the private chat")
    admins = [member for member in chat.roster.values() if member["status"] in rights.ADMINS]
    if params.get("return_bots"):
        return admins
    return [m for m in admins if not m["user"]["is_bot"] or m["user"] == chat.world.bot]


def leave(chat: Chat, params: Json) -> bool:
    if chat.info["type"] == "private":
        raise bad_request("chat member status can't be changed in private chats")
    return _apply(chat, rights.plain(chat.world.bot, present=False))


def _apply(chat: Chat, member: Json) -> bool:
    chat.change(member, chat.world.bot)
    return True


def _require_supergroup(chat: Chat, wording: str) -> None:
    if chat.info["type"] != "supergroup":
        raise bad_request(f"method is available {wording}")


def _require_right(chat: Chat) -> None:
    if not chat.member(chat.world.bot).get("can_restrict_members"):
        raise bad_request("not enough rights to restrict/unrestrict chat member")


def _target(chat: Chat, params: Json) -> Json:
    member = get_member(chat, params)
    if member["user"] == chat.world.bot:
        raise bad_request("can't restrict self")
    if member["status"] == "creator":
        raise bad_request("can't remove chat owner")
    _require_right(chat)
    if member["status"] == "administrator":
        raise bad_request("user is an administrator of the chat")
    return member


def _until(chat: Chat, params: Json) -> int:
    """Return when the sanction ends. Too near or too far a date means never, which is 0."""
    until = int(params.get("until_date", 0))
    return until if 30 <= until - chat.world.now() <= 366 * 86400 else 0


def ban(chat: Chat, params: Json) -> bool:
    if chat.info["type"] == "private":
        raise bad_request("can't ban members in private chats")
    member = _target(chat, params)
    if chat.info["type"] == "supergroup":
        _apply(chat, rights.kicked(member["user"], _until(chat, params)))
    else:  # A basic group keeps no list of the banned.
        _apply(chat, rights.plain(member["user"], present=False))
    if rights.is_present(member):
        chat.show_removal(member["user"], chat.world.bot)
    return True


def unban(chat: Chat, params: Json) -> bool:
    _require_supergroup(chat, "for supergroup and channel chats only")
    if params.get("only_if_banned") and get_member(chat, params)["status"] != "kicked":
        return True
    return _apply(chat, rights.plain(_target(chat, params)["user"], present=False))


def restrict(chat: Chat, params: Json) -> bool:
    _require_supergroup(chat, "only for supergroups")
    granted = {name for name, allowed in params["permissions"].items() if allowed}
    if not params.get("use_independent_chat_permissions"):
        if granted & {"can_send_other_messages", "can_add_web_page_previews"}:
            granted |= rights.SENDING
        if "can_send_polls" in granted:
            granted.add("can_send_messages")
    return _apply(chat, rights.restricted(_target(chat, params), granted, _until(chat, params)))


def _channel(chat: Chat, params: Json) -> int:
    _require_supergroup(chat, "for supergroup and channel chats only")
    _require_right(chat)
    if params["sender_chat_id"] == chat.id:
        raise bad_request("can't restrict self")
    return int(params["sender_chat_id"])


def ban_channel(chat: Chat, params: Json) -> bool:
    chat.banned_channels.add(_channel(chat, params))
    return True


def unban_channel(chat: Chat, params: Json) -> bool:
    chat.banned_channels.discard(_channel(chat, params))
    return True


def delete_reactions(chat: Chat, params: Json) -> bool:
    if not chat.member(chat.world.bot).get("can_delete_messages"):
        raise bad_request("not enough rights to delete reactions")
    chat.reactors.discard(params.get("actor_chat_id") or params["user_id"])
    return True


METHODS: dict[str, Callable[[Chat, Json], object]] = {
    "getChatMember": get_member,
    "getChatAdministrators": get_administrators,
    "deleteAllMessageReactions": delete_reactions,
    "leaveChat": leave,
    "banChatMember": ban,
    "unbanChatMember": unban,
    "restrictChatMember": restrict,
    "banChatSenderChat": ban_channel,
    "unbanChatSenderChat": unban_channel,
}
