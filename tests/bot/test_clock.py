"""A machine whose clock is wrong, or steps, beside a Telegram whose clock is right."""

import asyncio
import time
from types import SimpleNamespace

import pytest

from chatsieve.runtime.wiring import open_core
from chatsieve.store import groups, logins
from tests.examples import ADVERT, DOUBTFUL, QUESTION, UNSEEN_ADVERT
from tests.scene import DAY, START, Scene
from tests.simulator import rig
from tests.simulator.faults import Telegram

HOUR, YEAR = 3600, 366 * DAY
ERRORS = [-YEAR, -2 * DAY, -HOUR, HOUR, 20 * HOUR, 2 * DAY, YEAR]


@pytest.fixture(params=["given", "system"])
def machine(request, monkeypatch):
    """The bot's clock, `error` seconds off the simulator's: given to it, or the system's own."""

    class Machine:
        error = 0
        true = rig.Clock(START)
        telegram = Telegram(true)

        def __call__(self):
            return self.true() + self.error

    machine, given = Machine(), request.param == "given"
    if not given:
        monkeypatch.setattr(time, "time", machine)
        clocks = SimpleNamespace(time=machine, monotonic=machine.true)
        monkeypatch.setattr("chatsieve.clock.time", clocks)  # The event loop keeps the real one.

    def core(path, *, starter, **_):
        return open_core(path, starter=starter, clock=machine if given else None, trust_clock=False)

    monkeypatch.setattr(rig, "open_core", core)
    return machine


class Again(Scene):
    """The bot started again in the same group, with nothing said yet."""

    def __init__(self, db, before):
        super().__init__(db, before.telegram)
        self.admin, self.member = before.admin, before.member
        self.group, self.private = before.group, before.private

    async def __aenter__(self):
        return await rig.Rig.__aenter__(self)


async def muting(path, machine):
    async with Scene(path, machine.telegram) as scene:
        await scene.say(scene.member, QUESTION)
        groups.update(scene.core.db, scene.group.id, sanction="mute")
    return scene


def spam(group, admin):
    group.post(admin, "/spam", reply_to=group.post(group.world.user("Spammer"), UNSEEN_ADVERT))


def assert_one_mute_of_a_day(telegram, since):
    (mute,) = telegram.calls_to("restrictChatMember")
    assert mute.params["until_date"] - since == pytest.approx(DAY, abs=10)


def hourglasses(telegram):
    return [call for call in telegram.calls_to("sendMessage") if call.params["text"] == "⏳"]


@pytest.mark.parametrize("outage", [0, 23 * HOUR])
@pytest.mark.parametrize("error", [0, *ERRORS])
async def test_a_mute_lasts_a_day_after_a_restart(trained, machine, error, outage):
    before = await muting(trained, machine)
    machine.error = error
    spam(before.group, before.admin)
    machine.true.now += outage
    since = machine.true()
    async with Again(trained, before) as scene:
        assert_one_mute_of_a_day(scene.telegram, since)
        assert "⏳" not in [each["text"] for each in scene.private.from_bot]
        assert all(call.params["chat_id"] > 0 for call in hourglasses(scene.telegram))
        if not (error or outage):
            assert not hourglasses(scene.telegram)


@pytest.mark.parametrize("error", ERRORS)
async def test_a_step_changes_no_mute_and_stalls_no_deletion(trained, machine, error):
    async with Again(trained, await muting(trained, machine)) as scene:
        scene.telegram.fail("deleteMessage", 429, "Too Many Requests", retry_after=100)
        advert = await scene.say(scene.user(), ADVERT)
        assert scene.group.has(advert)
        machine.error = error
        await scene.settle()
        await scene.wait(101)
        assert not scene.group.has(advert)
        scene.telegram.calls.clear()
        since = machine.true()
        spam(scene.group, scene.admin)
        await scene.settle()
        assert_one_mute_of_a_day(scene.telegram, since)


