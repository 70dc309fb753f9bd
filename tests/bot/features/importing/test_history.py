import json
from pathlib import Path

import pytest

from chatsieve.features.importing.desktop import Export
from chatsieve.store.members import Member
from chatsieve_model import Classifier, InputError
from tests.command_line import cli
from tests.examples import ADVERT, HAM, QUESTION, VERY_DOUBTFUL, query, stored_counts
from tests.scene import DAY, START
from tests.shared_data import SHARED

CHAT = -1001234567890
MEMBER = f"({', '.join(Member._fields[:11])})"
SAID = [f"{text} I wonder" for text in HAM[:4]]


def message(day, sender, text, **fields):
    when = {"date": "2027-01-15T08:00:00", "date_unixtime": str(START + day * DAY)}
    who = {"from": "Member", "from_id": sender}
    return {"id": day + 1, "type": "message", **when, **who, "text": text, **fields}


def group(messages, **fields):
    return {
        "name": "Club",
        "type": "public_supergroup",
        "id": 1234567890,
        "messages": messages,
    } | fields


def saved(export, encoding="utf-8"):
    Path("result.json").write_text(json.dumps(export, ensure_ascii=False), encoding)
    return "result.json"


HISTORY = group(
    [
        {"id": 1, "type": "service", "actor_id": "user7", "action": "pin_message", "text": ""},
        *(message(day, "user7", text) for day, text in enumerate(SAID)),
        message(6, "user8", [ADVERT[:9], {"type": "bold", "text": ADVERT[9:]}]),
        message(7, "user9", VERY_DOUBTFUL),
        message(8, "user7", ADVERT),
        message(9, "channel1234567890", ADVERT),
        message(10, "user9", {"broken": True}),
    ]
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_replay_follows_the_policy_and_changes_nothing(trained, db_path, encoding):
    before = db_path.read_bytes()
    report = json.loads(cli("replay", saved(HISTORY, encoding), "--json").stdout)
    fates = [(each["sender"], each["action"], each["text"]) for each in report["incidents"]]
    # Trust that is only days old spares no deletion.
    assert fates == [(8, "delete", ADVERT), (9, "flag", VERY_DOUBTFUL), (7, "delete", ADVERT)]
    assert report["incidents"][0]["clues"]
    assert (report["chat"], report["messages"], report["rates"]["deleted"]) == (CHAT, 8, 2 / 8)
    assert report["skipped"] == {"service messages": 1, "that cannot be read": 1}
    assert "would have deleted 2 (25.00%) and flagged 1" in cli("replay", "result.json").stdout
    assert db_path.read_bytes() == before


def test_import_learns_ham_trusts_regulars_and_can_be_taken_back(trained, db_path):
    with Classifier(db_path, starter=False) as classifier:
        classifier.learn("hello", "spam", CHAT)
    before = stored_counts(db_path)
    honest = [each for each in HISTORY["messages"] if each["id"] != 9]
    file = saved(group([*honest, message(11, "user6", "hello")]))
    assert "Learnt 4" in cli("import", file, "--dry-run").stdout
    assert stored_counts(db_path) == before
    said = cli("import", file).stdout
    assert said.count("not learnt") == 4
    learnt = query(db_path, "SELECT text FROM labels WHERE sender = 7 ORDER BY id")
    assert learnt == [(text,) for text in SAID]
    assert query(db_path, "SELECT chat, id FROM members WHERE trust = 'earned'") == [(CHAT, 7)]
    assert "Learnt 0" in cli("import", file).stdout
    cli("imports", "--undo", said.split()[-1])
    assert stored_counts(db_path) == before
    assert query(db_path, "SELECT * FROM members WHERE trust IS NOT NULL") == []


def test_import_learns_no_advert_that_scores_as_good(trained, db_path):
    said = [message(day, "user7", text) for day, text in enumerate(SAID)]
    referral = message(5, "user7", f"{HAM[5]} https://a.example/ref/7")
    cli("import", saved(group([*said, referral, message(6, "user8", QUESTION)])))
    assert query(db_path, "SELECT text FROM labels WHERE sender ORDER BY id") == list(zip(SAID))


async def test_import_learns_nothing_from_one_who_was_banned_by_hand(scene):
    scene.group = scene.telegram.group("Club", scene.admin, id=CHAT)
    scene.group.ban(scene.member, by=scene.admin)
    await scene.settle()
    sender = f"user{scene.member['id']}"
    said = cli("import", saved(group([message(0, sender, text) for text in SAID]))).stdout
    assert "banned" in said and not scene.labels("automatic")


def test_a_whole_account_asks_which_group_and_leaves_private_chats_alone(trained, db_path):
    private = {"name": "Friend", "type": "personal_chat", "id": 5}
    chats = [
        private | {"messages": [message(0, "user5", "our secret")]},
        group([message(0, "user7", text) for text in SAID]),
        group([message(0, "user7", "elsewhere")], name="Basic", type="private_group", id=42),
    ]
    file = saved({"about": "", "contacts": {"list": [{"name": "x"}]}, "chats": {"list": chats}})
    asked = cli("import", file).stderr
    assert f"Club ({CHAT}), 4 messages\n" in asked
    assert "Basic (-42)" in asked
    assert "Friend" not in asked
    cli("import", file, "--chat", CHAT)
    assert query(db_path, "SELECT text FROM labels WHERE sender") == [(text,) for text in SAID]
    assert "no group in it" in cli("import", saved(chats[0])).stderr


def test_ids_of_old_exports_are_mapped(trained):
    old = message(0, 2**32 + 7, ADVERT)
    del old["date_unixtime"]
    report = json.loads(cli("replay", saved(group([old], id=2**33 + 1234567890)), "--json").stdout)
    assert (report["chat"], report["incidents"][0]["sender"]) == (CHAT, 7)


@pytest.mark.parametrize(
    "fields",
    [
        {"inline_bot_buttons": [[{"type": "url", "text": ADVERT, "data": "https://a.example"}]]},
        {"poll": {"question": ADVERT, "answers": [{"text": "yes"}]}},
        {"file": "(File not included.)", "file_name": ADVERT},
        {"todo_list": {"title": "Plan", "answers": [{"text": ADVERT}]}},
    ],
    ids=lambda fields: next(iter(fields)),
)
def test_spam_is_read_wherever_it_sits(trained, fields):
    file = saved(group([message(0, "user8", "", **fields)]))
    assert json.loads(cli("replay", file, "--json").stdout)["deleted"] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<!DOCTYPE html><html>", "Machine-readable JSON"),
        (json.dumps(HISTORY)[:-50], "cut short"),
        ("[" * 100_000, "nested more than"),
        (json.dumps(group([message(0, "user7", "x" * 5_000_000)])), "over 4 MB"),
        ("[1, 2]", "not a chat export"),
    ],
    ids=lambda value: value[:15],
)
def test_a_bad_export_gets_one_line(db_path, text, cause):
    Path("result.json").write_text(text)
    (line,) = cli("import", "result.json").stderr.splitlines()
    assert cause in line
    assert ("not valid JSON" in line) == (cause == "cut short")
    assert not db_path.exists()


