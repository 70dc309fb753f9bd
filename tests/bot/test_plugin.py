import asyncio
import logging
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from telegram import InlineKeyboardButton, InlineKeyboardMarkup
from telegram.ext import Application, MessageHandler

import chatsieve
from chatsieve.telegram.transport import BotApi
from chatsieve_model import InputError
from tests.examples import ADVERT, DOUBTFUL, QUESTION, UNSEEN_ADVERT
from tests.scene import start_command
from tests.simulator.faults import LocalRequest, Telegram
from tests.simulator.server import serve


async def test_the_host_sees_everything_but_deleted_spam(host):
    seen = []

    async def note(update, _):
        seen.append(update.effective_message.text)

    host.application.add_handler(MessageHandler(None, note, block=True), -1)
    spam = host.group.post(host.telegram.user("Spammer"), ADVERT)
    host.group.post(host.member, QUESTION)
    host.group.post(host.admin, ADVERT)
    host.telegram.private(host.member).post(host.member, ADVERT)
    await host.settle()
    assert not host.group.has(spam)
    assert seen == [QUESTION, ADVERT, ADVERT]


async def test_an_edit_is_scored(host):
    message = host.group.post(host.member, QUESTION)
    host.group.edit(message, ADVERT)
    await host.settle()
    assert not host.group.has(message)


async def test_unsure_is_flagged_and_stays(host):
    message = host.group.post(host.member, DOUBTFUL)
    await host.settle()
    assert host.group.has(message)
    assert len(host.group.from_bot) == 1


@pytest.mark.parametrize("anonymous", [False, True])
async def test_spam_teaches_this_group_alone(host, anonymous):
    other = host.telegram.group("Other", host.telegram.user("Stranger"))
    missed = host.group.post(host.member, UNSEEN_ADVERT)
    command = host.group.post(
        host.group.info if anonymous else host.admin, "/spam", reply_to=missed
    )
    again = host.group.post(host.telegram.user("Spammer"), UNSEEN_ADVERT)
    elsewhere = other.post(host.telegram.user("Spammer"), UNSEEN_ADVERT)
    await host.settle()
    assert not any(map(host.group.has, (missed, command, again)))
    assert other.has(elsewhere)


async def test_ham_teaches_the_opposite(host):
    host.group.post(host.admin, "/ham", reply_to=host.group.post(host.admin, ADVERT))
    again = host.group.post(host.member, ADVERT)
    await host.settle()
    assert host.group.has(again)


async def test_only_this_groups_admins_teach(host):
    stranger = host.telegram.user("Stranger")
    host.telegram.group("Other", stranger)
    message = host.group.post(host.member, QUESTION)
    for sender in (stranger, host.telegram.channel("Channel")):
        host.group.post(sender, "/spam", reply_to=message)
    host.group.post(host.admin, "/spam@another_bot", reply_to=message)
    again = host.group.post(host.member, QUESTION)
    await host.settle()
    assert host.group.has(message)
    assert host.group.has(again)


async def test_undo_is_in_reach_with_no_other_command_on(host):
    host.group.post(host.member, ADVERT)
    await host.settle()
    (notice,) = host.group.from_bot
    private = host.telegram.private(host.admin)
    private.post(host.admin, "/settings")
    await host.settle()
    assert not private.from_bot
    private.post(host.admin, start_command(notice))
    await host.settle()
    host.telegram.press(host.admin, private.from_bot[-1], "Not spam")
    await host.settle()
    assert ADVERT in host.group.from_bot[-1]["text"]
    assert not host.telegram.calls_to("setMyCommands")


@pytest.mark.parametrize("host", [{"commands": ["stats"]}, {"commands": "all"}], indirect=True)
async def test_other_commands_are_opt_in(host):
    host.group.post(host.admin, "/stats")
    await host.settle()
    private = host.telegram.private(host.admin)
    private.post(host.admin, start_command(host.group.from_bot[0]))  # /start is the host's.
    await host.settle()
    assert "Spam stopped" in private.from_bot[0]["text"]


@pytest.mark.parametrize("commands", [["sats"], "stats"])
def test_an_unknown_command_is_refused(commands):
    with pytest.raises(InputError, match="commands must be"):
        chatsieve.attach(None, commands=commands)


async def test_an_update_delivered_twice_counts_once(host):
    host.group.post(host.member, ADVERT)
    (update,) = [each for each in await host.application.bot.get_updates() if each.message]
    await host.application.process_update(update)
    await host.settle()
    assert len(host.telegram.calls_to("deleteMessage")) == 1
    assert host.group.status(host.member) == "member"


async def test_two_bots_on_one_database_each_make_their_own_calls(host, another_host):
    elsewhere = Telegram()
    elsewhere.bot = elsewhere.user("Second", is_bot=True, username="second_bot")
    elsewhere.token = f"{elsewhere.bot['id']}:second"
    second = another_host(elsewhere)
    host.telegram.fail("deleteMessage", 429, "Too Many Requests", retry_after=1)
    first_spam = host.group.post(host.member, ADVERT)
    async with second.application:
        await host.settle()
        host.telegram.latency = 0.1
        await asyncio.sleep(0.9)
        for _ in range(8):
            spam = second.group.post(elsewhere.user("Spammer"), ADVERT)
            await second.settle()
            await asyncio.sleep(0.05)
        await asyncio.to_thread(host.telegram.wait_until, lambda: host.group.from_bot)
    assert not (host.group.has(first_spam) or second.group.has(spam))
    assert [call for call in elsewhere.calls if call.status != 200] == []


