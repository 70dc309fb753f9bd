"""Lists of phrases to block, as people keep them."""

import json
from pathlib import Path

import pytest

from chatsieve.features.importing.phrase_lists import kind_of
from chatsieve.features.rules import MOST_RULES
from chatsieve_model.files import unnumbered
from tests.bot.features.rules.test_rulebook import save
from tests.command_line import cli
from tests.examples import ADVERT, query

PHRASES = ["lucky draw", "buy now, pay later", "email", "#crypto", "пишите в личные сообщения"]
LINES = "\n".join(PHRASES)
FORMS = [
    ("spam_keywords.txt", LINES),
    ("spam.txt", LINES),
    ("blocklist", f"# Adverts\n\n{LINES}\n"),
    ("list.md", "Keywords:\n" + "".join(f"- {each}\n" for each in PHRASES)),
    ("words.json", json.dumps(PHRASES)),
    ("words.txt", json.dumps(PHRASES, indent=1)),
    ("words.json", json.dumps({"version": 2, "words": PHRASES})),
    ("words.json", json.dumps([{"word": each, "added": 2026} for each in PHRASES])),
    ("words.json", f"```json\n{json.dumps(PHRASES)}\n```\n"),
    ("words.txt", LINES.replace(" ", "\N{NO-BREAK SPACE}")),
    ("words.tsv", "Word\tHits\n" + "".join(f"{each}\t1\n" for each in PHRASES) + "Total\t5"),
    ("words.csv", LINES),
    ("words.json", json.dumps([{"word": each, "type": "spam"} for each in PHRASES])),
    ("words.json", json.dumps({"type": "blocklist", "about": "Adverts", "words": PHRASES})),
    ("words.csv", "keyword;category\n" + "".join(f"{each};spam\n" for each in PHRASES)),
    *(
        (name, "".join(f"{style.format(at)}{each}\n" for at, each in enumerate(PHRASES, 1)))
        for name in ("words.txt", "words.csv")
        for style in ("{}. ", "{}.", "{} - ")
    ),
    ("words.csv", f"Our list\nKeyword\n{LINES}"),
    ("words.csv", "No;Phrase;Note\n" + "".join(f"1;{each};old\n" for each in PHRASES)),
]


@pytest.fixture
def block(db_path):
    def block(name, text, *options, encoding="utf-8"):
        Path(name).write_text(text, encoding)
        return cli("import", name, "--chat", -5, *options)

    return block


@pytest.fixture
def blocked(db_path):
    query_text = "SELECT text FROM rules ORDER BY id"
    return lambda: [text for (text,) in query(db_path, query_text)] if db_path.exists() else []


@pytest.mark.parametrize(("name", "text"), FORMS, ids=range(len(FORMS)))
def test_a_list_in_any_form_blocks_the_same(block, blocked, name, text):
    assert block(name, text).exit_code == 0
    assert blocked() == PHRASES


def test_an_entry_may_look_like_a_heading_or_a_list(block, blocked):
    block("a.txt", 'earn 1,000,000\nwhitelist\n"quick, easy, safe"')
    assert blocked() == ["earn 1,000,000", "whitelist", "quick, easy, safe"]


def test_a_line_of_addresses_is_a_rule_for_each(block, blocked):
    block("a.txt", "one.example.com, two.example.com\nlucky draw")
    assert blocked() == ["one.example.com", "two.example.com", "lucky draw"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("whitelist.txt", LINES, "phrases to allow"),
        ("exclude-tokens.txt", LINES, "phrases to allow"),
        ("ham.txt", LINES, "`train`"),
        ("spam.txt", f"{ADVERT * 3}\n{ADVERT * 4}\nHello", "`train`"),
        ("a.csv", "label,text\nspam,Win\nham,Hello", "`train`"),
        ("a.json", '[{"label": "ham", "text": "Hello"}]', "`train`"),
        ("a.csv", "casino,old\nlottery,new", "several columns"),
        ("a.txt", "casino, lottery, forex", "one phrase or several"),
        ("a.txt", "casino | lottery | forex", "one phrase or several"),
        ("a.txt", "casino, lucky draw, betting\nloan, forex, airdrop", "one phrase or several"),
        ("a.txt", "casino, lucky draw\nloan, forex\nairdrop", "one phrase or several"),
        ("a.csv", "casino, lucky draw, betting\nloan\nforex", "one phrase or several"),
        ("a.json", '{"whitelist": ["python"]}', "phrases to allow"),
        ("a.json", '[{"word": "python", "action": "allow"}]', "phrases to allow"),
        ("a.csv", "keyword,label\ncasino,spam\npython,ham", "phrases to allow"),
        ("a.csv", "Allowed words\npython", "phrases to allow"),
        ("a.txt", "casino\n# Whitelist\npython", "phrases to allow"),
        ("a.json", '["casino", ["lottery"]]', "item 2"),
        ("a.json", '["casino", "lot', "not valid JSON"),
        ("a.txt", "# Nothing yet", "no phrases"),
    ],
)
def test_what_may_be_no_list_to_block_gets_its_cause(block, blocked, name, text, cause):
    assert cause in block(name, text).stderr
    assert blocked() == []


