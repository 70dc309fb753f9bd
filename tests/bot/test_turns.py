import asyncio

from chatsieve import turns
from chatsieve.runtime import inbox
from chatsieve.turns import Slots


async def test_a_chat_that_uses_time_goes_behind_the_others(scene, monkeypatch):
    """Any use at all counts here, so that nothing depends on the machine's speed."""
    monkeypatch.setattr(inbox, "EVEN_SECONDS", 1e-9)
    other = scene.telegram.group("Other", scene.admin)
    for chat in (scene.group, other):
        await scene.say(scene.member, "hello", chat=chat)
    for number in range(50):
        scene.group.post(scene.member, f"message {number}")
    other.post(scene.member, "last")
    await scene.settle()
    handled = scene.rows("SELECT chat, id FROM messages ORDER BY rowid")[2:]
    assert [chat for chat, _ in handled].index(other.id) < 5
    own = [number for chat, number in handled if chat == scene.group.id]
    assert (len(own), own) == (50, sorted(own))


async def hold(slots, chat, until, order):
    async with slots.turn(chat):
        order.append(chat)
        await until.wait()


async def test_calls_that_hang_give_up_their_slots():
    slots, never, order = Slots(2, patience=0.001), asyncio.Event(), []
    hanging = [asyncio.create_task(hold(slots, chat, never, order)) for chat in range(30)]
    await asyncio.sleep(0)
    async with asyncio.timeout(10), slots.turn(99):
        assert len(order) == 30
    for task in hanging:
        task.cancel()


async def test_chats_that_stay_slow_share_half_and_a_cancelled_call_loses_no_slot(monkeypatch):
    monkeypatch.setattr(turns, "SLOW_SECONDS", -1)
    slots, done, order = Slots(2, patience=60), asyncio.Event(), []
    for chat in [*[0, 1, 2] * turns.SLOW_CALLS, 7]:
        async with slots.turn(chat):
            pass
    calls = [asyncio.create_task(hold(slots, chat, done, order)) for chat in (0, 1, 2, 7, 8, 9)]
    await asyncio.sleep(0)
    assert order == [0, 7]
    calls.pop(4).cancel()
    done.set()
    await asyncio.wait_for(asyncio.gather(*calls), 10)
    assert sorted(order) == [0, 1, 2, 7, 9]
