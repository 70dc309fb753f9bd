"""API methods that send, edit and delete messages."""

from collections.abc import Callable

from chatsieve.telegram.post import Json
from tests.simulator import rights
from tests.simulator.chats import Chat
from tests.simulator.wire import bad_request, omit, pick

DELETABLE_FOR = 48 * 3600
NOT_MODIFIED = (
    "message is not modified: specified new message content and reply markup are exactly "
    "the same as a current content and reply markup of the message"
)


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _text(params: Json) -> Json:
    if not params.get("text", "").strip():
        raise bad_request("message text is empty")
    if utf16_length(params["text"]) > 4096:
        raise bad_request("message is too long")
    return formatted(params, "text", "entities") | pick(params, "link_preview_options")


def formatted(params: Json, field: str, entities: str) -> Json:
    if params.get("parse_mode"):
        raise bad_request("parse_mode is not simulated")
    size = utf16_length(params.get(field, ""))
    for entity in params.get(entities, []):
        start = entity["offset"]
        if not 0 <= start <= start + entity["length"] <= size:
            raise bad_request(
                f"entity beginning at UTF-16 offset {start} ends after the end of the text"
            )
    return {name: params[name] for name in (field, entities) if params.get(name)}


def buttons(message: Json) -> list[Json]:
    rows = message.get("reply_markup", {}).get("inline_keyboard", [])
    return [button for row in rows for button in row]


def _keyboard(params: Json) -> Json:
    for button in buttons(params):
        if button.keys() == {"text"}:
            raise bad_request("text buttons are unallowed in the inline keyboard")
        if "callback_data" in button and not 1 <= len(button["callback_data"].encode()) <= 64:
            raise bad_request("BUTTON_DATA_INVALID")
    # Only inline keyboards are part of a message.
    return pick(params, "reply_markup") if buttons(params) else {}


def send_parts(chat: Chat, params: Json, *parts: Json) -> list[Json]:
    if rights.is_silenced(chat.member(chat.world.bot)):
        raise bad_request("not enough rights to send text messages to the chat")
    shared = {"from": chat.world.bot} | _thread(chat, params) | _keyboard(params)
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


def send_text(chat: Chat, params: Json) -> Json:
    return send_parts(chat, params, _text(params))[0]


def own_message(chat: Chat, params: Json) -> Json:
    message = chat.standing.get(params["message_id"])
    if message is None:
        raise bad_request("message to edit not found")
    if message.get("from") != chat.world.bot:
        raise bad_request("message can't be edited")
    return message


def replace(chat: Chat, params: Json, old: Json, new: Json) -> Json:
    # Any edit that does not repeat the keyboard removes it.
    new = omit(new, "reply_markup") | _keyboard(params)
    if new == old:
        raise bad_request(NOT_MODIFIED)
    chat.world.flood.spend(chat.id)
    return chat.store(new | {"edit_date": chat.world.now()})


def edit_text(chat: Chat, params: Json) -> Json:
    old = own_message(chat, params)
    if "text" not in old:
        raise bad_request("there is no text in the message to edit")
    kept = omit(old, "entities", "link_preview_options")
    return replace(chat, params, old, kept | _text(params))


def edit_keyboard(chat: Chat, params: Json) -> Json:
    old = own_message(chat, params)
    return replace(chat, params, old, old)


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
    "sendMessage": send_text,
    "editMessageText": edit_text,
    "editMessageReplyMarkup": edit_keyboard,
    "deleteMessage": delete_one,
    "deleteMessages": delete_many,
}
