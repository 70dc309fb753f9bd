"""Deleting messages, noting which of them the bot itself removed, and putting those back."""

import asyncio
import logging
from itertools import islice
from typing import Any

from chatsieve.core import Core
from chatsieve.incidents.attempts import Attempt, finishing
from chatsieve.store import incidents, messages, tasks, updates
from chatsieve.store.incident_records import Incident
from chatsieve.store.tasks import ACT, DELETE, SEND, Task, TaskKind
from chatsieve.telegram import media
from chatsieve.telegram.api import Api, ApiRejected
from chatsieve.telegram.text import Text

log = logging.getLogger(__name__)

LOOKUP_SECONDS = 20
CALLS_AT_ONCE = 8  # For one group


async def _delete(attempt: Attempt) -> None:
    """What may have to be put back gets a call of its own, since `deleteMessages` does not say
    whether a message was still there. The rest of the batch stays queued.
    """
    core, api, batch = attempt.core, attempt.api, attempt.batch
    by_message: dict[int, list[Task]] = {}
    for task in batch:
        if task.incident:
            by_message.setdefault(task.payload["message"], []).append(task)
    if not by_message:
        await _clear_away(core, api, batch)
        return
    calls = [_delete_one(core, api, each) for each in islice(by_message.values(), CALLS_AT_ONCE)]
    # Each answer is worth keeping, whatever becomes of the other calls.
    for error in await asyncio.gather(*calls, return_exceptions=True):
        if error:
            raise error


async def _delete_one(core: Core, api: Api, alike: list[Task]) -> None:
    chat, message = alike[0].chat, alike[0].payload["message"]
    failure, was_there = "", True
    try:
        await api.call("deleteMessage", chat_id=chat, message_id=message)
    except ApiRejected as error:
        if error.says("message to delete not found"):
            was_there = False
        else:
            failure = str(error)
            log.warning("Could not delete message %d in %d: %s", message, chat, error)
    for task in alike:
        with finishing(core, task) as incident:
            if incident and not failure:
                _note_gone(core, incident, message, was_there=was_there)
            elif incident and incident.outcome.remove:
                incident.failures["delete"] = failure


def _note_gone(core: Core, incident: Incident, message: int, *, was_there: bool) -> None:
    latest = messages.find(core.db, incident.chat, message)
    is_as_judged = not (latest and incident.is_outdated_by([latest.post]))
    for part in incident.parts:
        if part.post.id == message and part.state == "visible":
            part.state = "gone" if was_there and is_as_judged else "lost"
    if incident.is_gone:
        incident.failures.pop("delete", None)


async def _clear_away(core: Core, api: Api, batch: list[Task]) -> None:
    """Commands and the bot's own notices, up to a hundred in a call."""
    chat, ids = batch[0].chat, sorted({task.payload["message"] for task in batch})
    if len(ids) == 1:
        await _delete_one(core, api, batch)
        return
    try:
        await api.call("deleteMessages", chat_id=chat, message_ids=ids)
    except ApiRejected:  # One message that cannot be deleted fails the whole call.
        await _clear_away(core, api, batch[: len(batch) // 2])
        await _clear_away(core, api, batch[len(batch) // 2 :])
    tasks.remove(core.db, batch)


async def _unreact(attempt: Attempt) -> None:
    failure, person = "", attempt.incident().sender
    whose = {"actor_chat_id" if person.is_channel else "user_id": person.id}
    try:
        await attempt.api.call("deleteAllMessageReactions", chat_id=attempt.task.chat, **whose)
    except ApiRejected as error:
        failure = str(error)
    with finishing(attempt.core, attempt.task) as incident:
        if incident and failure:
            incident.failures["delete"] = failure
        elif incident:
            incident.reactions = "gone"
            incident.failures.pop("delete", None)


def _wait_for_lookups(core: Core, task: Task) -> float | None:
    """A script passes the check sooner than its profile can be read.

    It can also keep the reader busy, so a picture waits however long that takes.
    """
    db, incident, waited = core.db, incidents.get(core.db, task.incident), core.now() - task.time
    if not incident or incident.outcome.ruled_by:
        return None
    if waited > LOOKUP_SECONDS and not media.pictures_in(incident.posts):
        return None
    is_open = tasks.is_looking_up(db, task.chat, incident.sender.id)
    if not (is_open or updates.is_waiting(db, task.chat, "recheck")):
        return None
    tasks.delay(db, incident.id, "repost", core.now() + min(max(1, waited / 4), LOOKUP_SECONDS))
    return 0


async def _repost(attempt: Attempt) -> None:
    db, call, failure = attempt.core.db, attempt.task.payload, ""
    ways = [(call["method"], call["params"])]
    if words := call.get("words"):  # The file may be gone, or the topic closed.
        thread = {"message_thread_id": call["params"].get("message_thread_id")}
        ways += [("sendMessage", Text(words).params() | extra) for extra in (thread, {})]
    sent: Any = []
    for method, params in ways:
        try:
            sent, failure = await attempt.send(method, params), ""
            break
        except ApiRejected as error:
            failure = str(error)
    with finishing(attempt.core, attempt.task) as incident:
        if not incident:
            return
        posted = sent if isinstance(sent, list) else [sent]
        incident.reposts += [message["message_id"] for message in posted]
        if failure:
            tasks.cancel(db, incident.id, "repost")
            incident.failures["repost"] = failure
        elif not tasks.is_pending(db, incident.id, "repost"):
            incident.failures.pop("repost", None)


ROWS = (
    TaskKind("delete", DELETE, _delete, names_a_message=True),
    TaskKind("unreact", ACT, _unreact),
    TaskKind("repost", SEND, _repost, _wait_for_lookups),
)
