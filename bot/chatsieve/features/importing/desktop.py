"""Streaming Telegram Desktop's JSON export, as the messages that the Bot API would have sent."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import ijson

from chatsieve.telegram.extract import extract
from chatsieve.telegram.post import Json, Post
from chatsieve_model import InputError
from chatsieve_model.files import MAX_DEPTH, explaining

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
_IN_ALBUMS = frozenset({"photo", "video", "document", "audio"})

MAX_ENTRY_BYTES = 4 * 2**20  # Of one message, or one contact
HOW_TO_EXPORT = (
    "In Telegram Desktop, open the group's menu, choose Export chat history, set Format to "
    "Machine-readable JSON, and give me the result.json"
)
# ijson spells out every path in a buffer before we can refuse one, which is slow if they are deep.
_CHECKED_BYTES = 8192
_CHAT_PLACES = ("", "chats.list.item", "left_chats.list.item")

Progress = Callable[[int], None]  # Is told of each so many bytes read


def posts(
    exported: Iterable[Any], exported_as: int, chat: int, skipped: Counter[str]
) -> Iterator[Post]:
    """The messages and joins of a group whose id is now `chat`. Counts the rest in `skipped`."""
    for each in exported:
        try:
            message = converted(each, chat)
            post = extract(message) if message else None
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
            skipped["that cannot be read"] += 1
            continue
        if not post:
            skipped["service messages"] += 1
        elif post.sender.id == exported_as:  # An anonymous admin
            yield post._replace(sender=post.sender._replace(id=chat))
        else:
            yield post


def why_unjudged(post: Post) -> str:
    if post.voice == "official":
        return "from the linked channel"
    return "" if post.text or post.extra else "with no content"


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
    if abs(number := int(exported["id"])) >= 2**52:
        raise ValueError("no message has such an id")
    message = {
        "message_id": number,
        "date": _date(exported),
        "chat": {"id": chat},
        "sender_chat" if sender["id"] < 0 else "from": sender,
    }
    if is_service:
        return message | {"new_chat_members": [sender]}
    if sender["id"] < 0 and "saved_from" in exported:
        message["is_automatic_forward"] = True
    attached = _attachments(exported)
    if not _IN_ALBUMS.isdisjoint(attached):  # Exports mark no albums, but their parts share a date.
        message["media_group_id"] = f"{sender['id']} {message['date']}"
    message |= _text(exported.get("text", "")) | attached
    if attached or message.get("entities"):  # ijson reads fractions as Decimal, which is no JSON.
        message = json.loads(json.dumps(message, default=str))
    return message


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


@dataclass
class Chat:
    place: str  # The path to it in the JSON
    skip: int  # How many messages of other chats come first at that place
    fields: Json = field(default_factory=dict)
    messages: int = 0
    has_old_ids: bool = False

    @property
    def title(self) -> str:
        return str(self.fields.get("name") or "")

    @property
    def is_group(self) -> bool:
        return str(self.fields.get("type")).endswith("group") and self.own_id > 0

    @property
    def own_id(self) -> int:
        number = self.fields.get("id")
        return number if isinstance(number, int) and number < 2**52 else 0

    @property
    def id(self) -> int:
        """As the Bot API knows it."""
        bare = self.own_id % OLD_CHAT_SHIFT if self.has_old_ids else self.own_id
        return CHANNEL_BASE - bare if self.fields["type"].endswith("supergroup") else -bare

    @property
    def message_place(self) -> str:
        return f"{self.place}.messages.item".lstrip(".")


class Export:
    def __init__(self, path: Path) -> None:
        if path.is_dir():
            html, path = path / "messages.html", path / "result.json"
            if html.exists() and not path.exists():
                path = html
        with explaining(path):
            self.path, self.size = path, path.stat().st_size

    def groups(self, progress: Progress) -> list[Chat]:
        """Check the whole file, and list the groups in it. Raises InputError if there is none."""
        chats: list[Chat] = []
        passed = dict.fromkeys(_CHAT_PLACES, 0)
        depth, message_depth, chat, message_place = 0, MAX_DEPTH, Chat("", 0), None
        senders: tuple[str, ...] = ()
        with self._opened(progress) as file:
            file.unbroken = 0
            for place, event, value in ijson.parse(file, buf_size=_CHECKED_BYTES):
                if event == "map_key":
                    continue
                if place == message_place and event[:3] != "end":
                    chat.messages += 1
                    passed[chat.place] += 1
                    file.unbroken, message_depth = 0, depth
                if event[:5] == "start":
                    if (depth := depth + 1) > MAX_DEPTH:
                        raise InputError(f"{self.path}: nested more than {MAX_DEPTH} deep")
                    if place in passed and event == "start_map":
                        chats.append(chat := Chat(place, passed[place]))
                        message_place = chat.message_place
                        senders = (f"{message_place}.from_id", f"{message_place}.actor_id")
                elif event[:3] == "end":
                    if (depth := depth - 1) <= message_depth:
                        file.unbroken, message_depth = 0, MAX_DEPTH
                elif event == "number" and place in senders:
                    chat.has_old_ids = True
                elif message_depth == MAX_DEPTH and place.rpartition(".")[0] == chat.place:
                    chat.fields[place.rpartition(".")[2]] = value
        if groups := [chat for chat in chats if chat.is_group]:
            return groups
        kinds = {str(chat.fields["type"])[:30] for chat in chats if "type" in chat.fields}
        cause = (
            f"no group in it, only: {', '.join(sorted(kinds))}" if kinds else "not a chat export"
        )
        raise InputError(f"{self.path}: {cause}. {HOW_TO_EXPORT}")

    def messages(self, chat: Chat, progress: Progress) -> Iterator[Any]:
        with self._opened(progress) as file:
            found = ijson.items(file, chat.message_place)
            yield from islice(found, chat.skip, chat.skip + chat.messages)

    @contextmanager
    def _opened(self, progress: Progress) -> Iterator["_Metered"]:
        with explaining(self.path), self.path.open("rb") as file:
            head = file.read(100)
            file.seek(0)
            if head.lstrip(codecs.BOM_UTF8).lstrip().startswith(b"<"):
                raise InputError(f"{self.path}: this is an HTML export. {HOW_TO_EXPORT}")
            try:
                yield _Metered(self.path, file, json.detect_encoding(head), progress)
            except InputError:  # It is a ValueError too, and already names its cause
                raise
            except (ijson.JSONError, ValueError, ArithmeticError) as error:
                cause = str(error).partition("\n")[0][:80]
                raise InputError(f"{self.path}: not valid JSON, or cut short ({cause})") from None


class _Metered:
    """The file as UTF-8, refusing to go on where one value would fill the memory."""

    def __init__(self, path: Path, file: BinaryIO, encoding: str, progress: Progress) -> None:
        self.unbroken: int | None = None  # Bytes since the last entry, once a reader counts them
        self._path = path
        self._file = file
        self._decode = codecs.getincrementaldecoder(encoding)().decode
        self._progress = progress

    def read(self, size: int) -> bytes:
        data = self._file.read(size)
        self._progress(len(data))
        if self.unbroken is not None:
            self.unbroken += len(data)
            if self.unbroken > MAX_ENTRY_BYTES:
                raise InputError(f"{self._path}: one entry is over {MAX_ENTRY_BYTES // 2**20} MB")
        return self._decode(data).encode()
