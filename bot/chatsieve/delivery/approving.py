"""Approving a request to join, and telling its sender if Telegram will not have that."""

import logging

from chatsieve.admin import cards
from chatsieve.botapi.api import Api, ApiRejected
from chatsieve.botapi.text import fill
from chatsieve.core import Core
from chatsieve.store import groups, tasks
from chatsieve.store.tasks import Task
from chatsieve.wording import member_words

log = logging.getLogger(__name__)


async def approve(core: Core, api: Api, task: Task) -> None:
    person, is_in = task.payload["person"], True
    try:
        await api.call("approveChatJoinRequest", chat_id=task.chat, user_id=person)
    except ApiRejected as error:
        log.warning("Could not approve %d in %d: %s", person, task.chat, error)
        is_in = error.says("user_already_participant")
    with core.db.writing():
        if tasks.remove(core.db, [task]) and not is_in:
            title = cards.title(groups.current(core.db, task.chat))
            core.tell(person, lambda: fill(member_words.LEFT_TO_ADMINS, group=title).params())
