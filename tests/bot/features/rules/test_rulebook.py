import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatsieve.detect.addresses import promotes_an_address
from chatsieve.features import rules
from chatsieve.features.rules.rulebook import Rule, Rulebook, meaning_of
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
        ("№", ["№5", "дом № 5"], ["no way", "No5"]),
        ("ℹ️", ["ℹ️Info", "seeℹ"], ["I think so"]),
        ("ℹ️ info", ["ℹ️ INFO"], ["I info"]),
        ("🅰️", ["🅰️🅰️"], ["a dog"]),
        ("Ⓜ️", ["Ⓜ️ Arbat"], ["I'm here"]),
        ("™", ["Brand™"], ["tm"]),
        ("1️⃣", ["1️⃣2️⃣"], ["1 apple", "2️⃣"]),
        ("①", ["① first"], ["1 apple"]),
        ("🅲🅰🆂🅷", ["cash", "🅲🅰🆂🅷", "c🅰️sh"], ["cashier"]),
        ("100", ["1️⃣0️⃣0️⃣", "-100"], ["1000"]),
        ("-50", ["now -50%", "−50", "–50"], ["50 people", "40-50"]),
        ("covid-19", ["covid 19", "COVID-19"], ["covid"]),
        ("ios", ["iOS", "i0s"], ["wait 10s"]),
        ("ass", ["a$$", "4ss"], ["my Galaxy A55"]),
        ("so good", ["so g00d"], ["50 good"]),
        ("free loam", ["fr33 l0am"], ["free 10am"]),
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
        ("t.me/+AbC", ["t.me/+AbC👈", "«t.me/+AbC»", "t.me/+AbCжми"], ["t.me/+AbC-d👈"]),
        *(
            (rule, ["t.me/+AbC", "t.me/joinchat/AbC", "tg://join?invite=A"], ["t.me/joinchats"])
            for rule in ("t.me/joinchat", "https://t.me/joinchat/", "t.me/+", "t.me/+*")
        ),
        ("t.me/spam*", ["t.me/spam12", "@spammer", "t.me/s/spam"], ["t.me/nospam", "spam"]),
        ("@spam*", ["t.me/spam12", "@spammer"], ["@spa", "spammer"]),
        ("shop.example/ref*", ["www.shop.example/ref12"], ["shop.example/re", "a.example/ref"]),
        ("shop.ex*", ["shop.example/a"], ["shop example", "myshop.example"]),
        ("“shop.example”", ["_shop.example_"], ["shop example"]),
        (
            "shop.example/ann",
            [f"shop.example/ann{end}" for end in ("👈", ",hi", "”", "]", "…so", "吧", "。")],
            ["shop.example/anna👈", "shop.example/ann.lee", "shop.example/ann-lee"],
        ),
        (
            "t.me/promo",
            [*(f"t.me/promo{end}" for end in ("🔥", ",hi", "”", "]", "-go", "жми")), "@promo.Join"],
            ["t.me/promo2🔥", "t.me/promo_b,hi", "@promos.Join"],
        ),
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
    st.text("ab1$.@/*t me中\u200b\u0301🌷№ℹ\u20e3-+", max_size=12),
    st.text("ab1$.@/t me中\u0301🌷№ℹ\u20e3-+", max_size=30),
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


async def test_the_reply_warns_of_names_and_sources_too(scene):
    origin = {"type": "hidden_user", "date": 1, "sender_user_name": "DM Daily"}
    await scene.say(scene.user("Max", username="max_dm"), HAM[0])
    await scene.say(scene.member, HAM[1], forward_origin=origin)
    await scene.say(scene.user("Admiral", username="admiral"), HAM[2])
    await scene.command("/block dm")
    assert f"2 good messages here, such as: DM Daily: {HAM[1]}" in scene.said


async def test_the_reply_tries_only_so_much_text_and_the_shortest_first(scene, monkeypatch):
    monkeypatch.setattr(rules, "CHARACTERS_TRIED", len(QUESTION))
    for text in ("The runner is up", QUESTION):
        await scene.say(scene.member, text)
    await scene.command("/block runner")
    assert "1 good message here: The runner is up" in scene.said


@pytest.mark.parametrize("rule", ["tg", "id", "user", "/", "="])
async def test_a_rule_does_not_see_how_the_bot_writes_a_mention(scene, rule):
    await scene.command(f"/block {rule}")
    mention = [{"type": "text_mention", "offset": 0, "length": 3, "user": scene.user("Bob")}]
    assert scene.group.has(await scene.say(scene.member, "Bob, hi", entities=mention))
    assert not scene.group.has(await scene.say(scene.member, f"Bob, {rule} hi", entities=mention))


