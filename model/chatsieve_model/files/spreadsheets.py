"""CSV and TSV: finding the delimiter, the header and the columns that matter, and writing."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from io import StringIO
from itertools import islice, zip_longest

from chatsieve_model.errors import FileError
from chatsieve_model.files import fields
from chatsieve_model.files.columns import MOST_TITLE_ROWS, Columns, Row
from chatsieve_model.files.fields import (
    EXPORTED,
    LABEL_NAMES,
    MAX_CHARACTERS,
    TEXT_NAMES,
    Contents,
    Hints,
    folded,
    is_surely_label,
    label_in,
    with_unix_newlines,
)
from chatsieve_model.records import Example

SAMPLE_CHARACTERS = 100_000
SAMPLE_ROWS = 200
LEAST_LABELLED_SHARE = 0.1
SUFFIXES = (".csv", ".tsv")
DELIMITERS = "\t,;|"
_NO_DELIMITER = "\x1f"
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")
_BETWEEN_CELLS = re.compile(r',(?! |\d{3}\b)|", ')  # A comma that no sentence would have
# What a spreadsheet would run, and the apostrophe that stops it
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|['\t\r]")


def read(contents: Contents, original: str, hints: Hints) -> None:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    delimiter = _delimiter(text := with_unix_newlines(original))
    if _is_exported(next(_sample(text, delimiter), [])):
        text = original  # A carriage return in it is a message's own, and tells it from another.
    rows, failure = _rows(contents, text, delimiter, quoted=True)
    if _is_one_column(text, delimiter, rows, hints):
        whole, unreadable = _rows(contents, text, _NO_DELIMITER, quoted=True)
        if not unreadable:
            delimiter, rows, failure = _NO_DELIMITER, whole, None
    if delimiter == "\t":  # Many such files take quotes for ordinary characters.
        literal, unreadable = _rows(contents, text, delimiter, quoted=False)
        if not unreadable and (failure or _labelled(literal) > _labelled(rows)):
            rows, failure = literal, None
    if failure:
        raise failure
    add_rows(contents, rows, hints, f"{delimiter} ")


def _is_one_column(text: str, delimiter: str, rows: list[Row], hints: Hints) -> bool:
    """Whether the delimiters are only the messages' own punctuation."""
    given = folded(hints.text_column or "1")
    if not hints.label or hints.label_column or (given.isdecimal() and given != "1"):
        return False
    if any(len(cells) > 1 and any(map(is_surely_label, cells)) for _, cells in rows):
        return False
    sample = list(_sample(text, delimiter))
    names = {*TEXT_NAMES, *LABEL_NAMES, given} - {"1"}
    for row in sample[:MOST_TITLE_ROWS]:
        if names.intersection(map(folded, row)):
            return len(row) == 1
    columns = zip_longest(*sample, fillvalue="")
    if any(2 * sum(map(bool, map(label_in, cells))) > len(sample) for cells in columns):
        return False
    is_prose = delimiter == "," and not _BETWEEN_CELLS.search(text[:SAMPLE_CHARACTERS])
    return is_prose or any(len(row) == 1 for row in sample[1:])


def rows_in(contents: Contents, text: str, is_heading: Callable[[str], bool]) -> list[Row]:
    """Of a table with no labels, in which only a header can show that there are columns."""
    for delimiter in sorted(DELIMITERS, key=lambda each: -text.count(each)):
        top = list(islice(_sample(text, delimiter), MOST_TITLE_ROWS))
        if any(len(row) > 1 and any(map(is_heading, row)) for row in top) or (
            all(len(row) > 1 for row in top)
        ):
            rows, failure = _rows(contents, text, delimiter, quoted=True)
            break
    else:
        rows, failure = _rows(contents, text, _NO_DELIMITER, quoted=True)
    if failure:
        raise failure
    return rows


def has_labels(text: str, hints: Hints) -> bool:
    """Whether what might be one message a line is in fact a table."""
    rows = list(_sample(text, _delimiter(text)))
    names = set(map(folded, rows[0] if rows else ()))
    has_header = names.intersection(TEXT_NAMES) and names.intersection(LABEL_NAMES)
    sure = sum(len(row) > 1 and any(map(is_surely_label, (row[0], row[-1]))) for row in rows)
    if hints.text_column or hints.label_column or has_header:
        return True
    if sure > LEAST_LABELLED_SHARE * len(rows):
        return True
    # One message may well start its lines with "Yes," or "1,".
    labelled = _labelled([(None, row) for row in rows])
    return hints.one_message_per != "file" and labelled > len(rows) / 2


