"""Linked groups act as one, and nothing reaches any other."""

import pytest

from tests.examples import ADVERT, DOUBTFUL, QUESTION, UNSEEN_ADVERT
from tests.scene import labels_on, words


def statuses(scene, user):
    return [group.status(user) for group in (*scene.all, scene.outside)]


async def everywhere(scene, sender, text):
    return {
        group: await scene.say(sender, text, chat=group) for group in (*scene.all, scene.outside)
    }


def standing(sent):
    return [group.has(message) for group, message in sent.items()]


async def test_one_spam_clears_the_sender_and_the_copies_and_undo_reverses_it(linked):
    spammer = linked.user("Spammer")
    hello, own = (
        await everywhere(linked, spammer, "hi"),
        await everywhere(linked, spammer, UNSEEN_ADVERT),
    )
    copies = await everywhere(linked, linked.user(), UNSEEN_ADVERT)
    await linked.command("/spam", own[linked.group])
    assert standing(hello) == standing(own) == standing(copies) == [False, False, False, True]
    assert statuses(linked, spammer) == ["kicked"] * 3 + ["member"]
    card = next(words(each) for each in linked.cards if "decided by" in words(each))
    assert "9 messages are removed in all" in card and "2 linked groups" in card
    places = (*linked.all, linked.outside)
    later = {group: await linked.say(linked.user(), UNSEEN_ADVERT, chat=group) for group in places}
    assert standing(later) == [False, False, False, True]
    await linked.command("/undo")
    assert statuses(linked, spammer) == ["left"] * 3 + ["member"]
    for group in linked.all:
        assert sum(UNSEEN_ADVERT in words(each) for each in group.from_bot) == 3
    assert not linked.rows("SELECT * FROM members WHERE sanction != 'none'")


async def test_each_group_keeps_its_own_limits_and_its_admins(linked):
    await linked.choose("Only delete", group=linked.third)
    sent = await everywhere(linked, linked.other_admin, QUESTION)
    await linked.command("/spam", sent[linked.group])
    assert statuses(linked, linked.other_admin) == ["kicked", "administrator", "member", "creator"]
    assert standing(sent) == [False, True, False, True]


async def test_a_right_that_is_missing_in_one_group_is_named_and_mended(linked):
    linked.third.promote(linked.telegram.bot, ["can_delete_messages"])
    await linked.command("/spam", await linked.say(linked.member, UNSEEN_ADVERT))
    assert "failed in 1 linked group" in words(linked.cards[0])
    linked.third.promote(linked.telegram.bot)
    await linked.settle()
    assert linked.third.status(linked.member) == "kicked"
    assert "failed" not in words(linked.cards[0])


async def test_unban_in_any_of_them_lifts_it_in_all_and_keeps_the_lesson(linked):
    await linked.command("/spam", await linked.say(linked.member, UNSEEN_ADVERT))
    await linked.say(linked.admin, f"/unban {linked.member['id']}", chat=linked.third)
    assert (statuses(linked, linked.member), len(linked.labels())) == (["left"] * 4, 1)
    await linked.say(linked.admin, "/undo", chat=linked.third)
    assert statuses(linked, linked.member) == ["kicked"] * 3 + ["left"]


async def test_phrases_and_trust_are_shared(linked):
    await linked.command("/block tulips")
    assert standing(await everywhere(linked, linked.user(), "tulips")) == [False] * 3 + [True]
    await linked.say(linked.admin, "/allow tulips", chat=linked.third)
    assert standing(await everywhere(linked, linked.user(), "tulips")) == [False] + [True] * 3
    await linked.say(linked.admin, "/undo", chat=linked.third)
    assert not linked.second.has(await linked.say(linked.user(), "tulips", chat=linked.second))
    regular = await linked.regular()
    assert linked.second.has(await linked.say(regular, ADVERT, chat=linked.second))
    assert not linked.outside.has(await linked.say(regular, ADVERT, chat=linked.outside))


async def test_the_same_from_a_newcomer_in_two_of_them_is_held(linked):
    user = linked.user()
    for group in (*linked.all, linked.outside):
        group.join(user)
    assert all(standing(await everywhere(linked, user, "Happy new year to all of you!")))
    assert all(standing(await everywhere(linked, linked.member, QUESTION)))
    assert standing(await everywhere(linked, user, QUESTION)) == [False] * 3 + [True]


async def test_other_admins_are_told_and_can_unlink(linked):
    notice = linked.telegram.private(linked.other_admin).from_bot[-1]
    assert "Admin has linked B" in words(notice) and "Group" not in words(notice)
    assert labels_on(linked.third.from_bot[-1]) == ["Unlink"]  # Its owner has not started the bot.
    assert "admins" in await linked.press(linked.third.from_bot[-1], "Unlink", linked.member)
    for _ in range(2):
        assert "not linked" in await linked.press(notice, "Unlink", linked.other_admin)
    await linked.command("/block tulips")
    await linked.command("/spam", await linked.say(linked.member, UNSEEN_ADVERT))
    assert statuses(linked, linked.member) == ["kicked", "left", "kicked", "left"]
    for text in ("tulips", UNSEEN_ADVERT):
        assert linked.second.has(await linked.say(linked.user(), text, chat=linked.second))


