"""Which groups are served when the operator has named none."""

import shutil

import pytest

from chatsieve import settings
from chatsieve.features.importing import imports
from chatsieve.runtime import forgetting
from chatsieve.store import groups
from chatsieve.store.tables import Table
from chatsieve_model.records import Example, Message
from tests.examples import ADVERT, QUESTION
from tests.formats.world import FORMATS, restored
from tests.scene import Scene, all_said, start_command
from tests.simulator import rights
from tests.simulator.chats import ANONYMOUS
from tests.simulator.rig import Rig

HIDDEN = {*rights.DEFAULT_RIGHTS, "is_anonymous"}


async def is_served(scene, group):
    await scene.settle()
    if group.status(scene.telegram.bot) == "left":
        return False
    group.promote(scene.telegram.bot)
    assert not group.has(await scene.say(scene.user(), ADVERT, chat=group))
    return True


def traces(scene, group):
    """The inbox keeps only the numbers by which it knows an update again."""
    names = [
        at.name
        for at in scene.core.rows(Table)
        if at.on_upgrade != "no chat" and at.name != "inbox"
    ]
    found = [name for name in names if scene.rows(f"SELECT 1 FROM {name} WHERE chat = ?", group.id)]
    return found + scene.rows("SELECT body FROM inbox WHERE chat = ? AND body NOT NULL", group.id)


@pytest.mark.parametrize("notice_first", [False, True])
async def test_a_stranger_gets_one_line_and_nothing_else(scene, caplog, notice_first):
    stranger = scene.user()
    theirs = scene.telegram.group("Theirs", stranger, with_bot=False)
    theirs.add_bot(stranger, notice_first=notice_first)
    theirs.promote(scene.telegram.bot)
    theirs.promote(scene.admin)
    advert = theirs.post(scene.user(), ADVERT)
    for command in ("/why", "/spam", "/help"):
        theirs.post(stranger, command, reply_to=advert)
    for _ in range(150):  # More than one batch
        theirs.post(stranger, QUESTION)
    assert not await is_served(scene, theirs)
    calls = [
        call.method for call in scene.telegram.calls if call.params.get("chat_id") == theirs.id
    ]
    assert calls == ["sendMessage", "leaveChat"]
    assert "private" in all_said(theirs)[0]
    assert not (traces(scene, theirs) or scene.labels())
    (line,) = [each for each in caplog.messages if str(theirs.id) in each]
    assert "CHATSIEVE_CHATS" in line

    private = scene.telegram.private(stranger)
    await scene.say(stranger, ADVERT, chat=private)
    assert not private.from_bot
    theirs.add_bot(stranger)
    assert not await is_served(scene, theirs)


async def test_it_leaves_where_it_may_not_write(scene):
    theirs = scene.telegram.group("Theirs", scene.user())
    scene.telegram.fail("sendMessage", 400, "Bad Request: TOPIC_CLOSED", chat_id=theirs.id)
    assert not await is_served(scene, theirs)


async def test_a_slow_departure_says_its_line_once(scene):
    theirs = scene.telegram.group("Theirs", scene.user())
    scene.telegram.fail("leaveChat", 429, "Too Many Requests", retry_after=5)
    assert not await is_served(scene, theirs)
    assert len(theirs.from_bot) == 1


@pytest.mark.parametrize("notice_first", [False, True])
async def test_an_admin_brings_it_to_a_group_of_someone_else(scene, notice_first):
    other = scene.telegram.group("Other", scene.user(), with_bot=False)
    other.add_bot(scene.admin, notice_first=notice_first)
    assert await is_served(scene, other)


async def test_only_who_is_an_admin_now_can_bring_it(scene):
    scene.group.promote(scene.member)
    assert await is_served(scene, scene.telegram.group("Second", scene.member))
    scene.group.promote(former := scene.user())
    await scene.settle()
    scene.group.demote(former)
    scene.telegram.updates.queue.clear()
    assert not await is_served(scene, scene.telegram.group("Third", former))


async def test_of_groups_that_come_at_once_only_one_is_the_first(trained):
    scene = Scene(trained)
    admin = scene.user()
    added = [scene.telegram.group("Group", owner) for owner in (admin, scene.user(), admin)]
    await Rig.__aenter__(scene)
    assert [await is_served(scene, group) for group in added] == [True, False, True]
    await scene.__aexit__(None)


@pytest.mark.parametrize("is_ours", [False, True])
async def test_an_anonymous_adder_counts_if_our_admin_owns_the_group(scene, is_ours):
    other = scene.telegram.group("Other", scene.admin if is_ours else scene.user(), with_bot=False)
    other.promote(scene.user() if is_ours else scene.admin, HIDDEN)
    other.add_bot(ANONYMOUS)
    assert await is_served(scene, other) == is_ours
    assert bool(traces(scene, other)) == is_ours


