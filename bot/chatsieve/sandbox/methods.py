"""Routing of API calls, and the methods that concern no chat."""

import re
import threading
from collections.abc import Callable

from chatsieve.sandbox import messaging, moderation
from chatsieve.sandbox.chat import Chat
from chatsieve.sandbox.content import utf16_length
from chatsieve.sandbox.state import State
from chatsieve.sandbox.wire import ApiError, bad_request, pick
from chatsieve.telegram.post import Json

# Privacy mode is off, so the bot sees every message even as a plain member.
ABILITIES = {"can_join_groups": True, "can_read_all_group_messages": True}
APPLICANT_SECONDS = 300


def answer_query(world: State, params: Json) -> bool:
    query_id = params["callback_query_id"]
    if query_id not in world.open_queries:
        raise bad_request("query is too old and response timeout expired or query ID is invalid")
    if utf16_length(params.get("text", "")) > 200:
        raise bad_request("MESSAGE_TOO_LONG")
    world.open_queries.remove(query_id)
    world.answers[query_id] = params
    return True


def set_commands(world: State, params: Json) -> bool:
    if len(params["commands"]) > 100:
        raise bad_request("BOT_COMMANDS_TOO_MUCH")
    for command in params["commands"]:
        if not re.fullmatch("[a-z0-9_]{1,32}", command["command"]):
            raise bad_request("BOT_COMMAND_INVALID")
        if not 1 <= len(command["description"]) <= 256:
            raise bad_request("BOT_COMMAND_DESCRIPTION_INVALID")
    scope = params.get("scope", {"type": "default"}) | pick(params, "language_code")
    parts = pick(scope, "type", "chat_id", "user_id", "language_code").values()
    world.commands[":".join(str(part) for part in parts if part)] = params["commands"]
    return True


CHAT_METHODS = messaging.METHODS | moderation.METHODS
BOT_METHODS: dict[str, Callable[[State, Json], object]] = {
    "getMe": lambda world, _: world.bot | ABILITIES,
    "setWebhook": lambda world, params: world.updates.set_webhook(params),
    "deleteWebhook": lambda world, params: world.updates.set_webhook(params | {"url": ""}),
    "getWebhookInfo": lambda world, _: world.updates.webhook_info(),
    "answerCallbackQuery": answer_query,
    "getFile": lambda world, params: world.files.describe(params["file_id"]),
    "setMyCommands": set_commands,
    "getUserPersonalChatMessages": lambda world, params: world.personal_posts.get(
        params["user_id"], []
    )[-params["limit"] :],
    "answerChatJoinRequestQuery": lambda *_: True,
}


def dispatch(
    world: State,
    find: Callable[[int], Chat | None],
    method: str,
    params: Json,
    hangup: threading.Event,
) -> object:
    """Return the method's result, or raise ApiError."""
    try:
        if method == "getUpdates":
            return world.updates.poll(params, hangup)
        if method in BOT_METHODS:
            return BOT_METHODS[method](world, params)
        if method == "getChat" and (channel := world.channels.get(params.get("chat_id", 0))):
            return moderation.full_info(world, channel)
        if method in CHAT_METHODS:
            return CHAT_METHODS[method](_reach(find, method, params), params)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise bad_request(f"missing or malformed parameter: {error!r}") from error
    raise ApiError(404, "Not Found")


def _reach(find: Callable[[int], Chat | None], method: str, params: Json) -> Chat:
    """Find the chat that a call names, provided that the bot has access to it."""
    if "chat_id" not in params:
        raise bad_request("chat_id is empty")
    chat_id = int(params["chat_id"]) if re.fullmatch(r"-?\d+", str(params["chat_id"])) else 0
    if not (chat := find(chat_id)):
        raise bad_request("chat not found")
    if chat.migrated_to:
        reason = "group chat was upgraded to a supergroup chat"
        raise bad_request(reason, migrate_to_chat_id=chat.migrated_to)
    kind, status = chat.info["type"], chat.status(chat.world.bot)
    if kind == "private":
        refusals = {
            "left": "bot can't initiate conversation with a user",
            "kicked": "bot was blocked by the user",
        }
    else:
        refusals = {
            "left": f"bot is not a member of the {kind} chat",
            "kicked": f"bot was kicked from the {kind} chat",
        }
    has_just_applied = chat.world.now() - chat.world.applied.get(chat.id, 0) < APPLICANT_SECONDS
    if status in refusals and not (kind == "private" and (method == "getChat" or has_just_applied)):
        raise ApiError(403, f"Forbidden: {refusals[status]}")
    return chat
