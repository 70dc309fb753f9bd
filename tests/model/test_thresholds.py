import random

import pytest

from chatsieve_model import Budget, Classifier, InputError
from chatsieve_model.engine import Terms
from chatsieve_model.scoring.scorers import Scorers
from chatsieve_model.store.database import Database
from chatsieve_model.thresholds import Calibration, cutoffs
from tests.examples import LABELLED


def ham_scores(count, spread=0.5, seed=0):
    rng = random.Random(seed)
    return [rng.expovariate(1 / spread) - 0.5 for _ in range(count)]


def cutoffs_for(*samples, budget=None):
    return cutoffs([Calibration.of(sample) for sample in samples], budget or Budget())


@pytest.mark.parametrize("spread", [0.4, 1.0])
@pytest.mark.parametrize("budget", [Budget(), Budget(500, 20), Budget(10_000, 500)])
def test_the_budget_is_kept_without_waste(spread, budget):
    flag, delete = cutoffs_for(ham_scores(10_000, spread), budget=budget)
    later = ham_scores(200_000, spread, seed=1)
    assert 0.6 < sum(score > flag for score in later) / len(later) * budget.flag < 1.2
    assert 0.2 < sum(score > delete for score in later) / len(later) * budget.delete < 1.2


@pytest.mark.parametrize("count", [200, 5000])
def test_a_few_wrong_labels_hardly_move_the_cutoffs(count):
    clean = ham_scores(count)
    assert cutoffs_for([*clean, 6, 7, 8, 9, 12]) == pytest.approx(cutoffs_for(clean), rel=0.1)


def test_a_group_where_adverts_are_welcome_keeps_them():
    assert cutoffs_for(ham_scores(3000) + [7.0] * 40).delete >= 6.5


def test_a_scope_with_little_ham_inherits():
    shared = ham_scores(5000, spread=1.0)
    assert cutoffs_for(shared, ham_scores(20)) == cutoffs_for(shared)
    assert cutoffs_for(ham_scores(20)) == cutoffs_for()
    assert cutoffs_for(shared, ham_scores(5000)).delete < 0.7 * cutoffs_for(shared).delete


def test_learning_only_what_was_not_deleted_does_not_drag_the_cutoffs_down():
    first = current = cutoffs_for(ham_scores(5000))
    for seed in range(1, 20):
        current = cutoffs_for([s for s in ham_scores(5000, seed=seed) if s <= current.delete])
    assert current == pytest.approx(first, rel=0.12)


def test_a_senseless_budget_is_refused():
    with pytest.raises(InputError):
        Budget(delete=50, flag=100)


def test_learning_renews_the_cutoffs_of_that_group_alone(db_path):
    rng = random.Random(0)
    words = " ".join(text for _, text in LABELLED).split()
    with Classifier(db_path, starter=False) as classifier:
        for label, text in LABELLED:
            classifier.learn(text, label)
        for _ in range(120):
            classifier.learn(" ".join(rng.sample(words, 8)), "ham", group=-1)
    with Database(db_path) as db:
        scorers = Scorers(db, use_starter=False)
        assert scorers.of("group:-1").cutoffs(Terms()) != cutoffs_for()
        assert scorers.of("group:-2").cutoffs(Terms()) == cutoffs_for()
