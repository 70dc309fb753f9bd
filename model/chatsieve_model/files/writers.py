"""Writing labels out, in the two forms that the readers take back."""

import csv
import json
from collections.abc import Iterable, Iterator
from io import StringIO
from typing import Any

from chatsieve_model.files.fields import EXPORTED
from chatsieve_model.files.spreadsheets import FORMULA
from chatsieve_model.records import Example


def _record(example: Example) -> dict[str, Any]:
    fields = {"label": example.label} | example.message._asdict() | example.origin._asdict()
    return {name: fields[name] for name in EXPORTED}


def json_lines(examples: Iterable[Example]) -> Iterator[str]:
    return (json.dumps(_record(example), ensure_ascii=False) + "\n" for example in examples)


def csv_lines(examples: Iterable[Example]) -> Iterator[str]:
    yield "\ufeff" + _csv_line(EXPORTED)  # Without the mark, Excel takes it for a code page.
    for example in examples:
        record = _record(example)
        if FORMULA.match(record["text"]):
            record["text"] = f"'{record['text']}"
        record["extra"] = json.dumps(record["extra"], ensure_ascii=False)
        yield _csv_line(record.values())


def _csv_line(cells: Iterable[object]) -> str:
    line = StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue()


WRITERS = {"jsonl": json_lines, "csv": csv_lines}
