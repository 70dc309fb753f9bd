"""Work on any number of items: the first at once, and the rest as tasks, a short step at a time.

Whatever is costly adds to `Store.effort`, so loops within loops share one allowance. Anything may
happen between two steps, so each item is checked afresh when its turn comes.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf
from typing import Any, NamedTuple, TypeVar

from chatsieve.core import Core
from chatsieve.store import history, tasks
from chatsieve.store.tasks import STEPS, Task, TaskKind
from chatsieve_model.engine import chunks

ALLOWANCE = 50  # Of effort, in one step
EFFORT_OF_A_LOOK = 0.1  # At an item that may need nothing
ITEMS_PER_TASK = 200
LONGEST_WAIT_SECONDS = 10

T = TypeVar("T")


class Chore(NamedTuple):
    name: str
    # Given the stored task, and as many of its items as this step has room for
    resume: Callable[[Core, Task, Iterator[Any]], None]
    at_once: int = 1  # Items that are done even if the allowance is spent
    # Its history joins that of the action which left it, and undoing that action drops it.
    is_an_admins: bool = False


def is_spent(core: Core) -> bool:
    return core.db.effort >= ALLOWANCE


def portion(
    core: Core,
    chore: Chore,
    chat: int,
    items: Sequence[T],
    incident: int | None = None,
    **about: Any,
) -> Iterator[T]:
    """Yields the items that there is room for, and then stores the rest. Read it to its end."""
    for at, item in enumerate(items):
        if at >= chore.at_once and is_spent(core):
            for chunk in chunks(items[at:], ITEMS_PER_TASK):
                put_off(core, chore, chat, incident, items=chunk, **about)
            return
        core.db.effort += EFFORT_OF_A_LOOK
        yield item


def put_off(core: Core, chore: Chore, chat: int, incident: int | None = None, **about: Any) -> None:
    """A group's steps are taken in the order in which they were put off."""
    core.queue("step", chat, incident, chore=chore.name, **about)
    if chore.is_an_admins:
        core.db.unfinished.append(tasks.newest(core.db))


def waiting(core: Core, chore: Chore, chat: int) -> list[Task]:
    found = tasks.waiting_in(core.db, STEPS.name, chat)
    return [task for task in found if task.payload["chore"] == chore.name]


def _resumed(core: Core, task: Task) -> Iterator[Any]:
    left = deque(task.payload["items"])
    while left and not is_spent(core):
        core.db.effort += EFFORT_OF_A_LOOK
        yield left.popleft()
    if left:
        tasks.put_back(core.db, task._replace(payload=task.payload | {"items": list(left)}))


def step(core: Core, chat: int) -> None:
    """The task is read under the lock, since another process may be taking steps too."""
    db = core.db
    with db.writing():
        for task in tasks.due(db, STEPS.name, chat, inf, 1):
            tasks.remove(db, [task])
            (chore,) = (each for each in core.rows(Chore) if each.name == task.payload["chore"])
            with history.one_action(db, task.payload.get("entry")):
                chore.resume(core, task, _resumed(core, task))


async def _take_a_turn(core: Core, chat: int) -> None:
    """All groups' steps together leave half of the time to everything else."""
    async with core.stepping:
        started = time.monotonic()
        try:
            step(core, chat)
        except Exception:
            core.engine.clear_caches()
            raise
        await asyncio.sleep(time.monotonic() - started)


async def catch_up(core: Core, chores: Iterable[Chore], chats: Iterable[int]) -> None:
    """For a page that is about to show the result. No bot need be running."""
    deadline, chores = time.monotonic() + LONGEST_WAIT_SECONDS, list(chores)
    for chat in chats:
        while time.monotonic() < deadline and any(waiting(core, each, chat) for each in chores):
            await _take_a_turn(core, chat)


ROWS = (TaskKind("step", STEPS, lambda attempt: _take_a_turn(attempt.core, attempt.task.chat)),)
