"""The bot posts again only what it removed itself, and only as an admin saw it."""

from tests.examples import ADVERT, DOUBTFUL, QUESTION, UNSEEN_ADVERT
from tests.scene import photo, words

CODE = "The door code is 4471"


def withdraw(scene, message):
    """As its author does, of which Telegram tells no bot."""
    del scene.group.standing[message["message_id"]]


async def test_undo_does_not_post_what_its_author_had_deleted(scene):
    withdraw(scene, await scene.say(scene.member, CODE))
    await scene.say(scene.member, QUESTION)
    await scene.command("/spam", await scene.say(scene.member, UNSEEN_ADVERT))
    await scene.command("/undo")
    assert not scene.reposts(CODE)
    assert scene.reposts(QUESTION) and scene.reposts(UNSEEN_ADVERT)


async def test_a_flagged_message_that_its_author_deleted_stays_gone(scene):
    withdraw(scene, await scene.say(scene.member, DOUBTFUL))
    await scene.press(scene.cards[0], "Spam")
    await scene.press(scene.cards[0], "Not spam")
    assert not scene.reposts(DOUBTFUL)
    assert "cannot put it back" in words(scene.cards[0])
    assert scene.group.status(scene.member) == "left"


async def test_only_the_rest_of_an_album_comes_back(scene):
    parts = [await scene.say(scene.member, photo=photo(name), media_group_id="7") for name in "abc"]
    withdraw(scene, parts[1])
    await scene.command("/del", parts[0])
    await scene.command("/undo")
    posted = [each["photo"][-1]["file_id"] for each in scene.group.from_bot if "photo" in each]
    assert posted == ["f-a", "f-c"]


async def test_a_held_message_that_was_already_gone_gets_no_check(scene):
    newcomer = await scene.newcomer()
    withdraw(scene, scene.group.post(newcomer, DOUBTFUL))
    await scene.settle()
    assert not scene.callouts
    assert "plus" not in words(await scene.open_bot(newcomer))


async def test_words_that_their_author_edited_out_do_not_come_back(scene):
    message = await scene.say(scene.member, f"{DOUBTFUL} 4471")
    scene.group.edit(message, QUESTION)
    await scene.settle()
    await scene.press(scene.cards[0], "Spam")
    await scene.command("/undo")
    assert not scene.reposts("4471")


async def test_not_spam_applies_to_the_version_on_the_card(scene):
    message = await scene.say(scene.member, DOUBTFUL)
    scene.group.edit(message, ADVERT)
    await scene.settle()
    old, new = scene.cards
    assert DOUBTFUL in words(old) and "edited it since" in words(old) and ADVERT in words(new)
    await scene.press(old, "Not spam")
    assert scene.labels() == [("ham", DOUBTFUL)]
    assert not scene.reposts(ADVERT) and not scene.group.has(message)


async def test_an_edit_into_another_doubtful_text_waits_in_place_of_the_first(scene):
    message = await scene.say(scene.member, DOUBTFUL)
    scene.group.edit(message, "free crypto today")
    await scene.settle()
    await scene.command("/review")
    assert "Waiting for you: 1" in words(scene.cards[-1])
    assert "free crypto today" in words(scene.cards[-1])


async def test_a_mended_typo_makes_no_second_card(scene):
    message = await scene.say(scene.member, DOUBTFUL)
    scene.group.edit(message, f"{DOUBTFUL.capitalize()}.")
    await scene.settle()
    assert len(scene.cards) == 1


async def test_a_newcomer_who_edits_before_the_hold_is_made_can_still_get_it_back(scene):
    """Both updates come in one batch, as they do after any downtime."""
    newcomer = await scene.newcomer()
    scene.group.edit(scene.group.post(newcomer, DOUBTFUL), f"{DOUBTFUL} here")
    await scene.settle()
    assert scene.callouts
    await scene.open_bot(newcomer)
    await scene.answer(newcomer)
    assert scene.reposts(DOUBTFUL)
