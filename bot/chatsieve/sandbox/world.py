"""The simulated world: its people and chats, and the one door that API calls come through."""

import threading
import time
from collections.abc import Callable, Collection
from typing import Literal
from urllib.parse import unquote

from chatsieve.sandbox import methods, rights
from chatsieve.sandbox.chat import Chat
from chatsieve.sandbox.content import buttons
from chatsieve.sandbox.state import State
from chatsieve.sandbox.wire import ApiError, pick, snapshot
from chatsieve.telegram.post import Json


class Telegram(State):
    """Telegram as one bot sees it. Safe to use from several threads."""

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        super().__init__(clock)
        self.chats: dict[int, Chat] = {}

    def channel(self, title: str, **fields: object) -> Json:
        channel: Json = {"id": self.next_channel_id(), "type": "channel", "title": title, **fields}
        self.channels[channel["id"]] = channel
        return channel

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
        id = id or (-self.next_id() if kind == "group" else self.next_channel_id())
        info = {"id": id, "type": kind, "title": title, **({"is_forum": True} if forum else {})}
        with self.lock:
            chat = Chat(self, self.chats, info, linked_channel)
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
        info = {"type": "private"} | pick(user, "id", "first_name", "last_name", "username")
        with self.lock:
            self.users[user["id"]] = user
            return self.chats.get(user["id"]) or Chat(self, self.chats, info)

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

    @property
    def pending(self) -> int:
        """How many updates the bot has yet to acknowledge."""
        return len(self.updates.queue)

    def call(
        self, token: str, method: str, params: Json, hangup: threading.Event | None = None
    ) -> tuple[int, Json]:
        """Answer one request with a status and a body. Setting `hangup` ends a long poll."""
        with self.lock:
            try:
                if token != self.token:
                    raise ApiError(401, "Unauthorized")
                result = methods.dispatch(
                    self, self._chat, method, params, hangup or threading.Event()
                )
            except ApiError as error:
                return error.status, error.body
            return 200, snapshot({"ok": True, "result": result})

    def download(self, path: str) -> tuple[int, bytes] | None:
        """Answer a request, if it is for a file."""
        if "/file/bot" not in path:
            return None
        data = self.files.contents.get(unquote(path).partition(f"/bot{self.token}/files/")[2])
        return (404, b"{}") if data is None else (200, data)

    def _chat(self, number: int) -> Chat | None:
        return self.private(self.users[number]) if number in self.users else self.chats.get(number)
