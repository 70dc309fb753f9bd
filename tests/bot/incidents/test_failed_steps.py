"""The bot claims only what Telegram has confirmed, and mends what it can."""

import pytest

from tests.examples import ADVERT, SPAM, UNSEEN_ADVERT
from tests.scene import DAY, words


@pytest.mark.parametrize("step", ["lift", "repost"])
async def test_not_spam_again_retries_what_failed(scene, step):
    await scene.command("/spam", await scene.say(scene.member, UNSEEN_ADVERT))
    method = {"lift": "unbanChatMember", "repost": "sendMessage"}[step]
    refusal = "Bad Request: not enough rights to restrict/unrestrict chat member"
    scene.telegram.fail(
        method, 400, refusal, chat_id=scene.group.id, times=2 if step == "lift" else 6
    )
    for _ in range(2):
        await scene.press(scene.cards[0], "Not spam")
        assert "could not" in words(scene.cards[0])
        assert ("put the message back." in words(scene.cards[0])) == (step == "lift")
    await scene.press(scene.cards[0], "Not spam")
    assert "could not" not in words(scene.cards[0])
    assert (scene.group.status(scene.member), len(scene.group.from_bot)) == ("left", 1)


@pytest.mark.parametrize("heard", [True, False])
async def test_spam_that_stands_is_not_counted_and_goes_when_the_right_returns(scene, heard):
    async def grant(*rights):
        scene.group.promote(scene.telegram.bot, rights)
        if not heard:
            scene.telegram.updates.queue.clear()
        await scene.wait(120)

    await grant("can_restrict_members")
    spam = [await scene.say(scene.user(), ADVERT) for _ in range(4)]
    assert "the right to delete" in words(scene.group.from_bot[0])
    stats = await scene.stats()
    assert ("Spam stopped: 0" in stats, "4 waiting" in stats) == (True, True)
    await grant("can_restrict_members", "can_delete_messages")
    await scene.command("/stats")
    assert not any(map(scene.group.has, spam))
    stats = await scene.stats()
    assert ("Spam stopped: 4" in stats, "0 waiting" in stats) == (True, True)
    assert all("Deleted" in words(card) for card in scene.cards)


async def test_the_owner_of_a_group_that_removed_the_bot_is_told_so(scene):
    await scene.say(scene.member, ADVERT)
    scene.group.remove_bot()
    assert "no longer in your group" in await scene.press(scene.cards[0], "Not spam")


async def test_undo_names_the_action_and_the_person(scene):
    for text in (ADVERT, SPAM[3]):
        await scene.say(scene.member, text)
    await scene.press(scene.cards[-1], "Not spam")
    await scene.choose("Careful")
    await scene.command("/undo")
    assert scene.said == "Undone: the change to Strictness, which was Normal."
    await scene.command("/undo")
    assert scene.said == "Undone: Not spam on 1 message from Member. That mutes Member again."


async def test_a_members_spam_is_a_report(scene):
    message = await scene.say(scene.user(), UNSEEN_ADVERT)
    await scene.command("/spam", message, by=scene.member)
    assert "Thank you" in scene.said
    assert "Reported by Member" in words(scene.cards[0])
    await scene.wait(200)
    assert list(scene.group.messages.values()) == [message]
    assert not scene.labels()


async def test_a_mute_that_ran_out_before_it_could_begin_is_not_claimed(scene):
    await scene.grant("can_delete_messages")
    for text in (ADVERT, SPAM[3]):
        await scene.say(scene.member, text)
    await scene.wait(2 * DAY)
    await scene.grant("can_delete_messages", "can_restrict_members")
    assert [call.status for call in scene.telegram.calls_to("restrictChatMember")] == [400]
    assert "mute" not in words(scene.cards[-1])


async def test_a_failed_mute_does_not_bring_back_a_restriction_that_was_lifted_since(scene):
    await scene.grant("can_delete_messages")
    scene.group.admit(scene.member)
    scene.group.restrict(scene.member, scene.admin, ["can_send_messages"])
    for text in (ADVERT, SPAM[3]):
        await scene.say(scene.member, text)
    scene.group.demote(scene.member)
    await scene.grant("can_delete_messages", "can_restrict_members")
    await scene.command("/spam", await scene.say(scene.member, UNSEEN_ADVERT))
    await scene.command("/undo")
    assert scene.group.status(scene.member) == "left"


async def test_a_command_in_private_says_that_the_bot_was_removed(scene):
    await scene.say(scene.member, ADVERT)
    scene.group.remove_bot()
    await scene.say(scene.admin, "/stats", chat=scene.private)
    assert "no longer in your group" in words(scene.private.from_bot[-1])
