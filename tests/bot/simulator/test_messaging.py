import pytest
from telegram import InlineKeyboardButton, InlineKeyboardMarkup, MessageEntity
from telegram.error import BadRequest, Forbidden, RetryAfter


def keyboard(data):
    return InlineKeyboardMarkup([[InlineKeyboardButton("Not spam", callback_data=data)]])


@pytest.mark.parametrize(
    ("params", "error"),
    [
        ({"text": " "}, "empty"),
        ({"text": "😀" * 2049}, "too long"),
        ({"entities": [MessageEntity("bold", 1, 2)]}, "end of the text"),
        ({"parse_mode": "HTML"}, "not simulated"),
        ({"reply_to_message_id": 99}, "replied not found"),
        ({"message_thread_id": 99}, "thread not found"),
        ({"reply_markup": keyboard("é" * 33)}, "data_invalid"),
    ],
)
async def test_bad_messages_are_refused(bot, group, params, error):
    with pytest.raises(BadRequest, match=error):
        await bot.send_message(group.id, **{"text": "hi", **params})
    assert not group.from_bot


async def test_private_chats_are_the_users_to_open_and_close(world, bot, user):
    with pytest.raises(Forbidden, match="initiate"):
        await bot.send_message(user["id"], "hello")
    world.private(user).post(user, "/start")
    await bot.send_message(user["id"], "hello")
    world.private(user).block()
    with pytest.raises(Forbidden, match="blocked"):
        await bot.send_message(user["id"], "hello")


async def test_flood_control_spares_deletions(clock, bot, group):
    for _ in range(20):
        sent = await bot.send_message(group.id, "hello")
    with pytest.raises(RetryAfter):
        await sent.edit_text("edited")
    await sent.delete()
    clock.now += 60
    await bot.send_message(group.id, "hello")


async def test_buttons_are_answered_once_and_edits_drop_them(world, bot, group, user):
    sent = await bot.send_message(group.id, "Spam?", reply_markup=keyboard("ham:1"))
    query = world.press(user, group.from_bot[0], "Not")
    assert (await bot.get_updates())[-1].callback_query.data == "ham:1"
    await bot.answer_callback_query(query, "Done")
    assert world.answers[query]["text"] == "Done"
    with pytest.raises(BadRequest, match="too old"):
        await bot.answer_callback_query(query)
    await sent.edit_text("Spam?")
    assert "reply_markup" not in group.from_bot[0]
    with pytest.raises(BadRequest, match="not modified"):
        await sent.edit_text("Spam?")


async def test_topic_messages_look_like_replies(world, bot, owner, user):
    forum = world.group("Forum", owner, forum=True)
    opener = forum.open_topic(owner, "Roses")
    message = forum.post(user, "hello", topic=opener)
    assert message["reply_to_message"] == opener
    reply = await bot.send_message(forum.id, "hi", reply_to_message_id=message["message_id"])
    assert reply.message_thread_id == opener["message_id"]
    with pytest.raises(BadRequest, match="can't be deleted"):
        await bot.delete_message(forum.id, opener["message_id"])


async def test_only_files_already_seen_can_be_sent(bot, group):
    with pytest.raises(BadRequest, match="file identifier"):
        await bot.send_photo(group.id, "unseen")
