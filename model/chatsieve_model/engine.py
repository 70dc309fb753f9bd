"""The bot's one door into the model. `Classifier`, the users' door, is built on it too."""

from collections.abc import Iterator, Sequence

from sqlite_utils import Migrations

from chatsieve_model import evaluation, starter
from chatsieve_model.records import Example, Lesson, Message, Method, Repeat, Result
from chatsieve_model.scoring import calibration
from chatsieve_model.scoring.copies import has_a_contact
from chatsieve_model.scoring.scorers import Scorers
from chatsieve_model.store import bulk, schema, steps
from chatsieve_model.store.batches import Imports
from chatsieve_model.store.browsing import Browsing, search_terms, searchable
from chatsieve_model.store.counts import size_of
from chatsieve_model.store.database import (
    IN_MEMORY,
    OWNER_ONLY,
    Database,
    cause_of,
    dated,
    is_damage,
)
from chatsieve_model.store.scopes import all_scopes, group_of, scope_name, visible
from chatsieve_model.store.steps import Steps, chunks
from chatsieve_model.text.fingerprint import Fingerprint
from chatsieve_model.text.normalize import UNSPACED, clean, word_skeleton
from chatsieve_model.text.spacing import rejoin
from chatsieve_model.text.tokens import clue_words
from chatsieve_model.thresholds import Budget, Cutoffs, Terms

# The bot also shares the engine's connection, and must fold text just as the engine does.
__all__ = [
    "OWNER_ONLY",
    "UNSPACED",
    "Database",
    "Engine",
    "Fingerprint",
    "Steps",
    "Terms",
    "cause_of",
    "chunks",
    "clean",
    "clue_words",
    "dated",
    "evaluation",
    "has_a_contact",
    "is_damage",
    "rejoin",
    "search_terms",
    "searchable",
    "size_of",
    "starter",
    "word_skeleton",
]

STALE_SHARE = 0.1


class Engine(Imports, Browsing):
    """The labels, and the verdicts that follow from them. Groups are named as in `Labels`."""

    MIGRATIONS = schema.migrations

    def __init__(self, db: Database, *others: Migrations, use_starter: bool) -> None:
        """`others` are the migrations of the caller's own tables in the same file."""
        super().__init__(db)
        self._scorers = Scorers(db, use_starter=use_starter)
        self.uses_starter = use_starter
        db.migrate(self.MIGRATIONS, *others)
        db.watch("scopes")

    @classmethod
    def held_out(
        cls, train: Sequence[Example], test: Sequence[Example], *, starter: bool, budget: Budget
    ) -> Iterator[evaluation.Scored]:
        """Score `test` with an engine, in memory, that has learnt `train`."""
        with Database(IN_MEMORY) as db:
            engine = cls(db, use_starter=starter)
            engine.learn_all(None, [Example(each.message, each.label) for each in train], "")
            engine.calibrate()
            terms = Terms(budget)
            for example in test:
                yield evaluation.Scored(example, engine.classify(example.message, None, terms))

    def classify(self, message: Message, group: int | None, terms: Terms) -> Result:
        name = scope_name(group)
        if scorer := self._scorers.at_hand(name):
            return scorer.classify(message, terms)
        return self._db.consistently(lambda: self._scorers.of(name).classify(message, terms))

    def repeat(self, message: Message, spam: Message, group: int, terms: Terms) -> Repeat | None:
        """How a message repeats that very spam, if it does."""
        return self._scorers.of(scope_name(group)).repeat(message, spam, terms)

    def by_textbook(self, method: Method, text: str, group: int | None, alpha: float) -> Result:
        name = scope_name(group)
        return self._db.consistently(
            lambda: self._scorers.of(name).textbook.classify(text, method, alpha)
        )

    def is_ready(self, group: int | None) -> bool:
        """Whether there are enough examples of both labels for a score to count."""
        return self._scorers.of(scope_name(group)).ready

    def cutoffs(self, group: int | None, terms: Terms) -> Cutoffs:
        """The scores above which a message is flagged, and deleted. Infinite until it is ready."""
        return self._scorers.of(scope_name(group)).cutoffs(terms)

    def clear_caches(self) -> None:
        """Needed after a rollback."""
        self._scorers.clear()

    def calibrate(self, *only: int | None, share: float = STALE_SHARE) -> None:
        """The groups that are named also get their counts rebuilt, if those are outdated.

        But not while another job runs, which may be on this very thread. The old counts then serve.
        """
        for scope in (each for group in only for each in visible(self._db, scope_name(group))):
            if scope.is_outdated and (lock := self._db.try_long_job()):
                with lock:
                    steps.run(self.rebuilding(group_of(scope.name)))
        steps.run(self.calibrating(*only, share=share))

    def calibrating(self, *only: int | None, share: float = STALE_SHARE) -> Steps:
        """Renew the cut-offs of these groups, or of all, where over `share` of the labels changed.

        Yields every few milliseconds, with no transaction open, so that a bot can keep working.
        """
        for group in only or self.taught():
            yield from calibration.renewing(self._db, self._scorers, scope_name(group), share)
            yield 0

    def suspects(self, group: int | None, terms: Terms) -> list[Lesson]:
        return calibration.suspects(self._db, self._scorers, scope_name(group), terms)

    def rebuild(self) -> None:
        for scope in all_scopes(self._db):
            steps.run(bulk.rebuilding(self._db, scope.name, only_outdated=False))
        self.calibrate(share=0)

    def outdated(self) -> list[int | None]:
        """The groups whose counts were made by another tokenizer. Those serve until rebuilt."""
        return [group_of(each.name) for each in all_scopes(self._db) if each.is_outdated]

    def rebuilding(self, group: int | None) -> Steps:
        """If it is outdated. Yields the seconds to pause, every few milliseconds."""
        return bulk.rebuilding(self._db, scope_name(group), only_outdated=True)
