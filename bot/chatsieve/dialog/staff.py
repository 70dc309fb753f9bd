"""Keeping the stored lists of admins current.

Updates are handled inside a transaction, where nothing may be awaited. A handler that needs a
newer list raises AdminListNeeded, and is run again once the list has been fetched.
"""

import asyncio
import logging
from math import inf
from typing import NamedTuple

from chatsieve.core import Core
from chatsieve.incidents import follow_up, membership
from chatsieve.incidents.membership import carry_over
from chatsieve.store import groups, updates
from chatsieve.store.groups import Admin, Group
from chatsieve.telegram.api import Api, ApiBusy, ApiRejected, ChatMoved
from chatsieve.telegram.post import Json, Sender, identify
from chatsieve.telegram.statuses import has_right, lacking_rights
from chatsieve.turns import Slots

log = logging.getLogger(__name__)

# Lists expire on their own, since a host application may not ask for chat_member updates.
MAX_AGE_SECONDS = 60
DETAILS_SECONDS = 2
PATIENCE_SECONDS = 0.1
FETCHES_AT_ONCE = 8  # With hundreds of requests open, httpx spends its time choosing among them.


class AdminListNeeded(Exception):
    def __init__(self, chat: int, since: float = 0) -> None:
        self.chat = chat
        self.since = since


class _Fetch(NamedTuple):
    asked: float  # By `updates.stamp`, as arrivals are
    answered: float  # By the steady clock
    known: bool
    resting_until: float = -inf


class Admins:
    def __init__(self, core: Core, api: Api) -> None:
        self._core = core
        self._api = api
        self._steady = core.clock.steady
        self._fetched: dict[int, _Fetch] = {}
        self._provoked: dict[int, _Fetch] = {}
        self._details_due: dict[int, float] = {}
        self._detailed: set[int] = set()
        self._slots = Slots(FETCHES_AT_ONCE, PATIENCE_SECONDS)

    def require(self, chat: int, max_age: float = MAX_AGE_SECONDS, since: float = 0) -> bool:
        """Whether Telegram gave a list. Raises AdminListNeeded unless it is that young."""
        fetch, now = self._fetched.get(chat), self._steady()
        is_old = not fetch or fetch.asked < since or now - fetch.answered > max_age
        if not fetch or (is_old and now >= fetch.resting_until):
            raise AdminListNeeded(chat, since)
        if fetch.known and max_age <= MAX_AGE_SECONDS and not groups.admins(self._core.db, chat):
            raise AdminListNeeded(chat, since)  # The operator has had the group forgotten.
        return fetch.known

    def require_for(self, chat: int, actor: int, received: float) -> bool:
        """As it is now, if the actor seems an admin. Others get that once a minute in all."""
        if not groups.is_staff(self._core.db, groups.current(self._core.db, chat), actor):
            last, now = self._provoked.get(chat), self._steady()
            if not last or now - last.answered > MAX_AGE_SECONDS:
                last = self._provoked[chat] = _Fetch(received, now, False)
            received = last.asked
        return self.require(chat, since=received)

    def knows_staff(self, group: Group, sender: Sender) -> bool:
        """Whether `groups.is_staff` can be trusted about this sender."""
        knows_channel = group.linked_channel or group.chat in self._detailed
        return self.require(group.chat) and bool(knows_channel or not sender.is_channel)

    def make_do(self, chat: int, seconds: float) -> bool:
        """Go by the stored list while Telegram will give no other. False if there is none."""
        if known := bool(groups.admins(self._core.db, chat)):
            self._fetched[chat] = _Fetch(0, -inf, known, self._steady() + seconds)
        return known

    async def fetch(self, chat: int, since: float = 0) -> bool:
        """Returns whether Telegram gave a list. Raises ApiBusy if it cannot answer now."""
        core, asked = self._core, max(updates.stamp(), since)
        listed: list[Json] = []
        try:
            async with self._slots.turn(chat):
                listed, details = await asyncio.gather(
                    self._api.call("getChatAdministrators", chat_id=chat, return_bots=True),
                    self._details(chat),
                )
            with core.db.writing():
                self._store(groups.ensure(core.db, chat), listed, details)
        except ChatMoved as moved:
            with core.db.writing():
                carry_over(core, chat, moved.new_chat_id)
        except ApiRejected as error:
            log.warning("Could not list the admins of %d: %s", chat, error)
            if error.is_unreachable and groups.current(core.db, chat).present:
                with core.db.writing():
                    membership.note_removal(core, chat)
        self._fetched[chat] = _Fetch(asked, self._steady(), bool(listed))
        return bool(listed)

    def _store(self, group: Group, listed: list[Json], details: Json) -> None:
        core, current = self._core, list(map(_admin, listed))
        if set(current) != set(groups.admins(core.db, group.chat)):
            groups.set_admins(core.db, group.chat, current)
            membership.note_admins_changed(core, group.chat)
        if details:
            channel, username = details.get("linked_chat_id"), details.get("username", "")
            if (channel, username) != (group.linked_channel, group.username):
                groups.update(core.db, group.chat, linked_channel=channel, username=username)
            self._detailed.add(group.chat)
        own = (each for each in listed if each["user"]["id"] == self._api.me.id)
        lacking = lacking_rights(next(own, {"status": "member"}))
        # The news of a change can expire in an outage. If it has come, it says what happened.
        is_news = group.present and lacking != group.lacking.split()
        if is_news and not updates.is_waiting(core.db, group.chat, "my_chat_member"):
            membership.note_rights(core, group, lacking)
            follow_up.retry_failed(core, group.chat)

    async def _details(self, chat: int) -> Json:
        """Only the linked channel and the username are wanted, and are not worth waiting for."""
        if (now := self._steady()) < self._details_due.get(chat, 0):
            return {}
        self._details_due[chat] = now + MAX_AGE_SECONDS
        try:
            details: Json = await self._api.call("getChat", DETAILS_SECONDS, chat_id=chat)
        except ApiBusy as busy:
            self._details_due[chat] += busy.retry_after
            return {}
        except (ApiRejected, ChatMoved):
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
        bool(member["user"].get("is_bot")),
        member["status"] == "creator",
        user.username,
    )
