import pytest

from chatsieve_model import Classifier
from chatsieve_model.scoring import scorers
from chatsieve_model.store import lookup
from tests.examples import ADVERT, HAM, QUESTION, SPAM
from tests.scene import train


@pytest.mark.parametrize(
    ("scorers_kept", "copied", "cached"), [(0, 0, 0), (9, 150, 20), (9, 10**6, 10**6)]
)
def test_caches_change_no_score_and_follow_another_writer(
    db_path, monkeypatch, scorers_kept, copied, cached
):
    monkeypatch.setattr(lookup, "QUERIES_BEFORE_COPY", 1)
    monkeypatch.setattr(lookup, "COPIED_PER_QUERY", 100)
    monkeypatch.setattr(scorers, "MAX_SCORERS", scorers_kept)
    monkeypatch.setattr(lookup, "MAX_COPIED", copied)
    monkeypatch.setattr(lookup, "MAX_CACHED", cached)
    texts = [*HAM, *SPAM, ADVERT, QUESTION]

    def uncached(text):
        with Classifier(db_path, starter=False) as fresh:
            return fresh.classify(text).score

    train(db_path)  # Imported labels, since an admin's would keep the reader on the database.
    with Classifier(db_path, starter=False) as reader, Classifier(db_path, starter=False) as writer:
        for _ in range(2):
            assert [reader.classify(text).score for text in texts] == list(map(uncached, texts))
            writer.learn(QUESTION, "spam")
        assert reader.classify(QUESTION).verdict == "spam"
