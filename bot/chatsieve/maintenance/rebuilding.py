"""Rebuilding outdated counts after an upgrade, while the bot goes on filtering."""

import asyncio
import logging
from collections.abc import Generator
from contextlib import closing
from math import inf

from chatsieve.core import Core
from chatsieve.jobs import REST_SECONDS
from chatsieve.store import messages
from chatsieve.store.messages import DAY

log = logging.getLogger(__name__)

BUSY_DAYS = 7
LINES_LOGGED = 20


async def in_background(core: Core) -> None:
    with closing(steps(core)) as remaining:  # It holds a lock.
        for seconds in remaining:
            await asyncio.sleep(seconds + REST_SECONDS)


def steps(core: Core) -> Generator[float, None, None]:
    """Yields the seconds to pause. A group that is done stays done, whatever happens later."""
    if not (outdated := core.engine.outdated()):
        return
    traffic = messages.counted_since(core.db, core.now() - BUSY_DAYS * DAY)
    outdated.sort(key=lambda group: -traffic.get(group, 0) if group else -inf)
    log.info("Rebuilding the counts of %d groups in the background", len(outdated))
    for done, group in enumerate(outdated, 1):
        yield from core.engine.rebuilding(group)
        yield from (0 for _ in core.engine.calibrating(group))
        if done == len(outdated) or done % (len(outdated) // LINES_LOGGED + 1) == 0:
            log.info("Rebuilt the counts of %d of %d groups", done, len(outdated))
