"""Scoring a scope's own labels as if unlearnt, to set its cut-offs and to find wrong labels."""

import sys
from collections import Counter

from chatsieve_model.records import Label, Lesson
from chatsieve_model.scoring.scorers import Scorers
from chatsieve_model.store import browsing, calibrations, labels, lookup, steps
from chatsieve_model.store.database import Database
from chatsieve_model.store.scopes import Scope, visible
from chatsieve_model.store.steps import Steps
from chatsieve_model.text.tokens import TOKENIZER
from chatsieve_model.thresholds import MIN_HAM, TAIL_SHARE, Budget, Calibration, Terms

CALIBRATED = {"ham": 10_000, "spam": 500}  # The newest. Spam is scored only to find wrong labels.
ODDEST = 30
PAGE = 25
MOST_SWAY = 0.25  # How far one sender's automatic ham may raise the flag cut-off


def renewing(db: Database, scorers: Scorers, name: str, share: float) -> Steps:
    """Renew a scope's cut-offs, if more than that share of its labels has changed."""
    scopes = [*lookup.shipped_scopes(scorers.uses_starter), *visible(db, name)]
    exists = bool(scopes) and scopes[-1].name == name
    is_outdated = any(scope.tokenizer != TOKENIZER for scope in scopes)
    if is_outdated or not (exists and calibrations.is_stale(db, scopes, share)):
        return
    scores: dict[Label, dict[int, float]] = {"spam": {}, "ham": {}}
    senders: dict[int, int] = {}  # Of the labels that nobody gave
    for label, found in scores.items():
        before_id = sys.maxsize
        for _ in range(CALIBRATED[label] // PAGE):
            if not (page := labels.page(db, scopes[-1], label, before_id, PAGE)):
                break
            before_id = page[-1].id
            origins = {each.id: each.example.origin for each in page}
            senders |= {
                at: origin.sender
                for at, origin in origins.items()
                if origin.source == "automatic" and origin.sender
            }
            for part in steps.chunks(page, steps.CHARACTERS_PER_STEP, _length):
                found |= db.consistently(_left_out_scores, scorers, name, part)
                yield 0
    spam, ham = (sorted(found, key=found.__getitem__) for found in scores.values())
    fit = _fit(scores["ham"], senders)
    calibrations.store(db, scopes, fit, spam[:ODDEST] + ham[-ODDEST:])


def _fit(ham: dict[int, float], senders: dict[int, int]) -> Calibration:
    """Without the one who has most of the highest scores, if they alone would raise it far."""
    everyones = Calibration.of(list(ham.values()))
    top = sorted(ham, key=ham.__getitem__, reverse=True)[: round(2 * TAIL_SHARE * len(ham))]
    for loudest, _ in Counter(senders[at] for at in top if at in senders).most_common(1):
        others = Calibration.of([score for at, score in ham.items() if senders.get(at) != loudest])
        lines = [each.score_of_one_in(Budget().flag) for each in (everyones, others)]
        if others.ham >= MIN_HAM and lines[0] - lines[1] > MOST_SWAY:
            return others
    return everyones


def _length(lesson: Lesson) -> int:
    return len(lesson.example.message.text)


def suspects(db: Database, scorers: Scorers, scope: Scope, terms: Terms) -> list[Lesson]:
    """Ham that the other labels would have deleted, and spam that they find harmless."""
    by_id = {each.id: each for each in browsing.worth_checking(db, scope)}
    scores = db.consistently(_left_out_scores, scorers, scope.name, list(by_id.values()))
    line = scorers.of(scope.name).cutoffs(terms).delete
    excess = {
        number: score - line if by_id[number].example.label == "ham" else -score
        for number, score in scores.items()
    }
    return [by_id[at] for at in sorted(excess, key=lambda at: -excess[at]) if excess[at] > 0]


def _left_out_scores(scorers: Scorers, name: str, lessons: list[Lesson]) -> dict[int, float]:
    scorer = scorers.of(name)
    return {
        at: scorer.tuned.weigh_without(example.message, example).score
        for at, example in lessons
        if scorer.ready
    }
