"""Join requests, and who counts as having just joined."""

import pytest

from chatsieve.store import groups
from chatsieve.telegram.post import Post
from tests.examples import DOUBTFUL, QUESTION
from tests.scene import all_said, words
from tests.simulator.messaging import buttons

USUAL = ("can_delete_messages", "can_restrict_members")
RIGHT = "the right to add members"


@pytest.fixture
async def approving(scene):
    await scene.grant(*USUAL, "can_invite_users")
    await scene.choose("Check and approve")
    return scene


async def settings_page(scene):
    return words(await scene.open_bot(scene.admin, "/settings"))


async def test_the_settings_say_when_requests_cannot_be_seen(scene):
    assert RIGHT not in await settings_page(scene)
    await scene.choose("Check and approve")
    assert RIGHT in await settings_page(scene)
    await scene.grant(*USUAL, "can_invite_users")
    assert RIGHT not in await settings_page(scene)


async def test_losing_the_right_is_told_until_it_is_not_needed(approving):
    await approving.grant(*USUAL)
    await approving.say(approving.member, QUESTION)
    assert [RIGHT in said for said in all_said(approving.group)] == [True]
    await approving.choose("Leave requests")
    assert not approving.group.from_bot


@pytest.mark.parametrize("has_it", [False, True])
async def test_a_group_from_before_the_right_was_noted_is_looked_up(scene, has_it):
    await scene.grant(*USUAL, *["can_invite_users"] * has_it)
    groups.update(scene.core.db, scene.group.id, requests=True, may_invite=None)
    await scene.say(scene.member, QUESTION)
    assert [RIGHT in said for said in all_said(scene.group)] == ([] if has_it else [True])


async def test_the_link_that_adds_the_bot_asks_for_the_right(scene):
    assert "invite_users" in buttons(scene.private.from_bot[0])[0]["url"]


async def test_five_requests_get_one_question(approving):
    user, other = approving.user(), approving.user()
    for asker in [user] * 5 + [other]:
        approving.group.ask_to_join(asker)
        await approving.wait(60)
    assert [len(approving.telegram.private(each).from_bot) for each in (user, other)] == [1, 1]
    await approving.answer(user)
    assert approving.group.status(user) == "member"


@pytest.mark.parametrize("choice", ["Check and approve", "Leave requests"])
async def test_a_requests_query_is_always_answered(approving, choice):
    await approving.choose(choice)
    approving.group.ask_to_join(approving.user(), query_id="q7")
    await approving.settle()
    (call,) = approving.telegram.calls_to("answerChatJoinRequestQuery")
    assert call.params["result"] == "queue"


@pytest.mark.parametrize("through_a_link", [False, True])
async def test_someone_whom_an_admin_approves_is_a_newcomer(scene, through_a_link):
    link = {"invite_link": "https://t.me/+abc", "creator": scene.admin, "is_primary": False}
    link |= {"is_revoked": False, "creates_join_request": True}
    scene.group.ask_to_join(user := scene.user())
    scene.group.approve(user, scene.admin, **{"invite_link": link} if through_a_link else {})
    assert not scene.group.has(await scene.say(user, DOUBTFUL))


@pytest.mark.parametrize(("username", "is_bot"), [("j_talbot", False), ("weather_agent", True)])
async def test_telegram_says_who_is_a_bot(scene, username, is_bot):
    scene.group.join(user := scene.user(username=username, is_bot=is_bot))
    assert scene.group.has(await scene.say(user, DOUBTFUL)) == is_bot


def test_a_post_that_was_stored_without_is_bot_loads():
    sender = {"id": 7, "name": "Member", "username": "j_talbot"}
    stored = {"chat": -1, "id": 1, "date": 1, "voice": "own", "text": "hello", "sender": sender}
    assert not Post.load(stored).sender.is_bot


@pytest.mark.parametrize("news", ["chat_member", "message"])
@pytest.mark.parametrize(
    ("text", "is_added", "seconds", "is_held"),
    [
        (DOUBTFUL, False, 0, True),
        (QUESTION, False, 0, False),
        (DOUBTFUL, True, 0, False),
        (DOUBTFUL, False, 600, False),  # A member who has left since, and come back
    ],
)
async def test_a_message_ahead_of_its_senders_join(scene, news, text, is_added, seconds, is_held):
    group, queue, user = scene.group, scene.telegram.updates.queue, scene.user()
    group.join(user, by=scene.admin if is_added else None)
    (late,) = [update for update in queue if news in update]
    late[news]["date"] += seconds
    queue.clear()
    message = await scene.say(user, text)
    assert group.has(message)
    scene.clock.now += seconds
    scene.telegram.push(late)
    await scene.settle()
    assert group.has(message) != is_held
    assert bool(scene.callouts) == is_held
