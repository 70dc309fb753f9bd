"""The message that tells a group which rights the bot lacks."""

from chatsieve.core import Core
from chatsieve.store import groups, tasks
from chatsieve.store.groups import Group

DELAY_SECONDS = 2  # The next update may say that it is a log chat.


def renew(core: Core, group: Group) -> None:
    """It is worded as it leaves, and dropped if nothing is lacking by then."""
    withdraw(core, group)
    tasks.add(core.db, core.now() + DELAY_SECONDS, "warning", group.chat, {})


def withdraw(core: Core, group: Group) -> None:
    if group.warning:
        core.queue("delete", group.chat, message=group.warning)
        groups.update(core.db, group.chat, warning=None)
