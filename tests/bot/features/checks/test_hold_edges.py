"""Holds and raids where they meet sanctions, edits, backlogs and changes of setting."""

import pytest

from tests.examples import ADVERT, DOUBTFUL, HAM, QUESTION, SPAM, UNSEEN_ADVERT
from tests.scene import DAY, choice_on, labels_on, photo, words

APPEAL = "Ask the admins to look again"
TULIPS = "Rare tulip bulbs straight from the farm, five for the price of three"
FAR = {"id": -1009999999999, "type": "channel", "title": "The daily news of our little town"}


async def hold(scene, text=DOUBTFUL, **fields):
    user = await scene.newcomer()
    assert not scene.group.has(await scene.say(user, text, **fields))
    return user


async def passes(scene, user):
    await scene.open_bot(user)
    asked = [m for m in scene.telegram.private(user).from_bot if "plus" in words(m)]
    if asked:
        await scene.press(asked[-1], choice_on(asked[-1]), user)


async def crowd(scene, size=12):
    return [await scene.newcomer(f"Guest {n}") for n in range(size)]


def raid_card(scene):
    return next(m for m in scene.private.from_bot if "Ban them all" in labels_on(m))


def told(scene, user):
    return words(scene.telegram.private(user).from_bot[-1])


@pytest.mark.parametrize("how", ["ban", "restrict"])
async def test_sanctioned_by_hand_cannot_repost(guarded, how):
    user = await hold(guarded)
    getattr(guarded.group, how)(user, guarded.admin)
    await guarded.settle()
    await passes(guarded, user)
    assert not guarded.reposts(DOUBTFUL)


async def test_banned_by_the_bot_cannot_repost(guarded):
    await guarded.command("/spam", await guarded.say(guarded.user(), UNSEEN_ADVERT))
    await guarded.choose("Always check")
    user = await hold(guarded, TULIPS)
    assert "Held" in words(guarded.cards[-1])
    await guarded.say(user, UNSEEN_ADVERT)
    assert guarded.group.status(user) == "kicked"
    await passes(guarded, user)
    assert not guarded.reposts(TULIPS)


async def test_the_repost_shows_no_advert_name(day_one):
    user = await day_one.newcomer("Easy money, earn $900 daily, guaranteed profit")
    assert not day_one.group.has(await day_one.say(user, "so true"))
    await passes(day_one, user)
    assert not day_one.reposts("Easy money")


async def test_two_photos_with_one_caption_both_come_back(guarded):
    await guarded.choose("Also links")
    user = await guarded.newcomer()
    for name in "ab":
        await guarded.say(
            user, photo=photo(name), caption="The installer fails like this on my laptop"
        )
    await passes(guarded, user)
    assert len([m for m in guarded.group.from_bot if "photo" in m]) == 2


@pytest.mark.parametrize(
    "pair",
    [
        ("Is the meeting on Monday at the office?", "Is the meeting on Friday at the office?"),
        (
            "The build fails on my laptop",
            "The build fails on my laptop with error 137 after the linker step",
        ),
        ("Hello everyone", "Hello everyone, does anyone know why the installer fails?"),
    ],
)
async def test_a_second_different_message_comes_back(guarded, pair):
    await guarded.choose("Always check")
    user = await guarded.newcomer()
    for text in pair:
        await guarded.say(user, text)
    await passes(guarded, user)
    assert guarded.reposts(pair[1])


async def test_an_old_member_greeting_three_people_stands(day_one):
    sent = []
    for _ in range(3):
        hello = await day_one.say(await day_one.newcomer(), "hi")
        sent.append(
            await day_one.say(
                day_one.member, "Welcome to the group, glad to have you!", reply_to=hello
            )
        )
        await day_one.wait(100)
    assert all(map(day_one.group.has, sent))


@pytest.mark.parametrize("mode", ["Always check", "Also links", "raid"])
async def test_a_command_for_a_caption_is_no_pass(guarded, mode):
    await (crowd(guarded) if mode == "raid" else guarded.choose(mode))
    assert not guarded.group.has(
        await guarded.say(await guarded.newcomer(), photo=photo(), caption="/a")
    )


async def test_a_bare_command_does_not_end_always_check(guarded):
    await guarded.choose("Always check")
    await guarded.say(user := await guarded.newcomer(), "/x")
    await guarded.wait(DAY + 600)
    assert not guarded.group.has(await guarded.say(user, "t.me/+AbCdEfGhIjKlMnOp"))


async def test_a_question_mark_is_no_real_question(guarded):
    text = "t.me/+AbCdEfGhIjKlMnOp ?"
    assert not guarded.group.has(await guarded.say(await guarded.newcomer(), text))


async def test_ban_them_all_spares_one_with_a_message_standing(guarded):
    early = await guarded.newcomer("Early")
    first = await guarded.say(early, QUESTION)
    await guarded.wait(3 * 3600)
    await crowd(guarded)
    await guarded.say(early, HAM[2])
    await guarded.press(raid_card(guarded), "Ban them all")
    assert (guarded.group.status(early), guarded.group.has(first)) == ("member", True)


async def test_ban_them_all_spares_one_who_joined_weeks_before(guarded):
    lurker = await guarded.newcomer("Lurker")
    await guarded.wait(30 * DAY)
    await crowd(guarded)
    await guarded.say(lurker, "Admins, is the server being raided?")
    await guarded.press(raid_card(guarded), "Ban them all")
    assert guarded.group.status(lurker) == "member"


