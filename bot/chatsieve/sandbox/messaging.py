"""API methods that send, edit and delete messages."""

from collections.abc import Callable
from functools import partial

from chatsieve.sandbox import content, rights
from chatsieve.sandbox.chat import Chat
from chatsieve.sandbox.wire import bad_request, omit
from chatsieve.telegram.post import Json

DELETABLE_FOR = 48 * 3600
NOT_MODIFIED = (
    "message is not modified: specified new message content and reply markup are exactly "
    "the same as a current content and reply markup of the message"
)


def _send(chat: Chat, params: Json, *parts: Json) -> list[Json]:
    if rights.is_silenced(chat.member(chat.world.bot)):
        raise bad_request("not enough rights to send text messages to the chat")
    shared = {"from": chat.world.bot} | _thread(chat, params) | content.keyboard(params)
    if chat.general_is_closed and not shared.get("is_topic_message"):
        raise bad_request("TOPIC_CLOSED")
    chat.world.flood.spend(chat.id)
    return [chat.append(shared | part) for part in parts]


def _thread(chat: Chat, params: Json) -> Json:
    opener = parent = None
    if thread_id := params.get("message_thread_id"):
        opener = chat.standing.get(thread_id, {})
        if "forum_topic_created" not in opener:
            raise bad_request("message thread not found")
    if reply := params.get("reply_parameters"):
        if int(reply.get("chat_id", chat.id)) != chat.id:
            raise bad_request("replies across chats are not simulated")
        parent = chat.standing.get(reply["message_id"])
        if parent is None and not reply.get("allow_sending_without_reply"):
            raise bad_request("message to be replied not found")
    return chat.thread(parent, opener)


def send(build: Callable[[Json], Json], chat: Chat, params: Json) -> Json:
    return _send(chat, params, build(params))[0]


def send_file(kind: str, chat: Chat, params: Json) -> Json:
    file = chat.world.files.find(kind, params[kind])
    return _send(chat, params, file | content.caption(params))[0]


def send_poll(chat: Chat, params: Json) -> Json:
    return _send(chat, params, content.poll(params, chat.world.next_id()))[0]


def send_album(chat: Chat, params: Json) -> list[Json]:
    items = params["media"]
    if not 2 <= len(items) <= 10:
        raise bad_request("media group must include 2-10 items")
    kinds = {item["type"] for item in items}
    if not (kinds <= {"photo", "video"} or kinds in ({"audio"}, {"document"})):
        raise bad_request("these media types can't be mixed in an album")
    album = {"media_group_id": str(chat.world.next_id())}
    find = chat.world.files.find
    parts = [album | find(item["type"], item["media"]) | content.caption(item) for item in items]
    return _send(chat, params, *parts)


def _own_message(chat: Chat, params: Json) -> Json:
    message = chat.standing.get(params["message_id"])
    if message is None:
        raise bad_request("message to edit not found")
    if message.get("from") != chat.world.bot:
        raise bad_request("message can't be edited")
    return message


def _replace(chat: Chat, params: Json, old: Json, new: Json) -> Json:
    # Any edit that does not repeat the keyboard removes it.
    new = omit(new, "reply_markup") | content.keyboard(params)
    if new == old:
        raise bad_request(NOT_MODIFIED)
    chat.world.flood.spend(chat.id)
    return chat.store(new | {"edit_date": chat.world.now()})


def edit_text(chat: Chat, params: Json) -> Json:
    old = _own_message(chat, params)
    if "text" not in old:
        raise bad_request("there is no text in the message to edit")
    kept = omit(old, "entities", "link_preview_options")
    return _replace(chat, params, old, kept | content.text(params))


def edit_caption(chat: Chat, params: Json) -> Json:
    old = _own_message(chat, params)
    if not old.keys() & set(content.MEDIA) - {"sticker", "video_note"}:
        raise bad_request("there is no caption in the message to edit")
    kept = omit(old, "caption", "caption_entities")
    return _replace(chat, params, old, kept | content.caption(params))


def edit_keyboard(chat: Chat, params: Json) -> Json:
    old = _own_message(chat, params)
    return _replace(chat, params, old, old)


def _deletable(chat: Chat, message: Json) -> bool:
    bot, now = chat.world.bot, chat.world.now()
    if "forum_topic_created" in message or now - message.get("date", now) >= DELETABLE_FOR:
        return False
    if chat.info["type"] == "private" or message.get("from") == bot:
        return True
    return bool(chat.member(bot).get("can_delete_messages"))


def delete_one(chat: Chat, params: Json) -> bool:
    if params["message_id"] not in chat.standing:
        raise bad_request("message to delete not found")
    return delete_many(chat, {"message_ids": [params["message_id"]]})


def delete_many(chat: Chat, params: Json) -> bool:
    ids = params.get("message_ids")
    if not ids:
        raise bad_request("message identifiers are not specified")
    if len(ids) > 100:
        raise bad_request("too many message identifiers specified")
    found = {number for number in ids if number in chat.standing}
    if not all(_deletable(chat, chat.standing[number]) for number in found):
        raise bad_request("message can't be deleted")
    for number in found:
        del chat.standing[number]
    return True


METHODS: dict[str, Callable[[Chat, Json], object]] = {
    **{f"send{kind.title().replace('_', '')}": partial(send_file, kind) for kind in content.MEDIA},
    "sendMessage": partial(send, content.text),
    "sendContact": partial(send, content.contact),
    "sendLocation": partial(send, content.location),
    "sendVenue": partial(send, content.venue),
    "sendPoll": send_poll,
    "sendMediaGroup": send_album,
    "editMessageText": edit_text,
    "editMessageCaption": edit_caption,
    "editMessageReplyMarkup": edit_keyboard,
    "deleteMessage": delete_one,
    "deleteMessages": delete_many,
}
