"""Turning an exported message into what the Bot API would have sent."""

import re
from datetime import UTC, datetime
from typing import Any

from chatsieve.botapi.post import Json

CHANNEL_BASE = -(10**12)
# Until spring 2021, exports marked the kind of an id by adding one of these to it.
OLD_USER_SHIFT = 2**32
OLD_CHAT_SHIFT = 2**33

_PEER = re.compile(r"(user|channel|chat)(\d{1,15})")
_MEDIA = {
    "sticker": "sticker",
    "animation": "animation",
    "video_file": "video",
    "video_message": "video_note",
    "voice_message": "voice",
    "audio_file": "audio",
}
_SAME_SHAPE = {
    "contact_information": "contact",
    "location_information": "location",
    "invoice_information": "invoice",
    "giveaway_information": "giveaway",
    "poll": "poll",
    "todo_list": "checklist",
    "rich_message": "rich_message",
}
_JOINS = ("join_group_by_link", "join_group_by_request")


def converted(exported: Json, chat: int) -> Json | None:
    """None for a service message that is not a join. Bad input raises what bad JSON does."""
    is_service = exported["type"] == "service"
    role = "actor" if is_service else "from"
    if is_service and not (
        exported.get("action") in _JOINS
        or (exported.get("action") == "invite_members" and exported["members"] == [exported[role]])
    ):
        return None
    sender = _peer(exported[f"{role}_id"], exported.get(role))
    message = {
        "message_id": int(exported["id"]),
        "date": _date(exported),
        "chat": {"id": chat},
        "sender_chat" if sender["id"] < 0 else "from": sender,
    }
    if is_service:
        return message | {"new_chat_members": [sender]}
    if sender["id"] < 0 and "saved_from" in exported:
        message["is_automatic_forward"] = True
    return message | _text(exported.get("text", "")) | _attachments(exported)


def _peer(exported_id: object, name: object) -> Json:
    if isinstance(exported_id, int) and 0 < exported_id < 2**52:
        is_user, bare = exported_id < OLD_CHAT_SHIFT, exported_id % OLD_USER_SHIFT
    elif match := _PEER.fullmatch(str(exported_id)):
        is_user, bare = match[1] == "user", int(match[2])
    else:
        raise ValueError("no sender")
    if is_user:
        return {"id": bare, "is_bot": False, "first_name": str(name or "")}
    return {"id": CHANNEL_BASE - bare, "type": "channel", "title": str(name or "")}


def _date(exported: Json) -> int:
    if 0 < (seconds := int(exported.get("date_unixtime", 0))) < 2**35:
        return seconds
    # Older exports give only the exporter's local time.
    return int(datetime.fromisoformat(exported["date"]).replace(tzinfo=UTC).timestamp())


def _text(text: Any) -> Json:
    if not isinstance(text, list):
        return {"text": "".join([text])}
    parts = [part if isinstance(part, dict) else {"text": part} for part in text]
    entities = [{"type": "text_link", "url": part["href"]} for part in parts if "href" in part]
    entities += [
        {"type": "text_mention", "user": {"id": part["user_id"]}}
        for part in parts
        if "user_id" in part
    ]
    return {"text": "".join(part["text"] for part in parts), "entities": entities}


def _attachments(exported: Json) -> Json:
    found = {theirs: exported[ours] for ours, theirs in _SAME_SHAPE.items() if ours in exported}
    if "photo" in exported:
        found["photo"] = []
    if "file" in exported:
        kind = _MEDIA.get(exported.get("media_type", ""), "document")
        described = () if kind in ("sticker", "voice") else ("file_name", "performer", "title")
        found[kind] = {name: exported[name] for name in described if name in exported}
    if "place_name" in exported:
        found["venue"] = {"title": exported["place_name"], "address": exported.get("address")}
    if "game_title" in exported:
        found["game"] = {"title": exported["game_title"], "text": exported.get("game_description")}
    if "via_bot" in exported:
        found["via_bot"] = {}
    if "forwarded_from_id" in exported:
        source = _peer(exported["forwarded_from_id"], exported.get("forwarded_from"))
        found["forward_origin"] = {"chat": source}
    elif "forwarded_from" in exported:
        found["forward_origin"] = {"sender_user_name": exported["forwarded_from"]}
    if rows := exported.get("inline_bot_buttons"):
        found["reply_markup"] = [_button(button) for row in rows for button in row]
    return found


def _button(button: Json) -> Json:
    leads_to = button.get("data") if button["type"] in ("url", "auth", "web_view") else None
    return {"text": button.get("text"), "url": leads_to}
