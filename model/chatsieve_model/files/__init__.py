"""Reading labelled files as people have them, and writing them.

Every error names the file and the cause."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chatsieve_model.errors import FileError, InputError
from chatsieve_model.files import fields, lists, objects, plain, spreadsheets, tg_spam
from chatsieve_model.files.fields import (
    MAX_DEPTH,
    UNITS,
    Contents,
    Hints,
    Limits,
    Unit,
    label_in,
    with_unix_newlines,
)
from chatsieve_model.files.lists import parts_of, unnumbered
from chatsieve_model.records import Message

__all__ = [
    "MAX_DEPTH",
    "UNITS",
    "WRITERS",
    "Contents",
    "FileError",
    "Hints",
    "Unit",
    "explaining",
    "label_in",
    "parse",
    "parts_of",
    "plain",
    "read_examples",
    "read_list",
    "read_messages",
    "tg_spam",
    "unnumbered",
]

WRITERS = {"jsonl": objects.json_lines, "csv": spreadsheets.csv_lines}
MAX_FILE_BYTES = 512 * 2**20
# An upload is read in the bot's own process, where the shortest row takes hundreds of bytes.
UPLOAD = Limits(messages=50_000, characters=100_000)
ROWS_PER_MESSAGE, CELLS_PER_MESSAGE = 3, 10  # Of an export, or of a table with blank lines
# What people's files are in. Among all, the detector finds exotic near misses.
ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp1250", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("gb18030", "cp950", "cp932", "cp949"),
]
_NOT_ASCII = re.compile(r"[^\0-\x7f][^\r\n]{0,40}")
_FENCED = re.compile(r"\A```\w*(\r?\n.*\n)```\s*\Z", re.DOTALL)  # As it is copied from a chat
_STARTS_AS_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*(?:\{|\[\s*"|"[^"]*"\s*,))')


def read_examples(path: Path, hints: Hints) -> Contents:
    with explaining(path):
        if tg_spam.is_database(path):
            return tg_spam.read(path).contents
    return parse(str(path), _bytes_of(path), hints, Limits())


def parse(name: str, data: bytes, hints: Hints, limits: Limits = UPLOAD) -> Contents:
    contents, path = Contents(name, limits), Path(name.lower())
    decoded = _text_of(contents, data, hints.encoding)
    text = with_unix_newlines(decoded)
    rows, cells = sum(map(text.count, "\n[{")), sum(map(text.count, spreadsheets.DELIMITERS))
    if max(rows / ROWS_PER_MESSAGE, cells / CELLS_PER_MESSAGE) > limits.messages:
        raise contents.too_many()
    label = hints.label or plain.label_in_name(name)
    is_table = path.suffix in spreadsheets.SUFFIXES
    if path.suffix in objects.SUFFIXES or (not is_table and _STARTS_AS_JSON.match(text)):
        objects.read(contents, text, hints._replace(label=label))
    elif label and not is_table and not spreadsheets.has_labels(text, hints):
        plain.read(contents, text, label, hints.one_message_per)
    else:
        spreadsheets.read(contents, decoded, hints)
    if not contents.examples:
        raise contents.fault(None, "there are no messages in it")
    return contents


def read_list(path: Path, encoding: str | None) -> tuple[list[tuple[str, str]], Contents]:
    """Words or phrases, each after its place, such as "line 3"."""
    contents = Contents(str(path))
    text = with_unix_newlines(_text_of(contents, _bytes_of(path), encoding))
    entries = lists.read(contents, text)
    return [(" ".join(map(str, place or ())), entry) for place, entry in entries], contents


def _bytes_of(path: Path) -> bytes:
    with explaining(path), path.open("rb") as file:
        # A pipe tells no size until it is read.
        if path.stat().st_size <= MAX_FILE_BYTES:
            data = file.read(MAX_FILE_BYTES + 1)
            if len(data) <= MAX_FILE_BYTES:
                return data
    raise Contents(str(path)).fault(
        None, "larger than {most} MB; split it", most=MAX_FILE_BYTES // 2**20
    )


def _text_of(contents: Contents, data: bytes, encoding: str | None) -> str:
    fields.refuse_known_formats(contents, data)
    if not (name := encoding or _detected(data)):
        raise fields.not_text(contents)
    try:
        text = data.decode(name).lstrip("\ufeff")
    except UnicodeError as error:
        raise contents.fault(
            None, "not {encoding} text ({error})", encoding=name, error=error
        ) from None
    except (LookupError, ValueError):
        raise contents.fault(
            None, "--encoding: there is no encoding called {name}", name=name
        ) from None
    fields.refuse_unprintable(contents, text)
    if not encoding and not name.startswith("utf") and (sample := _first_beyond_ascii(text)):
        contents.guessed, contents.guessed_line = name, sample.strip()
    return _FENCED.sub(r"\1", text)


def _first_beyond_ascii(text: str) -> str:
    """With a little of its line. A search stops every thread, so it looks at each place once."""
    if text.isascii() or not (found := _NOT_ASCII.search(text)):
        return ""
    before = with_unix_newlines(text[max(found.start() - 30, 0) : found.start()])
    return before.rpartition("\n")[2] + found[0]


def _detected(data: bytes) -> str | None:
    import chardet  # It takes 30 MB, and a bot that is given no file need not pay that.

    guesses = chardet.detect_all(
        data, max_bytes=MAX_FILE_BYTES, include_encodings=ENCODINGS, compat_names=False
    )
    # A lone £ ties with Ł, and the Western page is the commoner.
    best = max(guesses, key=lambda each: (each["confidence"], each["encoding"] == "cp1252"))
    return best["encoding"]


def read_messages(path: Path) -> Iterator[Message]:
    """The messages of a UTF-8 JSON Lines file of any size, one at a time."""
    # Escaping keeps a bad byte in its line, so that the error can say which.
    with explaining(path), path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        yield from objects.messages(str(path), file)


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
