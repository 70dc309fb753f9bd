"""Which recent messages are copies of confirmed spam, and who posted it before the spammer."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from chatsieve.core import Core
from chatsieve.detect.detection import Context
from chatsieve.detect.standing import SUBSTANTIAL_WORDS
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
SURE_FOR_AUTHOR = 20  # Candidates
# For one unit of `Store.effort`: read quickly, compared closely, and loaded
CHARACTERS_PER_EFFORT, CHARACTERS_PER_COMPARISON, POSTS_PER_EFFORT = 1_500, 150, 30
LONGEST_REMEMBERED = 300
RAID_GAP_SECONDS = 1200  # Accounts that post the same within this time belong together.

# One /spam is often followed by another.
_cached_fingerprint = lru_cache(maxsize=1_500)(Fingerprint.of)
PAIRS_KEPT = 2  # Of a long text's words, by which it is known again when it is reworded
WORDS_FOR_PAIRS = 8
MESSAGES_TO_BE_KNOWN = 3
_PASSED_ON = ("kind:forward_origin", "kind:external_reply")
_QUESTION_MARKS = "?؟？"


class Candidate(NamedTuple):
    chat: int
    message: int
    shows_it: bool  # One of its files is the spam's, or has its words.


class Found(NamedTuple):
    candidates: list[Candidate]  # The earliest first. Each is yet to be put to `Copies.likeness`.
    author: int | None


class Copies:
    """Of one spam. Spammers copy members, so not every message like theirs is a copy."""

    def __init__(self, core: Core, incident: Incident) -> None:
        self._core, self._post, self._spam = core, incident.post, incident.message
        self._parts = list(map(Fingerprint.of, self._spam.parts))
        self._of_words = cache(self._likeness_of_words)

    def search(self, where: list[Group]) -> Found:
        near = {
            Candidate(post.chat, post.id, shows_it): post
            for group in where
            for post, shows_it in self._near(group)
            if not groups.is_staff(self._core.db, group, post.sender.id)
        }
        candidates = sorted(near, key=lambda each: _order(near[each]))
        # The author is among the earliest, and to be sure of them all would take long.
        alike = [
            near[each]
            for at, each in enumerate(candidates)
            if at >= SURE_FOR_AUTHOR or self.likeness(near[each], shows_it=each.shows_it)
        ]
        return Found(candidates, _author(self._core, self._post, alike) if alike else None)

    def likeness(self, post: Post, *, shows_it: bool) -> Likeness | None:
        return self._of_words(post.message, post.chat) or ("file" if shows_it else None)

    def is_original(self, post: Post, likeness: Likeness, author: int | None) -> bool:
        db, spam = self._core.db, self._post
        may_be_their_own = not spam or _order(post) < _order(spam) or likeness == "file"
        return post.sender.id == author or (
            may_be_their_own and members.trusts(db, groups.current(db, post.chat), post.sender.id)
        )

    def _resembles(self, message: Message) -> bool:
        is_short = len(message.text) <= LONGEST_REMEMBERED
        mine = _cached_fingerprint(message) if is_short else Fingerprint.of(message)
        return any(mine.repeats(part, "spam") for part in self._parts)

    def _likeness_of_words(self, message: Message, chat: int) -> Likeness | None:
        core = self._core
        if not self._resembles(message):
            return None
        core.db.effort += 1 + len(message.text) / CHARACTERS_PER_COMPARISON
        terms = groups.current(core.db, chat).terms(core.budget)
        repeat = core.engine.repeat(message, self._spam, chat, terms)
        return repeat.likeness if repeat and repeat.likeness != "commonplace" else None

    def _near(self, group: Group) -> Iterator[tuple[Post, bool]]:
        """By the quick test alone, each with whether it shows the spam."""
        db, files = self._core.db, self._parts[0].files
        share = max(MOST_CHARACTERS // (1 + len(groups.relatives(db, group))), LEAST_CHARACTERS)
        characters, paid_for = share, {part.text for part in self._spam.parts}

        def is_affordable(message: Message) -> bool:
            nonlocal characters
            if message.text not in paid_for:
                if characters < 0:
                    return False
                paid_for.add(message.text)
                characters -= len(message.text)
                db.effort += len(message.text) / CHARACTERS_PER_EFFORT
            return True

        read = evidence.latest_media_texts(db, group.chat, MOST_PICTURES)
        showing_it = [
            name
            for name, text in read.items()
            if is_affordable(Message(text)) and self._of_words(Message(text), group.chat)
        ]
        characters, resembles = share, cache(self._resembles)
        for size in {len(part.text) for part in self._spam.parts}:
            near = messages.resembling(db, group.chat, size, [*files, *showing_it])
            db.effort += len(near) / POSTS_PER_EFFORT
            for post in sorted(near, key=lambda post: (abs(len(post.text) - size), -post.id)):
                shows_it = not files.isdisjoint(post.extra) or any(
                    not each.is_stock and each.name in showing_it for each in pictures_in([post])
                )
                if shows_it or (is_affordable(post.message) and resembles(post.message)):
                    yield post, shows_it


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
    fingerprint = Fingerprint.of(Message(message.text))
    return fingerprint.keys(PAIRS_KEPT if fingerprint.size >= WORDS_FOR_PAIRS else 0)


def as_removed(keys: list[int]) -> list[int]:
    """What was taken down is remembered apart. It makes its author no copier, and no more."""
    return [-key for key in keys]


def may_be_no_copier(context: Context, repeat: Repeat) -> bool:
    """Whether they pass the spam on to warn or to ask, or wrote it first and lost it."""
    if _is_quoted(context.message, repeat.original):
        return True
    is_theirs = _has_authored(context, map(as_removed, _proofs_in_words(context, repeat)))
    return is_theirs and not incidents.is_condemned(
        context.core.db, context.group.chat, context.sender.id
    )


def _is_quoted(message: Message, spam: Message) -> bool:
    """Forwarded, questioned, or with words of their own before or after it."""
    words, copied = Fingerprint.of(message).words, Fingerprint.of(spam).words
    return (
        any(token in message.extra and token not in spam.extra for token in _PASSED_ON)
        or any(message.text.count(mark) > spam.text.count(mark) for mark in _QUESTION_MARKS)
        or any(word not in copied and not word.isdecimal() for word in words[:1] + words[-1:])
    )


def posted_it_first(context: Context, repeat: Repeat, *, by_files: bool) -> bool:
    """Whether the sender is the one whom the spammer copied."""
    db, group, sender = context.core.db, context.group, context.sender.id
    if not sender or incidents.has_spammed(db, group.chat, sender):
        return False
    if not by_files:
        return _has_authored(context, _proofs_in_words(context, repeat))
    own = Fingerprint.of(context.message).files
    shared = own & Fingerprint.of(repeat.original).files
    return _has_authored(context, [keys(Message.of("", shared or own))])


def _proofs_in_words(context: Context, repeat: Repeat) -> list[list[int]]:
    texts = [word_keys(each) for each in (context.message, repeat.original)]
    return [part for each in texts for part in (each[:1], each[1:])]


def _has_authored(context: Context, proofs: Iterable[list[int]]) -> bool:
    """Whether all the keys of some proof are the sender's."""
    db, group = context.core.db, context.group
    return any(
        messages.count_authored(db, each.chat, context.sender.id, proof) == len(proof)
        for proof in filter(None, proofs)
        for each in (group, *groups.linked(db, group))
    )
