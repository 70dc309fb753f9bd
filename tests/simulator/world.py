"""The simulated world: its people and chats, and the one door that API calls come through."""

import re
import threading
from collections.abc import Callable, Collection
from itertools import count
from typing import Literal
from urllib.parse import unquote

from chatsieve.telegram.post import Json
from tests.simulator import media, messaging, moderation, rights
from tests.simulator.chats import Chat
from tests.simulator.delivery import Updates
from tests.simulator.messaging import buttons, utf16_length
from tests.simulator.moderation import full_info
from tests.simulator.wire import ApiError, FloodControl, bad_request, pick, snapshot

# Privacy mode is off, so the bot sees every message even as a plain member.
ABILITIES = {"can_join_groups": True, "can_read_all_group_messages": True}
APPLICANT_SECONDS = 300


def approve(chat: Chat, params: Json) -> bool:
    if not chat.member(chat.world.bot).get("can_invite_users"):
        raise bad_request("CHAT_ADMIN_REQUIRED")
    if params["user_id"] not in chat.applicants:
        raise bad_request("HIDE_REQUESTER_MISSING")
    chat.approve(chat.world.users[params["user_id"]], chat.world.bot)
    return True


def set_commands(world, params: Json) -> bool:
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


def personal_posts(world, params: Json) -> list[Json]:
    return world.personal_posts.get(params["user_id"], [])[-params["limit"] :]


CHAT_METHODS = (
    messaging.METHODS | moderation.METHODS | media.METHODS | {"approveChatJoinRequest": approve}
)
BOT_METHODS = {
    "getMe": lambda world, _: world.bot | ABILITIES,
    "setWebhook": lambda world, params: world.updates.set_webhook(params),
    "deleteWebhook": lambda world, params: world.updates.set_webhook(params | {"url": ""}),
    "getWebhookInfo": lambda world, _: world.updates.webhook_info(),
    "getFile": lambda world, params: world.files.describe(params["file_id"]),
    "setMyCommands": set_commands,
    "getUserPersonalChatMessages": personal_posts,
    "answerChatJoinRequestQuery": lambda *_: True,
}


