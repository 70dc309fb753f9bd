import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatsieve.telegram.text import Text, block, fill, quoted, units
from chatsieve.wording.languages import Line
from tests.examples import ADVERT, DOUBTFUL, QUESTION, UNSEEN_ADVERT, stored_counts
from tests.open_bot import open_to_anyone
from tests.polls import poll
from tests.scene import DAY, labels_on, photo, start_command, words


def styled(message, kind):
    encoded = words(message).encode("utf-16-le")
    return [
        encoded[2 * each["offset"] : 2 * (each["offset"] + each["length"])].decode("utf-16-le")
        for each in message.get("entities") or message["caption_entities"]
        if each["type"] == kind
    ]


async def test_a_card_says_who_where_what_and_why(scene):
    name = "a_b *[<i>& 💰 /spam"
    sender = scene.user(name)
    await scene.say(sender, photo=photo(), caption=ADVERT)
    (card,) = scene.cards
    assert card["photo"] == photo()
    assert labels_on(card) == ["Spam", "Not spam", "Ban", "Why?"]
    assert str(sender["id"]) in words(card)
    await scene.press(card, "Why?")
    assert {"Group", name, "profit"} <= set(styled(scene.cards[0], "code"))
    assert styled(card, "pre") == [ADVERT]
    assert not scene.group.from_bot


async def test_a_card_whose_picture_fails_still_arrives(scene):
    scene.telegram.fail("sendPhoto", 400, "Bad Request: wrong file identifier/HTTP URL specified")
    assert not scene.group.has(await scene.say(scene.member, photo=photo(), caption=ADVERT))
    assert ADVERT in scene.cards[0]["text"]


@pytest.mark.parametrize("field", ["text", "caption"])
async def test_the_longest_message_is_shown_learnt_and_reposted(scene, field):
    text = (f"{ADVERT} 💰 " * 50)[: 4040 if field == "text" else 1010].strip()
    media = {"photo": photo()} if field == "caption" else {}
    await scene.say(scene.user("💰" * 64, last_name="💰" * 64), **{field: text}, **media)
    await scene.press(scene.cards[0], "Not spam")
    assert scene.labels() == [("ham", text)]
    assert any(text in words(message) for message in scene.group.from_bot)
    assert "Not spam, decided by Admin" in words(scene.cards[0])


@given(st.text(st.characters(codec=None), max_size=40), st.integers(1, 30))
def test_any_text_fits_its_limit_and_its_entities(text, limit):
    shown = Text.join("\n", [fill(Line("💰 {a} {{"), a=quoted(text, limit)), block(text, limit)])
    assert shown.length <= 2 * limit + 8
    assert all(0 < e["length"] <= units(shown.text) - e["offset"] for e in shown.entities)


async def test_not_spam_puts_the_message_back_in_its_topic(scene):
    forum = scene.telegram.group("Forum", scene.admin, forum=True)
    topic = forum.open_topic(scene.admin, "Help")
    bold = [{"type": "bold", "offset": 5, "length": 3}]
    fields = {"photo": photo(), "caption": ADVERT, "caption_entities": bold}
    await scene.say(scene.member, chat=forum, topic=topic, **fields)
    await scene.press(scene.cards[0], "Not spam")
    (repost,) = forum.from_bot
    assert (repost["message_thread_id"], repost["photo"]) == (topic["message_id"], photo())
    assert (styled(repost, "text_link"), styled(repost, "bold")) == (["Member"], ["800"])
    assert forum.has(await scene.say(scene.member, ADVERT, chat=forum))


@pytest.mark.parametrize(
    "content",
    [
        {"poll": poll(ADVERT)},
        {"contact": {"phone_number": "1", "first_name": ADVERT}},
        {
            "venue": {
                "location": {"latitude": 1.0, "longitude": 2.0},
                "title": ADVERT,
                "address": "A",
            }
        },
        {"rich_message": {"blocks": [{"type": "paragraph", "text": ADVERT}]}},
    ],
)
async def test_other_content_comes_back_too(scene, content):
    await scene.say(scene.member, **content)
    await scene.press(scene.cards[0], "Not spam")
    assert "Member wrote" in words(scene.group.from_bot[0])
    assert ADVERT in str(scene.group.from_bot[-1])


async def test_not_spam_on_a_flag_punishes_nobody(scene):
    message = await scene.say(scene.member, DOUBTFUL)
    await scene.press(scene.cards[0], "Not spam")
    assert scene.group.messages == {message["message_id"]: message}
    assert scene.group.status(scene.member) == "member"
    assert scene.labels() == [("ham", DOUBTFUL)]


