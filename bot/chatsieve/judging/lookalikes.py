"""The recent messages that are copies of confirmed spam, and should go with it."""

from collections.abc import Iterator
from functools import cache, lru_cache

from chatsieve.botapi.pictures import pictures_in
from chatsieve.botapi.post import Post
from chatsieve.core import Core
from chatsieve.store import evidence, groups, members, messages
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Incident
from chatsieve_model.engine import Fingerprint
from chatsieve_model.records import Likeness, Message

MOST_PICTURES = 200
MOST_CHARACTERS = 150_000  # Read for one label, of pictures and again of messages
LEAST_CHARACTERS = 50_000  # In each group, where linked ones share that
LONGEST_REMEMBERED = 300

_remembered = lru_cache(maxsize=1_500)(Fingerprint.of)  # One /spam is often followed by another.


def of(core: Core, incident: Incident, group: Group) -> Iterator[Post]:
    """In its own group, or in a linked one."""
    db, spam = core.db, incident.post
    for post, likeness in _alike(core, group, incident.message).values():
        # Spammers warm up by copying members, so a trusted member's earlier one is the original.
        may_be_their_own = (post.date, post.id) < (spam.date, spam.id) or likeness == "file"
        is_spared = may_be_their_own and members.trusts(db, group, post.sender.id)
        if not (is_spared or groups.is_staff(db, group, post.sender.id)):
            yield post


def _alike(core: Core, group: Group, spam: Message) -> dict[int, tuple[Post, Likeness]]:
    parts, budget = list(map(Fingerprint.of, spam.parts)), group.budget(core.budget)
    share = max(MOST_CHARACTERS // (1 + len(groups.linked(core.db, group))), LEAST_CHARACTERS)
    characters, paid_for = share, {part.text for part in spam.parts}

    def affordable(message: Message) -> Likeness | None:
        nonlocal characters
        if message.text not in paid_for:
            if characters < 0:
                return None
            paid_for.add(message.text)
            characters -= len(message.text)
        return likeness(message)

    @cache
    def likeness(message: Message) -> Likeness | None:
        mine = (_remembered if len(message.text) <= LONGEST_REMEMBERED else Fingerprint.of)(message)
        if not any(mine.repeats(part, "spam") for part in parts):
            return None
        repeat = core.engine.repeat(message, spam, group.chat, budget)
        return repeat.likeness if repeat and repeat.likeness != "commonplace" else None

    read = evidence.pictures_read(core.db, group.chat, MOST_PICTURES)
    showing_it = [name for name, text in read.items() if affordable(Message(text))]
    characters = share
    files, found = [*parts[0].files, *showing_it], {}
    for size in {len(part.text) for part in spam.parts}:
        near = messages.resembling(core.db, group.chat, size, files)
        for post in sorted(near, key=lambda post: (abs(len(post.text) - size), -post.id)):
            shows_it = any(
                not each.is_stock and each.name in showing_it for each in pictures_in([post])
            )
            shows_it = shows_it or not parts[0].files.isdisjoint(post.extra)
            if alike := affordable(post.message) or ("file" if shows_it else None):
                found[post.id] = (post, alike)
    return dict(sorted(found.items()))