@pytest.mark.parametrize("opening", ["[", '{"a":'])
def test_deep_nesting_is_refused_after_a_short_read(tmp_path, opening):
    (file := tmp_path / "result.json").write_text(opening * 100_000)
    sizes = []
    with pytest.raises(InputError, match="nested more than"):
        Export(file).groups(sizes.append)
    assert sum(sizes) < 10_000


@pytest.mark.skipif(not (SHARED / "formats").is_dir(), reason="no ../shared/formats folder")
def test_the_groups_in_real_exports_of_every_year_are_read_whole(trained):
    read = 0
    for file in (SHARED / "formats/desktop-export/whole-account").glob("*.json"):
        if "which group" in (asked := cli("replay", file).stderr):
            chat = asked.split("(")[-1].split(")")[0]
            report = json.loads(cli("replay", file, "--chat", chat, "--json").stdout)
            assert "that cannot be read" not in report["skipped"], file.name
            read += 1
    assert read == 12


def test_a_regular_who_posted_spam_is_not_trusted(trained):
    assert "trusted" not in cli("import", saved(HISTORY)).stdout


def test_a_banned_member_is_neither_learnt_from_nor_trusted(trained, db_path):
    query(
        db_path,
        f"INSERT INTO members {MEMBER} VALUES ({CHAT}, 7, '', 0, 0, 0, NULL, 0, 'ban', 0, 0)",
    )
    said = cli("import", saved(group(HISTORY["messages"][:5]))).stdout
    assert ("Learnt 0" in said, "trusted" in said) == (True, False)
