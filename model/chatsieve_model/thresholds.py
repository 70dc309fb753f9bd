"""Cut-offs from a false-alarm budget.

A group seldom has enough ham to show its 1-in-2,000 score, and its very highest scores are often
wrong labels. So a curve is fitted to the top of the ham's scores and followed out to the budget.
"""

from dataclasses import dataclass
from math import inf, log
from statistics import fmean, median
from typing import NamedTuple

from chatsieve_model.errors import InputError
from chatsieve_model.records import Verdict


@dataclass(frozen=True, slots=True)
class Budget:
    """Delete at most one in `delete` good messages, and flag at most one in `flag`."""

    delete: int = 2000
    flag: int = 100

    def __post_init__(self) -> None:
        if not 10 <= self.flag <= self.delete:
            raise InputError("the flag budget must be at least 10, and at most the delete budget")


class Terms(NamedTuple):
    """What a message is judged by, besides the labels."""

    budget: Budget = Budget()
    adverts: bool = False  # Whether honest ones are welcome
    spares_unknown_languages: bool = False  # Whether a score in one of them can only flag


class Cutoffs(NamedTuple):
    flag: float
    delete: float

    def verdict(self, score: float) -> Verdict:
        return "spam" if score > self.delete else "unsure" if score > self.flag else "ham"


NEVER = Cutoffs(inf, inf)

TAIL_SHARE = 0.03
CURVATURE = 0.02  # Real tails are a little heavier than exponential.
SAFETY = 1.25  # Tomorrow's ham is less like the labels than they are like each other.
MIN_HAM = 50
# With this much ham, a scope's own cut-off and the inherited one count equally.
HAM_TO_RAISE = 100
HAM_TO_LOWER = 1000
FENCE = 2.0  # In spreads beyond where the highest honest score is expected
LEAST = Cutoffs(0.75, 2.0)  # A group whose ham is all alike must still survive a new topic.


class Calibration(NamedTuple):
    """The top of a scope's ham scores, each taken as if that message had never been learnt."""

    ham: int
    anchor: float  # The score that TAIL_SHARE of ham exceeds
    spread: float  # The mean excess of those that do
    highest: list[float]  # The top hundredth, without what look like wrong labels

    @classmethod
    def of(cls, scores: list[float]) -> "Calibration":
        if len(scores) < MIN_HAM:
            return STARTER._replace(ham=len(scores))
        ranked = sorted(scores, reverse=True)
        # More than a few are no slips: then such messages are welcome here, and they count.
        few = 8 + len(ranked) // 400
        fence = _fence(ranked)
        fence = _fence(ranked[sum(score > fence for score in ranked[:few]) :])
        ranked = ranked[sum(score > fence for score in ranked[:few]) :]
        size = max(round(len(ranked) * TAIL_SHARE), min(len(ranked) // 6, 25))
        spread = fmean(min(score, fence) - min(ranked[size], fence) for score in ranked[:size])
        anchor = ranked[size] + spread * log(size / len(ranked) / TAIL_SHARE)
        return cls(len(ranked), anchor, spread, ranked[: len(ranked) // 100 + 3])

    def score_of_one_in(self, messages: int) -> float:
        steps = log(messages * TAIL_SHARE)
        fitted = self.anchor + self.spread * steps * (1 + CURVATURE * steps)
        # What was seen overrules the curve, but never on the word of one or two messages.
        rank = self.ham // messages + 2
        return max(fitted, self.highest[rank]) if rank < len(self.highest) else fitted


def _fence(ranked: list[float]) -> float:
    """The score above which a ham label looks wrong. A few wrong ones cannot move it far."""
    top = ranked[: len(ranked) // 3]
    spread = max(median(top) - top[-1], 0.2) / log(2)
    return top[-1] + spread * (log(len(top)) + FENCE)


# How real ham scores under the starter set. Its own model-written ham is too tidy to tell.
STARTER = Calibration(0, 1.65, 0.35, [])


def cutoffs(calibrations: list[Calibration], budget: Budget) -> Cutoffs:
    """From the calibrations of a scope and of those that it inherits from, most general first."""
    flag = max(_cutoff(calibrations, budget.flag), LEAST.flag)
    return Cutoffs(flag, max(_cutoff(calibrations, budget.delete), LEAST.delete, flag))


def _cutoff(calibrations: list[Calibration], one_in: int) -> float:
    cutoff = STARTER.score_of_one_in(one_in)
    for calibration in calibrations:
        if calibration.ham >= MIN_HAM:
            own = calibration.score_of_one_in(round(one_in * SAFETY))
            halfway = HAM_TO_RAISE if own > cutoff else HAM_TO_LOWER
            cutoff += (own - cutoff) * calibration.ham / (calibration.ham + halfway)
    return cutoff