async def test_ban_them_all_names_the_right_that_the_bot_lacks(guarded):
    await guarded.grant("can_delete_messages")
    await crowd(guarded)
    assert "I lack the right" in await guarded.press(raid_card(guarded), "Ban them all")


async def test_undoing_not_spam_takes_back_the_pass(guarded):
    user = await hold(guarded)
    await guarded.press(guarded.cards[0], "Not spam")
    await guarded.command("/undo")
    assert not guarded.reposts(DOUBTFUL)
    assert not guarded.group.has(await guarded.say(user, "t.me/+AbCdEfGhIjKlMnOp"))


async def test_a_profile_advert_in_a_backlog_is_held(guarded):
    message = guarded.group.post(await guarded.newcomer(bio=ADVERT), "so true")
    await guarded.wait(1200)
    assert not guarded.group.has(message)


async def test_a_commenter_in_a_backlog_is_held(guarded):
    group = guarded.group = guarded.telegram.group(
        "G", guarded.admin, linked_channel=guarded.telegram.channel("News")
    )
    post = group.forward_from_channel("A new release is out")
    await guarded.settle()
    comment = group.comment(guarded.user(), DOUBTFUL, post)
    await guarded.wait(1200)
    assert not group.has(comment)


async def test_everyone_held_is_pinged(guarded):
    users = await crowd(guarded, 40)
    await guarded.say(await guarded.newcomer(), QUESTION)
    for n, user in enumerate(users):
        guarded.group.post(user, f"the build {n}")
    await guarded.settle()
    await guarded.wait(60)
    seen = {
        int(e["url"].partition("=")[2])
        for c in guarded.telegram.calls_to("sendMessage")
        if "took your" in c.params["text"]
        for e in c.params["entities"]
    }
    assert len({u["id"] for u in users} - seen) == 0


async def test_a_won_appeal_says_that_another_mute_remains(guarded):
    for text in (ADVERT, SPAM[3], SPAM[4]):
        guarded.group.post(guarded.member, text)
    await guarded.settle()
    await guarded.press(await guarded.open_bot(guarded.member), APPEAL, guarded.member)
    await guarded.press(guarded.cards[-1], "Not spam")
    assert "still muted" in told(guarded, guarded.member)


async def test_a_corrected_typo_still_makes_a_member(guarded):
    message = await guarded.say(user := await guarded.newcomer(), QUESTION + "x")
    guarded.group.edit(message, QUESTION)
    await guarded.settle()
    await guarded.wait(DAY + 600)
    assert guarded.group.has(await guarded.say(user, DOUBTFUL))


async def test_one_text_edited_in_by_three_newcomers(guarded):
    sent = [await guarded.say(await guarded.newcomer(), "hi") for _ in range(5)]
    for each in sent:
        guarded.group.edit(each, TULIPS)
    await guarded.settle()
    assert not all(map(guarded.group.has, sent))


async def test_endless_repeats_after_a_pass_are_a_flood(guarded):
    await passes(guarded, user := await hold(guarded))
    for _ in range(8):
        await guarded.wait(3)
        await guarded.say(user, TULIPS)
    assert guarded.group.status(user) == "restricted"


async def test_reactions_go_once_watch_mode_is_over(guarded):
    await guarded.choose("Watch only")
    message = await guarded.say(guarded.member, QUESTION)
    guarded.group.react(message, user := await guarded.newcomer(bio=ADVERT))
    await guarded.settle()
    await guarded.command("/undo")
    assert not guarded.group.has(await guarded.say(guarded.user(), ADVERT))
    guarded.group.react(message, user)
    await guarded.settle()
    assert not guarded.group.reactors


async def test_a_hold_can_be_answered_after_checks_are_turned_off(guarded):
    user = await hold(guarded)
    await guarded.choose("Never check")
    await passes(guarded, user)
    assert guarded.reposts(DOUBTFUL)


async def test_a_join_request_with_an_advert_channel_is_left(guarded):
    await guarded.grant("can_delete_messages", "can_restrict_members", "can_invite_users")
    await guarded.choose("Check and approve")
    user, channel = guarded.user(), guarded.telegram.channel(ADVERT)
    guarded.telegram.profiles[user["id"]] = {"personal_chat": channel}
    guarded.group.ask_to_join(user)
    await guarded.settle()
    await passes(guarded, user)
    assert guarded.group.status(user) == "left"


async def test_a_failed_approval_is_told(guarded):
    await guarded.grant("can_delete_messages", "can_restrict_members", "can_invite_users")
    await guarded.choose("Check and approve")
    guarded.group.ask_to_join(user := guarded.user())
    await guarded.settle()
    guarded.telegram.fail("approveChatJoinRequest", 400, "Bad Request: HIDE_REQUESTER_MISSING")
    await guarded.answer(user)
    assert "could not approve" in told(guarded, user)


async def test_a_story_comes_back(guarded):
    user = await hold(guarded, None, story={"chat": FAR | {"username": "far_news"}, "id": 3})
    await passes(guarded, user)
    assert guarded.reposts("far_news/s/3"), repr(words(guarded.group.from_bot[-1]))


async def test_a_recheck_spares_a_message_from_before_the_raid(guarded):
    message = guarded.group.post(await guarded.newcomer(), QUESTION)
    guarded.clock.now += 600
    for _ in range(12):
        guarded.group.join(guarded.user())
    await guarded.settle()
    assert guarded.group.has(message)
