"""A blocked phrase in a name is a question for the admins, and no reason to delete."""

import pytest

from tests.examples import HAM
from tests.scene import words

NAME = "Dave | Cryptography"


@pytest.fixture
async def scene(scene):
    await scene.command("/block crypto*")
    return scene


@pytest.mark.parametrize("is_trusted", [False, True])
async def test_a_member_is_asked_about_once(scene, is_trusted):
    dave = scene.user("Dave")
    if is_trusted:
        await scene.command("/trust", await scene.say(dave, "hi"))
    dave["first_name"] = NAME
    for text in HAM[:3]:
        assert scene.group.has(await scene.say(dave, text))
    (card,) = scene.cards
    assert "matches a blocked phrase" in words(card)


async def test_the_name_on_a_forward_deletes_nothing(scene):
    origin = {"type": "user", "date": 1, "sender_user": scene.user(NAME)}
    assert scene.group.has(await scene.say(scene.member, HAM[0], forward_origin=origin))
    assert len(scene.cards) == 1


async def test_a_newcomer_is_held_and_comes_back_without_the_name(scene):
    dave = await scene.newcomer(NAME)
    assert not scene.group.has(await scene.say(dave, HAM[0]))
    await scene.open_bot(dave)
    await scene.answer(dave)
    (repost,) = scene.reposts(HAM[0])
    assert NAME not in words(repost)
    assert scene.group.has(await scene.say(dave, HAM[1]))


async def test_spam_on_the_card_does_not_teach_the_innocent_words(scene):
    await scene.say(scene.user(NAME), HAM[0])
    await scene.press(scene.cards[0], "Spam")
    assert scene.labels() == [("spam", NAME)]


async def test_a_newcomers_name_asks_the_admins_once(scene):
    await scene.say(await scene.newcomer(NAME), HAM[0])
    assert len(scene.cards) == 1
