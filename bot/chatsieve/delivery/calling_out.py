"""The one notice in a topic or thread that leads authors to their check, or their appeal."""

from collections.abc import Awaitable, Callable
from typing import Any

from chatsieve.admin import own_case
from chatsieve.botapi import keyboards
from chatsieve.botapi.api import ApiRejected
from chatsieve.botapi.post import Json
from chatsieve.core import Core
from chatsieve.moderation import threads
from chatsieve.store import callouts, incidents, tasks
from chatsieve.store.callouts import Callout
from chatsieve.store.incidents import Incident
from chatsieve.store.tasks import Task

STANDS_SECONDS = 180
GAP_SECONDS = 20  # Only a new message pings, so later authors get a fresh notice, but not at once.
MOST_PINGED = 20
MOST_SERVED = 1_000

Send = Callable[[Task, str, Json], Awaitable[Any]]


def _thread(core: Core, incident: Incident) -> int:
    place = threads.beside(core.db, incident.post)
    return int(
        place.get("message_thread_id") or place.get("reply_parameters", {}).get("message_id", 0)
    )


def put_off(core: Core, task: Task) -> bool:
    """Drop it if its author has been pinged already, or delay it. Returns whether it did either."""
    db, now = core.db, core.now()
    if not (incident := incidents.get(db, task.incident)):
        return False
    last = callouts.latest(db, task.chat, _thread(core, incident), now - STANDS_SECONDS)
    with db.writing():
        if last and incident.sender.id in last.people:
            tasks.remove(db, [task])
        elif last and now < last.time + GAP_SECONDS:
            tasks.delay_alike(db, task, last.time + GAP_SECONDS)
        else:
            return False
    return True


async def call_out(core: Core, send: Send, bot: str, task: Task, incident: Incident) -> None:
    db, thread = core.db, _thread(core, incident)
    waiting = (
        (each, incidents.get(db, each.incident)) for each in tasks.alike(db, task, MOST_SERVED)
    )
    served = [
        (each, about.sender.id)
        for each, about in waiting
        if about and _thread(core, about) == thread
    ]
    first = list(dict.fromkeys(person for _, person in served))[:MOST_PINGED]
    served = [(each, person) for each, person in served if person in first]
    last = callouts.latest(db, task.chat, thread, core.now() - STANDS_SECONDS)
    people = list(dict.fromkeys(first + (last.people if last else [])))[:MOST_PINGED]
    text, rows = own_case.callout(people, bot, task.chat)
    params = text.params() | keyboards.markup(rows) | threads.beside(db, incident.post)
    done = [task, *(each for each, _ in served)]
    try:
        message = (await send(task, "sendMessage", params))["message_id"]
    except ApiRejected:
        with db.writing():
            tasks.remove(db, done)
        raise
    with db.writing():
        tasks.remove(db, done)
        callouts.save(db, task.chat, thread, Callout(message, core.now(), people))
        tasks.add(db, core.now() + STANDS_SECONDS, "delete", task.chat, {"message": message})
        if last:
            core.queue("delete", task.chat, message=last.message)
