"""A newcomer's doubtful message goes at once, and its author can bring it back."""

import pytest

from chatsieve.features import checks
from chatsieve.runtime import forgetting
from tests.examples import ADVERT, DOUBTFUL, QUESTION
from tests.scene import DAY, Scene, choice_on, labels_on, photo, pinged, start_command, words


async def hold(scene, text=DOUBTFUL, **fields):
    user = await scene.newcomer()
    assert not scene.group.has(await scene.say(user, text, **fields))
    return user


async def test_a_hold_costs_no_strike_and_teaches_nothing(guarded):
    user = await hold(guarded)
    assert "Held" in words(guarded.cards[0])
    assert guarded.rows("SELECT strike, sanction FROM incidents") == [(0, "none")]
    assert (guarded.labels(), guarded.group.status(user)) == ([], "member")
    await guarded.command("/stats")
    assert "(0 waiting for you)\nHeld: 1 (0 came back)" in guarded.said


async def test_the_notice_pings_without_name_or_text_and_removes_itself(guarded):
    user = await hold(guarded)
    (notice,) = guarded.callouts
    assert pinged(notice) == [user["id"]]
    assert "Newcomer" not in words(notice) and DOUBTFUL not in words(notice)
    await guarded.wait(300)
    assert not guarded.group.from_bot


async def test_one_notice_serves_several_authors(guarded):
    users = [await hold(guarded, f"{DOUBTFUL} {n}") for n in range(3)]
    (notice,) = guarded.callouts
    assert set(pinged(notice)) == {user["id"] for user in users}


async def test_the_notice_and_the_repost_stay_in_the_topic(guarded):
    guarded.group = guarded.telegram.group("Forum", guarded.admin, forum=True)
    topic = guarded.group.open_topic(guarded.admin, "Help")
    user = await hold(guarded, topic=topic)
    await guarded.open_bot(user)
    await guarded.answer(user)
    threads = [message["message_thread_id"] for message in guarded.group.from_bot]
    assert threads == [topic["message_id"]] * 2


async def test_a_commenter_who_never_joined_is_new_and_is_answered_under_the_post(guarded):
    channel = guarded.telegram.channel("News")
    group = guarded.group = guarded.telegram.group("G", guarded.admin, linked_channel=channel)
    post = group.forward_from_channel("A new release is out")
    comment, members = (
        group.comment(guarded.user(), DOUBTFUL, post),
        group.post(guarded.member, DOUBTFUL),
    )
    await guarded.settle()
    assert (group.has(comment), group.has(members)) == (False, True)
    assert guarded.callouts[0]["message_thread_id"] == post["message_id"]


async def test_passing_brings_it_back_and_ends_the_holds(guarded):
    user = await hold(guarded)
    question = await guarded.open_bot(user, start_command(guarded.callouts[0]))
    assert "Group" in words(question) and len(labels_on(question)) == 8
    assert not labels_on(await guarded.answer(user))
    assert (len(guarded.reposts(DOUBTFUL)), guarded.labels()) == (1, [])
    assert "passed the check" in words(guarded.cards[0])
    assert guarded.group.has(await guarded.say(user, "claim a bonus"))
    assert not guarded.group.has(await guarded.say(user, ADVERT))


@pytest.mark.parametrize("by_reply", [False, True])
async def test_spam_after_a_pass_removes_the_repost(guarded, by_reply):
    user = await hold(guarded)
    await guarded.open_bot(user)
    await guarded.answer(user)
    if by_reply:
        await guarded.command("/spam", guarded.reposts(DOUBTFUL)[0])
    else:
        await guarded.press(guarded.cards[0], "Spam")
    assert (guarded.reposts(DOUBTFUL), guarded.group.status(user)) == ([], "kicked")
    await guarded.command("/undo")
    assert (len(guarded.reposts(DOUBTFUL)), guarded.group.status(user)) == (1, "left")


async def test_one_slip_is_forgiven(guarded):
    user = await hold(guarded)
    await guarded.open_bot(user)
    assert "one more try" in words(await guarded.answer(user, rightly=False))
    await guarded.answer(user)
    assert guarded.reposts(DOUBTFUL)


async def test_two_slips_leave_it_to_the_admins_however_often_the_bot_is_opened(guarded):
    user = await hold(guarded)
    for _ in range(2):
        await guarded.open_bot(user)
        last = await guarded.answer(user, rightly=False)
    await guarded.say(user, "claim a bonus")
    assert labels_on(last) == labels_on(await guarded.open_bot(user))
    assert labels_on(last) == ["Ask the admins to look again"]
    assert not guarded.reposts(DOUBTFUL)


def test_guessing_passes_less_than_one_time_in_four():
    assert 1 - (1 - 1 / len(checks.CHOICES)) ** (checks.SLIPS_FORGIVEN + 1) <= 1 / 4


@pytest.mark.parametrize("rightly", [True, False])
async def test_a_double_tap_is_one_answer(guarded, rightly):
    user = await hold(guarded)
    question = await guarded.open_bot(user)
    for _ in range(2):
        guarded.telegram.press(user, question, choice_on(question, rightly=rightly))
    await guarded.settle()
    if not rightly:
        await guarded.answer(user)
    assert len(guarded.reposts(DOUBTFUL)) == 1


