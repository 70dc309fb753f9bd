"""Making lookups. Each has a deadline and one try, and its failure changes nothing."""

import asyncio
import logging

from chatsieve.botapi.api import Api, ApiBusy, ApiRejected
from chatsieve.core import Core
from chatsieve.lookups import profile
from chatsieve.store import evidence, tasks, updates
from chatsieve.store.messages import DAY
from chatsieve.store.tasks import Task

log = logging.getLogger(__name__)

ANSWER_SECONDS = 10
STALE_SECONDS = 600  # Too long after the message for its answer to be of use
KEPT_SECONDS = DAY


async def ask(core: Core, api: Api, task: Task) -> float | None:
    """Store the answer, with a recheck. Returns the seconds to rest, if Telegram asks for that."""
    asked, answer, rest = task.payload, None, None
    person = asked["person"]["id"]
    try:
        if core.now() - task.time < STALE_SECONDS:
            async with asyncio.timeout(ANSWER_SECONDS):
                answer = await profile.fetch(api, task.chat, person, is_new=asked["is_new"])
    except (ApiRejected, ApiBusy, TimeoutError) as error:
        log.warning("A lookup of %d in %d failed: %r", person, task.chat, error)
        core.events["lookup_failed"] += 1
        rest = error.retry_after if isinstance(error, ApiBusy) else None
    with core.db.writing():
        if tasks.remove(core.db, [task]) and answer:  # Unless they were forgotten meanwhile
            key = evidence.Key.of_profile(task.chat, person)
            evidence.put(core.db, key, answer, core.now() + KEPT_SECONDS)
            updates.add_recheck(core.db, task.id, task.chat, asked)
    return rest
