import csv
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from chatsieve_model import Classifier
from chatsieve_model.store import bulk
from tests.command_line import cli, verdict
from tests.examples import (
    ADVERT,
    HAM,
    LABELLED,
    QUESTION,
    SPAM,
    UNSEEN_ADVERT,
    query,
    stored_counts,
    write_jsonl,
)

FORMULAS = ["=1+1 is two", "+7 900 call me", "-5 today", "@someone hi", " =SUM(A1)", "'tis so"]


def test_an_import_is_taken_back_with_what_it_replaced(trained, db_path):
    before = stored_counts(db_path)
    file = write_jsonl(Path("more.jsonl"), [("spam", HAM[0]), ("spam", ADVERT), LABELLED[0]])
    summary = "Learnt 1, already known 1, relabelled 1, skipped 0."
    assert summary in cli("train", file, "--dry-run").stdout
    assert stored_counts(db_path) == before
    *_, undo = cli("train", file).stdout.split("chatsieve ")
    assert "--undo" not in cli("train", file).stdout
    assert "2 labels  more.jsonl" in cli("imports").stdout
    assert cli(*undo.split()).exit_code == 0
    assert stored_counts(db_path) == before
    assert "there is no import" in cli(*undo.split()).stderr


def test_a_dry_run_makes_no_database(db_path):
    assert "Learnt 18" in cli("train", write_jsonl(Path("a.jsonl")), "--dry-run").stdout
    assert not db_path.exists()


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
@pytest.mark.parametrize("room", [3, 50_000])
def test_an_export_reads_back_to_identical_counts(trained, db_path, name, room, monkeypatch):
    monkeypatch.setattr(bulk, "CHARACTERS_UNDER_LOCK", room)
    with Classifier(db_path, starter=False) as classifier:
        for text in [*FORMULAS, 'two\nlines, "quoted"; 🙂', "nul\0byte"]:
            classifier.learn(text, "ham", -5)
        classifier.learn("", "spam", -5, ["file:abc"])
        classifier.learn(UNSEEN_ADVERT, "spam", -6, ["kind:photo"])
        classifier.learn(SPAM[0], "ham")
    assert cli("export", name).exit_code == 0
    assert "exists already" in cli("export", name).stderr
    assert cli("train", name, "--db", "new.db").exit_code == 0
    assert stored_counts("new.db") == stored_counts(db_path)
    with Classifier("new.db", starter=False) as classifier:
        assert classifier.classify(UNSEEN_ADVERT, -6).copy_of == "spam"
    cli("imports", "--undo", 1, "--db", "new.db")
    assert stored_counts("new.db") == query("new.db", "SELECT * FROM fingerprints") == []


def test_no_exported_cell_is_a_formula(db_path):
    cli("train", write_jsonl(Path("a.jsonl"), [("ham", text) for text in FORMULAS]))
    rows = list(csv.reader(cli("export", "--format", "csv").stdout.splitlines()))
    assert [row[1] for row in rows[1:]] == [f"'{text}" for text in FORMULAS]


@pytest.fixture
def tg_spam():
    with closing(sqlite3.connect("tg-spam.db")) as db, db:
        db.execute("CREATE TABLE samples (id INTEGER PRIMARY KEY, gid, type, origin, message)")
        db.executemany("INSERT INTO samples VALUES (NULL, 'g', ?, 'user', ?)", LABELLED)
        db.execute("CREATE TABLE dictionary (id INTEGER PRIMARY KEY, gid, type, data)")
        words = [("stop_phrase", "lucky draw"), ("stop_phrase", "=hi"), ("ignored_word", "the")]
        db.executemany("INSERT INTO dictionary VALUES (NULL, 'g', ?, ?)", words)
        db.execute("CREATE TABLE approved_users (id INTEGER PRIMARY KEY, uid TEXT, gid, name)")
        db.execute("INSERT INTO approved_users VALUES (NULL, '77', 'g', NULL)")
    return Path("tg-spam.db")


def test_train_reads_tg_spams_samples_and_leaves_its_file_alone(tg_spam):
    before = tg_spam.read_bytes()
    assert "Learnt 18" in cli("train", tg_spam).stdout
    assert verdict(ADVERT) == "spam"
    assert tg_spam.read_bytes() == before


async def test_import_brings_tg_spams_phrases_and_users_to_a_running_bot(scene, tg_spam):
    assert "--chat" in cli("import", tg_spam).stderr
    said = cli("import", tg_spam, "--chat", scene.group.id).stdout
    assert "newly trusted: 1. Phrases newly blocked: 1." in said
    assert "(1 ignored word, 1 phrase)" in said
    assert "--undo" not in cli("import", tg_spam, "--chat", scene.group.id).stdout
    assert not scene.group.has(await scene.say(scene.user(), f"{QUESTION} Lucky draw"))
    assert scene.group.has(await scene.say(scene.user(id=77), ADVERT))
    cli("imports", "--undo", said.split()[-1])
    assert scene.rows("SELECT * FROM rules") == []
    assert not scene.group.has(await scene.say(scene.user(id=77), ADVERT))
