"""What a group's blocked and allowed rules mean, and matching all of them at once."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

import regex

from chatsieve.detect import addresses
from chatsieve.detect.addresses import Address
from chatsieve.detect.detection import (
    ANY_POST,
    ANY_TEXT,
    UNTRUSTED,
    Context,
    Detector,
    Excerpter,
    Finding,
    Judgement,
)
from chatsieve.features.rules.phrases import (
    Letters,
    Phrases,
    clean_around_signs,
    has_letterlike_sign,
    looks_like,
)
from chatsieve.features.rules.spelling import Likeness
from chatsieve.store.connection import Store, fresh_id
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import Hit, Weight
from chatsieve.store.tables import Table
from chatsieve.telegram.post import Post
from chatsieve_model.engine import clean, rejoin, word_skeleton
from chatsieve_model.records import Message

# A suspect one never deletes. It comes from an import, and honest people write it too.
Kind = Literal["block", "allow", "suspect"]
Form = Literal["phrase", "stem", "domain", "zone", "account"]

_ZONE = regex.compile(r"\*?\.(\p{L}[\w-]+)")
# What the bot itself writes into the text: a mention with no username, and a username's sign.
_MENTION_LINE = regex.compile(r"^tg://user\?id=\d+$", regex.MULTILINE)
_USERNAME_SIGN = regex.compile(r"(?<!\S)@(?=\w+$)", regex.MULTILINE)
_USERNAME = regex.compile(r"@\w+$", regex.MULTILINE)
_CAPITAL_IN_A_SENTENCE = regex.compile(r"(?<=[\w:] +)\p{Lu}")  # It starts a name.


class Rule(NamedTuple):
    """A row of the `rules` table."""

    id: int
    chat: int
    key: str
    text: str
    kind: Kind


def own_rules(db: Store, chat: int) -> list[Rule]:
    return [Rule(*row) for row in db.conn.execute("SELECT * FROM rules WHERE chat = ?", (chat,))]


def by_meaning(db: Store, chat: int) -> dict[str, list[Rule]]:
    """Its own, by today's keys, which may not be those that they were stored under."""
    found: dict[str, list[Rule]] = {}
    for rule in own_rules(db, chat):
        meaning = meaning_of(rule.text)
        found.setdefault(meaning.key if meaning else rule.key, []).append(rule)
    return found


def in_force(db: Store, group: Group) -> list[Rule]:
    """Its own, and those of the rest of its family."""
    if not group.family:
        return own_rules(db, group.chat)
    query = "SELECT * FROM rules WHERE chat IN (SELECT chat FROM groups WHERE family = ?)"
    return [Rule(*row) for row in db.conn.execute(query, (group.family,))]


def put(db: Store, chat: int, key: str, text: str, kind: Kind | None) -> None:
    """Set the one rule for a key, or with no kind remove it."""
    db.conn.execute("DELETE FROM rules WHERE chat = ? AND key = ?", (chat, key))
    if kind:
        db.conn.execute(
            f"INSERT INTO rules VALUES ({fresh_id('rules')}, ?, ?, ?, ?)", (chat, key, text, kind)
        )


class Meaning(NamedTuple):
    form: Form
    shown: str
    key: str  # What two ways of writing one rule have in common
    address: Address | None = None
    is_stem: bool = False
    has_sign: bool = False  # One that would pass for a letter


@lru_cache(maxsize=10_000)  # Each new rule is compared with all the others.
def meaning_of(text: str) -> Meaning | None:
    """None if there is nothing in it to match."""
    plain = " ".join(clean(text).split())
    if zone := _ZONE.fullmatch(plain.lower()):
        return Meaning("zone", f".{zone[1]}", f"zone:{zone[1]}", Address(zone[1]))
    is_stem = plain.endswith("*")
    for start, end, address in islice(addresses.find(plain), 1):
        if not any(map(str.isalnum, plain[:start] + plain[end:])):
            return _meaning_of_address(address, is_stem=is_stem and not plain.endswith("/*"))
    form: Form = "stem" if is_stem else "phrase"
    if has_sign := has_letterlike_sign(text):
        key, shown = Letters(clean_around_signs(text)).key, " ".join(text.split())
    else:
        key = Letters(plain).key
        shown = plain if is_stem else key
    # Stored keys that start with "phrase:" or "stem:" have no marks, and must not be met again.
    prefix = "start" if is_stem else "words"
    return Meaning(form, shown, f"{prefix}:{key}", None, is_stem, has_sign) if key else None


