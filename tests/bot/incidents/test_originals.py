"""A scammer copies a member, and an admin calls the copy spam."""

import pytest

from tests.examples import ADVERT, QUESTION
from tests.scene import DAY, photo, words

LISTING = "Selling my green touring bicycle with panniers, collect from the old mill, 555 010 0142"
STOLEN = {
    "listing": ({"text": LISTING}, {"text": f"{LISTING} 9"}),
    "photo": ({"photo": photo(), "caption": QUESTION}, {"photo": photo(), "caption": "Mine now"}),
}


@pytest.mark.parametrize("what", STOLEN)
@pytest.mark.parametrize("head_start", [3600, 3 * DAY])
async def test_the_author_keeps_her_message_and_may_post_it_again(scene, what, head_start):
    hers, theirs = STOLEN[what]
    original = await scene.say(scene.member, **hers)
    await scene.wait(min(head_start, DAY + 600))
    await scene.say(scene.admin, "hello")
    await scene.wait(max(head_start - DAY, 0))
    await scene.command("/spam", await scene.say(await scene.newcomer(), **theirs))
    assert scene.group.has(original)
    for pause in (60, 5 * DAY):
        await scene.wait(pause)
        assert scene.group.has(await scene.say(scene.member, **hers))
    assert scene.group.status(scene.member) == "member"
    assert "posted it first" in words(scene.cards[-1])
    assert not scene.group.has(await scene.say(scene.user(), **hers))


async def test_a_member_who_has_talked_needs_no_head_start(scene):
    await scene.say(scene.member, QUESTION)
    original = await scene.say(scene.member, LISTING)
    await scene.command("/spam", await scene.say(scene.user(), LISTING))
    assert scene.group.has(original)


async def test_two_accounts_of_one_raid_both_go(scene):
    first, second = await scene.newcomer(), await scene.newcomer()
    await scene.say(first, "hello")
    earlier = await scene.say(first, LISTING)
    await scene.wait(300)
    await scene.command("/spam", await scene.say(second, LISTING))
    assert not scene.group.has(earlier)
    await scene.say(first, LISTING)
    assert scene.group.status(first) == "kicked"


async def test_only_the_first_to_post_it_is_its_author(scene):
    posted = []
    for _ in range(3):
        posted.append(await scene.say(scene.user(), LISTING))
        await scene.wait(3600)
    await scene.command("/spam", posted[-1])
    assert list(map(scene.group.has, posted)) == [True, False, False]


async def test_her_own_photo_is_no_cover_for_confirmed_spam(scene):
    await scene.say(scene.member, photo=photo(), caption=QUESTION)
    await scene.wait(3600)
    await scene.command("/spam", await scene.say(scene.user(), photo=photo(), caption=LISTING))
    for caption in (ADVERT, LISTING):
        assert not scene.group.has(await scene.say(scene.member, photo=photo(), caption=caption))
