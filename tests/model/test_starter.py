from collections import Counter

import pytest

from chatsieve_model import Classifier, starter
from tests.examples import ADVERT, HAM, LABELLED, write_jsonl
from tests.shared_data import CORPORA, needs_corpora, rows


@pytest.fixture(scope="module")
def new():
    with Classifier(":memory:") as classifier:
        yield classifier


def test_each_language_has_enough_distinct_examples():
    least = {"en": (250, 400), "ru": (250, 400)}
    assert {path.stem for path in starter.FILES} == {
        *least,
        *["uk", "zh", "es", "pt", "de", "fa", "id"],
    }
    for path in starter.FILES:
        labels = Counter({row["text"]: row["label"] for row in rows(path)}.values())
        spam, ham = least.get(path.stem, (60, 100))
        assert labels["spam"] >= spam
        assert labels["ham"] >= ham


def test_a_new_installation_works(new):
    assert new.classify(ADVERT).verdict == "spam"
    assert {new.classify(text).verdict for text in HAM} == {"ham"}


@needs_corpora
@pytest.mark.parametrize("suite", ["sms-en", "telegram-ru-busy"])
def test_a_new_installation_is_safe_and_useful_on_real_messages(new, suite):
    verdicts = {"spam": Counter(), "ham": Counter()}
    for row in rows(CORPORA / suite / "train.jsonl"):
        verdicts[row["label"]][new.classify(row["text"]).verdict] += 1
    spam, ham = verdicts.values()
    assert spam["ham"] < 0.4 * spam.total()
    assert ham["spam"] <= 0.001 * ham.total()
    assert ham["unsure"] <= 0.015 * ham.total()


def test_a_changed_starter_set_replaces_the_old_one(db_path, tmp_path, monkeypatch):
    swapped = [("ham" if label == "spam" else "spam", text) for label, text in LABELLED]
    scores = []
    for labelled in (LABELLED, swapped):
        monkeypatch.setattr(starter, "FILES", [write_jsonl(tmp_path / "set.jsonl", labelled)])
        with Classifier(db_path) as classifier:
            scores.append(classifier.classify(ADVERT).score)
    assert scores[0] > 0 > scores[1]
    with Classifier(db_path, starter=False) as classifier:
        assert classifier.classify(ADVERT).score == 0