def _meaning_of_address(address: Address, *, is_stem: bool) -> Meaning:
    if is_stem or address == Address(addresses.TELEGRAM, addresses.INVITE):
        return Meaning("domain", f"{address}*", f"address:{address}*", address, is_stem=True)
    if address.is_account:
        return Meaning("account", f"@{address.path}", f"address:{address}", address)
    return Meaning("domain", str(address), f"address:{address}", address)


def split(line: str) -> list[str]:
    """A line is one rule, except that a line of nothing but addresses gives one for each."""
    parts = regex.findall(r"[^\s,;]+", line)
    is_list = parts and all((each := meaning_of(part)) and each.address for part in parts)
    return parts if is_list else [line]


_Found = tuple[int, int, Rule, Likeness]  # After where it starts and ends


class Match(NamedTuple):
    rest: str  # What is left to judge. An allowed phrase is no free pass for the words around it.
    blocked: Rule | None = None
    suspected: Rule | None = None  # A suspect rule, or a blocked one that it only comes near


class Rulebook:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self.is_empty = not rules
        self._phrases: Phrases[Rule] = Phrases()
        self._with_signs: Phrases[Rule] = Phrases()
        self._addresses: dict[tuple[str, str], list[tuple[Address, Rule]]] = {}
        self._address_stems: dict[int, dict[str, list[Rule]]] = {}  # By their length
        for rule in rules:
            if meaning := meaning_of(rule.text):
                self._add(rule, meaning)

    def _add(self, rule: Rule, meaning: Meaning) -> None:
        if (address := meaning.address) and meaning.is_stem:
            stems = self._address_stems.setdefault(len(str(address)), {})
            stems.setdefault(str(address), []).append(rule)
        elif address:
            key = (word_skeleton(address.host), address.first_step)
            self._addresses.setdefault(key, []).append((address, rule))
        elif meaning.has_sign:
            self._with_signs.add(clean_around_signs(rule.text), rule, is_stem=meaning.is_stem)
        else:
            self._phrases.add(clean(rule.text), rule, is_stem=meaning.is_stem)

    def match(self, text: str, chat: int = 0, added: regex.Pattern[str] = _MENTION_LINE) -> Match:
        """For that group, whose own Block no other group's Allow excuses."""
        if self.is_empty:
            return Match(text)
        whole = rejoin(text, None)[0]
        plain = clean(whole)
        found = [*self._phrases_in(whole, plain, added), *self._addresses_in(plain)]
        allowed = _allowed(found)
        allowed_here = _allowed(each for each in found if each[2].chat == chat)
        blocked = suspected = None
        for start, _, rule, alike in found:
            if rule.kind == "allow" or start in (allowed_here if rule.chat == chat else allowed):
                continue
            if rule.kind == "block" and alike == "same":
                blocked = blocked or rule
            else:
                suspected = suspected or rule
        rest = "".join(c for at, c in enumerate(plain) if at not in allowed) if allowed else text
        return Match(rest, blocked, None if blocked else suspected)

    def match_names(self, signatures: str, chat: int = 0) -> Match:
        """One a line, each with its @username last."""
        return self.match(signatures, chat, _USERNAME_SIGN)

    def _phrases_in(self, whole: str, plain: str, added: regex.Pattern[str]) -> list[_Found]:
        found = list(self._phrases.find(plain))
        if self._with_signs:
            found += self._with_signs.find(clean_around_signs(whole))
        # Nobody wrote what the bot added, so only a rule that spells it out counts.
        ours = {at for each in added.finditer(plain) for at in range(*each.span())}
        return [
            (start, end, rule, alike)
            for start, end, rule, alike in found
            if end - 1 not in ours or rule.text.startswith("tg://")
        ]

    def _addresses_in(self, plain: str) -> Iterator[_Found]:
        if not (self._addresses or self._address_stems):
            return
        for start, end, address in addresses.find(plain):
            is_clear = not addresses.may_be_two_sentences(plain, start, end)
            is_sure = is_clear or _CAPITAL_IN_A_SENTENCE.match(plain, start)
            for rule in self._rules_on(address, by_zone=is_clear):
                yield start, end, rule, "same" if is_sure else "near"

    def _rules_on(self, address: Address, *, by_zone: bool) -> Iterator[Rule]:
        labels = address.host.split(".")
        for host in (".".join(labels[at:]) for at in range(len(labels) - (0 if by_zone else 1))):
            for step in {address.first_step, ""}:
                for wanted, rule in self._addresses.get((word_skeleton(host), step), ()):
                    # A look-alike of an allowed domain is not allowed.
                    fits = host == wanted.host or (
                        rule.kind != "allow" and looks_like(host, wanted.host)
                    )
                    # A mention reaches an account, but is no link to t.me.
                    if fits and (step or address.is_link) and address.is_under(wanted.path):
                        yield rule
            for size, stems in self._address_stems.items():
                if size > len(host) or address.is_link:
                    yield from stems.get(f"{host}/{address.path}"[:size], ())


