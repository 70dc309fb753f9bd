import csv
import json
from io import StringIO

import pytest

from chatsieve_model import InputError, files
from chatsieve_model.files.fields import Hints, Limits
from tests.examples import LABELLED
from tests.shared_data import SHARED

ROWS = [
    *LABELLED,
    ("spam", 'Win "big"; act now, today\nand tomorrow'),
    ("spam", "Заработок от пяти тысяч в день, пишите в личные сообщения прямо сейчас"),
    ("ham", "Подскажите, пожалуйста, почему не собирается проект после обновления?"),
]


def table(rows, delimiter=","):
    text = StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def read(text, name="file.csv", **hints):
    data = text.encode() if isinstance(text, str) else text
    found = files.parse(name, data, Hints(**hints))
    return [(example.label, example.message.text) for example in found.examples]


CLEAN = table([("label", "text"), *ROWS])
OBJECTS = [{"Text": text, "Class": label.upper()} for label, text in ROWS]
FORMS = {
    "no header": table(ROWS),
    "semicolons": table([("Label", "TEXT"), *ROWS], ";"),
    "tabs": table(ROWS, "\t"),
    "text first, 1 and 0": table([("text", "spam"), *((t, int(k == "spam")) for k, t in ROWS)]),
    "true and false": table([(text, label == "spam") for label, text in ROWS]),
    "a header that ends in spam": table([("tweet", "spam"), *((t, k == "spam") for k, t in ROWS)]),
    "a header that starts with No": table(
        [("No", "Post", "Category"), *((n, t, k) for n, (k, t) in enumerate(ROWS))]
    ),
    "a title with a label in it": "Spam,report for March\n" + CLEAN,
    "unknown names": table([("Kategorie", "Nachricht"), *ROWS]),
    "other columns": table([(n, "2026-01-01", t, k) for n, (k, t) in enumerate(ROWS)]),
    "title and blank rows": "Our spam, by hand\r\n,\r\n" + CLEAN.replace("\r\n", "\r\n\r\n"),
    "in a code fence": f"```csv\n{CLEAN}```\n",
    "full-width labels": CLEAN.replace("spam,", "ｓｐａｍ,"),
    "joined files": table([("label", "text"), *ROWS[:5], ("label", "text"), *ROWS[5:]]),
    "JSON": json.dumps(OBJECTS, indent=1),
    "JSON in an object": json.dumps({"data": OBJECTS}),
    "JSON pairs": json.dumps(ROWS),
    "JSON Lines": "\n".join(map(json.dumps, OBJECTS)),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1251")},
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(form):
    assert read(FORMS[form], "file.json" if "JSON" in form else "file.csv") == ROWS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Зaрaбoтoк 💰💰 𝐅𝐑𝐄𝐄", "utf-8"),
        ("Win £100 at the café", "cp1252"),
        ("Não perca a promoção", "cp1252"),
        ("免费领取优惠券", "gbk"),
        ("اربح المال من المنزل", "cp1256"),
    ],
)
def test_a_short_odd_file_is_not_taken_for_another_encoding(text, encoding):
    assert read(f"label,text\nspam,{text}\n".encode(encoding)) == [("spam", text)]


@pytest.mark.parametrize(
    ("line", "sample"),
    [
        ("All in ASCII", ""),
        ("Win £100 at the café", "spam,Win £100 at the café"),
        (f"{'a' * 99} £100 {'b' * 99}", f"{'a' * 29} £100 {'b' * 36}"),
    ],
)
def test_a_guess_is_shown_by_the_first_place_that_depends_on_it(line, sample):
    data = f"label,text\r\nham,Hello\r\nspam,{line}\r\nham,Bye\r\n".encode("cp1252")
    assert files.parse("file.csv", data, Hints()).guessed_line == sample


def test_stray_quotes_between_tabs_are_text():
    rows = [("ham", '"Hello there'), ("spam", "Win now"), ("ham", 'Goodbye"')]
    assert read("".join(f"{label}\t{text}\n" for label, text in rows), "sms") == rows


def test_text_that_spills_over_its_column_is_kept():
    assert read("v1,v2,,\nspam,Win, now, today\nham,Hi,,\n")[0] == ("spam", "Win, now, today")


@pytest.mark.parametrize(
    ("header", "column"),
    [
        ("", None),
        ("", "1"),
        ("text\n", None),
        ("# By hand\n# In March\ntext\n", "text"),
        ("Advert\n", "advert"),
    ],
)
@pytest.mark.parametrize(
    "texts",
    [["Win, now, today", "Yes, we pay", "Earn, say, 1,000"], ["Win,now", "Hello", "No; never"]],
)
def test_one_column_keeps_its_unquoted_commas(header, column, texts):
    found = read(header + "\n".join(texts), label="spam", text_column=column)
    assert found == [("spam", text) for text in texts]


