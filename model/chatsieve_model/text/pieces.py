"""Cutting text into words, numbers, links and marks, each with the tokens that it gives alone."""

import re
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import regex

from chatsieve_model.text.normalize import UNSPACED, clean, looks_disguised, skeleton, word_skeleton

STEM_LENGTH = 4
ROOT_LENGTH = 6
DISGUISE = "disguise:"
JAPANESE_SHARE = 0.2  # Of hiragana. Chinese adverts use the odd one as an ornament.
# Without a scheme or a path, a dotted name is more often code or a missing space than a site.
_BARE_DOMAINS = "com|net|org|info|biz|io|me|co|ru|su|ua|uk|de|br|cn|ir|xyz|top|app|site|online|рф"

_LETTERS = rf"[\p{{L}}\p{{M}}\d--{UNSPACED}]"
# Repeats are bounded, and matches start only where a word does, which keeps the time linear.
_HOST = rf"(?<![a-zA-Z\d.-])(?:{_LETTERS}[{_LETTERS}-]{{0,62}}+\.){{1,5}}"
_PATH = rf"[^\s<>\"{UNSPACED}，。]*"
_LINK = rf"""(?P<link>{_LETTERS}{{2,5}}://{_PATH}
    |{_HOST}(?:\p{{L}}{_LETTERS}{{1,11}}/{_PATH}|(?i:{_BARE_DOMAINS})(?![{_LETTERS}_])))"""
_NOT_LINK = rf"""(?P<word>{_LETTERS}++(?:[@$]\p{{L}}{_LETTERS}*)?|\p{{Katakana}}[\p{{Katakana}}ー]+)
    |(?<![a-zA-Z\d])(?P<mention>@[{_LETTERS}_]{{4,}})
    |(?P<character>[เ-ไ]?[\p{{L}}&&{UNSPACED}]\p{{M}}*[ะาำ]?)
    |(?P<emoji>\p{{Extended_Pictographic}}|\p{{Regional_Indicator}}{{2}})\p{{Emoji_Modifier}}?
    |\S"""
_PIECE = regex.compile(_NOT_LINK, regex.V1 | regex.VERBOSE)
_PIECE_OR_LINK = regex.compile(f"{_LINK}|{_NOT_LINK}", regex.V1 | regex.VERBOSE)
# These two only pick a faster way to the same pieces.
_MAYBE_LINK = re.compile(r"\.\w|://")
ORDINARY = re.compile(r"""([а-яёА-ЯЁ]+|[a-zA-Z]+|[0-9]+)([-.,!?:;()"»]*)""")
_UNSPACED = regex.compile(UNSPACED)
_FIRST_UNSPACED = "\u0e00"  # Thai
_DOTTED_WORD = regex.compile(r"(?<!\p{L})\p{L}([-._*·•|])(?:\p{L}\1){2,}\p{L}(?!\p{L})")
_LINK_WORD = regex.compile(r"[\p{L}\d]{3,}")
_LETTER_RUN = regex.compile(r"\D+")
_HAN = regex.compile(r"\p{Han}")
_HIRAGANA = regex.compile(r"\p{Hiragana}")
_DIGIT = regex.compile(r"\d")


class Piece(NamedTuple):
    tokens: tuple[str, ...]
    kinds: tuple[str, ...]  # Of each token
    stem: str  # What stands for it in a pair. Marks and emoji have none.
    pair: str  # The kind of the pair that ends at it
    word: str  # Its skeleton, if it is a word or a number
    link: str  # Set for links and mentions
    shown: str

    @classmethod
    def of(
        cls, shown: str, *tokens: str, stem: str = "", word: str = "", link: str = ""
    ) -> "Piece":
        kinds = tuple([sys.intern(token.partition(":")[0]) for token in tokens])
        return cls(tokens, kinds, stem, _pair_ending_in(stem), word, link, shown)

    def with_token(self, token: str, kind: str) -> "Piece":
        return Piece((*self.tokens, token), (*self.kinds, kind), *self[2:])


# A piece as a bare tuple. Thousands are cached, and the garbage collector passes over those.
Bare = tuple[tuple[str, ...], tuple[str, ...], str, str, str, str, str]


def cut(chunk: str) -> list[Piece]:
    """The pieces of some text that holds no white space."""
    cleaned = clean(chunk)
    if cleaned.isalpha() and max(cleaned) < _FIRST_UNSPACED:  # A faster way to the same piece
        found = [_word(cleaned)]
    else:
        cleaned = _DOTTED_WORD.sub(lambda match: match[0][::2], cleaned)
        matches = (_PIECE_OR_LINK if _MAYBE_LINK.search(cleaned) else _PIECE).finditer(cleaned)
        found = [_MAKERS[match.lastgroup](match[match.lastgroup or 0]) for match in matches]
    if len(found) > 2 and _HAN.search(cleaned):
        _read_unspaced(found, cleaned)
    if found and looks_disguised(chunk):
        found[0] = found[0].with_token(DISGUISE, "disguise")
    return found


