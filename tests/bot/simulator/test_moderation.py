import pytest
from telegram import ChatPermissions
from telegram.error import BadRequest, ChatMigrated, Forbidden

DAY = 86400


async def test_deleting_needs_the_right_and_a_recent_message(world, clock, bot, group, user):
    old = group.post(user, "old")
    clock.now += 2 * DAY
    new = group.post(user, "new")
    with pytest.raises(BadRequest, match="can't be deleted"):
        await bot.delete_messages(group.id, [new["message_id"], old["message_id"]])
    group.demote(world.bot)
    with pytest.raises(BadRequest, match="can't be deleted"):
        await bot.delete_message(group.id, new["message_id"])
    group.promote(world.bot)
    await bot.delete_messages(group.id, [new["message_id"], 999])
    assert group.has(old) and not group.has(new)
    with pytest.raises(BadRequest, match="not found"):
        await bot.delete_message(group.id, new["message_id"])


@pytest.mark.parametrize(
    ("seconds", "later"), [(29, "kicked"), (30, "left"), (366 * DAY + 1, "kicked")]
)
async def test_bans_expire_unless_too_short_or_long(clock, bot, group, user, seconds, later):
    await bot.ban_chat_member(group.id, user["id"], until_date=clock.now + seconds)
    with pytest.raises(ValueError, match="banned"):
        group.post(user, "hello")
    clock.now += 400 * DAY
    assert group.status(user) == later


async def test_protected_targets_and_missing_rights(world, bot, group, owner, user):
    group.promote(user)
    for target, error in [(owner, "chat owner"), (user, "administrator"), (world.bot, "self")]:
        with pytest.raises(BadRequest, match=error):
            await bot.ban_chat_member(group.id, target["id"])
    group.demote(user)
    group.promote(world.bot, {"can_delete_messages"})
    with pytest.raises(BadRequest, match="enough rights"):
        await bot.ban_chat_member(group.id, user["id"])


async def test_muting_lifting_and_careless_unbanning(bot, group, user):
    group.join(user)
    await bot.restrict_chat_member(group.id, user["id"], ChatPermissions.no_permissions())
    with pytest.raises(ValueError, match="muted"):
        group.post(user, "hello")
    await bot.restrict_chat_member(group.id, user["id"], ChatPermissions.all_permissions())
    await bot.unban_chat_member(group.id, user["id"], only_if_banned=True)
    assert group.status(user) == "member"
    await bot.unban_chat_member(group.id, user["id"])
    assert group.status(user) == "left"


async def test_channels_are_banned_as_senders(world, bot, group):
    channel = world.channel("Deals")
    assert group.post(channel, "buy")["from"]["id"] == 136817688
    await bot.ban_chat_sender_chat(group.id, channel["id"])
    assert group.status(channel) == "kicked"
    await bot.unban_chat_sender_chat(group.id, channel["id"])
    group.post(channel, "back")


async def test_a_basic_group_is_limited_until_upgraded(world, bot, owner, user):
    basic = world.group("Small", owner, kind="group")
    with pytest.raises(BadRequest, match="only for supergroups"):
        await bot.restrict_chat_member(basic.id, user["id"], ChatPermissions())
    upgraded = basic.upgrade()
    with pytest.raises(ChatMigrated) as error:
        await bot.send_message(basic.id, "hello")
    assert error.value.new_chat_id == upgraded.id
    assert await bot.restrict_chat_member(upgraded.id, user["id"], ChatPermissions())


async def test_a_removed_bot_is_deaf_and_mute(world, bot, group, user):
    group.remove_bot()
    group.post(user, "unseen")
    assert all(update.my_chat_member for update in await bot.get_updates())
    with pytest.raises(Forbidden, match="kicked from the supergroup"):
        await bot.send_message(group.id, "hello")
