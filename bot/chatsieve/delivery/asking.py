"""Making lookups. Each has a deadline, and its failure changes nothing."""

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
DOWNLOAD_TRIES = 3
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

    async def ask(self, task: Task) -> float | None:
        """Store the answer, with a recheck. Returns the seconds to rest, if Telegram wants that."""
        core, key = self._core, Key(task.chat, **task.payload["about"])
        answer, rest = evidence.get(core.db, key, core.now()), None
        try:
            if not answer and self._is_wanted(task, key):
                answer = await self._fetch(task, key)
                core.events[f"lookup {key.source} answered"] += 1
        except (ApiRejected, ApiBusy, TimeoutError, Unanswered, Unreadable) as error:
            log.warning("A lookup (%s) for %d failed: %r", key.source, task.chat, error)
            core.events[f"lookup {key.source} {_cause(error)}"] += 1
            rest = error.retry_after if isinstance(error, ApiBusy) else None
            if isinstance(error, Unreadable):  # It would only cost the same again.
                answer = {"text": ""}
            elif key.source == "pictures" and task.attempts + 1 < DOWNLOAD_TRIES:
                # Telegram also calls a file's id wrong when it cannot fetch it just now.
                with core.db.writing():
                    tasks.postpone(core.db, [task], core.now() + max(rest or 0, 2))
                return rest
        with core.db.writing():
            if tasks.remove(core.db, [task]) and answer:  # Unless they were forgotten meanwhile
                whose = {"person": task.payload["person"]["id"]}
                evidence.put(core.db, key, whose | answer, task.time + KEPT_DAYS[key.source] * DAY)
                updates.add_recheck(core.db, task.id, task.chat, task.payload)
        self._on_answer()
        return rest

    def _is_wanted(self, task: Task, key: Key) -> bool:
        """An admin or the operator may have turned it off since."""
        core = self._core
        is_on = key.source == "profile" or core.may_ask(
            groups.current(core.db, key.chat), key.source
        )
        return is_on and core.now() - task.time < STALE_SECONDS

    async def _fetch(self, task: Task, key: Key) -> Json:
        asked, person = task.payload, task.payload["person"]["id"]
        if key.source == "llm":
            return await self._sources.opinion(asked["text"])
        if key.source in evidence.BAN_LISTS:
            return {"is_listed": await self._sources.is_listed(key.source, person)}
        async with asyncio.timeout(TELEGRAM_SECONDS[key.source]):
            if key.source == "profile":
                return await profile.fetch(self._api, task.chat, person, is_new=asked["is_new"])
            picture = await self._api.download(asked["file"], MOST_BYTES)
        return {"text": await self._sources.read(picture)}


def _cause(error: Exception) -> str:
    if isinstance(error, Unanswered | Unreadable):
        return error.cause
    return {ApiRejected: "refused", ApiBusy: "down"}.get(type(error), "slow")
