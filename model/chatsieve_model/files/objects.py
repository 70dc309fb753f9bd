"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate
from typing import Any, TextIO

from chatsieve_model.errors import Place
from chatsieve_model.files import fields, spreadsheets
from chatsieve_model.files.fields import (
    LABEL_NAMES,
    MAX_CHARACTERS,
    MAX_DEPTH,
    TEXT_NAMES,
    VAGUE_LABEL_NAMES,
    WORDS,
    Contents,
    Hints,
    folded,
    is_blank,
    is_surely_label,
    label_in,
)
from chatsieve_model.records import Example, Message

_Records = Iterable[tuple[Place, Any]]  # Each with its place

SUFFIXES = (".json", ".jsonl", ".ndjson")
_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|([\[{])|([\]}])', re.DOTALL)
_BAD_BYTE = re.compile(r"[\udc80-\udcff]")  # As "surrogateescape" keeps it
_WHOLE_LINE = re.compile(r"\s*[\[{].*[\]}][ \t]*\n\s*[^\s,\]}]")


def read(contents: Contents, text: str, hints: Hints) -> None:
    rows = []
    for place, record in records(contents, text, hints.text_column):
        if isinstance(record, list):
            rows.append((place, ["" if cell is None else str(cell) for cell in record]))
        elif isinstance(record, str) and hints.label:
            contents.add(place, record, hints.label)
        else:
            _add(contents, place, record, hints)
    if rows:
        spreadsheets.add_rows(contents, rows, hints, "")


def records(contents: Contents, text: str, text_column: str | None) -> _Records:
    if not text.strip():
        return []
    if _WHOLE_LINE.match(text) or ("\n" not in text.strip() and contents.name.endswith("l")):
        return _lines(contents, text.split("\n"))
    return _items(contents, _load(contents, text, None), text_column)


def messages(name: str, file: TextIO) -> Iterator[Message]:
    contents = Contents(name)
    for place, record in _lines(contents, iter(partial(file.readline, MAX_CHARACTERS + 1), "")):
        text = _field(contents, place, record, None, TEXT_NAMES)
        yield contents.message(place, text, record.get("extra"))


def _lines(contents: Contents, lines: Iterable[str]) -> _Records:
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_CHARACTERS:
            raise contents.too_long(("line", number))
        if _BAD_BYTE.search(line):
            raise contents.fault(("line", number), "not UTF-8 text; save the file as UTF-8")
        if line.strip():
            yield (place := ("line", number)), _load(contents, line, place)


def _load(contents: Contents, text: str, place: Place) -> Any:
    if text.count("[") + text.count("{") > MAX_DEPTH:
        steps = (bool(match[1]) - bool(match[2]) for match in _BRACKET.finditer(text))
        if any(depth > MAX_DEPTH for depth in accumulate(steps)):
            raise contents.fault(place, "nested more than {most} deep", most=MAX_DEPTH)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = place or ("line", error.lineno)
        raise contents.fault(place, "not valid JSON ({error})", error=error.msg) from None
    except ValueError:
        raise contents.fault(place, "a number in it is too long") from None


def _items(contents: Contents, whole: Any, text_column: str | None) -> _Records:
    """The records of a list, of the one list in an object, or of a list for each label."""
    if isinstance(whole, dict):
        lists = {key: value for key, value in whole.items() if isinstance(value, list)}
        if "chats" in whole or {"type", "id", "messages"} <= whole.keys():
            raise contents.fault(None, "a Telegram export has no labels; use `chatsieve import`")
        if lists and all(folded(key) in WORDS for key in lists):
            key = text_column or "text"
            whole = [
                (item if isinstance(item, dict) else {key: item}) | {"label": label}
                for label, items in lists.items()
                for item in items
            ]
        elif len(lists) == 1 and "extra" not in lists:
            (whole,) = lists.values()
    items = whole if isinstance(whole, list) else [whole]
    return ((("item", number), item) for number, item in enumerate(items, 1))


def _add(contents: Contents, place: Place, record: Any, hints: Hints) -> None:
    text = _field(contents, place, record, hints.text_column, TEXT_NAMES)
    if hints.label_column:
        label = _field(contents, place, record, hints.label_column, LABEL_NAMES)
    else:
        label = _own_label(contents, place, record, text, optional=bool(hints.label))
    label = hints.label if is_blank(label) else label
    contents.add(place, "" if text is None else text, label, record)


def _own_label(
    contents: Contents, place: Place, record: dict[str, Any], text: object, *, optional: bool
) -> object:
    if not is_blank(record.get("label")):
        return record["label"]
    fields = {folded(key): value for key, value in record.items()}
    meanings = {key: label_in(fields[key]) for key in LABEL_NAMES if label_in(fields.get(key))}
    if optional and not meanings:
        others = {key: value for key, value in fields.items() if value is not text}
        meanings = {key: label_in(value) for key, value in others.items() if is_surely_label(value)}
    if len(set(meanings.values())) > 1:
        raise contents.fault(
            place, "{fields} disagree; choose one with --label-column", fields=", ".join(meanings)
        )
    if meanings:
        return next(iter(meanings.values()))
    if optional:
        names = (name for name in LABEL_NAMES if name not in VAGUE_LABEL_NAMES)
        return next((fields[name] for name in names if name in fields), None)
    return _field(contents, place, record, None, LABEL_NAMES)


def _field(
    contents: Contents, place: Place, record: Any, given: str | None, usual: tuple[str, ...]
) -> Any:
    if not isinstance(record, dict):
        raise contents.fault(
            place, "expected an object such as {example}", example='{"text": "..."}'
        )
    role = usual[0]
    if (name := given or role) in record:
        return record[name]
    fields = {folded(key): value for key, value in record.items()}
    for each in [folded(given)] if given else usual:
        if each in fields:
            return fields[each]
    raise contents.fault(
        place, 'no "{name}" field; name it with --{role}-column', name=name, role=role
    )


def json_lines(examples: Iterable[Example]) -> Iterator[str]:
    return (json.dumps(fields.exported(example), ensure_ascii=False) + "\n" for example in examples)
