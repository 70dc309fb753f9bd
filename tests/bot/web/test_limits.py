"""What one group may store, and ask for."""

import pytest

from chatsieve.incidents import quota
from chatsieve.store import tables
from tests.examples import HAM, UNSEEN_ADVERT


async def test_the_size_follows_learning_unlearning_and_a_rebuild(scene):
    engine, chat = scene.core.engine, scene.group.id
    await scene.command("/spam", await scene.say(scene.member, UNSEEN_ADVERT))
    size = engine.size(chat)
    engine.rebuild()
    assert engine.size(chat) == size > len(UNSEEN_ADVERT)
    await scene.command("/undo")
    assert engine.size(chat) == 0


async def test_a_full_group_is_still_moderated_and_is_told_that_nothing_was_learnt(
    scene, monkeypatch
):
    monkeypatch.setattr(quota, "MOST_BYTES", 0)
    await scene.command("/spam", spam := await scene.say(scene.member, UNSEEN_ADVERT))
    assert not scene.group.has(spam) and "nothing was learnt" in scene.said
    assert "nothing was learnt" in await scene.press(scene.cards[0], "Not spam")
    assert (scene.core.engine.size(scene.group.id), len(scene.reposts(UNSEEN_ADVERT))) == (0, 1)


@pytest.mark.parametrize(("room", "learnt"), [(0, False), (100_000, True)])
async def test_uploads_stop_at_their_limit(admin, at, monkeypatch, room, learnt):
    monkeypatch.setattr(quota, "MOST_IN_BULK", room)
    page = await admin.submit(at + "upload", {"file": ("a.txt", "\n".join(HAM))}, label="ham")
    assert ("reached their limit" in page.text) != learnt


async def test_a_groups_oldest_messages_go_beyond_its_share_of_the_disk(scene, monkeypatch):
    monkeypatch.setattr(tables, "MOST_BYTES", 3_000)
    monkeypatch.setattr(tables, "ROWS_PER_STEP", 1)
    other = scene.telegram.group("Other", scene.admin)
    await scene.say(scene.member, "hello", chat=other)
    sent = [await scene.say(scene.user(), f"{n} " + "x" * 1_500) for n in range(5)]
    await scene.wait(3_700)
    kept = scene.rows("SELECT chat, id FROM messages ORDER BY rowid")
    assert [number for _, number in kept[1:]] == [each["message_id"] for each in sent[-2:]]
    assert kept[0][0] == other.id


async def test_try_takes_no_more_than_a_message_can_hold(admin, at):
    assert "too much text" in (await admin.submit(at + "try", text="a" * 4_097)).text
    assert "too much text" not in (await admin.submit(at + "try", text="a" * 4_096)).text
