"""Reading a Bot API message into a Post.

The message is walked as plain JSON, so a new kind of content is read before any library models it.
"""

from functools import lru_cache

import regex

from chatsieve.botapi.post import Json, Post, Sender, Voice
from chatsieve_model.engine import clean
from chatsieve_model.records import FILE, storable

WORDS_PER_NAME = 4
GUEST = "kind:guest"

# Fields whose strings a reader sees or taps, at any depth.
_WORDS = frozenset(
    {"text", "caption", "title", "name", "description", "question", "explanation", "option_text"}
    | {"summary", "credit", "expression", "alternative_text", "prize_description", "address"}
    | {"first_name", "last_name", "phone_number", "vcard", "file_name", "performer"}
    | {"switch_inline_query", "switch_inline_query_current_chat", "query"}
)
_BYLINES = frozenset({"sender_tag", "author_signature", "sender_user_name"})
# What someone else wrote in this group, or what is no content.
_SKIPPED = frozenset(
    {"reply_to_message", "pinned_message", "poll_message", "checklist_message", "giveaway_message"}
    | {"suggested_post_message", "poll_option_deleted", "thumbnail", "premium_animation"}
    | {"added_by_user", "added_by_chat", "completed_by_user", "completed_by_chat", "receiver_user"}
    | {"new_chat_photo", "chat_background_set", "video_chat_participants_invited"}
)
_ENVELOPE = frozenset(
    {"message_id", "date", "edit_date", "chat", "from", "sender_chat", "text", "caption"}
    | {"message_thread_id", "is_topic_message", "guest_bot_caller_user", "guest_bot_caller_chat"}
)
MEDIA = ("photo", "video", "animation", "sticker", "document", "audio", "voice", "video_note")
_KINDS = frozenset(
    {*MEDIA, "live_photo", "paid_media", "story", "reply_to_story", "poll", "checklist", "contact"}
    | {"venue", "location", "dice", "game", "invoice", "giveaway", "gift", "rich_message"}
    | {"forward_origin", "external_reply", "via_bot", "reply_markup"}
)
_KEPT = frozenset(
    {*MEDIA, "live_photo", "poll", "contact", "venue", "location", "has_media_spoiler"}
    | {"entities", "caption_entities"}
)
_NOTICES = frozenset({"new_chat_members", "left_chat_member"})
_RELAYED = frozenset(
    {"forward_origin", "via_bot", "guest_bot_caller_user", "guest_bot_caller_chat"}
)
_CHAT_TYPES = ("private", "group", "supergroup", "channel")
_NAME_WORD = regex.compile(r"\w{2,30}|\p{Extended_Pictographic}")


def identify(who: Json) -> Sender:
    """A User or a Chat."""
    name = who.get("title") or f"{who.get('first_name', '')} {who.get('last_name', '')}".strip()
    return Sender(who["id"], storable(name), who.get("username", ""))


def author_of(message: Json) -> Sender:
    # With a sender_chat, `from` is a placeholder that all such messages share.
    return identify(message.get("sender_chat") or message["from"])


def topic_of(message: Json) -> int | None:
    # Plain reply threads have an id too, but nothing can be sent to one.
    return message.get("message_thread_id") if message.get("is_topic_message") else None


def replied_to(message: Json) -> Json | None:
    """A plain message in a topic, or under a channel post, only looks like a reply."""
    target: Json | None = message.get("reply_to_message")
    if not target or "forum_topic_created" in target or target.get("is_automatic_forward"):
        return None
    return target


def extract(message: Json) -> Post:
    chat, author = message["chat"]["id"], author_of(message)
    sender, voice = _responsible(message, author)
    own = message.get("text") or message.get("caption") or ""
    found = _Contents(_without_quotations(own, message))
    original: Json = {}
    if rest := [key for key in message if key not in _ENVELOPE and key not in _SKIPPED]:
        if not _replies_outside(message):
            rest = [key for key in rest if key not in ("quote", "external_reply")]
        found.walk({key: message[key] for key in rest if key not in _NOTICES})
        if "external_reply" in rest:
            found.disown_files(message["external_reply"])
        found.tokens += [f"kind:{key}" for key in rest if key in _KINDS]
        original = {key: message[key] for key in rest if key in _KEPT}
    if voice == "notice":
        found.lines += [member.name for member in _named_in_notice(message)]
    elif found.lines or found.tokens:
        found.name(sender.name, "name")
        if sender != author:
            found.source(author)
            found.tokens.append(GUEST)
        if sender.is_channel:
            found.tokens.append("kind:channel")
    text = "\n".join(found.lines)
    if text != own and (own or original):
        original["text"] = own
    if "message_thread_id" in message and not topic_of(message):
        original["thread"] = message["message_thread_id"]
    return Post(
        chat,
        message["message_id"],
        message["date"],
        sender,
        voice,
        text,
        tuple(dict.fromkeys(found.tokens)),
        found.byline,
        message.get("media_group_id", ""),
        topic_of(message),
        original,
    )


