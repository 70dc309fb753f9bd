"""The tuned method: weights from the counts of several scopes, and a score from the weights."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import compress, filterfalse, repeat

import regex

from chatsieve_model import bayes
from chatsieve_model.records import MAX_CLUES, Clue, ClueKind, Example, Message
from chatsieve_model.store.lookup import SPAM_UNIT, Lookup, Meter, Shipped, shipped_counts
from chatsieve_model.store.scopes import STARTER
from chatsieve_model.text.normalize import UNSPACED
from chatsieve_model.text.tokens import Reading

# How much each kind of token counts. A word gives up to four, so each of those counts for less.
STRENGTHS = {
    "word": 1.15,
    "stem": 0.5,
    "root": 0.7,
    "pair": 0.9,
    "character": 2.2,
    "triple": 2.2,
    "number": 0.25,
    "shape": 1.8,
    "emoji": 1.8,
    "mark": 1.1,
    "capitals": 0.6,
    "disguise": 1.5,
    "link": 0.9,
    "host": 0.6,
    "zone": 0.6,
    "mention": 0.6,
    "address": 1.2,
    "extra": 1.0,
}
OPENING_STRENGTH = 1.5  # The first word's pair, which has no word before it
CHARACTER_PAIR_STRENGTH = 2.5
PLENTIFUL_HAM = 300  # Enough to hold a language's everyday words

_UNSPACED = regex.compile(UNSPACED)
_NOTHING, _ZEROS = repeat(0j), repeat(0)

Counts = tuple[int, ...]  # A token's, from each source


def strength(token: str) -> float:
    kind, _, rest = token.partition(":")
    if kind == "pair":
        if rest[0] == " ":
            return OPENING_STRENGTH
        if _ends_unspaced(rest):
            return CHARACTER_PAIR_STRENGTH
    return STRENGTHS[kind]


def _is_a_phrase(token: str) -> bool:
    """Two Chinese characters make only a word."""
    return token.startswith("triple:") or (token.startswith("pair:") and not _ends_unspaced(token))


def _ends_unspaced(token: str) -> bool:
    return token[-1] >= "\u0e00" and bool(_UNSPACED.match(token[-1]))  # Thai is the first of them.


_cached_term = lru_cache(maxsize=20_000)(bayes.term)


class Tuned:
    """Scores against some scopes, as they stand at one generation."""

    def __init__(
        self, lookups: Sequence[Lookup | Shipped], meter: Meter, adverts: Shipped | None = None
    ) -> None:
        self._lookups = lookups
        self._meter = meter
        own = [lookup.scope for lookup in lookups if lookup.scope.name != STARTER]
        labels = (sum(scope.spam for scope in own), sum(scope.ham for scope in own))
        self.has_plentiful_ham = labels[1] >= PLENTIFUL_HAM
        self._has_starter = len(own) < len(lookups)  # Then it comes first.
        self._sources = [*lookups, adverts] if adverts else lookups
        spam = sum(each.totals[0] for each in self._sources)
        ham = sum(each.totals[1] for each in self._sources)
        self._messages = (spam, ham)
        if not (spam and ham):  # There are no odds to compare.
            self._sources = []
        self._doubt = (0, 0) if adverts else bayes.doubt(labels)  # They are ham enough.
        self._terms: dict[str, bayes.Term] = {}
        self._by_counts: dict[tuple[int, ...], bayes.Term] = {}

    def forget_terms(self) -> None:
        self._terms, self._by_counts = {}, {}
        vars(self).pop("_with_adverts", None)

    def weigh(self, message: Message) -> "Weighing":
        return self.weigh_reading(Reading(message, self._known_words))

    def weigh_reading(self, reading: Reading) -> "Weighing":
        cache = self._terms
        if missing := list(filterfalse(cache.__contains__, reading.tokens)):
            self._remember(missing)
        return Weighing(reading, list(map(cache.get, reading.tokens, _NOTHING)))

    def as_an_advert(self, weighing: "Weighing") -> "Weighing":
        """Or as it is, if that scores lower."""
        advert = self._with_adverts.weigh_reading(weighing.reading)
        advert.score += bayes.ADVERT_DOUBT
        return advert if advert.score < weighing.score else weighing

    @cached_property
    def _with_adverts(self) -> "Tuned":
        return Tuned(self._lookups, self._meter, shipped_counts("adverts"))

    def weigh_without(self, message: Message, learnt: Example) -> "Weighing":
        """Score a message as if one of the scopes' own examples had never been learnt."""
        theirs = Reading(learnt.message)
        reading = theirs if message is learnt.message else Reading(message)
        own = (theirs.weight, 0) if learnt.label == "spam" else (0, theirs.weight)
        messages = (max(1.0, self._messages[0] - own[0]), max(1.0, self._messages[1] - own[1]))
        found = {}
        for token, counts in self._counts(list(reading.tokens)):
            pair: bayes.Pair = divmod(sum(counts), SPAM_UNIT)
            if token in theirs.tokens:
                pair = (max(0.0, pair[0] - own[0]), pair[1] - own[1])
            pair = self._doubted(pair, counts, is_phrase=_is_a_phrase(token))
            found[token] = strength(token) * _cached_term(pair, messages)
        return Weighing(reading, list(map(found.get, reading.tokens, _NOTHING)))

    def unfamiliar_share(self, message: Message) -> float:
        """The share of its words whose stem no good message has."""
        stems = [
            token
            for piece in Reading(message).pieces
            for token in piece.tokens
            if token.startswith(("stem:", "character:"))
        ]
        holding = self._holding(stems)
        return sum(not holding.get(stem, (0, 0))[1] for stem in stems) / (len(stems) or 1)

    def is_familiar(self, mention: str) -> bool:
        """Whether a good message has it."""
        tokens = [token for piece in Reading(Message(mention)).pieces for token in piece.tokens]
        holding = self._holding(tokens)
        return all(holding.get(token, (0, 0))[1] for token in tokens)

    def in_plentiful_ham(self, tokens: list[str]) -> set[str]:
        """Those that a good message has. None, until there are many real ones."""
        holding = self._holding(tokens) if self.has_plentiful_ham else {}
        return {token for token, (_, ham) in holding.items() if ham}

    def _known_words(self, words: list[str]) -> set[str]:
        tokens = [f"word:{word}" for word in set(words)]
        found = (lookup.holding(tokens).keys() & tokens for lookup in self._sources)
        return {token.removeprefix("word:") for known in found for token in known}

    def _counts(self, tokens: list[str]) -> Iterator[tuple[str, Counts]]:
        """Of those that any source has."""
        columns = [map(lookup.holding(tokens).get, tokens, _ZEROS) for lookup in self._sources]
        rows = list(zip(*columns, strict=False))
        return compress(zip(tokens, rows, strict=False), map(any, rows))

    def _holding(self, tokens: list[str]) -> dict[str, bayes.Pair]:
        return {token: divmod(sum(counts), SPAM_UNIT) for token, counts in self._counts(tokens)}

    def _doubted(self, pair: bayes.Pair, counts: Counts, *, is_phrase: bool) -> bayes.Pair:
        """With what is presumed beside real labels. A phrase of spam is seldom an everyday one."""
        spam, ham = pair
        odds = self._messages[0] / self._messages[1]
        ham_per_spam, spam_per_ham = self._doubt[0] / odds, self._doubt[1] * odds
        shipped_spam, shipped_ham = divmod(counts[0] if self._has_starter else 0, SPAM_UNIT)
        real_spam, real_ham = 0 if is_phrase else spam - shipped_spam, ham - shipped_ham
        return spam + spam_per_ham * real_ham, ham + ham_per_spam * real_spam

    def _remember(self, tokens: list[str]) -> None:
        # Unknown tokens are not cached: most never come again.
        terms, by_counts = self._terms, self._by_counts
        before = len(terms) + len(by_counts)
        for token, counts in self._counts(tokens):
            key = (*counts, is_phrase := _is_a_phrase(token))
            if (term := by_counts.get(key)) is None:
                pair = self._doubted(divmod(sum(counts), SPAM_UNIT), counts, is_phrase=is_phrase)
                term = by_counts[key] = bayes.term(pair, self._messages)
            terms[token] = strength(token) * term
        self._meter.terms += len(terms) + len(by_counts) - before


