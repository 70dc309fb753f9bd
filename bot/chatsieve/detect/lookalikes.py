"""Which recent messages are copies of confirmed spam, and who posted it before the spammer."""

from functools import cache, lru_cache
from typing import NamedTuple

from chatsieve.core import Core
from chatsieve.detect.detection import Context
from chatsieve.store import evidence, groups, incidents, members, messages
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import Incident
from chatsieve.telegram.media import pictures_in
from chatsieve.telegram.post import Post
from chatsieve_model.engine import Fingerprint
from chatsieve_model.records import Likeness, Message, Repeat

MOST_PICTURES = 200
MOST_CHARACTERS = 150_000  # Read for one label, of pictures and again of messages
LEAST_CHARACTERS = 50_000  # In each group, where a family shares that
CHARACTERS_PER_EFFORT, POSTS_PER_EFFORT = 1_500, 30
LONGEST_REMEMBERED = 300
RAID_GAP_SECONDS = 1200  # Accounts that post the same within this time belong together.

_remembered = lru_cache(maxsize=1_500)(Fingerprint.of)  # One /spam is often followed by another.
PAIRS_KEPT = 2  # Of a long text's words, by which it is known again when it is reworded
WORDS_FOR_PAIRS = 8
SUBSTANTIAL_WORDS = 5
MESSAGES_TO_BE_KNOWN = 3


class Found(NamedTuple):
    copies: list[Post]
    originals: list[tuple[Post, Likeness]]


def of(core: Core, incident: Incident, where: list[Group]) -> Found:
    """Spammers copy members, so not every message like theirs is a copy."""
    db, spam = core.db, incident.post
    alike = [
        (post, likeness, group)
        for group in where
        for post, likeness in _alike(core, group, incident.message).values()
        if not groups.is_staff(db, group, post.sender.id)
    ]
    author = _author(core, spam, [post for post, _, _ in alike]) if alike else None
    found = Found([], [])
    for post, likeness, group in alike:
        may_be_their_own = not spam or _order(post) < _order(spam) or likeness == "file"
        is_trusted = members.trusts(db, group, post.sender.id)
        if post.sender.id == author or (may_be_their_own and is_trusted):
            found.originals.append((post, likeness))
        else:
            found.copies.append(post)
    return found


def _order(post: Post) -> tuple[int, int]:
    return post.worded, post.id


def _author(core: Core, spam: Post | None, alike: list[Post]) -> int | None:
    """Whoever posted it first, unless that looks like an earlier account of the same raid."""
    db = core.db
    first, *later = sorted([spam, *alike] if spam else alike, key=_order)
    sender, earlier = first.sender.id, incidents.about(db, first)
    if (spam and sender == spam.sender.id) or incidents.has_spammed(db, first.chat, sender):
        return None
    if _is_established(core, first, alike):
        return sender
    if not spam or (earlier and earlier.outcome.remove):
        return None  # A pasted text has no date to be earlier than.
    second = next(post for post in later if post.sender.id != sender)
    return sender if second.worded - first.worded > RAID_GAP_SECONDS else None


def _is_established(core: Core, post: Post, alike: list[Post]) -> bool:
    """By more than a raider's warming up."""
    member = members.get(core.db, post.chat, post.sender.id)
    if member.joined:
        return member.messages >= MESSAGES_TO_BE_KNOWN
    return bool(member.messages) or any(
        each.id < post.id and each not in alike and len(each.text.split()) >= SUBSTANTIAL_WORDS
        for each in messages.sent_by(core.db, post.chat, post.sender.id)
    )


def keys(message: Message) -> list[int]:
    """By which its words, and each of its files, are remembered."""
    return word_keys(message) + Fingerprint.of(Message("", message.extra)).keys(0)


def word_keys(message: Message) -> list[int]:
    """The first is for the whole text."""
    outline = Fingerprint.of(Message(message.text))
    return outline.keys(PAIRS_KEPT if outline.size >= WORDS_FOR_PAIRS else 0)


def _alike(core: Core, group: Group, spam: Message) -> dict[int, tuple[Post, Likeness]]:
    parts, terms = list(map(Fingerprint.of, spam.parts)), group.terms(core.budget)
    share = max(MOST_CHARACTERS // (1 + len(groups.relatives(core.db, group))), LEAST_CHARACTERS)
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
        repeat = core.engine.repeat(message, spam, group.chat, terms)
        return repeat.likeness if repeat and repeat.likeness != "commonplace" else None

    read = evidence.latest_media_texts(core.db, group.chat, MOST_PICTURES)
    showing_it = [name for name, text in read.items() if affordable(Message(text))]
    characters = share
    files, found = [*parts[0].files, *showing_it], {}
    for size in {len(part.text) for part in spam.parts}:
        near = messages.resembling(core.db, group.chat, size, files)
        core.db.effort += len(near) / POSTS_PER_EFFORT
        for post in sorted(near, key=lambda post: (abs(len(post.text) - size), -post.id)):
            shows_it = any(
                not each.is_stock and each.name in showing_it for each in pictures_in([post])
            )
            shows_it = shows_it or not parts[0].files.isdisjoint(post.extra)
            if alike := affordable(post.message) or ("file" if shows_it else None):
                found[post.id] = (post, alike)
    core.db.effort += (share - characters) / CHARACTERS_PER_EFFORT
    return dict(sorted(found.items()))


def posted_it_first(context: Context, repeat: Repeat, *, by_files: bool) -> bool:
    """Whether the sender is the one whom the spammer copied."""
    db, group, sender = context.core.db, context.group, context.sender.id
    if not sender or incidents.has_spammed(db, group.chat, sender):
        return False
    if by_files:
        own = Fingerprint.of(context.message).files
        proofs = [keys(Message.of("", own & Fingerprint.of(repeat.original).files or own))]
    else:
        texts = [word_keys(each) for each in (context.message, repeat.original)]
        proofs = [part for each in texts for part in (each[:1], each[1:])]
    return any(
        messages.count_authored(db, each.chat, sender, proof) == len(proof)
        for each in (group, *groups.linked(db, group))
        for proof in filter(None, proofs)
    )
