from pathlib import Path

import pytest

from chatsieve.runtime.wiring import open_core
from tests.command_line import cli, verdict
from tests.examples import ADVERT, QUESTION, query, stored_counts
from tests.scene import Scene, train


def corrupt(path):
    data = bytearray(path.read_bytes())
    data[-20_000:] = b"\xa5" * 20_000
    path.write_bytes(data)


def from_a_newer_release(path):
    query(path, "INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('chatsieve', 'x')")


SPOILERS = [
    (corrupt, "is damaged"),
    (lambda path: path.write_bytes(path.read_bytes()[:10_000]), "is damaged"),
    (lambda path: path.write_text("hello " * 100), "not a database"),
    (from_a_newer_release, "newer release"),
]


@pytest.mark.parametrize(("spoil", "cause"), SPOILERS)
def test_a_bad_database_is_refused_untouched_and_a_backup_mends_it(trained, db_path, spoil, cause):
    assert cli("backup", "good.db").exit_code == 0
    spoil(db_path)
    before = db_path.read_bytes()
    for command in (["check", "hi"], ["retrain"], ["backup"], ["forget", "--user", 1]):
        result = cli(*command)
        assert (result.exit_code, cause in result.stderr) == (1, True)
    assert db_path.read_bytes() == before
    assert cli("restore", "good.db").exit_code == 0
    assert verdict(ADVERT) == "spam"
    (aside,) = Path().glob("*before-restore*.db")
    assert aside.read_bytes() == before
    assert {path.stat().st_mode & 0o777 for path in (db_path, Path("good.db"))} == {0o600}


@pytest.mark.parametrize(("spoil", "cause"), [*SPOILERS, (lambda p: p.write_text(""), "is empty")])
def test_a_bad_backup_is_not_restored(trained, db_path, spoil, cause):
    cli("backup", "copy.db")
    spoil(Path("copy.db"))
    before = db_path.read_bytes()
    assert cause in cli("restore", "copy.db").stderr
    assert db_path.read_bytes() == before


def test_restore_waits_for_the_bot_to_stop(trained, db_path):
    cli("backup", "copy.db")
    core = open_core(db_path, starter=False)
    assert "Stop the bot" in cli("restore", "copy.db").stderr
    core.db.close()
    assert "itself" in cli("restore", db_path).stderr
    assert cli("restore", "copy.db", "--db", "new/place.db").exit_code == 0
    assert stored_counts("new/place.db") == stored_counts(db_path)


def test_a_backup_overwrites_nothing_and_creates_no_database(trained, db_path):
    Path("folder").mkdir()
    cli("backup", "folder")
    cli("backup", "folder")
    assert len(list(Path("folder").iterdir())) == 2
    assert "exists already" in cli("backup", db_path).stderr
    assert "No such file" in cli("backup", "missing/copy.db").stderr
    assert "there is no database" in cli("backup", "--db", "typo.db").stderr
    assert not Path("typo.db").exists()


async def test_a_restored_backup_owes_no_old_calls(scene):
    scene.telegram.fail("banChatMember", 429, "Too Many Requests", retry_after=999)
    await scene.command("/ban", await scene.say(scene.member, "hello"))
    assert "no folder" in cli("backup", "missing/").stderr
    cli("backup", "copy.db")
    cli("restore", "copy.db", "--db", "new.db")
    assert query("copy.db", "SELECT * FROM tasks") != query("new.db", "SELECT * FROM tasks") == []


@pytest.mark.parametrize("afresh", [False, True])
async def test_an_old_card_never_acts_on_a_later_incident(trained, afresh):
    async with Scene(trained) as before:
        await before.say(before.member, "hello")
        cli("backup", "copy.db")
        await before.say(before.user(), ADVERT)
        (card,) = before.cards
    database = train(Path("new.db")) if afresh else trained
    assert cli("restore", "copy.db").exit_code == 0
    async with Scene(database, before.telegram) as after:
        innocent = await after.say(before.member, QUESTION, chat=before.group)
        await after.command("/why", innocent, by=before.admin)
        assert "too old" in await after.press(card, "Ban", before.admin)
        await after.command("/ban", card, by=before.admin)
        assert before.group.status(before.member) == "member"


async def test_an_old_list_of_phrases_never_removes_a_later_rule(trained):
    async with Scene(trained) as before:
        await before.say(before.member, "hello")
        cli("backup", "copy.db")
        await before.command("/block lucky draw")
        old_list = await before.open_bot(before.admin, "/block")
    assert cli("restore", "copy.db").exit_code == 0
    async with Scene(trained, before.telegram) as after:
        await after.say(before.admin, "/block tulip bulbs", chat=before.group)
        label = old_list["reply_markup"]["inline_keyboard"][0][0]["text"]
        assert "lucky draw" in label
        await after.press(old_list, label, before.admin)
        advert = await after.say(after.user(), "tulip bulbs here", chat=before.group)
        assert not before.group.has(advert)
