"""Posting a wrongly deleted message again, as the bot."""

from collections.abc import Mapping
from typing import Any

from chatsieve.telegram.media import media_of, method_to_send
from chatsieve.telegram.post import Json, Post
from chatsieve.telegram.text import CAPTION_LIMIT, MESSAGE_LIMIT, Text, fill, mention
from chatsieve.wording import card_words

_UNCAPTIONED = ("sticker", "video_note")
_IN_ALBUMS = ("photo", "video", "document", "audio")


def calls_to_repost(
    posts: list[Post], *, nameless: bool, by_admin: bool, answers: int | None
) -> list[Json]:
    """Each call has a method and params, and plain `words` to send if Telegram refuses it."""
    first = posts[0]
    if first.voice == "notice":
        return []
    sender = first.sender._replace(name=card_words.SOMEONE()) if nameless else first.sender
    credit = fill(card_words.REPOST if by_admin else card_words.WROTE, name=mention(sender))
    texts = [text for text in map(_own_text, posts) if text]
    whole = Text.join("\n", [credit, *texts])
    calls = _media_calls(posts, whole if whole.length <= CAPTION_LIMIT else None)
    if not any("words" in call for call in calls):
        parts = [whole] if whole.length <= MESSAGE_LIMIT else [credit, *texts]
        calls[:0] = [_saying(piece) for part in parts for piece in part.split(MESSAGE_LIMIT)]
    thread: Json = {"message_thread_id": first.topic} if first.topic else {}
    if answered := answers or first.original.get("thread"):  # A comment is seen only in its thread.
        thread["reply_parameters"] = {"message_id": answered, "allow_sending_without_reply": True}
    return [call | {"params": call["params"] | thread} for call in calls]


def _own_text(post: Post) -> Text:
    original = post.original
    own = original.get("text", post.text)
    if story := original.get("story"):  # A bot cannot send one.
        name = story["chat"].get("username")
        return Text(f"https://t.me/{name}/s/{story['id']}" if name else card_words.A_STORY())
    if not (own or media_of(post) or _other_content(original)):
        return Text(post.text)  # A bot cannot send it as it was, so its words must do.
    entities = original.get("entities") or original.get("caption_entities") or ()
    return Text(own, tuple(entity for entity in entities if entity["type"] != "custom_emoji"))


def _saying(text: Text) -> Json:
    return {"method": "sendMessage", "params": text.params(), "words": text.text}


def _media_calls(posts: list[Post], caption: Text | None) -> list[Json]:
    files = [(*media, post) for post in posts if (media := media_of(post))]
    if not files:
        return [call for post in posts if (call := _other_content(post.original))]
    items: list[Json] = [{"type": kind, "media": file} for kind, file, _ in files]
    for item, (_, _, post) in zip(items, files, strict=True):
        if post.original.get("has_media_spoiler"):
            item["has_spoiler"] = True
    words = {}
    if caption and files[0][0] not in _UNCAPTIONED:
        items[0] |= caption.params(caption=True)
        words = {"words": caption.text}
    if len(items) > 1 and all(item["type"] in _IN_ALBUMS for item in items):
        return [{"method": "sendMediaGroup", "params": {"media": items}} | words]
    calls = []
    for item in items:
        kind = item.pop("type")
        item[kind] = item.pop("media")
        calls.append({"method": method_to_send(kind), "params": item})
    return [calls[0] | words, *calls[1:]]


def _other_content(original: Mapping[str, Any]) -> Json | None:
    def pick(source: Json, *names: str) -> Json:
        return {name: source[name] for name in names if name in source}

    if poll := original.get("poll"):
        options = [pick(option, "text") for option in poll["options"]]
        kept = pick(poll, "question", "description", "is_anonymous", "allows_multiple_answers")
        return {"method": "sendPoll", "params": kept | {"options": options}}
    if contact := original.get("contact"):
        kept = pick(contact, "phone_number", "first_name", "last_name", "vcard")
        return {"method": "sendContact", "params": kept}
    if venue := original.get("venue"):
        kept = pick(venue, "title", "address") | pick(venue["location"], "latitude", "longitude")
        return {"method": "sendVenue", "params": kept}
    if location := original.get("location"):
        return {"method": "sendLocation", "params": pick(location, "latitude", "longitude")}
    return None
