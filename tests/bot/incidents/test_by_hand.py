"""Sanctions that admins set in Telegram's own menus."""

import pytest

from tests.examples import ADVERT, DOUBTFUL, SPAM
from tests.scene import DAY, START, words
from tests.simulator import rights


@pytest.mark.parametrize("until", [0, START + DAY])
async def test_undoing_unban_puts_an_admins_ban_back_as_it_was(linked, until):
    scene, banned_in = linked, (linked.group, linked.second)
    for group in banned_in:
        group.change(rights.kicked(scene.member, until), scene.admin)
    await scene.command(f"/unban {scene.member['id']}")
    assert "kicked" not in [group.status(scene.member) for group in scene.all]
    await scene.command("/undo")
    assert "Undone: unbanning" in scene.said
    assert [group.member(scene.member)["until_date"] for group in banned_in] == [until] * 2
    assert [group.status(scene.member) == "kicked" for group in scene.all] == [True, True, False]
    assert scene.rows(
        "SELECT measure, cause, answer FROM sanctions WHERE chat = ?", scene.group.id
    ) == [("ban", "hand", "done"), ("lift", "order", "done"), ("ban", "undo", "done")]


@pytest.mark.parametrize("was_banned", [False, True])
async def test_undoing_unban_bans_nobody_who_would_be_free(scene, was_banned):
    if was_banned:
        scene.group.change(rights.kicked(scene.member, START + 600), scene.admin)
    await scene.command(f"/unban {scene.member['id']}")
    await scene.wait(DAY)
    await scene.command("/undo")
    assert scene.group.status(scene.member) != "kicked"


async def test_undoing_unban_without_the_right_to_ban_claims_nothing(scene):
    scene.group.promote(helper := scene.user("Helper"))
    scene.group.change(rights.kicked(scene.member, 0), scene.admin)
    await scene.command(f"/unban {scene.member['id']}", by=helper)
    scene.group.promote(helper, ["can_delete_messages"])
    await scene.command("/undo", by=helper)
    assert "right to ban" in scene.said
    assert scene.group.status(scene.member) != "kicked"


async def test_a_mute_by_hand_leaves_a_hold_to_the_admins(scene):
    await scene.say(held := await scene.newcomer(), DOUBTFUL)
    assert "passing a check" in words(scene.cards[0])
    scene.group.restrict(held, scene.admin)
    await scene.wait(60)
    (card,) = scene.cards
    assert "It waits for you" in words(card) and "passing a check" not in words(card)
    assert not scene.reposts(DOUBTFUL)


async def test_no_card_promises_the_check_to_someone_whom_the_bot_has_muted(scene):
    held = await scene.newcomer()
    for text in (DOUBTFUL, ADVERT, SPAM[3]):
        await scene.say(held, text)
    await scene.wait(60)
    assert scene.group.status(held) == "restricted"
    assert "can no longer take the check" in words(scene.cards[0])