def _read_unspaced(found: list[Piece], text: str) -> None:
    """Add runs of three characters, and keep Japanese from being taken for Chinese."""
    is_japanese = len(_HIRAGANA.findall(text)) >= JAPANESE_SHARE * len(text)
    run = ""
    for at, piece in enumerate(found):
        if piece.kinds[0] != "character":
            run = "" if piece.stem else run  # A mark put between characters hides nothing.
        elif is_japanese:
            stem = "ja" + piece.stem
            found[at] = Piece.of(piece.shown, "character:" + stem, stem=stem, word=piece.word)
        elif len(run := run[-2:] + piece.stem) == 3:
            found[at] = piece.with_token("triple:" + run, "triple")


def bare_word(text: str) -> Bare:
    if text.isdecimal():
        shape = "9" * min(len(text), 12)
        figures = ("number:" + text, "shape:" + shape)
        return figures, ("number", "shape"), shape, "pair", text, "", text
    word = word_skeleton(text)
    stem = word[:STEM_LENGTH]
    tokens: tuple[str, ...] = ("word:" + word, "stem:" + stem)
    kinds: tuple[str, ...] = ("word", "stem")
    if len(word) >= ROOT_LENGTH:
        tokens, kinds = (*tokens, "root:" + word[:ROOT_LENGTH]), ("word", "stem", "root")
    if text.isupper() and len(text) > 2:
        tokens, kinds = (*tokens, "capitals:"), (*kinds, "capitals")
    if not text.isalpha() and (shape := _shape(text)):
        tokens, kinds = (*tokens, "shape:" + shape), (*kinds, "shape")
    shown = text if text.islower() else text.lower()  # Cached words are many, so no needless copy
    return tokens, kinds, stem, _pair_ending_in(stem), word, "", shown


def _word(text: str) -> Piece:
    return Piece._make(bare_word(text))


def _pair_ending_in(stem: str) -> str:
    last = stem[-1:]
    return "character pair" if last >= _FIRST_UNSPACED and _UNSPACED.match(last) else "pair"


def _shape(text: str) -> str:
    """`999a` for `150p`. Nothing where the digits more likely stand for letters."""
    shape = _DIGIT.sub("9", _LETTER_RUN.sub("a", text))[:12]
    return shape if "99" in shape or (shape == "9a" and len(text) <= 3) else ""


@lru_cache(maxsize=5_000)
def _character(text: str) -> Piece:
    bare = skeleton(text) or text
    return Piece.of(bare, "character:" + bare, stem=bare, word=bare)


def _link(text: str) -> Piece:
    shown = text.rstrip(".,;:!?)")
    address = shown.split("://", 1)[-1]
    host, _, path = word_skeleton(address).removeprefix("www.").partition("/")
    tokens = ["link:", "host:" + host, "zone:" + host.rpartition(".")[2]]
    if host in _TELEGRAM_HOSTS:
        invite = path.startswith(("+", _JOIN_CHAT))
        kind = "invite" if invite else "bot" if path.split("?")[0].endswith("bot") else "telegram"
        tokens.append("link:" + kind)
    tokens += ["address:" + word for word in _LINK_WORD.findall(f"{host} {path}")[:12]]
    return Piece.of(shown, *tokens, stem="://", link=address.lower())


def _mention(text: str) -> Piece:
    name = word_skeleton(text[1:])
    kinds = ("link:mention", "link:bot") if name.endswith("bot") else ("link:mention",)
    return Piece.of(text, "mention:" + name, *kinds, stem="@", link=text.lower())


@lru_cache(maxsize=500)
def _emoji(text: str) -> Piece:
    return Piece.of(text, "emoji:" + text, "emoji:")


@lru_cache(maxsize=500)
def _mark(text: str) -> Piece:
    return Piece.of(text, "mark:" + text)


_TELEGRAM_HOSTS = {skeleton(host) for host in ("t.me", "telegram.me", "telegram.dog")}
_JOIN_CHAT = skeleton("joinchat")
_MAKERS: dict[str | None, Callable[[str], Piece]] = {
    "link": _link,
    "mention": _mention,
    "word": _word,
    "character": _character,
    "emoji": _emoji,
    None: _mark,
}
