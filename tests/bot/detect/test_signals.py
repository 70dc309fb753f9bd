"""Each reason for doubt, beside the innocent message nearest to it."""

import pytest

from tests.examples import ADVERT, HAM, QUESTION, SPAM
from tests.scene import DAY, photo, words

ELSEWHERE = {"id": -1009999999999, "type": "channel", "title": "Far"}
QUOTE = {"origin": {"type": "channel", "chat": ELSEWHERE, "message_id": 1, "date": 1}}
BARE = [
    {"text": "t.me/+AbCdEfGhIjKlMnOp"},
    {"text": "look https://t.me/some_quiet_bot?start=7"},
    {"text": "@some_quiet_bot"},
    {"story": {"chat": ELSEWHERE, "id": 3}},
    {"text": "this", "external_reply": QUOTE | {"chat": ELSEWHERE}},
]
SUBSTANTIAL = "Rare tulip bulbs straight from the farm, five for the price of three"


@pytest.mark.parametrize("content", BARE)
async def test_a_bare_way_elsewhere_is_held_from_a_newcomer_alone(scene, content):
    assert not scene.group.has(await scene.say(await scene.newcomer(), **content))
    assert scene.group.has(await scene.say(scene.member, **content))
    assert scene.labels() == []


@pytest.mark.parametrize(
    "text",
    [
        f"{QUESTION} I asked in t.me/+AbCdEfGh",
        "thanks @alice",
        "/help@other_bot",
        "docs.example/faq",
    ],
)
async def test_a_link_with_a_real_question_stands(scene, text):
    assert scene.group.has(await scene.say(await scene.newcomer(), text))


async def test_a_new_channel_is_held_until_an_admin_clears_it(scene):
    channel = scene.telegram.channel("Diary")
    assert not scene.group.has(await scene.say(channel, HAM[0]))
    await scene.press(scene.cards[0], "Not spam")
    assert scene.group.has(await scene.say(channel, HAM[1]))


async def chain(scene, text, gap=10):
    sent = []
    for _ in range(3):
        sent.append(await scene.say(await scene.newcomer(), text))
        await scene.wait(gap)
    return list(map(scene.group.has, sent))


async def test_one_text_from_three_newcomers_holds_all_three(scene):
    assert await chain(scene, SUBSTANTIAL) == [False] * 3
    assert scene.rows("SELECT DISTINCT action, strike FROM incidents") == [("hold", 0)]


async def test_the_same_an_hour_apart_stands(scene):
    assert await chain(scene, SUBSTANTIAL, 3600) == [True] * 3


@pytest.mark.parametrize(
    "text",
    [
        "+1",
        "Happy new year to all of you!",
        "Всем привет, с наступающим Новым годом!",
        "Happy birthday Anna, wishing you all the best today!",
    ],
)
async def test_a_chain_of_greetings_stands(day_one, text):
    assert await chain(day_one, text) == [True] * 3


async def test_a_third_time_from_one_member_holds_them_all_but_a_retry_stands(scene):
    sent = [await scene.say(scene.member, SUBSTANTIAL) for _ in range(2)]
    assert all(map(scene.group.has, sent))
    sent += [await scene.say(scene.member, SUBSTANTIAL) for _ in range(58)]
    assert not any(map(scene.group.has, sent))
    assert (len(scene.cards), scene.labels()) == (1, [])


async def burst(scene, sender, contents, gap=0.5):
    for content in contents:
        scene.group.post(sender, **content)
        scene.clock.now += gap
    await scene.settle()
    return scene.group.status(sender)


CHATTER = [{"text": f"the build {n}"} for n in range(14)]


async def test_a_flood_brings_a_short_mute_and_one_card(scene):
    assert await burst(scene, scene.member, CHATTER) == "restricted"
    (card,) = scene.cards
    assert "muted for 10 minutes" in words(card)
    await scene.wait(700)
    assert scene.group.status(scene.member) == "member"


async def test_not_spam_ends_a_flood_mute(scene):
    await burst(scene, scene.member, CHATTER)
    await scene.press(scene.cards[0], "Not spam")
    assert scene.group.status(scene.member) == "member"


@pytest.mark.parametrize(
    ("contents", "gap"),
    [
        ([{"photo": photo(f"p{n}"), "media_group_id": f"a{n // 10}"} for n in range(30)], 0.1),
        ([each | {"forward_origin": QUOTE["origin"]} for each in CHATTER], 0),
        (CHATTER, 60),
    ],
    ids=["albums", "forwards", "backlog"],
)
async def test_what_only_arrives_together_is_no_flood(scene, contents, gap):
    assert await burst(scene, scene.member, contents, gap) == "member"
    assert not scene.cards


async def test_a_trusted_member_may_talk_fast(scene):
    assert await burst(scene, await scene.regular(), CHATTER) == "member"


async def test_one_warning_about_a_scam_stands_even_when_edited_or_a_day_apart(scene):
    regular = await scene.regular()
    warning = await scene.say(regular, f"A scam: {ADVERT} scam.example")
    scene.group.edit(warning, f"Careful, a scam: {ADVERT} scam.example")
    await scene.settle()
    await scene.wait(DAY)
    assert scene.group.has(await scene.say(regular, SPAM[3])) and scene.group.has(warning)


async def test_a_group_that_never_checks_has_none_of_this(scene):
    await scene.choose("Never check")
    assert await chain(scene, SUBSTANTIAL) == [True] * 3
    assert await burst(scene, scene.member, CHATTER) == "member"
    assert await burst(scene, await scene.regular(), [{"text": text} for text in SPAM]) == "member"
