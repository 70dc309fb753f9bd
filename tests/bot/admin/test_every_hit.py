"""Whatever explains a message gives every reason, and not only the first."""

import html

from chatsieve.wording import card_words
from tests.examples import ADVERT, DOUBTFUL, QUESTION
from tests.formats.make import signed_in
from tests.scene import words

NAME = "Easy money, earn 900 USD a day, guaranteed profit"
BY_NAME = "looks like an advert"
BY_SCORE = "Its words"
BY_POINTER = "holds little but a pointer elsewhere"
INVITE = "t.me/+AbCdEfGhIjKlMnOp"


async def page_of(scene, name):
    browser = await signed_in(scene)
    return html.unescape((await browser.get(f"/{scene.group.id}/{name}")).text)


async def restored(scene, text):
    """The bot's repost of a held message, whose author has passed the check."""
    user = await scene.newcomer()
    assert not scene.group.has(await scene.say(user, text))
    await scene.open_bot(user)
    await scene.answer(user)
    return scene.reposts(text)[-1]


async def test_a_card_and_review_cite_the_name_and_the_text(scene):
    await scene.say(await scene.newcomer(NAME), DOUBTFUL)
    card = scene.cards[-1]  # The one before it is about their join notice.
    assert DOUBTFUL in words(card)
    for shown in (words(card), await page_of(scene, "review?view=held")):
        assert BY_NAME in shown and BY_SCORE in shown


async def test_a_plain_name_is_not_cited(scene):
    await scene.say(await scene.newcomer("Dana"), DOUBTFUL)
    for shown in (words(scene.cards[0]), await page_of(scene, "review?view=held")):
        assert BY_NAME not in shown and BY_SCORE in shown


async def test_why_cites_the_name_and_the_text(scene):
    await scene.choose("Watch only")
    await scene.wait(600)
    message = await scene.say(await scene.newcomer(NAME), DOUBTFUL)
    before = len(scene.cards)
    await scene.command("/why", message)
    (answer,) = scene.cards[before:]
    assert BY_NAME in words(answer) and BY_SCORE in words(answer)


async def test_try_cites_a_rule_and_a_copy_and_the_score(scene):
    """A text that is tried has no sender, so its hits are all about its words."""
    text = f"{DOUBTFUL} for tulip fans"
    await scene.command("/spam", await scene.say(scene.user(), text))
    await scene.command("/block tulip")
    page = await (await signed_in(scene)).submit(f"/{scene.group.id}/try", text=text)
    for reason in ("matches a blocked phrase", "repeats spam", "Spam score"):
        assert reason in page.text


async def test_a_blocked_phrase_does_not_hide_a_blocked_name(scene):
    await scene.command("/block crypto")
    await scene.say(scene.user("Crypto Carl"), ADVERT)
    for reason in ("It matches a blocked phrase", "A name shown with it matches", BY_SCORE):
        assert reason in words(scene.cards[-1])


async def test_a_report_on_a_restored_hold_keeps_why_it_was_held(scene):
    await scene.choose("Also links")
    repost = await restored(scene, f"{QUESTION} docs.example/installer")
    await scene.command("/report", repost, by=scene.member)
    for shown in (words(scene.cards[-1]), await page_of(scene, "review")):
        assert "Reported by" in shown and card_words.HITS["always checked"]() in shown
