"""The files that a message carries, and which of them its readers see at a glance."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from chatsieve.telegram.contents import SKIPPED
from chatsieve.telegram.post import Json, Pasted, Post
from chatsieve_model.records import FILE

MEDIA = ("photo", "video", "animation", "sticker", "document", "audio", "voice", "video_note")
LARGEST_FILE = 10 * 2**20
MOST_INSIDE = 20  # Of one message
_WITH_THUMBNAILS = ("sticker", "animation", "video", "video_note", "document", "audio")
_IMAGES = ("image/jpeg", "image/png", "image/webp", "image/gif")  # What the reader can decode
_NO_MORE_PICTURES = SKIPPED | {*MEDIA, "live_photo", "gift", "unique_gift"}


class Picture(NamedTuple):
    file_id: str
    name: str  # As its message's token has it, and the same wherever it is sent
    is_stock: bool = False  # Not the sender's own: a sticker, a GIF or a quoted picture
    thumbnail_id: str = ""  # Of an image file, which may prove unreadable


def pictures_in(posts: Iterable[Post | Pasted]) -> list[Picture]:
    found = []
    for post in posts:
        if post.original and (picture := _picture(post.original)):
            found.append(picture)
        found += [Picture(*each) for each in post.original.get("pictures", ())]
    return found


def pictures_inside(content: Json) -> list[Picture]:
    """Those in a message's parts, such as a quotation, a poll or a rich message's blocks."""
    return list(islice(_below(content, is_quoted=False), MOST_INSIDE))


def _below(holder: Json, *, is_quoted: bool) -> Iterator[Picture]:
    for key, value in holder.items():
        if key in _NO_MORE_PICTURES:
            continue
        is_theirs = is_quoted or key == "external_reply"
        for part in value if isinstance(value, list) else [value]:
            if isinstance(part, dict):
                if picture := _picture(part):
                    yield picture._replace(is_stock=picture.is_stock or is_theirs)
                yield from _below(part, is_quoted=is_theirs)


def _picture(holder: Mapping[str, Any]) -> Picture | None:
    media = holder.get("live_photo", {}) | dict(holder)
    if (sizes := media.get("photo")) and isinstance(sizes, list):
        fitting = [size for size in sizes if _fits(size)] or sizes
        return Picture(fitting[-1]["file_id"], FILE + sizes[-1]["file_unique_id"])
    for kind in _WITH_THUMBNAILS:
        if file := media.get(kind):
            is_still = kind == "sticker" and not (file.get("is_animated") or file.get("is_video"))
            is_image = is_still or (kind == "document" and file.get("mime_type") in _IMAGES)
            # A video's cover is shown in place of its thumbnail.
            preview = (file.get("cover") or [file.get("thumbnail")])[-1]
            if shown := file if is_image and _fits(file) else preview:
                is_stock = kind in ("sticker", "animation")
                spare = preview["file_id"] if preview and shown is file else ""
                return Picture(shown["file_id"], FILE + file["file_unique_id"], is_stock, spare)
            break
    return None


def _fits(file: Json) -> bool:
    return bool(file.get("file_size", 0) <= LARGEST_FILE)


def media_of(post: Post | Pasted) -> tuple[str, str] | None:
    """The kind and file id of what it carries. An animation comes with a document too."""
    original = post.original.get("live_photo", {}) | dict(post.original)
    for kind in MEDIA:
        if media := original.get(kind):
            return kind, (media[-1] if kind == "photo" else media)["file_id"]
    return None


def method_to_send(kind: str) -> str:
    return "send" + kind.title().replace("_", "")
