"""A newcomer's doubtful message goes at once, and its author can bring it back."""

from collections import Counter

import pytest

from chatsieve.features.checks import questions
from chatsieve.runtime import forgetting
from tests.examples import ADVERT, DOUBTFUL, QUESTION
from tests.scene import DAY, Scene, choice_on, labels_on, photo, pinged, start_command, words


async def hold(scene, text=DOUBTFUL, **fields):
    user = await scene.newcomer()
    assert not scene.group.has(await scene.say(user, text, **fields))
    return user


async def test_a_hold_costs_no_strike_and_teaches_nothing(scene):
    user = await hold(scene)
    assert "Held" in words(scene.cards[0])
    assert scene.rows("SELECT strike, sanction FROM incidents") == [(0, "none")]
    assert (scene.labels(), scene.group.status(user)) == ([], "member")
    assert "(0 waiting for you)\nHeld: 1 (0 came back)" in await scene.stats()


async def test_the_notice_pings_without_name_or_text_and_removes_itself(scene):
    user = await hold(scene)
    (notice,) = scene.callouts
    assert pinged(notice) == [user["id"]]
    assert "Newcomer" not in words(notice) and DOUBTFUL not in words(notice)
    await scene.wait(400)
    assert scene.callouts
    await scene.wait(201)
    assert not scene.group.from_bot


async def test_one_notice_serves_several_authors(scene):
    users = [await hold(scene, f"{DOUBTFUL} {n}") for n in range(3)]
    (notice,) = scene.callouts
    assert set(pinged(notice)) == {user["id"] for user in users}


async def test_the_notice_and_the_repost_stay_in_the_topic(scene):
    scene.group = scene.telegram.group("Forum", scene.admin, forum=True)
    topic = scene.group.open_topic(scene.admin, "Help")
    user = await hold(scene, topic=topic)
    (notice,) = scene.callouts
    await scene.tap(user)
    (repost,) = scene.reposts(DOUBTFUL)
    assert notice["message_thread_id"] == repost["message_thread_id"] == topic["message_id"]


async def test_a_commenter_who_never_joined_is_new_and_is_answered_under_the_post(scene):
    channel = scene.telegram.channel("News")
    group = scene.group = scene.telegram.group("G", scene.admin, linked_channel=channel)
    post = group.forward_from_channel("A new release is out")
    comment, members = (
        group.comment(scene.user(), DOUBTFUL, post),
        group.post(scene.member, DOUBTFUL),
    )
    await scene.settle()
    assert (group.has(comment), group.has(members)) == (False, True)
    assert scene.callouts[0]["message_thread_id"] == post["message_id"]


async def test_passing_brings_it_back_and_ends_the_holds(scene):
    user = await hold(scene)
    question = await scene.open_bot(user, start_command(scene.callouts[0]))
    assert "Group" in words(question) and len(labels_on(question)) == 8
    assert not labels_on(await scene.answer(user))
    assert (len(scene.reposts(DOUBTFUL)), scene.labels()) == (1, [])
    assert "passed the check" in words(scene.cards[0])
    assert scene.group.has(await scene.say(user, "claim a bonus"))
    assert not scene.group.has(await scene.say(user, ADVERT))


@pytest.mark.parametrize("by_reply", [False, True])
async def test_spam_after_a_pass_removes_the_repost(scene, by_reply):
    user = await hold(scene)
    await scene.open_bot(user)
    await scene.answer(user)
    if by_reply:
        await scene.command("/spam", scene.reposts(DOUBTFUL)[0])
    else:
        await scene.press(scene.cards[0], "Spam")
    assert (scene.reposts(DOUBTFUL), scene.group.status(user)) == ([], "kicked")
    await scene.command("/undo")
    assert (len(scene.reposts(DOUBTFUL)), scene.group.status(user)) == (1, "left")


async def test_one_slip_is_forgiven(scene):
    user = await hold(scene)
    await scene.open_bot(user)
    assert "one more try" in words(await scene.answer(user, rightly=False))
    await scene.answer(user)
    assert scene.reposts(DOUBTFUL)


async def test_two_slips_leave_it_to_the_admins_however_often_the_bot_is_opened(scene):
    user = await hold(scene)
    for _ in range(2):
        await scene.open_bot(user)
        await scene.answer(user, rightly=False)
    *_, failed, last = scene.telegram.private(user).from_bot
    assert "up to the admins" in words(failed) and not labels_on(failed)
    await scene.say(user, "claim a bonus")
    assert labels_on(last) == labels_on(await scene.open_bot(user))
    assert labels_on(last) == ["Ask the admins to look again"]
    assert not scene.reposts(DOUBTFUL)


def test_guessing_passes_at_most_one_time_in_four():
    sums = Counter(sum(questions.sum_of(nonce)) for nonce in range(8_000))
    best_guesses = sums.most_common(questions.SLIPS_FORGIVEN + 1)
    assert sum(count for _, count in best_guesses) <= sums.total() / 4


@pytest.mark.parametrize("rightly", [True, False])
async def test_a_double_tap_is_one_answer(scene, rightly):
    user = await hold(scene)
    question = await scene.open_bot(user)
    for _ in range(2):
        scene.telegram.press(user, question, choice_on(question, rightly=rightly))
    await scene.settle()
    if not rightly:
        await scene.answer(user)
    assert len(scene.reposts(DOUBTFUL)) == 1