def _is_exported(header: list[str]) -> bool:
    return set(map(folded, header)) >= set(EXPORTED)


def _sample(text: str, delimiter: str) -> Iterator[list[str]]:
    reader = csv.reader(
        StringIO(text[:SAMPLE_CHARACTERS]), delimiter=delimiter, skipinitialspace=True
    )
    return islice(filter(None, reader), SAMPLE_ROWS)


def _delimiter(text: str) -> str:
    """The one that sets a label apart on the most rows or, with no labels, splits the first."""

    def merit(delimiter: str) -> tuple[int, int, bool]:
        sample: list[Row] = [(None, row) for row in _sample(text, delimiter)]
        return _labelled(sample), len(sample[0][1]) if sample else 0, delimiter == ","

    return max(DELIMITERS, key=merit)


def _labelled(rows: list[Row]) -> int:
    return sum(len(cells) > 1 and any(map(label_in, cells)) for _, cells in rows)


def _rows(
    contents: Contents, text: str, delimiter: str, *, quoted: bool
) -> tuple[list[Row], FileError | None]:
    """The rows, and the error that they end in, if any."""
    reader = csv.reader(
        (line[0] for line in _LINE.finditer(text)),  # StringIO would take 4 bytes a character.
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    rows: list[Row] = []
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                rows.append((("line", line), cells))
            if len(rows) - MOST_TITLE_ROWS > contents.limits.messages:
                raise contents.too_many()
            line = reader.line_num + 1
    except csv.Error as error:
        place = ("line", line)
        if "limit" in str(error):
            return rows, contents.fault(
                place,
                "longer than {most:,} characters, or a quotation mark is not closed",
                most=MAX_CHARACTERS,
            )
        return rows, contents.fault(place, "a quotation mark is not closed, or not doubled")
    return rows, None


def add_rows(contents: Contents, rows: list[Row], hints: Hints, glue: str) -> None:
    """`glue` rejoins a last cell that unquoted delimiters have split."""
    if not (rows := [row for row in rows if any(map(str.strip, row[1]))]):
        return
    sample = rows[:SAMPLE_ROWS]
    if hints.label:  # The file's own labels may start further down.
        later = (row for row in rows[SAMPLE_ROWS:] if any(map(is_surely_label, row[1])))
        sample += islice(later, SAMPLE_ROWS)
    columns = Columns(contents, sample, hints)
    if titles := columns.start - bool(columns.header):
        contents.skipped["above the header"] += titles
    is_exported = _is_exported(columns.header)
    for place, cells in rows[columns.start :]:
        if [cells[0].lstrip("\ufeff"), *cells[1:]] == columns.header:  # Where files were joined
            continue
        spilt = list(filter(str.strip, cells[columns.width :]))
        cells = cells + [""] * (columns.width - len(cells))
        if spilt and columns.text != columns.width - 1:
            raise contents.fault(place, "more cells than the other rows; put its text in quotes")
        text = glue.join([cells[columns.text], *spilt])
        label = (
            hints.label if columns.label is None else cells[columns.label].strip() or hints.label
        )
        if is_exported:
            record = dict(zip(columns.names, cells, strict=False))
            extra = _tokens(record["extra"])
            contents.add(place, text.removeprefix("'"), label, record | {"extra": extra})
        else:
            contents.add(place, text, label)


def _tokens(cell: str) -> object:
    try:
        return json.loads(cell or "[]")
    except (ValueError, RecursionError):
        return cell


def csv_lines(examples: Iterable[Example]) -> Iterator[str]:
    yield "\ufeff" + _csv_line(EXPORTED)  # Without the mark, Excel takes it for a code page.
    for example in examples:
        record = fields.exported(example)
        if FORMULA.match(record["text"]):
            record["text"] = f"'{record['text']}"
        record["extra"] = json.dumps(record["extra"], ensure_ascii=False)
        yield _csv_line(record.values())


def _csv_line(cells: Iterable[object]) -> str:
    line = StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue()
