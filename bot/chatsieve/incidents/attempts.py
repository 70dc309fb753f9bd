"""What the outbox hands to the code that does a task, and the two plainest kinds of task."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from chatsieve.core import Core
from chatsieve.incidents import follow_up
from chatsieve.store import incidents, tasks
from chatsieve.store.incident_records import Incident
from chatsieve.store.tasks import ACT, SEND, Task, TaskKind
from chatsieve.telegram.api import Api, ApiRejected
from chatsieve.telegram.post import Json


class Attempt(NamedTuple):
    core: Core
    api: Api
    batch: list[Task]  # Several only in a lane that takes batches
    # A call to the task's chat. If the task has to be tried again, no message goes out twice.
    send: Callable[[str, Json], Awaitable[Any]]
    wake_inbox: Callable[[], None]

    @property
    def task(self) -> Task:
        return self.batch[0]

    def incident(self) -> Incident:
        """The task's, as it is now. A task goes when its incident does."""
        if not (incident := incidents.get(self.core.db, self.task.incident)):
            raise LookupError("the task has no incident")
        return incident

    def finish(self, *others: Task) -> None:
        with self.core.db.writing():
            tasks.remove(self.core.db, [self.task, *others])

    async def say(self, params: Json, seconds: int = 0, method: str = "sendMessage") -> None:
        """Send and finish. The message is deleted again after `seconds`, if given."""
        sent = await self.send(method, params)
        with self.core.db.writing():
            self.finish()
            if seconds:
                self.core.queue("delete", self.task.chat, delay=seconds, message=sent["message_id"])

    async def edit(self, message: int, params: Json) -> None:
        method = "editMessageCaption" if "caption" in params else "editMessageText"
        with suppress(ApiRejected):  # Unchanged, or deleted by an admin
            await self.send(method, params | {"message_id": message})


@contextmanager
def finishing(core: Core, task: Task) -> Iterator[Incident | None]:
    """Give the task's incident for the body to amend, then follow it up, in one transaction.

    It is read afresh, since an admin may have ruled while the call was on its way.
    """
    with core.db.writing():
        tasks.remove(core.db, [task])
        incident = incidents.get(core.db, task.incident)
        yield incident
        if incident:
            follow_up.queue_remaining(core, incident)


async def _say(attempt: Attempt) -> None:
    call = attempt.task.payload
    await attempt.say(call["params"], call.get("seconds", 0), call["method"])


async def _call(attempt: Attempt) -> None:
    await attempt.api.call(attempt.task.payload["method"], **attempt.task.payload["params"])
    attempt.finish()


ROWS = (TaskKind("say", SEND, _say), TaskKind("call", ACT, _call, names_a_message=True))
