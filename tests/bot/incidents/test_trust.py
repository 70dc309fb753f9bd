import pytest

from chatsieve.detect.standing import NEW_TRUST_SECONDS
from tests.examples import ADVERT, DOUBTFUL, HAM, QUESTION, UNSEEN_ADVERT
from tests.scene import DAY, words

FRESH = "The new installer works well on my old laptop"


async def talk(scene, sender, texts, gap=DAY):
    posted = []
    for text in texts:
        posted.append(await scene.say(sender, text))
        await scene.wait(gap)
    await scene.wait(DAY)
    return posted


async def is_trusted(scene, sender):
    await scene.wait(NEW_TRUST_SECONDS)
    return scene.group.has(await scene.say(sender, ADVERT))


@pytest.fixture
async def regular(scene):
    await talk(scene, scene.member, HAM[:4])
    return scene.member


async def test_a_regular_is_flagged_where_a_newcomer_is_deleted(scene, regular):
    await scene.say(regular, DOUBTFUL)
    assert not scene.cards
    assert await is_trusted(scene, regular)
    assert "Flagged" in words(scene.cards[0])


async def test_a_regulars_copy_of_confirmed_spam_goes_with_no_sanction(scene, regular):
    await scene.command("/spam", reply_to=await scene.say(scene.user(), UNSEEN_ADVERT))
    assert not scene.group.has(await scene.say(regular, UNSEEN_ADVERT))
    assert scene.group.status(regular) == "member"


@pytest.mark.parametrize(
    ("texts", "gap"),
    [
        (["hi", "ok", "yes", "good morning all", "thanks a lot", "lol"], DAY),
        ([f"{QUESTION} {ending}" for ending in ("one", "two", "three", "four", "five")], DAY),
        (HAM, 60),
    ],
    ids=["greetings", "repeats", "one day"],
)
async def test_what_earns_no_trust(scene, texts, gap):
    await talk(scene, scene.member, texts, gap)
    assert not await is_trusted(scene, scene.member)


async def test_copies_of_others_earn_no_trust(scene, regular):
    copier = scene.user()
    await talk(scene, copier, [f"{text} 🙂" for text in HAM[:4]])
    assert not await is_trusted(scene, copier)


@pytest.mark.parametrize("challenge", ["edit", "report"])
async def test_challenged_messages_earn_no_trust(scene, challenge):
    for text in HAM[:5]:
        message = await scene.say(scene.member, text)
        if challenge == "edit":
            scene.group.edit(message, f"{text} Edited.")
        else:
            scene.group.post(scene.user(), "/report", reply_to=message)
        await scene.settle()
        await scene.wait(DAY)
    assert not await is_trusted(scene, scene.member)


@pytest.mark.parametrize("pause", [0, 5 * DAY])
async def test_an_edit_is_judged_by_the_standing_at_first_posting(scene, pause):
    before = await scene.say(scene.member, QUESTION)
    await scene.wait(pause)
    await scene.command("/trust", reply_to=before)
    await scene.wait(pause and 1)
    after = await scene.say(scene.member, FRESH)
    await scene.wait(pause and 3 * DAY // 2)
    for message in (after, before):  # The other way, a trusted member's would be their second spam.
        scene.group.edit(message, ADVERT)
    await scene.settle()
    assert scene.rows("SELECT action FROM incidents ORDER BY message") == [
        ("flag" if pause else "delete",),
        ("flag",),
    ]  # No bot can delete so old a message.
    assert scene.group.has(after)
    assert scene.group.status(scene.member) == "member"


async def test_untrust_overrides_and_lasts(scene, regular):
    await scene.command("/untrust", reply_to=await scene.say(regular, FRESH))
    await talk(scene, regular, HAM[4:])
    assert not await is_trusted(scene, regular)


async def test_untrust_outlasts_a_ban(scene, regular):
    await scene.command("/untrust", reply_to=(message := await scene.say(regular, FRESH)))
    await scene.command("/ban", reply_to=message)
    await scene.command(f"/unban {regular['id']}")
    scene.group.join(regular)
    await talk(scene, regular, HAM[4:])
    assert not await is_trusted(scene, regular)


async def test_undoing_a_ban_restores_trust(scene, regular):
    await scene.command("/ban", reply_to=await scene.say(regular, QUESTION))
    await scene.command("/undo")
    assert await is_trusted(scene, regular)


async def test_spam_on_a_trusted_member_asks_before_doing_more(scene, regular):
    earlier, slip = await scene.say(regular, FRESH), await scene.say(regular, UNSEEN_ADVERT)
    await scene.command("/spam", reply_to=slip)
    assert (scene.group.has(earlier), scene.group.has(slip)) == (True, False)
    assert scene.group.status(regular) == "member"
    assert not scene.group.from_bot
    await scene.press(next(m for m in scene.private.from_bot if "Ban them," in words(m)), "Ban")
    assert not scene.group.has(earlier)
    assert scene.group.status(regular) == "kicked"
    assert scene.labels() == [("spam", UNSEEN_ADVERT)]


async def test_stored_text_expires_but_admins_labels_do_not(scene):
    await scene.say(scene.member, QUESTION)
    await scene.say(scene.user(), ADVERT)
    await scene.press(scene.cards[0], "Spam")
    await scene.wait(3 * DAY)
    assert not scene.rows("SELECT * FROM messages")
    await scene.wait(60 * DAY)
    assert not scene.rows("SELECT * FROM incidents")
    assert scene.labels() == [("spam", ADVERT)]
    assert "too old" in await scene.press(scene.cards[0], "Not spam")


async def test_padded_copies_and_copies_of_the_channel_earn_no_trust(scene):
    group = scene.telegram.group("G", scene.admin, linked_channel=scene.telegram.channel("News"))
    padder, parrot = scene.user(), scene.user()
    for said, announced in zip(HAM[:4], HAM[4:8], strict=True):
        await scene.say(scene.member, said, chat=group)
        await scene.say(padder, f"so {said} ok", chat=group)
        group.forward_from_channel(announced)
        await scene.say(parrot, announced, chat=group)
        await scene.wait(DAY + 400)
    assert scene.rows("SELECT id FROM members WHERE trust = 'earned'") == [(scene.member["id"],)]
