"""A burst of joins or removals has every newcomer checked for a while."""

import pytest

from chatsieve.features import raids
from chatsieve.incidents import lookups
from chatsieve.wording.refusals import Refused
from tests.examples import ADVERT, DOUBTFUL, HAM, QUESTION
from tests.scene import DAY, Scene, labels_on, words


async def crowd(scene, size=12):
    return [await scene.newcomer(f"Guest {number}") for number in range(size)]


def raid_cards(scene):
    return [each for each in scene.private.from_bot if "Joined: " in words(each)]


async def test_a_raid_checks_newcomers_until_it_ends_by_itself(scene):
    first, second, *_ = await crowd(scene, 30)
    assert not scene.group.has(await scene.say(first, QUESTION))
    assert scene.group.has(await scene.say(scene.member, QUESTION))
    assert (len(raid_cards(scene)), scene.cards) == (1, [])
    await scene.wait(1800)
    assert scene.group.has(await scene.say(second, QUESTION))
    assert "Raids: 1" in await scene.stats()


async def test_a_real_person_in_a_crowd_takes_one_check_and_is_spared(scene):
    real, *others = await crowd(scene)
    await scene.say(real, HAM[0])
    await scene.open_bot(real)
    await scene.answer(real)
    assert scene.reposts(HAM[0]) and scene.group.has(await scene.say(real, HAM[1]))
    await scene.say(others[0], HAM[2])
    stale = dict(raid_cards(scene)[0])
    for count in (1, 0):
        assert f"Banning {count} " in await scene.press(stale, "Ban them all")
    assert scene.group.status(others[0]) == "kicked"
    assert {scene.group.status(never_asked) for never_asked in others[1:]} == {"member"}
    assert (scene.group.status(real), scene.labels()) == ("member", [])
    await scene.command("/undo")
    assert scene.group.status(others[0]) == "left"
    assert "Guest" in scene.said


async def test_stop_ends_it_and_undo_brings_it_back(scene):
    first, second, *_ = await crowd(scene)
    await scene.press(raid_cards(scene)[0], "Stop")
    await crowd(scene)
    assert scene.group.has(await scene.say(first, QUESTION))
    await scene.command("/undo")
    assert not scene.group.has(await scene.say(second, HAM[0]))


async def test_every_admins_card_follows_what_was_done(scene):
    scene.group.promote(second := scene.user("Second"))
    await scene.open_bot(second)

    async def card(seconds):
        await scene.wait(seconds)
        (shown,) = (
            each for each in scene.telegram.private(second).from_bot if "Joined" in words(each)
        )
        return words(shown), labels_on(shown)

    for raider in (await crowd(scene))[:2]:
        await scene.say(raider, HAM[2])
    text, buttons = await card(300)
    assert "Joined: 12. Messages removed: 2. Banned: 0." in text and "2 accounts are left" in text
    assert ("Since 15 Jan, 07:55 UTC" in text, buttons) == (True, ["Stop", "Ban them all"])
    await scene.press(raid_cards(scene)[0], "Ban them all")
    text, buttons = await card(0)
    assert ("Banned: 2." in text, "yet to confirm" in text, buttons) == (True, False, ["Stop"])
    await scene.press(raid_cards(scene)[0], "Stop")
    text, buttons = await card(0)
    assert ("An admin stopped" in text, buttons) == (True, [])
    for _ in range(2):
        await scene.command("/undo")
    text, buttons = await card(0)
    assert ("Banned: 0." in text, buttons) == (True, ["Stop", "Ban them all"])
    text, buttons = await card(900)
    assert ("is over" in text, "to 15 Jan, 08:15" in text, buttons) == (
        True,
        True,
        ["Ban them all"],
    )


async def test_a_ban_that_telegram_refuses_is_not_counted(scene):
    raider, *_ = await crowd(scene)
    await scene.say(raider, HAM[2])
    scene.telegram.fail("banChatMember", 400, "Bad Request: not enough rights to restrict")
    await scene.press(raid_cards(scene)[0], "Ban them all")
    assert "Banned: 0.\n❗ I could not ban 1 account" in words(raid_cards(scene)[0])


async def test_a_busy_group_counts_its_week_once(scene, monkeypatch):
    weeks = []
    monkeypatch.setattr(raids, "LEAST_BURST", 1)
    monkeypatch.setattr(raids, "_count_removed_senders", lambda *span: weeks.append(span) or 20_000)
    for number in range(3):
        await scene.say(scene.user(), f"{ADVERT} {number}")
    assert (len(weeks), raid_cards(scene)) == (1, [])


async def test_only_an_admin_who_may_ban_bans_them_all(scene):
    user, *_ = await crowd(scene)
    scene.group.promote(helper := scene.user("Helper"), ["can_delete_messages"])
    assert "right to ban" in await scene.press(raid_cards(scene)[0], "Ban them all", helper)
    assert scene.group.status(user) == "member"


async def test_a_burst_of_removals_is_a_raid(scene):
    for number in range(10):
        scene.group.post(scene.user(), f"{ADVERT} {number}")
    await scene.settle()
    assert raid_cards(scene)


