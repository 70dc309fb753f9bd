"""A message's tokens. Each starts with its kind, as in `stem:mone`."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import regex

from chatsieve_model import bayes
from chatsieve_model.records import ClueKind, Message
from chatsieve_model.text.normalize import tables_checksum
from chatsieve_model.text.pieces import DISGUISE, ORDINARY, Piece, cut, word_piece
from chatsieve_model.text.spacing import Vocabulary, rejoin

TOKENIZER_NUMBER = 5  # Raise it with any change to the tokens.
# Counts made by another tokenizer are rebuilt.
TOKENIZER = (
    f"{TOKENIZER_NUMBER} unicode {unicodedata.unidata_version} tables {tables_checksum():08x}"
)
PLAIN = "plain:"
EVERY_MESSAGE = "message:"  # Counted for each label, so that its row holds the totals
CHUNKS_CACHED = 30_000
LONGEST_CACHED = 30
MOST_PIECES_CACHED = 4

_PLAIN_WORD = regex.compile(r"\p{Han}|[\w--\p{Han}]+", regex.V1)
_TRAITS: dict[str, ClueKind] = {
    DISGUISE: "disguise",
    "capitals:": "capitals",
    "emoji:": "emoji",
    "link:": "link",
    "link:invite": "invite",
    "link:bot": "bot",
    "link:telegram": "telegram",
    "link:mention": "mention",
}

_Chunk = tuple[tuple[Piece, ...], tuple[str, ...], tuple[str, ...]]  # Pieces, tokens, stems


class _Chunks(dict[str, _Chunk]):
    """What each run of non-space characters gives. People use the same ones again and again."""

    def __missing__(self, text: str) -> _Chunk:
        ordinary = ORDINARY.fullmatch(text)
        if not ordinary:
            pieces = tuple(cut(text))
            tokens = tuple([token for piece in pieces for token in piece.tokens])
            chunk: _Chunk = (pieces, tokens, tuple([piece.stem for piece in pieces if piece.stem]))
        elif ordinary[2]:
            word, marks = self[ordinary[1]], self[ordinary[2]]
            chunk = (word[0] + marks[0], word[1] + marks[1], word[2])
        else:
            only = word_piece(text)
            chunk = ((only,), only.tokens, (only.stem,))
        if len(chunk[0]) <= MOST_PIECES_CACHED and len(text) <= LONGEST_CACHED:
            if len(self) >= CHUNKS_CACHED:
                self.clear()
            self[text] = chunk
        return chunk


_chunks = _Chunks()
clear_caches = _chunks.clear


class Reading:
    """One message, cut up. `tokens` holds each token once, in a repeatable order."""

    __slots__ = ("_chunks", "_whole", "stems", "tokens")

    def __init__(self, message: Message, vocabulary: Vocabulary | None = None) -> None:
        text, spaced = rejoin(message.text, vocabulary)
        self._chunks = list(map(_chunks.__getitem__, text.split()))
        found: list[str] = []
        stems: list[str] = []
        for _, its_tokens, its_stems in self._chunks:
            found += its_tokens
            stems += its_stems
        previous = ""
        for stem in stems:
            found.append(f"pair:{previous} {stem}")
            previous = stem
        self._whole = [DISGUISE] if spaced else []
        if message.extra:
            self._whole += [f"extra:{token}" for token in message.extra]
        self.stems = stems
        self.tokens = dict.fromkeys(found + self._whole)

    @property
    def weight(self) -> int:
        return bayes.message_weight(len(set(self.stems)))

    @property
    def pieces(self) -> list[Piece]:
        return [piece for pieces, _, _ in self._chunks for piece in pieces]

    def in_order(self) -> Iterator[tuple[Piece, list[str]]]:
        """Each piece in turn and its tokens, with the pair that ends at it."""
        previous = ""
        for piece in self.pieces:
            if piece.stem:
                yield piece, [*piece.tokens, f"pair:{previous} {piece.stem}"]
                previous = piece.stem
            else:
                yield piece, list(piece.tokens)

    def clue_names(self) -> dict[str, tuple[ClueKind, str]]:
        """The kind and value of the clue that each token adds to."""
        names: dict[str, tuple[ClueKind, str]] = {
            token: ("extra", token.removeprefix("extra:")) for token in self._whole
        }
        for piece, tokens in self.in_order():
            for token in tokens:
                names.setdefault(token, ("word", piece.shown))
        # One Chinese character says little, so there the pair is the word.
        for first, second in pairwise(piece for piece in self.pieces if piece.stem):
            if all(piece.tokens[0].startswith("character:") for piece in (first, second)):
                names[f"pair:{first.stem} {second.stem}"] = ("word", first.shown + second.shown)
        return names | {token: (kind, "") for token, kind in _TRAITS.items()}


def plain_words(text: str) -> Counter[str]:
    """The tokens of the textbook methods: lower-cased words, and how often each occurs."""
    return Counter([PLAIN + word for word in _PLAIN_WORD.findall(text.lower())])


def clue_words(text: str) -> list[str]:
    """The words of a text, as clues would name them."""
    return [piece.shown for piece in Reading(Message(text)).pieces]
