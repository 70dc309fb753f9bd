"""Giving verdicts from the scopes that a group sees, cached until one of its scopes changes."""

from chatsieve_model import thresholds
from chatsieve_model.records import MIN_EXAMPLES, Example, Message, Repeat, Result
from chatsieve_model.scoring import copies
from chatsieve_model.scoring.textbook import Textbook
from chatsieve_model.scoring.tuned import Tuned, Weighing
from chatsieve_model.store import calibrations, fingerprints, labels
from chatsieve_model.store.database import Database
from chatsieve_model.store.lookup import Lookup, Meter, Shipped, shipped_counts
from chatsieve_model.store.scopes import SHARED, STARTER, Scope, visible
from chatsieve_model.text.fingerprint import Fingerprint
from chatsieve_model.thresholds import Budget, Cutoffs, Terms

MIN_WORDS_TO_DELETE = 2  # One word, link, emoji or picture is too little to go on.
MAX_SCORERS = 3_000
MAX_CUTOFFS = 20  # For each scorer


def _share_of_flag(starter: Tuned, message: Message) -> float:
    return starter.weigh(message).score / thresholds.cutoffs([], Budget()).flag


class Scorer:
    """Scores against a scope and those that it builds on, as they stand at one generation."""

    def __init__(
        self, db: Database, lookups: list[Lookup | Shipped], meter: Meter, general: "Scorer | None"
    ) -> None:
        """`general` knows only what all groups share. It is None if this one is that."""
        self._general = general
        self._db = db
        self._lookups = lookups
        self.is_in_memory = False  # Whether it is known to need no database
        self.scopes = scopes = [lookup.scope for lookup in lookups]
        self.tuned = Tuned(lookups, meter)
        self._starter: Tuned | None = general._starter if general else None
        if not general and scopes and scopes[0].name == STARTER:
            self._starter = Tuned(lookups[:1], meter)
        self.textbook = Textbook(db, scopes)
        self.ready = min(sum(s.spam for s in scopes), sum(s.ham for s in scopes)) >= MIN_EXAMPLES
        self._with_precedents = [s.id for s in reversed(scopes) if fingerprints.exist(db, s.id)]
        self._calibrations = calibrations.stored(db, scopes)
        # Counts that another tokenizer made only flag, until they are rebuilt.
        self._is_outdated = any(scope.is_outdated for scope in scopes)
        self._cutoffs: dict[Terms, Cutoffs] = {}

    def classify(self, message: Message, terms: Terms) -> Result:
        weighing = self.tuned.weigh(message)
        if terms.adverts:
            weighing = self.tuned.as_an_advert(weighing)
        verdict = self.cutoffs(terms).verdict(weighing.score)
        if verdict == "spam" and (
            not self._may_delete(weighing)
            or (terms.spares_unknown_languages and self._cannot_read(message))
        ):
            verdict = "unsure"
        result = Result(verdict, weighing.score, weighing.clues)
        if self._with_precedents:
            fingerprint = Fingerprint.of(message, weighing.reading)
            if found := copies.precedent(self._db, self._with_precedents, message, fingerprint):
                result.copy_of, original = found
                result.verdict = result.copy_of or verdict
                if result.copy_of != "ham":
                    result.repeat = self.repeat(message, original, terms)
        elif not self.is_in_memory:
            self.is_in_memory = all(lookup.is_in_memory for lookup in self._lookups)
        return result

    def _may_delete(self, weighing: Weighing) -> bool:
        return len(weighing.reading.pairs) >= MIN_WORDS_TO_DELETE and not self._is_outdated

    def _cannot_read(self, message: Message) -> bool:
        """With no ham in a language, one label makes a greeting in it score as spam."""
        if not self._starter or self.tuned.has_plentiful_ham:
            return False
        suspicion = _share_of_flag(self._starter, message)
        return not (
            suspicion >= 1
            or copies.is_known(message, self.tuned, suspicion)
            or copies.has_a_contact(message)
        )

    def repeat(self, message: Message, original: Message, terms: Terms) -> Repeat | None:
        """Scores it without the group's labels, since the one on `original` has tilted them."""
        general = self._general or self
        is_shared = any(
            labels.current(self._db, at.id, original.digest) for at in general.scopes[-1:]
        )

        def weigh(text: Message) -> Weighing:
            if is_shared:
                return general.tuned.weigh_without(text, Example(original, "spam"))
            return general.tuned.weigh(text)

        def suspicion(text: Message) -> float:
            # In real spam, greetings are common enough to be clues.
            if starter := general._starter:
                return _share_of_flag(starter, text)
            return weigh(text).score / delete

        delete = general.cutoffs(terms).delete
        if not (likeness := copies.likeness(message, original, self.tuned, suspicion)):
            return None
        weighing = weigh(message)
        if terms.adverts:
            weighing = general.tuned.as_an_advert(weighing)
        is_spam_anyway = weighing.score > delete and general._may_delete(weighing)
        is_doubtful = likeness == "commonplace" and not is_spam_anyway
        return Repeat(original, likeness, "unsure" if is_doubtful else "spam")

    def cutoffs(self, terms: Terms) -> Cutoffs:
        if not self.ready:
            return thresholds.NEVER
        if not (cutoffs := self._cutoffs.get(terms)):
            if len(self._cutoffs) >= MAX_CUTOFFS:
                self._cutoffs.clear()
            cutoffs = self._cutoffs[terms] = thresholds.cutoffs(self._calibrations, terms.budget)
        return cutoffs


