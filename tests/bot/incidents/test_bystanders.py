"""A ruling on one message must not hurt the people around it."""

import pytest

from tests.examples import DOUBTFUL, QUESTION, UNSEEN_ADVERT
from tests.scene import photo, words


async def test_spam_on_a_warm_up_copy_spares_a_trusted_original(scene):
    await scene.command("/trust", await scene.say(scene.member, "hi"))
    original = await scene.say(scene.member, UNSEEN_ADVERT)
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    assert scene.group.has(original)


async def test_someone_elses_swept_message_gets_a_card_that_brings_it_back(scene):
    await scene.say(scene.member, UNSEEN_ADVERT)
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    (card,) = [card for card in scene.cards if "From Member" in words(card)]
    await scene.press(card, "Not spam")
    assert UNSEEN_ADVERT in scene.said


async def test_a_picture_that_spam_only_quoted_is_not_spam(scene):
    channel = scene.telegram.channel("News")
    origin = {"type": "channel", "chat": channel, "date": 1, "message_id": 5}
    quoted = {"origin": origin, "chat": channel, "message_id": 5, "photo": photo("news")}
    await scene.command(
        "/spam", await scene.say(scene.user(), UNSEEN_ADVERT, external_reply=quoted)
    )
    news = await scene.say(scene.member, photo=photo("news"), caption=QUESTION)
    assert scene.group.has(news)


async def test_a_pasted_quotation_of_spam_is_not_blamed(scene):
    spam = await scene.say(scene.user(), UNSEEN_ADVERT)
    marked = [{"type": "blockquote", "offset": 0, "length": len(UNSEEN_ADVERT)}]
    warning = await scene.say(
        scene.member, f"{UNSEEN_ADVERT}\nscam", reply_to=spam, entities=marked
    )
    await scene.command("/spam", spam)
    assert scene.group.has(warning)


async def test_mentioning_someone_with_an_advert_for_a_name_is_no_offence(scene):
    advertiser = scene.user("Earn easy money from home crypto profit")
    mention = {"type": "text_mention", "offset": 0, "length": 4, "user": advertiser}
    await scene.say(scene.member, QUESTION, entities=[mention])
    assert not scene.cards


@pytest.mark.parametrize(
    ("rule", "harmless"),
    [
        ("18+", "The meeting is at 18:00 tomorrow"),
        ("C++", "Пойдём с нами на обед"),
        ("100$", "The tests pass 100 times"),
        ("$500", "The server says 500"),
        ("@news", "Any news on the release?"),
    ],
)
async def test_a_blocked_phrase_keeps_its_signs(scene, rule, harmless):
    await scene.command(f"/block {rule}")
    assert scene.group.has(await scene.say(scene.user(), harmless))
    assert not scene.group.has(await scene.say(scene.user(), f"{QUESTION} {rule} then"))


async def test_a_cleared_message_is_no_cover_for_a_blocked_phrase_or_a_new_picture(scene):
    await scene.command("/ham", await scene.say(scene.member, QUESTION))
    await scene.command("/block casino")
    assert not scene.group.has(await scene.say(scene.user(), f"{QUESTION} casino"))

    await scene.command("/spam", await scene.say(scene.user(), photo=photo("bad")))
    cleared = await scene.say(scene.member, photo=photo("good"), caption=DOUBTFUL)
    await scene.command("/ham", cleared)
    scene.group.edit(cleared, photo=photo("bad"))
    await scene.settle()
    assert not scene.group.has(cleared)


@pytest.mark.parametrize(
    ("first", "second", "is_retry"),
    [
        ("crypto?", "crypto, anyone?", True),
        ("crypto?", "Where do I report a fault in the crypto module?", False),
        ("Where do I report a fault in the crypto module?", "crypto?", False),
    ],
)
async def test_not_spam_brings_back_a_later_message_that_is_no_retry(
    scene, first, second, is_retry
):
    await scene.command("/block crypto")
    for text in (first, second):
        await scene.say(scene.member, text)
    for card in scene.cards:
        await scene.press(card, "Not spam")
    assert any(words(each).endswith(second) for each in scene.group.from_bot) != is_retry


async def test_the_card_of_an_edited_message_teaches_what_it_says_now(scene):
    message = await scene.say(scene.member, QUESTION)
    await scene.command("/report", message, by=scene.user())
    await scene.command("/why", scene.group.edit(message, UNSEEN_ADVERT))
    await scene.press(scene.cards[-1], "Spam")
    assert scene.labels() == [("spam", UNSEEN_ADVERT)]


async def test_lifting_another_admins_ban_needs_the_right_to_ban(scene):
    junior = scene.user("Junior")
    scene.group.promote(junior, ["can_delete_messages"])
    await scene.command("/ban", await scene.say(scene.member, QUESTION))
    assert "right to ban" in await scene.press(scene.cards[-1], "Not spam", by=junior)
    assert scene.group.status(scene.member) == "kicked"
