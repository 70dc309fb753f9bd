"""Rules spare other words, other sentences and missing spaces, and still see through disguises."""

import unicodedata

import pytest

from chatsieve.detect.addresses import promotes_an_address
from chatsieve.features import rules
from chatsieve.features.rules import rulebook
from chatsieve.features.rules.rulebook import Match, Rule, Rulebook, meaning_of
from chatsieve.store import groups
from chatsieve.store.groups import Admin
from tests.bot.features.rules.test_rulebook import blocks
from tests.scene import words

DIFFERENT_WORDS = """
    bán/bạn bán/ban ban/bạn đá/da thưởng/thường thuong/thương cờ/cơ
    мой/мои войны/воины все/всё небо/нёбо її/іі ґрати/грати қол/кол өт/от
    año/ano campaña/campana papá/papa avó/avô maçã/maca côte/cote
    łaska/laska sąd/sad sądzić/sadzić być/byc být/byt řada/rada kaša/kasa
    sık/sik öl/ol çam/cam şık/sık kör/kor fată/față
    får/far høre/hore säde/sade schön/schon drücken/drucken ä/a
    Brüder/Bruder gefördert/gefordert zählung/zahlung välittää/valittaa ölmüş/olmuş
    πότε/ποτέ
    バカ/ハカ パン/バン かぎ/かき ข้าว/ขาว ป่า/ปา มี/มี่ เสือ/เสื้อ ไก/ก
    काम/कम दिन/दीन কোন/কেন கொடு/கெடு 도박/대박 사기/시기
"""


@pytest.mark.parametrize("pair", DIFFERENT_WORDS.split())
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_mark_that_makes_another_word_is_no_disguise(pair, form):
    words = pair.split("/")
    for rule, other in (words, words[::-1]):
        same, other = (unicodedata.normalize(form, each) for each in (rule, other))
        assert blocks(rule, same) and blocks(same, rule) and not blocks(rule, other)
        assert meaning_of(rule).key == meaning_of(same).key != meaning_of(other).key


@pytest.mark.parametrize(
    ("rule", "caught", "spared"),
    [
        ("casino", ["ćäšíñö", "cásino", "casıno", "c̶a̶s̶i̶n̶o̶", "ca\u0301\u0302\u0303sino"], []),
        ("casino", ["ć ä š í ñ ö", "саsinо", "CASİNO", "çäs1no"], ["casinos"]),
        ("casino", ["best cäsino", "casinö", "CÄSINO"], []),
        ("bitcoin", ["buy bitcöin", "bitcoiñ"], []),
        ("bonus", ["bönus", "bonüs"], []),
        ("airdrop", ["airdröp", "äirdrop"], []),
        ("cho vay", ["Cho vay nhanh"], ["sao anh lại ngồi chỗ vậy"]),
        ("cash", ["çåšh", "c̲a̲s̲h̲", "cásн", "cạsh"], []),
        ("bán", ["BÁN", "b\u0430\u0301n", "b̶á̶n̶"], ["cảm ơn bạn nhiều"]),
        ("мой", ["МОЙ", "м0й", "мoй"], ["мои друзья пришли"]),
        ("войн*", ["войны"], ["воины"]),
        ("заработок", ["зарабо́ток", "зäрäботок"], []),
        ("надёжный доход", ["надежный доход"], []),
        ("pożyczka", ["pozyczka", "POŻYCZKA"], []),
        ("kazançlı", ["KAZANÇLI"], []),
        ("KAZANÇLI", ["kazançlı"], []),
        ("kiếm tiền", ["kiem tien"], ["kiểm tiền", "kiêm tiên"]),
        ("free money", ["frée mönéy"], []),
        ("ربح", ["رِبْح"], []),
        ("バカ", ["ﾊﾞｶ"], ["ﾊｶ"]),
        ("schon.de", ["schon.de", "šçhon.de"], ["schön.de"]),
    ],
)
def test_disguises_are_still_seen_through(rule, caught, spared):
    assert [text for text in caught + spared if blocks(rule, text)] == caught


@pytest.mark.parametrize(
    ("rule", "caught", "spared"),
    [
        (
            "加微信",
            ["请加微信。", "加 微 信", "加.微.信", "加。微。信", "加-微信", "加🌷微信"],
            [
                f"我也参加{stop}微信里说"
                for stop in ("。", "！", "？", ".", "，", "\n", "……", "。🌷")
            ],
        ),
        (
            "free money",
            ["Free money.", "free, money", "free.money", "FREE\nMONEY", "free\nmoney"],
            [f"I am free{stop}Money is short" for stop in (". ", ".", "! ", "?", "\n", '." ')],
        ),
        ("free money", ["free - money"], ["are you free? money is short", "free. money"]),
        ("Act now! Win", ["act now! win", "act now win", "Act now. Win"], ["Act. Now win"]),
        ("try shop.example now", ["Try Shop.Example Now"], []),
        ("पैसे कमाओ", ["पैसे कमाओ।"], ["पैसे। कमाओ"]),
        ("ربح سريع", ["ربح سريع"], ["ربح؟ سريع"]),
    ],
)
def test_no_phrase_spans_the_end_of_a_sentence(rule, caught, spared):
    assert [text for text in caught + spared if blocks(rule, text)] == caught


