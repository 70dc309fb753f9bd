"""Whom the bot serves: which groups, and how much one person in private."""

import json
import logging
from collections import Counter, deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from chatsieve.core import Core
from chatsieve.dialog.staff import Admins
from chatsieve.features.rules import rulebook
from chatsieve.incidents.attempts import Attempt
from chatsieve.store import groups, members, tasks, updates
from chatsieve.store.groups import Group
from chatsieve.store.tasks import SEND, TaskKind
from chatsieve.telegram.api import ApiRejected, ChatMoved
from chatsieve.telegram.post import PLACEHOLDERS, Json
from chatsieve.telegram.statuses import adder_of, is_removal
from chatsieve.telegram.text import Text
from chatsieve.wording import command_words, languages

log = logging.getLogger(__name__)

HOW_TO_ALLOW = (
    "Left the group %d, which is not served. To allow it, list it with your other groups in "
    "CHATSIEVE_CHATS, or set that to 'any'. With no list, any admin of a served group can add the "
    "bot."
)
MOST_REMEMBERED = 1_000
MOST_READ_AHEAD = 10

PERIOD_SECONDS = 300
MOST_IN_A_PERIOD = 20
MOST_WAITING_FOR_AN_ADMIN = 100  # As many messages as Telegram forwards at once


class Admission:
    def __init__(self, core: Core, admins: Admins, listed: Collection[int]) -> None:
        """With none `listed`, the first group is served, and its admins may bring others."""
        self._core = core
        self._db = core.db
        self._admins = admins
        self._listed = listed
        # Nothing is stored of a group while its first update waits for the list of admins.
        self._entering: set[int] = set()
        self._turned_away: deque[int] = deque(maxlen=MOST_REMEMBERED)

    def admits(self, event: Json, received: float, bot: int) -> bool:
        """Whether the event's group is served. If not, the bot says so there, and leaves.

        Raises AdminListNeeded.
        """
        db, chat = self._db, event["chat"]["id"]
        if self._is_allowed(chat):
            self._entering.discard(chat)
            return True
        if is_removal(event, bot) or "migrate_to_chat_id" in event:
            tasks.drop_messages_to(db, chat)
            groups.dismiss(db, chat)
            return False
        adder, is_leaving = adder_of(event, bot), tasks.is_waiting(db, chat, "farewell")
        if not adder and (is_leaving or chat in self._turned_away):
            return False
        if self._may_enter(event, adder or self._adder_before_upgrade(event, bot), received):
            self._entering.add(chat)
            if is_leaving:
                tasks.drop_messages_to(db, chat)
            return True
        groups.dismiss(db, chat)
        if not is_leaving:
            self._turn_away(chat, adder or {})
        return False

    def _is_allowed(self, chat: int) -> bool:
        if chat in self._listed:
            return True
        if not (group := groups.find(self._db, chat)):
            return False
        if self._listed:
            return group.chat in self._as_they_are_now(self._listed)
        return groups.was_served(self._db, group)

    def _as_they_are_now(self, chats: Collection[int]) -> set[int]:
        return {groups.current(self._db, chat).chat for chat in chats}

    def _adder_before_upgrade(self, event: Json, bot: int) -> Json | None:
        """Giving the bot its rights can upgrade a group, and the new chat may be handled first."""
        earlier_id = event.get("migrate_from_chat_id", 0)
        for row in updates.waiting(self._db, earlier_id, 0, MOST_READ_AHEAD):
            if adder := adder_of(json.loads(row.body).get("my_chat_member", {}), bot):
                return adder
        return None

    def _may_enter(self, event: Json, adder: Json | None, received: float) -> bool:
        db, chat = self._db, event["chat"]["id"]
        earlier_id = event.get("migrate_from_chat_id", chat)
        if self._is_allowed(earlier_id):
            return True
        if not self._listed:
            self._entering &= updates.chats_waiting(db).keys()
            if (
                not (self._entering or groups.serves_any(db))
                or {chat, earlier_id} & self._as_they_are_now(self._entering)
                or self._was_imported(earlier_id)
                or self._is_vouched_for(event, adder, received)
            ):
                return True
        if Group(chat).is_basic:
            return False
        for group in groups.everywhere(db):
            if group.is_basic and self._is_allowed(group.chat):  # It may just have become this one.
                self._admins.require(group.chat, since=received)
        return False

    def _was_imported(self, chat: int) -> bool:
        """Only the operator can have given anything to a group that was never served."""
        return bool(
            self._core.engine.size(chat)
            or rulebook.in_force(self._db, Group(chat))
            or members.trusted(self._db, chat)
        )

    def _is_vouched_for(self, event: Json, adder: Json | None, received: float) -> bool:
        db, chat = self._db, event["chat"]["id"]
        for other in updates.chats_waiting(db):  # Their news may make someone an admin.
            is_changing = self._is_allowed(other) and updates.is_waiting(db, other, "chat_member")
            if is_changing or other in self._entering:
                self._admins.require(other, since=received)
                self._admins.require(groups.current(db, other).chat, since=received)
        if adder and adder["id"] not in PLACEHOLDERS:
            return self._is_our_admin(adder["id"], received)
        if "migrate_from_chat_id" in event or not self._admins.require(chat, since=received):
            return False
        people = [each for each in groups.admins(db, chat) if not each.is_bot]
        if not adder:  # The bot was there before this database, or the news of it has expired.
            return any(self._is_our_admin(each.id, received) for each in people)
        # Anyone can make one of our admins an anonymous admin of theirs, but not its owner.
        return any(self._is_our_admin(each.id, received) for each in people if each.is_owner)

    def _is_our_admin(self, person: int, received: float) -> bool:
        db, entering = self._db, self._as_they_are_now(self._entering)
        for group in groups.administered_by(db, person):
            is_served = group.chat in entering or groups.was_served(db, group)
            is_known = is_served and self._admins.require(group.chat, since=received)
            if is_known and groups.admin(db, group.chat, person):
                return True
        # Or whoever tried the bot in one group, and removed it, could take it to no other.
        is_idle = not any(groups.was_served(db, each) for each in groups.everywhere(db))
        return is_idle and groups.has_left_one_of(db, person)

    def _turn_away(self, chat: int, adder: Json) -> None:
        self._turned_away.append(chat)
        tasks.drop_messages_to(self._db, chat)
        with languages.speaking(languages.closest(adder.get("language_code", ""))):
            params = Text(command_words.PRIVATE()).params()
        self._core.queue("farewell", chat, params=params)


