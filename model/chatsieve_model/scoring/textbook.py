"""The two textbook methods, which read plain words only."""

from collections import defaultdict
from math import fsum

from chatsieve_model import bayes
from chatsieve_model.records import MAX_CLUES, Clue, Method, Result, Verdict
from chatsieve_model.store import counts, lookup
from chatsieve_model.store.database import Database
from chatsieve_model.store.scopes import STARTER, Scope
from chatsieve_model.text.tokens import PLAIN, plain_words


class Textbook:
    """Scores against the sum of some scopes, as they stand at one generation."""

    def __init__(self, db: Database, scopes: list[Scope]) -> None:
        self._db = db
        self._editions = [scope.edition for scope in scopes if scope.name != STARTER]
        self._has_starter = len(self._editions) < len(scopes)
        self._messages = (sum(s.spam for s in scopes), sum(s.ham for s in scopes))
        self._totals: tuple[int, int, int] | None = None

    def classify(self, text: str, method: Method, alpha: float) -> Result:
        if not all(self._messages):
            return Result("unsure", 0.0, list, probability=0.5)  # There are no odds to compare.
        prior = bayes.log_prior(self._messages)
        if method == "multinomial":
            clues = self._multinomial_clues(text, alpha)
        else:
            clues = self._document_clues(text, prior)
        score = fsum([prior, *(clue.weight for clue in clues)])
        verdict: Verdict = "unsure" if abs(score) < bayes.TIE else "spam" if score > 0 else "ham"
        heaviest = sorted(clues, key=lambda clue: -abs(clue.weight))[:MAX_CLUES]
        return Result(verdict, score, heaviest.copy, probability=bayes.probability(score))

    def _multinomial_clues(self, text: str, alpha: float) -> list[Clue]:
        self._totals = self._totals or self._plain_totals()
        in_spam, in_ham, vocabulary = self._totals
        words = plain_words(text)
        clues = []
        for word, (_, _, spam, ham) in self._sums(list(words)).items():
            weight = bayes.multinomial_weight((spam, ham), (in_spam, in_ham), vocabulary, alpha)
            clues.append(Clue.of("word", word.removeprefix(PLAIN), words[word] * weight))
        return clues

    def _document_clues(self, text: str, prior: float) -> list[Clue]:
        words = list(plain_words(text))
        sums = self._sums(words)
        clues = []
        for word in words:
            spam, ham, _, _ = sums[word]
            weight = bayes.document_weight((spam, ham), self._messages)
            clues.append(
                Clue.of("word", word.removeprefix(PLAIN), weight, bayes.probability(prior + weight))
            )
        return clues

    def _starter(self) -> dict[str, list[int]]:
        return lookup.plain_counts() if self._has_starter else {}

    def _plain_totals(self) -> tuple[int, int, int]:
        """The words in spam, those in ham, and the distinct ones."""
        starter = self._starter()
        spam, ham = (sum(row[at] for row in starter.values()) for at in (2, 3))
        distinct = len(starter)
        for word, in_spam, in_ham in counts.plain_uses(self._db, self._editions):
            spam, ham, distinct = spam + in_spam, ham + in_ham, distinct + (word not in starter)
        return spam, ham, distinct

    def _sums(self, words: list[str]) -> defaultdict[str, list[int]]:
        sums: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0, 0, 0])
        starter = self._starter()
        sums.update((word, starter[word]) for word in words if word in starter)
        for edition in self._editions:
            for token, *row in counts.read_rows(self._db, edition, words):
                sums[token] = [total + more for total, more in zip(sums[token], row, strict=True)]
        return sums
