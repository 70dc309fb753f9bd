"""A passing failure of Telegram's only delays a profile."""

import pytest

from chatsieve.features import profiles
from chatsieve.runtime import forgetting
from tests.examples import ADVERT, HAM

POSTS = "getUserPersonalChatMessages"


def throttle(scene, method, seconds=300, **options):
    scene.telegram.fail(method, 429, "Too Many Requests", retry_after=seconds, **options)


async def sit_out(scene):
    for _ in range(profiles.TRIES):
        await scene.wait(200)


def asked_about(scene, user):
    return sum(call.params["chat_id"] == user["id"] for call in scene.telegram.calls_to("getChat"))


async def channel_owner(scene, post, bio=""):
    channel = scene.telegram.channel("Diary")
    user = await scene.newcomer(personal_chat=channel, bio=bio)
    posts = [{"message_id": 1, "date": 1, "chat": channel, "text": post}]
    scene.telegram.personal_posts[user["id"]] = posts
    return user


async def test_a_bio_that_was_read_counts_at_once(scene):
    user = await channel_owner(scene, HAM[0], bio=ADVERT)
    throttle(scene, POSTS)
    assert not scene.group.has(await scene.say(user, "so true"))
    await scene.wait(300)
    assert len(scene.cards) == 1


@pytest.mark.parametrize("seconds", [300, 2_000])
@pytest.mark.parametrize("method", ["getChat", POSTS])
async def test_the_rest_is_asked_for_when_telegram_allows_it(scene, method, seconds):
    user = await channel_owner(scene, ADVERT)
    throttle(scene, method, seconds)
    message = await scene.say(user, "so true")
    await scene.wait(seconds - 100)
    assert scene.group.has(message) and asked_about(scene, user) == 1
    await scene.wait(100)
    assert not scene.group.has(message)


async def test_an_innocent_profile_stays_innocent(scene):
    user = await channel_owner(scene, HAM[0], bio="Keeps bees, and mends clocks")
    throttle(scene, POSTS)
    first = await scene.say(user, "so true")
    await scene.wait(300)
    second = await scene.say(user, HAM[1])
    assert scene.group.has(first) and scene.group.has(second)
    assert asked_about(scene, user) == 2


async def test_those_who_wait_behind_it_are_asked_about_too(scene):
    users = [await scene.newcomer(bio=ADVERT) for _ in range(2)]
    throttle(scene, "getChat", 2_000)
    messages = [scene.group.post(user, text) for user, text in zip(users, HAM, strict=False)]
    await scene.settle()
    messages.append(await scene.say(await scene.newcomer(bio=ADVERT), "so true"))
    await scene.wait(2_000)
    assert not any(map(scene.group.has, messages))


async def test_a_commenter_is_asked_about_again(scene):
    channel = scene.telegram.channel("News")
    group = scene.telegram.group("Comments", scene.admin, linked_channel=channel)
    post = group.forward_from_channel("A new release is out")
    await scene.settle()
    scene.telegram.profiles[(user := scene.user())["id"]] = {"bio": ADVERT}
    throttle(scene, "getChatMember", 30)
    comment = group.comment(user, "so true", post)
    await scene.settle()
    assert not (scene.telegram.unspent_faults or group.has(comment))


async def test_a_server_error_passes(scene):
    user = await scene.newcomer(bio=ADVERT)
    scene.telegram.fail("getChat", 502, "Bad Gateway", times=3)
    message = await scene.say(user, "so true")
    await sit_out(scene)
    assert not scene.group.has(message)


async def test_a_slow_answer_passes(scene, monkeypatch):
    user = await scene.newcomer(bio=ADVERT)
    delays = [3600]
    monkeypatch.setattr(profiles, "FETCH_SECONDS", 0.05)
    scene.telegram.delay = lambda method, _: delays.pop() if delays and method == "getChat" else 0
    assert not scene.group.has(await scene.say(user, "so true"))
    assert not delays


async def test_after_a_long_outage_the_next_message_asks_afresh(scene):
    user = await scene.newcomer(bio=ADVERT)
    scene.telegram.fail("getChat", 502, "Bad Gateway", times=profiles.TRIES)
    first = await scene.say(user, "so true")
    await sit_out(scene)
    assert scene.group.has(first) and not scene.telegram.unspent_faults
    assert not scene.group.has(await scene.say(user, HAM[0]))


async def test_a_hidden_profile_is_not_asked_for_again(scene):
    user = await scene.newcomer()
    scene.telegram.fail("getChat", 400, "Bad Request: chat not found")
    for text in HAM[:2]:
        await scene.say(user, text)
        await scene.wait(300)
    assert asked_about(scene, user) == 1


async def test_nobody_is_asked_about_once_forgotten(scene):
    user = await channel_owner(scene, HAM[0], bio="Keeps bees, and mends clocks")
    throttle(scene, POSTS)
    await scene.say(user, "so true")
    forgetting.forget_user(scene.core, user["id"])
    await scene.wait(300)
    assert asked_about(scene, user) == 1 and not scene.rows("SELECT * FROM evidence")
