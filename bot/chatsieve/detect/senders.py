"""Naive Bayes over a newcomer's account, apart from their words.

It decides only how the budget for holds is shared out: someone who looks like the group's spammers
is held from a lower score, the others from a higher one, and the average stays as it was.
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import exp, log
from typing import NamedTuple

from chatsieve.core import Core
from chatsieve.store import evidence, members
from chatsieve.store.evidence import Key
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import Hit, Weight
from chatsieve.store.members import Member, Tally
from chatsieve.telegram.post import Post

FEWEST_SENDERS = 50  # Before an id has a rank
LATEST = 500  # Only so many senders, and so many spammers, are read in a group of any size.
PRIOR = 20  # What is presumed counts as this many newcomers.
# Of the budget. At the least, a newcomer is held from where a member is flagged.
LEAST_SHARE, MOST_SHARE = 0.5, 3.0
SHOWN_FROM = 0.2  # The weight at which a token is worth a line on the card
BEFORE_JOIN_SECONDS = 60  # Telegram may date a first message ahead of the join.

_RANKS = ("low", "middle", "high", "higher", "highest")
_RANK_BOUNDS = (0.5, 0.8, 0.9, 0.97)
_PACES = ("seconds", "minutes", "later")
_PACE_BOUNDS = (20, 600)
_VALUES = {"id": _RANKS, "username": ("yes", "no"), "photo": ("yes", "no"), "pace": _PACES}
_RANK_SHARES = {
    "id:low": 0.5,
    "id:middle": 0.3,
    "id:high": 0.1,
    "id:higher": 0.07,
    "id:highest": 0.03,
}
# Half the log ratios seen in 19 real groups, which were all of one country
_BUILT_IN = {
    "id:low": -1.4,
    "id:middle": -0.7,
    "id:high": 0.5,
    "id:higher": 0.9,
    "id:highest": 1.15,
}
# The kind of hit by which each token shows on a card
_KINDS = {
    "id:low": "old account",
    "id:middle": "old account",
    "id:high": "new account",
    "id:higher": "new account",
    "id:highest": "new account",
    "username:no": "no username",
    "photo:no": "no photo",
    "pace:seconds": "wrote at once",
    "pace:minutes": "wrote soon",
    "pace:later": "wrote late",
}

Weights = dict[str, float]


class Weighed(NamedTuple):
    share: float = 1  # How many times the average budget they get
    hits: tuple[Hit, ...] = ()  # Why it is more. They weigh nothing, and are only for the card.
    tokens: Sequence[str] = ()


def tokens_of(core: Core, post: Post, member: Member) -> list[str]:
    """What is unknown has no token. The rank and the pace are those of their first message."""
    chat, sender = post.chat, post.sender
    values = dict(token.split(":") for token in member.tokens.split())
    if not values:
        earlier, lower = members.rank(core.db, chat, sender.id, LATEST)
        if earlier >= FEWEST_SENDERS:
            values["id"] = _RANKS[bisect(_RANK_BOUNDS, lower / earlier)]
    seconds = (member.first_post or post.date) - member.joined
    if member.joined and seconds > -BEFORE_JOIN_SECONDS:
        values.setdefault("pace", _PACES[bisect(_PACE_BOUNDS, seconds)])
    values["username"] = "yes" if sender.username else "no"
    key = Key(chat, evidence.person_subject(sender.id), "profile")
    if "has_photo" in (profile := evidence.get(core.db, key, core.now()) or {}):
        values["photo"] = "yes" if profile["has_photo"] else "no"
    return [f"{name}:{value}" for name, value in sorted(values.items())]


def weigh(core: Core, group: Group, post: Post) -> Weighed:
    """For a newcomer's message."""
    if post.sender.is_channel:
        return Weighed()
    tokens = tokens_of(core, post, members.get(core.db, post.chat, post.sender.id))
    newcomers, fine = members.tally_newcomers(
        core.db, group.chat, LATEST, settled_are_fine=group.learn
    )
    spammers = members.tally_spammers(core.db, group.chat, LATEST)
    weights, scale = _fitted(spammers, fine, newcomers, is_ranked=_is_ranked(tokens))
    if (share := _share(scale * _odds(weights, tokens))) <= 1:
        return Weighed(share, tokens=tokens)
    kinds = (_KINDS.get(token) for token in tokens if weights[token] > SHOWN_FROM)
    hits = tuple(Hit(kind, Weight.NONE, "sender") for kind in kinds if kind)
    return Weighed(share, hits, tokens)


