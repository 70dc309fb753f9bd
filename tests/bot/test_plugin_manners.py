"""What `attach` leaves to its host, and reads rightly in python-telegram-bot's JSON."""

from chatsieve.runtime.wiring import open_core
from chatsieve.store import groups, recipients
from tests.examples import QUESTION, UNSEEN_ADVERT


def stored(db_path, read):
    core = open_core(db_path, starter=False)
    try:
        return read(core.db)
    finally:
        core.db.close()


async def test_undo_is_always_on(host):
    host.group.post(host.admin, "/spam", reply_to=host.group.post(host.member, UNSEEN_ADVERT))
    await host.settle()
    assert host.group.status(host.member) == "kicked"
    host.group.post(host.admin, "/undo")
    await host.settle()
    assert host.group.status(host.member) == "left"


async def test_undo_with_nothing_to_undo_is_the_hosts(host, db_path):
    await host.settle()
    for user in (host.admin, host.member):
        for chat in (host.group, host.telegram.private(user)):
            command = chat.post(user, "/undo")
            await host.settle()
            assert chat.has(command)
            assert not chat.from_bot
    assert not stored(db_path, lambda db: recipients.is_reader(db, host.admin["id"]))


async def test_the_adder_sets_the_language_and_the_first_speaker_does_not(host, db_path):
    host.telegram.updates.queue.clear()
    german = host.telegram.user("German", language_code="de")
    host.group.post(german, QUESTION)
    added = host.telegram.group("Added", german)
    await host.settle()
    spoken = stored(db_path, lambda db: {at.chat: at.language for at in groups.everywhere(db)})
    assert spoken == {host.group.id: "en", added.id: "de"}


async def test_a_removed_reaction_is_no_error(host, db_path, caplog):
    message = host.group.post(host.admin, QUESTION)
    await host.settle()
    stored(db_path, lambda db: groups.update(db, host.group.id, checks="doubt"))
    change = {key: message[key] for key in ("chat", "message_id", "date")} | {"user": host.member}
    change |= {"old_reaction": [{"type": "emoji", "emoji": "❤"}], "new_reaction": []}
    host.telegram.push({"message_reaction": change})
    await host.settle()
    assert [each for each in caplog.records if each.levelname == "ERROR"] == []


async def test_a_join_request_is_the_hosts_to_answer(host):
    host.group.promote(host.telegram.bot, ["can_delete_messages", "can_invite_users"])
    host.group.ask_to_join(host.member, query_id="7")
    await host.settle()
    assert not host.telegram.calls_to("answerChatJoinRequestQuery")
