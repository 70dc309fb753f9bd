"""What can go wrong on a server, done to the real process."""

import random
import resource
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.examples import ADVERT, HAM, QUESTION, query, stored_counts, write_jsonl
from tests.scene import DAY, choice_on, train, words


@pytest.fixture
def group(telegram, db_path):
    train(db_path)
    admin = telegram.user("Admin")
    group = telegram.group("Group", admin)
    group.admin, group.cards = admin, telegram.private(admin)
    group.cards.post(admin, "/start")
    return group


def post(group, text, **fields):
    return group.post(group.world.user("Member"), text, **fields)


def until_gone(group, *messages):
    group.world.wait_until(lambda: not any(map(group.has, messages)), 60)


def until_working(group):
    until_gone(group, post(group, ADVERT))


def test_kill_9_in_a_raid_loses_nothing(telegram, start, group, db_path):
    rng, spam, ham, taught = random.Random(0), [], [], []
    telegram.latency = 0.01
    for life in range(5):
        for number in range(60):
            spam.append(post(group, f"{ADVERT} {life} {number}"))
            ham.append(post(group, rng.choice(HAM)))
            if number % 20 == 0:
                made_up = " ".join("".join(rng.choices("bcdfgklmn", k=6)) for _ in range(6))
                taught.append(post(group, made_up))
                spam.append(group.post(group.admin, "/spam", reply_to=taught[-1]))
        polls, bot = telegram.updates.polls, start()
        telegram.wait_until(lambda before=polls: telegram.updates.polls > before, 30)
        time.sleep(rng.uniform(0, 0.3))
        bot.popen.kill()
        bot.wait()
    bot = start()
    until_gone(group, *spam, *taught)
    telegram.wait_until(lambda: all(group.status(m["from"]) == "kicked" for m in taught), 30)
    assert bot.stop() == 0
    assert all(map(group.has, ham))
    labelled = query(db_path, "SELECT text FROM labels WHERE source = 'admin'")
    assert sorted(labelled) == sorted((message["text"],) for message in taught)
    assert query(db_path, "SELECT count(*) FROM incidents WHERE strike") == [(300 + len(taught),)]
    assert len(telegram.calls_to("banChatMember")) == len(taught)
    assert not telegram.calls_to("restrictChatMember")
    assert query(db_path, "PRAGMA integrity_check") == [("ok",)]


def test_429s_5xx_and_a_time_out_only_delay_it(telegram, start, group):
    telegram.fail("getMe", 502, "Bad Gateway")
    telegram.fail("getUpdates", 429, "Too Many Requests", retry_after=1)
    telegram.fail("getUpdates", 500, "Internal Server Error")
    start()
    until_working(group)
    first, second = telegram.calls_to("getUpdates")[:2]
    assert second.time - first.time >= 1
    telegram.slow_chats[group.id] = 60
    spam = post(group, ADVERT)
    time.sleep(1)
    telegram.slow_chats.clear()
    until_gone(group, spam)


def test_a_second_poller_is_explained(telegram, start, group):
    telegram.fail("getUpdates", 409, "Conflict: terminated by other getUpdates request")
    bot = start()
    until_working(group)
    assert "Stop the other copy" in bot.output


def test_a_second_bot_on_one_database_is_refused(start, group):
    start()
    until_working(group)
    second = start()
    assert second.wait() == 1
    assert "another `chatsieve run`" in second.output


def test_rights_withdrawn_and_given_back(telegram, start, group):
    bot = start()
    until_working(group)
    group.demote(telegram.bot)
    spam = post(group, ADVERT)
    telegram.wait_until(lambda: "could not delete" in words(group.cards.from_bot[-1]), 30)
    assert group.has(spam)
    group.promote(telegram.bot)
    until_working(group)
    assert "Traceback" not in bot.output
    assert ADVERT not in bot.output


def test_kill_9_loses_no_hold_check_or_raid(telegram, start, group):
    bot, crowd = start(), [telegram.user("Guest") for _ in range(12)]
    for user in crowd:
        group.join(user)
    until_gone(group, group.post(crowd[0], QUESTION))
    (chat := telegram.private(crowd[0])).post(crowd[0], "/start")
    (question,) = telegram.wait_until(lambda: chat.from_bot[1:])  # After their removed text
    bot.popen.kill()
    bot.wait()
    telegram.press(crowd[0], question, choice_on(question))
    start()
    until_gone(group, group.post(crowd[1], HAM[0]))
    telegram.wait_until(lambda: any(QUESTION in words(each) for each in group.from_bot))


