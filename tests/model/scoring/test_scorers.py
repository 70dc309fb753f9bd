import pytest

from chatsieve_model import Classifier
from chatsieve_model.scoring import scorers
from chatsieve_model.store import lookup
from tests.examples import ADVERT, HAM, LABELLED, QUESTION, SPAM


@pytest.mark.parametrize("room", [0, 10**6])
def test_caches_change_no_score_and_follow_another_writer(db_path, monkeypatch, room):
    monkeypatch.setattr(lookup, "QUERIES_BEFORE_COPY", 1)
    monkeypatch.setattr(lookup, "COPIED_PER_QUERY", 100)
    monkeypatch.setattr(scorers, "MAX_CACHE_ENTRIES", room)
    texts = [*HAM, *SPAM, ADVERT, QUESTION]

    def uncached(text):
        with Classifier(db_path, starter=False) as fresh:
            return fresh.classify(text).score

    with Classifier(db_path, starter=False) as reader, Classifier(db_path, starter=False) as writer:
        for lessons in (LABELLED, [("spam", QUESTION)]):
            for label, text in lessons:
                writer.learn(text, label)
            assert [reader.classify(text).score for text in texts] == list(map(uncached, texts))
        assert reader.classify(QUESTION).verdict == "spam"
