"""Lists of words and phrases: lines of text, a spreadsheet's column, or a JSON array."""

import re
from pathlib import Path

import regex

from chatsieve_model.errors import Place
from chatsieve_model.files import objects, spreadsheets
from chatsieve_model.files.columns import MOST_TITLE_ROWS, Row
from chatsieve_model.files.fields import TEXT_NAMES, Contents, folded, is_surely_label, label_in

Entries = list[tuple[Place, str]]

WORDS_IN_A_CLAUSE = 3  # On average. Shorter parts of a line may be entries.

_HEADING = re.compile(
    r"(spam|stop|key|bad|banned|blocked|стоп|ключев..)?"
    r"((key)?word|phrase|term|pattern|domain|blacklist|blocklist|слов[оа]|фраз[аы])s?"
)
_TOTALS = ("total", "итого")
_COMMENT = re.compile(r"(#+|//)(\s.*)?")  # A hashtag has no space.
_BULLET = re.compile(r"^[-–•*]\s+")
_NUMBER = re.compile(r"^\(?\d+(?:\.\s|[)）、．])\s*")
# These may as well be part of the entry, as in "100 free spins" and "1.example.com".
_BARE_NUMBER = re.compile(r"#?(\d+)(?:[\s:–—-]+|\.(?=\D[^.]*$))(.+)")
_QUOTED_LIST = re.compile(r'(?:"[^"]*"\s*+,?\s*+)+')
_IN_QUOTES = regex.compile(r"\p{Quotation_Mark}[\P{Quotation_Mark}'’]*\p{Quotation_Mark}")
_SEPARATOR = re.compile(r"(?<!\d)[,;，；、،؛]|[,;，；、،؛](?!\d)|[|\t]")  # Not that of 1,000
_ADDRESS = re.compile(r"\S*[.@]\w\S*")
_ALLOW = (
    r"(?:allow(?:ed)?|white[-_ ]?list(?:ed)?|exclu(?:ded?|sions)|exceptions|ignored?|исключения"
    r"|белый[-_ ]список)(?:[-_ ]?(?:list|words|phrases|domains))?"
)
# As a key or a heading. Among the entries, "whitelist" is a word to block.
_EXCEPTIONS = re.compile(
    rf""""{_ALLOW}"\s*:\s*(?:\[\s*[^\s\]]|true)|\A\s*{_ALLOW}[ ]*$
    |^[ ]*{_ALLOW}:|^\[{_ALLOW}\]|^\#+[ ]+{_ALLOW}\W*$""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def read(contents: Contents, text: str) -> Entries:
    if _EXCEPTIONS.search(text):
        raise _has_exceptions(contents, None)
    suffix = Path(contents.name).suffix.lower()
    if suffix in objects.SUFFIXES or re.match(r'\s*[\[{]\s*[{"]', text):
        found = [_item(contents, *each) for each in objects.records(contents, text, None)]
    elif suffix in spreadsheets.SUFFIXES:
        found = _unnumbered(_column(contents, spreadsheets.rows_in(contents, text, _is_heading)))
        if '"' not in text:
            _require_one_a_line(contents, found)
    else:
        found = _lines(contents, text)
    if not (found := [(place, " ".join(entry.split())) for place, entry in found if entry.strip()]):
        raise contents.fault(None, "there are no phrases in it")
    return found


def parts_of(line: str) -> list[str]:
    """What it would list, if it is a list. A sentence, or a line in quotes, is one part."""
    parts = [part.strip() for part in _SEPARATOR.split(line) if part.strip()]
    is_prose = len(" ".join(parts).split()) >= WORDS_IN_A_CLAUSE * len(parts)
    return [line] if len(parts) < 2 or is_prose or _IN_QUOTES.fullmatch(line) else parts


def unnumbered(lines: list[str]) -> list[str]:
    """Without the numbers of a numbered list. One line alone may be "2. Bundesliga"."""
    if sum(bool(_NUMBER.match(line)) for line in lines) > 1:
        return [_NUMBER.sub("", line) for line in lines]
    found = map(_BARE_NUMBER.fullmatch, lines)
    counted = [each[2] for at, each in enumerate(found, 1) if each and each[1] == str(at)]
    return counted if len(set(counted)) == len(lines) > 2 else lines


def _unnumbered(entries: Entries) -> Entries:
    texts = unnumbered([text.strip() for _, text in entries])
    return [(place, text) for (place, _), text in zip(entries, texts, strict=True)]


def _names_a_list(name: str) -> bool:
    return bool(_HEADING.fullmatch(folded(name).rstrip(":")))


def _is_heading(name: str) -> bool:
    return _names_a_list(name) or folded(name) in TEXT_NAMES


def _item(contents: Contents, place: Place, item: object) -> tuple[Place, str]:
    if isinstance(item, dict):
        named = [key for key in item if len(item) == 1 or _is_heading(key)]
        heading = named[0] if len(named) == 1 else ""
        _require_blocked(contents, place, heading, [item[key] for key in item if key != heading])
        item = item.get(heading, item)
    if isinstance(item, dict | list | bool):
        raise contents.fault(place, "expected a list such as {example}", example='["a", "b c"]')
    return place, "" if item is None else str(item)


def _column(contents: Contents, rows: list[Row]) -> Entries:
    for number, (_, names) in enumerate(rows[:MOST_TITLE_ROWS], 1):
        # Alone and further down, a word such as "email" is an entry.
        heads = _is_heading if number == 1 or len(names) > 1 else _names_a_list
        if len(named := [at for at, name in enumerate(names) if heads(name)]) == 1:
            (at,) = named
            contents.skipped["above the header"] += number - 1
            if len(names) > 1 and folded(rows[-1][1][0]) in _TOTALS:
                rows.pop()
            for place, cells in rows[number:]:
                _require_blocked(contents, place, names[at], [*cells[:at], *cells[at + 1 :]])
            return [
                (place, cells[at])
                for place, cells in rows[number:]
                if at < len(cells) and cells != names
            ]
    entries = [(place, cell) for place, cells in rows for cell in cells if cell.strip()]
    if len(entries) > len(rows) > 1:
        _require_blocked(contents, None, "", [cell for _, cell in entries])
        raise contents.fault(None, 'it has several columns; head the one to block with "phrase"')
    return entries


def _require_blocked(contents: Contents, place: Place, heading: str, beside: list[object]) -> None:
    """Beside a keyword, "spam" is its kind. Beside any other text, it is a label."""
    labels = {label_in(each) for each in beside if is_surely_label(each)}
    if labels and not _names_a_list(heading):
        raise contents.fault(place, "labelled messages, not phrases; give the file to `train`")
    if "ham" in labels or any(re.fullmatch(_ALLOW, str(each).strip().lower()) for each in beside):
        raise _has_exceptions(contents, place)


def _has_exceptions(contents: Contents, place: Place) -> Exception:
    return contents.fault(place, "it has phrases to allow; leave only those to block")


def _require_one_a_line(contents: Contents, lines: Entries) -> None:
    """A phrase may hold a comma, but seldom two, and not on most lines."""
    divided = []
    for place, line in lines:
        parts = parts_of(line)
        is_clear = _QUOTED_LIST.fullmatch(line) or all(map(_ADDRESS.fullmatch, parts))
        if len(parts) > 1 and not is_clear:
            divided.append((place, len(parts)))
    for place, count in divided:
        if count > 2 or 2 * len(divided) > len(lines):
            raise contents.fault(
                place, "this may be one phrase or several; put each on a line, or in quotes"
            )


def _lines(contents: Contents, text: str) -> Entries:
    lines: Entries = [
        (("line", number), _BULLET.sub("", line))
        for number, line in enumerate(map(str.strip, text.splitlines()), 1)
        if line and not _COMMENT.fullmatch(line)
    ]
    if lines and _names_a_list(lines[0][1]):
        del lines[0]
    _require_one_a_line(contents, lines := _unnumbered(lines))
    found: Entries = []
    for place, line in lines:
        if _QUOTED_LIST.fullmatch(line):
            found += [(place, phrase) for phrase in re.findall(r'"([^"]*)"', line)]
        else:
            found.append((place, line))
    return found
