"""The right sender is blamed, and no more than the policy says."""

import pytest

from tests.examples import ADVERT, DOUBTFUL, QUESTION, UNSEEN_ADVERT
from tests.scene import DAY, START, Scene, photo, pinged, words

OTHER_ADVERT = "Free crypto bonus! Claim your guaranteed profit now, earn easy money every day"
SANCTIONS = ("banChatMember", "restrictChatMember", "banChatSenderChat")


def sanctions(scene):
    return [call.method for call in scene.telegram.calls if call.method in SANCTIONS]


async def test_the_groups_own_voices_are_left_alone(scene):
    channel, helper = scene.telegram.channel("News"), scene.user("Helper", is_bot=True)
    group = scene.telegram.group("Comments", scene.admin, linked_channel=channel)
    group.promote(helper)
    posted = [group.post(who, ADVERT) for who in (scene.admin, group.info, channel, helper)]
    posted += [group.forward_from_channel(ADVERT), group.post(group.info, photo=photo())]
    await scene.settle()
    assert all(map(group.has, posted))
    assert not scene.cards


async def test_a_score_deletes_then_mutes_for_a_day_and_never_bans_someone_who_has_talked(scene):
    await scene.say(scene.member, QUESTION)
    await scene.say(scene.member, ADVERT)
    assert scene.group.status(scene.member) == "member"
    await scene.say(scene.member, OTHER_ADVERT)
    assert scene.group.status(scene.member) == "restricted"
    await scene.wait(DAY + 1)
    await scene.say(scene.member, ADVERT)
    assert sanctions(scene) == ["restrictChatMember"] * 2


async def test_strikes_expire(scene):
    await scene.say(scene.member, ADVERT)
    await scene.wait(31 * DAY)
    await scene.say(scene.member, ADVERT)
    assert not sanctions(scene)


async def test_doubt_goes_to_review(scene):
    for _ in range(3):
        assert scene.group.has(await scene.say(scene.member, DOUBTFUL))
    assert "Flagged" in words(scene.cards[0])
    assert not sanctions(scene)


async def test_a_backlog_is_no_flood(scene):
    dates = range(START - 50 * 900, START, 900)
    posted = [scene.group.post(scene.member, QUESTION, date=date) for date in dates]
    await scene.settle()
    assert all(map(scene.group.has, posted))
    assert not scene.cards


@pytest.mark.parametrize(
    ("ceiling", "status"), [("Only delete", "member"), ("Mute", "restricted"), ("Ban", "kicked")]
)
async def test_the_sanction_setting_is_a_ceiling(scene, ceiling, status):
    await scene.choose(ceiling)
    await scene.command("/spam", reply_to=await scene.say(scene.member, UNSEEN_ADVERT))
    copier = scene.user()
    assert not scene.group.has(await scene.say(copier, UNSEEN_ADVERT))
    assert scene.group.status(scene.member) == scene.group.status(copier) == status


async def test_watching_deletes_nothing(scene):
    await scene.choose("Watch only")
    assert scene.group.has(await scene.say(scene.member, ADVERT))
    assert "would have deleted" in words(scene.cards[0])


async def test_a_channel_is_banned_and_unbanned_as_a_channel(scene):
    channel = scene.telegram.channel("Easy Profit")
    await scene.command("/spam", reply_to=await scene.say(channel, UNSEEN_ADVERT))
    assert sanctions(scene) == ["banChatSenderChat"]
    assert f"channel Easy Profit (id {channel['id']})" in words(scene.cards[0])
    await scene.press(scene.cards[0], "Not spam")
    assert scene.group.status(channel) == "left"


async def test_channels_do_not_share_their_placeholders_strikes_or_trust(scene):
    first, second = scene.telegram.channel("One"), scene.telegram.channel("Two")
    await scene.command("/trust", reply_to=await scene.say(first, QUESTION))
    assert not scene.group.has(await scene.say(second, ADVERT))
    await scene.say(second, OTHER_ADVERT)
    assert not sanctions(scene)


async def test_a_placeholder_is_never_punished_or_trusted(scene):
    message = await scene.say({"id": 777000, "is_bot": False, "first_name": "Telegram"}, QUESTION)
    for command in ("/trust", "/ban", "/spam"):
        await scene.command(command, reply_to=message)
    assert not sanctions(scene)
    assert not scene.rows("SELECT * FROM members")


async def test_a_guest_bots_caller_answers_for_it(scene):
    guest = scene.user("Ad", is_bot=True)
    for _ in range(30):
        await scene.say(scene.member, "/start go @sample_promo_bot")
        await scene.wait(700)
    adverts = [await scene.say(guest, ADVERT, guest_bot_caller_user=scene.member) for _ in "12"]
    assert not any(map(scene.group.has, adverts))
    assert (scene.group.status(scene.member), scene.group.status(guest)) == ("restricted", "member")
    assert scene.group.from_bot == scene.callouts
    assert {each for callout in scene.callouts for each in pinged(callout)} == {scene.member["id"]}
    assert not any("Flood" in words(card) for card in scene.cards)


