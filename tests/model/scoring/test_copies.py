import pytest

from chatsieve_model import Classifier

TEXT = "Selling my old bicycle for cheap, come and see it this weekend in the park"


@pytest.mark.parametrize(
    ("labelled", "label", "posted", "is_copy"),
    [
        (TEXT, "spam", TEXT, True),
        (TEXT, "spam", TEXT.upper() + "!!! 🔥", True),
        (TEXT, "spam", TEXT.replace("bicycle", "scooter"), True),
        (TEXT, "spam", "Hello friends! " + TEXT, True),
        (TEXT, "spam", TEXT.replace("e", "е").replace("o", "0"), True),
        (TEXT, "spam", "Come and see my bicycle", False),
        ("hi", "spam", "hi", False),
        ("good morning everyone", "spam", "good morning everyone", False),
        ("@sample_promo_bot 7", "spam", "@sample_promo_bot 7", True),
        ("https://spam.example/x", "spam", "https://spam.example/x", True),
        ("https://video.example/a", "spam", "https://video.example/b", False),
        ("招聘兼职日结工资高有意者私聊", "spam", "招聘兼职日结工资高有意者私聊我", True),
        ("大家早上好", "spam", "大家早上好", False),
        (TEXT, "ham", TEXT + " please", True),
        (TEXT, "ham", TEXT + " https://spam.example/x", False),
        (TEXT, "ham", TEXT + " @sample_promo_bot", False),
        ("free money", "ham", "Free money!", True),
    ],
)
def test_what_counts_as_a_copy(labelled, label, posted, is_copy):
    with Classifier(":memory:", starter=False) as classifier:
        classifier.learn(labelled, label)
        result = classifier.classify(posted)
    assert result.copy_of == (label if is_copy else None)
    assert result.verdict == (label if is_copy else "ham")


def test_the_newest_label_decides_and_unlearning_ends_it():
    with Classifier(":memory:", starter=False) as classifier:
        classifier.learn(TEXT, "spam")
        classifier.learn(TEXT + " today", "ham")
        assert classifier.classify(TEXT + " now").copy_of == "ham"
        assert classifier.classify(TEXT).copy_of == "spam"  # Its own label comes first.
        classifier.unlearn(TEXT + " today")
        assert classifier.classify(TEXT + " now").copy_of == "spam"
        classifier.unlearn(TEXT)
        assert classifier.classify(TEXT).copy_of is None


def test_a_file_is_known_again_under_any_caption():
    with Classifier(":memory:", starter=False) as classifier:
        classifier.learn("", "spam", extra=["media:photo", "file:a"])
        assert classifier.classify("nice", extra=["media:photo", "file:a"]).verdict == "spam"
        assert classifier.classify("", extra=["media:photo", "file:b"]).verdict == "ham"


def test_a_replaced_label_decides_nothing():
    with Classifier(":memory:", starter=False) as classifier:
        classifier.learn(TEXT, "spam")
        classifier.learn(TEXT, "ham")
        assert classifier.classify(TEXT + " @a_friend").copy_of is None
        classifier.learn("free signals", "ham")
        classifier.learn("free signals", "spam")
        assert classifier.classify("free signals").copy_of is None
