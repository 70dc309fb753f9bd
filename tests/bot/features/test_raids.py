"""A burst of joins or removals has every newcomer checked for a while."""

from tests.examples import ADVERT, HAM, QUESTION
from tests.scene import DAY, Scene, labels_on


async def crowd(scene, size=12):
    return [await scene.newcomer(f"Guest {number}") for number in range(size)]


def raid_cards(scene):
    return [each for each in scene.private.from_bot if "Ban them all" in labels_on(each)]


async def test_a_raid_checks_newcomers_until_it_ends_by_itself(guarded):
    first, second, *_ = await crowd(guarded, 30)
    assert not guarded.group.has(await guarded.say(first, QUESTION))
    assert guarded.group.has(await guarded.say(guarded.member, QUESTION))
    assert (len(raid_cards(guarded)), guarded.cards) == (1, [])
    await guarded.wait(1800)
    assert guarded.group.has(await guarded.say(second, QUESTION))
    await guarded.command("/stats")
    assert "Raids: 1" in guarded.said


async def test_a_real_person_in_a_crowd_takes_one_check_and_is_spared(guarded):
    real, *others = await crowd(guarded)
    await guarded.say(real, HAM[0])
    await guarded.open_bot(real)
    await guarded.answer(real)
    assert guarded.reposts(HAM[0]) and guarded.group.has(await guarded.say(real, HAM[1]))
    await guarded.say(others[0], HAM[2])
    for _ in range(2):
        await guarded.press(raid_cards(guarded)[0], "Ban them all")
    assert {guarded.group.status(user) for user in others} == {"kicked"}
    assert (guarded.group.status(real), guarded.labels()) == ("member", [])
    await guarded.command("/undo")
    assert {guarded.group.status(user) for user in others} == {"left"}
    assert "Guest" in guarded.said


async def test_stop_ends_it_and_undo_brings_it_back(guarded):
    first, second, *_ = await crowd(guarded)
    await guarded.press(raid_cards(guarded)[0], "Stop")
    await crowd(guarded)
    assert guarded.group.has(await guarded.say(first, QUESTION))
    await guarded.command("/undo")
    assert not guarded.group.has(await guarded.say(second, HAM[0]))


async def test_only_an_admin_who_may_ban_bans_them_all(guarded):
    user, *_ = await crowd(guarded)
    guarded.group.promote(helper := guarded.user("Helper"), ["can_delete_messages"])
    assert "right to ban" in await guarded.press(raid_cards(guarded)[0], "Ban them all", helper)
    assert guarded.group.status(user) == "member"


async def test_a_burst_of_removals_is_a_raid(guarded):
    for number in range(10):
        guarded.group.post(guarded.user(), f"{ADVERT} {number}")
    await guarded.settle()
    assert raid_cards(guarded)


async def test_what_is_no_burst_is_no_raid(guarded):
    guarded.group.join(*(guarded.user() for _ in range(20)), by=guarded.admin)
    for _ in range(30):  # They all arrive at once, after an outage.
        guarded.group.join(guarded.user())
        guarded.clock.now += 600
    await guarded.settle()
    assert not raid_cards(guarded)


async def test_a_burst_is_measured_against_the_groups_usual(guarded):
    for _ in range(600):
        guarded.group.join(guarded.user())
        guarded.clock.now += DAY / 600
    await crowd(guarded)
    assert not raid_cards(guarded)


async def test_watch_mode_has_no_raids(guarded):
    await guarded.choose("Watch only")
    user, *_ = await crowd(guarded)
    assert guarded.group.has(await guarded.say(user, QUESTION))


async def test_a_raid_outlives_a_restart(trained):
    async with Scene(trained, checks="doubt") as first:
        user, *_ = await crowd(first)
    async with Scene(trained, first.telegram, checks="doubt") as second:
        assert not first.group.has(await second.say(user, QUESTION, chat=first.group))
