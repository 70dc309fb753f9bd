"""One chat: its state, and what people can do in it. Safe to use from several threads."""

import re
from collections.abc import Collection
from functools import wraps

from chatsieve.telegram.post import Json
from tests.simulator import rights
from tests.simulator.rights import DEFAULT_RIGHTS, administrator
from tests.simulator.wire import omit, pick

# What `from` holds when the real sender is a chat.
ANONYMOUS = {
    "id": 1087968824,
    "is_bot": True,
    "first_name": "Group",
    "username": "GroupAnonymousBot",
}
AS_CHANNEL = {"id": 136817688, "is_bot": True, "first_name": "Channel", "username": "Channel_Bot"}
SERVICE = {"id": 777000, "is_bot": False, "first_name": "Telegram"}


def locked(method):
    @wraps(method)
    def wrapper(self, /, *args, **kwargs):
        with self.world.lock:
            return method(self, *args, **kwargs)

    return wrapper


def text_fields(text: str | None) -> Json:
    if text is None:
        return {}
    if command := re.match(r"/\w+(@\w+)?", text, re.ASCII):
        entity = {"type": "bot_command", "offset": 0, "length": command.end()}
        return {"text": text, "entities": [entity]}
    return {"text": text}


class Chat:
    """A group or private chat. Actions that Telegram would not allow raise ValueError."""

    def __init__(self, world, info: Json) -> None:
        self.world = world
        self.info = info
        self.id: int = info["id"]
        self.migrated_to: int | None = None
        self.standing: dict[int, Json] = {}
        self.roster: dict[int, Json] = {}
        self.banned_channels: set[int] = set()
        self.general_is_closed = False
        self.reactors: set[int] = set()
        self.linked_channel = None
        self.applicants = set()
        self._last_id = 0

    @property
    @locked
    def messages(self) -> dict[int, Json]:
        """The messages still standing, by id."""
        return dict(self.standing)

    @property
    def from_bot(self) -> list[Json]:
        return [m for m in self.messages.values() if m.get("from") == self.world.bot]

    def has(self, message: Json) -> bool:
        return message["chat"]["id"] == self.id and message["message_id"] in self.standing

    @locked
    def status(self, who: Json) -> str:
        if "type" in who:
            return "kicked" if who["id"] in self.banned_channels else "left"
        return str(self.member(who)["status"])

    @locked
    def post(
        self,
        /,
        sender: Json,
        text: str | None = None,
        *,
        reply_to: Json | None = None,
        topic: Json | int | None = None,
        **fields: object,
    ) -> Json:
        """Post as a user, a channel or the chat itself. `topic` is an opener or its id."""
        opener = self.standing[topic] if isinstance(topic, int) else topic
        content = self._sign(sender) | self.thread(reply_to, opener) | text_fields(text) | fields
        return self._announce("message", self.append(content))

    @locked
    def join(self, *users: Json, by: Json | None = None) -> Json:
        for user in users:
            old = self.member(user)
            if old["status"] == "kicked":
                raise ValueError("A banned user cannot join")
            if old["status"] == "restricted":
                self.change(old | {"is_member": True}, by or user)
            elif old["status"] == "left":
                self.change(rights.plain(user, present=True), by or user)
        older_names = dict.fromkeys(("new_chat_member", "new_chat_participant"), users[0])
        notice = {"from": by or users[0], "new_chat_members": list(users)} | older_names
        return self._announce("message", self.append(notice))

    def show_removal(self, user: Json, by: Json) -> None:
        self._announce("message", self.append({"from": by, "left_chat_member": user}))

    def promote(self, user: Json, rights: Collection[str] = DEFAULT_RIGHTS) -> None:
        self.change(administrator(user, rights))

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

    # The rest is bookkeeping, shared with the API methods.

    @locked
    def member(self, user: Json) -> Json:
        """Return the user's ChatMember, with a lapsed sanction lifted."""
        member = self.roster.get(user["id"]) or rights.plain(user, present=False)
        if 0 < member.get("until_date", 0) <= self.world.now():
            return rights.plain(user, present=rights.is_present(member))
        return member

    @locked
    def change(self, /, new: Json, by: Json | None = None, **fields: object) -> None:
        """Record a ChatMember and report the change, as the owner's unless `by` is given."""
        user = new["user"]
        old = self.member(user)
        self.world.users[user["id"]] = user
        self.roster[user["id"]] = new
        if new == old:
            return
        event = {"chat": self.info, "from": by or self._owner(), "date": self.world.now()}
        event |= {"old_chat_member": old, "new_chat_member": new} | fields
        if user["id"] == self.world.bot["id"]:
            self.world.updates.emit("my_chat_member", event)
        elif self.status(self.world.bot) == "administrator":
            self.world.updates.emit("chat_member", event)

    def thread(self, reply_to: Json | None, opener: Json | None) -> Json:
        """Return the fields that place a message in a topic or under another message."""
        parent = reply_to or opener
        if parent is None:
            return {}
        parent = self.standing.get(parent["message_id"], parent)
        fields: Json = {"reply_to_message": omit(parent, "reply_to_message")}
        if self.info.get("is_forum"):
            fields |= pick(opener or parent, "message_thread_id", "is_topic_message")
        elif self.info["type"] == "supergroup":
            fields["message_thread_id"] = parent.get("message_thread_id", parent["message_id"])
        return fields

    def append(self, content: Json) -> Json:
        header = {"message_id": self._last_id + 1, "date": self.world.now(), "chat": self.info}
        return self.store(header | content)

    def store(self, message: Json) -> Json:
        self.standing[message["message_id"]] = message
        self._last_id = max(self._last_id, message["message_id"])
        self.world.files.remember(message)
        return message

    def admit(self, user: Json) -> None:
        """Take a poster for a member: most people joined before the bot did."""
        self.world.users[user["id"]] = user
        if self.status(user) == "left":
            self.roster[user["id"]] = rights.plain(user, present=True)
        if self.info["type"] == "private":
            bot = rights.plain(self.world.bot, present=True)
            if self.status(self.world.bot) == "kicked":
                self.change(bot, user)
            self.roster[self.world.bot["id"]] = bot

    def _sign(self, sender: Json) -> Json:
        if self.migrated_to:
            raise ValueError("The group has become a supergroup")
        if sender["id"] in self.banned_channels or rights.is_silenced(self.member(sender)):
            raise ValueError(f"Sender {sender['id']} is banned or muted")
        if "type" in sender:
            placeholder = ANONYMOUS if sender["id"] == self.id else AS_CHANNEL
            return {"from": placeholder, "sender_chat": sender}
        self.admit(sender)
        return {"from": sender}

    def _announce(self, kind: str, message: Json) -> Json:
        if rights.is_present(self.member(self.world.bot)):
            self.world.updates.emit(kind, message)
        return message

    def _owner(self) -> Json:
        user: Json = next(m["user"] for m in self.roster.values() if m["status"] == "creator")
        return user