def _without_quotations(own: str, message: Json) -> str:
    """Leave out what is set off as a quotation from the message that it answers."""
    if not (target := message.get("reply_to_message")) or target.get("from") == message.get("from"):
        return own
    rest, source = own, target.get("text") or target.get("caption") or ""
    for entity in message.get("entities") or message.get("caption_entities") or ():
        if entity["type"].endswith("blockquote"):
            start, end = 2 * entity["offset"], 2 * (entity["offset"] + entity["length"])
            quotation = own.encode("utf-16-le", "replace")[start:end].decode("utf-16-le", "ignore")
            if quotation.strip() in source:
                rest = rest.replace(quotation, "", 1).strip()
    return rest or own


def _responsible(message: Json, author: Sender) -> tuple[Sender, Voice]:
    if not _NOTICES.isdisjoint(message):
        named = _named_in_notice(message)
        return named[0] if len(named) == 1 else author, "notice"
    caller = message.get("guest_bot_caller_chat") or message.get("guest_bot_caller_user")
    sender = identify(caller) if caller else author
    if message.get("is_automatic_forward"):
        return sender, "official"
    return sender, "own" if _RELAYED.isdisjoint(message) else "relayed"


def _named_in_notice(message: Json) -> list[Sender]:
    return list(map(identify, message.get("new_chat_members") or [message["left_chat_member"]]))


def _replies_outside(message: Json) -> bool:
    """A reply across the topics of one forum has an external_reply too."""
    reply = message.get("external_reply")
    return reply is not None and reply.get("chat", {}).get("id") != message["chat"]["id"]


@lru_cache(maxsize=2_000)
def _name_tokens(name: str, kind: str) -> tuple[str, ...]:
    words = _NAME_WORD.findall(clean(name).lower())
    return tuple(f"{kind}:{word}" for word in words[:WORDS_PER_NAME])


class _Contents:
    def __init__(self, own: str) -> None:
        self.lines = [own] if own else []
        self.tokens: list[str] = []
        self.byline = ""

    def walk(self, value: object) -> None:
        if isinstance(value, list):
            for item in value:
                self.walk(item)
        elif isinstance(value, dict):
            if "id" in value and ("is_bot" in value or value.get("type") in _CHAT_TYPES):
                self.source(identify(value))
                return
            if value.get("type") == "text_mention" and "user" in value:
                # The name is not the writer's, nor shown.
                self.lines.append(f"tg://user?id={value['user'].get('id')}")
                value = {"text": value.get("text")}
            self._note_structure(value)
            for key, item in value.items():
                self._read(key, item)

    def _read(self, key: str, value: object) -> None:
        if key in _WORDS:
            at = len(self.lines)
            if words := self._inline(value):
                self.lines.insert(at, words)  # Ahead of the addresses that hide behind them
        elif key == "url" and isinstance(value, str):
            if not any(value in line for line in self.lines[:1] + self.lines[-10:]):
                self.lines.append(value)
        elif key in _BYLINES and isinstance(value, str):
            self.name(value, "title")
        elif key == "photo" and isinstance(value, list):
            self.walk(value[-1:])  # One picture in several sizes
        elif key not in _SKIPPED:
            self.walk(value)

    def _inline(self, value: object) -> str:
        """Rich text is a tree, and a change of style can fall in the middle of a word."""
        if isinstance(value, list):
            return "".join(map(self._inline, value))
        if isinstance(value, dict):
            self.walk({key: item for key, item in value.items() if key != "text"})
            return self._inline(value.get("text"))
        return value if isinstance(value, str) else ""

    def _note_structure(self, value: Json) -> None:
        if "file_unique_id" in value:
            self.tokens.append(f"{FILE}{value['file_unique_id']}")
        if "set_name" in value:
            self.tokens.append(f"stickers:{value['set_name']}")
        if value.keys() == {"chat", "id"}:  # All that a bot is told of a story
            self.tokens.append(f"{FILE}story {value['chat'].get('id')} {value['id']}")

    def disown_files(self, quoted: Json) -> None:
        """A quoted picture is a clue, but calling the quote spam does not make the picture so."""
        theirs = _Contents("")
        theirs.walk(quoted)
        files = {token for token in theirs.tokens if token.startswith(FILE)}
        self.tokens = [f"quoted {token}" if token in files else token for token in self.tokens]

    def source(self, who: Sender) -> None:
        self.tokens.append(f"source:{who.id}")
        self.name(who.name, "title")

    def name(self, name: str, kind: str) -> None:
        self.tokens += _name_tokens(name, kind)
        if len(name) > len(self.byline):
            self.byline = name
