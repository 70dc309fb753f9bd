"""Sending and editing what is not plain text."""

from collections.abc import Callable
from functools import partial
from typing import Any

from chatsieve.telegram.post import Json
from tests.simulator.chats import Chat
from tests.simulator.messaging import formatted, own_message, replace, send_parts, utf16_length
from tests.simulator.wire import bad_request, omit, pick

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


def caption(params: Json) -> Json:
    if utf16_length(params.get("caption", "")) > 1024:
        raise bad_request("message caption is too long")
    return formatted(params, "caption", "caption_entities")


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


def send(build: Callable[[Json], Json], chat: Chat, params: Json) -> Json:
    return send_parts(chat, params, build(params))[0]


def send_file(kind: str, chat: Chat, params: Json) -> Json:
    file = chat.world.files.find(kind, params[kind])
    return send_parts(chat, params, file | caption(params))[0]


def send_poll(chat: Chat, params: Json) -> Json:
    return send_parts(chat, params, poll(params, chat.world.next_id()))[0]


def send_album(chat: Chat, params: Json) -> list[Json]:
    items = params["media"]
    if not 2 <= len(items) <= 10:
        raise bad_request("media group must include 2-10 items")
    kinds = {item["type"] for item in items}
    if not (kinds <= {"photo", "video"} or kinds in ({"audio"}, {"document"})):
        raise bad_request("these media types can't be mixed in an album")
    album = {"media_group_id": str(chat.world.next_id())}
    find = chat.world.files.find
    parts = [album | find(item["type"], item["media"]) | caption(item) for item in items]
    return send_parts(chat, params, *parts)


def edit_caption(chat: Chat, params: Json) -> Json:
    old = own_message(chat, params)
    if not old.keys() & set(MEDIA) - {"sticker", "video_note"}:
        raise bad_request("there is no caption in the message to edit")
    kept = omit(old, "caption", "caption_entities")
    return replace(chat, params, old, kept | caption(params))


METHODS = {
    **{f"send{kind.title().replace('_', '')}": partial(send_file, kind) for kind in MEDIA},
    "sendContact": partial(send, contact),
    "sendLocation": partial(send, location),
    "sendVenue": partial(send, venue),
    "sendPoll": send_poll,
    "sendMediaGroup": send_album,
    "editMessageCaption": edit_caption,
}
