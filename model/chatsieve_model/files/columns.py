"""Which row of a table is its header, and which columns hold the text and the label."""

from itertools import zip_longest
from statistics import fmean

import regex

from chatsieve_model.errors import Place
from chatsieve_model.files.fields import (
    LABEL_NAMES,
    TEXT_NAMES,
    VAGUE_LABEL_NAMES,
    WORDS,
    Contents,
    Hints,
    folded,
    is_surely_label,
    label_in,
)
from chatsieve_model.text.normalize import UNSPACED

Row = tuple[Place, list[str]]  # Its place in the file, and its cells

MOST_TITLE_ROWS = 20
LONGEST_NAME = 30
CLEARLY_WORDIER = 3
_WORD = regex.compile(rf"{UNSPACED}|(?<!\S)\p{{L}}")


class Columns:
    """Worked out from the first rows. Raises InputError where they leave it open."""

    def __init__(self, contents: Contents, rows: list[Row], hints: Hints) -> None:
        self._contents = contents
        table = [cells for _, cells in rows]
        self.start, self.header = _find_header(table, hints)
        self.names = list(map(folded, self.header))
        body = table[self.start :]
        self._values = [list(filter(str.strip, each)) for each in zip_longest(*body, fillvalue="")]
        named = [
            at for at, name in enumerate(self.names) if name and not name.startswith("unnamed:")
        ]
        filled = [at for at, values in enumerate(self._values) if len(values) > len(body) / 2]
        self.width = 1 + max(named or filled or [0])
        if not self.header:  # Rows that are longer than others have unquoted commas.
            self.width = min(
                [self.width, *(len(row) for row in body if len(row) > 1 or hints.label)]
            )
            for at, values in enumerate(self._values):  # Labels count even if most rows have none.
                if hints.label and all(map(label_in, values)) and any(map(is_surely_label, values)):
                    self.width = max(self.width, at + 1)
        self._values += [[]] * self.width
        self.label = self._given(hints.label_column, "label")
        text = self._given(hints.text_column, "text")
        if self.label is None and body:
            self.label = self._find_label(text, optional=bool(hints.label))
        self.text = self._find_text() if text is None and body else text or 0
        self.width = max(self.width, self.text + 1, (self.label or 0) + 1)

    def _given(self, name: str | None, role: str) -> int | None:
        if name is None:
            return None
        if folded(name) in self.names:
            return self.names.index(folded(name))
        if name.isdecimal() and 0 < int(name[:9]) <= len(self._values) - self.width:
            return int(name) - 1
        choices = self._list(list(range(self.width)))
        raise self._contents.fault(
            None,
            "--{role}-column: no column {name:.40}; it has {choices}",
            role=role,
            name=name,
            choices=choices,
        )

    def _find_label(self, text: int | None, *, optional: bool) -> int | None:
        found = {
            at: list(map(label_in, values))
            for at, values in enumerate(self._values[: self.width])
            if at != text and 2 * sum(map(bool, map(label_in, values))) >= len(values) > 0
        }
        named = [at for at in found if self._named(at, LABEL_NAMES)]
        worded = [at for at in found if any(folded(value) in WORDS for value in self._values[at])]
        # Under an unknown name, a 1 might as well mean "approved".
        switches = [at for at in found if not optional or all(found[at])]
        unnamed = [] if self.header else switches
        if best := named or worded or unnamed:
            if all(found[at] == found[best[0]] for at in best):
                return best[0]
            raise self._ambiguous(best, "label")
        if optional:
            return self._find_doubtful_label(text, [at for at in switches if len({*found[at]}) > 1])
        if found:
            raise self._contents.fault(
                None,
                "it is unclear if 1 or true means spam in {columns}; "
                "if so, name the column with --label-column",
                columns=self._list(list(found)),
            )
        for at in range(self.width):
            if self._named(at, LABEL_NAMES):
                return at  # Its first row then says what is wrong with it.
        raise self._contents.fault(
            None,
            "no column holds spam and ham, or 1 and 0; "
            "name it with --label-column, or give every line one label with --label",
        )

    def _find_doubtful_label(self, text: int | None, switches: list[int]) -> int | None:
        """A label for rows that have none must not hide a column that is empty or misspelt."""
        for at, values in enumerate(self._values[: self.width]):
            is_vague = self._named(at, VAGUE_LABEL_NAMES) and not any(map(label_in, values))
            if at != text and self._named(at, LABEL_NAMES) and not (is_vague and values):
                return at
        if switches and text is None:
            raise self._contents.fault(
                None,
                "{columns} may hold labels; if 1 or true means spam there, name it with "
                "--label-column, or else name the text with --text-column",
                columns=self._list(switches),
            )
        return None

    def _find_text(self) -> int:
        others = [at for at in range(self.width) if at != self.label and self._values[at]]
        candidates = [at for at in others if self._named(at, TEXT_NAMES)]
        if len(candidates) > 1:
            raise self._ambiguous(candidates, "text")
        wordy = sorted(((self._words(at), at) for at in candidates or others), reverse=True)
        if not wordy:
            raise self._contents.fault(None, "no column holds text")
        if rivals := [at for words, at in wordy[1:] if words * CLEARLY_WORDIER > wordy[0][0]]:
            raise self._ambiguous(sorted([wordy[0][1], *rivals]), "text")
        return wordy[0][1]

    def _words(self, at: int) -> float:
        return fmean(len(_WORD.findall(cell)) for cell in self._values[at])

    def _named(self, at: int, usual: tuple[str, ...]) -> bool:
        return at < len(self.names) and self.names[at] in usual

    def _list(self, columns: list[int]) -> str:
        names = dict(enumerate(self.header))
        return ", ".join(
            f"{at + 1} {names.get(at, '')!r:.32}".removesuffix(" ''") for at in columns[:10]
        )

    def _ambiguous(self, columns: list[int], role: str) -> Exception:
        return self._contents.fault(
            None,
            "the {role} could be in any of the columns {columns}; choose one with --{role}-column",
            role=role,
            columns=self._list(columns),
        )