async def test_not_spam_lifts_a_mute_whole_and_clears_the_strike(scene):
    for text in (ADVERT, f"Free crypto bonus! Claim your profit. {ADVERT[:40]} guaranteed"):
        await scene.say(scene.member, text)
    for card in reversed(scene.cards):
        await scene.press(card, "Not spam")
        assert scene.group.status(scene.member) == "member"
    await scene.command("/block casino")
    assert not scene.group.has(await scene.say(scene.member, "Come to my casino"))
    assert scene.group.status(scene.member) == "member"


async def test_each_wrong_ban_can_be_undone_and_leaves_no_trace(scene):
    for text in (QUESTION, UNSEEN_ADVERT):
        await scene.command("/spam", reply_to=await scene.say(scene.member, text))
        assert scene.group.status(scene.member) == "kicked"
        await scene.press(scene.cards[-1], "Not spam")
        assert scene.group.status(scene.member) == "left"
        assert text in scene.said
    assert scene.labels() == [("ham", QUESTION), ("ham", UNSEEN_ADVERT)]
    await scene.say(scene.member, ADVERT)
    assert scene.group.status(scene.member) == "member"  # With a strike left, they would be muted.


async def test_undoing_does_not_throw_out_someone_who_is_back(scene):
    await scene.command("/spam", reply_to=await scene.say(scene.member, QUESTION))
    scene.group.roster[scene.member["id"]] = {"status": "member", "user": scene.member}
    await scene.press(scene.cards[0], "Not spam")
    assert scene.group.status(scene.member) == "member"


@pytest.mark.parametrize("heard", [True, False])
@pytest.mark.parametrize(("sanction", "status"), [("ban", "kicked"), ("restrict", "restricted")])
async def test_an_admins_own_sanction_is_never_lifted(scene, sanction, status, heard):
    await scene.choose("Mute")
    await scene.command("/spam", reply_to=await scene.say(scene.member, QUESTION))
    getattr(scene.group, sanction)(scene.member, by=scene.admin)
    if not heard:
        scene.telegram.updates.queue.clear()
    await scene.press(scene.cards[0], "Not spam")
    assert scene.group.status(scene.member) == status


async def test_a_ban_that_came_first_stays_the_admins(scene):
    message = await scene.say(scene.member, QUESTION)
    scene.group.ban(scene.member, by=scene.admin)
    await scene.command("/spam", reply_to=message)
    await scene.command("/undo")
    assert scene.group.status(scene.member) == "kicked"


async def test_a_decision_can_be_reversed_again_and_again(scene, db_path):
    await scene.say(scene.member, ADVERT)
    await scene.press(scene.cards[0], "Spam")
    as_spam = stored_counts(db_path)
    await scene.press(scene.cards[0], "Not spam")
    assert (len(scene.group.messages), scene.group.status(scene.member)) == (1, "left")
    await scene.press(scene.cards[0], "Spam")
    assert (len(scene.group.messages), scene.group.status(scene.member)) == (0, "kicked")
    assert stored_counts(db_path) == as_spam


async def test_presses_are_safe_twice_and_from_two_admins(scene):
    second = scene.user("Second")
    scene.group.promote(second)
    await scene.say(second, "/start", chat=scene.telegram.private(second))
    await scene.say(scene.member, ADVERT)
    card, theirs = scene.cards[0], scene.telegram.private(second).from_bot[-1]
    for admin, message in [(scene.admin, card), (scene.admin, card), (second, theirs)]:
        scene.telegram.press(admin, message, "Not spam")
    await scene.settle()
    await scene.press(card, "Not spam")
    assert len(scene.group.from_bot) == len(scene.labels()) == 1
    assert "decided by Admin" in words(scene.telegram.private(second).from_bot[-1])


@open_to_anyone
async def test_a_press_needs_the_right_in_the_incidents_group(scene):
    await scene.say(scene.member, ADVERT)
    outsider, former, deleter = scene.user(), scene.user(), scene.user()
    scene.telegram.group("Theirs", outsider)
    scene.group.promote(former)
    scene.group.promote(deleter, ["can_delete_messages"])
    await scene.settle()
    scene.group.demote(former)
    scene.telegram.updates.queue.clear()
    for who in (outsider, former, scene.member):
        assert "Only that group's admins" in await scene.press(scene.cards[0], "Not spam", by=who)
    assert "right to ban" in await scene.press(scene.cards[0], "Ban", by=deleter)
    assert not scene.labels()
    await scene.press(scene.cards[0], "Spam", by=deleter)
    assert scene.labels()
    assert scene.group.status(scene.member) == "member"


