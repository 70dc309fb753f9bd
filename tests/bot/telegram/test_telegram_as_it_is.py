"""Where Telegram differs from what one would assume."""

import pytest

from chatsieve.telegram.extract import extract
from tests.examples import ADVERT, DOUBTFUL, HAM, QUESTION, SPAM, UNSEEN_ADVERT
from tests.open_bot import open_to_anyone
from tests.scene import DAY, words


async def test_a_reaction_is_no_edit(scene):
    for text in HAM[:4]:
        message = await scene.say(scene.member, text)
        scene.group.react(message)
        await scene.wait(DAY + 400)
    assert scene.rows("SELECT trust FROM members") == [("earned",)]


async def test_reactions_to_old_messages_punish_nobody(scene):
    old = [scene.group.post(scene.member, text) for text in (ADVERT, SPAM[3], DOUBTFUL)]
    scene.telegram.updates.queue.clear()
    await scene.wait(30 * DAY)
    for message in old * 2:
        scene.group.react(message)
        await scene.settle()
    assert scene.rows("SELECT action, strike FROM incidents") == [("flag", 0)] * 2
    assert scene.group.status(scene.member) == "member"


@pytest.mark.parametrize("method", ["getChat", "getChatAdministrators"])
async def test_a_failing_lookup_does_not_halt_the_filtering(scene, method):
    scene.telegram.fail(method, 429, "Too Many Requests", retry_after=600, times=99)
    await scene.wait(120)
    for _ in range(3):
        assert not scene.group.has(await scene.say(scene.user(), ADVERT))
        assert scene.group.has(await scene.say(scene.admin, ADVERT))
    assert [call.status for call in scene.telegram.calls_to(method)].count(429) == 1


async def test_a_channel_is_spared_while_the_linked_one_is_unknown(scene):
    scene.telegram.fail("getChat", 502, "Bad Gateway", times=99)
    group = scene.telegram.group("G", scene.admin, linked_channel=scene.telegram.channel("News"))
    assert group.has(await scene.say(group.linked_channel, ADVERT, chat=group))


async def test_members_cannot_provoke_lookups(scene):
    before = len(scene.telegram.calls_to("getChatAdministrators"))
    for _ in range(10):
        await scene.command("/stats", by=scene.user())
    assert len(scene.telegram.calls_to("getChatAdministrators")) - before == 1


async def test_a_card_that_telegram_refuses_unsubscribes_nobody(scene):
    scene.telegram.fail("sendMessage", 400, "Bad Request: ENTITIES_TOO_LONG")
    await scene.say(scene.member, ADVERT)
    await scene.press(scene.private.from_bot[-1], "Not spam")
    assert ADVERT in scene.said
    await scene.say(scene.user(), SPAM[3])
    assert scene.cards


@pytest.mark.parametrize("ending", ["Not spam", "time"])
async def test_a_partly_restricted_member_is_muted_and_then_restricted_as_before(scene, ending):
    scene.group.admit(scene.member)
    scene.group.restrict(scene.member, scene.admin, ["can_send_messages"])
    before = scene.group.member(scene.member)
    for text in (ADVERT, SPAM[3]):
        await scene.say(scene.member, text)
    assert not scene.group.member(scene.member)["can_send_messages"]
    await (scene.wait(DAY - 30) if ending == "time" else scene.press(scene.cards[-1], ending))
    await scene.wait(600)
    assert scene.group.member(scene.member) == before


async def test_a_ban_in_a_basic_group_is_called_a_removal(scene):
    basic = scene.telegram.group("Basic", scene.admin, kind="group")
    await scene.command("/spam", await scene.say(scene.member, UNSEEN_ADVERT, chat=basic))
    assert "A basic group has no bans" in words(scene.cards[0])
    await scene.press(scene.cards[0], "Not spam")
    assert "could not" not in words(scene.cards[0])


