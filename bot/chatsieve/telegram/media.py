"""The files that a message carries, and which of them its readers see at a glance."""

from collections.abc import Iterable
from typing import NamedTuple

from chatsieve.telegram.extract import MEDIA
from chatsieve.telegram.post import Json, Pasted, Post
from chatsieve_model.records import FILE

LARGEST_FILE = 10 * 2**20
_WITH_THUMBNAILS = ("sticker", "animation", "video", "video_note", "document")
_IMAGES = ("image/jpeg", "image/png", "image/webp", "image/gif", "image/bmp")


class Picture(NamedTuple):
    file_id: str
    name: str  # As its message's token has it, and the same wherever it is sent
    is_stock: bool = False  # A sticker or a GIF, which everybody sends


def pictures_in(posts: Iterable[Post | Pasted]) -> list[Picture]:
    return [picture for post in posts if post.original and (picture := _picture(post))]


def _picture(post: Post | Pasted) -> Picture | None:
    media = post.original.get("live_photo", {}) | dict(post.original)
    if sizes := media.get("photo"):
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
                return Picture(shown["file_id"], FILE + file["file_unique_id"], is_stock)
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
