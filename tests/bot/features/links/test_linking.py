"""Ticking groups, the two depths, the preview, and who may link what."""

import pytest

from chatsieve.features.links import link_menus
from tests.examples import UNSEEN_ADVERT
from tests.scene import labels_on, words


def links(scene):
    """Each link's depth, by the titles of its groups."""
    query = """SELECT group_concat(title, ' '), iif(family, 'full', 'lessons')
        FROM (SELECT * FROM groups WHERE link ORDER BY title) GROUP BY link, family"""
    return dict(scene.rows(query))


@pytest.fixture
async def several(scene):
    scene.at = {title: scene.telegram.group(title, scene.admin) for title in ("X", "Y", "Z")}
    await scene.settle()
    return scene


async def test_only_the_ticked_groups_are_linked_and_only_on_confirm(several):
    assert "at least one" in await several.link("X", "X", confirm=False)
    await several.link("X", "Z", confirm=False)
    preview = several.private.from_bot[-1]
    assert "This will link Group, X, Z." in words(preview) and not links(several)
    for _ in range(2):  # As with a double tap
        assert await several.press(preview, "Confirm") == "3 groups are linked."
    assert links(several) == {"Group X Z": "full"}
    await several.command("/undo")
    assert not links(several)


async def test_a_link_of_lessons_shares_nothing_else(several):
    other, neighbour = several.at["X"], several.user()
    await several.link("X", depth="Lessons alone")
    hello = await several.say(neighbour, "hello", chat=other)
    await several.command("/block tulips")
    await several.command("/spam", await several.say(neighbour, UNSEEN_ADVERT))
    assert other.has(hello) and other.status(neighbour) == "member"
    assert other.has(await several.say(several.user(), "tulips", chat=other))
    assert not other.has(await several.say(await several.regular(), UNSEEN_ADVERT, chat=other))
    assert not any("linked groups" in " ".join(labels_on(card)) for card in several.cards)


async def test_one_admin_has_two_links_and_each_change_has_one_undo(several):
    await several.link("X")
    await several.link("Z", depth="Lessons alone", group=several.at["Y"])
    before = {"Group X": "full", "Y Z": "lessons"}
    assert links(several) == before
    await several.link("X", "Y", depth="Lessons alone", confirm=False)  # X was ticked.
    assert "No longer linked with these: X, Z." in words(several.private.from_bot[-1])
    await several.press(several.private.from_bot[-1], "Confirm")
    assert links(several) == {"Group Y": "lessons"}
    await several.command("/undo")
    assert links(several) == before


async def test_rights_that_are_lost_after_the_preview_count(scene):
    other = scene.telegram.group("X", scene.admin)
    other.promote(junior := scene.user("Junior"))
    scene.group.promote(junior)
    await scene.link(by=junior, confirm=False)
    other.promote(junior, ["can_delete_messages"])
    preview = scene.telegram.private(junior).from_bot[-1]
    assert "lack the rights" in await scene.press(preview, "Confirm", junior)
    assert await scene.link(by=junior, depth="Lessons alone") == "2 groups are linked."
    other.promote(junior, ["can_invite_users"])
    await scene.settle()
    assert not links(scene)


async def test_an_admin_of_one_linked_group_cannot_add_their_own(linked):
    by = linked.other_admin
    assert "another admin has linked" in await linked.link(group=linked.outside, by=by)
    assert "Another admin has linked" in await linked.link(group=linked.second, by=by)
    assert links(linked) == {"B C Group": "full"}


async def test_ticks_do_not_slip_to_another_group(several):
    await several.link("X", confirm=False)
    several.telegram.group("A new one", several.admin)
    await several.settle()
    preview = next(each for each in several.private.from_bot if "Confirm" in labels_on(each))
    assert "have changed" in await several.press(preview, "Confirm")
    assert not links(several)


async def test_with_more_groups_than_fit_all_can_still_be_linked(several, monkeypatch):
    monkeypatch.setattr(link_menus, "MOST_LISTED", 2)
    assert await several.link() == "4 groups are linked."
    assert await several.link("X") == "3 groups are linked."
    assert links(several) == {"Group Y Z": "full"}
