"""The commands that admins reach for, forwarding to the bot, and the first two minutes."""

import pytest

from tests.examples import ADVERT, DOUBTFUL, HAM, QUESTION, UNSEEN_ADVERT
from tests.scene import DAY, all_said, labels_on, words
from tests.simulator.messaging import buttons


def told(scene):
    return [call.params["text"] for call in scene.telegram.calls_to("sendMessage")]


@pytest.mark.parametrize("days", [0, 5])
@pytest.mark.parametrize("how", ["@Ann_Lee", "{id}", "{id} for adverts"])
async def test_ban_and_unban_by_name_or_id(scene, how, days):
    await scene.say(ann := scene.user("Ann", username="ann_lee"), QUESTION)
    for _ in range(days):
        await scene.wait(DAY)
        await scene.say(scene.member, "hello")
    await scene.command(f"/ban {how.format(**ann)}")
    assert (scene.group.status(ann), scene.labels()) == ("kicked", [])
    assert "From Ann" in words(scene.cards[0]) and any("is banned" in each for each in told(scene))
    await scene.command(f"/unban {how.format(**ann)}")
    assert scene.group.status(ann) == "left" and "can join again" in scene.said


async def test_unban_lifts_anyones_ban_and_throws_nobody_out(scene):
    message = await scene.say(scene.member, QUESTION)
    await scene.command("/unban", message)
    assert scene.group.status(scene.member) == "member" and "is not banned" in scene.said
    scene.group.ban(scene.member, scene.admin)
    await scene.grant("can_delete_messages")
    await scene.command("/unban", message)
    assert "I lack the right" in scene.said
    await scene.grant("can_delete_messages", "can_restrict_members")
    await scene.command("/unban", message)
    assert scene.group.status(scene.member) == "left"


async def test_ban_says_whom_it_cannot_find_and_spares_admins(scene):
    await scene.command("/ban @nobody_known")
    assert "not seen that username" in scene.said
    await scene.command(f"/ban {scene.admin['id']}")
    assert "admin" in scene.said and not scene.telegram.calls_to("banChatMember")


async def test_del_only_removes_and_can_be_undone(scene):
    user = await scene.newcomer()
    kept, message = [await scene.say(user, text) for text in HAM[:2]]
    await scene.command("/del", message)
    assert (scene.group.has(kept), scene.group.has(message)) == (True, False)
    assert (scene.group.status(user), scene.labels(), scene.cards) == ("member", [], [])
    await scene.command("/undo")
    assert scene.reposts(HAM[1]) and scene.reposts("Undone: Delete on 1 message")


async def test_spam_says_how_many_messages_went(scene):
    sent = [await scene.say(scene.member, text) for text in (*HAM[:2], UNSEEN_ADVERT)]
    await scene.command("/spam", sent[-1])
    assert "3 messages are removed in all." in told(scene)


async def test_the_question_about_a_trusted_member_is_private(scene):
    regular = await scene.regular()
    await scene.command("/spam", await scene.say(regular, UNSEEN_ADVERT))
    assert not scene.group.from_bot
    question = next(each for each in scene.private.from_bot if "No" in labels_on(each))
    await scene.press(question, "Ban")
    assert scene.group.status(regular) == "kicked" and not scene.private.has(question)


async def test_beside_a_general_bot_it_leaves_what_it_cannot_follow(scene):
    scene.group.promote(scene.user("General", is_bot=True, username="general_bot"))
    for text in ("/ban", "/ban @nobody_known", "/del", "/help", "/stop hello", "/warn", "/unban"):
        await scene.command(text)
    assert not scene.group.from_bot
    await scene.command("/ban@chatsieve_bot")
    assert "as a reply" in scene.said


@pytest.mark.parametrize("name", ["ban", "del"])
async def test_beside_a_general_bot_its_commands_need_our_name(scene, name):
    scene.group.promote(scene.user("General", is_bot=True, username="general_bot"))
    message = await scene.say(scene.member, QUESTION)
    command = await scene.command(f"/{name}", message)
    assert scene.group.has(message) and scene.group.has(command)
    assert "/ban@chatsieve_bot" in words(await scene.settings())
    await scene.command(f"/{name}@chatsieve_bot", message)
    assert not scene.group.has(message)
    scene.group.ban(scene.member, scene.admin)
    await scene.command(f"/unban {scene.member['id']}")
    assert scene.group.status(scene.member) == "kicked"
    await scene.command(f"/unban@chatsieve_bot {scene.member['id']}")
    assert scene.group.status(scene.member) == "left"


def forward(message, *, hidden=False):
    who = (
        {"type": "hidden_user", "sender_user_name": "X"}
        if hidden
        else {"type": "user", "sender_user": message["from"]}
    )
    return {"text": message["text"], "forward_origin": who | {"date": message["date"]}}


@pytest.mark.parametrize("how", ["forwarded", "hidden", "pasted"])
async def test_a_message_shown_in_private_finds_its_original(scene, how):
    message = await scene.say(scene.member, UNSEEN_ADVERT)
    content = (
        {"text": UNSEEN_ADVERT} if how == "pasted" else forward(message, hidden=how == "hidden")
    )
    await scene.say(scene.admin, chat=scene.private, **content)
    assert "I take it for" in words(scene.cards[0]) and scene.group.has(message)
    await scene.press(scene.cards[0], "Spam")
    assert (scene.group.has(message), scene.group.status(scene.member)) == (False, "kicked")


async def test_a_deleted_original_comes_back(scene):
    await scene.say(scene.member, ADVERT)
    await scene.say(scene.admin, ADVERT, chat=scene.private)
    await scene.press(scene.cards[-1], "Not spam")
    assert len(scene.reposts(ADVERT)) == 1