async def test_the_check_is_for_its_author_only(guarded):
    user = await hold(guarded)
    link = start_command(guarded.callouts[0])
    assert "Nothing of yours" in words(await guarded.open_bot(guarded.member, link))
    question = await guarded.open_bot(user, link)
    await guarded.press(question, choice_on(question), guarded.member)
    assert not guarded.reposts(DOUBTFUL)


@pytest.mark.parametrize(("days", "is_open"), [(1.9, True), (2.1, False)])
async def test_the_check_is_open_for_two_days(guarded, days, is_open):
    user = await hold(guarded)
    await guarded.wait(days * DAY)
    assert ("plus" in words(await guarded.open_bot(user))) == is_open


async def test_passing_does_not_overrule_an_admin(guarded):
    user = await hold(guarded)
    await guarded.open_bot(user)
    await guarded.press(guarded.cards[0], "Spam")
    await guarded.answer(user)
    assert (guarded.reposts(DOUBTFUL), guarded.group.status(user)) == ([], "kicked")


async def test_not_spam_and_then_a_pass_repost_once(guarded):
    user = await hold(guarded)
    await guarded.open_bot(user)
    await guarded.press(guarded.cards[0], "Not spam")
    await guarded.answer(user)
    assert len(guarded.reposts(DOUBTFUL)) == 1


async def test_a_retry_of_a_held_message_comes_back_once(guarded):
    user = await hold(guarded)
    await guarded.say(user, DOUBTFUL)
    await guarded.open_bot(user)
    await guarded.answer(user)
    assert (len(guarded.cards), len(guarded.reposts(DOUBTFUL))) == (1, 1)


async def test_old_members_are_not_new_on_the_bots_first_day(guarded):
    assert guarded.group.has(await guarded.say(guarded.member, DOUBTFUL))
    await guarded.wait(15 * DAY)
    assert not guarded.group.has(await guarded.say(guarded.user(), DOUBTFUL))


async def test_a_message_that_stands_for_a_day_makes_a_member(guarded):
    await guarded.say(user := await guarded.newcomer(), QUESTION)
    await guarded.wait(DAY + 60)
    assert guarded.group.has(await guarded.say(user, DOUBTFUL))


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
async def test_the_setting_says_what_is_held(guarded, choice, standing):
    await guarded.choose(choice)
    link = "Is the meeting still on? It was at docs.example/meeting"
    contents = [{"text": QUESTION}, {"text": link}, {"photo": photo()}, {"text": DOUBTFUL}]
    sent = [await guarded.say(await guarded.newcomer(), **content) for content in contents]
    assert list(map(guarded.group.has, sent)) == standing
    assert guarded.group.has(await guarded.say(guarded.member, link))


async def test_without_the_right_to_delete_nobody_is_told_of_a_hold(guarded):
    await guarded.grant("can_restrict_members")
    message = await guarded.say(user := await guarded.newcomer(), DOUBTFUL)
    assert guarded.group.has(message) and not guarded.callouts
    assert "could not delete" in words(guarded.cards[0])
    assert "bring it back" not in words(guarded.cards[0])
    assert "plus" not in words(await guarded.open_bot(user))


async def test_attach_holds_nothing_until_asked(host):
    host.group.join(host.member)
    message = host.group.post(host.member, DOUBTFUL)
    await host.settle()
    assert host.group.has(message)


async def test_a_check_outlives_a_restart(trained):
    async with Scene(trained, checks="doubt") as first:
        user = await hold(first)
        await first.open_bot(user)
    async with Scene(trained, first.telegram, checks="doubt") as second:
        await second.answer(user)
        await second.wait(300)
    assert (len(first.reposts(DOUBTFUL)), first.callouts) == (1, [])


async def test_forget_leaves_no_trace_of_a_held_person(guarded):
    user = await guarded.newcomer(bio="Keeps bees, and mends clocks")
    for text in (QUESTION, DOUBTFUL):
        await guarded.say(user, text)
    await guarded.open_bot(user)
    forgetting.forget_user(guarded.core, user["id"])
    dump = [line for line in guarded.core.db.conn.iterdump() if '"inbox"' not in line]
    assert [line for line in dump if str(user["id"]) in line or "bees" in line] == []


@pytest.mark.parametrize(
    ("choice", "bio", "joins"),
    [
        ("Check and approve", "", True),
        ("Check and approve", ADVERT, False),
        ("Leave requests", "", False),
    ],
)
async def test_a_join_request_is_approved_only_after_the_check(guarded, choice, bio, joins):
    await guarded.grant("can_delete_messages", "can_restrict_members", "can_invite_users")
    await guarded.choose(choice)
    guarded.group.ask_to_join(user := guarded.user(), bio=bio)
    await guarded.settle()
    assert guarded.group.status(user) == "left"
    assert bool(guarded.telegram.private(user).from_bot) == joins
    if joins:
        await guarded.answer(user)
        assert guarded.group.has(await guarded.say(user, DOUBTFUL))
    assert (user["id"] in guarded.group.applicants) != joins


async def test_a_failed_check_leaves_the_request_to_the_admins(guarded):
    await guarded.grant("can_delete_messages", "can_restrict_members", "can_invite_users")
    await guarded.choose("Check and approve")
    guarded.group.ask_to_join(user := guarded.user())
    await guarded.settle()
    for _ in range(2):
        await guarded.answer(user, rightly=False)
    assert guarded.group.applicants == {user["id"]}
