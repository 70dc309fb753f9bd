"""A file is read for what it says itself, or not at all."""

import json
import random

import pytest

from chatsieve_model import InputError, files
from chatsieve_model.files import Hints

OWN = [("ham", "See you at noon"), ("spam", "Win it all now")]
NOISE = random.Random(0).randbytes(3000)


def read(name, content, **hints):
    data = content.encode() if isinstance(content, str) else content
    return [
        (each.label, each.message.text) for each in files.parse(name, data, Hints(**hints)).examples
    ]


def objects(key, good, spam):
    return json.dumps([{"text": OWN[0][1], key: good}, {"text": OWN[1][1], key: spam}])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "label,text\nGood,See you at noon\nSpam,Win it all now"),
        ("a.csv", "Not spam,See you at noon\n,Win it all now"),
        ("a.csv", "0,See you at noon\n1,Win it all now"),
        ("a.csv", "See you at noon,ham\nWin it all now"),
        ("a.txt", "ham\tSee you at noon\n\tWin it all now"),
        ("a.txt", "text,label\nSee you at noon,0\nWin it all now,"),
        ("a.json", objects("type", "ham", "advert")),
        ("a.json", objects("kind", "ham", "spam")),
        ("a.json", objects("label", "Good", None)),
        ("a.json", objects("is_spam", False, "")),
    ],
)
def test_the_label_given_is_only_for_rows_that_have_none(name, content):
    assert read(name, content, label="spam") == OWN


@pytest.mark.parametrize("header", ["", "text,label\n"])
def test_labels_that_start_far_down_count(header):
    content = header + "Win it all now,\n" * 300 + "See you at noon,ham\n"
    assert read("a.csv", content, label="spam")[-2:] == OWN[::-1]


def test_a_column_about_something_else_is_no_label():
    assert read("a.csv", "category,text\ncrypto,Win it all now", label="spam") == OWN[1:]
    content = "text,link\nWin it all now,1\nWin it all now,0"
    assert read("a.csv", content, label="spam", text_column="text") == OWN[1:] * 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "label,text\nfine,See you\njunk,Win now", 'not "fine"'),
        ("a.csv", "text,junk\nSee you,0\nWin now,1", "may hold labels"),
        ("a.csv", "text,good\nSee you,1\nWin now,0", "may hold labels"),
        ("ham-samples.txt", "See you", "its name says ham"),
    ],
)
def test_labels_that_are_unclear_are_not_replaced(name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(name, content, label="spam")


@pytest.mark.parametrize("encoding", [None, "latin-1"])
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n" + NOISE, "a picture"),
        (b"%PDF-1.4\n1 0 obj\n", "a PDF"),
        (b"SQLite format 3\0" + NOISE, "a database"),
        (b"OggS" + NOISE, "a binary file"),
        (bytes(500), "a binary file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_text_is_refused_under_any_name(data, cause, encoding):
    with pytest.raises(InputError, match=cause):
        read("a.txt", data, label="spam", encoding=encoding)
