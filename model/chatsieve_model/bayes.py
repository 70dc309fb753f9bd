"""The formulas, as pure functions. Every pair of numbers is (spam, ham)."""

from collections.abc import Sequence
from math import exp, log, pow

Pair = tuple[float, float]
# A token's weight (real) and how much it counts (imaginary). As one number, `sum` adds both.
Term = complex

WEIGHT_UNIT = 100  # Whole hundredths, so that unlearning subtracts exactly
TIE = 1e-9  # Logarithms of equal odds can differ by rounding.

# The tuned method's parameters, chosen by cross-validation: see docs/model.md.
WEIGHT_POWER = 0.69
SMOOTHING = 0.12
SMOOTHING_TILT = 0.08  # The rarer label gets less, or every rare word would point to it.
SCEPTICISM = 0.1
RARITY = (0.35, 0.25)  # A token seen n times with its label gets n / (n + RARITY) of its weight.
HAM_DISCOUNT = 0.42  # Spam is full of ordinary words, while ham seldom has spam's.
LENGTH_POWER = 0.69
LENGTH_OFFSET = 12.0
STRETCH_TOLL = 0.9  # A stretch takes in only what weighs more than this on average.
STRETCH_OFFSET = 16.0
STRETCH_DISCOUNT = 0.9  # The best of many stretches is high by chance alone.
ADVERT_DOUBT = 0.6  # Beside honest adverts even scams look tame, so this is added to their score.
STARTER_SPAM_FADE = 10
STARTER_HAM_FADE = 1400
STARTER_JOINT_FADE = 22  # Real ham says most once there is real spam to set against it.


def log_prior(messages: Pair) -> float:
    return log(messages[0] / messages[1])


def multinomial_weight(uses: Pair, words: Pair, vocabulary: int, alpha: float) -> float:
    """ln P(word|spam) / P(word|ham) from occurrences, with Lidstone smoothing."""
    in_spam = (uses[0] + alpha) / (words[0] + alpha * vocabulary)
    in_ham = (uses[1] + alpha) / (words[1] + alpha * vocabulary)
    return log(in_spam) - log(in_ham)


def document_weight(holding: Pair, messages: Pair) -> float:
    """ln P(word|spam) / P(word|ham) from the number of messages that hold the word."""
    return log((holding[0] + 1) / (messages[0] + 2)) - log((holding[1] + 1) / (messages[1] + 2))


def probability(log_odds: float) -> float:
    if log_odds >= 0:
        return 1 / (1 + exp(-log_odds))
    return exp(log_odds) / (1 + exp(log_odds))


def message_weight(words: int) -> int:
    """How much a message counts: a word says less of a long one. Ten words make one unit."""
    return max(1, round(WEIGHT_UNIT * pow((words + 2) / 12, -WEIGHT_POWER)))


def term(holding: Pair, messages: Pair) -> Term:
    """The tuned method's smoothed and damped log ratio for one token."""
    spam, ham = holding[0] / WEIGHT_UNIT, max(0.0, holding[1] / WEIGHT_UNIT)
    odds = messages[0] / messages[1]
    tilt = odds**SMOOTHING_TILT
    weight = log((spam + SMOOTHING * tilt) / ((ham + SMOOTHING / tilt) * odds)) - SCEPTICISM
    weight *= spam / (spam + RARITY[0]) if weight > 0 else HAM_DISCOUNT * ham / (ham + RARITY[1])
    return min(spam + ham, 1.0) * complex(weight, 1)


def tuned_score(total: Term) -> float:
    """Tokens are not independent, so the sum is divided by a power of their number."""
    return total.real / pow(total.imag + LENGTH_OFFSET, LENGTH_POWER)


def spammiest_stretch(steps: Sequence[Term]) -> tuple[int, int]:
    """The slice with the greatest sum after the toll, in one pass. (0, 0) if none pays it."""
    best, found = 0.0, (0, 0)
    running, start = 0.0, 0
    for end, step in enumerate(steps, 1):
        running += step.real - STRETCH_TOLL * step.imag
        if running <= 0:
            running, start = 0.0, end
        elif running > best:
            best, found = running, (start, end)
    return found


def stretch_score(total: Term) -> float:
    return STRETCH_DISCOUNT * total.real / pow(total.imag + STRETCH_OFFSET, LENGTH_POWER)


def starter_shares(own: Pair) -> Pair:
    """How much a starter example counts beside one of the real messages that are known."""
    spam, ham = own
    return (
        1 / (1 + spam / STARTER_SPAM_FADE),
        1 / (1 + ham / STARTER_HAM_FADE + min(spam, ham) / STARTER_JOINT_FADE),
    )