async def _leave(attempt: Attempt) -> None:
    """A supergroup that the chat has just become is turned away on its own news."""
    chat = attempt.task.chat
    with suppress(ApiRejected, ChatMoved):
        with suppress(ApiRejected):  # It may have no right to write there.
            await attempt.send("sendMessage", attempt.task.payload["params"])
        if tasks.exists(attempt.core.db, attempt.task):  # Or it has been let in meanwhile.
            await attempt.api.call("leaveChat", chat_id=chat)
            log.warning(HOW_TO_ALLOW, chat)
    attempt.finish()


class ReplyCap:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._period = 0
        self._counts: Counter[int] = Counter()

    @contextmanager
    def applied_to(self, chat: int) -> Iterator[None]:
        """Drop the replies that the body queues beyond a private chat's cap. Its deeds stand."""
        db = self._core.db
        last_task = tasks.newest(db)
        yield
        if (
            chat > 0
            and (added := tasks.count_replies(db, chat, last_task))
            and self._is_over(chat, added)
        ):
            tasks.drop_replies(db, chat, last_task)

    def _is_over(self, person: int, added: int) -> bool:
        db = self._core.db
        if groups.administered_by(db, person):
            return tasks.count_replies(db, person) > MOST_WAITING_FOR_AN_ADMIN
        if (period := int(self._core.now() // PERIOD_SECONDS)) != self._period:
            self._period, self._counts = period, Counter()
        self._counts[person] += added
        return self._counts[person] > MOST_IN_A_PERIOD


ROWS = (TaskKind("farewell", SEND, _leave),)
