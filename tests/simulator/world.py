"""The rest of the Bot API that the bot uses, beyond the demo's needs."""

import re
import threading
from collections.abc import Collection
from functools import partial
from typing import Literal
from urllib.parse import unquote

from chatsieve.sandbox import rights, world
from chatsieve.sandbox.moderation import full_info
from chatsieve.sandbox.wire import bad_request, pick
from chatsieve.telegram.post import Json
from tests.simulator import media
from tests.simulator.chats import Chat
from tests.simulator.delivery import Updates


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


BOT_METHODS = {
    "setWebhook": lambda world, params: world.updates.set_webhook(params),
    "deleteWebhook": lambda world, params: world.updates.set_webhook(params | {"url": ""}),
    "getWebhookInfo": lambda world, _: world.updates.webhook_info(),
    "getFile": lambda world, params: world.files.describe(params["file_id"]),
    "setMyCommands": set_commands,
    "getUserPersonalChatMessages": personal_posts,
    "answerChatJoinRequestQuery": lambda *_: True,
}


class Telegram(world.Telegram):
    """Safe to use from several threads, which hold `lock`."""

    chat_class = Chat
    chat_methods = world.Telegram.chat_methods | media.METHODS | {"approveChatJoinRequest": approve}

    def __init__(self, clock):
        super().__init__(clock)
        self.lock = threading.Condition()
        self.updates = Updates(self.lock)
        self.files = media.Files()
        self.commands = {}
        self.channels = {}
        self.profiles = {}  # What getChat adds about a user or a channel
        self.personal_posts = {}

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

    def private(self, user):
        with self.lock:
            return super().private(user)

    def press(self, user, message, label_or_data):
        with self.lock:
            return super().press(user, message, label_or_data)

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

    def call(self, token, method, params, hangup=None):
        """Setting `hangup` ends a long poll."""
        with self.lock:
            if method != "getUpdates":
                return super().call(token, method, params)
            poll = partial(self.updates.long_poll, params, hangup or threading.Event())
            return self._respond(token, poll)

    def _perform(self, method, params):
        if method in BOT_METHODS:
            return BOT_METHODS[method](self, params)
        if method != "getChat":
            return super()._perform(method, params)
        channel = self.channels.get(params.get("chat_id", 0))
        info = full_info(channel) if channel else super()._perform(method, params)
        chat = self.chats.get(info["id"])
        if chat and chat.linked_channel:
            info["linked_chat_id"] = chat.linked_channel["id"]
        return info | self.profiles.get(info["id"], {})