async def test_the_check_is_for_its_author_only(scene):
    user = await hold(scene)
    link = start_command(scene.callouts[0])
    assert "Nothing of yours" in words(await scene.open_bot(scene.member, link))
    question = await scene.open_bot(user, link)
    await scene.press(question, choice_on(question), scene.member)
    assert not scene.reposts(DOUBTFUL)


@pytest.mark.parametrize(("days", "is_open"), [(1.9, True), (2.1, False)])
async def test_the_check_is_open_for_two_days(scene, days, is_open):
    user = await hold(scene)
    await scene.wait(days * DAY)
    assert ("plus" in words(await scene.open_bot(user))) == is_open


async def test_passing_does_not_overrule_an_admin(scene):
    user = await hold(scene)
    await scene.open_bot(user)
    await scene.press(scene.cards[0], "Spam")
    await scene.answer(user)
    assert (scene.reposts(DOUBTFUL), scene.group.status(user)) == ([], "kicked")


async def test_not_spam_and_then_a_pass_repost_once(scene):
    user = await hold(scene)
    await scene.open_bot(user)
    await scene.press(scene.cards[0], "Not spam")
    await scene.answer(user)
    assert len(scene.reposts(DOUBTFUL)) == 1


async def test_a_retry_of_a_held_message_comes_back_once(scene):
    user = await hold(scene)
    await scene.say(user, DOUBTFUL)
    await scene.open_bot(user)
    await scene.answer(user)
    assert (len(scene.cards), len(scene.reposts(DOUBTFUL))) == (1, 1)


async def test_old_members_are_not_new_on_the_bots_first_day(scene):
    assert scene.group.has(await scene.say(scene.member, DOUBTFUL))
    await scene.wait(15 * DAY)
    assert not scene.group.has(await scene.say(scene.user(), DOUBTFUL))


async def test_a_message_that_stands_for_a_day_makes_a_member(scene):
    await scene.say(user := await scene.newcomer(), QUESTION)
    await scene.wait(DAY + 60)
    assert scene.group.has(await scene.say(user, DOUBTFUL))


@pytest.mark.parametrize(
    ("choice", "standing"),
    [
        ("Never check", [True, True, True, True]),
        ("When in doubt", [True, True, True, False]),
        ("Also links", [True, False, False, False]),
        ("Always check", [False, False, False, False]),
        ("Watch only", [True, True, True, True]),
    ],
)
async def test_the_setting_says_what_is_held(scene, choice, standing):
    await scene.choose(choice)
    link = "Is the meeting still on? It was at docs.example/meeting"
    contents = [{"text": QUESTION}, {"text": link}, {"photo": photo()}, {"text": DOUBTFUL}]
    sent = [await scene.say(await scene.newcomer(), **content) for content in contents]
    assert list(map(scene.group.has, sent)) == standing
    assert scene.group.has(await scene.say(scene.member, link))


async def test_without_the_right_to_delete_nobody_is_told_of_a_hold(scene):
    await scene.grant("can_restrict_members")
    message = await scene.say(user := await scene.newcomer(), DOUBTFUL)
    assert scene.group.has(message) and not scene.callouts
    assert "could not delete" in words(scene.cards[0])
    assert "bring it back" not in words(scene.cards[0])
    assert "plus" not in words(await scene.open_bot(user))


async def test_attach_holds_nothing_until_asked(host):
    host.group.join(host.member)
    message = host.group.post(host.member, DOUBTFUL)
    await host.settle()
    assert host.group.has(message)


async def test_a_check_outlives_a_restart(trained):
    async with Scene(trained) as first:
        user = await hold(first)
        await first.open_bot(user)
    async with Scene(trained, first.telegram) as second:
        await second.answer(user)
        await second.wait(300)
    assert (len(first.reposts(DOUBTFUL)), first.callouts) == (1, [])


async def test_forget_leaves_no_trace_of_a_held_person(scene):
    user = await scene.newcomer(bio="Keeps bees, and mends clocks")
    for text in (QUESTION, DOUBTFUL):
        await scene.say(user, text)
    await scene.open_bot(user)
    forgetting.forget_user(scene.core, user["id"])
    dump = [line for line in scene.core.db.conn.iterdump() if '"inbox"' not in line]
    assert [line for line in dump if str(user["id"]) in line or "bees" in line] == []


@pytest.mark.parametrize(
    ("choice", "bio", "joins"),
    [
        ("Check and approve", "", True),
        ("Check and approve", ADVERT, False),
        ("Leave requests", "", False),
    ],
)
async def test_a_join_request_is_approved_only_after_the_check(scene, choice, bio, joins):
    await scene.grant("can_delete_messages", "can_restrict_members", "can_invite_users")
    await scene.choose(choice)
    scene.group.ask_to_join(user := scene.user(), bio=bio)
    await scene.settle()
    assert scene.group.status(user) == "left"
    assert bool(scene.telegram.private(user).from_bot) == joins
    if joins:
        await scene.answer(user)
        assert scene.group.has(await scene.say(user, DOUBTFUL))
    assert (user["id"] in scene.group.applicants) != joins


async def test_a_failed_check_leaves_the_request_to_the_admins(scene):
    await scene.grant("can_delete_messages", "can_restrict_members", "can_invite_users")
    await scene.choose("Check and approve")
    scene.group.ask_to_join(user := scene.user())
    await scene.settle()
    for _ in range(2):
        await scene.answer(user, rightly=False)
    assert scene.group.applicants == {user["id"]}
