import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from chatsieve.runtime.wiring import open_core
from chatsieve.wording import file_words
from chatsieve_model import Classifier
from chatsieve_model.store.database import Database
from chatsieve_model.store.schema import rank_admins_first
from tests.command_line import cli
from tests.examples import ADVERT, HAM, SPAM, query, stored_counts, write_jsonl


def write(texts, name="{}.txt"):
    paths = [Path(name.format(number)) for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, encoding="utf-8")
    return paths


@pytest.mark.parametrize("name", ["{}.txt", "spam-{}.txt"])
@pytest.mark.parametrize(
    "texts",
    [
        [f"{text}\nWrite to me today" for text in SPAM],
        [f"{text}\n\nWrite to me today" for text in SPAM[:2]],
        ["Hello friends,\nwe are hiring\nhttps://jobs.example"],
    ],
    ids=["many short files", "paragraphs", "one letter"],
)
def test_files_that_may_be_a_message_each_need_the_flag(db_path, texts, name):
    train = ("train", "--label", "spam", *write(texts, name))
    assert "--one-message-per file" in cli(*train).stderr
    assert not db_path.exists()
    cli(*train, "--one-message-per", "file", "--no-starter")
    assert query(db_path, "SELECT text FROM labels") == [(text,) for text in texts]
    lines = {line for text in texts for line in text.split("\n") if line}
    assert f"Learnt {len(lines)}," in cli(*train, "--one-message-per", "line").stdout


def test_lists_need_no_flag():
    lists = write(["\n".join(SPAM[:4]), "\n".join(SPAM[4:])])
    assert f"Learnt {len(SPAM)}," in cli("train", "--label", "spam", *lists).stdout
    names = ["ham-samples.txt", "ham-dynamic.txt", "spam-samples.txt", "spam-dynamic.txt"]
    for name in names:
        Path(name).write_text(f"{name} says:\n\n{name} again")
    result = cli("train", *names)
    assert ("Learnt 8," in result.stdout, result.stderr) == (True, "")


def test_training_again_keeps_corrections(db_path):
    cli("train", file := write_jsonl(Path("a.jsonl")))
    with Classifier(db_path) as classifier:
        classifier.learn(SPAM[0], "ham")
        classifier.unlearn(HAM[0])
    before = stored_counts(db_path)
    assert "relabelled 0, skipped 0. Kept 2 corrections" in cli("train", file).stdout
    assert stored_counts(db_path) == before
    cli("imports", "--undo", 1)
    assert "Kept 1 correction" in cli("train", file).stdout  # The label stays, the removal not.


def test_an_old_export_does_not_overrule_a_later_label(db_path):
    with Classifier(db_path) as classifier:
        classifier.learn(ADVERT, "ham")
        cli("export", "old.csv")
        classifier.unlearn(ADVERT)
        classifier.learn(ADVERT, "spam")
    assert "Kept 1 correction by" in cli("train", "old.csv").stdout


def test_an_admins_label_is_still_one_after_an_export(db_path):
    with Classifier(db_path) as classifier:
        classifier.learn(ADVERT, "ham")
    cli("export", "all.csv")
    assert "--undo" not in cli("train", "all.csv").stdout
    cli("train", "all.csv", "--db", "new.db")
    file = write_jsonl(Path("a.jsonl"), [("spam", ADVERT)])
    assert "Kept 1 correction" in cli("train", file, "--db", "new.db").stdout


def test_an_admins_label_that_a_file_replaced_counts_again_after_the_upgrade(db_path):
    cli("train", write_jsonl(Path("a.jsonl"), [("spam", ADVERT)]))
    with Database(db_path) as db:
        db.conn.execute(
            """INSERT INTO labels (id, scope, digest, label, source, time, extra, text)
            SELECT 0, scope, digest, 'ham', 'admin', time, extra, text FROM labels"""
        )
        db.conn.execute("ALTER TABLE scopes RENAME tokenizer TO recipe")  # Its name at that step
        rank_admins_first(db)
        db.conn.execute("ALTER TABLE scopes RENAME recipe TO tokenizer")
    with Classifier(db_path) as upgraded, Classifier("other.db") as other:
        other.learn(ADVERT, "ham")
        assert upgraded.classify(ADVERT).copy_of == "ham"
    assert stored_counts(db_path) == stored_counts("other.db")


def test_a_text_with_both_labels_is_named():
    rows = [("spam", "Hello"), ("ham", "Hello"), ("ham", "Bye"), ("ham", "Bye")]
    said = cli("train", write_jsonl(Path("a.jsonl"), rows)).stdout
    assert "Learnt 2, already known 1," in said
    assert "1 text has both labels, and the last one counts: “Hello”" in said


def test_a_csv_export_keeps_carriage_returns():
    texts = ["one\ntwo", "one\r\ntwo", "one\rtwo", "\rthree"]
    cli("train", write_jsonl(Path("a.jsonl"), [("ham", text) for text in texts]))
    cli("export", "out.csv")
    cli("train", "out.csv", "--db", "new.db")
    assert cli("export", "--db", "new.db").stdout == cli("export").stdout


def test_imports_are_numbered_from_one_and_no_number_returns():
    origin = dict.fromkeys(["extra", "source", "author", "sender", "time"])
    rows = [origin | {"label": "spam", "text": ADVERT, "scope": f"group:-{n}"} for n in (1, 2)]
    Path("two.json").write_text(json.dumps(rows))
    assert cli("train", "two.json").stdout.endswith("--undo 1\n")
    one = write_jsonl(Path("one.jsonl"), [("spam", ADVERT)])
    assert cli("train", one).stdout.endswith("--undo 2\n")
    assert "with 1 label." in cli("imports", "--undo", 2).stdout
    assert cli("train", one).stdout.endswith("--undo 3\n")


def test_one_of_anything_is_singular():
    message = {"id": 1, "type": "message", "date_unixtime": "1700000000", "text": HAM[0]}
    chat = {"name": "Club", "type": "private_supergroup", "id": 5}
    messages = [message | {"from": "Ann", "from_id": "user7"}]
    Path("result.json").write_text(json.dumps(chat | {"messages": messages}))
    assert "Of 1 message in" in cli("replay", "result.json").stdout
    Path("one.txt").write_text(HAM[0])
    cli("train", "one.txt", "--label", "ham")
    assert " 1 label  " in cli("imports").stdout
    assert "Wrote 1 label to" in cli("export", "out.csv").stdout
    assert file_words.skipped("service messages", 1) == "1 service message"


@pytest.mark.parametrize(
    "command", ["check hello", "imports", "train a.jsonl", "train a.jsonl --dry-run"]
)
def test_a_database_of_no_bytes_is_refused(db_path, command):
    write_jsonl(Path("a.jsonl"))
    db_path.touch()
    assert "is empty (0 bytes)" in cli(*command.split()).stderr
    assert not db_path.stat().st_size


def test_a_classifier_takes_an_empty_temporary_file(db_path):
    db_path.touch()
    Classifier(db_path, starter=False).close()
    assert cli("imports").exit_code == 0


def test_several_may_create_the_database_at_once(db_path):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: open_core(db_path, starter=False).db.close(), range(6)))
