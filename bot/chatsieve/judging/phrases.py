"""Matching a group's blocked and allowed phrases and domains."""

from functools import lru_cache
from itertools import accumulate

import regex

from chatsieve.store.rules import Rule
from chatsieve_model.engine import UNSPACED, clean, rejoin, word_skeleton

_DOMAIN = regex.compile(r"(?:\w+://)?(?:www\.)?((?:[\w-]+\.)+\p{L}[\w-]+(?:/\S*?)?)/?")
_SIGN = r"[\p{Extended_Pictographic}\p{Sc}+@#%]"  # Without its sign, "18+" would block "18:00".
_WORD = regex.compile(rf"{UNSPACED}|[\w--{UNSPACED}]+|{_SIGN}", regex.V1)
_LETTER = rf"[\w--{UNSPACED}]"
_CHUNK = regex.compile(r"\S+")


def key_of(text: str) -> str:
    """What two ways of writing one rule have in common. Empty if there is nothing to match."""
    plain = clean(text).strip()
    if domain := _DOMAIN.fullmatch(plain.lower()):
        return domain[1]
    return " ".join(_WORD.findall(word_skeleton(plain)))


def _is_domain(key: str) -> bool:
    return "." in key


@lru_cache(maxsize=5_000)
def _pattern(key: str) -> regex.Pattern[str]:
    """Finds the key in a text's skeleton."""
    if _is_domain(key):
        body = rf"(?<!-){regex.escape(word_skeleton(key))}(?!-\w|\.\w)"
    else:
        body = r"\W{0,9}".join(map(regex.escape, key.split()))
    before = rf"(?<!{_LETTER})" if regex.match(_LETTER, key[0], regex.V1) else ""
    after = rf"(?!{_LETTER})" if regex.match(_LETTER, key[-1], regex.V1) else ""
    return regex.compile(before + body + after, regex.V1)


@lru_cache(maxsize=1_000)
def _link_to(domain: str) -> regex.Pattern[str]:
    """Fits a whole link, as written: a look-alike of an allowed domain is not allowed."""
    link = rf"(?:https?://)?(?:[\w-]{{1,63}}\.){{0,5}}{regex.escape(domain)}(?:[/?#]\S*)?"
    return regex.compile(rf"\W{{0,3}}{link}\W{{0,3}}", regex.IGNORECASE)


def blocked(text: str, rules: list[Rule]) -> Rule | None:
    """The first blocked phrase or domain in a text, outside anything allowed."""
    if not (blocking := [rule for rule in rules if rule.kind == "block"]):
        return None
    folded = word_skeleton(clean(rejoin(without_allowed(text, rules), None)[0]))
    return next((rule for rule in blocking if _pattern(rule.key).search(folded)), None)


def without_allowed(text: str, rules: list[Rule]) -> str:
    """What is left to judge. An allowed phrase is no free pass for the words around it."""
    for key in [rule.key for rule in rules if rule.kind == "allow"]:
        text = _without_links(text, key) if _is_domain(key) else _without_phrase(text, key)
    return text


def _without_links(text: str, domain: str) -> str:
    fits = _link_to(domain).fullmatch
    return _CHUNK.sub(lambda chunk: "" if fits(chunk[0]) else chunk[0], text)


def _without_phrase(text: str, key: str) -> str:
    if not (found := list(_pattern(key).finditer(word_skeleton(clean(text))))):
        return text
    cut = {place for match in found for place in range(*match.span())}
    starts = accumulate((len(word_skeleton(clean(letter))) for letter in text), initial=0)
    return "".join(letter for letter, start in zip(text, starts, strict=False) if start not in cut)
