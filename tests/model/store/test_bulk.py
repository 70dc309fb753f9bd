import pytest

from chatsieve_model import Classifier, InputError
from chatsieve_model.engine import Engine
from chatsieve_model.records import Example, ImportSummary, Message
from chatsieve_model.scoring import textbook
from chatsieve_model.store import bulk, steps
from chatsieve_model.store.batches import Imports
from chatsieve_model.store.database import Database
from chatsieve_model.store.scopes import SHARED
from tests.examples import ADVERT, HAM, LABELLED, QUESTION, SPAM, query, stored_counts

EXAMPLES = [Example(Message(text), label) for label, text in LABELLED]


@pytest.fixture(params=["in one transaction", "staged"])
def db(request, db_path, monkeypatch):
    if request.param == "staged":
        monkeypatch.setattr(bulk, "CHARACTERS_UNDER_LOCK", 3)
        monkeypatch.setattr(steps, "ITEMS_PER_STEP", 3)
        monkeypatch.setattr(steps, "CHARACTERS_PER_STEP", 300)
        monkeypatch.setattr(bulk, "ROWS_PER_TRANSACTION", 50)
        monkeypatch.setattr(bulk, "TOKENS_IN_MEMORY", 100)
    with Database(db_path) as db:
        Engine(db, use_starter=False)
        yield db


def rebuild(db):
    steps.run(bulk.rebuilding(db, SHARED, only_outdated=False))


def counts_of(labelled, path):
    with Classifier(path, starter=False) as classifier:
        for label, text in labelled:
            classifier.learn(text, label)
    return stored_counts(path)


def test_an_import_counts_as_single_labels_do(db, tmp_path):
    assert Imports(db).learn_all(None, EXAMPLES, "file") == ImportSummary(learnt=len(EXAMPLES))
    assert stored_counts(db.path) == counts_of(LABELLED, tmp_path / "other.db")
    assert query(db.path, "SELECT count(DISTINCT edition) FROM counts") == [(1,)]


def test_repeating_an_import_changes_only_what_is_new(db):
    Imports(db).learn_all(None, EXAMPLES, "file")
    again = [*EXAMPLES, Example(Message(SPAM[0]), "ham"), Example(Message(ADVERT), "spam")]
    assert Imports(db).learn_all(None, again, "file") == ImportSummary(
        1, len(EXAMPLES) - 1, 1, contradicted=1
    )


def test_an_import_leaves_an_admins_label(db):
    with Classifier(db.path, starter=False) as classifier:
        classifier.learn(HAM[0], "spam")
        assert Imports(db).learn_all(None, EXAMPLES, "file").kept == 1
        assert classifier.classify(HAM[0]).verdict == "spam"


def test_a_failed_import_leaves_nothing(db):
    def failing():
        yield from EXAMPLES
        raise InputError("bad line")

    with pytest.raises(InputError):
        Imports(db).learn_all(None, failing(), "file")
    assert query(db.path, "SELECT * FROM labels") == stored_counts(db.path) == []


def test_labels_given_during_a_rebuild_are_kept(db, tmp_path, monkeypatch):
    Imports(db).learn_all(None, EXAMPLES, "file")
    with Classifier(db.path, starter=False) as other:
        meanwhile = [
            lambda: other.learn(QUESTION, "ham"),
            lambda: other.unlearn(SPAM[0]),
            lambda: other.learn(HAM[0], "spam"),
        ]
        monkeypatch.setattr(steps.time, "sleep", lambda _: meanwhile and meanwhile.pop()())
        monkeypatch.setattr(bulk, "ROWS_PER_TRANSACTION", 50)
        rebuild(db)
    assert not meanwhile
    expected = [*LABELLED[1:], ("ham", QUESTION), ("spam", HAM[0])]
    assert stored_counts(db.path) == counts_of(expected, tmp_path / "other.db")


def test_a_rebuild_cannot_take_the_counts_from_under_a_reader(db, monkeypatch):
    Imports(db).learn_all(None, EXAMPLES, "file")
    with Classifier(db.path, starter=False) as reader:
        before = reader.classify(ADVERT, method="document-frequency").score
        words = textbook.plain_words
        monkeypatch.setattr(textbook, "plain_words", lambda text: rebuild(db) or words(text))
        assert reader.classify(ADVERT, method="document-frequency").score == before