async def test_an_upgrade_brings_back_no_stale_missing_right(scene):
    basic = scene.telegram.group("Basic", scene.admin, kind="group", bot_rights=None)
    await scene.settle()
    upgraded, queue = basic.upgrade(), scene.telegram.updates.queue
    late = [queue.pop(), queue.pop()]
    upgraded.promote(scene.telegram.bot)
    await scene.settle()
    for notice in late:
        scene.telegram.push(notice)
    await scene.settle()
    assert scene.rows("SELECT lacking FROM groups WHERE chat = ?", upgraded.id) == [("",)]


async def test_an_answer_stays_under_its_channel_post_and_the_channel_may_command(scene):
    group = scene.telegram.group("G", scene.admin, linked_channel=scene.telegram.channel("News"))
    post = group.forward_from_channel("Opening hours")
    comment = await scene.say(scene.member, UNSEEN_ADVERT, chat=group, reply_to=post)
    await scene.command("/trust", comment)
    assert group.from_bot[-1]["message_thread_id"] == post["message_id"]
    await scene.command("/spam", comment, by=group.linked_channel)
    assert not group.has(comment)


@open_to_anyone
async def test_nothing_is_lost_in_a_closed_general_topic(scene):
    forum = scene.telegram.group("Forum", owner := scene.user(), forum=True)
    topic, forum.general_is_closed = forum.open_topic(owner, "Help"), True
    await scene.say(scene.member, ADVERT, chat=forum, topic=topic)
    assert forum.from_bot[0]["message_thread_id"] == topic["message_id"]
    forum.promote(scene.admin)
    forum.demote(scene.telegram.bot)
    await scene.settle()
    assert "cannot protect Forum" in words(scene.private.from_bot[-1])


async def test_the_bots_own_removal_notice_is_cleared_and_not_screened(scene):
    await scene.command("/ban", await scene.say(scene.user(ADVERT), "hi"))
    assert not scene.group.messages
    assert len(scene.rows("SELECT * FROM incidents")) == 1


async def test_a_thumb_is_no_clue(scene):
    thumb = {"file_id": "t", "file_unique_id": "t", "width": 9, "height": 9}
    message = await scene.say(
        scene.member, document={"file_id": "f", "file_unique_id": "u", "thumb": thumb}
    )
    assert [token for token in extract(message).extra if "file" in token] == ["file:u"]


@pytest.mark.parametrize(
    ("name", "stands"),
    [
        ("Free coins at spam.example", False),
        ("t.me/+abc", False),
        ("ann.lee", True),
        ("Dr.Ann Lee Jr", True),
    ],
)
async def test_a_notice_is_pinned_on_the_advert_in_it(scene, name, stands):
    notice = scene.group.join(scene.user("Ann"), scene.user(name), by=scene.member)
    await scene.settle()
    assert scene.group.has(notice) == stands
    assert [name in words(card).split("(id")[0] for card in scene.cards] == (
        [] if stands else [True]
    )
    await scene.command("/spam", notice)
    assert (
        scene.group.status(scene.member) == "left" != scene.group.status(notice["new_chat_member"])
    )


async def test_the_summons_of_a_guest_bots_spam_goes_with_it(scene):
    guest = scene.user("Ad", is_bot=True, username="ad_bot")
    talk, summons = [await scene.say(scene.member, text) for text in (QUESTION, "x @ad_bot")]
    await scene.say(guest, ADVERT, guest_bot_caller_user=scene.member)
    assert list(scene.group.messages.values()) == [talk, *scene.callouts]
    await scene.press(scene.cards[0], "Not spam")
    assert summons["text"] in scene.said


async def test_a_mention_behind_an_invisible_character_is_seen(scene):
    await scene.command("/block @promo")
    hidden = {
        "type": "text_mention",
        "offset": 2,
        "length": 1,
        "user": scene.user(username="promo"),
    }
    message = await scene.say(scene.member, "hi\u2063", entities=[hidden])
    assert not scene.group.has(message)
    assert "kind:hidden_link" in extract(message).extra
