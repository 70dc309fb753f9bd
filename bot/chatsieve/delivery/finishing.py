"""Recording that a task is done."""

from collections.abc import Iterator
from contextlib import contextmanager

from chatsieve.core import Core
from chatsieve.moderation import steps
from chatsieve.store import incidents, tasks
from chatsieve.store.incidents import Incident
from chatsieve.store.tasks import Task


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
            steps.queue_remaining(core, incident)
