"""What a group's blocked and allowed rules mean, and matching all of them at once."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, product
from typing import Literal, NamedTuple

import regex

from chatsieve.judging import addresses
from chatsieve.judging.addresses import Address
from chatsieve.judging.phrases import Letters, Phrases, looks_like
from chatsieve.store import rules
from chatsieve.store.connection import Store
from chatsieve.store.rules import Rule
from chatsieve_model.engine import clean, rejoin, word_skeleton

Form = Literal["phrase", "stem", "domain", "zone", "account"]

_ZONE = regex.compile(r"\*?\.(\p{L}[\w-]+)")


class Meaning(NamedTuple):
    form: Form
    shown: str
    key: str  # What two ways of writing one rule have in common
    address: Address | None = None


def meaning_of(text: str) -> Meaning | None:
    """None if there is nothing in it to match."""
    plain = " ".join(clean(text).split())
    if zone := _ZONE.fullmatch(plain.lower()):
        return Meaning("zone", f".{zone[1]}", f"zone:{zone[1]}", Address(zone[1]))
    bare = plain.removeprefix("*").removeprefix(".").removesuffix("/*")
    for start, end, address in islice(addresses.find(bare), 1):
        if (start, end) == (0, len(bare)):
            if address.is_account:
                return Meaning("account", f"@{address.path}", f"address:{address}", address)
            return Meaning("domain", str(address), f"address:{address}", address)
    form: Form = "stem" if plain.endswith("*") else "phrase"
    key = Letters(plain).key
    return Meaning(form, plain if form == "stem" else key, f"{form}:{key}") if key else None


def split(text: str) -> list[str]:
    """One rule a line, except that a line of nothing but addresses gives one for each."""
    found: list[str] = []
    for line in filter(str.strip, text.splitlines()):
        parts = regex.findall(r"[^\s,;]+", line)
        is_list = parts and all((each := meaning_of(part)) and each.address for part in parts)
        found += parts if is_list else [line.strip()]
    return found


class Match(NamedTuple):
    blocked: Rule | None
    rest: str  # What is left to judge. An allowed phrase is no free pass for the words around it.


class Rulebook:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self._phrases: Phrases[Rule] = Phrases()
        self._addresses: dict[tuple[str, str], list[tuple[Address, Rule]]] = {}
        for rule in rules:
            if not (meaning := meaning_of(rule.text)):
                continue
            if address := meaning.address:
                key = (word_skeleton(address.host), address.first_step)
                self._addresses.setdefault(key, []).append((address, rule))
            else:
                self._phrases.add(clean(rule.text), rule, is_stem=meaning.form == "stem")

    def match(self, text: str) -> Match:
        if not (text and (self._addresses or self._phrases)):
            return Match(None, text)
        plain = clean(rejoin(text, None)[0])
        found = [*self._phrases.find(plain), *self._find_addresses(plain)]
        allowed = {
            at for start, end, rule in found if rule.kind == "allow" for at in range(start, end)
        }
        blocked = (
            rule for start, _, rule in found if rule.kind == "block" and start not in allowed
        )
        rest = "".join(c for at, c in enumerate(plain) if at not in allowed) if allowed else text
        return Match(next(blocked, None), rest)

    def _find_addresses(self, text: str) -> Iterator[tuple[int, int, Rule]]:
        for start, end, address in addresses.find(text) if self._addresses else ():
            labels = address.host.split(".")
            hosts = (".".join(labels[at:]) for at in range(len(labels)))
            # A mention reaches an account, but is no link to t.me.
            steps = {address.first_step, ""} if address.is_link else {address.first_step}
            for host, step in product(hosts, steps):
                for wanted, rule in self._addresses.get((word_skeleton(host), step), ()):
                    # A look-alike of an allowed domain is not allowed.
                    fits = host == wanted.host or (
                        rule.kind == "block" and looks_like(host, wanted.host)
                    )
                    if fits and address.is_under(wanted.path):
                        yield start, end, rule


_compiled = lru_cache(maxsize=200)(Rulebook)


def of(db: Store, chat: int) -> Rulebook:
    return _compiled(tuple(rules.of(db, chat)))
