"""Keeping the stored lists of admins current.

Updates are handled inside a transaction, where nothing may be awaited. A handler that needs a
newer list raises AdminListNeeded, and is run again once the list has been fetched.
"""

import asyncio
import logging
import time
from typing import NamedTuple

from telegram.error import ChatMigrated

from chatsieve.botapi.api import Api, ApiRejected
from chatsieve.botapi.extract import identify
from chatsieve.botapi.post import Json
from chatsieve.botapi.statuses import has_right
from chatsieve.core import Core
from chatsieve.moderation import choices
from chatsieve.moderation.supergroups import carry_over
from chatsieve.store import groups
from chatsieve.store.groups import Admin

log = logging.getLogger(__name__)

# Lists expire on their own, since a host application may not ask for chat_member updates.
MAX_AGE_SECONDS = 60
FETCHES_AT_ONCE = 8  # With hundreds of requests open, httpx spends its time choosing among them.


class AdminListNeeded(Exception):
    def __init__(self, chat: int, since: float = 0) -> None:
        self.chat = chat
        self.since = since


class _Fetch(NamedTuple):
    asked: float  # By the system's clock, as updates' arrivals are
    answered: float
    known: bool


class Admins:
    def __init__(self, core: Core, api: Api) -> None:
        self._core = core
        self._api = api
        self._fetched: dict[int, _Fetch] = {}
        self._slots = asyncio.Semaphore(FETCHES_AT_ONCE)

    def require(self, chat: int, max_age: float = MAX_AGE_SECONDS, since: float = 0) -> bool:
        """Whether Telegram gave a list. Raises AdminListNeeded unless it is that young."""
        fetch = self._fetched.get(chat)
        if not fetch or fetch.asked < since or self._core.now() - fetch.answered > max_age:
            raise AdminListNeeded(chat, since)
        if fetch.known and max_age <= MAX_AGE_SECONDS and not groups.admins(self._core.db, chat):
            raise AdminListNeeded(chat, since)  # The operator has had the group forgotten.
        return fetch.known

    async def fetch(self, chat: int, since: float = 0) -> None:
        """Raises ApiBusy if Telegram cannot answer now."""
        core, asked = self._core, max(time.time(), since)
        listed: list[Json] | None = None
        details: Json = {}
        try:
            async with self._slots:
                listed, details = await asyncio.gather(
                    self._api.call("getChatAdministrators", chat_id=chat, return_bots=True),
                    self._details(chat),
                )
        except ChatMigrated as moved:
            with core.db.writing():
                carry_over(core, chat, moved.new_chat_id)
        except ApiRejected as error:
            log.warning("Could not list the admins of %d: %s", chat, error)
        current = [_admin(member) for member in listed or ()]
        with core.db.writing():
            if set(current) != set(groups.admins(core.db, chat)):
                groups.set_admins(core.db, chat, current)
                if listed is not None:
                    choices.end_unbacked_sharing(core, chat)
            if details:
                groups.ensure(core.db, chat)
                groups.update(core.db, chat, linked_channel=details.get("linked_chat_id"))
        self._fetched[chat] = _Fetch(asked, core.now(), bool(listed))

    async def _details(self, chat: int) -> Json:
        try:
            details: Json = await self._api.call("getChat", chat_id=chat)
        except (ApiRejected, ChatMigrated):
            return {}
        return details


def _admin(member: Json) -> Admin:
    user = identify(member["user"])
    return Admin(
        user.id,
        user.name,
        has_right(member, "can_delete_messages"),
        has_right(member, "can_restrict_members"),
        bool(member.get("is_anonymous")),
        member.get("custom_title", ""),
    )
