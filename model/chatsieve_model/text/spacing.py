"""Rejoining words that were pulled apart with spaces or blank-looking characters."""

import re
from collections.abc import Callable, Collection

import regex

from chatsieve_model.text.normalize import BLANKS, UNSPACED, word_skeleton

# Gives those of some word skeletons that the model has seen.
Vocabulary = Callable[[list[str]], Collection[str]]

LONGEST_WORD = 16

# A blank, or two lone characters. A pattern that starts with one set is searched for much faster.
_SUSPECT = re.compile(rf"[\s{BLANKS}](?:(?<!\s)|\S\s+\S\s)")
_ONE = r"\S\p{M}*+"
_LETTER = rf"[\p{{L}}--[{UNSPACED}\p{{Hangul}}]]\p{{M}}*+"
# Fewer would take in honest one-letter words, and code.
_FOUR_LETTERS = regex.compile(rf"(?<!\S)(?:{_LETTER} ){{3}}{_LETTER}(?!\w)", regex.V1)
_SPACED_RUN = regex.compile(rf"(?<!\S)(?:{_ONE} ){{1,200}}{_ONE}(?=[.,!?:]*(?!\S))")
_WIDE_GAP = re.compile(r"\S {2,}\S")
_LETTERS = regex.compile(rf"[\p{{L}}--{UNSPACED}]{{4,}}", regex.V1)
_BLANKED_RUN = regex.compile(rf"(?<![^\W{BLANKS}])[^\W{BLANKS}]++(?:[{BLANKS}]++[^\W{BLANKS}]++)+")
_BLANKS = re.compile(f"[{BLANKS}]+")


def rejoin(text: str, vocabulary: Vocabulary | None) -> tuple[str, bool]:
    """The text with its words whole again, and whether it had spaced-out letters.

    Learning passes no vocabulary: its tokens must depend on the text alone, to unlearn exactly.
    """
    if not _SUSPECT.search(text):
        return text, False
    if vocabulary:
        text = _BLANKED_RUN.sub(lambda run: _regroup(_BLANKS.split(run[0]), vocabulary, " "), text)
    text = _BLANKS.sub(" ", text)
    if not _FOUR_LETTERS.search(text):
        return text, False
    breaks_are_lost = not _WIDE_GAP.search(text)

    def close_up(run: regex.Match[str]) -> str:
        joined = run[0].replace(" ", "")
        if vocabulary and breaks_are_lost:
            return _LETTERS.sub(lambda part: _regroup(list(part[0]), vocabulary, ""), joined)
        return joined

    return _SPACED_RUN.sub(close_up, text), True


def _regroup(parts: list[str], vocabulary: Vocabulary, glue: str) -> str:
    """Join parts into the longest known words. `glue` goes between those that fit none."""
    folded = [word_skeleton(part) for part in parts]
    spans = {}
    for end in range(1, len(parts) + 1):
        word = ""
        for start in reversed(range(max(0, end - LONGEST_WORD), end)):
            word = folded[start] + word
            if len(word) <= LONGEST_WORD:
                spans[start, end] = word
    known = vocabulary(list(spans.values()))
    # For each end: the best score, and where the last word starts (None if it is no word).
    best: list[tuple[int, int | None]] = [(0, None)]
    for end in range(1, len(parts) + 1):
        best.append((best[-1][0], None))
        for start in range(max(0, end - LONGEST_WORD), end):
            word = spans.get((start, end), "")
            if len(word) > 1 and word in known and best[start][0] + len(word) ** 2 > best[end][0]:
                best[end] = (best[start][0] + len(word) ** 2, start)
    words = []
    end = len(parts)
    while end:
        first = best[end][1]
        words.append(parts[end - 1] + glue if first is None else f" {''.join(parts[first:end])} ")
        end = end - 1 if first is None else first
    return "".join(reversed(words)).strip()
