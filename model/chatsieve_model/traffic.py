"""How far a group's live messages show its flag cut-off to be out. Nobody has labelled them.

Spam is among them, and lies just where the cut-off does. So the line is drawn from the bulk below,
and from the people who also chat.
"""

from collections import defaultdict
from collections.abc import Iterable
from math import log

from chatsieve_model.thresholds import Budget

WINDOW = 1_500
LEAST_MESSAGES = 200
MOST_PER_SENDER = 75
MOST_COPIES = 3
MOST_LOOSENED, MOST_TIGHTENED = 0.75, 0.3
# Each of these is a score less the cut-off that the labels give.
ORDINARY = -0.75
LIKELY_SPAM = 0.6
PLAINLY_SPAM = 1.6
WEAKEST_SPAM = -1.2
HIDDEN_PER_LIKELY = 1.2  # Spam that scores under LIKELY_SPAM, for each that is a little over
UPPER, LOWER = 0.05, 0.25  # The shares of messages through which the tail is drawn


def leeway(samples: Iterable[tuple[int, float]]) -> float:
    """From senders and their scores less the cut-off, newest first. 0 if there are too few."""
    ranked = sorted(_credible(samples), reverse=True)
    ranked = [  # Copies score alike.
        each
        for each, above in zip(ranked, [None] * MOST_COPIES + ranked, strict=False)
        if each <= PLAINLY_SPAM and (each < ORDINARY or each != above)
    ]
    if len(ranked) < LEAST_MESSAGES:
        return 0
    # Spam can only raise this estimate, so it is safe to tighten by. The other may overshoot.
    if (estimate := _line(ranked, 0)) <= 0:
        seen = ranked[len(ranked) // (2 * Budget().flag)]
        return min(0, max(estimate, seen, -MOST_TIGHTENED)) * min(1, len(ranked) / WINDOW * 2)
    likely = sum(each > LIKELY_SPAM for each in ranked)
    return min(max(0, _line(ranked, likely)), estimate, MOST_LOOSENED)


def _credible(samples: Iterable[tuple[int, float]]) -> list[float]:
    by_sender: defaultdict[int, list[float]] = defaultdict(list)
    for sender, score in samples:
        by_sender[sender].append(score)
    everyones: list[float] = []
    regulars: list[float] = []
    for scores in (each[:MOST_PER_SENDER] for each in by_sender.values()):
        ordinary = sum(score < ORDINARY for score in scores)
        if len(scores) - ordinary > max(3, len(scores) / 3):
            continue
        everyones += scores
        # A message does not vouch for itself, or the high scores alone would be left out.
        regulars += [score for score in scores if ordinary > (score < ORDINARY)]
    return regulars if len(regulars) >= max(LEAST_MESSAGES, len(everyones) / 4) else everyones


def _line(ranked: list[float], likely_spam: int) -> float:
    """Follow an exponential tail out to the flag budget, after allowing for that much spam."""

    def spam_above(score: float) -> float:
        reach = (LIKELY_SPAM - score) / (LIKELY_SPAM - WEAKEST_SPAM)
        return likely_spam * (1 + HIDDEN_PER_LIKELY * min(1, max(0, reach)))

    def exceeded_by(share: float) -> float:
        most = share * (len(ranked) - spam_above(WEAKEST_SPAM))
        within = (score for at, score in enumerate(ranked) if at - spam_above(score) <= most)
        return min(within, default=ranked[-1])

    upper, lower = exceeded_by(UPPER), exceeded_by(LOWER)
    return upper + (upper - lower) * log(UPPER * Budget().flag) / log(LOWER / UPPER)