@pytest.mark.parametrize("is_ours", [False, True])
async def test_a_group_that_it_is_found_in_goes_by_its_admins(scene, is_ours):
    other = scene.telegram.group("Other", scene.admin if is_ours else scene.user())
    scene.telegram.updates.queue.clear()
    advert = await scene.say(scene.user(), ADVERT, chat=other)
    assert other.has(advert) != is_ours
    assert await is_served(scene, other) == is_ours
    assert bool(traces(scene, other)) == is_ours


async def test_an_admin_adds_a_log_group(scene):
    await scene.press(menu := await scene.settings(), "Log chat")
    log = scene.telegram.group("Log", scene.admin, with_bot=False)
    log.add_bot(scene.admin)
    link = start_command(scene.private.standing[menu["message_id"]], "A private group")
    await scene.say(scene.admin, link, chat=log)
    await scene.say(scene.user(), ADVERT)
    assert ADVERT in all_said(log)[-1]


@pytest.mark.parametrize("told", ["at once", "in order", "in reverse", "never"])
async def test_a_served_group_stays_so_as_a_supergroup(scene, told):
    basic = scene.telegram.group("Basic", scene.user(), kind="group", with_bot=False)
    basic.add_bot(scene.admin)
    if told != "at once":
        await scene.settle()
    upgraded, queue = basic.upgrade(), scene.telegram.updates.queue
    notices = [queue.pop(), queue.pop()]
    for notice in {"in reverse": notices, "never": []}.get(told, notices[::-1]):
        scene.telegram.push(notice)
    assert await is_served(scene, upgraded)


async def test_a_stranger_does_not_get_in_by_upgrading(scene):
    basic = scene.telegram.group("Basic", scene.user(), kind="group")
    basic.promote(scene.admin)
    upgraded = basic.upgrade()
    assert not await is_served(scene, upgraded)
    assert not (traces(scene, basic) or traces(scene, upgraded))


async def test_anyone_can_bring_it_back_to_a_served_group(scene):
    scene.group.remove_bot()
    assert not await is_served(scene, scene.telegram.group("Theirs", scene.user()))
    scene.group.promote(scene.telegram.bot)
    scene.group.change(rights.plain(scene.telegram.bot, present=False))
    await scene.settle()
    scene.group.add_bot(scene.member)
    assert await is_served(scene, scene.group)


async def test_an_admin_who_removed_it_from_its_only_group_can_take_it_to_another(scene):
    scene.group.remove_bot()
    await scene.settle()
    assert await is_served(scene, scene.telegram.group("Next", scene.admin))


async def test_a_group_that_was_turned_away_can_be_brought_in(scene):
    other = scene.telegram.group("Other", scene.user())
    assert not await is_served(scene, other)
    other.add_bot(scene.admin)
    assert await is_served(scene, other)


async def test_a_group_that_the_operator_imported_for_is_served(scene):
    other = scene.telegram.group("Other", scene.user())
    pending = imports.PendingImport("history", [Example(Message(QUESTION), "ham")])
    imports.take_in(scene.core, pending, other.id)
    assert await is_served(scene, other)


async def test_a_group_that_a_list_once_kept_out_is_still_a_strangers(scene):
    other = scene.telegram.group("Other", scene.user())
    groups.ensure(scene.core.db, other.id)
    groups.update(scene.core.db, other.id, since=scene.clock(), present=False)
    assert not await is_served(scene, other)


async def test_groups_stay_served_after_any_is_unset_until_they_are_forgotten(trained):
    async with Scene(trained, chats=settings.load(chats="any").chats) as before:
        other = before.telegram.group("Other", before.user())
        assert await is_served(before, other)
    async with Scene(trained, before.telegram) as scene:
        assert await is_served(scene, other)
        forgetting.forget_chat(scene.core, other.id)
        other.post(scene.member, QUESTION)
        assert not await is_served(scene, other)


@pytest.mark.parametrize("released", FORMATS, ids=lambda path: path.stem)
async def test_the_groups_of_an_older_release_stay_served(released, db_path):
    scene = Scene(shutil.copy(released, db_path), restored(released, 600))
    await Rig.__aenter__(scene)
    served = [scene.telegram.chats[group.chat] for group in groups.everywhere(scene.core.db)]
    for group in served:
        await scene.say(scene.user(), QUESTION, chat=group)
    theirs = scene.telegram.group("Theirs", scene.user())
    await scene.settle()
    assert served
    assert [call.params["chat_id"] for call in scene.telegram.calls_to("leaveChat")] == [theirs.id]
    await scene.__aexit__(None)
