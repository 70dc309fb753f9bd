"""Which of a group's messages are plain talk, fit to learn as ham. The bot and `import` both ask.

Nothing here writes. The rule and its measured limits are in docs/learning.md.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import accumulate
from math import sqrt
from statistics import fmean, median
from typing import NamedTuple

from chatsieve.core import Core
from chatsieve.detect import addresses
from chatsieve.detect.detection import Judgement
from chatsieve.store import groups
from chatsieve.store.incident_records import Action, Weight
from chatsieve.store.talk import Grade, Remark
from chatsieve.telegram.extract import GUEST
from chatsieve.telegram.post import Post
from chatsieve_model.engine import Fingerprint, Terms, clean, has_a_contact, size_of
from chatsieve_model.records import Message

KEPT = 3_000  # Messages of those who chat
KEPT_OF_OTHERS = 1_000  # Apart, so that a raid pushes nothing out
MOST_BYTES = 8 * 2**20

GOOD_TO_CHAT = 3
WORDS_TO_CHAT = 4
GOOD_PER_DOUBTFUL = 3
WORDS_IN_A_RUN = 7

# Whoever's mean suspicion is this many times the group's talks like an advert.
STANDING_OUT = 1.5
USUAL_SUSPICION = 0.25  # The group's counts as at least this.
CHANCE = 0.2  # Allowed on top for one message, and less for more

# Nobody gives more than the third most talkative person does, within these bounds.
SHARE_RANK = 3
LEAST_SHARE, MOST_SHARE = 50, 300


def is_talk(post: Post) -> bool:
    """A bot repeats what it is given, as in "Welcome, <an advert for a name>"."""
    is_by_a_person = not (post.sender.is_bot or post.sender.is_placeholder or GUEST in post.extra)
    return is_by_a_person and post.voice != "notice" and post.text[:1] not in ("", "/")


def grade(judged: Judgement, action: Action) -> Grade:
    if action not in ("leave", "flag") or judged.result.repeat:
        return "suspect"
    if not judged.hits or judged.verdict == "ham":
        return "good"
    kinds = {hit.kind for hit in judged.hits if hit.weight > Weight.WEAK and not hit.is_routine}
    is_unsure = judged.verdict == judged.result.verdict == "unsure"
    return "doubtful" if is_unsure and kinds == {"score"} else "suspect"


def remark_on(core: Core, post: Post, date: int, graded: Grade) -> Remark:
    message, terms = post.message, Terms(adverts=bool(groups.current(core.db, post.chat).adverts))
    score = core.engine.classify(message, None, terms).score  # What was learnt must not vouch.
    fingerprint = Fingerprint.of(message)
    return Remark(
        post.id,
        post.sender.id,
        date,
        graded,
        message.digest.hex(),
        _wording(message, fingerprint),
        " ".join(sorted(map(_hash, _addresses_in(post, fingerprint)))),
        fingerprint.size,
        size_of(message),
        score / core.engine.cutoffs(None, terms).flag,
    )


def _hash(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()


def _wording(message: Message, fingerprint: Fingerprint) -> str:
    """The least hash of its runs of words, which a copy with a small change mostly shares."""
    words = [word for word in fingerprint.words if not word.isdecimal()] or [message.text]
    starts = range(max(1, len(words) - WORDS_IN_A_RUN + 1))
    return min(_hash(" ".join(words[start : start + WORDS_IN_A_RUN])) for start in starts)


def _addresses_in(post: Post, fingerprint: Fingerprint) -> set[str]:
    """Every way in which it leads a reader elsewhere."""
    text = clean(post.text)
    found, has_contact = set(fingerprint.links), has_a_contact(Message.of(addresses.removed(text)))
    for start, end, address in addresses.find(text):
        if text[start - 1 : start] == "@":
            has_contact = True
        elif addresses.is_surely_a_site(text[start:end]):
            found.add(str(address))
    if has_contact:  # A number, a wallet or a mailbox is one person's.
        found.add(f"contact of {post.sender.id}")
    if post.voice == "relayed":
        found.add(f"from {post.sources or post.sender.id}")
    return found


class Choice(NamedTuple):
    kept: list[Remark]  # Worth remembering, for the next choice
    ham: list[Remark]


def choose(remarks: Iterable[Remark]) -> Choice:
    """Takes them newest first, and gives them so."""
    recent = _newest_of_each(remarks, MOST_SHARE)
    chatting = _those_who_chat(recent)
    chatting -= _standing_out([each for each in recent if each.sender in chatting])
    theirs = [each for each in recent if each.sender in chatting][:KEPT]
    others = [each for each in recent if each.sender not in chatting][:KEPT_OF_OTHERS]

    wordings = Counter(each.wording for each in recent)
    uses = {(address, each.sender) for each in theirs for address in each.addresses.split()}
    users = Counter(address for address, _ in uses)
    # Doubtful ones too: with only the low scores, the cut-offs would sink a little every day.
    plain = [
        each
        for each in theirs
        if each.grade != "suspect"
        and wordings[each.wording] == 1
        and all(users[address] > 1 for address in each.addresses.split())
    ]
    ham = _newest_of_each(plain, _share(plain))
    sizes = accumulate(each.size for each in ham)
    ham = [each for each, size in zip(ham, sizes, strict=True) if size <= MOST_BYTES]
    return Choice(theirs + others, ham)


def _newest_of_each(remarks: Iterable[Remark], most: int) -> list[Remark]:
    counts: defaultdict[int, int] = defaultdict(int)
    newest = []
    for remark in remarks:
        counts[remark.sender] += 1
        if counts[remark.sender] <= most:
            newest.append(remark)
    return newest


def _those_who_chat(remarks: list[Remark]) -> set[int]:
    """A text counts for whoever said it first, so that parroting others is no chatting."""
    first = {each.wording: each for each in remarks}.values()
    good = Counter(each.sender for each in first if each.grade == "good")
    substantial = Counter(
        each.sender for each in first if each.grade == "good" and each.words >= WORDS_TO_CHAT
    )
    doubted = Counter(each.sender for each in remarks if each.grade != "good")
    return {
        sender
        for sender, count in substantial.items()
        if count >= GOOD_TO_CHAT and good[sender] >= GOOD_PER_DOUBTFUL * doubted[sender]
    }


def _standing_out(remarks: list[Remark]) -> set[int]:
    """An advert's words can be taught a few at a time, in lines that each pass as good."""
    suspicions: defaultdict[int, list[float]] = defaultdict(list)
    for remark in remarks:
        suspicions[remark.sender].append(remark.suspicion)
    means = {sender: fmean(theirs) for sender, theirs in suspicions.items()}
    usual = median([means[each.sender] for each in remarks] or [0])
    line = STANDING_OUT * max(usual, USUAL_SUSPICION)
    return {at for at, mean in means.items() if mean > line + CHANCE / sqrt(len(suspicions[at]))}


def _share(remarks: list[Remark]) -> int:
    counts = sorted(Counter(each.sender for each in remarks).values(), reverse=True)
    return max([LEAST_SHARE, *counts[SHARE_RANK - 1 : SHARE_RANK]])