def test_a_list_that_does_not_fit_blocks_nothing(block, blocked):
    hosts = [f"shop{number}.example.com" for number in range(MOST_RULES + 1)]
    refused = block("a.txt", "\n".join(hosts))
    assert (refused.exit_code != 0, refused.stdout, blocked()) == (True, "", [])
    assert "room for 1,000, and the list would add 1,001" in refused.stderr
    assert "newly blocked: 1,000" in block("a.txt", "\n".join(hosts[1:] * 2)).stdout


def test_one_dropped_line_is_counted_in_the_singular(block):
    assert "(1 phrase)" in block("a.txt", "casino\n=hi").stdout


def test_only_the_first_dropped_lines_are_named(block):
    said = block("a.txt", "casino\n" + "=hi\n" * 50).stdout
    assert said.count("Dropped line") == 10
    assert "Dropped 40 more" in said


def test_a_guessed_code_page_is_named_with_a_line(block, blocked):
    said = block("a.txt", LINES, encoding="cp1251").stdout
    assert f"as cp1251, in which a line says “{PHRASES[-1]}”" in said
    assert blocked() == PHRASES
    assert "Read" not in block("b.txt", "реклама", "--encoding", "koi8-r", encoding="koi8-r").stdout
    assert blocked()[-1] == "реклама"


def test_taking_a_list_back_leaves_what_a_later_one_has_too(block, blocked):
    block("a.txt", "casino\nlottery")
    assert "--undo" not in block("a.txt", "casino\nlottery").stdout
    block("b.txt", "lottery")
    cli("imports", "--undo", 1)
    assert blocked() == ["lottery"]
    cli("imports", "--undo", 2)
    assert blocked() == []


@pytest.mark.parametrize("style", ["{})", "({}) ", "{}、", "{}\t", "{} ", "#{} ", "{}: "])
def test_a_list_is_numbered_in_many_ways(style):
    lines = [style.format(at) + each for at, each in enumerate(PHRASES, 1)]
    assert unnumbered(lines) == PHRASES


@pytest.mark.parametrize(
    "entries",
    [
        "2. Bundesliga|casino",
        "1 million|2 weeks",
        "1 btc|2 btc|3 btc",
        "1 million|50 free spins|100 usd",
        "1xbet|2fast|3way",
        "1.5 btc|2.5 eth|3.5 sol",
        "1.a.example|2.b.example|3.c.example",
    ],
)
def test_an_entrys_own_number_stays(entries):
    assert unnumbered(entries.split("|")) == entries.split("|")


async def test_an_imported_call_to_write_in_private_deletes_nothing(scene):
    save("stop-words.txt", "lucky draw\nDM me", "utf-8")
    said = cli("import", "stop-words.txt", "--chat", scene.group.id).stdout
    assert "newly blocked: 1. Phrases newly suspect: 1." in said
    honest = "Dm me if the build fails again"
    assert scene.group.has(await scene.say(scene.member, honest))
    ann = await scene.newcomer("Ann")
    assert not scene.group.has(await scene.say(ann, honest))
    await scene.tap(ann)
    assert scene.reposts(honest)
    assert not scene.group.has(await scene.say(scene.user(), "A lucky draw"))
    cli("imports", "--undo", said.split()[-1])
    assert scene.rows("SELECT * FROM rules") == []


@pytest.mark.parametrize(
    ("phrase", "kind"),
    [
        ("Стучите в ЛС!", "suspect"),
        ("жду в лc", "suspect"),
        ("через личные сообщения", "suspect"),
        ("inbox me", "suspect"),
        ("dm me for crypto signals", "block"),
        ("dm.example", "block"),
        ("admin", "block"),
    ],
)
def test_only_a_bare_call_is_suspect(phrase, kind):
    assert kind_of(phrase) == kind
