"""The check on the notice itself."""

import pytest

from tests.examples import ADVERT, ALSO_DOUBTFUL, DOUBTFUL, INVITE, QUESTION
from tests.scene import choice_on, labels_on, pinged, start_command, words
from tests.simulator import rights

OWN_QUESTION = "/question What do we grow?\nTulips\nCoins\nFollowers\nNothing"


async def held(scene, text=DOUBTFUL, **fields):
    scene.group.join(user := scene.user("Newcomer", **fields))
    await scene.say(user, text)
    return user


async def test_each_author_answers_for_themselves(scene):
    first, second = await held(scene), await held(scene, ALSO_DOUBTFUL)
    assert "for someone else" in await scene.tap(scene.member)
    await scene.tap(first)
    assert len(scene.reposts("wrote:")) == 1 and scene.callouts
    await scene.tap(second)
    assert len(scene.reposts("wrote:")) == 2 and not scene.callouts


async def test_a_double_tap_is_one_slip_and_a_second_slip_fails(scene):
    careless, guesser = await held(scene), await held(scene, ALSO_DOUBTFUL)
    for user in (careless, careless, guesser):
        assert "one more try" in await scene.tap(user, rightly=False)
    notice = scene.callouts[-1]
    wrong = [each for each in labels_on(notice)[:8] if each != choice_on(notice)]
    assert "up to the admins" in await scene.press(notice, wrong[-1], guesser)
    assert "up to the admins" in await scene.tap(guesser)
    assert "1 message back" in await scene.tap(careless)


async def test_a_slip_on_the_notice_leaves_the_question_in_private_as_it_was(scene):
    question = await scene.open_bot(user := await held(scene))
    await scene.tap(user, rightly=False)
    await scene.press(question, choice_on(question), user)
    assert scene.reposts(DOUBTFUL)


async def test_the_line_and_the_pop_up_are_in_the_authors_language(scene):
    user = await held(scene, language_code="ru")
    (notice,) = scene.group.from_bot
    assert "Сколько" in words(notice)
    assert "Возвращаю" in await scene.press(notice, choice_on(notice), user)


@pytest.mark.parametrize("digits", ["0123456789", "۰۱۲۳۴۵۶۷۸۹"])
async def test_a_typed_number_counts_in_private(scene, digits):
    question = await scene.open_bot(user := await held(scene))
    await scene.open_bot(user, "one moment")
    assert "1 message back" in words(await scene.open_bot(user, digits[int(choice_on(question))]))
    assert scene.reposts(DOUBTFUL)


@pytest.mark.parametrize(("right", "typed"), [("۵", "۵"), ("۵", "5"), ("007", "007")])
async def test_a_number_is_typed_for_the_groups_own_question(scene, right, typed):
    await scene.command(f"/question Which one?\n{right}\n۶")
    await scene.open_bot(user := await held(scene))
    assert "1 message back" in words(await scene.open_bot(user, typed))


async def test_a_stray_number_is_no_answer_to_a_question_in_words(scene):
    await scene.command("/question Are you here to sell?\nNo\nYes")
    await scene.open_bot(user := await held(scene))
    await scene.open_bot(user, "1")
    assert "1 message back" in words(await scene.open_bot(user, "no"))


async def test_an_admin_sets_the_groups_own_question(scene):
    assert not scene.group.has(await scene.command(OWN_QUESTION))
    assert "Tulips" not in scene.said
    user = await held(scene)
    (notice,) = scene.callouts
    assert "What do we grow?" in words(notice)
    assert labels_on(notice)[:4] == ["Coins", "Followers", "Nothing", "Tulips"]
    assert "Tulips" not in str(
        [
            each.get("callback_data")
            for row in notice["reply_markup"]["inline_keyboard"]
            for each in row
        ]
    )
    assert "one more try" in await scene.press(notice, "Coins", user)
    assert "1 message back" in await scene.press(notice, "Tulips", user)
    await scene.command("/undo")
    await held(scene, ALSO_DOUBTFUL)
    assert "plus" in words(scene.callouts[-1])


async def test_a_changed_question_costs_no_slip(scene):
    user = await held(scene)
    await scene.command(OWN_QUESTION)
    assert "done with" in await scene.tap(user, rightly=False)
    assert "What do we grow?" in words(await scene.open_bot(user))
    assert "1 message back" in words(await scene.open_bot(user, "tulips"))


@pytest.mark.parametrize("lines", ["Why?\nBecause", "Why?\nYes\nyes", f"Why?\nYes\n{'n' * 41}"])
async def test_a_question_that_cannot_be_asked_is_refused(scene, lines):
    await scene.command(f"/question {lines}")
    assert "Give a question" in scene.said


async def test_two_answers_allow_no_second_guess(scene):
    await scene.command("/question Are you here to sell?\nNo\nYes")
    user = await held(scene)
    assert "up to the admins" in await scene.press(scene.callouts[0], "Yes", user)


async def test_a_raid_pings_five_at_a_time_and_the_likeliest_first(scene):
    raiders, real = [scene.user() for _ in range(14)], scene.user("Real")
    for user in (*raiders, real):
        scene.group.join(user)
    for number, user in enumerate(raiders):
        scene.group.post(user, f"{INVITE}{number}")
    scene.group.post(real, QUESTION)
    await scene.settle()
    sent = [each.params for each in scene.telegram.calls_to("sendMessage")]
    notices = [pinged(each) for each in sent if "took your message down" in each["text"]]
    assert max(map(len, notices)) == 5
    assert real["id"] in notices[0] + notices[1]
    assert {person for each in notices for person in each} == {at["id"] for at in (*raiders, real)}


