"""What the simulator takes Telegram to do. Each function is given a `Scratch` group."""

import time

from tests.live.scratch import EVERY_PERMISSION, fail, fits

ASSUMPTIONS = []
DAY = 86400
MUTED = {"can_send_messages": False}
NO_SUCH_MESSAGE = 10**9


def assumption(check):
    ASSUMPTIONS.append(check)
    return check


def keyboard(**button):
    return {"inline_keyboard": [[{"text": "Button", **button}]]}


@assumption
def a_wrong_token_is_unauthorized(group):
    group.refuses("getMe", "Unauthorized", 401, token=f"{group.bot}:{'x' * 35}")


@assumption
def an_unknown_method_is_not_found(group):
    group.refuses("getNothing", "Not Found", 404)


@assumption
def an_unknown_chat_is_a_bad_request(group):
    group.refuses("getChat", "chat not found", chat_id=-1)


@assumption
def an_unknown_user_is_a_bad_request(group):
    group.refuses("getChatMember", "user not found", user_id=1)


@assumption
def an_unknown_button_press_cannot_be_answered(group):
    group.refuses("answerCallbackQuery", "query is too old", callback_query_id="1")


@assumption
def an_unknown_file_cannot_be_sent(group):
    group.refuses("sendPhoto", "wrong file identifier", photo="nothing")


@assumption
def the_bot_and_its_group_are_described(group):
    group.answers("getMe", {"is_bot": True, "username": str, "can_read_all_group_messages": bool})
    group.answers("getChat", {"id": group.id, "title": str, "permissions": dict})
    group.answers("getWebhookInfo", {"url": str, "pending_update_count": int})


@assumption
def a_sent_message_comes_back_whole(group):
    bold = [{"type": "bold", "offset": 3, "length": 4}]
    parts = {"text": "🙂 bold", "entities": bold, "reply_markup": keyboard(callback_data="a")}
    envelope = {"date": int, "from": {"id": group.bot}, "chat": {"id": group.id}}
    group.answers("sendMessage", envelope | parts, **parts)


@assumption
def text_cannot_be_empty_or_blank(group):
    group.refuses("sendMessage", "message text is empty", text="")
    group.refuses("sendMessage", "message text is empty", text=" \n")


@assumption
def text_holds_4096_characters(group):
    group.post("я" * 4096)
    group.refuses("sendMessage", "message is too long", text="я" * 4097)


@assumption
def an_emoji_counts_as_two_characters(group):
    group.refuses("sendMessage", "message is too long", text="a" * 4095 + "🙂")


@assumption
def an_entity_must_end_within_the_text(group):
    bold = [{"type": "bold", "offset": 0, "length": 5}]
    group.refuses("sendMessage", "ends after the end of the text", text="four", entities=bold)


@assumption
def a_button_holds_64_bytes(group):
    group.post(reply_markup=keyboard(callback_data="я" * 32))
    overfull = keyboard(callback_data="я" * 32 + "a")
    group.refuses("sendMessage", "BUTTON_DATA_INVALID", text="a", reply_markup=overfull)


@assumption
def a_button_must_do_something(group):
    group.refuses("sendMessage", "text buttons are unallowed", text="a", reply_markup=keyboard())


@assumption
def a_reply_carries_its_parent(group):
    parent = {"message_id": group.post()}
    group.answers("sendMessage", {"reply_to_message": parent}, text="a", reply_parameters=parent)


@assumption
def a_reply_to_a_deleted_message_fails_unless_allowed(group):
    gone = {"message_id": group.deleted_message()}
    group.refuses("sendMessage", "message to be replied not found", text="a", reply_parameters=gone)
    anyway = gone | {"allow_sending_without_reply": True}
    group.answers("sendMessage", {"reply_to_message": None}, text="a", reply_parameters=anyway)


@assumption
def an_unknown_thread_is_refused(group):
    thread = NO_SUCH_MESSAGE
    group.refuses("sendMessage", "message thread not found", text="a", message_thread_id=thread)


@assumption
def an_edit_drops_the_buttons_that_it_does_not_repeat(group):
    message = group.post(reply_markup=keyboard(callback_data="a"))
    edited = {"message_id": message, "text": "new", "edit_date": int, "reply_markup": None}
    group.answers("editMessageText", edited, message_id=message, text="new")


