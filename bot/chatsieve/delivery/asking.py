"""Making lookups. Each has a deadline. Telegram is asked again after a passing failure."""

import asyncio
import logging
from collections.abc import Callable

from chatsieve.botapi.api import Api, ApiBusy, ApiRejected
from chatsieve.botapi.post import Json
from chatsieve.core import Core
from chatsieve.lookups import profile
from chatsieve.lookups.outside import Unanswered
from chatsieve.lookups.pictures import MOST_BYTES, Unreadable
from chatsieve.lookups.sources import Sources
from chatsieve.store import evidence, groups, tasks, updates
from chatsieve.store.evidence import Key
from chatsieve.store.messages import DAY
from chatsieve.store.tasks import Task

log = logging.getLogger(__name__)

TELEGRAM_SECONDS = {"profile": 10, "pictures": 30}
STALE_SECONDS = 600  # Too long after the message for its answer to be of use
TRIES = {"profile": 8, "pictures": 3}
# The daily cap counts the opinions that are kept.
KEPT_DAYS = {"profile": 1, "pictures": 2, "cas": 30, "lols": 30, "llm": 1}


class Asking:
    def __init__(
        self, core: Core, api: Api, sources: Sources, on_answer: Callable[[], None]
    ) -> None:
        self._core = core
        self._api = api
        self._sources = sources
        self._on_answer = on_answer

    async def ask(self, task: Task) -> float:
        """Store the answer, with a recheck. Returns the seconds to rest, if Telegram wants that."""
        core, key = self._core, Key(task.chat, **task.payload["about"])
        answer, rest = evidence.get(core.db, key, core.now()) or {}, 0.0
        is_unfinished = key.source == "profile" and task.attempts > 0
        try:
            if (is_unfinished or not answer) and self._is_wanted(task, key):
                await self._fetch(task, key, answer)
                core.events[f"lookup {key.source} answered"] += 1
        except (ApiRejected, ApiBusy, TimeoutError, Unanswered, Unreadable) as error:
            log.warning("A lookup (%s) for %d failed: %r", key.source, task.chat, error)
            core.events[f"lookup {key.source} {_cause(error)}"] += 1
            rest = error.retry_after if isinstance(error, ApiBusy) else 0
            if isinstance(error, Unreadable):  # It would only cost the same again.
                answer = {"text": ""}
            elif _may_pass(error, key) and task.attempts + 1 < TRIES[key.source]:
                self._try_later(task, key, answer, rest)
                return rest
            elif _may_pass(error, key) and not answer.get("texts"):
                with core.db.writing():  # So that their next message asks afresh
                    if tasks.remove(core.db, [task]):
                        evidence.put(core.db, key, {}, core.now())
                return rest
        with core.db.writing():
            if tasks.remove(core.db, [task]):  # Unless they were forgotten meanwhile
                self._store(task, key, answer)
        self._on_answer()
        return rest

    def _try_later(self, task: Task, key: Key, so_far: Json, rest: float) -> None:
        db, now = self._core.db, self._core.now()
        with db.writing():
            if tasks.has(db, task.kind, task.chat, task.payload):
                self._store(task, key, so_far)
            tasks.postpone(db, [task], now + (rest or 2 ** (task.attempts + 1)))
        self._on_answer()

    def _store(self, task: Task, key: Key, answer: Json) -> None:
        if answer:
            db, whose = self._core.db, {"person": task.payload["person"]["id"]}
            evidence.put(db, key, whose | answer, task.time + KEPT_DAYS[key.source] * DAY)
            # The inbox would drop a recheck that reads like an earlier attempt's.
            updates.add_recheck(db, task.id, task.chat, task.payload | {"attempt": task.attempts})

    def _is_wanted(self, task: Task, key: Key) -> bool:
        """An admin or the operator may have turned it off since."""
        if key.source == "profile":  # However late, it also serves their next messages.
            return True
        core = self._core
        is_on = core.may_ask(groups.current(core.db, key.chat), key.source)
        return is_on and core.now() - task.time < STALE_SECONDS

    async def _fetch(self, task: Task, key: Key, answer: Json) -> None:
        """Into `answer`, which keeps whatever came before a failure."""
        asked, person = task.payload, task.payload["person"]["id"]
        if key.source == "llm":
            answer |= await self._sources.opinion(asked["text"])
        elif key.source in evidence.BAN_LISTS:
            answer["is_listed"] = await self._sources.is_listed(key.source, person)
        elif key.source == "profile":
            async with asyncio.timeout(TELEGRAM_SECONDS["profile"]):
                await profile.fetch(self._api, task.chat, person, answer, is_new=asked["is_new"])
        else:
            async with asyncio.timeout(TELEGRAM_SECONDS["pictures"]):
                picture = await self._api.download(asked["file"], MOST_BYTES)
            answer["text"] = await self._sources.read(picture)


def _may_pass(error: Exception, key: Key) -> bool:
    """Telegram also calls a file's id wrong when it cannot fetch it just now."""
    return key.source == "pictures" or isinstance(error, ApiBusy | TimeoutError)


def _cause(error: Exception) -> str:
    if isinstance(error, Unanswered | Unreadable):
        return error.cause
    return {ApiRejected: "refused", ApiBusy: "down"}.get(type(error), "slow")
