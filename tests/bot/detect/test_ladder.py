"""The answer is in proportion to all that is known, and no cheap act wipes that out."""

import pytest

from chatsieve.wording import card_words
from tests.examples import ADVERT, ALSO_DOUBTFUL, DOUBTFUL, HAM, INVITE, QUESTION, SPAM
from tests.scene import DAY, labels_on, words

DIFFERENT_SPAM = [ADVERT, SPAM[3], SPAM[6], SPAM[7]]
LONG_AND_DOUBTFUL = "claim a free bonus for tulip fans"


def rings(scene):
    return [each for each in scene.private.from_bot if "for your decision" in words(each)]


async def test_the_check_brings_back_a_doubtful_message_without_vouching_for_it(scene):
    await scene.say(newcomer := await scene.newcomer(), DOUBTFUL)
    assert "putting 1 message back" in await scene.tap(newcomer)
    (repost,) = scene.reposts(DOUBTFUL)
    assert words(repost) == f"Newcomer wrote:\n{DOUBTFUL}"
    assert repost["link_preview_options"]["is_disabled"]
    assert not rings(scene)


async def test_the_check_takes_a_strong_message_to_the_admins(scene):
    await scene.say(newcomer := await scene.newcomer(), INVITE)
    assert not rings(scene)
    assert "admins will look" in await scene.tap(newcomer)
    assert not scene.reposts(INVITE)
    assert len(rings(scene)) == 1 and "waits for you" in words(scene.cards[0])
    await scene.press(scene.cards[0], "Not spam")
    assert "by mistake" in words(scene.reposts(INVITE)[0])


@pytest.mark.parametrize("texts", [(ADVERT, DOUBTFUL), (DOUBTFUL, INVITE)])
async def test_the_mildest_of_a_spammers_tries_is_not_published(scene, texts):
    spammer = await scene.newcomer()
    for text in texts:
        await scene.say(spammer, text)
    assert "admins will look" in await scene.tap(spammer)
    assert not scene.reposts(DOUBTFUL)


@pytest.mark.parametrize(("sent", "restored"), [(2, 2), (6, 0)])
async def test_a_few_doubtful_messages_come_back_but_no_flood(scene, sent, restored):
    newcomer = await scene.newcomer()
    for number in range(sent):
        await scene.say(newcomer, f"{DOUBTFUL} {number}")
    await scene.tap(newcomer)
    assert len(scene.reposts(DOUBTFUL)) == restored


async def test_after_a_failed_check_messages_wait_for_the_admins(scene):
    await scene.command("/question Are you here to sell?\nNo\nYes")
    await scene.say(newcomer := await scene.newcomer(), DOUBTFUL)
    assert "up to the admins" in await scene.press(scene.callouts[0], "Yes", newcomer)
    await scene.say(newcomer, ALSO_DOUBTFUL)
    assert ["waits for you" in words(card) for card in scene.cards] == [True, True]
    assert rings(scene)


async def test_one_ruling_decides_a_spammers_other_holds_and_their_copies(scene):
    spammer, copier, other = [await scene.newcomer() for _ in range(3)]
    for sender, text in ((spammer, INVITE), (copier, INVITE), (other, "t.me/+Another")):
        await scene.say(sender, text)
        await scene.tap(sender)
    await scene.say(spammer, f"{INVITE}2")
    waiting = "SELECT sender FROM incidents WHERE waiting"
    await scene.press(scene.cards[0], "Spam")
    assert scene.rows(waiting) == [(other["id"],)]
    await scene.command("/undo")
    assert len(scene.rows(waiting)) == 4 and not scene.reposts("t.me")


async def test_taking_a_label_back_does_not_publish_a_strong_hold(scene):
    await scene.command("/spam", await scene.say(scene.user(), "good morning"))
    await scene.say(await scene.newcomer("Support"), "good morning")
    await scene.command("/undo")
    assert len(scene.reposts("good morning")) == 1


