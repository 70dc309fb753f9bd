import pytest

from chatsieve_model import Classifier
from chatsieve_model.engine import Database, Engine, Terms
from chatsieve_model.records import Example, Message, Origin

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


@pytest.fixture(scope="module")
def engine():
    with Database(":memory:") as db:
        yield Engine(db, use_starter=True)


def likeness(engine, text, group=1):
    """Of the same text, once an admin has called it spam."""
    label = engine.learn(group, Example(Message.of(text), "spam", Origin("admin")))
    repeat = engine.classify(Message.of(text), group, Terms()).repeat
    engine.unlearn(group, [label])
    return repeat.likeness


@pytest.mark.parametrize(
    ("commonplace", "distinctive"),
    [
        ("@admin", "@admin_of_coins"),
        ("@Admins please look at this", "@ann_lee please look at this"),
        ("/rules@helper_bot", "rules @helper_bot"),
        ("/help@group2024helper_bot", "help@helper.example"),
        ("Thanks @alice_owner", "Try @alice_owner"),
        ("@alice_owner, спасибо большое!", "@alice_owner"),
        ("Hi @alice_owner 👋", "Hi @crypto_signals"),
        ("Welcome @alice_owner", "Welcome @alice_bot"),
        ("Thanks Alice\ntg://user?id=123456789", "Ask Alice\ntg://user?id=123456789"),
        ("See you on 01.01.2027", "See you on 06.12.20.14.18"),
        ("Is the 2026-12-31 meeting still on?", "Is the 555-12-31 meeting still on?"),
        ("See you 1.2.27 10.30-11.30", "See you +7 912 12-11-22"),
        ("That was in 2025-2026", "That was in 2025-2026-17"),
        ("Almost 1 000 000 now", "Almost 8 800 555 000 now"),
        ("Good morning all", "Buy cheap followers now"),
        ("Доброе утро всем 🔥💰", "Продам аккаунты недорого"),
        ("Happy birthday Olga", "Best casino bonus"),
        ("DM me", "Free crypto signals"),
        ("Günaydın arkadaşlar", "出售账号便宜"),
    ],
)
def test_what_two_members_could_write_by_chance(engine, commonplace, distinctive):
    assert likeness(engine, commonplace) == "commonplace"
    assert likeness(engine, distinctive) == "distinctive"


def test_a_mention_that_the_groups_good_messages_hold_is_no_contact(engine):
    engine.learn(2, Example(Message.of("@alice_owner wrote that page"), "ham"))
    assert likeness(engine, "Ask @alice_owner", group=2) == "commonplace"
    assert likeness(engine, "Ask @alice_owner", group=3) == "distinctive"
    assert likeness(engine, "Buy cheap followers from @alice_owner", group=2) == "distinctive"
