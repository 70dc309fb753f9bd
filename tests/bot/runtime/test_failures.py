import asyncio

import pytest

from tests.examples import ADVERT, QUESTION, UNSEEN_ADVERT
from tests.scene import Scene, words

METHODS = [
    "getChatAdministrators",
    "deleteMessage",
    "getChatMember",
    "banChatMember",
    "sendMessage",
]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("status", [429, 502])
async def test_a_passing_failure_loses_nothing(scene, method, status):
    missed = await scene.say(scene.member, UNSEEN_ADVERT)
    scene.telegram.fail(method, status, "Try later", retry_after=1 if status == 429 else None)
    await scene.command("/spam", reply_to=missed)
    async with asyncio.timeout(20):  # An admin list is asked for again in real time.
        while not scene.cards:
            await asyncio.sleep(0.05)
            await scene.settle()
    assert not scene.telegram.unspent_faults
    assert not scene.group.messages
    assert scene.group.status(scene.member) == "kicked"
    assert len(scene.labels()) == len(scene.cards) == 1


async def test_retry_after_is_honoured(scene):
    scene.telegram.fail("deleteMessage", 429, "Too Many Requests", retry_after=200)
    spam = await scene.say(scene.member, ADVERT)
    await scene.wait(100)
    assert len(scene.telegram.calls_to("deleteMessage")) == 1
    await scene.wait(101)
    assert not scene.group.has(spam)


async def test_one_undeletable_message_does_not_save_the_rest(scene):
    scene.group.post(scene.user(), ADVERT)
    stuck = scene.group.post(scene.user(), ADVERT, date=1)
    for _ in range(20):
        scene.group.post(scene.user(), ADVERT)
    await scene.settle()
    assert list(scene.group.messages.values()) == [stuck]


async def test_a_bad_update_is_set_aside(scene):
    chat = scene.group.info
    scene.telegram.push({"message": {"chat": chat, "text": 5}})
    scene.telegram.push({"callback_query": {"data": "chatsieve:x", "message": {"chat": chat}}})
    assert not scene.group.has(await scene.say(scene.member, ADVERT))
    assert scene.core.events.pop("set_aside") == 2


async def test_a_slow_group_holds_up_no_other(scene):
    slow = scene.telegram.group("Slow", scene.admin)
    scene.telegram.slow_chats[slow.id] = 60
    slow.post(scene.member, ADVERT)
    spam = scene.group.post(scene.member, ADVERT)
    settling = asyncio.create_task(scene.settle())
    await asyncio.to_thread(scene.telegram.wait_until, lambda: not scene.group.has(spam), 20)
    settling.cancel()
    assert slow.messages


async def test_unfinished_work_resumes_at_start_up(trained):
    async with Scene(trained) as first:
        first.telegram.fail("deleteMessage", 429, "Too Many Requests", retry_after=200)
        spam = await first.say(first.member, ADVERT)
        ham = await first.say(first.member, QUESTION)
    async with Scene(trained, telegram=first.telegram) as second:
        await second.wait(300)
        assert (first.group.has(spam), first.group.has(ham)) == (False, True)
        assert ADVERT in words(first.cards[0])