async def test_every_kind_of_invitation_is_one(scene):
    for name, text, stands in [
        ("Kate", "t.me/addlist/AbCd", False),
        ("Kate", "t.me/m/AbCd", False),
        ("Kate", "t.me/some_bot/app?startapp=1", False),
        ("Kate", "t.me/all_about_a_robot/12", True),
        ("Kate @best_signals_bot", "hello", False),
        ("Kate @kate_lee", "hello", True),
    ]:
        assert scene.group.has(await scene.say(await scene.newcomer(name), text)) == stands


async def test_held_messages_ring_together_once_an_hour(scene):
    for number in range(3):
        await scene.say(newcomer := await scene.newcomer(), f"{INVITE}{number}")
        await scene.tap(newcomer)
        await scene.wait(300)
    assert len(rings(scene)) == 1
    await scene.wait(3600)
    assert len(rings(scene)) == 2 and "3 held messages" in words(rings(scene)[1])
    sent = [call.params for call in scene.telegram.calls_to("sendMessage")]
    assert all(each["disable_notification"] for each in sent if "Held in" in each["text"])


async def test_passing_changes_no_weight(scene):
    await scene.say(newcomer := await scene.newcomer(), DOUBTFUL)
    await scene.tap(newcomer)
    assert not scene.group.has(await scene.say(newcomer, INVITE))
    assert "admins will look" in words(scene.callouts[-1])
    assert scene.group.has(await scene.say(newcomer, QUESTION))
    assert scene.group.has(await scene.say(newcomer, ALSO_DOUBTFUL))  # They have answered that.


async def test_repeating_a_doubtful_message_is_strong_after_a_pass_too(scene):
    await scene.say(newcomer := await scene.newcomer(), DOUBTFUL)
    await scene.tap(newcomer)
    sent = [await scene.say(newcomer, LONG_AND_DOUBTFUL) for _ in range(2)]
    assert all(map(scene.group.has, sent))
    sent += [await scene.say(newcomer, LONG_AND_DOUBTFUL) for _ in range(2)]
    assert not any(map(scene.group.has, sent))


async def test_an_advert_profile_stays_one_even_if_the_script_is_quicker_than_the_lookup(scene):
    newcomer = await scene.newcomer(bio=ADVERT)
    scene.telegram.fail("getChat", 429, "Too Many Requests", retry_after=100)
    await scene.say(newcomer, DOUBTFUL)
    await scene.tap(newcomer)
    await scene.wait(200)
    assert not scene.reposts(DOUBTFUL)
    assert not scene.group.has(await scene.say(newcomer, QUESTION))


async def test_a_channels_message_waits_for_the_admins(scene):
    await scene.say(scene.telegram.channel("Deals"), QUESTION)
    assert len(rings(scene)) == 1
    await scene.command("/review")
    assert "Waiting for you: 1" in words(scene.cards[-1])


@pytest.mark.parametrize(
    ("first", "is_new"),
    [("hi", True), ("Hello everyone, so nice to meet you all", True), (QUESTION, False)],
)
async def test_only_a_substantial_message_ends_being_new(scene, first, is_new):
    await scene.say(newcomer := await scene.newcomer(), first)
    await scene.wait(DAY + 600)
    assert scene.group.has(await scene.say(newcomer, INVITE)) != is_new


async def test_a_commonplace_copy_alone_holds_nothing(day_one):
    greeting = "Hi, I am new here, nice to meet you all"
    await day_one.command("/spam", await day_one.say(day_one.user(), greeting))
    assert day_one.group.has(await day_one.say(await day_one.newcomer(), greeting))


async def test_two_weak_hits_make_a_doubt(scene):
    await scene.command("/spam", await scene.say(scene.user(), "good morning"))
    forward = {"forward_origin": {"type": "hidden_user", "date": 1, "sender_user_name": "Ann"}}
    assert scene.group.has(await scene.say(await scene.newcomer(), "well played", **forward))
    assert not scene.group.has(await scene.say(await scene.newcomer(), "good morning", **forward))


async def earn_trust(scene):
    member = await scene.newcomer("Sleeper")
    for text in (HAM[0], HAM[1], HAM[4], HAM[5]):
        await scene.say(member, text)
        await scene.wait(DAY + 600)
    assert scene.rows("SELECT trust FROM members WHERE id = ?", member["id"]) == [("earned",)]
    return member


