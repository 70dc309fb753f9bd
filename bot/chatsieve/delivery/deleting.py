"""Deleting messages, up to a hundred in a call."""

import logging

from chatsieve.botapi.api import Api, ApiRejected
from chatsieve.core import Core
from chatsieve.delivery.finishing import finishing
from chatsieve.store import incidents
from chatsieve.store.tasks import Task

log = logging.getLogger(__name__)


async def delete(core: Core, api: Api, batch: list[Task]) -> None:
    chat, ids = batch[0].chat, sorted({task.payload["message"] for task in batch})
    failure = ""
    try:
        if len(ids) == 1:
            await api.call("deleteMessage", chat_id=chat, message_id=ids[0])
        else:
            await api.call("deleteMessages", chat_id=chat, message_ids=ids)
    except ApiRejected as error:
        if len(ids) > 1:  # One message that cannot be deleted fails the whole call.
            await delete(core, api, batch[: len(batch) // 2])
            await delete(core, api, batch[len(batch) // 2 :])
            return
        if not error.says("message to delete not found"):
            failure = str(error)
            log.warning("Could not delete message %d in %d: %s", ids[0], chat, error)
    with core.db.writing():
        for task in batch:
            with finishing(core, task) as incident:
                if incident and failure and incident.outcome.remove:
                    incident.failures["delete"] = failure
                elif incident and not failure:
                    for part in incident.parts:
                        if part.post.id == task.payload["message"] and part.state == "standing":
                            part.state = "gone"
                    if incident.is_gone:
                        incident.failures.pop("delete", None)


async def unreact(core: Core, api: Api, task: Task) -> None:
    failure = ""
    if before := incidents.get(core.db, task.incident):
        try:
            await api.call("deleteAllMessageReactions", chat_id=task.chat, user_id=before.sender.id)
        except ApiRejected as error:
            failure = str(error)
    with finishing(core, task) as incident:
        if incident and failure:
            incident.failures["delete"] = failure
        elif incident:
            incident.parts[0].state = "gone"
            incident.failures.pop("delete", None)
