"""Lists of words and phrases: lines of text, a spreadsheet's column, or a JSON array."""

import re
from pathlib import Path

from chatsieve_model.errors import Place
from chatsieve_model.files import objects, spreadsheets
from chatsieve_model.files.columns import MOST_TITLE_ROWS, Row
from chatsieve_model.files.fields import LABEL_NAMES, TEXT_NAMES, Contents, folded, is_surely_label

Entries = list[tuple[Place, str]]

_HEADING = re.compile(
    r"(spam|stop|key|bad|banned|blocked|стоп|ключев..)?"
    r"((key)?word|phrase|term|pattern|domain|blacklist|blocklist|слов[оа]|фраз[аы])s?"
)
_TOTALS = ("total", "итого")
_COMMENT = re.compile(r"(#+|//)(\s.*)?")  # A hashtag has no space.
_BULLET = re.compile(r"^([-–•*]|\d+[.)])\s+")
_QUOTED_LIST = re.compile(r'(?:"[^"]*"\s*+,?\s*+)+')
_SEPARATOR = re.compile(r"[,;，；、\t]")


def read(contents: Contents, text: str) -> Entries:
    suffix = Path(contents.name).suffix.lower()
    if suffix in objects.SUFFIXES or re.match(r'\s*[\[{]\s*[{"]', text):
        found = [_item(contents, *each) for each in objects.records(contents, text, None)]
    elif suffix in spreadsheets.SUFFIXES:
        found = _column(contents, spreadsheets.rows_in(contents, text, _is_heading))
    else:
        found = _lines(contents, text)
    if not (found := [(place, " ".join(entry.split())) for place, entry in found if entry.strip()]):
        raise contents.fault(None, "there are no phrases in it")
    return found


def _names_a_list(name: str) -> bool:
    return bool(_HEADING.fullmatch(folded(name).rstrip(":")))


def _is_heading(name: str) -> bool:
    return _names_a_list(name) or folded(name) in TEXT_NAMES


def _item(contents: Contents, place: Place, item: object) -> tuple[Place, str]:
    if isinstance(item, dict):
        if any(folded(key) in LABEL_NAMES and is_surely_label(item[key]) for key in item):
            raise _labelled(contents, place)
        named = [value for key, value in item.items() if len(item) == 1 or _is_heading(key)]
        item = named[0] if len(named) == 1 else item
    if isinstance(item, dict | list | bool):
        raise contents.fault(place, "expected a list such as {example}", example='["a", "b c"]')
    return place, "" if item is None else str(item)


def _column(contents: Contents, rows: list[Row]) -> Entries:
    rows = [row for row in rows if any(map(str.strip, row[1]))]
    if any(len(cells) > 1 and any(map(is_surely_label, cells)) for _, cells in rows[1:]):
        raise _labelled(contents, None)
    for number, (_, names) in enumerate(rows[:MOST_TITLE_ROWS], 1):
        # Alone and further down, a word such as "email" is an entry.
        heads = _is_heading if number == 1 or len(names) > 1 else _names_a_list
        if len(named := [at for at, name in enumerate(names) if heads(name)]) == 1:
            (at,) = named
            contents.skipped["above the header"] += number - 1
            if len(names) > 1 and folded(rows[-1][1][0]) in _TOTALS:
                rows.pop()
            return [
                (place, cells[at])
                for place, cells in rows[number:]
                if at < len(cells) and cells != names
            ]
    entries = [(place, cell) for place, cells in rows for cell in cells if cell.strip()]
    if len(entries) > len(rows) > 1:
        raise contents.fault(None, 'it has several columns; head the one to block with "phrase"')
    return entries


def _labelled(contents: Contents, place: Place) -> Exception:
    return contents.fault(place, "labelled messages, not phrases; give the file to `train`")


def _lines(contents: Contents, text: str) -> Entries:
    lines = [
        (("line", number), _BULLET.sub("", line))
        for number, line in enumerate(map(str.strip, text.splitlines()), 1)
        if line and not _COMMENT.fullmatch(line)
    ]
    if lines and _names_a_list(lines[0][1]):
        del lines[0]
    found: Entries = []
    for place, line in lines:
        if _QUOTED_LIST.fullmatch(line):
            found += [(place, phrase) for phrase in re.findall(r'"([^"]*)"', line)]
        elif len(lines) == 1 and len(_SEPARATOR.findall(line)) > 1:
            raise contents.fault(
                place, "this may be one phrase or several; put each on a line, or in quotes"
            )
        else:
            found.append((place, line))
    return found
