import math
import sqlite3
import stat
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatsieve_model import Classifier, DatabaseError, InputError
from tests.examples import ADVERT, LABELLED, QUESTION, SPAM, query, stored_counts

texts = st.text() | st.lists(st.sampled_from(" ".join(SPAM).split()), max_size=9).map(" ".join)
lessons = st.lists(
    st.tuples(
        texts.filter(str.strip),
        st.sampled_from(["spam", "ham"]),
        st.sampled_from([None, -1]),
        st.lists(st.sampled_from(["media:photo", "forwarded"])),
    ),
    max_size=8,
    unique_by=lambda lesson: lesson[0].strip(),
)


def counts_after(learnt, unlearnt=()):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "test.db")
        with Classifier(path, starter=False) as classifier:
            for lesson in learnt:
                classifier.learn(*lesson)
            for text, _, group, _ in unlearnt:
                assert classifier.unlearn(text, group)
        return stored_counts(path)


@pytest.fixture
def trained(db_path):
    with Classifier(db_path, starter=False) as classifier:
        for label, text in LABELLED:
            classifier.learn(text, label)
        yield classifier


@given(lessons, st.integers(0, 8))
def test_unlearning_restores_the_counts(learnt, kept):
    assert counts_after(learnt, learnt[kept:]) == counts_after(learnt[:kept])


@given(lessons, st.data())
def test_the_order_of_learning_does_not_matter(learnt, data):
    assert counts_after(data.draw(st.permutations(learnt))) == counts_after(learnt)


def test_the_last_label_wins_and_counts_once():
    relabelled = [(ADVERT, "ham"), (ADVERT, "spam"), (ADVERT, "spam")]
    assert counts_after(relabelled) == counts_after([(ADVERT, "spam")])


def test_unlearning_something_unknown_changes_nothing(trained, db_path):
    before = stored_counts(db_path)
    assert not trained.unlearn("never seen")
    assert not trained.unlearn(SPAM[0], group=-1)
    assert stored_counts(db_path) == before


def test_verdicts_come_with_clues(trained):
    spam, ham = trained.classify(ADVERT), trained.classify(QUESTION)
    assert (spam.verdict, ham.verdict) == ("spam", "ham")
    assert spam.clues[0].weight > 0 > ham.clues[0].weight
    assert "earn" in [clue.token for clue in spam.clues]


def test_a_group_teaches_only_itself(trained):
    before = trained.classify(QUESTION).score
    trained.learn(QUESTION, "spam", group=-1)
    assert trained.classify(QUESTION, group=-1).verdict == "spam"
    assert trained.classify(QUESTION, group=-2).score == before
    assert trained.classify(QUESTION).verdict == "ham"


def test_extra_tokens_are_learnt(trained):
    for text in SPAM:
        trained.learn(text, "spam", extra=["forwarded"])
    assert trained.classify("look", extra=["forwarded"]).score > trained.classify("look").score


def test_nothing_is_flagged_while_one_label_is_scarce():
    with Classifier(":memory:", starter=False) as classifier:
        for text in SPAM:
            classifier.learn(text, "spam")
        assert classifier.classify("Are you at home? Write to me").verdict == "ham"


def test_another_connection_sees_a_label_at_once(trained, db_path):
    before = trained.classify(QUESTION).score
    with Classifier(db_path, starter=False) as other:
        other.learn(QUESTION, "spam")
    assert trained.classify(QUESTION).score > before


def test_threads_may_share_a_classifier(trained):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: trained.learn(f"note number {n}", "ham"), range(40)))
    assert all(trained.unlearn(f"note number {n}") for n in range(40))


@pytest.mark.parametrize(
    "text", ["", " ", "\0", "a\0b", "\ud83d", "'; DROP TABLE x;--", "я" * 9999]
)
def test_any_text_can_be_learnt_scored_and_unlearnt(trained, db_path, text):
    before = stored_counts(db_path)
    trained.learn(text, "spam", extra=[text])
    assert math.isfinite(trained.classify(text, extra=[text]).score)
    assert trained.unlearn(text, extra=[text])
    assert stored_counts(db_path) == before


@pytest.mark.parametrize(
    "call",
    [
        lambda classifier: classifier.learn("text", "junk"),
        lambda classifier: classifier.learn(None, "spam"),
        lambda classifier: classifier.classify("text", extra="one"),
        lambda classifier: classifier.classify("text", method="magic"),
        lambda _: Classifier(":memory:", alpha=0),
    ],
)
def test_bad_arguments_are_refused(trained, call):
    with pytest.raises(InputError):
        call(trained)


def test_the_file_is_private(trained, db_path):
    assert stat.S_IMODE(db_path.stat().st_mode) == 0o600


@pytest.mark.parametrize("kind", ["text", "foreign"])
def test_a_file_that_is_not_ours_is_refused_untouched(db_path, kind):
    if kind == "text":
        db_path.write_text("shopping list\n" * 100)
    else:
        query(db_path, "CREATE TABLE samples (text)")
    before = db_path.read_bytes()
    with pytest.raises(DatabaseError, match=db_path.name):
        Classifier(db_path)
    assert db_path.read_bytes() == before


def test_counts_of_another_tokenizer_are_rebuilt(trained, db_path):
    before = stored_counts(db_path)
    with sqlite3.connect(db_path) as connection:
        connection.executescript("UPDATE scopes SET tokenizer = 'old'; UPDATE counts SET spam = 99")
    connection.close()
    Classifier(db_path, starter=False).close()
    assert stored_counts(db_path) == before
