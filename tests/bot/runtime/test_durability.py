"""Power cuts, killed upgrades, the copies that `forget` cannot erase, and an old SQLite."""

import asyncio
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from telegram.ext import Application

from chatsieve import attach
from chatsieve.runtime.intake import Webhook
from chatsieve.runtime.wiring import open_core
from chatsieve.settings import Settings
from chatsieve.store import logins
from chatsieve.web import app
from chatsieve.web.site import Site
from chatsieve_model import Classifier, DatabaseError
from tests.command_line import cli
from tests.examples import ADVERT, UNSEEN_ADVERT
from tests.stored import incident_ids

FORMAT_1 = Path(__file__).parents[2] / "formats" / "format-1.sqlite"
TOKEN = "1:a-token-that-opens-nothing"


class Disk:
    """Keeps the database as it was at the last sync, which is all that a power cut leaves."""

    def __init__(self, path, monkeypatch):
        self.path, self.syncs = path, 0
        monkeypatch.setattr(os, "fsync", self._sync)

    def _sync(self, descriptor):
        assert os.path.samestat(os.fstat(descriptor), Path(f"{self.path}-wal").stat())
        self.kept = sqlite3.connect(":memory:", check_same_thread=False)
        with closing(sqlite3.connect(self.path)) as live:
            live.backup(self.kept)
        self.syncs += 1

    def count(self, rows):
        return self.kept.execute(f"SELECT count(*) FROM {rows}").fetchone()[0] if self.syncs else 0


@pytest.fixture
def disk(db_path, monkeypatch):
    return Disk(db_path, monkeypatch)


def at_each(telegram, method, look):
    """What `look` gives at the moment of each such call."""
    seen, call = [], telegram.call

    def watched(token, name, params, *rest):
        if name == method:
            seen.append(look(params))
        return call(token, name, params, *rest)

    telegram.call = watched
    return seen


async def test_a_batch_is_synced_once_before_it_is_acknowledged(scene, disk):
    def is_safe(params):
        return not params["offset"] or disk.count(f"inbox WHERE update_id = {params['offset'] - 1}")

    await scene.settle()
    before = disk.syncs
    polls = at_each(scene.telegram, "getUpdates", is_safe)
    for number in range(20):
        scene.group.post(scene.user(), f"hello {number}")
    await scene.settle()
    await scene.settle()
    assert len(polls) > 1
    assert all(polls)
    assert disk.syncs == before + 1


async def test_a_webhooks_updates_share_their_syncs(scene, disk):
    hook = Webhook(scene.runtime.api, scene.runtime.inbox, "https://bot.example/", "token")

    async def deliver(update):
        await hook.receive(update)
        return disk.count(f"inbox WHERE update_id = {update['update_id']}")

    for number in range(20):
        scene.group.post(scene.user(), f"hello {number}")
    assert all(await asyncio.gather(*map(deliver, scene.telegram.updates.queue)))
    assert disk.syncs <= 2


async def test_under_attach_a_ruling_is_synced_before_it_shows_and_talk_is_not(host, disk):
    missed = host.group.post(host.member, UNSEEN_ADVERT)
    await host.settle()
    assert not disk.syncs
    answers = at_each(host.telegram, "deleteMessage", lambda _: disk.count("history"))
    host.group.post(host.admin, "/spam", reply_to=missed)
    await host.settle()
    assert set(answers) == {1}


async def test_the_page_and_the_api_sync_before_they_answer(scene, disk):
    await scene.say(scene.user(), ADVERT)
    scene.core.dashboard = "http://localhost"
    site = Site(scene.core, None, scene.runtime.jobs)
    transport = httpx.ASGITransport(app.build(Settings(api_key="sesame"), site, []))
    async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
        body, key = {"text": UNSEEN_ADVERT, "label": "spam"}, {"Authorization": "Bearer sesame"}
        await client.post("/api/v1/labels", json=body, headers=key)
        assert disk.count("labels WHERE source = 'admin'") == 1
        await client.post(logins.link(scene.core.db, "", logins.OPERATOR, scene.clock()))
        page = await client.get(f"/{scene.group.id}/settings")
        csrf = page.text.partition('name="csrf" value="')[2].partition('"')[0]
        await client.post(
            f"/{scene.group.id}/review",
            data={"csrf": csrf, "ruling": f"ham:{incident_ids(scene)[0]}"},
        )
        assert disk.count("incidents WHERE label = 'ham'") == 1


def test_a_command_syncs_every_commit(db_path):
    with closing(open_core(db_path, starter=False).db) as db:
        assert db.conn.execute("PRAGMA synchronous").fetchone() == (2,)


def open_and_die(path, dying_in):
    script = f"""import os, sys
from chatsieve.runtime.wiring import open_core
from chatsieve_model.store import database
database.{dying_in} = lambda *_: os._exit(9)
open_core(sys.argv[1], starter=False)"""
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9


def test_killed_upgrades_leave_one_copy(db_path):
    def copies():
        return [*Path().glob("*before-upgrade*.db"), *Path().glob(".*/copy")]

    shutil.copy(FORMAT_1, db_path)
    for dying_in in ("Migrations.apply", "fsync", "Migrations.apply"):
        open_and_die(db_path, dying_in)
        assert len(copies()) == 1
    open_core(db_path, starter=False).db.close()
    assert [copy.suffix for copy in copies()] == [".db"]


def test_an_upgrade_keeps_backups_and_the_copy_of_another_format(db_path):
    open_core(
        other := Path("chatsieve-before-upgrade-20200101-000000.db"), starter=False
    ).db.close()
    backup = shutil.copy(FORMAT_1, "chatsieve-backup-20200101-000000.db")
    open_core(shutil.copy(FORMAT_1, db_path), starter=False).db.close()
    assert other.exists()
    assert Path(backup).exists()


def plant_a_draft_and_a_note(ids):
    Path(".chatsieve-killed").mkdir()
    shutil.copy("after.db", ".chatsieve-killed/copy")
    Path("notes.txt").write_text(str(ids))


def files():
    return {path for path in Path().iterdir() if path.suffix != ".lock"}


async def test_forget_names_the_copies_that_still_hold_them(scene):
    cli("backup", "before.db")
    person, group = scene.user(), scene.telegram.group("Other", scene.admin)
    await scene.say(person, ADVERT, chat=group)
    cli("backup", "after.db")
    plant_a_draft_and_a_note([person["id"], group.id])
    before = files()
    for option, number in (("--user", person["id"]), ("--chat", group.id)):
        named = cli("forget", option, number).stdout.splitlines()[2:]
        assert [Path(line).name for line in named] == ["copy", "after.db"]
    assert "still hold" not in cli("forget", "--user", person["id"] // 10).stdout
    assert files() == before


def test_an_old_sqlite_is_refused_at_every_door(db_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setenv("CHATSIEVE_TOKEN", TOKEN)
    monkeypatch.setattr("chatsieve.logs.configure", lambda _: None)  # It would outlast the test.
    for command in (["run"], ["web"], ["demo"], ["check", "hello"], ["backup"], ["doctor"]):
        result = cli(*command)
        assert result.exit_code == 1, result.output
        assert "needs SQLite 3.35 or newer" in result.output
    host = Application.builder().token(TOKEN).build()
    for door in (lambda: Classifier(db_path), lambda: attach(host, db=db_path)):
        with pytest.raises(DatabaseError, match=r"needs SQLite 3\.35"):
            door()
    assert not db_path.exists()