def _allowed(found: Iterable[_Found]) -> set[int]:
    return {
        at
        for start, end, rule, alike in found
        if rule.kind == "allow" and alike == "same"
        for at in range(start, end)
    }


_compiled = lru_cache(maxsize=200)(Rulebook)


def _read(db: Store, group: Group) -> Rulebook:
    return _compiled(tuple(in_force(db, group)))


def of(db: Store, group: Group) -> Rulebook:
    return db.remembered(_read, group)


def _book(context: Context) -> Rulebook:
    return of(context.core.db, context.group)


def _match(context: Context) -> Match:
    """With any blocked account that it comes from."""
    book, chat = context.once(_book), context.group.chat
    if book.is_empty:
        return Match(context.message.text)
    match = book.match(context.message.text, chat)
    return match._replace(blocked=match.blocked or _blocked_account(context))


def _finding(context: Context, rule: Rule) -> Finding | None:
    # Only the very message that an admin cleared, or the phrase could ride on any such.
    chat, result = context.group.chat or None, context.result
    if result.copy_of == "ham" and context.core.engine.label_on(chat, context.message):
        return None
    return Finding(rule.text)


def blocked_phrase(context: Context) -> Finding | None:
    rule = context.once(_match).blocked
    return _finding(context, rule) if rule else None


def suspect_phrase(context: Context) -> Finding | None:
    rule = context.once(_match).suspected
    return _finding(context, rule) if rule else None


def _names(post: Post) -> str:
    return f"{post.sender.signature}\n{post.sources}"


def _blocked_account(context: Context) -> Rule | None:
    """A rule that names the account itself is meant for it. Words in a name may be chance."""
    for post in context.posts[:1]:
        for username in _USERNAME.findall(_names(post) if post.sender.is_channel else post.sources):
            rule = context.once(_book).match_names(username, context.group.chat).blocked
            if rule and (meaning := meaning_of(rule.text)) and meaning.address:
                return rule
    return None


def blocked_name(context: Context) -> Finding | None:
    """Admins are asked once. A newcomer is held until they, or the check, have answered."""
    book, post = context.once(_book), context.posts[0]
    rule = None if book.is_empty else book.match_names(_names(post), context.group.chat).blocked
    if not rule or rule == _blocked_account(context):
        return None
    asked = [
        each
        for each in context.earlier("blocked name")
        if any(hit.detail == rule.text for hit in each.hits)
    ]
    is_held = context.may_hold and not context.standing.passed
    is_settled = any(each.outcome.label == "ham" for each in asked) if is_held else asked
    return None if is_settled else Finding(rule.text, lesson=Message.of(post.byline))


def as_dict(judged: Judgement) -> dict[str, object]:
    """As `check --json` prints it."""
    fields = judged.result.as_dict() | {"verdict": judged.verdict}
    for hit in judged.hits:
        if hit.kind in ("blocked phrase", "picture phrase"):
            fields.setdefault("rule", hit.detail)
    return fields


ROWS = (
    Table("rules", "move"),
    # A join notice goes quietly: the admins are asked about the name when its owner writes.
    Detector(
        blocked_phrase,
        frozenset({"notice"}),
        Hit("blocked phrase", Weight.DOUBT, is_routine=True, is_quiet=True),
    ),
    Excerpter(lambda context: context.once(_match).rest),
    Detector(
        blocked_phrase,
        ANY_TEXT - {"notice"},
        Hit("blocked phrase", Weight.SPAM, at_least="delete", penalty="strike"),
    ),
    Detector(suspect_phrase, UNTRUSTED, Hit("suspect phrase", Weight.DOUBT)),
    Detector(
        blocked_name,
        ANY_POST - {"notice"},
        Hit("blocked name", Weight.DOUBT, "name", at_least="flag"),
    ),
)
