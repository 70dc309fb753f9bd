import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatsieve_model import Classifier
from chatsieve_model.records import Message
from chatsieve_model.text.normalize import clean
from chatsieve_model.text.pieces import DISGUISE
from chatsieve_model.text.tokens import Reading
from tests import disguises
from tests.examples import ADVERT, HAM

RUSSIAN = "Нужны люди для удалённой работы, доход от 5000 рублей в день, пишите в личные сообщения"


def tokens(text, kind=""):
    return {token for token in Reading(Message.of(text)).tokens if token.startswith(kind)}


@pytest.fixture(scope="module")
def starter():
    with Classifier(":memory:") as classifier:
        yield classifier


@pytest.mark.parametrize("text", [ADVERT, RUSSIAN])
@pytest.mark.parametrize("trick", disguises.DISGUISES + disguises.paddings(" ".join(HAM).split()))
def test_a_trick_does_not_save_an_advert(starter, text, trick):
    plain, tricked = starter.classify(text), starter.classify(trick(text, random.Random(1)))
    assert tricked.verdict != "ham"
    assert tricked.score > 0.65 * plain.score


@pytest.mark.parametrize(
    ("disguised", "plain"),
    [
        ("Зapaбοтοκ бeз влοжeний", "заработок без вложений"),
        ("E\u2062arn mo\u2068ney", "earn money"),
        ("𝐅𝐫𝐞𝐞 ᴍᴏɴᴇʏ ⓝⓞⓦ 🅵🅰🆂🆃", "free money now fast"),
        ("f r e e   m o n e y", "free money"),
    ],
)
def test_a_disguise_gives_the_same_words_and_a_mark(disguised, plain):
    assert tokens(disguised, "word:") == tokens(plain, "word:")
    assert DISGUISE in tokens(disguised) - tokens(plain)


@pytest.mark.parametrize(
    ("written", "plain"),
    [("fr33 m0n3y ca$h", "free money cash"), ("f.r.e.e", "free"), ("cafe\u0301", "café")],
)
def test_other_spellings_give_the_same_words(written, plain):
    assert tokens(written, "word:") == tokens(plain, "word:")


@pytest.mark.parametrize(
    "text",
    [
        "її їжак з'їв усі наші яблука, привiт",
        "Καλημέρα, τι κάνεις σήμερα;",
        "می\u200cخواهم کتاب\u200cها را بخوانم",
        "नमस्ते, आप कैसे हैं? क्\u200dष",
        "купил iPhone, пишу на Pythonе, он ITшник, вышел web-сервер",
        "👨\u200d👩\u200d👧 👍🏽 🇺🇦 1️⃣Лопата ❤️люблю",
        "for (i = 0; i < n; i++) { a[i] = b * c; } // 5 μs",
        "好 的 谢 谢",
        "а я и не знал",
    ],
)
def test_ordinary_text_does_not_look_disguised(text):
    assert DISGUISE not in tokens(text)


@pytest.mark.parametrize(
    ("spam", "ham", "unseen"),
    [
        ("招聘兼职日结高薪", "今天天气很好", "高薪兼职来"),
        ("副業で簡単に稼げます", "今日は天気がいいですね", "誰でも稼げる副業"),
        ("สมัครวันนี้รับโบนัสฟรี", "พรุ่งนี้ไปกินข้าวกันไหม", "แจกโบนัสฟรีทุกคน"),
    ],
)
def test_scripts_without_spaces_are_learnt(spam, ham, unseen):
    with Classifier(":memory:", starter=False) as classifier:
        classifier.learn(spam, "spam")
        classifier.learn(ham, "ham")
        assert classifier.classify(unseen).score > 0 > classifier.classify(ham[2:]).score


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see https://www.shop.test/a?b=1.", {"link:", "host:shop.test"}),
        ("t.me/+AbCdEf", {"link:invite", "host:t.me"}),
        ("https://t.me/joinchat/AbCdEf", {"link:invite"}),
        ("(t.me/promo_bot?start=1)", {"link:bot"}),
        ("ask @promo_bot", {"link:bot", "link:mention"}),
        ("快来shop.com看看", {"host:shop.com"}),
    ],
)
def test_links_give_host_and_kind(text, expected):
    assert expected <= tokens(text)


@pytest.mark.parametrize("text", ["os.path.join", "main.py", "Fine.Thanks", "3.14", "a@b"])
def test_a_dot_alone_makes_no_link(text):
    assert tokens(text, "link:") == set()


def test_clues_are_words_of_the_message(starter):
    clues = [clue.token for clue in starter.classify(RUSSIAN).clues]
    assert len(clues) == len(set(clues))
    assert set(clues) <= set(RUSSIAN.lower().replace(",", " , ").split())


@pytest.mark.parametrize("text", ["💰💰💰🔥", "t.me/+AbCdEf", "USDT"])
def test_one_rule_of_thumb_deletes_nothing(starter, text):
    assert starter.classify(text, extra=["forwarded"]).verdict != "spam"


@given(st.text("ab я中 \n\u3164\u200b\u0301.:/@$1-💰", max_size=80))
def test_any_mixture_gets_a_verdict_and_clues(starter, text):
    result = starter.classify(text)
    assert all(clue.token for clue in result.clues)


def test_a_ligature_cannot_multiply_the_work():
    assert (clean("\ufdfa" * 10), clean("\ufb03")) == ("\ufdfa" * 10, "ffi")
