import asyncio
import time

import httpx
import pytest
from telegram import Bot
from telegram.error import Conflict, InvalidToken, RetryAfter

from tests.simulator.server import serve


async def ids(bot, **params):
    return [update.update_id for update in await bot.get_updates(**params)]


async def test_offsets_acknowledge(world, bot, group, user):
    for text in "abcd":
        group.post(user, text)
    assert await ids(bot, limit=2) == await ids(bot, limit=2) == [1, 2]
    assert await ids(bot, offset=3) == [3, 4, 5]
    assert await ids(bot, offset=-1) == [5]
    assert world.pending == 1


async def test_chat_member_is_opt_in_and_the_choice_sticks(world, bot, group, user):
    group.join(user)
    assert not any(update.chat_member for update in await bot.get_updates())
    await bot.get_updates(offset=3, allowed_updates=["chat_member"])
    await bot.get_updates()
    group.post(user, "unseen")
    await bot.ban_chat_member(group.id, user["id"])
    [update] = await bot.get_updates()
    assert update.chat_member.from_user.id == world.bot["id"]


async def test_a_second_poller_ends_the_first(world, bot, user):
    first = asyncio.create_task(ids(bot, timeout=5))
    await asyncio.sleep(0.1)
    second = asyncio.create_task(ids(bot, timeout=5))
    with pytest.raises(Conflict, match="other getUpdates"):
        await first
    world.private(user).post(user, "/start")
    assert await second == [1]


async def test_a_cancelled_poll_ends(world, bot):
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(bot.get_updates(timeout=30), 0.1)
    world.wait_until(lambda: world.calls_to("getUpdates"), timeout=2)


async def test_a_webhook_stops_polling(bot, group):
    await bot.set_webhook("https://example.invalid/hook")
    with pytest.raises(Conflict, match="webhook is active"):
        await bot.get_updates()
    await bot.delete_webhook(drop_pending_updates=True)
    assert await ids(bot) == []


async def test_raw_messages_exist_and_junk_is_queued(world, bot, group):
    raw = {"message_id": 70, "date": world.now(), "chat": group.info}
    world.push({"message": raw})
    world.push({"message": "junk"})
    assert world.pending == 3
    assert await bot.delete_message(group.id, 70)


async def test_faults_are_counted_and_scoped(world, bot, group, owner):
    other = world.group("Other", owner)
    world.fail("getChat", 429, "Too Many Requests", retry_after=3, chat_id=group.id)
    await bot.get_chat(other.id)
    with pytest.raises(RetryAfter):
        await bot.get_chat(group.id)
    await bot.get_chat(group.id)


async def test_http_serves_a_bot_and_stops_during_a_long_poll(world, group):
    world.slow_chats[group.id] = 0.05
    with serve(world) as url:
        with pytest.raises(InvalidToken):
            async with Bot("1:wrong", base_url=f"{url}/bot"):
                pass
        bot = Bot(world.token, base_url=f"{url}/bot")
        await bot.initialize()
        started = time.monotonic()
        assert (await bot.send_message(group.id, "123")).text == "123"
        assert time.monotonic() - started >= 0.05
        poll = asyncio.create_task(ids(bot, offset=2, timeout=30))
        await asyncio.to_thread(world.wait_until, lambda: not world.pending)
    assert await asyncio.wait_for(poll, 2) == []
    await bot.shutdown()


def test_http_takes_queries_and_json(world, group):
    with serve(world) as url, httpx.Client(base_url=f"{url}/bot{world.token}") as client:
        params = {"chat_id": group.id, "text": "true"}
        assert client.get("sendMessage", params=params).json()["result"]["text"] == "true"
        assert client.post("sendMessage", json=params).json()["result"]["text"] == "true"
        assert client.post("sendMessage", json=[]).status_code == 400
        assert client.post("banChatMember", json=params).status_code == 400
        assert client.post("sendPigeon").status_code == 404
