"""Scoring a scope's own labels as if unlearnt, to set its cut-offs and to find wrong labels."""

import sys
from collections import Counter

from chatsieve_model.records import LABELS, Label, Lesson
from chatsieve_model.scoring.scorers import Scorers
from chatsieve_model.store import calibrations, steps
from chatsieve_model.store.browsing import newest
from chatsieve_model.store.database import Database
from chatsieve_model.store.scopes import find_scope
from chatsieve_model.store.steps import Steps
from chatsieve_model.thresholds import MIN_HAM, TAIL_SHARE, Budget, Calibration, Terms

CALIBRATED = {"ham": 10_000, "spam": 500}  # The newest. Spam is scored only to find wrong labels.
ODDEST = 30
NEWEST_EXAMINED = 50  # Of each label. The last calibration may not have seen them.
PAGE = 25
MOST_SWAY = 0.25  # How far one sender's automatic ham may raise the flag cut-off


def renewing(db: Database, scorers: Scorers, name: str, share: float) -> Steps:
    """Renew a scope's cut-offs, if more than that share of its labels has changed."""
    scopes = scorers.scopes(name)
    exists = bool(scopes) and scopes[-1].name == name
    is_outdated = any(scope.is_outdated for scope in scopes)
    if is_outdated or not (exists and calibrations.is_stale(db, scopes, share)):
        return
    scores: dict[Label, dict[int, float]] = {"spam": {}, "ham": {}}
    senders: dict[int, int] = {}  # Of the labels that nobody gave
    for label, found in scores.items():
        before_id = sys.maxsize
        for _ in range(CALIBRATED[label] // PAGE):
            page = newest(db, scopes[-1].id, "label = ? AND id < ?", label, before_id, limit=PAGE)
            if not page:
                break
            before_id = page[-1].id
            for at, example in page:
                if example.origin.source == "automatic" and example.origin.sender:
                    senders[at] = example.origin.sender
            for part in steps.by_text(page, lambda lesson: len(lesson.example.message.text)):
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


def suspects(db: Database, scorers: Scorers, name: str, terms: Terms) -> list[Lesson]:
    """Ham that the other labels would have deleted, and spam that they find harmless."""
    if not (scope := find_scope(db, name)):
        return []
    oddest = "id IN (SELECT value FROM calibrations AS c, json_each(oddest) WHERE c.scope = ?)"
    found = newest(db, scope.id, oddest, scope.id, limit=-1)
    for label in LABELS:
        found += newest(db, scope.id, "label = ?", label, limit=NEWEST_EXAMINED)
    by_id = {each.id: each for each in found}
    scores = db.consistently(_left_out_scores, scorers, name, list(by_id.values()))
    line = scorers.of(name).cutoffs(terms).delete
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
