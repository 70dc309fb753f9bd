import os
import pty
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.examples import ADVERT, QUESTION, UNSEEN_ADVERT, write_jsonl
from tests.shared_data import CORPORA, needs_corpora, rows


def test_the_bot_deletes_spam_and_keeps_its_lessons(telegram, start, tmp_path):
    assert start("train", write_jsonl(tmp_path / "labels.jsonl")).wait() == 0
    admin = telegram.user("Admin")
    group = telegram.group("Group", admin)
    bot = start()
    ham = group.post(telegram.user("Member"), QUESTION)
    missed = group.post(telegram.user("Spammer"), UNSEEN_ADVERT)
    spam = group.post(telegram.user("Spammer"), ADVERT)
    telegram.wait_until(lambda: not group.has(spam), 30)
    assert group.has(missed)
    command = group.post(admin, "/spam", reply_to=missed)
    telegram.wait_until(lambda: not group.has(missed) and not group.has(command))
    assert bot.stop() == 0

    sent_while_down = group.post(telegram.user("Spammer"), UNSEEN_ADVERT)
    start()
    telegram.wait_until(lambda: not group.has(sent_while_down), 30)
    assert group.has(ham)


@needs_corpora
def test_real_spam_is_deleted_and_real_ham_stands(telegram, start):
    assert start("train", CORPORA / "sms-en/train.jsonl").wait() == 0
    group = telegram.group("Group", telegram.user("Admin"))
    posted = {"spam": [], "ham": []}
    for row in rows(CORPORA / "sms-en/test.jsonl"):
        posted[row["label"]].append(group.post(telegram.user("Member"), row["text"]))
    taught = (row for row in rows(CORPORA / "sms-en/train.jsonl") if row["label"] == "spam")
    last = group.post(telegram.user("Spammer"), next(taught)["text"])
    start()
    telegram.wait_until(lambda: not group.has(last), 120)
    deleted = {
        label: sum(not group.has(message) for message in messages) / len(messages)
        for label, messages in posted.items()
    }
    assert deleted["spam"] > 0.75
    assert deleted["ham"] <= 0.001


def test_with_no_token_it_gives_the_botfather_steps(start):
    bot = start(CHATSIEVE_TOKEN="")
    assert bot.wait() == 1
    assert "@BotFather" in bot.output
    assert "/newbot" in bot.output


@pytest.mark.parametrize(
    ("environment", "cause"),
    [
        ({"CHATSIEVE_TOKEN": "1:wrong"}, "refused the token"),
        ({"CHATSIEVE_TOKEN": "1:wrong/../ \n?"}, "refused the token"),
    ],
)
def test_a_failed_start_gets_one_line(start, environment, cause):
    bot = start(**environment)
    assert bot.wait() == 1
    (line,) = bot.output.splitlines()
    assert cause in line
    assert "1:wrong" not in line


def test_the_demo_plays_with_no_terminal_and_no_database(start, db_path):
    demo = start("demo", CHATSIEVE_TOKEN="")
    assert demo.wait() == 0
    first, hold, wasted, miss, mistake = demo.output.split("\n— ")[1:]
    assert first.count("✗ deleted") == 1
    assert (hold.count("Newcomer taps"), "bot: Newcomer wrote: Need" in hold) == (1, True)
    assert "The admins will look" in wasted.partition("Spammer taps")[2]
    assert "Spammer wrote" not in wasted
    assert "✗ deleted: Hello! Rare tulip" in miss
    assert (mistake.count("✗ deleted: Careful"), "bot: Member wrote this" in mistake) == (1, True)
    assert mistake.splitlines()[-1].startswith("Member:")
    assert not db_path.exists()


def test_on_a_terminal_the_demo_lets_you_type():
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-m", "chatsieve", "demo"]
    with subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal) as demo:
        os.close(terminal)
        os.write(keyboard, b"my cat sat on the blue mat\n/spam\nadmin: all done\n\n")
        screen = b""
        while b"Admin\x1b[0m: all done" not in screen:
            screen += os.read(keyboard, 4096)
    os.close(keyboard)
    assert demo.returncode == 0
    assert b"deleted: my cat sat" in screen


@pytest.mark.parametrize("page", ["<html>hello</html>", '{"status": "ok"}'])
def test_a_server_that_is_not_the_bot_api_gets_one_line(start, page):
    class Site(BaseHTTPRequestHandler):
        def do_POST(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(page.encode())

    with HTTPServer(("127.0.0.1", 0), Site) as site:
        bot = start(CHATSIEVE_API_URL=f"http://127.0.0.1:{site.server_port}")
        site.handle_request()
        assert bot.wait() == 1
    assert len(bot.output.splitlines()) == 1