@pytest.mark.parametrize("text", ["id, text\n7, Win it now\n", "7,Win it now\n"])
def test_a_table_without_labels_is_not_one_column(text):
    assert read(text, label="spam") == [("spam", "Win it now")]


def test_plain_text_takes_its_label_from_a_flag_or_its_name():
    lines = "Win, now\n\nyes, 1\n"
    expected = [("spam", "Win, now"), ("spam", "yes, 1")]
    assert read(lines, "old.txt", label="spam") == read(lines, "spam-samples.txt") == expected
    assert read(table(ROWS, "\t"), "spam-collection.txt") == ROWS
    assert read(FORMS["text first, 1 and 0"], "spam_data.txt") == ROWS
    assert read("[[URGENT]] deals", "spam-1.txt") == [("spam", "[[URGENT]] deals")]


def test_a_script_without_spaces_is_still_the_wordiest_column():
    text = "免费领取优惠券点击链接"
    assert read(f"author,post,label\nA New Member,{text},spam") == [("spam", text)]


def test_json_fields_that_disagree_name_the_flag():
    with pytest.raises(InputError, match="--label-column"):
        read('[{"class": 1, "text": "hello", "is_spam": false}]', "a.json")


def test_what_is_skipped_is_counted():
    found = files.parse("a.csv", b"Title\nlabel,text\nspam,Win\nham,\n,Hello\n", Hints())
    assert found.skipped == {"above the header": 1, "with no text": 1, "with no label": 1}


@pytest.mark.parametrize(
    ("text", "flag", "hints"),
    [
        ("a,b,label\nred and blue,Win it now,spam\n", "--text-column", {"text_column": "B"}),
        ("red and blue,Win it now,spam\n", "--text-column", {"text_column": "2"}),
        ("text,deleted\nWin it now,1\n", "--label-column", {"label_column": "deleted"}),
        ("text,old,new\nWin it now,ham,spam\n", "--label-column", {"label_column": "new"}),
        ("text\nWin it now\n", "--label", {"label": "spam"}),
    ],
)
def test_an_ambiguous_file_names_the_flag_that_settles_it(text, flag, hints):
    with pytest.raises(InputError, match=flag):
        read(text)
    assert read(text, **hints) == [("spam", "Win it now")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("label,text\nspam,Win\nspma,Hi\nham,Ho\n", 'line 3: .* not "spma"'),
        ("spma,Win it all now\nspam,Hi\nham,Ho\n", 'line 1: .* not "spma"'),
        ('label,text\nspam,"Win\nham,Ho\n', "line 2: a quotation mark"),
        ("text,label\nWin, now,spam\nHi,ham\nHo,ham\n", "line 2: more cells"),
        ("label,text\n", "no messages"),
        ("", "no messages"),
        (b"PK\3\4", "save it as CSV"),
        (f"spam,{'x' * 1_100_000}", "longer than"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_bad_table_gets_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(files.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than 512 MB"):
        files.read_examples(path, Hints())


@pytest.mark.skipif(not (SHARED / "formats").is_dir(), reason="no ../shared/formats folder")
@pytest.mark.parametrize(
    ("name", "spam", "ham"),
    [
        ("SMSSpamCollection", 747, 4827),
        ("kaggle-spam.csv", 747, 4825),
        ("Youtube01-Psy.csv", 175, 175),
        ("tg-spam/tg-spam.db", 175, 438),
    ],
)
def test_the_well_known_files_need_no_flags(name, spam, ham):
    found = files.read_examples(SHARED / "formats" / name, Hints()).examples
    assert [sum(each.label == label for each in found) for label in ("spam", "ham")] == [spam, ham]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", "a\n" * 11, "too many rows"),
        ("a.json", json.dumps(["a"] * 11), "too many rows"),
        ("a.json", json.dumps([[]] * 31), "too many rows"),
        ("a.csv", "\r" * 31, "too many rows"),
        ("a.csv", "spam,Win" + "," * 100, "too many rows"),
        ("a.txt", "a" * 101, "longer than 100 characters"),
    ],
    ids=range(6),
)
def test_what_a_file_may_take_in_memory_is_bounded_in_every_form(name, text, cause):
    with pytest.raises(InputError, match=cause):
        files.parse(name, text.encode(), Hints("spam"), Limits(messages=10, characters=100))


def test_only_an_upload_has_so_low_a_limit(tmp_path):
    (path := tmp_path / "spam.txt").write_text("Win it now" + "\n" * 150_001)
    assert len(files.read_examples(path, Hints()).examples) == 1
    with pytest.raises(InputError, match="takes 50,000 messages"):
        files.parse(path.name, path.read_bytes(), Hints())
