"""Fetching evidence. Judging never waits for it, and a lookup's failure changes nothing."""

import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NamedTuple

from chatsieve.core import Core
from chatsieve.incidents.attempts import Attempt
from chatsieve.store import evidence, groups, incidents, messages, tasks, updates
from chatsieve.store.evidence import Key
from chatsieve.store.messages import DAY
from chatsieve.store.tasks import Lane, Task, TaskKind
from chatsieve.telegram.api import ApiBusy, ApiRejected
from chatsieve.telegram.post import Json, Sender

log = logging.getLogger(__name__)

MOST_WAITING = 1_000  # For one source, in one group: a whole raid, or a backlog after an outage
UNANSWERED_SECONDS = 3600  # Before a lookup that failed is made again
GIVES_WAY_SECONDS = 10  # In a backlog, plain spam should go first.


class Unanswered(Exception):
    """Safe to show: the words are ours, and quote no address, key, message or answer."""

    def __init__(self, cause: str, what: str, status: int = 0, *, may_pass: bool = False) -> None:
        super().__init__(what)
        self.cause, self.status, self.may_pass = cause, status, may_pass


class Lookup(NamedTuple):
    source: str
    # Puts each part of the answer into the dict as it comes, so that a failure loses nothing.
    fetch: Callable[[Attempt, Json], Awaitable[None]]
    matters: Callable[[Json], object]  # Whether that answer could change a verdict
    kept_days: int
    at_once: int
    tries: int = 1
    is_optional: bool = True

    def task_kind(self, name: str = "") -> TaskKind:
        """With a name, a further lane for the same source."""
        lane = Lane(name or self.source, self.at_once, patience=None, gives_way=GIVES_WAY_SECONDS)
        return TaskKind(lane.name, lane, partial(_ask, self), names_a_message=True)


def ask_once(
    core: Core, key: Key, person: Sender, *, seconds: float = UNANSWERED_SECONDS, **details: Any
) -> None:
    """Unless it has been asked within these seconds, or answered."""
    is_news = evidence.get(core.db, key, core.now()) is None
    if is_news and tasks.count_in(core.db, key.source, key.chat) < MOST_WAITING:
        evidence.put(core.db, key, {}, core.now() + seconds)
        queue(core, key, person, **details)


def ask_again(core: Core, key: Key, person: Sender, meanwhile: Json, **details: Any) -> None:
    """`meanwhile` serves as the answer until the new one comes."""
    if tasks.count_in(core.db, key.source, key.chat) < MOST_WAITING:
        evidence.put(core.db, key, meanwhile, core.now() + UNANSWERED_SECONDS)
        queue(core, key, person, is_again=True, **details)


def queue(core: Core, key: Key, person: Sender, lane: str = "", **details: Any) -> None:
    about = {"subject": key.subject, "source": key.source}
    core.queue(lane or key.source, key.chat, None, about=about, person=person._asdict(), **details)


async def _ask(lookup: Lookup, attempt: Attempt) -> float:
    """Returns the seconds to rest, if Telegram wants that."""
    core, db, task = attempt.core, attempt.core.db, attempt.task
    key = Key(task.chat, **task.payload["about"])
    answer, rest, may_pass = evidence.get(db, key, core.now()) or {}, 0.0, False
    is_open = task.attempts or task.payload.get("is_again") or not answer
    try:
        if is_open and _is_wanted(core, lookup, task):
            await lookup.fetch(attempt, answer)
            core.events[f"lookup {key.source} answered"] += 1
    except (ApiRejected, ApiBusy, TimeoutError, Unanswered) as error:
        log.warning("A lookup (%s) for %d failed: %r", key.source, task.chat, error)
        core.events[f"lookup {key.source} {_cause(error)}"] += 1
        rest = error.retry_after if isinstance(error, ApiBusy) else 0
        may_pass = (
            error.may_pass if isinstance(error, Unanswered) else not isinstance(error, ApiRejected)
        )
    with db.writing():
        if not tasks.exists(db, task):  # They were forgotten meanwhile.
            return rest
        if answer:
            _store(core, lookup, task, key, answer)
        if may_pass and task.attempts + 1 < lookup.tries:
            tasks.postpone(db, [task], core.now() + (rest or 2 ** (task.attempts + 1)))
        else:
            attempt.finish()
            if may_pass and not lookup.matters(answer):  # So that their next message asks afresh
                evidence.put(db, key, {}, core.now())
    attempt.wake_inbox()
    return rest


def _is_wanted(core: Core, lookup: Lookup, task: Task) -> bool:
    """An admin or the operator may have turned it off since."""
    if not lookup.is_optional:
        return True
    return core.may_ask(groups.current(core.db, task.chat), lookup.source)


def _store(core: Core, lookup: Lookup, task: Task, key: Key, answer: Json) -> None:
    db, asked = core.db, task.payload
    whose = {"person": asked["person"]["id"]}
    evidence.put(db, key, whose | answer, task.time + lookup.kept_days * DAY)
    seen = messages.find(db, task.chat, asked.get("message", 0))
    has_card = seen and incidents.about(db, seen.post)
    if has_card or lookup.matters(answer):
        # The inbox would drop a recheck that reads like an earlier attempt's.
        updates.add_recheck(db, task.id, task.chat, asked | {"attempt": task.attempts})


def _cause(error: Exception) -> str:
    if isinstance(error, Unanswered):
        return error.cause
    return {ApiRejected: "refused", ApiBusy: "down"}.get(type(error), "slow")
