"""Measuring the classifier on labelled messages that it has not learnt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from chatsieve_model.errors import InputError
from chatsieve_model.records import LABELS, Example, Label, Result, Verdict

FOLDS = 5
LISTED = 10


class Scored(NamedTuple):
    example: Example
    result: Result


@dataclass(frozen=True)
class Report:
    messages: dict[Label, int]
    caught: dict[str, float]  # The share of spam, by the share of ham flagged
    verdicts: dict[Label, dict[Verdict, int]]
    false_alarms: list[Scored]
    misses: list[Scored]
    suspect_labels: list[Scored]


def caught(spam: Sequence[float], ham: Sequence[float], ham_flagged: float) -> float:
    """The share of spam that scores above all but that share of the ham."""
    line = sorted(ham, reverse=True)[int(ham_flagged * len(ham))]
    return sum(score > line for score in spam) / len(spam)


def distinct(examples: Sequence[Example]) -> list[Example]:
    """Without repeats, which would be tested on a model that has learnt them."""
    return list({example.message.digest: example for example in examples}.values())


def rounds(examples: Sequence[Example]) -> Iterator[tuple[list[Example], list[Example]]]:
    """What to learn and what to test, for each round of cross-validation."""
    # Runs of neighbours, not a shuffle: spam comes in waves, and the next wave is the real test.
    folds: list[list[Example]] = [[] for _ in range(FOLDS)]
    for label in LABELS:
        alike = [example for example in examples if example.label == label]
        if len(alike) < FOLDS:
            raise InputError(f"cross-validation needs {FOLDS} {label}, and there are {len(alike)}")
        for index, example in enumerate(alike):
            folds[index * FOLDS // len(alike)].append(example)
    for test in folds:
        yield [example for fold in folds if fold is not test for example in fold], test


def report(scored: Sequence[Scored]) -> Report:
    ranked = sorted(scored, key=lambda item: item.result.score)
    spam = [item for item in ranked if item.example.label == "spam"]
    ham = [item for item in reversed(ranked) if item.example.label == "ham"]
    shares, suspects = {}, []
    if spam and ham:
        spam_scores, ham_scores = ([item.result.score for item in side] for side in (spam, ham))
        shares = {"0.1%": caught(spam_scores, ham_scores, 0.001)}
        shares["1%"] = caught(spam_scores, ham_scores, 0.01)
        # A label looks wrong when its message is a more typical case of the other one than most.
        typical_spam, typical_ham = median(spam_scores), median(ham_scores)
        suspects = [item for item in ham if item.result.score > typical_spam][:LISTED]
        suspects += [item for item in spam if item.result.score < typical_ham][:LISTED]
    return Report(
        messages={"spam": len(spam), "ham": len(ham)},
        caught=shares,
        verdicts={"spam": _count_verdicts(spam), "ham": _count_verdicts(ham)},
        false_alarms=[item for item in ham if item.result.verdict != "ham"][:LISTED],
        misses=[item for item in spam if item.result.verdict == "ham"][:LISTED],
        suspect_labels=suspects,
    )


def _count_verdicts(scored: list[Scored]) -> dict[Verdict, int]:
    counted: dict[Verdict, int] = {"spam": 0, "unsure": 0, "ham": 0}
    for item in scored:
        counted[item.result.verdict] += 1
    return counted
