"""An advert in a newcomer's name, bio or channel. All the profiles are model-written."""

import asyncio

import pytest

from tests.examples import ADVERT, QUESTION
from tests.scene import words

ADVERTS = [
    "Earn $500 a day with my crypto signals, DM me now",
    "My private photos 18+ 🔞 t.me/+AbCdEfGhIjKl",
    "Заработок от 5000 рублей в день, пиши в лс",
]
PLAIN = [
    "Backend developer in Lisbon. https://ana.example",
    "Photographer | Portfolio: lens.example/work",
    "Mum of two, runner, coffee",
    "Люблю горы и котов. Мой блог: koty.example",
    "Дизайнер интерьеров, Москва",
    "Any details such as age, occupation or city",
    "Work: @acme_design",
]


async def test_an_advert_in_a_bio_holds_a_harmless_message(day_one):
    for bio in ADVERTS:
        assert not day_one.group.has(await day_one.say(await day_one.newcomer(bio=bio), "so true"))
        assert bio in words(day_one.cards[-1])


async def test_a_plain_bio_with_a_link_stands(day_one):
    for bio in PLAIN:
        assert day_one.group.has(await day_one.say(await day_one.newcomer(bio=bio), "so true")), bio


async def test_an_advert_for_a_name_holds_without_a_lookup(day_one):
    day_one.telegram.fail("getChat", 400, "Bad Request: chat not found", times=9)
    user = await day_one.newcomer("Easy money, earn $900 daily, guaranteed profit")
    assert not day_one.group.has(await day_one.say(user, "so true"))


async def test_the_last_posts_of_a_personal_channel_count(guarded):
    channel = guarded.telegram.channel("Diary")
    user = await guarded.newcomer(personal_chat=channel)
    post = {"message_id": 1, "date": 1, "chat": channel, "text": ADVERT}
    guarded.telegram.personal_posts[user["id"]] = [post]
    assert not guarded.group.has(await guarded.say(user, "so true"))


async def test_an_old_member_is_not_looked_up_and_a_newcomer_once(guarded):
    user = await guarded.newcomer(bio=PLAIN[0])
    for sender in (guarded.member, user, user):
        await guarded.say(sender, QUESTION)
    asked = [call.params["chat_id"] for call in guarded.telegram.calls_to("getChat")]
    assert [chat for chat in asked if chat > 0] == [user["id"]]


async def test_a_ruling_teaches_the_profile_and_not_the_message(guarded):
    await guarded.say(await guarded.newcomer(bio=ADVERT), "so true")
    await guarded.press(guarded.cards[0], "Spam")
    assert guarded.labels() == [("spam", "")]
    assert guarded.group.has(await guarded.say(await guarded.newcomer(), "so true"))


async def test_not_spam_clears_a_profile_and_reposts_only_the_message(guarded):
    await guarded.say(user := await guarded.newcomer(bio=ADVERT), "so true")
    await guarded.press(guarded.cards[0], "Not spam")
    assert guarded.reposts("so true") and not guarded.reposts(ADVERT)
    assert guarded.group.has(await guarded.say(user, QUESTION))


@pytest.mark.parametrize("fault", [(400, "Bad Request: chat not found"), (500, "Internal")])
async def test_a_failing_lookup_changes_nothing(guarded, fault):
    user = await guarded.newcomer(bio=ADVERT)
    guarded.telegram.fail("getChat", *fault, chat_id=user["id"], times=9)
    message = await guarded.say(user, "so true")
    for _ in range(8):
        await guarded.wait(200)
    assert guarded.group.has(message)
    assert not guarded.rows("SELECT * FROM tasks WHERE lane = 'profile'")


async def test_a_hanging_lookup_delays_no_deletion(guarded):
    user = await guarded.newcomer()
    guarded.telegram.slow_chats[user["id"]] = 3600
    guarded.group.post(user, QUESTION)
    spam = guarded.group.post(guarded.user(), ADVERT)
    settling = asyncio.create_task(guarded.settle())
    async with asyncio.timeout(5):
        while guarded.group.has(spam):  # noqa: ASYNC110
            await asyncio.sleep(0.005)
    assert guarded.rows("SELECT kind FROM tasks WHERE lane = 'profile'") == [("profile",)]
    settling.cancel()


async def test_a_recheck_does_not_overrule_an_admin(guarded):
    message = guarded.group.post(await guarded.newcomer(bio=ADVERT), "so true")
    await guarded.command("/ham", message)
    assert guarded.group.has(message)


async def test_lookups_are_bounded_in_a_crowd(guarded):
    await guarded.wait(15 * 86_400)
    for number in range(100):
        guarded.group.post(guarded.user(), f"the build {number}")
    await guarded.settle()
    assert 0 < len(guarded.telegram.calls_to("getChat")) < 100


async def test_reactions_from_an_advert_go_with_one_card(guarded):
    message = await guarded.say(guarded.member, QUESTION)
    lurker, advertiser = await guarded.newcomer(bio=PLAIN[2]), await guarded.newcomer(bio=ADVERT)
    for user in (lurker, advertiser, advertiser):
        guarded.group.react(message, user)
        await guarded.settle()
    assert guarded.group.reactors == {lurker["id"]} and guarded.group.has(message)
    (card,) = guarded.cards
    assert guarded.group.status(advertiser) == "member"
    await guarded.press(card, "Ban")
    assert guarded.group.status(advertiser) == "kicked"
