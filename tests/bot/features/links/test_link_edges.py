"""Linked groups with other admins in them, lost rights, and links that have ended."""

from chatsieve.detect import lookalikes
from tests.examples import ADVERT, DOUBTFUL, QUESTION, UNSEEN_ADVERT
from tests.open_bot import open_to_anyone
from tests.scene import all_said, labels_on, words
from tests.simulator import rights


async def log_for(s, group, owner):
    log = s.telegram.group("Their log", owner, bot_rights=None)
    await s.say(owner, f"/start chatsieve_log_{group.id}", chat=log)
    return log


async def take_out(s, group):
    page = await s.open_bot(s.admin, f"/start chatsieve_links_{group.id}")
    return await s.press(page, "Take this group out")


@open_to_anyone
async def test_link_does_not_adopt_a_strangers_log(scene):
    owner = scene.user("Owner")
    b = scene.telegram.group("B", owner)
    b.promote(scene.admin)
    log = await log_for(scene, b, owner)
    await scene.link()
    await scene.say(scene.user(), ADVERT)
    assert not any("Deleted in Group" in t for t in all_said(log)), (
        all_said(log),
        len(scene.cards),
    )


async def test_a_new_group_does_not_get_another_admins_log(linked):
    log = await log_for(linked, linked.second, linked.other_admin)
    d = linked.telegram.group("D", linked.admin)
    assert await linked.link(group=d) == "4 groups are linked."
    await linked.say(linked.user(), ADVERT, chat=d)
    assert not any("Deleted in D" in t for t in all_said(log)), all_said(log)


async def test_undo_of_unban_does_not_ban_in_an_unlinked_group(linked):
    await linked.command("/ban", await linked.say(linked.member, QUESTION, chat=linked.second))
    await linked.command(f"/unban {linked.member['id']}")
    linked.second.demote(linked.admin)
    await linked.settle()
    assert linked.second.status(linked.member) != "kicked"
    await linked.command("/undo")
    assert linked.second.status(linked.member) != "kicked"


async def test_undo_of_ham_does_not_ban_in_an_unlinked_group(linked):
    spam = await linked.say(linked.member, UNSEEN_ADVERT)
    await linked.command("/spam", spam)
    await linked.say(user := linked.user(), UNSEEN_ADVERT, chat=linked.second)
    card = next(c for c in linked.cards if "in Group" in words(c))
    await linked.press(card, "Not spam")
    linked.second.demote(linked.admin)
    await linked.settle()
    assert linked.second.status(user) != "kicked"
    await linked.command("/undo")
    assert linked.second.status(user) != "kicked"


async def test_undo_after_take_out(linked):
    await linked.command("/spam", await linked.say(linked.member, UNSEEN_ADVERT))
    await take_out(linked, linked.third)
    await linked.say(linked.admin, "/undo", chat=linked.private)
    assert not linked.reposts(UNSEEN_ADVERT), all_said(linked.private)[-1]


async def test_undo_link_after_first_group_is_out(linked):
    await take_out(linked, linked.group)
    await linked.command("/undo")
    assert "unlinked a group" in linked.said
    await linked.command("/undo")
    left = linked.rows("SELECT title FROM groups WHERE family")
    assert ("Undone: linking" in linked.said, left) == (True, [])


async def test_other_admin_does_not_see_linkers_groups(linked):
    chat = linked.telegram.private(linked.other_admin)
    await linked.say(linked.other_admin, f"/start chatsieve_links_{linked.second.id}", chat=chat)
    assert "Take out Group" not in labels_on(chat.from_bot[-1])


async def test_rightless_admin_cannot_silence_shared_log(linked):
    log = await log_for(linked, linked.group, linked.admin)
    linked.second.promote(helper := linked.user("Helper"), [])
    await linked.say(helper, "/cards", chat=linked.second)
    assert "Send /cards there" in all_said(linked.second)[-1]
    await linked.say(linked.member, DOUBTFUL)
    await linked.say(linked.user(), ADVERT)
    assert any("in Group" in t for t in all_said(log)), all_said(log)


async def test_a_mute_in_a_linked_group_is_not_called_a_ban(linked):
    await linked.choose("Mute", group=linked.third)
    await linked.command("/spam", await linked.say(linked.member, UNSEEN_ADVERT))
    card = words(linked.cards[0])
    assert "same goes for 1" in card and "only muted in 1" in card


async def test_private_unban_of_a_hand_ban(linked):
    await linked.say(linked.member, QUESTION)
    linked.group.ban(linked.member, linked.admin)
    await linked.say(linked.admin, f"/unban {linked.member['id']}", chat=linked.private)
    assert linked.group.status(linked.member) != "kicked", all_said(linked.private)[-1]


async def test_unban_names_failure_in_linked_group(linked):
    await linked.command("/spam", await linked.say(linked.member, UNSEEN_ADVERT))
    linked.third.promote(linked.telegram.bot, ["can_delete_messages"])
    await linked.settle()
    n = len(all_said(linked.group))
    await linked.command(f"/unban {linked.member['id']}")
    text = "\n".join([*all_said(linked.group)[n:], *map(words, linked.cards)])
    assert "❗" in text


async def test_private_ban_is_answered(scene):
    await log_for(scene, scene.group, scene.admin)
    n = len(scene.private.from_bot)
    await scene.say(scene.admin, f"/ban {scene.member['id']}", chat=scene.private)
    assert len(scene.private.from_bot) > n, scene.group.status(scene.member)


@open_to_anyone
async def test_anonymous_linker_is_not_named_in_public(scene):
    b = scene.telegram.group("B", scene.user("Owner"))
    b.change(rights.administrator(scene.admin, rights.DEFAULT_RIGHTS) | {"is_anonymous": True})
    await scene.settle()
    await scene.link()
    assert any(t.startswith("An admin has linked") for t in all_said(b))


async def test_linker_hears_of_an_unlink(linked):
    n = len(linked.private.from_bot)
    await linked.press(
        linked.telegram.private(linked.other_admin).from_bot[-1], "Unlink", linked.other_admin
    )
    assert len(linked.private.from_bot) > n


async def test_demotion_with_no_update(linked):
    linked.second.roster[linked.admin["id"]] = rights.plain(linked.admin, present=True)
    await linked.wait(3600)
    await linked.command("/spam", await linked.say(linked.member, UNSEEN_ADVERT))
    assert linked.second.status(linked.member) != "kicked"


async def test_linked_ban_shows_in_review_there(linked):
    await linked.command("/spam", await linked.say(linked.member, UNSEEN_ADVERT))
    await linked.say(linked.other_admin, "/review", chat=linked.second)
    assert not any("nothing to review" in t for t in all_said(linked.second))


async def test_trust_does_not_outlive_undo(linked):
    await linked.command("/trust", await linked.say(linked.member, "hello"))
    await take_out(linked, linked.group)
    await linked.command("/undo")
    assert "unlinked a group" in linked.said
    await linked.command("/undo")
    left = linked.rows("SELECT chat FROM members WHERE trust = 'given'")
    assert not left, linked.said


async def test_a_long_search_still_finds_an_exact_copy(linked, monkeypatch):
    monkeypatch.setattr(lookalikes, "MOST_CHARACTERS", 0)
    monkeypatch.setattr(lookalikes, "LEAST_CHARACTERS", -1)
    spam, copy = [await linked.say(linked.user(), UNSEEN_ADVERT, chat=at) for at in linked.all[:2]]
    await linked.command("/spam", spam)
    assert not linked.second.has(copy)
