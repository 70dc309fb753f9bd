"""The bot posts again only what it removed itself, and only as an admin saw it."""

from tests.examples import ADVERT, DOUBTFUL, QUESTION, UNSEEN_ADVERT
from tests.scene import photo, words

CODE = "The door code is 4471"


def withdraw(scene, message):
    """As its author does, of which Telegram tells no bot."""
    del scene.group.standing[message["message_id"]]


async def test_undo_does_not_post_what_its_author_had_deleted(guarded):
    withdraw(guarded, await guarded.say(guarded.member, CODE))
    await guarded.say(guarded.member, QUESTION)
    await guarded.command("/spam", await guarded.say(guarded.member, UNSEEN_ADVERT))
    await guarded.command("/undo")
    assert not guarded.reposts(CODE)
    assert guarded.reposts(QUESTION) and guarded.reposts(UNSEEN_ADVERT)


async def test_a_flagged_message_that_its_author_deleted_stays_gone(guarded):
    withdraw(guarded, await guarded.say(guarded.member, DOUBTFUL))
    await guarded.press(guarded.cards[0], "Spam")
    await guarded.press(guarded.cards[0], "Not spam")
    assert not guarded.reposts(DOUBTFUL)
    assert "cannot put it back" in words(guarded.cards[0])
    assert guarded.group.status(guarded.member) == "left"


async def test_only_the_rest_of_an_album_comes_back(guarded):
    parts = [
        await guarded.say(guarded.member, photo=photo(name), media_group_id="7") for name in "abc"
    ]
    withdraw(guarded, parts[1])
    await guarded.command("/del", parts[0])
    await guarded.command("/undo")
    posted = [each["photo"][-1]["file_id"] for each in guarded.group.from_bot if "photo" in each]
    assert posted == ["f-a", "f-c"]


async def test_a_held_message_that_was_already_gone_gets_no_check(guarded):
    newcomer = await guarded.newcomer()
    withdraw(guarded, guarded.group.post(newcomer, DOUBTFUL))
    await guarded.settle()
    assert not guarded.callouts
    assert "plus" not in words(await guarded.open_bot(newcomer))


async def test_words_that_their_author_edited_out_do_not_come_back(guarded):
    message = await guarded.say(guarded.member, f"{DOUBTFUL} 4471")
    guarded.group.edit(message, QUESTION)
    await guarded.settle()
    await guarded.press(guarded.cards[0], "Spam")
    await guarded.command("/undo")
    assert not guarded.reposts("4471")


async def test_not_spam_applies_to_the_version_on_the_card(guarded):
    message = await guarded.say(guarded.member, DOUBTFUL)
    guarded.group.edit(message, ADVERT)
    await guarded.settle()
    old, new = guarded.cards
    assert DOUBTFUL in words(old) and "edited it since" in words(old) and ADVERT in words(new)
    await guarded.press(old, "Not spam")
    assert guarded.labels() == [("ham", DOUBTFUL)]
    assert not guarded.reposts(ADVERT) and not guarded.group.has(message)


async def test_an_edit_into_another_doubtful_text_waits_in_place_of_the_first(guarded):
    message = await guarded.say(guarded.member, DOUBTFUL)
    guarded.group.edit(message, "free crypto today")
    await guarded.settle()
    await guarded.command("/review")
    assert "Waiting for you: 1" in words(guarded.cards[-1])
    assert "free crypto today" in words(guarded.cards[-1])


async def test_a_mended_typo_makes_no_second_card(guarded):
    message = await guarded.say(guarded.member, DOUBTFUL)
    guarded.group.edit(message, f"{DOUBTFUL.capitalize()}.")
    await guarded.settle()
    assert len(guarded.cards) == 1
