"""Queueing lookups. Judging never waits for one: its answer brings a recheck."""

from chatsieve.botapi.post import Sender
from chatsieve.core import Core
from chatsieve.judging.standing import Standing
from chatsieve.store import evidence, groups, tasks
from chatsieve.store.groups import Group

MOST_WAITING = 20  # In one group
UNANSWERED_SECONDS = 3600  # Before a lookup that failed is made again


def ask_if_useful(
    core: Core,
    group: Group,
    person: Sender,
    who: Standing,
    *,
    in_doubt: bool,
    reacted: bool = False,
) -> None:
    """About a newcomer, or someone who may be one. Only under a channel do outsiders write."""
    if not (who.newcomer or (who.may_be_outsider and (in_doubt or group.linked_channel))):
        return
    db, key = core.db, evidence.Key.of_profile(group.chat, person.id)
    if (
        person.is_channel
        or evidence.get(db, key, core.now()) is not None
        or groups.is_staff(db, group, person.id)
    ):
        return
    if tasks.count_in(db, "lookup", group.chat) < MOST_WAITING:
        evidence.put(db, key, {}, core.now() + UNANSWERED_SECONDS)
        core.queue(
            "lookup",
            group.chat,
            source=key.source,
            person=person._asdict(),
            is_new=who.newcomer,
            reacted=reacted,
        )
