"""Asking Telegram about a person."""

from contextlib import suppress

from chatsieve.botapi.api import Api, ApiRejected
from chatsieve.botapi.extract import extract
from chatsieve.botapi.post import Json
from chatsieve.botapi.statuses import is_present

POSTS = 3
LONGEST_TEXT = 1_000


async def fetch(api: Api, chat: int, person: int, found: Json, *, is_new: bool) -> None:
    """Note whether they are no member and, unless they are an old one, what their profile says.

    Each answer goes into `found` as it comes, so that a later call's failure loses nothing.
    """
    is_outsider = False
    if not is_new:
        is_outsider = not is_present(await api.call("getChatMember", chat_id=chat, user_id=person))
    found["is_outsider"] = is_outsider
    if not (is_new or is_outsider):
        return
    with suppress(ApiRejected):  # Privacy settings hide a profile.
        full = await api.call("getChat", chat_id=person)
        intro, channel = full.get("business_intro", {}), full.get("personal_chat", {})
        greeting = f"{intro.get('title', '')} {intro.get('message', '')}"
        found["texts"] = _trimmed([full.get("bio", ""), greeting, channel.get("title", "")])
        if channel:
            posts = await api.call("getUserPersonalChatMessages", user_id=person, limit=POSTS)
            texts = [extract({"sender_chat": channel} | post).text for post in posts]
            found["texts"] += _trimmed(texts)


def _trimmed(texts: list[str]) -> list[str]:
    return [text[:LONGEST_TEXT] for text in texts if text.strip()]