async def test_scripts_that_pass_at_once_do_not_take_the_question_from_a_slower_author(scene):
    slow = await held(scene)
    scripts = [await held(scene, f"{INVITE}{number}") for number in range(5)]
    for script in scripts:
        await scene.tap(script)
    assert "1 message back" in await scene.tap(slow)
    assert not scene.callouts


async def test_a_ban_cancels_a_ping(scene):
    await held(scene)
    scene.group.join(raider := scene.user())
    message = scene.group.post(raider, INVITE)
    scene.group.post(scene.admin, "/ban", reply_to=message)
    await scene.settle()
    sent = [each.params for each in scene.telegram.calls_to("sendMessage")]
    assert f"id={raider['id']}" not in str([each for each in sent if each["chat_id"] < 0])


async def test_a_commenter_gets_a_reply_which_stays_an_hour(scene):
    group = scene.telegram.group("Talk", scene.admin, linked_channel=scene.telegram.channel("News"))
    post = group.forward_from_channel("Tulips are in")
    comment = group.comment(commenter := scene.user(), DOUBTFUL, post)
    await scene.settle()
    (notice,) = group.from_bot
    assert notice["reply_to_message"]["message_id"] == comment["message_id"]
    assert not group.has(comment)
    await scene.wait(3400)
    await scene.press(group.from_bot[0], choice_on(notice), commenter)
    assert group.from_bot[-1]["reply_to_message"]["message_id"] == post["message_id"]


async def test_one_commenter_cannot_put_a_notice_under_every_post(scene):
    group = scene.telegram.group("Talk", scene.admin, linked_channel=scene.telegram.channel("News"))
    script, honest = scene.user(), scene.user()
    for number, user in enumerate([script] * 6 + [honest] * 2):
        group.comment(user, f"{DOUBTFUL} {number}", group.forward_from_channel(f"Post {number}"))
        await scene.wait(30)
    assert list(map(pinged, group.from_bot)) == [[script["id"]]] * 3 + [[honest["id"]]] * 2


@pytest.mark.parametrize(("sent", "restored"), [(7, 7), (11, 0)])
async def test_harmless_messages_come_back_but_no_flood_of_them(scene, sent, restored):
    await scene.choose("Always check")
    user = await scene.newcomer()
    for number in range(sent):
        await scene.say(user, f"the build {number}")
        await scene.wait(5)
    await scene.tap(user)
    assert len(scene.reposts("the build")) == restored


async def test_a_repost_answers_what_the_original_answered(scene):
    asked = await scene.say(scene.member, QUESTION)
    await scene.say(user := await scene.newcomer(), DOUBTFUL, reply_to=asked)
    await scene.tap(user)
    assert scene.reposts(DOUBTFUL)[0]["reply_to_message"]["message_id"] == asked["message_id"]


async def test_a_deleted_newcomer_hears_of_appeals_only_where_a_notice_is_up(scene):
    await held(scene, ADVERT)
    assert not scene.callouts
    first, deleted = await held(scene), await held(scene, f"{ADVERT} today")
    (notice,) = scene.callouts
    assert pinged(notice) == [first["id"], deleted["id"]]
    assert "Appeal to the admins" in labels_on(notice)
    assert (
        len([each for each in scene.telegram.calls_to("sendMessage") if each.params["chat_id"] < 0])
        == 1
    )


@pytest.mark.parametrize("then", ["passes", "is cleared"])
async def test_a_held_author_can_appeal_in_place_of_answering(scene, then):
    user = await held(scene)
    await scene.open_bot(user, start_command(scene.callouts[0], "Appeal"))
    private = scene.telegram.private(user)
    case, question = private.from_bot
    await scene.press(case, "look again", user)
    assert "Appeal" in words(scene.cards[-1]) and "do nothing" not in words(scene.cards[-1])
    if then == "passes":
        await scene.press(question, choice_on(question), user)
    else:
        await scene.press(scene.cards[-1], "Not spam")
    assert scene.reposts(DOUBTFUL)
    assert ("agree with you" in words(private.from_bot[-1])) == (then == "is cleared")


@pytest.mark.parametrize("kind", ["supergroup", "group"])
async def test_a_ban_by_hand_decides_only_that_persons_holds(scene, kind):
    scene.group = scene.telegram.group("Other", scene.admin, kind=kind)
    banned, honest = await held(scene, INVITE), await held(scene, f"{INVITE}2")
    for user in (banned, honest):
        await scene.tap(user)
    status = rights.kicked(banned) if kind == "supergroup" else rights.plain(banned, present=False)
    scene.group.change(status, scene.admin)
    await scene.wait(60)
    assert scene.rows("SELECT sender FROM incidents WHERE waiting") == [(honest["id"],)]
    assert any("decided by Admin" in words(card) for card in scene.cards)
    assert not scene.labels() and not scene.reposts(INVITE)


async def test_a_card_counts_no_join_notice_among_the_removed(scene):
    user = await scene.newcomer()
    await scene.say(user, "hello")
    await scene.command("/spam", await scene.say(user, QUESTION))
    assert "2 messages are removed in all" in words(scene.cards[-1])
