"""Which bans reach a linked group: a spammer's, also later, and any other only on request."""

import pytest

from chatsieve.features.links import bans
from tests.examples import HAM, QUESTION, UNSEEN_ADVERT
from tests.scene import all_said, labels_on, words

FOR_SALE = "Selling my old bike, good condition, 80 euros. Pick-up near the station, call 555 0142"
SCAM = "Earn $500 a day from home! No experience needed, guaranteed profit. Write to @easy_cash_hr"


def statuses(scene, user):
    return [group.status(user) for group in scene.all]


async def test_a_plain_ban_stays_until_the_button_is_pressed(linked):
    rude = linked.member
    sent = [await linked.say(rude, QUESTION, chat=group) for group in linked.all]
    await linked.command("/ban", sent[0])
    assert statuses(linked, rude) == ["kicked", "member", "member"] and linked.second.has(sent[1])
    (offer,) = (each for each in linked.group.from_bot if "only in this group" in words(each))
    assert "admins" in await linked.press(offer, "linked groups too", linked.other_admin)
    assert "2 linked groups" in await linked.press(offer, "linked groups too")
    assert statuses(linked, rude) == ["kicked"] * 3
    assert "Ban in the linked groups too" not in labels_on(linked.cards[-1])
    await linked.command("/undo")
    assert statuses(linked, rude) == ["kicked", "left", "left"]
    await linked.press(linked.cards[-1], "linked groups too")
    await linked.press(linked.cards[-1], "Not spam")
    assert statuses(linked, rude) == ["left"] * 3


async def test_an_admin_of_one_group_neither_spreads_nor_lifts_a_plain_ban(linked):
    by, rude, ruder = linked.other_admin, linked.member, linked.user()
    await linked.command("/ban", await linked.say(rude, QUESTION, chat=linked.second), by)
    assert "may not ban" in await linked.press(linked.second.from_bot[-1], "linked groups too", by)
    await linked.command("/ban", await linked.say(ruder, HAM[0]))
    await linked.say(by, f"/unban {ruder['id']}", chat=linked.second)
    assert (linked.group.status(rude), linked.group.status(ruder)) == ("left", "kicked")


async def test_undoing_spam_leaves_the_plain_ban_in_its_group(linked):
    await linked.command("/ban", await linked.say(linked.member, UNSEEN_ADVERT))
    await linked.press(linked.cards[-1], "Spam")
    assert statuses(linked, linked.member) == ["kicked"] * 3
    await linked.command("/undo")
    assert statuses(linked, linked.member) == ["kicked", "left", "left"]


async def test_spammers_bans_reach_a_group_that_is_linked_later(scene, monkeypatch):
    monkeypatch.setattr(bans, "STEP", 2)
    other = scene.telegram.group("X", scene.admin)
    *spammers, theirs, friend, pardoned, rude = (scene.user() for _ in range(7))
    await scene.command("/trust", await scene.say(friend, "hello", chat=other))
    await scene.command("/ban", await scene.say(pardoned, "hello", chat=other))
    await scene.say(scene.admin, f"/unban {pardoned['id']}", chat=other)
    await scene.command("/ban", await scene.say(rude, QUESTION))
    for user, text in zip((*spammers, friend, pardoned), HAM, strict=False):
        await scene.command("/spam", await scene.say(user, text))
    await scene.command("/spam", await scene.say(theirs, UNSEEN_ADVERT, chat=other))
    await scene.link(confirm=False)
    assert "up to 6 spammers" in words(scene.private.from_bot[-1])
    await scene.press(scene.private.from_bot[-1], "Confirm")
    assert {*map(other.status, spammers), scene.group.status(theirs)} == {"kicked"}
    assert "kicked" not in map(other.status, (friend, pardoned, rude))
    await scene.command("/undo")
    assert {*map(other.status, spammers), scene.group.status(theirs)} == {"left"}
    assert {*map(scene.group.status, spammers), other.status(theirs)} == {"kicked"}
    assert not any("wrote" in said for said in all_said(other))


@pytest.mark.parametrize("is_linked_first", [True, False])
async def test_an_off_topic_advert_costs_nothing_where_adverts_are_welcome(
    day_one, is_linked_first
):
    scene, neighbour, scammer = day_one, day_one.user("Neighbour"), day_one.user("Scammer")
    market = scene.telegram.group("Market", scene.admin)
    await scene.settle()
    scene.rows("UPDATE groups SET adverts = 1 WHERE title = 'Market'")
    if is_linked_first:
        await scene.link()
    advert = await scene.say(neighbour, FOR_SALE, chat=market)
    for user, text in ((neighbour, FOR_SALE), (scammer, SCAM)):
        await scene.command("/spam", await scene.say(user, text))
    if not is_linked_first:
        await scene.link()
    assert scene.group.status(neighbour) == market.status(scammer) == "kicked"
    assert market.status(neighbour) == "member" and market.has(advert)
    again = await scene.say(scene.user(), FOR_SALE, chat=market)
    assert market.has(again)
    await scene.command("/spam", again)  # Its own admins' word counts there as ever.
    assert not market.has(await scene.say(scene.user(), FOR_SALE, chat=market))