async def test_with_no_one_original_it_only_teaches(scene):
    other = scene.telegram.group("Other", scene.admin)
    greeters = [(await scene.say(scene.user(), "good morning"))["from"] for _ in range(2)]
    await scene.say(scene.admin, "good morning", chat=scene.private)
    await scene.press(scene.private.from_bot[-1], "Spam")
    assert [scene.group.status(each) for each in greeters] == ["member"] * 2
    await scene.say(scene.admin, UNSEEN_ADVERT, chat=scene.private)
    card = scene.private.from_bot[-1]
    assert labels_on(card) == ["Spam", "Not spam", "Judge it for Other"]
    await scene.press(card, "Judge it for")
    await scene.press(scene.private.from_bot[-1], "Spam")
    assert not other.has(await scene.say(scene.user(), UNSEEN_ADVERT, chat=other))
    assert scene.group.has(await scene.say(scene.user(), UNSEEN_ADVERT))


async def test_nobody_else_gets_a_verdict(scene):
    await scene.say(scene.member, ADVERT, chat=(chat := scene.telegram.private(scene.member)))
    assert not chat.from_bot


async def test_start_is_three_lines_and_a_button_that_asks_for_the_rights(scene):
    greeting = await scene.open_bot(scene.user())
    (button,) = buttons(greeting)
    assert len(words(greeting).splitlines()) == 3
    assert "startgroup=" in button["url"] and button["url"].endswith(
        "delete_messages+restrict_members+invite_users"
    )


async def test_the_warning_goes_when_the_rights_come_and_the_bot_confirms(scene):
    group = scene.telegram.group("New", scene.admin, bot_rights=None)
    await scene.settle()
    group.promote(scene.telegram.bot, ["can_delete_messages"])
    await scene.settle()
    (warning,) = group.from_bot
    assert "ban users" in words(warning) and "delete" not in words(warning)
    group.promote(scene.telegram.bot)
    await scene.settle()
    assert not group.from_bot and "New is guarded" in words(scene.private.from_bot[-1])


@pytest.mark.parametrize("pause", [0, 600])
async def test_a_log_group_is_not_asked_for_rights(scene, pause):
    log = scene.telegram.group("Log", scene.admin, bot_rights=None)
    if pause:
        await scene.wait(pause)
    await scene.say(scene.admin, f"/start chatsieve_log_{scene.group.id}", chat=log)
    assert [words(each) for each in log.from_bot] == ["Cards for Group will come here."]


async def test_ban_in_reply_with_a_mention_in_the_reason(scene):
    bob = scene.user("Bob")
    good = await scene.say(bob, QUESTION)
    spam = await scene.say(scene.member, UNSEEN_ADVERT)
    entities = [
        {"type": "bot_command", "offset": 0, "length": 4},
        {"type": "text_mention", "offset": 21, "length": 3, "user": bob},
    ]
    await scene.say(scene.admin, "/ban adverts, thanks Bob", reply_to=spam, entities=entities)
    got = (scene.group.status(bob), scene.group.has(good), scene.group.status(scene.member))
    assert got == ("member", True, "kicked")


async def test_ban_in_reply_with_a_number(scene):
    spam = await scene.say(scene.member, UNSEEN_ADVERT)
    await scene.command("/ban 86400", spam)
    assert scene.group.status(scene.member) == "kicked", told(scene)


async def test_failed_ban_does_not_say_banned(scene):
    await scene.grant("can_delete_messages")
    await scene.command("/ban", await scene.say(scene.member, QUESTION))
    assert "Ban, decided by" in words(scene.cards[0]), words(scene.cards[0])


async def test_card_after_unban(scene):
    await scene.command(f"/ban {scene.member['id']}")
    await scene.command(f"/unban {scene.member['id']}")
    assert "Unban, decided by" in words(scene.cards[0]), words(scene.cards[0])


async def test_forward_does_not_pin_it_on_the_one_who_warned(scene):
    spammer = scene.user("Spammer")
    dm = {"text": UNSEEN_ADVERT, "from": spammer, "date": int(scene.clock.now) - 500}
    await scene.say(scene.member, **forward(dm))
    await scene.say(scene.admin, chat=scene.private, **forward(dm | {"date": dm["date"] + 99}))
    card = scene.private.from_bot[-1]
    await scene.press(card, "Spam")
    assert scene.group.status(scene.member) == "member", words(card)


async def test_hidden_forward_of_other_name_and_date(scene):
    await scene.say(scene.member, "Hi, are you there? Can I ask you something")
    await scene.wait(3600)
    dm = {
        "text": "Hi, are you there? Can I ask you something",
        "from": {},
        "date": int(scene.clock.now),
    }
    await scene.say(scene.admin, chat=scene.private, **forward(dm, hidden=True))
    card = scene.private.from_bot[-1]
    await scene.press(card, "Spam")
    assert scene.group.status(scene.member) == "member", words(card)


async def test_a_pasted_text_that_several_wrote_is_pinned_on_nobody(scene):
    for _ in range(2):
        await scene.say(scene.user(), UNSEEN_ADVERT)
    await scene.say(scene.admin, UNSEEN_ADVERT, chat=scene.private)
    assert "cannot tell who wrote this" in all_said(scene.private)[-1]


async def test_review_count_follows_a_decision(scene):
    for text in (DOUBTFUL, DOUBTFUL + " now"):
        await scene.say(scene.user(), text)
    await scene.say(scene.admin, "/review", chat=scene.private)
    page = scene.private.from_bot[-1]
    await scene.press(page, "Not spam")
    after = words(scene.private.standing[page["message_id"]])
    assert words(page).splitlines()[0] != after.splitlines()[0], after
