"""A bot that someone who is no admin adds."""

import pytest

from chatsieve.runtime.forgetting import forget_user
from tests.scene import labels_on, words
from tests.simulator import rights
from tests.simulator.chats import ANONYMOUS


@pytest.fixture
def bot(scene):
    return scene.user("Quiz", is_bot=True, username="quiz_bot")


@pytest.mark.parametrize("news", ["status notice", "notice status"])
async def test_one_card_however_the_news_comes(scene, bot, news):
    for each in news.split():
        if each == "status":
            scene.group.change(rights.plain(bot, present=True), scene.member)
        else:
            scene.group.post(scene.member, new_chat_members=[bot])
        await scene.settle()
    (card,) = scene.cards
    assert "@quiz_bot" in words(card) and "Added by Member" in words(card)
    assert labels_on(card) == ["Remove", "Keep"]


async def test_remove_teaches_nothing_and_can_be_undone(scene, bot):
    scene.group.join(bot, by=scene.member)
    await scene.settle()
    assert scene.group.status(bot) == "member"
    await scene.press(scene.cards[0], "Remove")
    assert scene.group.status(bot) == "kicked" and not scene.labels()
    await scene.say(scene.admin, "/undo", chat=scene.private)
    assert scene.group.status(bot) == "left" and not scene.group.from_bot
    assert labels_on(scene.cards[0]) == ["Remove", "Keep"]


async def test_keep_teaches_nothing_and_ends_the_wait(scene, bot):
    scene.group.join(bot, by=scene.member)
    await scene.settle()
    assert await scene.press(scene.cards[0], "Keep") == "The bot may stay."
    assert scene.group.status(bot) == "member" and "may stay" in words(scene.cards[0])
    assert not scene.labels() and not scene.rows("SELECT id FROM incidents WHERE waiting")


async def test_spam_in_reply_to_the_card_teaches_nothing(scene, bot):
    bystander = await scene.say(scene.member, "hello")
    scene.group.join(bot, by=scene.member)
    await scene.settle()
    await scene.command("/spam", scene.cards[0])
    assert scene.group.status(bot) == "kicked" and not scene.labels()
    assert scene.group.has(bystander)


async def test_an_admin_may_add_a_bot_openly_or_anonymously(scene, bot):
    scene.group.join(bot, by=scene.admin)
    other = scene.user("Polls", is_bot=True)
    scene.group.change(rights.plain(other, present=True), ANONYMOUS)
    await scene.say(scene.group.info, new_chat_members=[other])
    assert not scene.cards


async def test_a_member_may_add_a_person_or_this_bot(scene):
    await scene.say(scene.member, new_chat_members=[scene.user("Friend"), scene.telegram.bot])
    assert not scene.cards


async def test_whoever_added_it_can_be_forgotten(scene, bot):
    scene.group.join(bot, by=scene.member)
    await scene.settle()
    forget_user(scene.core, scene.member["id"])
    ((details,),) = scene.rows("SELECT details FROM incidents")
    assert "Member" not in details
