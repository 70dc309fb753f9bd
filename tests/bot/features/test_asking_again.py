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


async def test_a_bio_that_was_read_counts_at_once(guarded):
    user = await channel_owner(guarded, HAM[0], bio=ADVERT)
    throttle(guarded, POSTS)
    assert not guarded.group.has(await guarded.say(user, "so true"))
    await guarded.wait(300)
    assert len(guarded.cards) == 1


@pytest.mark.parametrize("seconds", [300, 2_000])
@pytest.mark.parametrize("method", ["getChat", POSTS])
async def test_the_rest_is_asked_for_when_telegram_allows_it(guarded, method, seconds):
    user = await channel_owner(guarded, ADVERT)
    throttle(guarded, method, seconds)
    message = await guarded.say(user, "so true")
    await guarded.wait(seconds - 100)
    assert guarded.group.has(message) and asked_about(guarded, user) == 1
    await guarded.wait(100)
    assert not guarded.group.has(message)


async def test_an_innocent_profile_stays_innocent(guarded):
    user = await channel_owner(guarded, HAM[0], bio="Keeps bees, and mends clocks")
    throttle(guarded, POSTS)
    first = await guarded.say(user, "so true")
    await guarded.wait(300)
    second = await guarded.say(user, HAM[1])
    assert guarded.group.has(first) and guarded.group.has(second)
    assert asked_about(guarded, user) == 2


async def test_those_who_wait_behind_it_are_asked_about_too(guarded):
    users = [await guarded.newcomer(bio=ADVERT) for _ in range(2)]
    throttle(guarded, "getChat", 2_000)
    messages = [guarded.group.post(user, text) for user, text in zip(users, HAM, strict=False)]
    await guarded.settle()
    messages.append(await guarded.say(await guarded.newcomer(bio=ADVERT), "so true"))
    await guarded.wait(2_000)
    assert not any(map(guarded.group.has, messages))


async def test_a_commenter_is_asked_about_again(guarded):
    channel = guarded.telegram.channel("News")
    group = guarded.telegram.group("Comments", guarded.admin, linked_channel=channel)
    post = group.forward_from_channel("A new release is out")
    await guarded.settle()
    guarded.telegram.profiles[(user := guarded.user())["id"]] = {"bio": ADVERT}
    throttle(guarded, "getChatMember", 30)
    comment = group.comment(user, "so true", post)
    await guarded.settle()
    assert not (guarded.telegram.unspent_faults or group.has(comment))


async def test_a_server_error_passes(guarded):
    user = await guarded.newcomer(bio=ADVERT)
    guarded.telegram.fail("getChat", 502, "Bad Gateway", times=3)
    message = await guarded.say(user, "so true")
    await sit_out(guarded)
    assert not guarded.group.has(message)


async def test_a_slow_answer_passes(guarded, monkeypatch):
    user = await guarded.newcomer(bio=ADVERT)
    delays = [3600]
    monkeypatch.setattr(profiles, "FETCH_SECONDS", 0.05)
    guarded.telegram.delay = lambda method, _: delays.pop() if delays and method == "getChat" else 0
    assert not guarded.group.has(await guarded.say(user, "so true"))
    assert not delays


async def test_after_a_long_outage_the_next_message_asks_afresh(guarded):
    user = await guarded.newcomer(bio=ADVERT)
    guarded.telegram.fail("getChat", 502, "Bad Gateway", times=profiles.TRIES)
    first = await guarded.say(user, "so true")
    await sit_out(guarded)
    assert guarded.group.has(first) and not guarded.telegram.unspent_faults
    assert not guarded.group.has(await guarded.say(user, HAM[0]))


async def test_a_hidden_profile_is_not_asked_for_again(guarded):
    user = await guarded.newcomer()
    guarded.telegram.fail("getChat", 400, "Bad Request: chat not found")
    for text in HAM[:2]:
        await guarded.say(user, text)
        await guarded.wait(300)
    assert asked_about(guarded, user) == 1


async def test_nobody_is_asked_about_once_forgotten(guarded):
    user = await channel_owner(guarded, HAM[0], bio="Keeps bees, and mends clocks")
    throttle(guarded, POSTS)
    await guarded.say(user, "so true")
    forgetting.forget_user(guarded.core, user["id"])
    await guarded.wait(300)
    assert asked_about(guarded, user) == 1 and not guarded.rows("SELECT * FROM evidence")