@pytest.mark.parametrize(
    ("rule", "caught", "spared"),
    [
        (
            ".top",
            ["DESK.TOP now", "Desk.top now", "see Desk.Top", "desk.tOp now", "win24.Top now"],
            ["the desk.Top shelf", "Thanks.Top answer", "Nice work.Top!", "by 5.Top floor"],
        ),
        (
            "desk.top",
            ["Try Desk.Top now", "https://desk.Top now", "desk.Top/a now", "on desk.top now"],
            ["the desk.Top shelf", "Desk.Top shelf", "the desk. Top shelf", "the table.Top shelf"],
        ),
        (".top", ["Luckywin.Top", "go desk.Top/a"], ["on the desk.Top.", "the desk.Top 👍"]),
        (".online", ["Play at Win.Online"], ["Is the class in the hall?No.Online"]),
        ("luckywin.com", ["join luckywin.Com and see", "join luckywin.Com!"], ["luckywin. Com"]),
        (".xyz", ["join luckywin.Xyz now"], ["the axes. Xyz order"]),
        (".cc", ["join luckywin.Cc now"], ["sent. Cc me"]),
        (".it", ["shop.it is up"], ["I fixed the tap.It's dry", "Ok.It works"]),
        ("t.me", ["T.Me/shop"], ["I didn't.Me neither"]),
        (".net", ["Try Shop.Net now", "wasp.net", "https://asp.net"], ["I use ASP.NET", "vb.net"]),
        ("asp.net", ["I use ASP.NET"], ["I use VB.NET"]),
    ],
)
def test_a_missing_space_is_no_address(rule, caught, spared):
    assert [text for text in caught + spared if blocks(rule, text)] == caught


@pytest.mark.parametrize(
    "name", ["Ivan ASP.NET", "ivan asp.net dev", "Ivan ASP.NET/React", "Ann Node.js", "Bo VB.NET"]
)
def test_a_trade_in_a_name_is_no_advert(name):
    assert not promotes_an_address(name)
    assert promotes_an_address(f"{name} COINS.NET")


@pytest.mark.parametrize(
    ("key", "stored", "other"),
    [
        ("phrase:ban", "bán", "ban"),
        ("phrase:\u1103\u1107", "도박", "대박"),
        ("stem:мои", "мой*", "мои*"),
    ],
)
async def test_a_rule_under_a_key_with_no_marks_stays_a_rule_of_its_own(scene, key, stored, other):
    core, chat = scene.core, scene.group.id

    def in_force():
        return sorted((rule.text, rule.kind) for rule in rulebook.own_rules(core.db, chat))

    rulebook.put(core.db, chat, key, stored, "block")
    await scene.command(f"/block {other}")
    both = sorted([(stored, "block"), (other, "block")])
    assert in_force() == both
    assert not scene.group.has(await scene.say(scene.user(), stored.rstrip("*")))
    await scene.command(f"/allow {stored}")
    assert in_force() == sorted([(stored, "allow"), (other, "block")])
    await scene.command("/undo")
    assert in_force() == both
    number = next(rule.id for rule in rulebook.own_rules(core.db, chat) if rule.key == key)
    rules.remove(core, groups.current(core.db, chat), number, Admin(1, "Ann"))
    assert in_force() == [(other, "block")]


@pytest.mark.parametrize(
    ("rule", "disguised", "honest"),
    [
        ("desk.top", "join desk.Top now", "It is on the desk.Top shelf"),
        ("poker", "who is up for pöker", "ich mag Pöker nicht"),
        ("kiem tien", "ai muốn kiếm tiền", "mai đi kiểm tiền"),
    ],
)
async def test_what_may_be_a_disguise_is_a_doubt_and_costs_nothing(scene, rule, disguised, honest):
    await scene.command(f"/block {rule}")
    assert not scene.group.has(await scene.say(await scene.newcomer("Max"), disguised))
    assert scene.group.has(await scene.say(scene.member, honest))
    assert f"suspect phrase or domain: {rule}" in words(scene.cards[-1])
    assert scene.rows("SELECT action, strike FROM incidents") == [("hold", 0), ("flag", 0)]


@pytest.mark.parametrize(
    "pair", ["ban/bạn", "thuong/thường", "ano/año", "войны/воины", "schön/schon", "cho vạy/chỗ vậy"]
)
def test_a_syllable_or_a_rule_with_marks_does_not_even_doubt_its_neighbours(pair):
    rule, other = pair.split("/")
    assert Rulebook([Rule(1, 1, "", rule, "block")]).match(other) == Match(other)
