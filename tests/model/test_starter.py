import re
from collections import Counter

import pytest

from chatsieve_model import Budget, Classifier, starter
from chatsieve_model.engine import Database, Engine, Terms
from chatsieve_model.records import Example, Message
from chatsieve_model.store import lookup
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


def test_the_packed_counts_give_each_token_its_own_and_no_other_any():
    counts = {
        token: spam * lookup.SPAM_UNIT + ham
        for (spam, ham), tokens in starter.counted("tuned").rows
        for token in tokens
    }
    parts = [part for token in list(counts)[::10] for part in (token[1:], token[:-1])]
    asked = [*counts, *parts, ""]
    assert list(lookup.shipped_counts("tuned").counts(asked)) == [counts.get(at, 0) for at in asked]


@pytest.mark.parametrize("method", ["tuned", "multinomial", "document-frequency"])
def test_a_new_installation_works(method):
    with Classifier(":memory:") as new:
        assert new.classify(ADVERT, method=method).verdict == "spam"
        assert {new.classify(text, method=method).verdict for text in HAM[:5]} == {"ham"}


def weight(engine, word):
    """In the middle of a message, since the first word weighs more."""
    return sum(clue.weight for clue in engine.classify(Message(f"zzz {word}"), None, Terms()).clues)


def test_the_heaviest_everyday_words_are_those_of_adverts(engine):
    """Everyday by their number in the examples, as a slip of their writers would make them."""
    words = Counter(
        word
        for each in starter.examples("en")
        for word in set(re.findall(r"\b[a-z]{3,}\b", each.message.text.lower()))
    )
    everyday = [word for word, messages in words.items() if messages >= 15]
    heaviest = sorted(everyday, key=lambda word: weight(engine, word))[-12:]
    assert " ".join(sorted(heaviest)) == (
        "available bio commission contact crypto guaranteed inbox premium private receive "
        "telegram whatsapp"
    )


def test_what_the_writers_invented_teaches_nothing(engine):
    for part in ("tuned", "adverts"):
        tokens = [token for _, alike in starter.counted(part).rows for token in alike]
        assert not any(token.startswith(starter_counts.INVENTED_TOKENS) for token in tokens)
    for word in ("example", "xyz", "aldous"):
        assert weight(engine, word) < weight(engine, "earn") / 2, word
    question = engine.classify(Message("Can you give an example?"), None, Terms(Budget(flag=10)))
    assert question.verdict == "ham"


@pytest.mark.parametrize("size", [5, 20, 60])
def test_good_messages_run_together_stay_good_and_hide_no_advert(engine, size):
    good = [
        row["text"] for row in rows(starter.FOLDER / "examples/en.b.jsonl") if row["label"] == "ham"
    ]
    for start in range(0, 300, 60):
        page = good[start : start + size]
        assert engine.classify(Message(" ".join(page)), None, Terms()).verdict == "ham"
        page.insert(size // 2, ADVERT)
        assert engine.classify(Message(" ".join(page)), None, Terms()).verdict != "ham"


@needs_corpora
def test_a_real_groups_long_messages_are_not_taken_for_spam(engine):
    long = [row for row in rows(CORPORA / "log-en-telegram.jsonl") if len(row["text"]) > 300]
    _, ham = verdicts(engine, [{**row, "label": "ham"} for row in long])
    assert (ham["spam"], ham["unsure"] < 0.06 * ham.total()) == (0, True)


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


@pytest.mark.parametrize(
    ("scam", "honest"),
    [
        ("Remote job! 2-3 hours", "Remote job: junior"),
        ("Удалённая работа", "Удалённая вакансия"),
    ],
)
def test_a_market_tells_the_classic_remote_job_from_a_real_one(engine, scam, honest):
    market = rows(OWN_DATA / "flea_market.jsonl")
    pair = [row for row in market if row["text"].startswith((scam, honest))]
    scams, jobs = verdicts(engine, pair, adverts=True)
    assert (scams.total(), scams["ham"], jobs) == (1, 0, {"ham": 1})


def test_a_flea_market_loses_no_honest_post_and_few_scams_stand(engine):
    scams, honest = verdicts(engine, rows(OWN_DATA / "flea_market.jsonl"), adverts=True)
    assert (honest["spam"], honest["unsure"] <= 0.05 * honest.total()) == (0, True)
    assert scams["ham"] <= 0.2 * scams.total()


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


@needs_corpora
def test_good_messages_alone_blind_it_to_little_spam_that_talks_as_they_do(engine):
    examples = rows(CORPORA / "sms-en" / "train.jsonl")
    spam = [row for row in examples if row["label"] == "spam"]
    before, _ = verdicts(engine, spam)
    good = [Example(Message.of(row["text"]), "ham") for row in examples if row["label"] == "ham"]
    engine.learn_all(None, good[:1000], "")
    engine.calibrate()
    after, _ = verdicts(engine, spam)
    assert after["ham"] <= before["ham"] + 0.02 * len(spam)
