"""A message's tokens. Each starts with its kind, as in `stem:mone`."""

import unicodedata
from collections import Counter
from itertools import pairwise

import regex

from chatsieve_model import bayes
from chatsieve_model.records import ClueKind, Message
from chatsieve_model.text.normalize import tables_checksum
from chatsieve_model.text.pieces import DISGUISE, ORDINARY, Bare, Piece, bare_word, cut
from chatsieve_model.text.spacing import Vocabulary, rejoin

TOKENIZER_NUMBER = 5  # Raise it with any change to the tokens.
# Counts made by another tokenizer are rebuilt.
TOKENIZER = (
    f"{TOKENIZER_NUMBER} unicode {unicodedata.unidata_version} tables {tables_checksum():08x}"
)
PLAIN = "plain:"
EXTRA = "extra:"
EVERY_MESSAGE = "message:"  # Counted for each label, so that its row holds the totals
# The kinds of the first word's pair, which has no word before it
OPENING = {"pair": "opening pair", "character pair": "opening character"}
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


# What each run of non-space characters gives. People use the same ones again and again.
_words: dict[str, Bare] = {}
_chunks: dict[str, tuple[Bare, ...]] = {}  # Those that are more than a word


def clear_caches() -> None:
    _words.clear()
    _chunks.clear()


def bare_pieces(text: str) -> list[Bare]:
    """Of a text whose words are whole."""
    pieces: list[Bare] = []
    for chunk in text.split():
        if word := _words.get(chunk):
            pieces.append(word)
        else:
            pieces += _chunks.get(chunk) or _cut_and_cache(chunk)
    return pieces


def _cut_and_cache(chunk: str) -> tuple[Bare, ...]:
    if len(_words) + len(_chunks) >= CHUNKS_CACHED:
        clear_caches()
    if len(chunk) > LONGEST_CACHED or not (ordinary := ORDINARY.fullmatch(chunk)):
        pieces = tuple([piece[:] for piece in cut(chunk)])
    elif ordinary[2]:
        pieces = tuple(bare_pieces(" ".join(ordinary.groups())))
    else:
        word = _words[chunk] = bare_word(chunk)
        return (word,)
    if len(pieces) <= MOST_PIECES_CACHED and len(chunk) <= LONGEST_CACHED:
        _chunks[chunk] = pieces
    return pieces


class Reading:
    """One message, cut up. `tokens` holds each token once, with its kind, in a repeatable order."""

    __slots__ = ("bare", "pairs", "tokens")

    def __init__(self, message: Message, vocabulary: Vocabulary | None = None) -> None:
        text, is_spaced = rejoin(message.text, vocabulary)
        self.bare = bare_pieces(text)
        tokens: list[str] = []
        kinds: list[str] = []
        pairs, pair_kinds, previous = [], [], ""
        for its_tokens, its_kinds, stem, pair_kind, _, _, _ in self.bare:
            tokens += its_tokens
            kinds += its_kinds
            if stem:
                pairs.append(f"pair:{previous} {stem}")
                pair_kinds.append(pair_kind if previous else OPENING[pair_kind])
                previous = stem
        self.pairs = pairs  # One for each word, number, link or mention: the pair that ends at it
        self.tokens = dict(zip(tokens + pairs, kinds + pair_kinds))  # noqa: B905 (`strict` is slow)
        if is_spaced:
            self.tokens[DISGUISE] = "disguise"
        for token in message.extra:
            self.tokens[EXTRA + token] = "extra"

    @property
    def pieces(self) -> list[Piece]:
        return list(map(Piece._make, self.bare))

    @property
    def weight(self) -> int:
        return bayes.message_weight(len({stem for _, _, stem, _, _, _, _ in self.bare if stem}))

    def in_order(self) -> list[tuple[str, ...]]:
        """The tokens of each piece in turn, with the pair that ends at it."""
        pairs = iter(self.pairs)
        return [
            (*tokens, next(pairs)) if stem else tokens for tokens, _, stem, _, _, _, _ in self.bare
        ]

    def clue_names(self) -> dict[str, tuple[ClueKind, str]]:
        """The kind and value of the clue that each token adds to."""
        names: dict[str, tuple[ClueKind, str]] = {
            token: ("extra", token.removeprefix(EXTRA))
            for token, kind in self.tokens.items()
            if kind == "extra"
        }
        pieces = self.pieces
        for piece, tokens in zip(pieces, self.in_order(), strict=True):
            for token in tokens:
                names.setdefault(token, ("word", piece.shown))
        # One Chinese character says little, so there the pair is the word.
        for first, second in pairwise(piece for piece in pieces if piece.stem):
            if first.kinds[0] == second.kinds[0] == "character":
                names[f"pair:{first.stem} {second.stem}"] = ("word", first.shown + second.shown)
        return names | {token: (kind, "") for token, kind in _TRAITS.items()}


def plain_words(text: str) -> Counter[str]:
    """The tokens of the textbook methods: lower-cased words, and how often each occurs."""
    return Counter([PLAIN + word for word in _PLAIN_WORD.findall(text.lower())])


def clue_words(text: str) -> list[str]:
    """The words of a text, as clues would name them."""
    return [piece.shown for piece in Reading(Message(text)).pieces]