async def test_two_applications_of_one_bot_send_a_message_once(host, another_host):
    twin = another_host(host.telegram)
    host.group.post(host.member, ADVERT)
    host.group.post(host.member, QUESTION)
    *_, spam, ham = await host.application.bot.get_updates()
    async with twin.application:
        host.telegram.latency = 0.1
        await host.application.process_update(spam)
        await twin.application.process_update(ham)
        await host.settle()
    assert len(host.group.from_bot) == 1


async def test_a_locked_database_neither_freezes_the_host_nor_loses_the_update(host, db_path):
    spam = host.group.post(host.member, ADVERT)
    with closing(sqlite3.connect(db_path)) as other:
        other.execute("BEGIN IMMEDIATE")
        # Only a loop that keeps running ever lets go of the lock.
        asyncio.get_running_loop().call_later(0.3, other.rollback)
        await host.settle()
    assert not host.group.has(spam)


async def test_the_token_stays_out_of_the_hosts_log(trained, caplog):
    telegram = Telegram()
    telegram.files.contents["picture"] = b"pixels"
    caplog.set_level(logging.DEBUG)
    with serve(telegram) as url:
        builder = Application.builder().token(telegram.token).updater(None)
        application = builder.base_url(f"{url}/bot").base_file_url(f"{url}/file/bot").build()
        chatsieve.attach(application, db=trained, starter=False)
        async with application:
            assert await BotApi(application.bot).download("picture", 100) == b"pixels"
            await application.bot.set_webhook(f"https://bot.example/{telegram.token}")
    assert telegram.token.partition(":")[2] not in caplog.text
    for line in ("<token>/getMe", "<token>/files/picture", "bot.example/<token>"):
        assert line in caplog.text


def test_a_host_that_builds_its_bot_and_is_refused_prints_no_token(trained):
    token = "4242:a-mistyped-token-that-opens-nothing"
    with serve(Telegram()) as url:
        script = f"""
import logging, os, chatsieve
from telegram.ext import Application
logging.basicConfig(level=logging.DEBUG)
application = Application.builder().token(os.environ["TOKEN"]).base_url("{url}/bot").build()
chatsieve.attach(application, db={str(trained)!r}, starter=False)
application.run_polling()
"""
        environment = os.environ | {"TOKEN": token}
        host = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    said = host.stderr.decode()
    assert "Set Bot API URL" in said and "was rejected" in said.splitlines()[-1]
    assert token.partition(":")[2] not in said


async def test_an_error_page_that_names_the_token_is_logged_without_it(host, caplog, monkeypatch):
    caplog.set_level(logging.WARNING, "telegram.request")  # `chatsieve run` silences it.
    answer = LocalRequest.do_request

    async def fail_once(request, url, *arguments, **options):
        if not url.endswith("/deleteMessage"):
            return await answer(request, url, *arguments, **options)
        monkeypatch.setattr(LocalRequest, "do_request", answer)
        return 502, f"<html>Cannot reach {url}</html>".encode()

    monkeypatch.setattr(LocalRequest, "do_request", fail_once)
    host.group.post(host.member, ADVERT)
    await host.settle()
    assert host.telegram.token.partition(":")[2] not in caplog.text
    loggers = {each.name.split(".")[0] for each in caplog.records if "<token>" in each.message}
    assert loggers == {"chatsieve", "telegram"}


def test_the_rest_of_the_hosts_logging_is_left_alone(another_host, caplog):
    root, httpx = logging.getLogger(), logging.getLogger("httpx")
    caplog.set_level(logging.INFO)
    before = (root.level, list(root.handlers), httpx.level)
    another_host(Telegram())
    assert (root.level, root.handlers, httpx.level) == before
    arguments = ("https://me@weather.example/123:forecast-for-the-coming-week", 200)
    httpx.info("HTTP Request: GET %s %d", *arguments)
    assert caplog.records[-1].args == arguments


@pytest.mark.parametrize("host", [{"arbitrary_callback_data": True}], indirect=True)
async def test_a_host_may_keep_any_object_in_its_buttons(host):
    buttons = InlineKeyboardMarkup([[InlineKeyboardButton("Vote", callback_data=object())]])
    await host.application.bot.send_message(
        host.group.id, "A vote", reply_markup=buttons, parse_mode=None
    )
    spam = host.group.post(host.member, ADVERT, reply_to=host.group.from_bot[0])
    await host.settle()
    assert not host.group.has(spam)
    private = host.telegram.private(host.admin)
    private.post(host.admin, start_command(host.group.from_bot[-1]))
    await host.settle()
    host.telegram.press(host.admin, private.from_bot[-1], "Not spam")
    await host.settle()
    assert ADVERT in host.group.from_bot[-1]["text"]
