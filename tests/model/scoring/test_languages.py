import json
from pathlib import Path

import pytest

from chatsieve_model.engine import Database, Engine, Terms
from chatsieve_model.records import Example, Message, Origin
from chatsieve_model.scoring import tuned
from tests.model.scoring.test_copies import likeness

CHAT = Path(__file__).parents[2] / "data" / "other_languages.jsonl"
GREETINGS = [
    "Dzień dobry wszystkim, miłego dnia życzę",
    "Dobrý den všem, přeji vám hezký den",
    "Goedemorgen allemaal, een fijne dag gewenst",
    "God morgen alle sammen, hav en god dag",
    "Добро утро на всички, хубав ден ви желая",
    "Добро јутро свима, желим вам леп дан",
    "السلام علیکم سب کو صبح بخیر، آپ کا دن اچھا گزرے",
    "सर्वांना शुभ सकाळ, तुमचा दिवस छान जावो",
    "დილა მშვიდობისა ყველას, კარგ დღეს გისურვებთ",
]


@pytest.fixture(params=[True, False], ids=["starter", "no starter"])
def engine(request):
    with Database(":memory:") as db:
        yield Engine(db, use_starter=request.param)


@pytest.mark.parametrize("text", GREETINGS)
def test_in_an_unknown_language_only_a_contact_is_distinctive(engine, text):
    assert likeness(engine, text) == "commonplace"
    for contact in ("https://spam.example", "@promo_bot", "+48 512 345 678"):
        assert likeness(engine, f"{text} {contact}") == "distinctive"


def test_a_few_labels_teach_no_language(engine):
    texts = [json.loads(line)["text"] for line in CHAT.read_bytes().splitlines()]
    texts = [text for text in texts if "@" not in text and "://" not in text]
    for label, some in (("spam", texts[::9]), ("ham", texts[1::9])):
        for text in some:
            engine.learn(1, Example(Message.of(text), label, Origin("admin")))
    for text in texts:
        message = Message.of(text)
        repeat = engine.repeat(message, message, 1, Terms())
        assert (repeat.likeness, repeat.verdict) == ("commonplace", "unsure"), text


@pytest.mark.parametrize(
    "text",
    [
        "Earn money from home every day, write to me in private for details",
        "Éärn mőnéy fřom hőmé évéřy däy, wříté to mé ín přívaté for détaíłs",
        "Нужны люди для удалённой работы, высокий доход, пишите в личные сообщения",
        "Gana dinero desde casa cada día, escríbeme por privado para más detalles",
        "招聘兼职日结工资高有意者私聊",
    ],
)
def test_an_advert_in_a_known_language_needs_no_contact(engine, text):
    assert likeness(engine, text) == "distinctive"


def test_plenty_of_ham_teaches_a_language(engine, monkeypatch):
    words = "sprzedam tanio konto oraz szybkie kredyty każdemu chętnemu dzisiaj wieczorem zysku"
    advert = f"{words} bez bik i krd pisz priv"
    for word in words.split():
        engine.learn(1, Example(Message.of(word), "ham"))
    assert likeness(engine, advert) == "commonplace"
    monkeypatch.setattr(tuned, "PLENTIFUL_HAM", len(words.split()))
    assert likeness(engine, advert) == "distinctive"
