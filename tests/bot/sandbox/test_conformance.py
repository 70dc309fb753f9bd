import pytest
from telegram import BotCommandScopeAllGroupChats, InputMediaPhoto, InputMediaVideo, Update

from tests.scene import Scene
from tests.simulator.conformance import load_spec, violations
from tests.simulator.faults import Call

pytestmark = pytest.mark.skipif(
    load_spec() is None,
    reason="no ../shared/telegram/api.json: no test's calls are checked against the Bot API",
)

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
    assert violations(load_spec(), world.calls) == []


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
    assert violations(load_spec(), world.calls) == []


@pytest.mark.parametrize(
    ("method", "params", "result", "problem"),
    [
        ("sendPigeon", {}, True, "unknown method"),
        ("leaveChat", {}, True, "chat_id: missing"),
        ("leaveChat", {"chat_id": 1, "why": 1}, True, "why: unknown"),
        ("deleteMessages", {"chat_id": 1, "message_ids": [True]}, True, "[0]: expected Integer"),
        ("leaveChat", {"chat_id": 1}, 1, "expected Boolean"),
        ("setMyCommands", {"commands": [], "scope": {"type": "chat"}}, True, "chat_id: missing"),
    ],
)
def test_the_checker_notices(method, params, result, problem):
    [found] = violations(load_spec(), [Call(method, params, 200, {"result": result}, 0)])
    assert problem in found


async def test_every_scene_checks_its_calls(trained):
    with pytest.raises(AssertionError):
        async with Scene(trained) as scene:
            await scene.runtime.api.call("getChat", chat_id=scene.group.id, colour="red")
