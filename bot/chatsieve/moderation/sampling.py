"""Setting a group's flag and hold cut-offs from the scores of its live messages."""

from chatsieve.botapi.post import Post
from chatsieve.core import Core
from chatsieve.store import groups, samples
from chatsieve.store.groups import Group
from chatsieve_model import Result
from chatsieve_model.engine import traffic

RENEWED_EVERY = 100
LATER_ONE_IN = 10  # Once the window is full, so that a busy group does not pay for every message


def note(core: Core, group: Group, post: Post, result: Result) -> None:
    if group.sampled >= traffic.WINDOW and post.id % LATER_ONE_IN:
        return
    db, chat = core.db, group.chat
    if result.copy_of or result.repeat or (cutoff := core.engine.cutoff_to_check(chat)) is None:
        return
    number = samples.add(db, chat, post.sender.id, core.now(), result.score - cutoff)
    if number % RENEWED_EVERY == 0:
        samples.drop_up_to(db, chat, number - traffic.WINDOW)
        renew(core, chat)


def renew(core: Core, chat: int) -> None:
    leeway = traffic.leeway(samples.of_the_blameless(core.db, chat))
    groups.update(core.db, chat, leeway=round(leeway, 2), sampled=samples.count(core.db, chat))
