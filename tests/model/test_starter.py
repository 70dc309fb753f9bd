from collections import Counter

import pytest

from chatsieve_model import Classifier, starter
from chatsieve_model.engine import Database, Engine, Terms
from chatsieve_model.records import Example, Message
from tests import starter_counts
from tests.examples import ADVERT, HAM
from tests.shared_data import CORPORA, OWN_DATA, needs_corpora, rows


@pytest.fixture
def engine():
    with Database(":memory:") as db:
        yield Engine(db, use_starter=True)


def verdicts(engine, examples, **group):
    found = {"spam": Counter(), "ham": Counter()}
    for row in examples:
        result = engine.classify(
            Message.of(row["text"]), None, Terms(**group, spares_unknown_languages=True)
        )
        found[row["label"]][result.verdict] += 1
    return found.values()


def test_each_language_has_enough_distinct_examples():
    deep = ("en", "ru", "zh")
    assert " ".join(starter_counts.LANGUAGES) == "ar de en es fa fr hi id it pt ru tr uk vi zh"
    for language in starter_counts.LANGUAGES:
        labels = Counter({each.message: each.label for each in starter.examples(language)}.values())
        spam, ham = (750, 1300) if language in deep else (300, 600)
        assert (labels["spam"] >= spam, labels["ham"] >= ham) == (True, True), language


@pytest.mark.parametrize("part", ["tuned", "adverts", "plain"])
def test_the_counts_that_ship_are_of_these_examples(part):
    assert starter.counted(part).edition == starter_counts.edition(), starter_counts.__doc__


@pytest.mark.parametrize("method", ["tuned", "multinomial", "document-frequency"])
def test_a_new_installation_works(method):
    with Classifier(":memory:") as new:
        assert new.classify(ADVERT, method=method).verdict == "spam"
        assert {new.classify(text, method=method).verdict for text in HAM[:5]} == {"ham"}


def test_an_unknown_language_does_not_look_like_spam(engine):
    _, ham = verdicts(engine, rows(OWN_DATA / "other_languages.jsonl"))
    assert (ham["spam"], ham["unsure"] <= 0.01 * ham.total()) == (0, True)


def test_adverts_are_left_alone_where_they_are_welcome_and_scams_are_not(engine):
    market = rows(OWN_DATA / "market.jsonl")
    (scams_before, adverts_before), (scams, adverts) = (
        verdicts(engine, market, adverts=welcome) for welcome in (False, True)
    )
    assert adverts_before["ham"] < 0.8 * adverts.total()
    assert (adverts["spam"], adverts["unsure"] <= 0.1 * adverts.total()) == (0, True)
    assert scams["ham"] - scams_before["ham"] < 0.15 * scams.total()


@needs_corpora
@pytest.mark.parametrize("suite", ["sms-en", "telegram-ru-busy"])
@pytest.mark.parametrize("taught", [0, 150])
def test_it_is_safe_and_useful_on_real_messages_with_no_ham(engine, suite, taught):
    examples = rows(CORPORA / suite / "train.jsonl")
    listed = [row for row in examples if row["label"] == "spam"][:taught]
    engine.learn_all(None, [Example(Message.of(row["text"]), "spam") for row in listed], "")
    engine.calibrate()
    spam, ham = verdicts(engine, [row for row in examples if row not in listed])
    assert spam["ham"] < 0.4 * spam.total()
    assert ham["spam"] <= 0.0005 * ham.total()
    assert ham["unsure"] <= 0.01 * ham.total()


@pytest.mark.parametrize("adverts", [False, True])
def test_a_list_of_spam_blinds_it_to_no_other_and_its_own_texts_are_stopped(engine, adverts):
    market = rows(OWN_DATA / "market.jsonl")
    before, _ = verdicts(engine, market, adverts=adverts)
    listed = [each for each in starter.examples("en", "b") if each.label == "spam"][:150]
    engine.learn_all(None, listed, "")
    engine.calibrate()
    assert next(iter(verdicts(engine, market, adverts=adverts)))["ham"] <= before["ham"] + 10
    own, _ = verdicts(engine, [{"label": "spam", "text": each.message.text} for each in listed])
    assert own["ham"] < 0.1 * len(listed)
