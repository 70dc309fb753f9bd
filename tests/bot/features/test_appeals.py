"""Whoever is deleted, muted or banned can see why, and ask once."""

import pytest

from tests.examples import ADVERT, QUESTION, SPAM, UNSEEN_ADVERT
from tests.scene import labels_on, pinged, words

APPEAL = "Ask the admins to look again"


async def test_only_someone_who_has_posted_before_is_told_of_a_deletion(guarded):
    await guarded.say(guarded.user(), ADVERT)
    assert not guarded.callouts
    for text in (QUESTION, ADVERT):
        await guarded.say(guarded.member, text)
    assert pinged(guarded.callouts[0]) == [guarded.member["id"]]


@pytest.mark.parametrize(("ruling", "answer"), [("Not spam", "agree"), ("Spam", "decision stands")])
async def test_an_appeal_reaches_the_card_and_the_answer_its_sender(guarded, ruling, answer):
    await guarded.say(guarded.member, ADVERT)
    case = await guarded.open_bot(guarded.member)
    assert words(case) == f"This was removed from Group:\n\n{ADVERT}"
    await guarded.press(case, APPEAL, guarded.member)
    assert "already" in await guarded.press(case, APPEAL, guarded.member)
    assert ["Appeal" in words(card) for card in guarded.cards] == [True, True]
    await guarded.press(guarded.cards[-1], ruling)
    assert answer in words(guarded.telegram.private(guarded.member).from_bot[-1])
    assert APPEAL not in labels_on(await guarded.open_bot(guarded.member))


async def test_a_ban_by_an_admin_can_be_appealed_and_upheld(guarded):
    await guarded.command("/spam", await guarded.say(guarded.member, UNSEEN_ADVERT))
    case = await guarded.open_bot(guarded.member)
    assert "banned" in words(case)
    await guarded.press(case, APPEAL, guarded.member)
    await guarded.press(guarded.cards[-1], "Spam")
    assert "decision stands" in words(guarded.telegram.private(guarded.member).from_bot[-1])


async def test_a_muted_member_sees_that(guarded):
    for text in (ADVERT, SPAM[3]):
        await guarded.say(guarded.member, text)
    assert "muted" in words(await guarded.open_bot(guarded.member))


async def test_nobody_appeals_for_another(guarded):
    await guarded.say(guarded.member, ADVERT)
    case = await guarded.open_bot(guarded.member)
    assert "nothing" in await guarded.press(case, APPEAL, guarded.user())
    assert len(guarded.cards) == 1


async def test_a_won_appeal_is_not_announced_while_the_ban_cannot_be_lifted(guarded):
    await guarded.command("/spam", await guarded.say(guarded.member, UNSEEN_ADVERT))
    await guarded.press(await guarded.open_bot(guarded.member), APPEAL, guarded.member)
    await guarded.grant("can_delete_messages")
    await guarded.press(guarded.cards[-1], "Not spam")
    chat = guarded.telegram.private(guarded.member)
    assert "agree" not in words(chat.from_bot[-1])
    await guarded.grant("can_delete_messages", "can_restrict_members")
    assert "agree" in words(chat.from_bot[-1])


async def test_a_group_that_never_checks_takes_no_appeals(scene):
    for text in (QUESTION, ADVERT):
        await scene.say(scene.member, text)
    assert not scene.callouts
    assert ADVERT not in words(await scene.open_bot(scene.member))


@pytest.mark.parametrize("ruling", ["Not spam", "Spam"])
async def test_undoing_the_answer_to_an_appeal_opens_it_again(guarded, ruling):
    await guarded.command("/spam", await guarded.say(guarded.member, UNSEEN_ADVERT))
    await guarded.press(await guarded.open_bot(guarded.member), APPEAL, guarded.member)
    await guarded.press(guarded.cards[-1], ruling)
    await guarded.command("/undo")
    assert "Appeal" in words(guarded.cards[-1])
    assert guarded.group.status(guarded.member) == "kicked"
    await guarded.press(guarded.cards[-1], "Not spam")
    assert "agree" in words(guarded.telegram.private(guarded.member).from_bot[-1])
