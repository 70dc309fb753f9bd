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
async def test_sanctioned_by_hand_cannot_repost(scene, how):
    user = await hold(scene)
    getattr(scene.group, how)(user, scene.admin)
    await scene.settle()
    await passes(scene, user)
    assert not scene.reposts(DOUBTFUL)


async def test_banned_by_the_bot_cannot_repost(scene):
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    await scene.choose("Always check")
    user = await hold(scene, TULIPS)
    assert "Held" in words(scene.cards[-1])
    await scene.say(user, UNSEEN_ADVERT)
    assert scene.group.status(user) == "kicked"
    await passes(scene, user)
    assert not scene.reposts(TULIPS)


async def test_the_repost_shows_no_advert_name(day_one):
    user = await day_one.newcomer("Easy money, earn $900 daily, guaranteed profit")
    assert not day_one.group.has(await day_one.say(user, "so true"))
    await passes(day_one, user)
    assert not day_one.reposts("Easy money")


async def test_two_photos_with_one_caption_both_come_back(scene):
    await scene.choose("Also links")
    user = await scene.newcomer()
    for name in "ab":
        await scene.say(
            user, photo=photo(name), caption="The installer fails like this on my laptop"
        )
    await passes(scene, user)
    assert len([m for m in scene.group.from_bot if "photo" in m]) == 2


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
async def test_a_second_different_message_comes_back(scene, pair):
    await scene.choose("Always check")
    user = await scene.newcomer()
    for text in pair:
        await scene.say(user, text)
    await passes(scene, user)
    assert scene.reposts(pair[1])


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
async def test_a_command_for_a_caption_is_no_pass(scene, mode):
    await (crowd(scene) if mode == "raid" else scene.choose(mode))
    assert not scene.group.has(await scene.say(await scene.newcomer(), photo=photo(), caption="/a"))


async def test_a_bare_command_does_not_end_always_check(scene):
    await scene.choose("Always check")
    await scene.say(user := await scene.newcomer(), "/x")
    await scene.wait(DAY + 600)
    assert not scene.group.has(await scene.say(user, "t.me/+AbCdEfGhIjKlMnOp"))


async def test_a_question_mark_is_no_real_question(scene):
    text = "t.me/+AbCdEfGhIjKlMnOp ?"
    assert not scene.group.has(await scene.say(await scene.newcomer(), text))


async def test_ban_them_all_spares_one_with_a_message_standing(scene):
    early = await scene.newcomer("Early")
    first = await scene.say(early, QUESTION)
    await scene.wait(3 * 3600)
    await crowd(scene)
    await scene.say(early, HAM[2])
    await scene.press(raid_card(scene), "Ban them all")
    assert (scene.group.status(early), scene.group.has(first)) == ("member", True)


async def test_ban_them_all_spares_one_who_joined_weeks_before(scene):
    lurker = await scene.newcomer("Lurker")
    await scene.wait(30 * DAY)
    await crowd(scene)
    await scene.say(lurker, "Admins, is the server being raided?")
    await scene.press(raid_card(scene), "Ban them all")
    assert scene.group.status(lurker) == "member"


async def test_ban_them_all_names_the_right_that_the_bot_lacks(scene):
    await scene.grant("can_delete_messages")
    await crowd(scene)
    assert "I lack the right" in await scene.press(raid_card(scene), "Ban them all")


async def test_undoing_not_spam_takes_back_the_pass(scene):
    user = await hold(scene)
    await scene.press(scene.cards[0], "Not spam")
    await scene.command("/undo")
    assert not scene.reposts(DOUBTFUL)
    assert not scene.group.has(await scene.say(user, "t.me/+AbCdEfGhIjKlMnOp"))


async def test_a_profile_advert_in_a_backlog_is_held(scene):
    message = scene.group.post(await scene.newcomer(bio=ADVERT), "so true")
    await scene.wait(1200)
    assert not scene.group.has(message)


async def test_a_commenter_in_a_backlog_is_held(scene):
    group = scene.group = scene.telegram.group(
        "G", scene.admin, linked_channel=scene.telegram.channel("News")
    )
    post = group.forward_from_channel("A new release is out")
    await scene.settle()
    comment = group.comment(scene.user(), DOUBTFUL, post)
    await scene.wait(1200)
    assert not group.has(comment)