@open_to_anyone
async def test_with_nobody_to_tell_the_group_gets_one_neutral_notice(scene):
    owner = scene.user("Owner")
    group, private = scene.telegram.group("Quiet", owner), scene.telegram.private(owner)
    await scene.settle()
    await scene.wait(400)  # The greeting goes.
    for _ in range(3):
        await scene.say(scene.user("Advertiser"), ADVERT, chat=group)
    (notice,) = group.from_bot
    assert not {"Advertiser", "Earn"} & set(words(notice).split())
    nosy = scene.telegram.private(scene.member)
    await scene.say(scene.member, start_command(notice), chat=nosy)
    assert "Only that group's admins" in words(nosy.from_bot[-1])
    await scene.say(owner, start_command(notice), chat=private)
    (page,) = (message for message in private.from_bot if "Not spam" in labels_on(message))
    assert words(page).startswith("1 of 3")
    assert not group.from_bot


async def test_a_blocked_bot_falls_back_to_the_notice_which_clears_itself(scene):
    scene.private.block()
    scene.telegram.updates.queue.clear()
    await scene.say(scene.member, ADVERT)
    assert "review" in scene.said
    await scene.wait(DAY + 600)
    assert not scene.group.from_bot


async def link_log(scene, log, by=None):
    await scene.press(await scene.settings(), "Log chat")
    command = start_command(scene.private.from_bot[-1], "A private group")
    await scene.say(by or scene.admin, command, chat=log)


async def test_cards_go_to_a_log_group_and_follow_its_upgrade(scene):
    log = scene.telegram.group("Log", scene.admin, kind="group", bot_rights=None)
    await link_log(scene, log)
    log = log.upgrade()
    await scene.say(scene.member, ADVERT)
    assert not scene.cards
    await scene.command("/ham", reply_to=log.from_bot[-1])
    assert ADVERT in scene.said
    await scene.say(scene.admin, "/review", chat=log)
    assert "decided by Admin" in words(log.from_bot[-1])


async def test_a_log_group_must_be_private_and_the_admins_own(scene):
    public, theirs = scene.telegram.group("P", scene.admin), scene.telegram.group("T", scene.member)
    public.info["username"] = "public_example"
    await link_log(scene, public)
    await link_log(scene, theirs)
    await link_log(scene, theirs, by=scene.member)
    await scene.say(scene.user(), ADVERT)
    assert len(scene.cards) == 1


async def test_a_raid_is_deleted_at_once_and_its_cards_are_batched(scene):
    doubtful = scene.group.post(scene.member, DOUBTFUL)
    for _ in range(300):
        scene.group.post(scene.user(), ADVERT)
    before = len(scene.private.from_bot)
    await scene.settle()
    assert list(scene.group.messages) == [doubtful["message_id"]]
    assert len(scene.private.from_bot) - before < 20
    assert not [call for call in scene.telegram.calls if call.status == 429]
    digest = scene.private.from_bot[-1]
    await scene.press(digest, "1")
    assert labels_on(scene.private.from_bot[-1]) == ["Spam", "Not spam", "Ban", "Why?"]


async def test_a_log_group_stays_one_when_the_bot_is_made_its_admin(scene):
    log = scene.telegram.group("Log", scene.admin)
    await scene.say(scene.admin, f"/start chatsieve_log_{scene.group.id}", chat=log)
    await scene.say(scene.member, ADVERT)
    await scene.press(log.from_bot[-1], "Spam")
    await scene.say(scene.admin, "/undo", chat=log)
    assert not scene.labels()


@pytest.mark.parametrize(("status", "is_lost"), [(403, True), (400, False)])
async def test_admins_get_the_card_that_the_log_chat_did_not(scene, status, is_lost):
    log = scene.telegram.group("Log", scene.admin, bot_rights=None)
    await scene.say(scene.admin, f"/start chatsieve_log_{scene.group.id}", chat=log)
    scene.telegram.fail("sendMessage", status, "Not now", chat_id=log.id)
    await scene.say(scene.member, ADVERT)
    assert ("no longer write to the log chat" in words(scene.private.from_bot[-2])) == is_lost
    await scene.say(scene.user(), ADVERT)
    assert len(scene.cards) == 1 + is_lost


async def test_a_comment_is_reposted_under_its_post(scene):
    group = scene.telegram.group("G", scene.admin, linked_channel=scene.telegram.channel("News"))
    post = group.forward_from_channel("Opening hours")
    await scene.say(scene.member, ADVERT, chat=group, reply_to=post)
    await scene.press(scene.cards[-1], "Not spam")
    assert group.from_bot[-1]["message_thread_id"] == post["message_id"]