class Scorers:
    def __init__(self, db: Database, *, use_starter: bool) -> None:
        self._db = db
        self._uses_starter = use_starter
        self._meter = Meter()
        self._version: object = None
        self.clear()

    def clear(self) -> None:
        """Forget everything. After a rollback, a generation's number may be used again."""
        self._lookups: dict[str, Lookup] = {}
        self._scorers: dict[str, Scorer] = {}
        self._checked: dict[str, Scorer] = {}  # Known to be true at that version of the database

    def at_hand(self, name: str) -> Scorer | None:
        """The scope's scorer, if it is current and can score from memory alone."""
        scorer = self._checked.get(name)
        is_at_hand = scorer and scorer.is_in_memory and self._db.version() == self._version
        return scorer if is_at_hand else None

    def of(self, name: str) -> Scorer:
        version = self._db.version()
        if len(self._scorers) > MAX_SCORERS:
            self.clear()
        if version != self._version or len(self._checked) > MAX_SCORERS:
            self._version, self._checked = version, {}
        if not (scorer := self._checked.get(name)):
            scorer = self._checked[name] = self._renewed(name)
        return scorer

    def scopes(self, name: str) -> list[Scope]:
        """All that a scope is scored against, the most general first."""
        shipped = [shipped_counts("tuned").scope] if self._uses_starter else []
        return shipped + visible(self._db, name)

    def _renewed(self, name: str) -> Scorer:
        scopes = self.scopes(name)
        key = scopes[-1].name if scopes else ""  # Groups with no labels share one scorer.
        scorer = self._scorers.get(key)
        if not scorer or scorer.scopes != scopes:
            general = None if key in ("", STARTER, SHARED) else self._renewed(SHARED)
            lookups = list(map(self._lookup, scopes))
            scorer = self._scorers[key] = Scorer(self._db, lookups, self._meter, general)
        return scorer

    def _lookup(self, scope: Scope) -> Lookup | Shipped:
        if scope.name == STARTER:
            return shipped_counts("tuned")
        lookup = self._lookups.get(scope.name)
        if not lookup or lookup.scope != scope:
            if scope.name == SHARED:  # Or idle groups would keep old copies of it in memory.
                self._scorers.clear()
            lookup = self._lookups[scope.name] = Lookup(self._db, scope, self._meter)
        return lookup