def _is_ranked(tokens: list[str]) -> bool:
    return any(token in _RANK_SHARES for token in tokens)


@lru_cache(maxsize=64)
def _fitted(
    spammers: Tally, fine: Tally, newcomers: Tally, *, is_ranked: bool
) -> tuple[Weights, float]:
    """The weights, and the factor on the odds by which newcomers' shares average 1.

    It goes by the group's own newcomers, since in an old group every honest one has a high id.
    """
    weights = _weights(spammers, fine)
    seen = ((tokens.split(), people) for tokens, people in newcomers)
    alike = [(tokens, people) for tokens, people in seen if _is_ranked(tokens) == is_ranked]
    presumed = [([rank] if is_ranked else [], PRIOR * part) for rank, part in _RANK_SHARES.items()]
    crowd: defaultdict[float, float] = defaultdict(float)
    for tokens, people in (*alike, *presumed):
        crowd[_odds(weights, tokens)] += people
    return weights, _scale(crowd)


def _weights(spammers: Tally, fine: Tally) -> Weights:
    """ln P(token | spammer) / P(token | fine). Until both are known, only the built-in ones."""
    spam, ham = _by_token(spammers), _by_token(fine)
    weights: Weights = {}
    for name, values in _VALUES.items():
        tokens = [f"{name}:{value}" for value in values]
        presumed = {each: _RANK_SHARES.get(each, spam[each] + ham[each] + 1) for each in tokens}
        given_ham = _smoothed(ham, presumed)
        tilted = {each: given_ham[each] * exp(_BUILT_IN.get(each, 0)) for each in tokens}
        given_spam = _smoothed(spam, tilted)
        weights |= {each: log(given_spam[each] / given_ham[each]) for each in tokens}
    return weights


def _by_token(tally: Tally) -> Counter[str]:
    counts: Counter[str] = Counter()
    for tokens, people in tally:
        for token in tokens.split():
            counts[token] += people
    return counts


def _smoothed(counts: Counter[str], presumed: dict[str, float]) -> dict[str, float]:
    """The share of each token that is presumed, with PRIOR more people in those proportions."""
    people, whole = sum(counts[token] for token in presumed), sum(presumed.values())
    return {
        token: (counts[token] + PRIOR * part / whole) / (people + PRIOR)
        for token, part in presumed.items()
    }


def _odds(weights: Weights, tokens: list[str]) -> float:
    """The signs of a throwaway account go together, so only the heaviest counts.

    A photo earns nothing. A message is judged before the lookup answers, so it could not be repaid.
    """
    rank = sum(weights[token] for token in tokens if token.startswith("id:"))
    lacks = [weights[token] for token in tokens if token.endswith(":no")]
    pace = sum(weights[token] for token in tokens if token.startswith("pace:"))
    return exp(min(rank, 0) + max(0, rank, *lacks) + pace)


def _share(odds: float) -> float:
    return min(max(odds, LEAST_SHARE), MOST_SHARE)


def _scale(crowd: dict[float, float]) -> float:
    """By bisection, from how many people have each odds."""
    everyone, low, high = sum(crowd.values()), -16.0, 16.0
    while high - low > 0.005:
        middle = (low + high) / 2
        factor = exp(middle)
        if sum(_share(factor * odds) * people for odds, people in crowd.items()) > everyone:
            high = middle
        else:
            low = middle
    return exp(low)