def _find_header(table: list[list[str]], hints: Hints) -> tuple[int, list[str]]:
    """Where the data starts, and the header above it, if there is one."""
    given = [folded(name) for name in (hints.text_column, hints.label_column) if name]
    known = {*TEXT_NAMES, *LABEL_NAMES, *(name for name in given if not name.isdecimal())}
    top = [list(filter(str.strip, cells)) for cells in table[:MOST_TITLE_ROWS]]
    for at, cells in enumerate(top):
        if len(known.intersection(map(folded, cells))) > 1:
            return at + 1, table[at]
    labelled = (at for at, cells in enumerate(top) if len(cells) > 1 and any(map(label_in, cells)))
    first = next(labelled, len(top))
    if first < len(top) and _heads_labels(table[first], table[first + 1 :]):
        return first + 1, table[first]
    for at in reversed(range(first)):
        is_under_title = at < 2 or all(cells[0].startswith("#") for cells in top[:at])
        if known.intersection(map(folded, top[at])) and (
            len(top[at]) > 1 or (first == len(top) and is_under_title)
        ):
            return at + 1, table[at]
    if first == len(top):
        return 0, []
    above = top[first - 1] if first else []
    if len(above) > 1 and all(len(cell) <= LONGEST_NAME and cell.count(" ") < 2 for cell in above):
        return first, table[first - 1]
    # A row with several cells is data with a bad label, and gets an error of its own.
    return next(at for at, cells in enumerate(top) if len(cells) > 1), []


def _heads_labels(cells: list[str], below: list[list[str]]) -> bool:
    """Whether what looks like data is a header, as "tweet,spam" is above ones and zeros."""
    for name, *values in zip(cells, *below, strict=False):
        if values and folded(name) in (*LABEL_NAMES, *WORDS) and all(map(label_in, values)):
            return not label_in(name) or not any(folded(value) in WORDS for value in values)
    return False
