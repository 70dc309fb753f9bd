"""Reports that hide a message, and @admin."""

import pytest

from chatsieve.runtime.forgetting import forget_user
from tests.examples import DOUBTFUL, HAM, QUESTION
from tests.scene import photo, words


@pytest.fixture
async def regulars(scene):
    return [await scene.regular() for _ in range(3)]


async def report(scene, message, reporters, text="/report"):
    for reporter in reporters:
        await scene.command(text, message, reporter)


@pytest.mark.parametrize(("text", "call"), [(QUESTION, "@admin"), (DOUBTFUL, "/report")])
async def test_three_trusted_members_hide_a_message_until_not_spam(scene, regulars, text, call):
    message = await scene.say(scene.member, text)
    await report(scene, message, regulars[:2], call)
    assert scene.group.has(message)
    await report(scene, message, regulars[2:], call)
    await scene.wait(10)
    assert not scene.group.has(message) and not scene.labels()
    assert scene.group.status(scene.member) == "member"
    (card,) = scene.cards
    assert "Three trusted members" in words(card) and "waits for you" in words(card)
    assert "1 held message" in words(scene.private.from_bot[-1])
    await scene.press(card, "Not spam")
    (repost,) = scene.reposts(text)
    await report(scene, repost, regulars)
    assert scene.group.has(repost)
    await scene.say(scene.admin, "/undo", chat=scene.private)
    assert not scene.reposts(text) and "waits for you" in words(scene.cards[0])


async def test_what_the_check_brought_back_is_hidden_for_good(scene, regulars):
    await scene.say(newcomer := await scene.newcomer(), DOUBTFUL)
    await scene.tap(newcomer)
    await report(scene, scene.reposts(DOUBTFUL)[0], regulars)
    assert not scene.reposts(DOUBTFUL) and "waits for you" in words(scene.cards[-1])


async def test_an_edit_does_not_wipe_the_reports(scene, regulars):
    message = await scene.say(scene.member, QUESTION)
    await report(scene, message, regulars[:2])
    await report(scene, scene.group.edit(message, HAM[0]), regulars[2:])
    assert not scene.group.has(message)


async def test_new_accounts_and_repeated_reports_hide_nothing(scene, regulars):
    message = await scene.say(scene.member, QUESTION)
    await report(scene, message, [await scene.newcomer() for _ in range(4)] + regulars[:2] * 2)
    assert scene.group.has(message) and len(scene.cards) == 1


async def test_a_trusted_members_or_an_admins_message_is_never_hidden(scene, regulars):
    for author in (await scene.regular(), scene.admin, scene.group.info):
        await report(scene, message := await scene.say(author, QUESTION), regulars)
        assert scene.group.has(message)


async def test_nothing_is_hidden_where_the_bot_only_watches(scene, regulars):
    scene.rows("UPDATE groups SET enforce = 0")
    await report(scene, message := await scene.say(scene.member, QUESTION), regulars)
    assert scene.group.has(message)


async def test_new_accounts_cannot_use_up_the_trusted_members_reports(scene, regulars):
    for text in HAM[:11]:
        await report(scene, await scene.say(scene.user(), text), [scene.user()])
    assert scene.rows("SELECT count(*) FROM incidents WHERE reporter") == [(10,)]
    await report(scene, message := await scene.say(scene.member, QUESTION), regulars)
    assert not scene.group.has(message)


async def test_three_trusted_members_cannot_empty_the_group(scene, regulars):
    posted = [await scene.say(scene.user(), text) for text in HAM[:4]]
    for message in posted:
        await report(scene, message, regulars)
    assert [scene.group.has(each) for each in posted] == [False, False, False, True]


async def test_a_forgotten_reporter_leaves_no_trace_and_no_vote(scene, regulars):
    await report(scene, message := await scene.say(scene.member, QUESTION), regulars[:2])
    forget_user(scene.core, regulars[1]["id"])
    assert scene.rows("SELECT reporter FROM reports") == [(regulars[0]["id"],)]
    await report(scene, message, regulars[2:])
    assert scene.group.has(message)


@pytest.mark.parametrize(("text", "stays"), [("@admin", False), ("Look at this, @Admins!", True)])
async def test_calling_the_admins_is_a_report_and_costs_no_words(scene, text, stays):
    call = await scene.command(text, await scene.say(scene.member, QUESTION), scene.user())
    assert "Reported" in words(scene.cards[0]) and "Thank you" in scene.said
    assert scene.group.has(call) == stays


async def test_a_newcomer_may_call_the_admins(scene):
    await scene.command("@admin", await scene.say(scene.member, QUESTION), await scene.newcomer())
    (card,) = scene.cards
    assert "Reported" in words(card) and not scene.callouts


async def test_other_mentions_are_no_reports(scene):
    message = await scene.say(scene.member, QUESTION)
    for text in ("ask @admin_kate", "it is kate@admin.example"):
        await scene.command(text, message, scene.user())
    await scene.command("You can reply with @admin", message)
    await scene.say(scene.user(), "@admin")
    assert not scene.rows("SELECT * FROM reports") and not scene.group.from_bot


async def test_beside_another_bot_a_call_is_counted_in_silence(scene):
    scene.group.promote(scene.user("Keeper", is_bot=True))
    call = await scene.command("@admin", await scene.say(scene.member, QUESTION), scene.user())
    assert scene.group.has(call) and not scene.group.from_bot
    assert "Reported" in words(scene.cards[0])


async def test_a_call_for_the_admins_counts_in_a_caption_too(scene):
    message = await scene.say(scene.user(), QUESTION)
    proof = await scene.say(scene.member, photo=photo(), caption="@admin", reply_to=message)
    assert len(scene.cards) == 1 and scene.group.has(proof)
