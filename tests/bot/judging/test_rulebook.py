import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatsieve.judging.rulebook import Rulebook, meaning_of
from chatsieve.store.rules import Rule
from tests.command_line import cli
from tests.examples import ADVERT, HAM, QUESTION
from tests.scene import words


def save(name, text, encoding):
    Path(name).write_text(text, encoding)


def blocks(rule, text):
    return bool(Rulebook([Rule(1, 1, "", rule, "block")]).match(text).blocked)


@pytest.mark.parametrize(
    ("rule", "caught", "spared"),
    [
        ("50", ["only 50 left", "５０"], ["I think so", "12:50", "150"]),
        ("５０", ["50"], ["so"]),
        ("so", ["So!"], ["50"]),
        ("$", ["100$", "$ 5"], ["it's", "s"]),
        ("1xbet", ["1XBET", "1хbеt"], ["ixbet"]),
        ("cash", ["ca$h", "c4sh", "c\u200bаsh", "c a s h", "my_cash_bot"], ["cashier", "ca sh"]),
        ("бот", ["БОТ", "6от", "бoт"], ["вот", "работа"]),
        ("bot", ["bоt"], ["вот"]),
        ("mail", ["MAIL"], ["mall"]),
        ("rare tulips", ["rare 🌷 tuIips", "raretulips"], ["rare, big tulips"]),
        ("крипт*", ["Криптовалюта", "крипт"], ["скрипт"]),
        ("free coin*", ["free coins"], ["free cola"]),
        (".top", ["see shop.top", "https://a.b.top/x"], ["top floor", "a.top.example", "laptop"]),
        ("*.top", ["SHOP.TOP"], ["top"]),
        ("*.shop.example", ["a.shop.example", "shоp.example"], ["myshop.example"]),
        ("shop.example/ref", ["shop.example/ref?x=1"], ["shop.example/reference", "shop.example"]),
        ("shop.example", ["go.example/?to=shop.example", "看shop.example吧"], ["shop example"]),
        ("t.me", ["telegram.me/a", "name.t.me"], ["@name", "get me"]),
        ("t.me/+AbC", ["t.me/joinchat/AbC", "tg://join?invite=AbC"], ["t.me/+AbCd"]),
        (
            "https://t.me/promo",
            [
                *("@Promo", "hi\u2063@promo", "t.me/s/promo", "promo.t.me", "t.me/promo/7"),
                *("telegram.dog/promo?start=1", "tg://resolve?domain=promo"),
            ],
            ["promo", "@promo2", "t.me/promotion", "a@promo.example"],
        ),
    ],
)
def test_a_rule_matches_what_it_says_and_no_more(rule, caught, spared):
    assert [text for text in caught + spared if blocks(rule, text)] == caught


@given(
    st.text("ab1$.@/*t me中\u200b\u0301🌷", max_size=12),
    st.text("ab1$.@/t me中\u0301🌷", max_size=30),
)
def test_any_rule_can_be_matched_against_any_text(rule, text):
    assert blocks(rule, text) in (False, meaning_of(rule) is not None)


@pytest.mark.parametrize("text", ["a.example b.example", "a.example, .top", "one two\n\nthree"])
async def test_one_command_makes_several_rules_and_one_undo_takes_them_back(scene, text):
    await scene.command(f"/block {text}")
    assert len(scene.rows("SELECT * FROM rules")) == 2
    await scene.command("/undo")
    assert not scene.rows("SELECT * FROM rules")


async def test_the_reply_says_what_was_understood_and_what_it_would_catch(scene):
    await scene.command("/ham", await scene.say(scene.member, QUESTION))
    await scene.say(scene.member, HAM[1])
    await scene.command("/block runn*\n*.top")
    assert "matches 2 good messages here, such as: I think the tests" in scene.said
    told = words(scene.private.from_bot[-1])
    assert "words that start with runn*\nevery address that ends in .top" in told


async def test_a_blocked_account_covers_its_stories_and_forwards(scene):
    await scene.command("/block t.me/promo")
    for name, stands in (("promo", False), ("news", True)):
        channel = scene.telegram.channel("Daily", username=name)
        origin = {"type": "channel", "date": 1, "chat": channel, "message_id": 5}
        for fields in (
            {"story": {"chat": channel, "id": 1}},
            {"text": "hi", "forward_origin": origin},
        ):
            assert scene.group.has(await scene.say(scene.user(), **fields)) == stands
        assert scene.group.has(await scene.say(channel, "hi")) == stands
    assert "domain: t.me/promo" in words(scene.cards[0])


async def test_rules_see_names_until_an_admin_clears_one(scene):
    await scene.command("/block casino")
    named = scene.user("Joe", username="joe_casino")
    for text in HAM[:2]:
        assert not scene.group.has(await scene.say(named, text))
    assert scene.group.status(named) == "member"
    await scene.press(scene.cards[0], "Not spam")
    assert scene.group.has(await scene.say(named, HAM[2]))


async def test_a_block_deletes_a_trusted_members_message_with_no_strike(scene):
    await scene.command("/trust", await scene.say(scene.member, "hi"))
    await scene.command("/block casino")
    assert not scene.group.has(await scene.say(scene.member, "Off to the casino"))
    assert scene.rows("SELECT strike FROM incidents") == [(0,)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
async def test_a_list_of_stop_words_is_imported_and_its_dropped_lines_named(scene, encoding):
    save("stop-words.txt", 'в личку\r\n\r\n=hi\r\n!!!\r\n"lucky draw", "５０"\r\n', encoding)
    said = cli("import", "stop-words.txt", "--chat", scene.group.id).stdout
    assert re.findall(r"Dropped line (\d)", said) == ["3", "4"]
    assert "newly blocked: 3" in said
    assert not scene.group.has(await scene.say(scene.user(), "Lucky draw"))
    assert scene.group.has(await scene.say(scene.user(), "I think so"))
    save("spam-samples.txt", ADVERT, encoding)
    assert "`train`" in cli("import", "spam-samples.txt", "--chat", scene.group.id).stderr