@pytest.mark.parametrize("error", [-2 * DAY, YEAR])
async def test_work_that_was_owed_is_done_after_a_restart_in_silence(trained, machine, error):
    async with Again(trained, await muting(trained, machine)) as before:
        for method in ("deleteMessages", "restrictChatMember"):
            before.telegram.fail(method, 429, "Too Many Requests", retry_after=100)
        since = machine.true()
        spam(before.group, before.admin)
        await before.settle()
    machine.error = error
    machine.true.now += 101
    before.telegram.calls.clear()
    async with Again(trained, before) as scene:
        assert_one_mute_of_a_day(scene.telegram, since)
        assert UNSEEN_ADVERT not in [each.get("text") for each in scene.group.standing.values()]


async def test_nothing_expires_or_matures_before_telegrams_time(trained, machine):
    def kept(scene):
        tables = ("incidents", "history", "messages WHERE waiting")
        return [scene.rows(f"SELECT count(*) FROM {table}")[0][0] for table in tables]

    async with Scene(trained, machine.telegram) as scene:
        await scene.say(scene.member, QUESTION)
        spam(scene.group, scene.admin)
        await scene.wait(600)
        assert all(counts := kept(scene))
        for machine.error in (YEAR, 0, YEAR):
            await scene.wait(600)
            assert kept(scene) == counts
    async with Again(trained, scene) as scene:
        await scene.wait(600)
        await scene.say(scene.admin, "/help", chat=scene.private)
        await scene.wait(600)
        assert kept(scene) == counts
        await scene.wait(61 * DAY)
        await scene.say(scene.admin, "/help", chat=scene.private)
        await scene.settle()
        assert kept(scene) == [0, 0, 0]


async def test_a_fast_clock_after_a_restart_matures_no_speaker_early(trained, machine):
    before = await muting(trained, machine)
    machine.true.now += 5 * HOUR
    machine.error = 20 * HOUR
    before.group.post(before.member, DOUBTFUL)
    async with Again(trained, before) as scene:
        assert scene.rows("SELECT waiting FROM messages ORDER BY rowid LIMIT 1") == [(1,)]


async def test_old_messages_in_edits_and_presses_set_nothing_back(trained, machine):
    async with Scene(trained, machine.telegram) as before:
        old = await before.say(before.member, QUESTION)
        await before.say(before.user(), ADVERT)
    machine.true.now += 10 * DAY
    before.telegram.push({"edited_message": old})
    before.telegram.press(before.admin, before.cards[-1], "Spam")
    async with Again(trained, before) as scene:
        assert scene.core.now() == pytest.approx(machine.true(), abs=5)


async def test_one_absurd_date_erases_nothing(trained, machine):
    async with Scene(trained, machine.telegram) as scene:
        await scene.say(scene.user(), ADVERT)
        machine.true.now += 600
        await scene.say(scene.admin, "hello", date=START + YEAR)
        await scene.say(scene.admin, "hello again")
        assert scene.rows("SELECT count(*) FROM incidents") == [(1,)]
        assert scene.core.now() == pytest.approx(machine.true(), abs=5)


async def test_another_process_agrees_with_the_bot(trained, machine):
    machine.error = -2 * DAY
    async with Scene(trained, machine.telegram) as scene:
        other = rig.open_core(trained, starter=False)
        key = logins.issue(other.db, "link", 7, other.now())
        other.db.close()
        assert logins.holder(scene.core.db, "link", key, scene.core.now()) == 7
        machine.error = 0
        await scene.say(scene.member, QUESTION)
    assert not list(trained.parent.glob("*.clock"))


@pytest.mark.parametrize("at_start", [False, True])
@pytest.mark.parametrize("error", [-2 * DAY, HOUR, YEAR])
async def test_under_attach(another_host, trained, monkeypatch, error, at_start):
    true, off = time.time, error if at_start else 0
    monkeypatch.setattr(time, "time", lambda: true() + off)
    host = another_host(Telegram(true))
    async with host.application:
        host.group.post(host.member, QUESTION)
        await host.settle()
        core = open_core(trained, starter=False)
        groups.update(core.db, host.group.id, sanction="mute")
        core.db.close()
        off = error
        spam(host.group, host.admin)
        await host.settle()
        while others := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.gather(*others)
    assert_one_mute_of_a_day(host.telegram, true())
    assert "⏳" not in [each["text"] for each in host.group.from_bot]