async def test_a_bare_command_in_a_topic_or_under_a_channel_post_hits_nobody(scene):
    forum = scene.telegram.group("Forum", scene.admin, forum=True)
    topic = forum.open_topic(scene.member, "Help")
    await scene.say(scene.admin, "/spam", chat=forum, topic=topic)
    assert forum.from_bot[0]["message_thread_id"] == topic["message_id"]
    comments = scene.telegram.group("C", scene.admin, linked_channel=scene.telegram.channel("N"))
    post = comments.forward_from_channel(QUESTION)
    await scene.command("/spam", reply_to=post)
    await scene.command("/report", reply_to=post, by=scene.member)
    assert comments.has(post)
    assert not (scene.labels() or sanctions(scene) or scene.cards)


async def test_a_join_notice_with_an_advert_goes_and_is_never_repeated(scene):
    notices = [scene.group.join(scene.user(name)) for name in ["Ann Lee"] * 30 + [ADVERT]]
    await scene.settle()
    assert list(map(scene.group.has, notices)) == [True] * 30 + [False]
    await scene.press(scene.cards[0], "Not spam")
    assert not scene.group.from_bot
    assert not sanctions(scene)


async def test_admin_lists_stay_current(scene):
    await scene.say(scene.member, QUESTION)
    scene.group.promote(scene.member)
    assert scene.group.has(await scene.say(scene.member, ADVERT))
    scene.group.demote(scene.member)
    assert not scene.group.has(await scene.say(scene.member, ADVERT))


async def test_with_no_admin_list_nothing_is_deleted(scene):
    await scene.wait(120)
    scene.telegram.fail("getChatAdministrators", 400, "Bad Request: member list is inaccessible")
    assert scene.group.has(await scene.say(scene.admin, ADVERT))


async def test_one_text_in_two_groups_is_two_incidents(scene):
    other = scene.telegram.group("Other", scene.admin)
    scene.group.post(scene.member, ADVERT)
    await scene.say(scene.member, ADVERT, chat=other)
    await scene.press(next(card for card in scene.cards if "Other" in words(card)), "Not spam")
    assert (len(scene.group.from_bot), len(other.from_bot)) == (0, 1)


async def test_with_one_label_missing_it_does_nothing_and_says_so():
    async with Scene(":memory:") as scene:
        await scene.command("/spam", reply_to=await scene.say(scene.user(), ADVERT))
        assert scene.group.has(await scene.say(scene.member, OTHER_ADVERT))
        assert "before I act on a score" in await scene.stats()


@pytest.mark.parametrize("told", ["in order", "in reverse", "after a lesson", "by an error"])
async def test_a_group_that_becomes_a_supergroup_keeps_everything(scene, told):
    scene.group = basic = scene.telegram.group("Basic", scene.admin, kind="group")
    await scene.choose("Only delete")
    await scene.command("/block tulips")
    await scene.command("/trust", reply_to=await scene.say(scene.member, QUESTION))
    await scene.command("/spam", reply_to=await scene.say(scene.user(), UNSEEN_ADVERT))
    await scene.say(scene.user(), OTHER_ADVERT)
    scene.group = basic.upgrade()
    queue = scene.telegram.updates.queue
    notices = [queue.pop(), queue.pop()]
    if told == "after a lesson":
        await scene.command("/ham", reply_to=await scene.say(scene.user(), DOUBTFUL))
    for notice in {"in order": notices[::-1], "by an error": []}.get(told, notices):
        scene.telegram.push(notice)
    await scene.settle()

    await scene.press(next(card for card in scene.cards if OTHER_ADVERT in words(card)), "Not spam")
    assert OTHER_ADVERT in scene.said
    copier = scene.user()
    assert not scene.group.has(await scene.say(copier, UNSEEN_ADVERT))
    assert scene.group.status(copier) == "member"
    assert not scene.group.has(await scene.say(scene.user(), "tulips"))
    assert scene.group.has(await scene.say(scene.member, ADVERT))


async def test_the_operator_can_name_the_groups(trained):
    async with Scene(trained, chats={-4001}) as scene:
        assert scene.group.status(scene.telegram.bot) == "left"
        named = scene.telegram.group("Named", scene.admin, kind="group", id=-4001)
        await scene.settle()
        upgraded = named.upgrade()
        scene.telegram.updates.queue.clear()
        assert not upgraded.has(await scene.say(scene.member, ADVERT, chat=upgraded))


async def test_it_says_once_what_it_lacks(scene):
    assert not scene.group.from_bot
    group = scene.telegram.group("New", scene.admin, bot_rights=None)
    await scene.say(scene.member, ADVERT, chat=group)
    assert "could not delete" in words(scene.cards[0])
    await scene.wait(5)
    (joined,) = map(words, group.from_bot)
    for rights in (["can_delete_messages"], ["can_delete_messages", "can_restrict_members"]):
        group.promote(scene.telegram.bot, rights)
    group.promote(scene.telegram.bot, ["can_restrict_members"])
    group.promote(scene.telegram.bot, ["can_restrict_members", "can_pin_messages"])
    await scene.settle()
    await scene.wait(5)
    (lost,) = map(words, group.from_bot)
    assert "delete messages and the right to ban" in joined
    assert "delete" in lost
    assert "ban" not in lost
