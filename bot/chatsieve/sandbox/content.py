"""Checks on what the bot sends, turning parameters into Message fields."""

from typing import Any

from chatsieve.sandbox.wire import bad_request, pick
from chatsieve.telegram.post import Json

MEDIA = ("photo", "video", "animation", "document", "audio", "voice", "video_note", "sticker")


class Files:
    """The files that messages have carried. The bot can send these again, and upload none."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], Any] = {}
        self.contents: dict[str, bytes] = {}  # By file id, for those that can be downloaded

    def describe(self, file_id: str) -> Json:
        if file_id not in self.contents:
            raise bad_request("wrong file_id or the file is temporarily unavailable")
        size = len(self.contents[file_id])
        if size > 20 * 2**20:
            raise bad_request("file is too big")
        path = {"file_size": size, "file_path": f"files/{file_id}"}
        return {"file_id": file_id, "file_unique_id": file_id} | path

    def remember(self, message: Json) -> None:
        for kind, media in pick(message, *MEDIA).items():
            for file in media if isinstance(media, list) else [media]:
                if isinstance(file, dict) and "file_id" in file:
                    self._known[kind, file["file_id"]] = media

    def find(self, kind: str, file_id: str) -> Json:
        if (kind, file_id) not in self._known:
            raise bad_request("wrong file identifier/HTTP URL specified")
        return {kind: self._known[kind, file_id]}


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def text(params: Json) -> Json:
    if not params.get("text", "").strip():
        raise bad_request("message text is empty")
    if utf16_length(params["text"]) > 4096:
        raise bad_request("message is too long")
    return _formatted(params, "text", "entities") | pick(params, "link_preview_options")


def caption(params: Json) -> Json:
    if utf16_length(params.get("caption", "")) > 1024:
        raise bad_request("message caption is too long")
    return _formatted(params, "caption", "caption_entities")


def _formatted(params: Json, field: str, entities: str) -> Json:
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


def keyboard(params: Json) -> Json:
    for button in buttons(params):
        if button.keys() == {"text"}:
            raise bad_request("text buttons are unallowed in the inline keyboard")
        if "callback_data" in button and not 1 <= len(button["callback_data"].encode()) <= 64:
            raise bad_request("BUTTON_DATA_INVALID")
    # Only inline keyboards are part of a message.
    return pick(params, "reply_markup") if buttons(params) else {}


def contact(params: Json) -> Json:
    required = {"phone_number": params["phone_number"], "first_name": params["first_name"]}
    return {"contact": required | pick(params, "last_name", "vcard")}


def location(params: Json) -> Json:
    return {"location": {"latitude": params["latitude"], "longitude": params["longitude"]}}


def venue(params: Json) -> Json:
    place = location(params)
    return place | {"venue": place | {"title": params["title"], "address": params["address"]}}


def poll(params: Json, poll_id: int) -> Json:
    if not 1 <= len(params["question"]) <= 300:
        raise bad_request("poll question length must not exceed 300")
    if not 1 <= len(params["options"]) <= 12:
        raise bad_request("poll can't have more than 12 options")
    options = [
        {"persistent_id": str(number), "text": option["text"], "voter_count": 0}
        for number, option in enumerate(params["options"])
    ]
    settings: Json = {"type": "regular", "is_anonymous": True, "allows_revoting": True}
    settings |= {"is_closed": False, "allows_multiple_answers": False, "members_only": False}
    settings |= pick(params, "description", *settings)
    asked = {"id": str(poll_id), "question": params["question"], "options": options}
    return {"poll": asked | {"total_voter_count": 0} | settings}
