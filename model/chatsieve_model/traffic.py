"""How far a group's live messages show its flag cut-off to be out. Nobody has labelled them.

Spam is among them, and lies just where the cut-off does. So the line is drawn from the bulk below,
and from the people who also chat.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from math import log, sqrt

from chatsieve_model.thresholds import SAFETY, Budget

WINDOW = 1_500
LEAST_MESSAGES = 200
MOST_PER_SENDER = 75
MOST_COPIES = 3
MOST_LOOSENED, MOST_LOOSENED_AMONG_SPAM, MOST_TIGHTENED = 0.75, 0.2, 0.3
ORDINARY, LIKELY_SPAM = -0.75, 0.6  # Scores, less the cut-off that the labels give
CLEAN, SPAM_RIDDEN = 0.0125, 0.025  # The share of likely spam in a sample
UPPER, LOWER = 0.05, 0.25  # The shares of messages through which the tail is drawn


def flag_shift(samples: Iterable[tuple[int, float]]) -> float:
    """From senders and their scores less the cut-off, newest first. 0 if there are too few."""
    ranked = sorted(_credible(samples), reverse=True)
    ranked = [  # Copies score alike.
        each
        for each, above in zip(ranked, [None] * MOST_COPIES + ranked, strict=False)
        if each < ORDINARY or each != above
    ]
    if (count := len(ranked)) < LEAST_MESSAGES:
        return 0
    upper, lower = ranked[int(UPPER * count)], ranked[int(LOWER * count)]
    line = upper + (upper - lower) * log(UPPER * Budget().flag * SAFETY) / log(LOWER / UPPER)
    if line <= 0:  # Spam can only have raised it, so it is safe to tighten by.
        seen = ranked[count // (2 * Budget().flag)]
        return min(0, max(line, seen, -MOST_TIGHTENED)) * min(1, 2 * count / WINDOW)
    likely = sum(each > LIKELY_SPAM for each in ranked) / count
    trust = min(1, (SPAM_RIDDEN - likely) / (SPAM_RIDDEN - CLEAN))
    return min(line, max(MOST_LOOSENED_AMONG_SPAM, trust * MOST_LOOSENED))


def _credible(samples: Iterable[tuple[int, float]]) -> list[float]:
    by_sender: defaultdict[int, list[float]] = defaultdict(list)
    for sender, score in samples:
        by_sender[sender].append(score)
    capped = [each[:MOST_PER_SENDER] for each in by_sender.values()]
    pooled = sorted(chain.from_iterable(capped))
    high = max(ORDINARY, pooled[len(pooled) * 2 // 3]) if pooled else 0
    everyones: list[float] = []
    regulars: list[float] = []
    for scores in capped:
        ordinary = sum(score < high for score in scores)
        if len(scores) - ordinary <= len(scores) / 3 + sqrt(len(scores)):  # As chance would have it
            everyones += scores
            # A message does not vouch for itself, or the high scores alone would be left out.
            regulars += [score for score in scores if ordinary > 1 or (ordinary and score >= high)]
    return regulars if len(regulars) >= max(LEAST_MESSAGES, len(everyones) / 4) else everyones
