"""Every released format opens whole, and what format 1 stored still works."""

import shutil
from pathlib import Path

import pytest
import sqlite_utils

from chatsieve.incidents import undoing
from chatsieve.runtime import wiring
from chatsieve.runtime.wiring import open_core
from chatsieve.store import history
from chatsieve.store.migrations import MIGRATIONS
from chatsieve.store.migrations.released import create_tables
from chatsieve.store.tables import Table
from chatsieve_model import Classifier, DatabaseError
from chatsieve_model.store import schema as model_schema
from chatsieve_model.store.database import Database
from tests.command_line import cli
from tests.examples import ADVERT, DOUBTFUL, HAM, QUESTION, UNSEEN_ADVERT, query
from tests.formats.make import REPORTED
from tests.formats.world import FORMATS, card_with, person, reopened
from tests.scene import photo, words

# What must read the same after an upgrade. Rows that were converted are tested by using them.
MEANINGS = [
    "SELECT label, source, author, sender, time, extra, text FROM labels ORDER BY id",
    "SELECT chat, title, enforce, strictness, sanction, learn, log_chat FROM groups",
    "SELECT chat, id, name, credits, trust, sanction FROM members"
    " WHERE credits OR trust NOT NULL OR sanction != 'none'",
    "SELECT chat, text, kind FROM rules ORDER BY id",
    "SELECT id, chat, sender, action, label, remove, sanction, ruled_by FROM incidents",
    "SELECT id, message FROM incidents WHERE message != -1",
    "SELECT chat, message, incident FROM cards ORDER BY chat, message",
    "SELECT chat, id, sender, waiting FROM messages",
    "SELECT id, chat, admin, kind FROM history",
    "SELECT id, chat, incident FROM tasks WHERE due > 1",  # An upgrade may add a notice.
    *(f"SELECT * FROM {table}" for table in ("traffic", "sayings")),
]


@pytest.fixture
async def upgraded(db_path):
    async with reopened(FORMATS[0], db_path, pause=5_000) as scene:
        yield scene


@pytest.mark.parametrize("released", FORMATS, ids=lambda path: path.stem)
def test_nothing_is_lost(released, db_path):
    shutil.copy(released, "old.db")
    open_core(shutil.copy(released, db_path), starter=False).db.close()
    assert query(db_path, "PRAGMA integrity_check") == [("ok",)]
    for meaning in MEANINGS:
        assert query(db_path, meaning) == query("old.db", meaning) != [], meaning


async def test_queued_work_is_done(upgraded):
    busy, said = upgraded.named["Busy"], " ".join(map(words, upgraded.named["Busy"].from_bot))
    assert ("Wronged wrote" in said, "could not delete" in said) == (True, True)
    assert busy.status(person(upgraded, "Owed")) == "kicked"
    assert HAM[8] not in map(words, busy.messages.values())
    assert "review" in words(upgraded.named["Quiet"].from_bot[0])
    # It was read before the counts were rebuilt.
    assert ADVERT in map(words, upgraded.named["Slow"].messages.values())
    assert "Flagged in Slow" in words(card_with(upgraded, "Unread"))
    assert "Not spam, decided by Admin" in words(card_with(upgraded, "Wronged"))
    assert all(card_with(upgraded, name) for name in ("Unannounced", "Asked"))
    slow = upgraded.named["Slow"]
    assert not slow.has(await upgraded.say(upgraded.user(), ADVERT, chat=slow))


async def test_history_tells_of_old_sharing(upgraded):
    entry = history.get(upgraded.core.db, 1)
    assert undoing.story(upgraded.core, entry).text.startswith("Began to share lessons with")


async def test_old_cards_still_work(upgraded):
    await upgraded.press(card_with(upgraded, "Painter"), "Not spam")
    assert upgraded.group.from_bot[-1]["photo"] == photo()
    await upgraded.press(card_with(upgraded, "looks like an advert"), "Spam")
    assert upgraded.labels()[-1] == ("spam", ADVERT)
    await upgraded.command("/ham", card_with(upgraded, REPORTED))
    assert "Reported by Member" in words(card_with(upgraded, REPORTED))
    assert "the sender's name" in words(card_with(upgraded, DOUBTFUL))


async def test_old_actions_can_be_undone(upgraded):
    for _ in range(2):
        await upgraded.command("/undo")
    assert {upgraded.group.status(person(upgraded, name)) for name in ("Member", "Booster")} == {
        "left"
    }
    assert upgraded.rows("SELECT trust FROM members WHERE name = 'Member'") == [("earned",)]
    assert len(upgraded.labels("automatic")) == 2
    assert upgraded.group.has(await upgraded.say(upgraded.user(), UNSEEN_ADVERT))
    for _ in range(6):
        await upgraded.command("/undo")
    assert upgraded.rows("SELECT text FROM rules") == [("lottery",)]
    assert upgraded.rows("SELECT DISTINCT strictness FROM groups") == [("normal",)]


