import random
from math import log

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from chatsieve_model import Classifier

METHODS = ["multinomial", "document-frequency"]
MESSAGE = "secret code to unlock the money"


@pytest.fixture
def worked():
    with Classifier(":memory:", starter=False) as classifier:
        classifier.learn("secret money secret secret", "spam")
        classifier.learn("money secret place", "spam")
        classifier.learn("secret party at my place", "ham")
        classifier.learn("you know the secret", "ham")
        yield classifier


@pytest.mark.parametrize(
    ("method", "odds"), [("multinomial", (15 / 8192) / (1 / 1944)), ("document-frequency", 1.5)]
)
def test_worked_example(worked, method, odds):
    result = worked.classify(MESSAGE, method=method)
    assert result.score == pytest.approx(log(odds))
    assert result.probability == pytest.approx(odds / (1 + odds))
    assert result.verdict == "spam"
    assert result.clues[0].token == "money"


def test_document_frequency_clues_give_the_probability_of_spam(worked):
    clues = worked.classify(MESSAGE, method="document-frequency").clues
    assert {clue.token: clue.probability for clue in clues} == pytest.approx(
        {"money": 3 / 4, "the": 1 / 3, "secret": 0.5, "code": 0.5, "to": 0.5, "unlock": 0.5}
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_tie_is_unsure(worked, method):
    assert worked.classify("nothing seen before", method=method).verdict == "unsure"


@pytest.mark.parametrize("method", METHODS)
def test_one_label_alone_gives_no_odds(method):
    with Classifier(":memory:", starter=False) as classifier:
        classifier.learn("secret money", "spam")
        result = classifier.classify("money", method=method)
    assert (result.verdict, result.score) == ("unsure", 0)


def test_a_long_message_does_not_saturate(worked):
    once = worked.classify("money", method="multinomial").score
    assert worked.classify("money " * 5000, method="multinomial").score == pytest.approx(
        5000 * once
    )


@pytest.mark.parametrize("alpha", [1, 0.1, 2.5])
def test_multinomial_agrees_with_scikit_learn(alpha):
    rng = random.Random(1)
    words = [f"w{number}" for number in range(60)]
    texts = list(dict.fromkeys(" ".join(rng.choices(words[:50], k=9)) for _ in range(80)))
    labels = rng.choices(["spam", "ham"], [1, 3], k=len(texts))
    vectorizer = CountVectorizer()
    reference = MultinomialNB(alpha=alpha).fit(vectorizer.fit_transform(texts), labels)
    with Classifier(":memory:", starter=False, alpha=alpha) as classifier:
        for index, (text, label) in enumerate(zip(texts, labels, strict=True)):
            classifier.learn(text, label, group=-1 if index % 2 else None)
        for _ in range(30):
            text = " ".join(rng.choices(words, k=12))
            ham, spam = reference.predict_log_proba(vectorizer.transform([text]))[0]
            score = classifier.classify(text, group=-1, method="multinomial").score
            assert score == pytest.approx(spam - ham)
