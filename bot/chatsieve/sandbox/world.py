"""The simulated world: its people and chats, and the one door that API calls come through."""

import re
import time
from collections.abc import Callable
from functools import partial

from chatsieve.sandbox import messaging, moderation, rights
from chatsieve.sandbox.chat import Chat
from chatsieve.sandbox.messaging import buttons, utf16_length
from chatsieve.sandbox.state import State
from chatsieve.sandbox.wire import ApiError, bad_request, pick, snapshot
from chatsieve.telegram.post import Json

# Privacy mode is off, so the bot sees every message even as a plain member.
ABILITIES = {"can_join_groups": True, "can_read_all_group_messages": True}
APPLICANT_SECONDS = 300


class Telegram(State):
    """Telegram as one bot sees it."""

    chat_class = Chat
    chat_methods = messaging.METHODS | moderation.METHODS

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        super().__init__(clock)
        self.chats: dict[int, Chat] = {}

    def new_chat(self, info: Json) -> Chat:
        chat = self.chats[info["id"]] = self.chat_class(self, info)
        return chat

    def group(self, title: str, owner: Json) -> Chat:
        """A supergroup in which the bot is an admin."""
        chat = self.new_chat({"id": self.next_channel_id(), "type": "supergroup", "title": title})
        chat.roster[owner["id"]] = rights.creator(owner)
        chat.promote(self.bot)
        return chat

    def private(self, user: Json) -> Chat:
        info = {"type": "private"} | pick(user, "id", "first_name", "last_name", "username")
        self.users[user["id"]] = user
        return self.chats.get(user["id"]) or self.new_chat(info)

    def press(self, user: Json, message: Json, label_or_data: str) -> str:
        """Press an inline button and return the query's id.

        The button may be on `message` as given or as since edited: screens can be out of date.
        """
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

    @property
    def pending(self) -> int:
        """How many updates the bot has yet to acknowledge."""
        return len(self.updates.queue)

    def call(self, token: str, method: str, params: Json) -> tuple[int, Json]:
        """Answer one request with a status and a body."""
        return self._respond(token, partial(self._perform, method, params))

    def _respond(self, token: str, perform: Callable[[], object]) -> tuple[int, Json]:
        try:
            if token != self.token:
                raise ApiError(401, "Unauthorized")
            result = perform()
        except ApiError as error:
            return error.status, error.body
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            return 400, bad_request(f"missing or malformed parameter: {error!r}").body
        return 200, snapshot({"ok": True, "result": result})

    def _perform(self, method: str, params: Json) -> object:
        """Return the method's result, or raise ApiError."""
        if method == "getUpdates":
            return self.updates.poll(params)
        if method == "getMe":
            return self.bot | ABILITIES
        if method == "answerCallbackQuery":
            return self._answer_query(params)
        if method in self.chat_methods:
            return self.chat_methods[method](self._reach(method, params), params)
        raise ApiError(404, "Not Found")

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