def test_a_days_backlog_is_no_flood(telegram, start, group):
    regular, yesterday = telegram.user("Regular"), telegram.now() - DAY + 60
    ham, spam = [], []
    for number in range(1_000):
        date = yesterday + 84 * number
        ham.append(group.post(regular, HAM[number % len(HAM)], date=date))
        spam += [post(group, ADVERT, date=date)] if number % 50 == 49 else []
    start()
    until_gone(group, *spam)
    assert all(map(group.has, ham))
    assert group.status(regular) == "member"


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_on_a_full_disk_nothing_is_acknowledged_and_it_recovers(telegram, start, group, db_path):
    bot = start()
    until_working(group)
    _, most = resource.getrlimit(resource.RLIMIT_FSIZE)
    full = Path(f"{db_path}-wal").stat().st_size
    resource.prlimit(bot.popen.pid, resource.RLIMIT_FSIZE, (full, most))
    spam = post(group, ADVERT)
    telegram.wait_until(lambda: "Updates are not coming in" in bot.output, 30)
    assert telegram.pending and "the disk is full" in bot.output
    resource.prlimit(bot.popen.pid, resource.RLIMIT_FSIZE, (most, most))
    until_gone(group, spam)
    telegram.wait_until(lambda: not query(db_path, "SELECT * FROM tasks"), 30)
    assert sum("Deleted" in words(card) for card in group.cards.from_bot) == 2
    assert query(db_path, "PRAGMA integrity_check") == [("ok",)]


def test_train_and_backup_while_the_bot_works(start, group, db_path, tmp_path):
    many = [("ham", f"{HAM[n % len(HAM)]} ticket{n}") for n in range(10_000)]
    many += [("spam", f"Tulip bulbs wholesale, farm prices, lot {n}") for n in range(500)]
    bot = start()
    until_working(group)
    training = start("train", write_jsonl(tmp_path / "many.jsonl", many))
    backup = start("backup", tmp_path / "copy.db")
    while training.popen.poll() is None:
        until_working(group)
        time.sleep(0.2)
    assert (training.wait(), backup.wait()) == (0, 0)
    until_gone(group, post(group, "Tulip bulbs wholesale at farm prices"))
    assert "locked" not in bot.output
    copied = stored_counts(tmp_path / "copy.db")
    assert start("retrain", "--db", tmp_path / "copy.db").wait() == 0
    assert stored_counts(tmp_path / "copy.db") == copied


def test_sigterm_does_not_wait_for_telegram_or_a_lock(telegram, start, group, db_path):
    bot = start()
    until_working(group)
    telegram.latency = 600
    post(group, ADVERT)
    telegram.wait_until(lambda: not telegram.pending)
    with closing(sqlite3.connect(db_path)) as other:
        other.execute("BEGIN IMMEDIATE")
        post(group, QUESTION)
        assert bot.stop() == 0
    assert bot.output.splitlines()[-1].endswith("Stopped")


def test_it_waits_for_telegram_at_the_start(telegram, start, group):
    telegram.fail("getMe", 502, "Bad Gateway", times=2)
    spam, bot = group.post(telegram.user("Spammer"), ADVERT), start()
    alone = start(CHATSIEVE_API_URL="http://127.0.0.1:1", CHATSIEVE_DB="other.db")
    telegram.wait_until(lambda: not group.has(spam) and alone.output.count("cannot reach") > 1, 30)
    assert (bot.stop(), alone.stop()) == (0, 0)


@pytest.mark.parametrize("place", [0.5, 0.9999], ids=["in the middle", "at the end"])
def test_a_large_file_that_is_damaged_is_still_refused(start, group, db_path, place):
    many = "WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 20000) SELECT"
    query(db_path, f"INSERT INTO counts {many} 2e15, printf('%09d%800s', i, ''), 1, 1, 1, 1 FROM n")
    with db_path.open("r+b") as file:
        file.seek(int(db_path.stat().st_size * place) // 4096 * 4096)
        file.write(b"\xff" * 4096)
    assert (bot := start()).wait() == 1
    assert "is damaged" in bot.output and "Traceback" not in bot.output
