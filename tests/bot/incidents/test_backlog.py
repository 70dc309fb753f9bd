"""Large actions go in short steps, and stay one action with one Undo."""

from contextlib import contextmanager

import pytest

from chatsieve.incidents import backlog
from chatsieve_model.records import Message
from tests.examples import ADVERT, QUESTION, UNSEEN_ADVERT, stored_counts
from tests.scene import Scene, labels_on

CROWD = 24
BANNED = "SELECT DISTINCT sender FROM incidents WHERE sanction = 'ban'"
REMOVED = "SELECT id FROM incidents WHERE remove"


@pytest.fixture(autouse=True)
def short_steps(monkeypatch):
    monkeypatch.setattr(backlog, "ALLOWANCE", 8)


class Steps:
    """Holds the steps back, so that a test can take them one by one."""

    def __init__(self, scene):
        self.scene = scene

    def take(self, chat=None):
        backlog.step(self.scene.core, chat or self.scene.group.id)

    def changes(self, query):
        """Take them all. Returns by how many rows each changed the query's answer."""
        changes = []
        while self.scene.rows("SELECT 1 FROM tasks WHERE lane = 'steps'"):
            before = len(self.scene.rows(query))
            self.take()
            changes.append(abs(len(self.scene.rows(query)) - before))
        return changes


@contextmanager
def held_back(scene):
    db = scene.core.db
    db.conn.execute(
        """CREATE TEMP TRIGGER later AFTER INSERT ON tasks WHEN new.lane = 'steps'
        BEGIN UPDATE tasks SET due = due + 3000 WHERE id = new.id; END"""
    )
    yield Steps(scene)
    db.conn.execute("DROP TRIGGER later")
    db.conn.execute("UPDATE tasks SET due = 1 WHERE lane = 'steps'")


async def raid(scene):
    raiders = [scene.user(f"Raider {number}") for number in range(CROWD)]
    for number, raider in enumerate(raiders):
        scene.group.post(raider, f"{ADVERT} {number}")
    await scene.settle()
    (card,) = (each for each in scene.private.from_bot if "Ban them all" in labels_on(each))
    return raiders, dict(card)


def kicked(scene, people):
    return [each for each in people if scene.group.status(each) == "kicked"]


async def test_a_crowd_is_banned_in_steps_and_freed_by_one_undo(scene):
    raiders, card = await raid(scene)
    with held_back(scene) as steps:
        await scene.press(card, "Ban them all")
        await scene.press(card, "Ban them all")  # Impatiently
        assert 0 < len(kicked(scene, raiders)) <= 3
        assert max(steps.changes(BANNED)) <= 3
        await scene.settle()
        assert kicked(scene, raiders) == raiders
        await scene.command("/undo")
        assert "Undoing" in scene.said and f"{CROWD} messages" in scene.said
        assert max(steps.changes(BANNED)) <= 8
    await scene.settle()
    assert not kicked(scene, raiders)


async def test_undoing_half_way_bans_nobody_more(scene):
    raiders, card = await raid(scene)
    with held_back(scene) as steps:
        await scene.press(card, "Ban them all")
        steps.take()
        await scene.command("/undo")
    await scene.settle()
    assert not kicked(scene, raiders)
    assert 3 < len({call.params["user_id"] for call in bans(scene)}) <= 6


def bans(scene):
    return [call for call in scene.telegram.calls if call.method == "banChatMember"]


async def test_what_is_decided_meanwhile_stands_and_is_undone_first(scene):
    (*raiders, last), card = await raid(scene)
    with held_back(scene):
        await scene.press(card, "Ban them all")
        await scene.command(f"/unban {last['id']}")
    await scene.settle()
    assert kicked(scene, [*raiders, last]) == raiders
    await scene.command("/undo")
    assert kicked(scene, raiders) == raiders


async def test_the_steps_outlast_a_restart(trained):
    async with Scene(trained) as first:
        raiders, card = await raid(first)
        with held_back(first):
            await first.press(card, "Ban them all")
    async with Scene(trained, first.telegram):
        assert kicked(first, raiders) == raiders


async def flood(scene, senders):
    posted = [scene.group.post(each, UNSEEN_ADVERT) for each in senders]
    await scene.settle()
    return posted


async def chatter(scene):
    posted = []
    for number in range(CROWD):
        posted.append(scene.group.post(scene.member, f"{QUESTION} {number}"))
        scene.clock.now += 60
    await scene.settle()
    return posted


async def test_a_sweep_and_its_reversal_go_in_steps(scene):
    posted = await chatter(scene)
    with held_back(scene) as steps:
        await scene.command("/spam", posted[-1])
        assert 0 < sum(map(scene.group.has, posted)) < CROWD - 5
        assert max(steps.changes(REMOVED)) <= 8
        await scene.settle()
        assert not any(map(scene.group.has, posted))
        assert any(
            f"{CROWD} messages" in each.params.get("text", "") for each in scene.telegram.calls
        )
        await scene.command("/undo")
        assert 0 < max(steps.changes(REMOVED)) <= 8
    assert not scene.rows(REMOVED)


async def test_a_sweep_stops_when_it_is_undone(scene):
    posted = await chatter(scene)
    with held_back(scene):
        await scene.command("/spam", posted[-1])
        left = list(filter(scene.group.has, posted))
        await scene.command("/undo")
    await scene.settle()
    assert left and all(map(scene.group.has, left)) and not scene.rows(REMOVED)


async def test_copies_are_freed_in_steps_and_one_undo_takes_them_all_again(scene):
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    card = scene.cards[0]
    await flood(scene, [scene.user() for _ in range(CROWD)])
    removed = scene.rows(REMOVED)
    assert len(removed) == CROWD + 1
    with held_back(scene) as steps:
        await scene.press(card, "Not spam")
        assert 0 < max(steps.changes(REMOVED)) <= 8
        assert not scene.rows(REMOVED)
        await scene.command("/undo")
        steps.changes(REMOVED)
    assert scene.rows(REMOVED) == removed


@pytest.mark.parametrize("finished", [True, False])
async def test_much_talk_is_unlearnt_in_steps_and_comes_back_whole(scene, db_path, finished):
    talk = [(Message.of(f"{QUESTION} {number}"), scene.member["id"]) for number in range(100)]
    scene.core.engine.learn_automatic(scene.group.id, talk, 1)
    before, learnt = stored_counts(db_path), scene.labels("automatic")
    automatic = "SELECT id FROM labels WHERE source = 'automatic'"
    with held_back(scene) as steps:
        await scene.command(f"/ban {scene.member['id']}")
        if finished:
            assert max(steps.changes(automatic)) <= 20 and not scene.rows(automatic)
        assert scene.rows("SELECT max(length(details)) < 1000 FROM incidents") == [(1,)]
        await scene.command("/undo")
        assert max(steps.changes(automatic), default=0) <= 20
    assert (stored_counts(db_path), scene.labels("automatic")) == (before, learnt)