async def test_everyone_held_is_pinged(scene):
    users = await crowd(scene, 40)
    await scene.say(await scene.newcomer(), QUESTION)
    for n, user in enumerate(users):
        scene.group.post(user, f"the build {n}")
    await scene.settle()
    await scene.wait(60)
    seen = {
        int(e["url"].partition("=")[2])
        for c in scene.telegram.calls_to("sendMessage")
        if "took your" in c.params["text"]
        for e in c.params["entities"]
    }
    assert len({u["id"] for u in users} - seen) == 0


async def test_a_won_appeal_says_that_another_mute_remains(scene):
    for text in (ADVERT, SPAM[3], SPAM[4]):
        scene.group.post(scene.member, text)
    await scene.settle()
    await scene.press(await scene.open_bot(scene.member), APPEAL, scene.member)
    await scene.press(scene.cards[-1], "Not spam")
    assert "still muted" in told(scene, scene.member)


async def test_a_corrected_typo_still_makes_a_member(scene):
    message = await scene.say(user := await scene.newcomer(), QUESTION + "x")
    scene.group.edit(message, QUESTION)
    await scene.settle()
    await scene.wait(DAY + 600)
    assert scene.group.has(await scene.say(user, DOUBTFUL))


async def test_one_text_edited_in_by_three_newcomers(scene):
    sent = [await scene.say(await scene.newcomer(), "hi") for _ in range(5)]
    for each in sent:
        scene.group.edit(each, TULIPS)
    await scene.settle()
    assert not all(map(scene.group.has, sent))


async def test_endless_repeats_after_a_pass_are_a_flood(scene):
    await passes(scene, user := await hold(scene))
    for _ in range(8):
        await scene.wait(3)
        await scene.say(user, TULIPS)
    assert scene.group.status(user) == "restricted"


async def test_reactions_go_once_watch_mode_is_over(scene):
    await scene.choose("Watch only")
    message = await scene.say(scene.member, QUESTION)
    scene.group.react(message, user := await scene.newcomer(bio=ADVERT))
    await scene.settle()
    await scene.command("/undo")
    assert not scene.group.has(await scene.say(scene.user(), ADVERT))
    scene.group.react(message, user)
    await scene.settle()
    assert not scene.group.reactors


async def test_a_hold_can_be_answered_after_checks_are_turned_off(scene):
    user = await hold(scene)
    await scene.choose("Never check")
    await passes(scene, user)
    assert scene.reposts(DOUBTFUL)


async def test_a_join_request_with_an_advert_channel_is_left(scene):
    await scene.grant("can_delete_messages", "can_restrict_members", "can_invite_users")
    await scene.choose("Check and approve")
    user, channel = scene.user(), scene.telegram.channel(ADVERT)
    scene.telegram.profiles[user["id"]] = {"personal_chat": channel}
    scene.group.ask_to_join(user)
    await scene.settle()
    await passes(scene, user)
    assert scene.group.status(user) == "left"


async def test_a_failed_approval_is_told(scene):
    await scene.grant("can_delete_messages", "can_restrict_members", "can_invite_users")
    await scene.choose("Check and approve")
    scene.group.ask_to_join(user := scene.user())
    await scene.settle()
    scene.telegram.fail("approveChatJoinRequest", 400, "Bad Request: HIDE_REQUESTER_MISSING")
    await scene.answer(user)
    assert "could not approve" in told(scene, user)


async def test_a_story_comes_back(scene):
    user = await hold(scene, None, story={"chat": FAR | {"username": "far_news"}, "id": 3})
    await passes(scene, user)
    await scene.press(scene.cards[0], "Not spam")
    assert scene.reposts("far_news/s/3")


async def test_a_recheck_spares_a_message_from_before_the_raid(scene):
    message = scene.group.post(await scene.newcomer(), QUESTION)
    scene.clock.now += 600
    for _ in range(12):
        scene.group.join(scene.user())
    await scene.settle()
    assert scene.group.has(message)