async def test_what_is_no_burst_is_no_raid(scene):
    scene.group.join(*(scene.user() for _ in range(20)), by=scene.admin)
    for _ in range(30):  # They all arrive at once, after an outage.
        scene.group.join(scene.user())
        scene.clock.now += 600
    await scene.settle()
    assert not raid_cards(scene)


async def test_a_burst_is_measured_against_the_groups_usual(scene):
    for _ in range(600):
        scene.group.join(scene.user())
        scene.clock.now += DAY / 600
    await crowd(scene)
    assert not raid_cards(scene)


async def test_a_busy_groups_usual_joins_do_not_prolong_a_raid(scene, monkeypatch):
    monkeypatch.setattr(raids, "LEAST_BURST", 2)
    for _ in range(300):  # One in five minutes
        scene.group.join(scene.user())
        scene.clock.now += DAY / 300
    await crowd(scene, 15)
    assert raid_cards(scene)
    for _ in range(7):
        await scene.wait(200)
        guest = await scene.newcomer()
    assert scene.group.has(await scene.say(guest, QUESTION))


async def test_ban_them_all_spares_one_who_appealed_in_place_of_answering(scene):
    real, raider, *_ = await crowd(scene)
    for user, text in ((real, HAM[0]), (real, HAM[1]), (raider, DOUBTFUL)):
        await scene.say(user, text)
    for user in (real, raider):
        await scene.open_bot(user)
        await scene.press(scene.telegram.private(user).from_bot[0], "look again", user)
    await scene.press(raid_cards(scene)[0], "Ban them all")
    assert (scene.group.status(real), scene.group.status(raider)) == ("member", "kicked")


async def test_watch_mode_has_no_raids(scene):
    await scene.choose("Watch only")
    user, *_ = await crowd(scene)
    assert scene.group.has(await scene.say(user, QUESTION))


async def test_a_raid_outlives_a_restart(trained):
    async with Scene(trained) as first:
        user, *_ = await crowd(first)
    async with Scene(trained, first.telegram) as second:
        assert not first.group.has(await second.say(user, QUESTION, chat=first.group))


async def test_sending_a_vanished_message_again_is_nothing_against_its_author(scene):
    real, *_ = await crowd(scene)
    for _ in range(3):
        await scene.say(real, QUESTION)
    assert "1 message back" in await scene.tap(real)
    assert scene.group.has(await scene.say(real, QUESTION))
    await scene.press(raid_cards(scene)[0], "Ban them all")
    assert scene.group.status(real) == "member"


async def test_a_profile_that_a_raid_left_unread_is_read_before_a_repost(scene, monkeypatch):
    await crowd(scene)
    raider = await scene.newcomer(bio=ADVERT)
    with monkeypatch.context() as crowded:
        crowded.setattr(lookups, "MOST_WAITING", 0)
        await scene.say(raider, QUESTION)
    await scene.tap(raider)
    assert QUESTION not in str(
        [
            each.params
            for each in scene.telegram.calls
            if each.params.get("chat_id") == scene.group.id
        ]
    )


async def test_a_greeting_that_a_spammer_once_used_gets_nobody_banned(scene):
    await scene.command("/spam", await scene.say(scene.user(), "good morning"))
    real, raider, *_ = await crowd(scene)
    for user, text in ((real, "good morning"), (raider, DOUBTFUL)):
        await scene.say(user, text)
        await scene.tap(user)
    await scene.press(raid_cards(scene)[0], "Ban them all")
    assert (scene.group.status(real), scene.group.status(raider)) == ("member", "kicked")


async def test_a_forged_button_shows_nothing_of_another_groups_raid(scene):
    await crowd(scene)
    own = scene.telegram.group("Own", scene.admin)
    own.promote(outsider := scene.user())
    greeting = await scene.open_bot(outsider)
    data = f"chatsieve:raid:{own.id}:{raids.latest(scene.core.db, scene.group.id).id}:stop"
    forged = {"reply_markup": {"inline_keyboard": [[{"text": "Stop", "callback_data": data}]]}}
    assert await scene.press(greeting | forged, "Stop", outsider) == Refused.TOO_OLD.value()
    await scene.press(raid_cards(scene)[0], "Stop")
    await scene.wait(60)
    assert "Joined: " not in str(scene.telegram.private(outsider).from_bot)


@pytest.mark.parametrize(
    ("text", "in_a_raid", "is_seen"),
    [
        ("I need some help with this", True, False),
        ("I need some help with this", False, True),
        ("Hello everyone, nice to meet you", True, True),
    ],
)
async def test_everyday_words_in_chorus_stay_down_only_in_a_raid(day_one, text, in_a_raid, is_seen):
    guests = await crowd(day_one, 12 if in_a_raid else 3)
    for guest in guests[:3]:
        message = await day_one.say(guest, text)
    if not day_one.group.has(message):
        await day_one.tap(guests[2])
    assert (day_one.group.has(message) or bool(day_one.reposts(text))) == is_seen
