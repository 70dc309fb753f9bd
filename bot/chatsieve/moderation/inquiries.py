"""Queueing lookups. Judging never waits for one: its answer brings a recheck."""

from chatsieve.botapi.pictures import pictures_in
from chatsieve.botapi.post import Post, Sender
from chatsieve.core import Core
from chatsieve.judging.standing import Standing
from chatsieve.store import evidence, groups, messages, tasks
from chatsieve.store.evidence import Key
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Action
from chatsieve.store.messages import DAY

MOST_WAITING = 20  # For one source, in one group
MOST_PICTURES_WAITING = 50
UNANSWERED_SECONDS = 3600  # Before a lookup that failed is made again
FIRST_MESSAGES = 3


def about_message(
    core: Core,
    group: Group,
    post: Post,
    who: Standing,
    action: Action,
    *,
    with_pictures: bool = True,
) -> None:
    """Whatever could change its fate, or belongs on its card."""
    if action == "delete" or post.voice == "notice":
        return
    if action != "hold":
        about_person(core, group, post.sender, who, in_doubt=action != "leave", date=post.date)
    if not core.sources:
        return
    if (
        with_pictures
        and post.original
        and not (who.trusted or groups.is_staff(core.db, group, post.sender.id))
    ):
        about_pictures(core, group, [post], MOST_PICTURES_WAITING)
    if who.newcomer and action != "hold" and not post.sender.is_channel:
        for source in (each for each in evidence.BAN_LISTS if core.may_ask(group, each)):
            _ask_once(
                core, Key.of_person(group.chat, post.sender.id, source), post.sender, date=post.date
            )
    if core.may_ask(group, "llm") and _needs_an_opinion(core, post, who, action):
        _ask_once(core, Key.of_opinion(post), post.sender, message=post.id, text=post.text)


def about_person(
    core: Core,
    group: Group,
    person: Sender,
    who: Standing,
    *,
    in_doubt: bool,
    **details: object,
) -> None:
    """A newcomer, or someone who may be one. Only under a channel do outsiders write."""
    is_useful = who.newcomer or (who.may_be_outsider and (in_doubt or group.linked_channel))
    if is_useful and not (person.is_channel or groups.is_staff(core.db, group, person.id)):
        key = Key.of_person(group.chat, person.id)
        _ask_once(core, key, person, is_new=who.newcomer, **details)


def about_pictures(
    core: Core, group: Group, posts: list[Post], most_waiting: int = 2 * MOST_PICTURES_WAITING
) -> None:
    """Each message gets a task, for its recheck. A file that is known by then is not read again."""
    for post in posts if core.may_ask(group, "pictures") else ():
        for picture in pictures_in([post]):
            key = Key.of_picture(group.chat, picture)
            is_read = evidence.get(core.db, key, core.now())
            if not is_read and tasks.count_in(core.db, key.source, key.chat) < most_waiting:
                _queue(core, key, post.sender, message=post.id, file=picture.file_id)


def _needs_an_opinion(core: Core, post: Post, who: Standing, action: Action) -> bool:
    db = core.db
    if not (post.text and (who.newcomer or action == "flag")):
        return False
    if (
        action != "flag"
        and messages.count_untrusted(db, post.chat, post.sender.id) > FIRST_MESSAGES
    ):
        return False
    everywhere, here = evidence.count(db, "llm", post.chat, core.now())
    # No group may leave nothing for the others.
    has_had_its_share = here >= core.llm_cap / 2 and len(groups.everywhere(db)) > 1
    return everywhere < core.llm_cap and not has_had_its_share


def _ask_once(core: Core, key: Key, person: Sender, **details: object) -> None:
    is_news = evidence.get(core.db, key, core.now()) is None
    if is_news and tasks.count_in(core.db, key.source, key.chat) < MOST_WAITING:
        seconds = DAY if key.source == "llm" else UNANSWERED_SECONDS  # It counts towards the cap.
        evidence.put(core.db, key, {}, core.now() + seconds)
        _queue(core, key, person, **details)


def _queue(core: Core, key: Key, person: Sender, **details: object) -> None:
    about = {"subject": key.subject, "source": key.source}
    core.queue(key.source, key.chat, None, about=about, person=person._asdict(), **details)
