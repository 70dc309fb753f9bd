"""What people do in a chat beyond the demo's needs. Safe to use from several threads."""

from collections.abc import Collection
from functools import wraps

from chatsieve.sandbox import chat, rights
from chatsieve.sandbox.chat import text_fields
from chatsieve.sandbox.wire import omit, pick
from chatsieve.telegram.post import Json

SERVICE = {"id": 777000, "is_bot": False, "first_name": "Telegram"}


def locked(method):
    @wraps(method)
    def wrapper(self, /, *args, **kwargs):
        with self.world.lock:
            return method(self, *args, **kwargs)

    return wrapper


class Chat(chat.Chat):
    messages = property(locked(chat.Chat.messages.fget))
    status = locked(chat.Chat.status)
    post = locked(chat.Chat.post)
    join = locked(chat.Chat.join)
    member = locked(chat.Chat.member)
    change = locked(chat.Chat.change)

    def __init__(self, world, info):
        super().__init__(world, info)
        self.linked_channel = None
        self.applicants = set()

    def store(self, message):
        stored = super().store(message)
        self.world.files.remember(message)
        return stored

    @locked
    def edit(self, /, message: Json, text: str | None = None, **fields: object) -> Json:
        if not self.has(message):
            raise ValueError("The message is gone")
        old = self.standing[message["message_id"]]
        kept = old if text is None else omit(old, "entities")
        edited = kept | {"edit_date": self.world.now()} | text_fields(text) | fields
        return self._announce("edited_message", self.store(edited))

    @locked
    def react(self, message: Json, user: Json | None = None) -> None:
        """To a bot, a reaction also looks like an edit that changed nothing."""
        if user:
            self.reactors.add(user["id"])
            change = pick(message, "chat", "message_id") | {"date": self.world.now()}
            change["actor_chat" if "type" in user else "user"] = user
            change |= {"old_reaction": [], "new_reaction": [{"type": "emoji", "emoji": "❤"}]}
            self.world.updates.emit("message_reaction", change)
        self._announce("edited_message", self.standing[message["message_id"]])

    @locked
    def forward_from_channel(self, text: str) -> Json:
        if (channel := self.linked_channel) is None:
            raise ValueError("The group has no linked channel")
        origin = {"type": "channel", "chat": channel, "date": self.world.now()}
        content = {"from": SERVICE, "sender_chat": channel, "is_automatic_forward": True}
        content["forward_origin"] = origin | {"message_id": self.world.next_id()}
        return self._announce("message", self.append(content | text_fields(text)))

    @locked
    def open_topic(self, user: Json, name: str) -> Json:
        if not self.info.get("is_forum"):
            raise ValueError("The group is not a forum")
        return self.post(
            user,
            forum_topic_created={"name": name, "icon_color": 0x6FB9F0},
            message_thread_id=self._last_id + 1,
            is_topic_message=True,
        )

    @locked
    def ask_to_join(self, /, user: Json, **fields: object) -> None:
        """A bot that may add members is told, and may then write to them."""
        self.applicants.add(user["id"])
        if not self.member(self.world.bot).get("can_invite_users"):
            return
        self.world.applied[user["id"]] = self.world.now()
        request = {
            "chat": self.info,
            "from": user,
            "user_chat_id": user["id"],
            "date": self.world.now(),
        }
        self.world.updates.emit("chat_join_request", request | fields)

    @locked
    def approve(self, /, user: Json, by: Json, **fields: object) -> None:
        """Let in someone who asked. Give `invite_link` if they asked through one."""
        if user["id"] not in self.applicants:
            raise ValueError("They have not asked to join")
        self.applicants.remove(user["id"])
        self.change(rights.plain(user, present=True), by, **fields or {"via_join_request": True})

    @locked
    def add_bot(self, by: Json, *, notice_first: bool = False) -> None:
        """As a plain member. Its new status and the notice of it come in either order."""
        self.join(self.world.bot, by=by)
        if notice_first:
            *_, status, notice = self.world.updates.queue
            status["message"] = notice.pop("message")
            notice["my_chat_member"] = status.pop("my_chat_member")

    @locked
    def comment(self, user: Json, text: str, post: Json) -> Json:
        """Under a channel's post, without joining."""
        content = {"from": user} | self.thread(post, None) | text_fields(text)
        return self._announce("message", self.append(content))

    def demote(self, user: Json) -> None:
        self.change(rights.plain(user, present=True))

    def ban(self, user: Json, by: Json) -> None:
        self.change(rights.kicked(user), by)

    def restrict(self, user: Json, by: Json, granted: Collection[str] = ()) -> None:
        self.change(rights.restricted(self.member(user), granted), by)

    def remove_bot(self) -> None:
        self.change(rights.kicked(self.world.bot))

    def block(self) -> None:
        """Block the bot in a private chat, until the user posts again."""
        self.change(rights.kicked(self.world.bot), self.world.users[self.id])

    @locked
    def upgrade(self) -> "Chat":
        """Turn a basic group into a supergroup, which has a new id and no history."""
        if self.info["type"] != "group":
            raise ValueError("Only a basic group can be upgraded")
        info: Json = self.info | {"id": self.world.next_channel_id(), "type": "supergroup"}
        new = self.world.new_chat(info)
        new.roster = dict(self.roster)
        self.post(self._owner(), migrate_to_chat_id=new.id)
        new.post(new.info, migrate_from_chat_id=self.id)
        self.migrated_to = new.id
        return new