@assumption
def buttons_can_be_edited_alone(group):
    message, buttons = group.post("kept"), keyboard(callback_data="a")
    edited = {"text": "kept", "reply_markup": buttons}
    group.answers("editMessageReplyMarkup", edited, message_id=message, reply_markup=buttons)


@assumption
def an_edit_must_change_something(group):
    message = group.post("same")
    group.refuses("editMessageText", "message is not modified", message_id=message, text="same")


@assumption
def a_text_has_no_caption_to_edit(group):
    group.refuses("editMessageCaption", "there is no caption", message_id=group.post(), caption="a")


@assumption
def a_deleted_message_cannot_be_edited_or_deleted(group):
    gone = group.deleted_message()
    group.refuses("editMessageText", "message to edit not found", message_id=gone, text="a")
    group.refuses("deleteMessage", "message to delete not found", message_id=gone)


@assumption
def a_batch_skips_missing_messages(group):
    gone, standing = group.deleted_message(), group.post()
    group.answers("deleteMessages", True, message_ids=[gone, standing])
    group.refuses("deleteMessage", "message to delete not found", message_id=standing)


@assumption
def a_batch_holds_1_to_100_ids(group):
    ids = [NO_SUCH_MESSAGE + number for number in range(101)]
    group.answers("deleteMessages", True, message_ids=ids[:100])
    group.refuses("deleteMessages", "too many message identifiers specified", message_ids=ids)
    group.refuses("deleteMessages", "message identifiers are not specified", message_ids=[])


@assumption
def the_admin_list_has_this_bot_and_no_other(group):
    admins = group.answers("getChatAdministrators", list)
    bots = [admin for admin in admins if admin["user"]["is_bot"]]
    this_bot = {"user": {"id": group.bot}, "status": "administrator", "can_delete_messages": True}
    if len(bots) != 1 or not fits(bots[0], this_bot):
        fail(f"getChatAdministrators\nexpected one bot, {this_bot}\ngot {bots}")


@assumption
def the_owner_cannot_be_banned_or_muted(group):
    owner = group.owner()
    group.refuses("banChatMember", "can't remove chat owner", user_id=owner)
    group.refuses("restrictChatMember", "can't remove chat owner", user_id=owner, permissions=MUTED)


@assumption
def the_bot_cannot_mute_itself(group):
    group.refuses("restrictChatMember", "can't restrict self", user_id=group.bot, permissions=MUTED)


@assumption
def a_careful_unban_leaves_a_member_alone(group):
    user = group.member(present=True)
    group.answers("unbanChatMember", True, user_id=user, only_if_banned=True)
    group.has(user, status="member")


@assumption
def a_mute_is_lifted_by_granting_everything(group):
    user, until = group.member(present=True), int(time.time()) + DAY
    group.answers("restrictChatMember", True, user_id=user, permissions=MUTED, until_date=until)
    group.has(user, status="restricted", is_member=True, until_date=until, **MUTED)
    group.answers("restrictChatMember", True, user_id=user, permissions=EVERY_PERMISSION)
    group.has(user, status="member")


@assumption
def a_partly_restricted_member_can_write(group):
    user, only_text = group.member(present=True), {"can_send_messages": True}
    group.answers("restrictChatMember", True, user_id=user, permissions=only_text)
    group.has(user, status="restricted", can_send_photos=False, **only_text)


# From here on the member is out of the group, and a bot cannot bring anyone back.


@assumption
def a_plain_unban_removes_a_member(group):
    user = group.member(present=True)
    group.answers("unbanChatMember", True, user_id=user)
    group.has(user, status="left")


@assumption
def an_unban_brings_nobody_back(group):
    user = group.member()
    group.answers("banChatMember", True, user_id=user)
    group.has(user, status="kicked", until_date=0)
    group.answers("unbanChatMember", True, user_id=user, only_if_banned=True)
    group.has(user, status="left")


@assumption
def a_ban_that_ends_too_soon_or_too_late_is_for_ever(group):
    user = group.member()
    for seconds, ends in ((10, False), (DAY, True), (367 * DAY, False)):
        until = int(time.time()) + seconds
        group.answers("banChatMember", True, user_id=user, until_date=until)
        group.has(user, status="kicked", until_date=until if ends else 0)


@assumption
def a_mute_replaces_a_ban(group):
    user = group.member()
    group.answers("banChatMember", True, user_id=user)
    group.answers("restrictChatMember", True, user_id=user, permissions=MUTED)
    group.has(user, status="restricted", is_member=False)