class Telegram:
    """Telegram as one bot sees it. Safe to use from several threads, which hold `lock`.

    `clock` governs dates, sanctions and flood control.
    """

    def __init__(self, clock: Callable[[], float]) -> None:
        self.clock = clock
        self.answers: dict[str, Json] = {}
        self.chats: dict[int, Chat] = {}
        self.lock = threading.Condition()
        self.updates = Updates(self.lock)
        self.files = media.Files()
        self.commands = {}
        self.channels = {}
        self.profiles = {}  # What getChat adds about a user or a channel
        self.personal_posts = {}
        self.flood = FloodControl(clock)
        self.users: dict[int, Json] = {}
        self.applied: dict[int, int] = {}  # When each user last asked to join a group
        self.open_queries: set[str] = set()
        self._ids = count(100_000_001)
        self.bot = self.user("Chatsieve", is_bot=True, username="chatsieve_bot")
        self.token = f"{self.bot['id']}:sandbox-token-that-opens-nothing-00"

    def now(self) -> int:
        return int(self.clock())

    def next_id(self) -> int:
        return next(self._ids)

    def next_channel_id(self) -> int:
        return -(10**12) - self.next_id()

    def user(self, first_name: str, **fields: object) -> Json:
        user: Json = {"id": self.next_id(), "is_bot": False, "first_name": first_name, **fields}
        self.users[user["id"]] = user
        return user

    def new_chat(self, info: Json) -> Chat:
        chat = self.chats[info["id"]] = Chat(self, info)
        return chat

    def group(
        self,
        title: str,
        owner: Json,
        *,
        kind: Literal["supergroup", "group"] = "supergroup",
        forum: bool = False,
        id: int | None = None,
        linked_channel: Json | None = None,
        bot_rights: Collection[str] | None = rights.DEFAULT_RIGHTS,
        with_bot: bool = True,
    ) -> Chat:
        """Create a group and add the bot, as a plain member if `bot_rights` is None."""
        with self.lock:
            id = id or (-self.next_id() if kind == "group" else self.next_channel_id())
            info = {"id": id, "type": kind, "title": title, **({"is_forum": True} if forum else {})}
            chat = self.new_chat(info)
            chat.linked_channel = linked_channel
            self.users[owner["id"]] = owner
            chat.roster[owner["id"]] = rights.creator(owner)
            if not with_bot:
                return chat
            if bot_rights is None:
                chat.demote(self.bot)
            else:
                chat.promote(self.bot, bot_rights)
            return chat

    def private(self, user: Json) -> Chat:
        with self.lock:
            info = {"type": "private"} | pick(user, "id", "first_name", "last_name", "username")
            self.users[user["id"]] = user
            return self.chats.get(user["id"]) or self.new_chat(info)

    def press(self, user: Json, message: Json, label_or_data: str) -> str:
        """Press an inline button and return the query's id.

        The button may be on `message` as given or as since edited: screens can be out of date.
        """
        with self.lock:
            chat = self.chats[message["chat"]["id"]]
            gone = pick(message, "chat", "message_id") | {"date": 0}
            current = chat.standing.get(message["message_id"], gone)
            offered = [b for b in buttons(message) + buttons(current) if "callback_data" in b]
            exact = [b for b in offered if label_or_data in (b["text"], b["callback_data"])]
            found = exact or [b for b in offered if label_or_data in b["text"]]
            if not found:
                raise ValueError(f"No button {label_or_data!r} in {[b['text'] for b in offered]}")
            query_id = str(self.next_id())
            self.open_queries.add(query_id)
            query = {"id": query_id, "from": user, "message": current}
            query |= {"chat_instance": str(chat.id), "data": found[0]["callback_data"]}
            self.updates.emit("callback_query", query)
            return query_id

    def channel(self, title: str, **fields: object) -> Json:
        channel: Json = {"id": self.next_channel_id(), "type": "channel", "title": title, **fields}
        self.channels[channel["id"]] = channel
        return channel

    def download(self, path: str) -> tuple[int, bytes] | None:
        """Answer a request, if it is for a file."""
        if "/file/bot" not in path:
            return None
        data = self.files.contents.get(unquote(path).partition(f"/bot{self.token}/files/")[2])
        return (404, b"{}") if data is None else (200, data)

    @property
    def pending(self) -> int:
        """How many updates the bot has yet to acknowledge."""
        return len(self.updates.queue)

    def call(self, token: str, method: str, params: Json, hangup=None) -> tuple[int, Json]:
        """Answer one request with a status and a body. Setting `hangup` ends a long poll."""
        with self.lock:
            try:
                if token != self.token:
                    raise ApiError(401, "Unauthorized")
                if method == "getUpdates":
                    result = self.updates.long_poll(params, hangup or threading.Event())
                else:
                    result = self._perform(method, params)
            except ApiError as error:
                return error.status, error.body
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                return 400, bad_request(f"missing or malformed parameter: {error!r}").body
            return 200, snapshot({"ok": True, "result": result})

    def _perform(self, method: str, params: Json) -> object:
        """Return the method's result, or raise ApiError."""
        if method in BOT_METHODS:
            return BOT_METHODS[method](self, params)
        if method == "answerCallbackQuery":
            return self._answer_query(params)
        if method == "getChat":
            return self._describe(params)
        if method in CHAT_METHODS:
            return CHAT_METHODS[method](self._reach(method, params), params)
        raise ApiError(404, "Not Found")

    def _describe(self, params: Json) -> Json:
        if channel := self.channels.get(params.get("chat_id", 0)):
            info = full_info(channel)
        else:
            info = moderation.get_chat(self._reach("getChat", params), params)
        chat = self.chats.get(info["id"])
        if chat and chat.linked_channel:
            info["linked_chat_id"] = chat.linked_channel["id"]
        return info | self.profiles.get(info["id"], {})

    def _answer_query(self, params: Json) -> bool:
        query_id = params["callback_query_id"]
        if query_id not in self.open_queries:
            raise bad_request(
                "query is too old and response timeout expired or query ID is invalid"
            )
        if utf16_length(params.get("text", "")) > 200:
            raise bad_request("MESSAGE_TOO_LONG")
        self.open_queries.remove(query_id)
        self.answers[query_id] = params
        return True

    def _reach(self, method: str, params: Json) -> Chat:
        """Find the chat that a call names, provided that the bot has access to it."""
        if "chat_id" not in params:
            raise bad_request("chat_id is empty")
        chat_id = int(params["chat_id"]) if re.fullmatch(r"-?\d+", str(params["chat_id"])) else 0
        if not (chat := self._chat(chat_id)):
            raise bad_request("chat not found")
        if chat.migrated_to:
            reason = "group chat was upgraded to a supergroup chat"
            raise bad_request(reason, migrate_to_chat_id=chat.migrated_to)
        kind, status = chat.info["type"], chat.status(self.bot)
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
        has_just_applied = self.now() - self.applied.get(chat.id, 0) < APPLICANT_SECONDS
        if status in refusals and not (
            kind == "private" and (method == "getChat" or has_just_applied)
        ):
            raise ApiError(403, f"Forbidden: {refusals[status]}")
        return chat

    def _chat(self, number: int) -> Chat | None:
        return self.private(self.users[number]) if number in self.users else self.chats.get(number)
