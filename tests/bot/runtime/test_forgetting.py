import random
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

from chatsieve.runtime import forgetting, wiping
from chatsieve.runtime.wiring import open_core
from chatsieve_model.records import Example, Message
from tests.command_line import cli
from tests.examples import ADVERT, HAM, UNSEEN_ADVERT, stored_counts
from tests.scene import DAY

PRIVATE = "My neighbour Quixotic keeps zebrafish in the attic"


def on_disk():
    return b"".join(path.read_bytes() for path in Path().glob("chatsieve.db*")).lower()


async def test_forgetting_a_user_erases_and_unlearns_while_the_bot_runs(scene, db_path):
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    before, person = stored_counts(db_path), scene.user("Xanthippe")
    await scene.command("/trust", await scene.say(person, PRIVATE))
    await scene.say(person, f"{PRIVATE} again")
    await scene.command("/report", await scene.say(scene.member, "hello there"), by=person)
    await scene.wait(DAY + 400)
    await scene.command("/ham", await scene.say(person, f"{ADVERT} zebrafish"))
    assert b"zebrafish" in on_disk()

    assert cli("forget", "--user", person["id"]).exit_code == 0
    assert [word for word in (b"zebrafish", b"xanthippe") if word in on_disk()] == []
    assert str(person["id"]) not in "".join(scene.core.db.conn.iterdump())
    assert stored_counts(db_path) == before
    assert not scene.group.has(await scene.say(scene.user(), ADVERT))


async def test_an_admins_labels_stay_unsigned(scene):
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    cli("forget", "--user", scene.admin["id"])
    assert scene.rows("SELECT author FROM labels WHERE source = 'admin'") == [(None,)]
    assert scene.group.has(await scene.say(scene.admin, ADVERT))


async def test_forgetting_a_group_leaves_the_others(scene, db_path):
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    before, other = stored_counts(db_path), scene.telegram.group("Aquarists", scene.admin)
    await scene.command("/spam", await scene.say(scene.user(), PRIVATE, chat=other))
    await scene.say(scene.admin, "/block guppies", chat=other)
    other.remove_bot()
    await scene.wait(400)
    assert "Erased 1 label," in cli("forget", "--chat", other.id).stdout
    assert [word for word in (b"zebrafish", b"guppies", b"aquarists") if word in on_disk()] == []
    assert stored_counts(db_path) == before


async def test_a_group_is_unlearnt_in_steps(scene, monkeypatch):
    for text in HAM[:5]:
        scene.core.engine.learn(scene.group.id, Example(Message(text), "ham"))
    left = []

    def look(_):
        assert not scene.core.db.conn.in_transaction
        left.append(len(scene.core.engine.latest(scene.group.id, None, 2**62, 10)))

    monkeypatch.setattr(forgetting, "LABELS_PER_STEP", 2)
    monkeypatch.setattr(forgetting, "time", SimpleNamespace(monotonic=time.monotonic, sleep=look))
    assert forgetting.forget_chat(scene.core, scene.group.id).labels == 5
    assert left[-3:] == [3, 1, 0]


async def test_stored_text_expires_but_an_admins_label_does_not(scene):
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    await scene.say(scene.user(), ADVERT)
    await scene.say(scene.member, PRIVATE)
    await scene.wait(3 * DAY)
    assert "zebrafish" not in "".join(scene.core.db.conn.iterdump())
    await scene.wait(60 * DAY)
    assert scene.rows("SELECT * FROM incidents") == []
    assert scene.labels() == [("spam", UNSEEN_ADVERT)]


async def test_a_forgotten_groups_admins_are_still_left_alone(scene):
    await scene.say(scene.user(), ADVERT)
    assert "use --chat" in cli("forget", "--user", scene.group.id).stderr
    cli("forget", "--chat", scene.group.id)
    assert scene.rows("SELECT * FROM groups") == []
    assert scene.group.has(await scene.say(scene.admin, ADVERT))


async def test_an_update_that_was_set_aside_expires(scene):
    scene.telegram.push({"message": {"chat": scene.group.info, "text": [PRIVATE]}})
    await scene.settle()
    assert scene.core.events.pop("set_aside")
    scene.rows("UPDATE inbox SET time = ?", scene.clock.now)
    await scene.wait(2 * DAY)
    assert "zebrafish" not in "".join(scene.core.db.conn.iterdump())


def crowd(db_path):
    """Rows of every length come and go in no order, so SQLite moves them between pages."""
    core, rng = open_core(db_path, starter=False), random.Random(0)
    with closing(core.db), core.db.writing():
        for _ in range(12_000):
            person, subject = rng.randint(1, 3), f"file:{rng.randrange(6_000)}"
            text = f"secret{person} " * rng.choice([1, 5, 20, 60, 90, 700])
            value = f'{{"person": {person}, "text": "{text}"}}'
            row = (-1, subject, "pictures", value, 2e9)
            core.db.conn.execute("REPLACE INTO evidence VALUES (?, ?, ?, ?, ?)", row)


def test_no_copy_stays_in_the_unused_part_of_a_page(db_path, monkeypatch):
    crowd(db_path)
    with monkeypatch.context() as patch:
        patch.setattr(wiping, "wipe", lambda path, vacuum: None)
        cli("forget", "--user", 1)
    assert b"secret1" in on_disk()
    with closing(sqlite3.connect(db_path)) as db:
        rows = db.execute("SELECT * FROM evidence").fetchall()
        assert cli("forget", "--user", 1).exit_code == 0
        assert b"secret1" not in on_disk()
        assert db.execute("SELECT * FROM evidence").fetchall() == rows
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_vacuum_also_shrinks_the_file(db_path):
    crowd(db_path)
    before = db_path.stat().st_size
    assert cli("forget", "--user", 1, "--vacuum").exit_code == 0
    assert b"secret1" not in on_disk()
    assert db_path.stat().st_size < before * 0.8


def test_a_bot_writes_between_the_steps_and_brings_no_trace_back(db_path, monkeypatch):
    crowd(db_path)
    monkeypatch.setattr(wiping, "PAGES_PER_STEP", 400)
    with closing(sqlite3.connect(db_path, timeout=0, isolation_level=None)) as bot:
        bot.executescript("PRAGMA secure_delete = ON; PRAGMA cache_size = -100000")
        steps = []

        def write(_):
            steps.append(bot.execute("UPDATE evidence SET expires = expires + 1").rowcount)

        monkeypatch.setattr(wiping, "time", SimpleNamespace(monotonic=time.monotonic, sleep=write))
        assert cli("forget", "--user", 1).exit_code == 0
        assert len(steps) > 4
        assert bot.execute("SELECT DISTINCT expires FROM evidence").fetchall() == [
            (2e9 + len(steps),)
        ]
        assert bot.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert b"secret1" not in on_disk()


def test_a_reader_that_keeps_the_log_in_use_is_not_hidden(db_path, monkeypatch):
    monkeypatch.setattr(wiping, "PATIENCE_SECONDS", 0.1)
    cli("retrain")
    with closing(sqlite3.connect(db_path, isolation_level=None)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM groups").fetchall()
        assert "try again" in cli("forget", "--chat", -1).stderr
