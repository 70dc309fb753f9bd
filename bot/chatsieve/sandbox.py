"""The real bot in a make-believe Telegram, for the demo: one group, which allows it everything.

Users and messages are Bot API dicts. The tests have a strict simulator of their own.
"""

import json
from collections import defaultdict
from collections.abc import Callable
from itertools import count
from os import PathLike
from typing import Any, Self

from telegram import Bot
from telegram.request import BaseRequest

from chatsieve.runtime import wiring
from chatsieve.runtime.intake import Poller
from chatsieve.runtime.running import Runtime
from chatsieve.telegram.post import Json

GROUP: Json = {"id": -1001000000001, "type": "supergroup", "title": "Allotment club"}
RIGHTS = {"can_delete_messages": True, "can_restrict_members": True}
LONGEST_SKIPPED_WAIT = 90


class _Request(BaseRequest):
    """Has a function answer the bot's calls."""

    read_timeout = None

    def __init__(self, answer: Callable[[str, Json], object]) -> None:
        self._answer = answer

    async def do_request(self, *_: Any, **request: Any) -> tuple[int, bytes]:
        method, params = request["url"].rpartition("/")[2], request["request_data"].parameters
        return 200, json.dumps({"ok": True, "result": self._answer(method, params)}).encode()

    async def initialize(self) -> None:
        """There is no connection to open."""

    async def shutdown(self) -> None:
        """There is no connection to close."""


class Sandbox:
    """Entering it starts the bot. Time stands still, unless `now` is moved."""

    def __init__(self, db: str | PathLike[str], now: float) -> None:
        self.now = now
        self.messages: defaultdict[int, dict[int, Json]] = defaultdict(dict)  # By chat and id
        self.pop_ups: list[str] = []
        self._ids = count(100_000_001)
        self._updates: list[Json] = []
        self._members: dict[int, Json] = {}
        self.me: Json = self.user("Chatsieve") | {"is_bot": True, "username": "chatsieve_bot"}
        self.admin = self.user("Admin")
        self.core = wiring.open_core(db, clock=lambda: self.now, trust_clock=True)
        request = _Request(self._answer)
        self._bot = Bot(f"{self.me['id']}:demo", request=request, get_updates_request=request)
        self.runtime = Runtime(self.core, self._bot, wiring.COMMANDS, exclusive=True)
        self.runtime.guard_new_groups()
        self._poller = Poller(self.runtime.api, self.runtime.inbox)

    async def __aenter__(self) -> Self:
        await self._bot.initialize()
        self._members[self.admin["id"]]["status"] = "creator"
        added = self._members[self.me["id"]] = {"status": "administrator", "user": self.me} | RIGHTS
        change = {"old_chat_member": {"status": "left", "user": self.me}, "new_chat_member": added}
        by_admin = {"chat": GROUP, "from": self.admin, "date": int(self.now)}
        self._emit("my_chat_member", by_admin | change)
        self.post(self.admin, "/start", chat=self.admin["id"])
        await self.settle()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.runtime.stop()
        self.core.db.close()

    async def settle(self) -> None:
        """Run until the bot is idle. The clock jumps over its short waits."""
        jobs, outbox = self.runtime.jobs, self.runtime.outbox
        while self._updates:
            await self._poller.poll(0)
        while True:
            outbox.wake()
            await jobs.finish()  # It may put work off, so the wait is read afterwards.
            wait = outbox.wake()
            await jobs.finish()
            if wait is None or wait > LONGEST_SKIPPED_WAIT:
                return
            self.now += wait + 0.001

    # What people do

    def user(self, name: str) -> Json:
        user: Json = {"id": next(self._ids), "is_bot": False, "first_name": name}
        self._members[user["id"]] = {"status": "member", "user": user}
        return user

    def join(self, user: Json) -> None:
        self._emit("message", self._add(GROUP["id"], user, {"new_chat_members": [user]}))

    def post(
        self, sender: Json, text: str, reply_to: Json | None = None, chat: int = GROUP["id"]
    ) -> Json:
        content: Json = {"text": text}
        if text.startswith("/"):
            command = {"type": "bot_command", "offset": 0, "length": len(text.split()[0])}
            content["entities"] = [command]
        if reply_to:
            chat, content["reply_to_message"] = reply_to["chat"]["id"], reply_to
        self._emit("message", message := self._add(chat, sender, content))
        return message

    def press(self, user: Json, message: Json, label: str) -> None:
        query = {"id": str(next(self._ids)), "from": user, "message": message}
        self._emit("callback_query", query | {"data": buttons(message)[label]["callback_data"]})

    def last_from_bot(self, chat: int) -> Json:
        return [each for each in self.messages[chat].values() if each["from"] == self.me][-1]

    def _emit(self, kind: str, payload: Json) -> None:
        self._updates.append({"update_id": next(self._ids), kind: payload})

    def _add(self, chat: int, sender: Json, content: Json) -> Json:
        number = next(self._ids)
        header = {"message_id": number, "date": int(self.now), "chat": self._chat(chat)}
        self.messages[chat][number] = message = header | {"from": sender} | content
        return message

    def _chat(self, chat: int) -> Json:
        if chat == GROUP["id"]:
            return GROUP
        name = self._member(chat)["user"]["first_name"]
        return {"id": chat, "type": "private", "first_name": name}

    def _member(self, person: int) -> Json:
        stranger = {"status": "left", "user": {"id": person, "is_bot": False, "first_name": "?"}}
        return self._members.setdefault(person, stranger)

    # What the bot does

    def _answer(self, method: str, params: Json) -> object:
        chat = params.get("chat_id", 0)
        content: Json = {name: params[name] for name in ("text", "reply_markup") if name in params}
        match method:
            case "getMe":
                return self.me
            case "getUpdates":
                updates, self._updates = self._updates, []
                return updates
            case "getChat":
                return self._chat(chat)
            case "getChatAdministrators":
                return [self._member(each["id"]) for each in (self.admin, self.me)]
            case "getChatMember":
                return self._member(params["user_id"])
            case "banChatMember":
                self._member(params["user_id"])["status"] = "kicked"
            case "unbanChatMember" if self._member(params["user_id"])["status"] == "kicked":
                self._member(params["user_id"])["status"] = "left"
            case "sendMessage":
                return self._add(chat, self.me, content)
            case "editMessageText" if message := self.messages[chat].get(params["message_id"]):
                message.update({"reply_markup": {}} | content)
            case "deleteMessage" | "deleteMessages":
                for number in params.get("message_ids") or [params["message_id"]]:
                    self.messages[chat].pop(number, None)
            case "answerCallbackQuery":
                self.pop_ups.append(params.get("text", ""))
        return True


def buttons(message: Json) -> dict[str, Json]:
    """By their labels."""
    rows = message.get("reply_markup", {}).get("inline_keyboard", [])
    return {button["text"]: button for row in rows for button in row}
