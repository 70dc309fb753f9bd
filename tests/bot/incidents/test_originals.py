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
async def test_the_author_keeps_her_message_and_may_post_it_again(guarded, what, head_start):
    hers, theirs = STOLEN[what]
    original = await guarded.say(guarded.member, **hers)
    await guarded.wait(min(head_start, DAY + 600))
    await guarded.say(guarded.admin, "hello")
    await guarded.wait(max(head_start - DAY, 0))
    await guarded.command("/spam", await guarded.say(await guarded.newcomer(), **theirs))
    assert guarded.group.has(original)
    for pause in (60, 5 * DAY):
        await guarded.wait(pause)
        assert guarded.group.has(await guarded.say(guarded.member, **hers))
    assert guarded.group.status(guarded.member) == "member"
    assert "posted it first" in words(guarded.cards[-1])
    assert not guarded.group.has(await guarded.say(guarded.user(), **hers))


async def test_a_member_who_has_talked_needs_no_head_start(guarded):
    await guarded.say(guarded.member, QUESTION)
    original = await guarded.say(guarded.member, LISTING)
    await guarded.command("/spam", await guarded.say(guarded.user(), LISTING))
    assert guarded.group.has(original)


async def test_two_accounts_of_one_raid_both_go(guarded):
    first, second = await guarded.newcomer(), await guarded.newcomer()
    await guarded.say(first, "hello")
    earlier = await guarded.say(first, LISTING)
    await guarded.wait(300)
    await guarded.command("/spam", await guarded.say(second, LISTING))
    assert not guarded.group.has(earlier)
    await guarded.say(first, LISTING)
    assert guarded.group.status(first) == "kicked"


async def test_only_the_first_to_post_it_is_its_author(guarded):
    posted = []
    for _ in range(3):
        posted.append(await guarded.say(guarded.user(), LISTING))
        await guarded.wait(3600)
    await guarded.command("/spam", posted[-1])
    assert list(map(guarded.group.has, posted)) == [True, False, False]


async def test_her_own_photo_is_no_cover_for_confirmed_spam(guarded):
    await guarded.say(guarded.member, photo=photo(), caption=QUESTION)
    await guarded.wait(3600)
    await guarded.command(
        "/spam", await guarded.say(guarded.user(), photo=photo(), caption=LISTING)
    )
    for caption in (ADVERT, LISTING):
        assert not guarded.group.has(
            await guarded.say(guarded.member, photo=photo(), caption=caption)
        )
