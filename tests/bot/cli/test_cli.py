import json
import subprocess
import sys
from pathlib import Path

import pytest

from chatsieve import settings
from chatsieve.cli import main
from tests.command_line import cli, verdict
from tests.examples import ADVERT, LABELLED, QUESTION, query, stored_counts, write_jsonl

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture
def labels(tmp_path):
    return write_jsonl(tmp_path / "labels.jsonl")


def test_train_then_check(labels):
    assert "Learnt 18," in cli("train", labels).stdout
    assert "already known 18" in cli("train", labels).stdout
    shown = cli("check", ADVERT).stdout
    assert shown.startswith("spam (score")
    assert "earn" in shown


def test_training_a_chat_reaches_no_other(labels):
    cli("train", labels, "--chat", "-100")
    assert verdict(ADVERT, "--chat", "-100") == "spam"
    assert verdict(ADVERT, "--chat", "-200") == verdict(ADVERT) == "ham"


def test_a_chat_id_without_its_minus_is_refused(labels):
    assert "negative" in cli("train", labels, "--chat", "100").stderr


@pytest.mark.parametrize("method", ["tuned", "multinomial", "document-frequency"])
def test_a_file_is_checked_in_order(labels, tmp_path, method):
    cli("train", labels)
    file = write_jsonl(tmp_path / "new.jsonl", [("", QUESTION), ("", ADVERT), ("", QUESTION)])
    lines = cli("check", "--file", file, "--json", "--method", method).stdout.splitlines()
    results = list(map(json.loads, lines))
    assert [result["verdict"] for result in results] == ["ham", "spam", "ham"]
    assert results[1]["score"] > 0 < results[1]["clues"][0]["weight"]


def test_escape_codes_do_not_reach_the_terminal(tmp_path):
    file = write_jsonl(tmp_path / "new.jsonl", [("", "\x1b]0;title\x07hello")])
    assert "\x1b" not in cli("check", "--file", file).stdout


def test_retrain_mends_the_counts(labels, db_path):
    cli("train", labels)
    before = stored_counts(db_path)
    query(db_path, "DELETE FROM counts")
    assert "8 spam and 10 ham" in cli("retrain").stdout
    assert stored_counts(db_path) == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"{oops", "not valid JSON"),
        (b"[" * 100_000, "nested more than"),
        (b'"text"', "expected an object"),
        (b'{"text": "a"}', 'no "label"'),
        (b'{"label": "spam"}', 'no "text"'),
        (b'{"label": "spam", "text": 5}', "must be a string"),
        (b'{"label": "junk", "text": "a"}', '"junk"'),
        (b"x" * 1_100_000, "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_gets_one_line_and_changes_nothing(labels, db_path, tmp_path, line, cause):
    cli("train", labels)
    before = db_path.read_bytes()
    bad = tmp_path / "bad.jsonl"
    bad.write_bytes(b'{"label": "ham", "text": "new"}\n' + line)
    result = cli("train", bad)
    (message,) = result.stderr.splitlines()
    assert result.exit_code == 1
    assert "bad.jsonl, line 2" in message
    assert cause in message
    assert db_path.read_bytes() == before


@pytest.mark.parametrize("name", ["missing.jsonl", "."])
def test_an_unreadable_file_is_named(name, db_path):
    result = cli("train", name)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert name in result.stderr
    assert not db_path.exists()


def test_a_file_saved_on_windows_reads_the_same(labels):
    saved = labels.read_text().replace("\n", "\r\n\r\n").replace('"spam"', '"Spam"')
    labels.write_bytes(saved.encode("utf-8-sig"))
    assert f"Learnt {len(LABELLED)}," in cli("train", labels).stdout


def test_flags_beat_the_environment_which_beats_the_env_file(monkeypatch):
    Path(".env").write_bytes("CHATSIEVE_DB=file.db\r\nOTHER=1\r\n".encode("utf-8-sig"))
    monkeypatch.setenv("CHATSIEVE_DB", "environment.db")
    assert settings.load(db="flag.db").db == Path("flag.db")
    assert settings.load().db == Path("environment.db")
    monkeypatch.delenv("CHATSIEVE_DB")
    assert settings.load().db == Path("file.db")


def test_the_default_database_is_not_in_the_current_folder(monkeypatch, tmp_path):
    monkeypatch.delenv("CHATSIEVE_DB")
    default = settings.load().db
    assert default.is_absolute()
    assert tmp_path not in default.parents


@pytest.mark.parametrize(
    "name", ["STARTER", "FLAG_BUDGET", "CHATS", "API_URL", "DASHBOARD_URL", "PORT"]
)
@pytest.mark.parametrize("value", ["123:secret", "http://secret:secret", "http://[secret"])
def test_a_bad_setting_is_named_and_not_quoted(monkeypatch, name, value):
    monkeypatch.setenv(f"CHATSIEVE_{name}", value)
    said = cli("check", "hi").stderr
    assert f"CHATSIEVE_{name}" in said and "secret" not in said


def test_the_bot_loads_no_large_library_that_it_does_not_use():
    command = [sys.executable, "-X", "importtime", "-m", "chatsieve", "run"]  # Ends with no token.
    imported = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    assert "sqlite_utils.db" in imported and "telegram._bot" in imported
    unused = ("numpy.", "pydantic", "cryptography.hazmat.bindings", "rich.console", "chardet")
    assert [name for name in unused if name in imported] == []


def test_every_command_option_and_setting_is_documented():
    manual = (ROOT / "docs/command-line.md").read_text(encoding="utf-8")
    expected = [settings.PREFIX + name.upper() for name in settings.DESCRIBED]
    for name, command in main.commands.items():
        expected.append(f"chatsieve {name}")
        expected += [flag for param in command.params for flag in param.opts if "--" in flag]
    assert [name for name in expected if name not in manual] == []


def test_a_token_given_as_an_argument_is_not_echoed():
    assert "AAsecret" not in cli("run", "123456:AAsecret_secret_secret_secret").output


def test_check_prints_nothing_for_a_file_with_a_bad_line(tmp_path, db_path):
    (tmp_path / "bad.jsonl").write_text('{"text": "a"}\n{}\n')
    result = cli("check", "--file", "bad.jsonl")
    assert (result.exit_code, result.stdout, db_path.exists()) == (1, "", False)


def test_evaluate_finds_a_wrong_label_and_touches_no_database(tmp_path, db_path):
    file = write_jsonl(tmp_path / "labels.jsonl", [*LABELLED, *LABELLED, ("ham", ADVERT)])
    report = json.loads(cli("evaluate", file, "--json").stdout)
    assert report["messages"] == {"spam": 8, "ham": 11}
    assert [item["text"] for item in report["suspect_labels"]] == [ADVERT]
    assert report["false_alarms"][0]["clues"]
    assert "Labels that look wrong" in cli("evaluate", file).stdout
    assert not db_path.exists()


def test_evaluate_on_a_test_file(labels, tmp_path):
    test = write_jsonl(tmp_path / "test.jsonl", [("spam", ADVERT), ("spam", "hm"), ("ham", "free")])
    report = json.loads(cli("evaluate", labels, "--test", test, "--json").stdout)
    assert report["spam_caught_at_ham_flagged"] == {"0.1%": 0.5, "1%": 0.5}
    assert report["verdicts"]["spam"] == {"spam": 1, "unsure": 0, "ham": 1}
    assert [item["text"] for item in report["misses"]] == ["hm"]


def test_evaluate_says_when_there_is_too_little(tmp_path):
    assert "needs 5 ham" in cli("evaluate", write_jsonl(tmp_path / "a.jsonl", LABELLED[:9])).stderr
