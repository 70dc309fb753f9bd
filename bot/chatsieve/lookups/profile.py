"""Asking Telegram about a person."""

from contextlib import suppress

from chatsieve.botapi.api import Api, ApiRejected
from chatsieve.botapi.extract import extract
from chatsieve.botapi.post import Json
from chatsieve.botapi.statuses import is_present

POSTS = 3
LONGEST_TEXT = 1_000


async def fetch(api: Api, chat: int, person: int, *, is_new: bool) -> Json:
    """Whether they are no member and, unless they are an old one, what their profile says."""
    is_outsider = False
    if not is_new:
        is_outsider = not is_present(await api.call("getChatMember", chat_id=chat, user_id=person))
    texts: list[str] = []
    # Privacy settings hide a profile, and what was learnt so far is worth keeping.
    with suppress(ApiRejected):
        if is_new or is_outsider:
            await _read(api, person, texts)
    return {
        "is_outsider": is_outsider,
        "texts": [text[:LONGEST_TEXT] for text in texts if text.strip()],
    }


async def _read(api: Api, person: int, texts: list[str]) -> None:
    full = await api.call("getChat", chat_id=person)
    intro = full.get("business_intro", {})
    texts += [full.get("bio", ""), f"{intro.get('title', '')} {intro.get('message', '')}"]
    if channel := full.get("personal_chat"):
        texts.append(channel.get("title", ""))
        for post in await api.call("getUserPersonalChatMessages", user_id=person, limit=POSTS):
            texts.append(extract({"sender_chat": channel} | post).text)
