"""An advert in a newcomer's name, bio or channel. All the profiles are model-written."""

import asyncio

import pytest

from chatsieve.incidents import lookups
from chatsieve.runtime.intake import Poller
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


async def test_the_last_posts_of_a_personal_channel_count(scene):
    channel = scene.telegram.channel("Diary")
    user = await scene.newcomer(personal_chat=channel)
    post = {"message_id": 1, "date": 1, "chat": channel, "text": ADVERT}
    scene.telegram.personal_posts[user["id"]] = [post]
    assert not scene.group.has(await scene.say(user, "so true"))


async def test_an_old_member_is_not_looked_up_and_a_newcomer_once(scene):
    user = await scene.newcomer(bio=PLAIN[0])
    for sender in (scene.member, user, user):
        await scene.say(sender, QUESTION)
    asked = [call.params["chat_id"] for call in scene.telegram.calls_to("getChat")]
    assert [chat for chat in asked if chat > 0] == [user["id"]]


async def test_a_ruling_teaches_the_profile_and_not_the_message(scene):
    await scene.say(await scene.newcomer(bio=ADVERT), "so true")
    await scene.press(scene.cards[0], "Spam")
    assert scene.labels() == [("spam", "")]
    assert scene.group.has(await scene.say(await scene.newcomer(), "so true"))


async def test_not_spam_clears_a_profile_and_reposts_only_the_message(scene):
    await scene.say(user := await scene.newcomer(bio=ADVERT), "so true")
    await scene.press(scene.cards[0], "Not spam")
    assert scene.reposts("so true") and not scene.reposts(ADVERT)
    assert scene.group.has(await scene.say(user, QUESTION))


@pytest.mark.parametrize("fault", [(400, "Bad Request: chat not found"), (500, "Internal")])
async def test_a_failing_lookup_changes_nothing(scene, fault):
    user = await scene.newcomer(bio=ADVERT)
    scene.telegram.fail("getChat", *fault, chat_id=user["id"], times=9)
    message = await scene.say(user, "so true")
    for _ in range(8):
        await scene.wait(200)
    assert scene.group.has(message)
    assert not scene.rows("SELECT * FROM tasks WHERE lane = 'profile'")


async def test_a_hanging_lookup_delays_no_deletion(scene):
    user = await scene.newcomer()
    scene.telegram.slow_chats[user["id"]] = 3600
    scene.group.post(user, QUESTION)
    spam = scene.group.post(scene.user(), ADVERT)
    settling = asyncio.create_task(scene.settle())
    async with asyncio.timeout(5):
        while scene.group.has(spam):  # noqa: ASYNC110
            await asyncio.sleep(0.005)
    assert scene.rows("SELECT kind FROM tasks WHERE lane = 'profile'") == [("profile",)]
    settling.cancel()


async def test_a_recheck_does_not_overrule_an_admin(scene):
    message = scene.group.post(await scene.newcomer(bio=ADVERT), "so true")
    await scene.command("/ham", message)
    assert scene.group.has(message)


async def test_a_crowd_ahead_of_an_advert_profile_does_not_hide_it(scene):
    advertiser = await scene.newcomer(bio=ADVERT)
    await scene.wait(15 * 86_400)
    for number in range(30):
        scene.group.post(scene.user(), f"the build {number}")
    last = scene.group.post(advertiser, "so true")
    await scene.settle()
    assert not scene.group.has(last)


@pytest.mark.parametrize("catches_up", [True, False])
async def test_a_backlog_puts_off_lookups_for_a_while_but_no_deletion(scene, catches_up):
    advertiser, runtime = await scene.newcomer(bio=ADVERT), scene.runtime
    posted = [scene.group.post(advertiser, "so true"), scene.group.post(scene.user(), ADVERT)]
    runtime.inbox.note_backlog(True)
    await Poller(runtime.api, runtime.inbox).poll(0)
    await runtime.jobs.finish()
    assert list(map(scene.group.has, posted)) == [True, False]
    if catches_up:
        runtime.inbox.note_backlog(False)
    else:
        scene.clock.now += lookups.GIVES_WAY_SECONDS
        runtime.outbox.wake()
    await runtime.jobs.finish()
    assert scene.telegram.calls_to("getChat")[-1].params["chat_id"] == advertiser["id"]
    await scene.settle()
    assert not scene.group.has(posted[0])


async def test_lookups_are_bounded_in_a_crowd(scene, monkeypatch):
    monkeypatch.setattr(lookups, "MOST_WAITING", 5)
    await scene.wait(15 * 86_400)
    for number in range(30):
        scene.group.post(scene.user(), f"the build {number}")
    await scene.settle()
    assert 0 < len(scene.telegram.calls_to("getChat")) < 30


async def test_reactions_from_an_advert_go_with_one_card(scene):
    message = await scene.say(scene.member, QUESTION)
    lurker, advertiser = await scene.newcomer(bio=PLAIN[2]), await scene.newcomer(bio=ADVERT)
    for user in (lurker, advertiser, advertiser):
        scene.group.react(message, user)
        await scene.settle()
    assert scene.group.reactors == {lurker["id"]} and scene.group.has(message)
    (card,) = scene.cards
    assert scene.group.status(advertiser) == "member"
    await scene.press(card, "Ban")
    assert scene.group.status(advertiser) == "kicked"


async def test_a_channels_reactions_are_judged_as_a_persons(scene):
    own, plain, advertiser = (scene.telegram.channel(title) for title in ("Ours", "Cats", "Tips"))
    for channel, description in ((own, ADVERT), (plain, PLAIN[2]), (advertiser, ADVERT)):
        scene.telegram.profiles[channel["id"]] = {"description": description}
    group = scene.telegram.group("Comments", scene.admin, linked_channel=own)
    message = await scene.say(scene.member, QUESTION, chat=group)
    for actor in (own, group.info, plain, advertiser):
        group.react(message, actor)
        await scene.settle()
    assert group.reactors == {own["id"], group.id, plain["id"]}
    (card,) = scene.cards
    await scene.press(card, "Ban")
    assert group.status(advertiser) == "kicked"


@pytest.mark.parametrize("first", ["reacts", "asks to join", "wrote an hour ago"])
async def test_a_profile_that_was_clean_at_first_is_read_again(scene, first):
    user = await scene.newcomer(bio=PLAIN[2])
    if first == "reacts":
        scene.group.react(await scene.say(scene.member, QUESTION), user)
    elif first == "asks to join":
        await scene.grant("can_delete_messages", "can_restrict_members", "can_invite_users")
        scene.group.ask_to_join(user, bio=PLAIN[2])
    else:
        await scene.say(user, "hello")
        await scene.wait(3700)
    await scene.settle()
    scene.telegram.profiles[user["id"]] = {"bio": ADVERT}
    assert not scene.group.has(await scene.say(user, "so true"))


@pytest.mark.parametrize("text, stands", [(ADVERT, False), (PLAIN[2], True)])
async def test_every_part_of_a_profile_counts(scene, text, stands):
    channel = scene.telegram.channel("Diary")
    scene.telegram.profiles[channel["id"]] = {"description": text}
    music = {"file_id": "a", "file_unique_id": "a", "duration": 1, "title": text}
    for profile in (
        {"personal_chat": channel},
        {"first_profile_audio": music},
        {"business_location": {"address": text}},
        {"business_intro": {"message": text}},
        {"active_usernames": ["ann", text.replace(" ", "_")]},
    ):
        message = await scene.say(await scene.newcomer(**profile), "so true")
        assert scene.group.has(message) == stands, profile
        await scene.wait(600)
