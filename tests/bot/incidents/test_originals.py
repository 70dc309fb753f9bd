"""A scammer copies a member, and an admin calls the copy spam."""

import pytest

from tests.examples import ADVERT, QUESTION, UNSEEN_ADVERT
from tests.scene import DAY, photo, words

LISTING = "Selling my green touring bicycle with panniers, collect from the old mill, 555 010 0142"
DOUBTED = "A free bonus with my green touring bicycle, collect from the old mill, 555 010 0142"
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


async def days_pass(scene):
    await scene.wait(DAY + 900)
    await scene.say(scene.admin, "hello")
    await scene.wait(2 * DAY)


async def test_a_copy_edited_into_an_older_message_does_not_condemn_the_author(scene):
    greeting = await scene.say(await scene.newcomer(), "hello")
    await scene.wait(3600)
    original = await scene.say(scene.member, LISTING)
    await scene.wait(3600)
    copy = scene.group.edit(greeting, LISTING)
    await scene.settle()
    await scene.command("/spam", copy)
    await scene.say(scene.member, LISTING)
    assert (scene.group.has(original), scene.group.status(scene.member)) == (True, "member")


async def test_an_advert_edited_into_an_older_message_goes_with_the_rest(scene):
    greeting = await scene.say(await scene.newcomer(), "hello")
    await scene.wait(1500)
    advert = await scene.say(await scene.newcomer(), UNSEEN_ADVERT)
    await scene.wait(30)
    scene.group.edit(greeting, UNSEEN_ADVERT)
    await scene.settle()
    await scene.command("/spam", advert)
    assert not scene.group.has(greeting)


@pytest.mark.parametrize(
    ("first", "copy", "again"),
    [
        (LISTING, LISTING.replace("0142", "0999"), f"{LISTING} Still available"),
        (DOUBTED, DOUBTED, DOUBTED),
    ],
    ids=["reworded", "once flagged"],
)
async def test_the_author_of_an_older_listing_is_not_banned(scene, first, copy, again):
    await scene.say(scene.member, first)
    await days_pass(scene)
    await scene.command("/spam", await scene.say(await scene.newcomer(), copy))
    await scene.say(scene.member, again)
    assert scene.group.status(scene.member) == "member"


async def test_the_author_of_a_listing_that_she_updated_is_not_banned(scene):
    message = await scene.say(scene.member, LISTING.replace("0142", "0143"))
    await scene.wait(DAY + 900)
    await scene.say(scene.admin, "hello")
    scene.group.edit(message, LISTING)
    await scene.settle()
    await scene.wait(2 * DAY)
    await scene.command("/spam", await scene.say(await scene.newcomer(), LISTING))
    await scene.say(scene.member, LISTING)
    assert scene.group.status(scene.member) == "member"


@pytest.mark.parametrize("warm_up", ["hi", "a day"])
async def test_two_warmed_up_accounts_of_one_raid_both_go(scene, warm_up):
    if warm_up == "hi":
        first, second = scene.user(), scene.user()
        await scene.say(first, "hi")
    else:
        first, second = await scene.newcomer(), await scene.newcomer()
        await scene.say(first, QUESTION)
        await scene.wait(DAY + 900)
    earlier = await scene.say(first, UNSEEN_ADVERT)
    await scene.wait(60)
    await scene.command("/spam", await scene.say(second, UNSEEN_ADVERT))
    again = await scene.say(first, UNSEEN_ADVERT)
    assert (scene.group.has(earlier), scene.group.has(again)) == (False, False)


async def test_an_overlooked_raid_does_not_make_authors_of_all_its_accounts(scene):
    accounts = [scene.user() for _ in range(4)]
    for account in accounts:
        await scene.say(account, LISTING)
        await scene.wait(60)
    await days_pass(scene)
    await scene.command("/spam", await scene.say(accounts[-1], LISTING))
    stands = [scene.group.has(await scene.say(each, LISTING)) for each in accounts[:-1]]
    assert sum(stands) <= 1


async def test_an_author_whose_original_was_deleted_by_score_is_no_copier(scene):
    first, second = await scene.newcomer(), await scene.newcomer()
    for account in (first, second, scene.user()):
        assert not scene.group.has(await scene.say(account, ADVERT))
        await scene.wait(60)
    await scene.press(scene.cards[-1], "Spam")
    # If all three were one script's, it keeps one account and publishes nothing.
    for account in (first, first, second):
        assert not scene.group.has(await scene.say(account, ADVERT))
    assert [scene.group.status(each) for each in (first, second)] == ["member", "kicked"]


async def test_an_author_whose_original_came_back_may_post_it_again(scene):
    await scene.choose("Always check")
    author = await scene.newcomer()
    assert not scene.group.has(await scene.say(author, LISTING))
    await scene.tap(author)
    await days_pass(scene)
    await scene.command("/spam", await scene.say(scene.user(), LISTING))
    assert scene.group.has(await scene.say(author, LISTING))
