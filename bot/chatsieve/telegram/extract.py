"""Reading a Bot API message into a Post."""

from chatsieve.telegram.contents import SKIPPED, Contents, covered
from chatsieve.telegram.media import MEDIA, pictures_inside
from chatsieve.telegram.post import NOBODY, Json, Post, Sender, Voice, identify

GUEST = "kind:guest"

_ENVELOPE = frozenset(
    {"message_id", "date", "edit_date", "chat", "from", "sender_chat", "text", "caption"}
    | {"message_thread_id", "is_topic_message", "guest_bot_caller_user", "guest_bot_caller_chat"}
)
_KINDS = frozenset(
    {*MEDIA, "live_photo", "paid_media", "story", "reply_to_story", "poll", "checklist", "contact"}
    | {"venue", "location", "dice", "game", "invoice", "giveaway", "gift", "rich_message"}
    | {"forward_origin", "external_reply", "via_bot", "reply_markup"}
)
_KEPT = frozenset(
    {*MEDIA, "live_photo", "poll", "contact", "venue", "location", "has_media_spoiler"}
    | {"entities", "caption_entities", "story"}
)
_NOTICES = frozenset({"new_chat_members", "left_chat_member"})
_RELAYED = frozenset(
    {"forward_origin", "via_bot", "guest_bot_caller_user", "guest_bot_caller_chat"}
)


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
    found = Contents(_without_quotations(own, message))
    original: Json = {}
    if rest := [key for key in message if key not in _ENVELOPE and key not in SKIPPED]:
        if not _replies_outside(message):
            rest = [key for key in rest if key not in ("quote", "external_reply")]
        if "animation" in message:  # It comes as a document too.
            rest = [key for key in rest if key != "document"]
        found.walk({key: message[key] for key in rest if key not in _NOTICES})
        if "external_reply" in rest:
            found.disown_files(message["external_reply"])
        found.tokens += [f"kind:{key}" for key in rest if key in _KINDS]
        found.note_entities(own, message.get("entities") or message.get("caption_entities") or [])
        original = {key: message[key] for key in rest if key in _KEPT}
        if inside := pictures_inside({key: message[key] for key in rest}):
            original["pictures"] = list(map(list, inside))
    if voice == "notice":
        found.lines += [member.name for member in _named_in_notice(message)]
    elif found.lines or found.tokens:
        found.name(sender.name, "name")
        if sender != author:
            found.source(author)
            found.tokens.append(GUEST)
            original["guest"] = author.username
            if (summons := replied_to(message)) and author_of(summons).id == sender.id:
                original["summons"] = summons["message_id"]
        if sender.is_channel:
            found.tokens.append("kind:channel")
    text = "\n".join(found.lines)
    if text != own and (own or original):
        original["text"] = own
    if "message_thread_id" in message and not topic_of(message):
        original["thread"] = message["message_thread_id"]
    if answered := replied_to(message):
        original["answers"] = answered["message_id"]
    if "date" in message.get("forward_origin", {}):
        original["first_sent"] = message["forward_origin"]["date"]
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
        "\n".join(found.sources),
        language=message.get("from", {}).get("language_code", ""),
    )


def each_person(message: Json) -> list[Post]:
    """A notice that names several people is a post by each of them. Anything else is one post."""
    if not (joined := message.get("new_chat_members")):
        return [extract(message)]
    return [extract(message | {"new_chat_members": [person]}) for person in joined]


def _without_quotations(own: str, message: Json) -> str:
    """Leave out what is set off as a quotation from the message that it answers."""
    if not (target := message.get("reply_to_message")) or target.get("from") == message.get("from"):
        return own
    rest, source = own, target.get("text") or target.get("caption") or ""
    for entity in message.get("entities") or message.get("caption_entities") or ():
        if entity["type"].endswith("blockquote"):
            quotation = covered(own, entity)
            if quotation.strip() in source:
                rest = rest.replace(quotation, "", 1).strip()
    return rest or own


def _responsible(message: Json, author: Sender) -> tuple[Sender, Voice]:
    if not _NOTICES.isdisjoint(message):
        named = _named_in_notice(message)
        return named[0] if len(named) == 1 else NOBODY, "notice"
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