class Weighing:
    """A message's score, and what went into it."""

    __slots__ = ("_counted", "_terms", "reading", "score")

    def __init__(self, reading: Reading, terms: list[bayes.Term]) -> None:
        self.reading = reading
        self._terms = terms
        self._counted: list[str] | None = None  # Set when one stretch gave the score
        words = len(reading.stems)
        self.score = bayes.tuned_score(sum(terms, words * bayes.WORD))
        if words >= bayes.SHORTEST_PADDED:
            self._see_through_padding()

    def _see_through_padding(self) -> None:
        unspent = dict(zip(self.reading.tokens, self._terms, strict=True))
        by_piece = list(self.reading.in_order())
        # A token counts once, where it first stands.
        steps = [
            sum([unspent.pop(token, 0j) for token in tokens], bayes.WORD if piece.stem else 0j)
            for piece, tokens in by_piece
        ]
        start, end = bayes.spammiest_stretch(steps)
        score = bayes.stretch_score(sum(steps[start:end], 0j), len(self.reading.stems))
        if end and score > self.score:
            self.score = score
            self._counted = [token for _, tokens in by_piece[start:end] for token in tokens]

    def clues(self) -> list[Clue]:
        """The heaviest words, each with the summed weight of its tokens."""
        names = self.reading.clue_names()
        counted = set(self._counted or self.reading.tokens)
        weights: defaultdict[tuple[ClueKind, str], float] = defaultdict(float)
        for token, term in zip(self.reading.tokens, self._terms, strict=True):
            if term and token in counted:
                weights[names[token]] += term.real
        heaviest = sorted(weights.items(), key=lambda item: -abs(item[1]))[:MAX_CLUES]
        return [Clue.of(kind, value, weight) for (kind, value), weight in heaviest]
