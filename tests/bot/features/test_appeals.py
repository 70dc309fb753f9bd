"""Whoever is deleted, muted or banned can see why, and ask once."""

import pytest

from tests.examples import ADVERT, INVITE, QUESTION, SPAM, UNSEEN_ADVERT
from tests.scene import labels_on, pinged, words

APPEAL = "Ask the admins to look again"


async def test_only_someone_who_has_posted_before_is_told_of_a_deletion(scene):
    await scene.say(scene.user(), ADVERT)
    assert not scene.callouts
    for text in (QUESTION, ADVERT):
        await scene.say(scene.member, text)
    assert pinged(scene.callouts[0]) == [scene.member["id"]]


@pytest.mark.parametrize(("ruling", "answer"), [("Not spam", "agree"), ("Spam", "decision stands")])
async def test_an_appeal_reaches_the_card_and_the_answer_its_sender(scene, ruling, answer):
    await scene.say(scene.member, ADVERT)
    case = await scene.open_bot(scene.member)
    assert words(case) == f"This was removed from Group:\n\n{ADVERT}"
    await scene.press(case, APPEAL, scene.member)
    assert "already" in await scene.press(case, APPEAL, scene.member)
    assert ["Appeal" in words(card) for card in scene.cards] == [True, True]
    await scene.press(scene.cards[-1], ruling)
    assert answer in words(scene.telegram.private(scene.member).from_bot[-1])
    assert APPEAL not in labels_on(await scene.open_bot(scene.member))


async def test_a_ban_by_an_admin_can_be_appealed_and_upheld(scene):
    await scene.command("/spam", await scene.say(scene.member, UNSEEN_ADVERT))
    case = await scene.open_bot(scene.member)
    assert "banned" in words(case)
    await scene.press(case, APPEAL, scene.member)
    await scene.press(scene.cards[-1], "Spam")
    assert "decision stands" in words(scene.telegram.private(scene.member).from_bot[-1])


async def test_a_muted_member_sees_that(scene):
    for text in (ADVERT, SPAM[3]):
        await scene.say(scene.member, text)
    assert "muted" in words(await scene.open_bot(scene.member))


async def test_nobody_appeals_for_another(scene):
    await scene.say(scene.member, ADVERT)
    case = await scene.open_bot(scene.member)
    assert "nothing" in await scene.press(case, APPEAL, scene.user())
    assert len(scene.cards) == 1


async def test_a_won_appeal_is_not_announced_while_the_ban_cannot_be_lifted(scene):
    await scene.command("/spam", await scene.say(scene.member, UNSEEN_ADVERT))
    await scene.press(await scene.open_bot(scene.member), APPEAL, scene.member)
    await scene.grant("can_delete_messages")
    await scene.press(scene.cards[-1], "Not spam")
    chat = scene.telegram.private(scene.member)
    assert "agree" not in words(chat.from_bot[-1])
    await scene.grant("can_delete_messages", "can_restrict_members")
    assert "agree" in words(chat.from_bot[-1])


async def test_a_group_that_never_checks_takes_no_appeals(scene):
    await scene.choose("Never check")
    for text in (QUESTION, ADVERT):
        await scene.say(scene.member, text)
    assert not scene.callouts
    assert ADVERT not in words(await scene.open_bot(scene.member))


@pytest.mark.parametrize("ruling", ["Not spam", "Spam"])
async def test_undoing_the_answer_to_an_appeal_opens_it_again(scene, ruling):
    await scene.command("/spam", await scene.say(scene.member, UNSEEN_ADVERT))
    await scene.press(await scene.open_bot(scene.member), APPEAL, scene.member)
    await scene.press(scene.cards[-1], ruling)
    await scene.command("/undo")
    assert "Appeal" in words(scene.cards[-1])
    assert scene.group.status(scene.member) == "kicked"
    await scene.press(scene.cards[-1], "Not spam")
    assert "agree" in words(scene.telegram.private(scene.member).from_bot[-1])


async def test_one_appeal_at_a_time_rings_the_admins(scene):
    script = await scene.newcomer()
    for number in range(3):
        await scene.say(script, f"{INVITE}{number}")
        before = len(scene.telegram.private(script).from_bot)
        await scene.open_bot(script)
        case = scene.telegram.private(script).from_bot[before]
        if APPEAL in labels_on(case):
            await scene.press(case, APPEAL, script)
    assert "I will tell you their answer" in words(case)
    assert scene.rows("SELECT count(*) FROM incidents WHERE appeal = 'open'") == [(1,)]
    await scene.press(next(each for each in scene.cards if "Appeal" in words(each)), "Not spam")
    await scene.open_bot(script)
    assert APPEAL in labels_on(scene.telegram.private(script).from_bot[-2])


async def test_a_crowd_of_appeals_comes_as_a_digest(scene):
    crowd = [scene.user() for _ in range(9)]
    for user in crowd:
        scene.group.post(user, ADVERT)
    await scene.settle()
    cases = [await scene.open_bot(user) for user in crowd]
    before = len(scene.private.from_bot)
    for user, case in zip(crowd, cases, strict=True):
        scene.telegram.press(user, case, APPEAL)
    await scene.settle()
    (digest,) = scene.private.from_bot[before:]
    assert "9 waiting for you" in words(digest) and "Appeal in Group" in words(digest)
    await scene.say(scene.user(), ADVERT)
    await scene.wait(10)
    assert "9 messages" in words(scene.private.standing[digest["message_id"]])
