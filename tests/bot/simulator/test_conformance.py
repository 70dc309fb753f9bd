import subprocess
import sys
from pathlib import Path

import pytest
from telegram import BotCommandScopeAllGroupChats, InputMediaPhoto, InputMediaVideo, Update

from tests.scene import Scene
from tests.simulator.conformance import violations
from tests.simulator.faults import Call

SIZE = {"width": 9, "height": 9}
FILES = {
    "video": SIZE | {"duration": 1},
    "animation": SIZE | {"duration": 1},
    "document": {},
    "audio": {"duration": 1},
    "voice": {"duration": 1},
    "video_note": {"length": 9, "duration": 1},
    "sticker": SIZE | {"type": "regular", "is_animated": False, "is_video": False},
}


def file(name, fields):
    return {"file_id": name, "file_unique_id": name} | fields


async def test_sending_conforms(world, bot, group, user):
    for kind, fields in FILES.items():
        group.post(user, **{kind: file(kind, fields)})
        await getattr(bot, f"send_{kind}")(group.id, kind)
    group.post(user, photo=[file("photo", SIZE)])
    photo = await bot.send_photo(group.id, "photo", caption="1")
    await photo.edit_caption("2")
    await bot.send_media_group(group.id, [InputMediaPhoto("photo"), InputMediaVideo("video")])
    await bot.send_contact(group.id, "123", "Sam")
    await bot.send_location(group.id, 1.5, 2)
    await bot.send_venue(group.id, 1.5, 2, "1", "2")
    await bot.send_poll(group.id, "1", ["2", "3"])
    await bot.set_my_commands([("spam", "Report")], scope=BotCommandScopeAllGroupChats())
    assert world.commands["all_group_chats"][0]["command"] == "spam"
    assert violations(world.calls) == []


async def test_updates_and_lookups_conform(world, bot, owner, user):
    await bot.get_updates(allowed_updates=Update.ALL_TYPES)
    world.group("Small", owner, kind="group").upgrade()
    group = world.group("Forum", owner, forum=True, linked_channel=world.channel("News"))
    group.join(user)
    group.edit(group.post(user, "/spam", topic=group.open_topic(owner, "Roses")), "edited")
    group.post(group.info, "anonymous", reply_to=group.forward_from_channel("news"))
    group.restrict(user, owner)
    group.ban(user, owner)
    button = {"text": "Undo", "callback_data": "1"}
    await bot.send_message(
        group.id, "hi", api_kwargs={"reply_markup": {"inline_keyboard": [[button]]}}
    )
    await bot.answer_callback_query(world.press(owner, group.from_bot[0], "Undo"))
    await bot.get_chat(group.id)
    await bot.get_chat_administrators(group.id)
    await bot.get_chat_member(group.id, user["id"])
    await bot.get_webhook_info()
    await bot.leave_chat(group.id)
    assert len(await bot.get_updates()) == 15
    assert violations(world.calls) == []


SAM = {"id": 1, "is_bot": False, "first_name": "Sam"}
MESSAGE = {"message_id": 1, "date": 1, "chat": {"id": 1, "type": "private"}, "from": SAM}
HELLO = {"chat_id": 1, "text": "Hello"}
BOLD = {"type": "bold", "offset": 0, "length": 1}


def updates(**fields):
    return [{"update_id": 1, "message": MESSAGE | fields}]


@pytest.mark.parametrize(
    ("method", "params", "result", "problem"),
    [
        ("sendPigeon", {}, True, "unknown method"),
        ("leaveChat", {}, True, "chat_id: Field required"),
        ("leaveChat", {"chat_id": 1, "why": 1}, True, "why: unknown field"),
        ("leaveChat", {"chat_id": 1}, 1, "leaveChat(): wrong type"),
        ("deleteMessage", {"chat_id": 1, "message_id": "1"}, True, "message_id: wrong type"),
        ("deleteMessages", {"chat_id": 1, "message_ids": [True]}, True, "ids.0: wrong type"),
        ("banChatMember", {"chat_id": 1, "user_id": 1, "until_date": 1.5}, True, "wrong type"),
        ("setMyCommands", {"commands": [], "scope": {"type": "chat"}}, True, "chat_id: Field"),
        ("sendMessage", HELLO | {"text": 5}, MESSAGE, "text: Input should be a valid string"),
        ("sendMessage", HELLO | {"entities": None}, MESSAGE, "entities: wrong type"),
        ("sendMessage", HELLO | {"entities": [BOLD | {"hue": 1}]}, MESSAGE, "0.hue: unknown"),
        ("sendMessage", HELLO | {"reply_to_message_id": 1}, MESSAGE, "_id: unknown field"),
        ("sendMessage", HELLO, MESSAGE | {"date": "1"}, "().date: wrong type"),
        ("getMe", {}, SAM | {"age": 1}, "getMe().age: unknown field"),
        ("getUpdates", {}, updates(colour="red"), "message.colour: unknown field"),
        ("getUpdates", {}, updates(is_topic_message=1), "is_topic_message: wrong type"),
        ("getUpdates", {}, updates(contact={"first_name": "Sam"}), "phone_number: Field required"),
    ],
)
def test_the_checker_notices(method, params, result, problem):
    [found] = violations([Call(method, params, 200, {"result": result}, 0)])
    assert problem in found


def test_a_refusal_is_checked_too():
    body = {"ok": False, "error_code": 429, "parameters": {"retry_after": "1"}}
    [found] = violations([Call("getMe", {}, 429, body, 0)])
    assert "retry_after: wrong type" in found


async def test_every_scene_checks_its_calls(trained):
    with pytest.raises(AssertionError, match="colour: unknown field"):
        async with Scene(trained) as scene:
            await scene.runtime.api.call("getChat", chat_id=scene.group.id, colour="red")


async def test_every_scene_checks_its_updates(trained):
    with pytest.raises(AssertionError, match="colour: unknown field"):
        async with Scene(trained) as scene:
            await scene.say(scene.member, "Hello", colour="red")


async def test_only_an_update_that_a_test_pushed_may_be_malformed(world, bot, group, user):
    world.push({"colour": "red"})
    group.post(user, "Hello", shape="round")
    await bot.get_updates()
    [found] = violations(world.calls)
    assert "shape: unknown field" in found


def test_a_scene_outside_a_test_does_not_load_the_models(monkeypatch):
    script = """
import asyncio, sys
from tests.scene import Scene

async def play():
    async with Scene(":memory:"):
        pass

asyncio.run(play())
assert "aiogram" not in sys.modules
"""
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[3], check=True)