async def test_new_trust_spares_flags_but_not_deletions(scene):
    sleeper = await earn_trust(scene)
    assert scene.group.has(await scene.say(sleeper, DOUBTFUL)) and not scene.cards
    for text in DIFFERENT_SPAM[:3]:
        assert not scene.group.has(await scene.say(sleeper, text))
        await scene.wait(3600)
    assert scene.group.status(sleeper) == "member"


async def test_a_regulars_further_spam_within_a_day_is_held_and_nobody_is_muted(scene):
    regular = await earn_trust(scene)
    await scene.wait(15 * DAY)
    stands = []
    for text in DIFFERENT_SPAM[:3]:
        stands.append(scene.group.has(await scene.say(regular, text)))
        await scene.wait(5 * 3600)
    assert (stands, scene.group.status(regular)) == ([True, False, False], "member")
    assert "may be stolen" in words(scene.cards[-1]) and rings(scene)


@pytest.mark.parametrize("way_out", ["cleared", "a day later"])
async def test_a_regulars_second_announcement_stands(scene, way_out):
    await scene.say(regular := await scene.regular(), ADVERT)
    if way_out == "cleared":
        await scene.press(scene.cards[0], "Not spam")
    else:
        await scene.wait(DAY + 60)
    assert scene.group.has(await scene.say(regular, SPAM[3]))


@pytest.mark.parametrize(
    ("has_talked", "ceiling", "status"),
    [(False, "Ban", "kicked"), (True, "Ban", "restricted"), (False, "Mute", "restricted")],
)
async def test_the_third_deletion_bans_someone_with_nothing_standing(
    scene, has_talked, ceiling, status
):
    await scene.choose(ceiling)
    spammer = await scene.newcomer()
    if has_talked:
        await scene.say(spammer, QUESTION)
    for _ in range(3):
        await scene.wait(DAY + 600)
        await scene.say(spammer, ADVERT)
    assert scene.group.status(spammer) == status
    assert "Ask the admins to look again" in labels_on(await scene.open_bot(spammer))


async def test_a_message_that_an_admin_cleared_counts_as_standing(scene):
    await scene.say(member := await scene.newcomer(), DOUBTFUL)
    await scene.press(scene.cards[0], "Not spam")
    for _ in range(3):
        await scene.wait(DAY + 600)
        await scene.say(member, ADVERT)
    assert scene.group.status(member) == "restricted"


async def test_second_tries_are_no_separate_deletions(scene):
    await scene.say(member := await scene.newcomer(), SPAM[3])
    await scene.wait(DAY)
    for text in (ADVERT, ADVERT, f"{ADVERT}!"):
        scene.group.post(member, text)
    await scene.settle()
    assert scene.group.status(member) == "restricted"


@pytest.mark.parametrize("where", ["digest", "/review"])
async def test_one_button_bans_the_senders_of_deleted_spam(scene, where):
    await scene.say(scene.member, QUESTION)
    await scene.wait(DAY + 600)
    spammers = [scene.user() for _ in range(7)]
    for sender in (scene.member, *spammers):
        scene.group.post(sender, ADVERT)
    flagged = await scene.say(bystander := scene.user(), DOUBTFUL)
    if where == "/review":
        await scene.open_bot(scene.admin, "/review")
    else:  # How many get cards of their own before the digest takes over is a matter of timing.
        await scene.wait(10)
        on_cards = "".join(map(words, scene.cards))
        spammers = [each for each in spammers if str(each["id"]) not in on_cards]
    label = card_words.BAN_SENDERS(count=len(spammers))
    page = next(each for each in scene.private.from_bot[::-1] if label in labels_on(each))
    await scene.say(later := scene.user(), SPAM[3])
    assert await scene.press(page, label) == card_words.BANNING(count=len(spammers))
    assert {scene.group.status(each) for each in spammers} == {"kicked"}
    assert {scene.group.status(each) for each in (scene.member, bystander, later)} == {"member"}
    await scene.command("/undo")
    assert "kicked" not in map(scene.group.status, spammers)
    assert scene.group.has(flagged) and not scene.reposts(ADVERT)