async def test_it_ends_with_the_right_to_ban(linked):
    linked.second.promote(linked.admin, ["can_delete_messages"])
    await linked.command("/spam", await linked.say(linked.member, UNSEEN_ADVERT))
    assert statuses(linked, linked.member) == ["kicked", "left", "kicked", "left"]
    await linked.link(confirm=False)
    assert "may not both delete and ban there: B" in words(linked.private.from_bot[-1])


async def test_a_ban_can_be_undone_in_a_group_that_was_unlinked_since(linked):
    await linked.command("/spam", await linked.say(linked.member, UNSEEN_ADVERT))
    linked.second.demote(linked.admin)
    await linked.command("/undo")
    assert statuses(linked, linked.member) == ["left"] * 4


async def test_they_have_one_log_chat_until_they_part(linked):
    log = linked.telegram.group("Log", linked.admin, bot_rights=None)
    await linked.say(linked.admin, f"/start chatsieve_log_{linked.group.id}", chat=log)
    await linked.say(linked.user(), ADVERT, chat=linked.second)
    assert "Deleted in B" in words(log.from_bot[-1])
    linked.second.demote(linked.admin)
    await linked.say(linked.user(), DOUBTFUL, chat=linked.second)
    assert "Deleted in B" in words(log.from_bot[-1])
    assert "Flagged in B" in words(linked.telegram.private(linked.other_admin).from_bot[-1])


async def test_settings_are_copied_in_one_tap_and_one_undo(linked):
    await linked.choose("Careful")
    linked.rows("UPDATE groups SET language = 'de' WHERE title = 'B'")
    page = await linked.open_bot(linked.admin, f"/start chatsieve_links_{linked.group.id}")
    assert "keep their own languages" in await linked.press(page, "except the language")
    assert linked.rows("SELECT title FROM groups WHERE language = 'de'") == [("B",)]
    careful = "SELECT count(*) FROM groups WHERE strictness = 'careful'"
    assert linked.rows(careful) == [(3,)]
    await linked.command("/undo")
    assert linked.rows(careful) == [(1,)]


async def test_one_group_is_taken_out_from_the_list_in_private(linked):
    await linked.press(linked.private.from_bot[-1], "Take out C")
    assert "1 other group" in words(linked.private.from_bot[-1])


async def test_a_link_follows_a_group_into_its_supergroup(scene):
    basic = scene.telegram.group("Basic", scene.admin, kind="group")
    await scene.link()
    upgraded = basic.upgrade()
    await scene.command("/spam", await scene.say(scene.member, UNSEEN_ADVERT))
    assert upgraded.status(scene.member) == "kicked"


async def stands_in(scene, text, sender=None):
    return standing(await everywhere(scene, sender or scene.user(), text))[:3]


async def test_a_group_keeps_its_own_phrases_whatever_the_others_do(linked):
    await linked.command("/block tulips")
    await linked.say(linked.other_admin, "/block tulips", chat=linked.second)
    await linked.say(linked.other_admin, "/block", chat=linked.second)
    listed = linked.telegram.private(linked.other_admin).from_bot[-1]
    assert labels_on(listed) == ["⛔ tulips", "⛔ tulips · from Group"]
    assert "admins" in await linked.press(listed, "from Group", linked.other_admin)
    await linked.press(listed, "⛔ tulips", linked.other_admin)
    await linked.say(linked.other_admin, "/allow tulips\nred tulips", chat=linked.second)
    assert await stands_in(linked, "red tulips") == [False, True, True]
    linked.second.demote(linked.admin)
    assert await stands_in(linked, "red tulips") == [False, True, False]


@pytest.mark.parametrize("rule", ["t.me/+", "flowers.example/sale*", "flowers.example", "flow*"])
async def test_a_groups_own_block_of_any_form_beats_anothers_allow(linked, rule):
    await linked.command(f"/block {rule}")
    await linked.say(linked.other_admin, f"/allow {rule}", chat=linked.second)
    text = "see https://t.me/+AbCdEfGh123" if "+" in rule else "see https://flowers.example/sales"
    assert await stands_in(linked, text) == [False, True, True]


async def test_a_private_command_picks_no_group_of_a_family_at_random(linked):
    await linked.say(rude := linked.user(username="rude_one"), "hello", chat=linked.third)
    await linked.open_bot(linked.admin, "/ban @rude_one")
    assert [group.status(rude) for group in linked.all] == ["left", "left", "kicked"]
    asked = await linked.open_bot(linked.admin, "/question What do we grow?\nTulips\nCoins")
    assert "in the group" in words(asked)


async def test_a_group_keeps_its_own_trust_whatever_the_others_do(linked):
    regular = await linked.regular()
    hello = await linked.say(regular, "hello", chat=linked.second)
    await linked.command("/untrust", hello, linked.other_admin)
    assert await stands_in(linked, ADVERT, regular) == [True, False, True]
    linked.third.demote(linked.admin)
    assert not linked.third.has(await linked.say(regular, ADVERT, chat=linked.third))


async def test_undo_in_any_of_them_reverses_the_whole_action_and_nothing_older(linked):
    await linked.say(linked.admin, "/block tulips", chat=linked.second)
    await linked.command("/spam", await linked.say(linked.member, UNSEEN_ADVERT))
    await linked.say(linked.admin, "/undo", chat=linked.second)
    assert statuses(linked, linked.member) == ["left"] * 4
    assert linked.rows("SELECT text FROM rules") == [("tulips",)]
