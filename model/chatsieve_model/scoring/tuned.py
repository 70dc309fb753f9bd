"""The tuned method: weights from the counts of several scopes, and a score from the weights."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import compress
from typing import Any

from chatsieve_model import bayes
from chatsieve_model.records import MAX_CLUES, Clue, ClueKind, Example, Message
from chatsieve_model.store.lookup import SPAM_UNIT, Lookup, Meter, Shipped, shipped_counts
from chatsieve_model.store.scopes import STARTER
from chatsieve_model.text.tokens import Reading

# How much each kind of token counts. A word gives up to four, so each of those counts for less.
STRENGTHS = {
    "word": 1.15,
    "stem": 0.5,
    "root": 0.7,
    "pair": 0.9,
    "opening pair": 1.5,
    "opening character": 1.5,
    "character pair": 2.5,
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
PHRASES = {"pair", "opening pair", "triple"}  # Two Chinese characters make only a word.
PLENTIFUL_HAM = 300  # Enough to hold a language's everyday words

Profile = tuple[Any, ...]  # A token's kind, and its counts in each source: all that its term needs


class _Terms(dict[Profile, bayes.Term]):
    """What a token adds to a score. Thousands of tokens have one profile, so each is kept."""

    def __init__(
        self, messages: bayes.Pair, doubt: bayes.Pair, has_starter: bool, meter: Meter
    ) -> None:
        self._has_starter = has_starter  # Then it is the first source.
        self._meter = meter
        self._odds = messages[0] / messages[1] if all(messages) else 1
        self._ham_per_spam, self._spam_per_ham = doubt[0] / self._odds, doubt[1] * self._odds

    def __missing__(self, profile: Profile) -> bayes.Term:
        term = self[profile] = self.work_out(profile, self._odds)
        self._meter.note(self, 1)
        return term

    def work_out(
        self, profile: Profile, odds: float, less: tuple[int, int] | None = None
    ) -> bayes.Term:
        """With what is presumed beside real labels. A phrase of spam is seldom an everyday one."""
        if not (both := sum(profile[1:])):
            return 0j
        kind, (spam, ham) = profile[0], divmod(both, SPAM_UNIT)
        if less:
            spam, ham = max(0, spam - less[0]), ham - less[1]
        shipped_spam, shipped_ham = divmod(profile[1], SPAM_UNIT) if self._has_starter else (0, 0)
        real_spam, real_ham = 0 if kind in PHRASES else spam - shipped_spam, ham - shipped_ham
        return STRENGTHS[kind] * bayes.term(
            spam + self._spam_per_ham * real_ham, ham + self._ham_per_spam * real_spam, odds
        )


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
        self._sources = lookups if adverts is None else [*lookups, adverts]
        spam = sum(each.totals[0] for each in self._sources)
        ham = sum(each.totals[1] for each in self._sources)
        self._messages = (spam, ham)
        if not (spam and ham):  # There are no odds to compare.
            self._sources = []
        doubt = bayes.doubt(labels) if adverts is None else (0, 0)  # They are ham enough.
        self._terms = _Terms(self._messages, doubt, len(own) < len(lookups), meter)

    def weigh(self, message: Message) -> "Weighing":
        return self.weigh_reading(Reading(message, self._known_words))

    def weigh_reading(self, reading: Reading) -> "Weighing":
        return Weighing(reading, list(map(self._terms.__getitem__, self._profiles(reading.tokens))))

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
        odds = max(1, self._messages[0] - own[0]) / max(1, self._messages[1] - own[1])
        terms = [
            self._terms.work_out(profile, odds, own if token in theirs.tokens else None)
            for token, profile in zip(reading.tokens, self._profiles(reading.tokens), strict=True)
        ]
        return Weighing(reading, terms)

    def in_ham(self, tokens: Collection[str]) -> set[str]:
        """Those that a good message has."""
        return set(compress(tokens, (both % SPAM_UNIT for both in self._counts(tokens))))

    def unfamiliar_share(self, message: Message) -> float:
        """The share of its words whose stem no good message has."""
        stems = [
            token
            for piece in Reading(message).pieces
            for token in piece.tokens
            if token.startswith(("stem:", "character:"))
        ]
        familiar = self.in_ham(stems)
        return sum(stem not in familiar for stem in stems) / (len(stems) or 1)

    def is_familiar(self, mention: str) -> bool:
        """Whether a good message has it."""
        tokens = {token for piece in Reading(Message(mention)).pieces for token in piece.tokens}
        return self.in_ham(tokens) == tokens

    def _known_words(self, words: list[str]) -> set[str]:
        distinct = set(words)
        return set(compress(distinct, self._counts([f"word:{word}" for word in distinct])))

    def _counts(self, tokens: Collection[str]) -> Iterable[int]:
        return map(sum, zip(*[source.counts(tokens) for source in self._sources], strict=True))

    def _profiles(self, tokens: dict[str, str]) -> Iterable[Profile]:
        columns: list[Iterable[object]] = [tokens.values()]
        for source in self._sources:
            columns.append(source.counts(tokens))
        return zip(*columns)  # noqa: B905 (`strict` is slow)


class Weighing:
    """A message's score, and what went into it."""

    __slots__ = ("_stretch", "_terms", "reading", "score")

    def __init__(self, reading: Reading, terms: list[bayes.Term]) -> None:
        self.reading = reading
        self._terms = terms
        self._stretch: slice | None = None  # The pieces that gave the score, if not all did
        words = len(reading.pairs)
        self.score = bayes.tuned_score(sum(terms, words * bayes.WORD))
        if words >= bayes.SHORTEST_PADDED:
            self._see_through_padding()

    def _see_through_padding(self) -> None:
        unspent = dict(zip(self.reading.tokens, self._terms, strict=True))
        steps, pairs = [], iter(self.reading.pairs)
        for tokens, _, stem, _, _, _, _ in self.reading.bare:
            step = bayes.WORD if stem else 0j
            for token in tokens:
                step += unspent.pop(token, 0j)  # A token counts once, where it first stands.
            steps.append(step + unspent.pop(next(pairs), 0j) if stem else step)
        start, end = bayes.spammiest_stretch(steps)
        score = bayes.stretch_score(sum(steps[start:end], 0j), len(self.reading.pairs))
        if end and score > self.score:
            self.score, self._stretch = score, slice(start, end)

    def clues(self) -> list[Clue]:
        """The heaviest words, each with the summed weight of its tokens."""
        names = self.reading.clue_names()
        counted = set(self.reading.tokens)
        if self._stretch:
            counted = {token for each in self.reading.in_order()[self._stretch] for token in each}
        weights: defaultdict[tuple[ClueKind, str], float] = defaultdict(float)
        for token, term in zip(self.reading.tokens, self._terms, strict=True):
            if term and token in counted:
                weights[names[token]] += term.real
        heaviest = sorted(weights.items(), key=lambda item: -abs(item[1]))[:MAX_CLUES]
        return [Clue.of(kind, value, weight) for (kind, value), weight in heaviest]