def test_a_person_can_still_be_blocked_by_their_link():
    assert blocks("tg://user?id=7", "Bob\ntg://user?id=7")
    assert not blocks("tg://user?id=7", "Bob\ntg://user?id=78")


@pytest.mark.parametrize(
    ("rule", "caught", "spared"),
    [("@", "Ann@Work @ann_k", "Ann @ann_k\n@news"), ("@ann_k", "Ann @ann_k", "Ann K @ann")],
)
def test_the_sign_before_a_username_is_no_part_of_a_name(rule, caught, spared):
    book = Rulebook([Rule(1, 1, "", rule, "block")])
    assert book.match_names(caught).blocked and not book.match_names(spared).blocked
    assert book.match("Write to @ann_k").blocked


@pytest.mark.parametrize(
    ("advert", "person"),
    [
        ("Free Coins At Spam.example", "Dr.Ann Marie Lee"),
        ("FREE COINS AT SPAM.LINK", "PROF DR.ANN LEE"),
        ("Coins spam.link", "Ann Marie.Lee"),
        ("spam.link free coins", "ann.lee 🌸 🌸"),
        ("Spam.Com", "Dr.Ann Lee"),
        ("https://spam.link", "ann.lee"),
        ("WWW.SPAM.LINK", "Mary J.Blige"),
        ("bit.ly/coins", "Иван А.Петров"),
    ],
)
def test_a_name_with_a_site_is_told_from_a_name_with_a_dot(advert, person):
    assert promotes_an_address(advert) and not promotes_an_address(person)


async def test_a_blocked_account_covers_its_stories_and_forwards(scene):
    await scene.choose("Never check")  # Or any new channel would be held.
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
    assert "newly blocked: 2. Phrases newly suspect: 1." in said
    assert not scene.group.has(await scene.say(scene.user(), "Lucky draw"))
    assert scene.group.has(await scene.say(scene.user(), "I think so"))
    save("spam-samples.txt", ADVERT, encoding)
    assert "`train`" in cli("import", "spam-samples.txt", "--chat", scene.group.id).stderr


async def test_blocking_the_at_sign_stops_mentions_and_not_those_with_a_username(scene):
    await scene.command("/block @")
    ann, news = scene.user("Ann", username="ann_k"), scene.telegram.channel("News", username="news")
    origin = {"type": "channel", "date": 1, "chat": news, "message_id": 5}
    assert scene.group.has(await scene.say(ann, QUESTION, forward_origin=origin))
    assert not scene.group.has(await scene.say(ann, "Ask @bob_k"))


async def test_commas_never_silently_make_one_phrase_or_several(scene):
    for typed, expected in [
        ("casino, poker, betting", ["casino", "poker", "betting"]),
        ("Hi, dear", []),
        ("free coins; easy money; work from home", []),
        ("加微信，领红包，送彩金", []),
        ('"Hi, dear"', ['"Hi, dear"']),
        ("«Yes, no, maybe»", ["«Yes, no, maybe»"]),
        ("win 1,000,000", ["win 1,000,000"]),
        ("Earn a lot, write to me", ["Earn a lot, write to me"]),
    ]:
        scene.rows("DELETE FROM rules")
        await scene.say(scene.admin, f"/block {typed}", chat=scene.private)
        assert [text for (text,) in scene.rows("SELECT text FROM rules ORDER BY id")] == expected
        assert ("own line" in scene.private.from_bot[-1]["text"]) == (not expected)
    await scene.say(scene.admin, '/block "Hi, dear"', chat=scene.private)
    assert not scene.group.has(await scene.say(scene.user(), "Hi, dear!"))
    assert scene.group.has(await scene.say(scene.user(), "Hi all"))


@pytest.mark.parametrize("between", ["\t", "|", " | "])
async def test_a_row_of_a_spreadsheet_is_a_list_too(scene, between):
    await scene.command("/block " + between.join(["casino", "poker", "betting"]))
    await scene.command('/block "Crypto | Signals"')
    assert len(scene.rows("SELECT * FROM rules")) == 4


async def test_a_pasted_list_loses_its_numbers(scene):
    await scene.command("/block 1. casino\n2. a.example, b.example")
    texts = [text for (text,) in scene.rows("SELECT text FROM rules ORDER BY id")]
    assert texts == ["casino", "a.example", "b.example"]
