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
SMOOTHING = 0.06
SMOOTHING_TILT = 0.13  # The rarer label gets less, or every rare word would point to it.
LEANING = 0.17  # Added to every log ratio
RARITY = 0.45  # A token seen n times with its label gets n / (n + RARITY) of its weight.
HAM_DISCOUNT = 0.86  # Spam is full of ordinary words, while ham seldom has spam's.
SCALE = 1.15
LENGTH_POWER = 0.73
LENGTH_OFFSET = 15.0
WORD = 0.6j  # Even a new or repeated word adds length, so a few clues cannot speak for a page.
SHORTEST_PADDED = 25  # In words
STRETCH_TOLL = 0.8  # A stretch takes in only what weighs more than this on average.
STRETCH_DISCOUNT = 0.9
STRETCH_LUCK = 0.43  # The best of many stretches is high by chance alone.
LONGEST_LUCKY = 150  # In words. More padding than this buys a spammer nothing.
ADVERT_DOUBT = 0.45  # Beside honest adverts even scams look tame, so this is added to their score.
MOST_DOUBT = (0.3, 0.2)
MATCHED_BY_STARTER = 7
MATCHED_BY_ONE = (0.6, 30)  # How much spam one ham is a match for, and how much ham one spam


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


def term(spam: float, ham: float, odds: float) -> Term:
    """The tuned method's smoothed and damped log ratio for a token with these counts.

    `odds` is the count of all spam over that of all ham.
    """
    spam, ham = spam / WEIGHT_UNIT, ham / WEIGHT_UNIT if ham > 0 else 0.0
    tilt = odds**SMOOTHING_TILT
    weight = log((spam + SMOOTHING * tilt) / ((ham + SMOOTHING / tilt) * odds)) + LEANING
    weight *= spam / (spam + RARITY) if weight > 0 else HAM_DISCOUNT * ham / (ham + RARITY)
    return (weight + 1j) * (spam + ham if spam + ham < 1 else 1)


def tuned_score(total: Term) -> float:
    """Tokens are not independent, so the sum is divided by a power of their number."""
    return SCALE * total.real / pow(total.imag + LENGTH_OFFSET, LENGTH_POWER)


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


def stretch_score(total: Term, words: int) -> float:
    """For a stretch that was picked from a message of so many words."""
    luck = STRETCH_LUCK * log(min(words, LONGEST_LUCKY) / SHORTEST_PADDED)
    return STRETCH_DISCOUNT * tuned_score(total) - luck


def doubt(labels: Pair) -> Pair:
    """How often each label's words are presumed to come with the other label too.

    Spam is full of everyday words, and a group's talk of words that spam has too. Only real
    messages of the other label can tell which they are.
    """
    spam, ham = labels
    unmatched_spam = spam / (spam + MATCHED_BY_STARTER + MATCHED_BY_ONE[0] * ham)
    unmatched_ham = ham / (ham + MATCHED_BY_STARTER + MATCHED_BY_ONE[1] * spam)
    return MOST_DOUBT[0] * unmatched_spam**2, MOST_DOUBT[1] * unmatched_ham**2