async def test_old_messages_rules_and_imports_still_count(upgraded):
    await upgraded.command("/ban", await upgraded.say(person(upgraded, "Chatty"), "hello"))
    assert QUESTION not in map(words, upgraded.group.messages.values())
    assert not upgraded.group.has(await upgraded.say(upgraded.user(), "The lottery is on"))
    cli("imports", "--undo", 2)
    assert upgraded.group.has(await upgraded.say(upgraded.user(), "The lottery is on"))
    assert upgraded.rows("SELECT trust FROM members WHERE id = 77") == [(None,)]


def test_a_released_migration_is_never_edited(db_path):
    schema = (
        "SELECT name, sql FROM sqlite_master WHERE tbl_name NOT LIKE '%migrations' ORDER BY name"
    )
    with Database(db_path) as db:
        model_schema.create_tables(db)
        create_tables(db)
    assert query(db_path, schema) == query(shutil.copy(FORMATS[0], "old.db"), schema)


def test_every_table_is_in_the_list(db_path):
    Classifier("model.db", starter=False).close()
    open_core(db_path, starter=False).db.close()
    names = "SELECT name FROM sqlite_master WHERE type = 'table'"
    ours = set(query(db_path, names)) - set(query("model.db", names))
    assert ours == {(table.name,) for table in wiring.ROWS if isinstance(table, Table)}


def later_release(db_path):
    """The migrations that a copy of the newest released file has had, to add one to."""
    shutil.copy(FORMATS[-1], db_path)
    later = sqlite_utils.Migrations(MIGRATIONS.name)
    applied = "SELECT name FROM _sqlite_migrations WHERE migration_set = 'chatsieve'"
    for (name,) in query(db_path, applied):
        later(name=name)(lambda db: None)
    return later


@pytest.mark.parametrize(("parent", "child"), [("labels", "fingerprints"), ("incidents", "cards")])
def test_rebuilding_a_table_keeps_its_children_and_orphans_are_refused(db_path, parent, child):
    later = later_release(db_path)
    children = query(db_path, f"SELECT * FROM {child}")
    ((definition,),) = query(db_path, f"SELECT sql FROM sqlite_master WHERE name = '{parent}'")

    @later()
    def rebuild(db):
        db.execute(definition.replace(parent, "rebuilt", 1))
        db.execute(f"INSERT INTO rebuilt SELECT * FROM {parent}")
        db.execute(f"DROP TABLE {parent}")
        db.execute(f"ALTER TABLE rebuilt RENAME TO {parent}")

    with Database(db_path) as db:
        db.migrate(later)
        assert query(db_path, f"SELECT * FROM {child}") == children != []
        later(name="orphan")(lambda db: db.execute(f"DELETE FROM {parent}"))
        with pytest.raises(DatabaseError, match="stray rows"):
            db.migrate(later)
    assert query(db_path, f"SELECT * FROM {parent}")


def test_a_migration_backs_up_first_and_a_failed_one_changes_nothing(db_path):
    later = later_release(db_path)
    failures = [ValueError]

    @later()
    def drop_the_rules(db):
        db.execute("DELETE FROM rules")
        if failures:
            raise failures.pop()

    rules = query(db_path, "SELECT * FROM rules")
    with Database(db_path) as db:
        with pytest.raises(ValueError):
            db.migrate(later)
        assert query(db_path, "SELECT * FROM rules") == rules
        db.migrate(later)
    (backup,) = Path().glob("*before-upgrade*.db")
    assert query(backup, "SELECT * FROM rules") == rules != query(db_path, "SELECT * FROM rules")


async def test_old_groups_hold_nothing_until_their_admins_choose_to(upgraded):
    assert upgraded.group.has(await upgraded.say(await upgraded.newcomer(), "t.me/+AbCdEfGh"))
    await upgraded.choose("When in doubt")
    assert not upgraded.group.has(await upgraded.say(await upgraded.newcomer(), "t.me/+AbCdEfGh"))


async def test_a_copy_is_freed_when_its_label_is_taken_back(db_path):
    """The file has no copy, so Painter's deletion is rewritten as format 1 stored one."""
    post = "$.parts[0][0]"
    as_a_copy = f"""UPDATE incidents SET reason = 'copy', details = json_set(details,
        '{post}[5]', '{UNSEEN_ADVERT}', '{post}[6]', json('[]'), '{post}[10]', json('{{}}')
    ) WHERE id = 2"""
    async with reopened(FORMATS[0], db_path, 5_000, as_a_copy) as scene:
        await scene.command("/undo")
        assert not scene.reposts("Painter")
        await scene.command("/undo")
        (repost,) = scene.reposts("Painter")
        assert UNSEEN_ADVERT in words(repost)
        assert "took back the label" in words(card_with(scene, "Painter"))
