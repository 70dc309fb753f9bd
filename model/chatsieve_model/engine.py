"""The bot's one door into the model. `Classifier`, the users' door, is built on it too."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from sqlite_utils import Migrations

from chatsieve_model import evaluation, starter
from chatsieve_model.records import (
    Example,
    Import,
    ImportSummary,
    Label,
    LabelRow,
    Lesson,
    Message,
    Method,
    Repeat,
    Result,
)
from chatsieve_model.scoring import calibration
from chatsieve_model.scoring.copies import has_a_contact
from chatsieve_model.scoring.scorers import Scorers
from chatsieve_model.store import batches, browsing, bulk, group_scopes, labels, schema, steps
from chatsieve_model.store.browsing import search_terms, searchable
from chatsieve_model.store.counts import size_of
from chatsieve_model.store.database import (
    IN_MEMORY,
    OWNER_ONLY,
    Database,
    cause_of,
    dated,
    is_damage,
)
from chatsieve_model.store.scopes import (
    Scope,
    all_scopes,
    ensure_scope,
    find_scope,
    group_of,
    scope_name,
    visible,
)
from chatsieve_model.store.steps import Steps, chunks
from chatsieve_model.text.fingerprint import Fingerprint
from chatsieve_model.text.normalize import UNSPACED, clean, word_skeleton
from chatsieve_model.text.spacing import rejoin
from chatsieve_model.text.tokens import TOKENIZER, clue_words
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


class Engine:
    """Each call names a group by its id, or None for what every group shares.

    Writes join the caller's transaction, if one is open.
    """

    MIGRATIONS = schema.migrations

    def __init__(self, db: Database, *others: Migrations, use_starter: bool) -> None:
        """`others` are the migrations of the caller's own tables in the same file."""
        self._db = db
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
            if scope.tokenizer != TOKENIZER and (lock := self._db.try_long_job()):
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

    # Single labels

    def learn(self, group: int | None, example: Example) -> int:
        """Returns the id with which to `unlearn` this label alone."""
        return labels.add(self._db, scope_name(group), example)

    def teach(self, group: int | None, example: Example) -> None:
        """Give an admin's label, unless that very one stands."""
        labels.teach(self._db, scope_name(group), example)

    def unlearn(self, group: int | None, ids: Iterable[int]) -> int:
        return labels.remove(self._db, scope_name(group), ids)

    def unlearn_message(self, group: int | None, message: Message) -> bool:
        return labels.remove_message(self._db, scope_name(group), message) > 0

    def label_on(self, group: int | None, message: Message) -> Example | None:
        scope = find_scope(self._db, scope_name(group))
        lesson = labels.current(self._db, scope, message.digest) if scope else None
        return lesson.example if lesson else None

    def rows_on(self, group: int | None, message: Message) -> list[LabelRow]:
        """The label that counts, and those that it outranks."""
        scope = find_scope(self._db, scope_name(group))
        return labels.rows_of(self._db, scope, message.digest) if scope else []

    def put_back(self, group: int | None, message: Message, rows: Iterable[LabelRow]) -> None:
        batches.put_back(self._db, self._scope(group), message.digest, rows)

    def learn_automatic(
        self, group: int, ham: Sequence[tuple[Message, int]], when: float
    ) -> list[int | None]:
        """Each message comes with its sender. Gives None for one that has a label already."""
        return labels.add_automatic(self._db, scope_name(group), ham, when)

    def imported_ham(self, group: int, sender: int, time: float) -> list[Message]:
        """A history's ham keeps no message's id, so it is known by its sender and date."""
        return labels.imported_ham(self._db, scope_name(group), sender, time)

    def withdraw(self, group: int, ham: Iterable[tuple[bytes, int]]) -> None:
        """Unlearn the automatic labels, if any, of these digests, each with its sender."""
        if found := labels.automatic_ids(self._db, scope_name(group), ham):
            self.unlearn(group, found)

    def unlearn_automatic(
        self, group: int, *, sender: int | None = None, keep: int = 0, limit: int = -1
    ) -> list[Message]:
        """Of the group or of one sender, all but the newest `keep`. Returns them, oldest first."""
        found = labels.automatic(self._db, scope_name(group), sender, keep, limit)
        if found:
            self.unlearn(group, [each.id for each in found])
        return [each.example.message for each in reversed(found)]

    # Imports

    def learn_all(
        self,
        group: int | None,
        examples: Iterable[Example],
        name: str,
        also: Callable[[int], None] | None = None,
        *,
        uploaded: bool = False,
    ) -> ImportSummary:
        """All or nothing. `also` gets the import's id, in its transaction."""
        return batches.learn_all(
            self._db, scope_name(group), examples, name, also, uploaded=uploaded
        )

    def foresee(self, group: int | None, examples: Iterable[Example]) -> ImportSummary:
        """What `learn_all` would do now. Writes nothing."""
        return batches.foresee(self._db, scope_name(group), examples)

    def imports(self) -> list[Import]:
        return batches.listed(self._db)

    def uploads(self, group: int | None) -> list[Import]:
        """The imports that the group's own admins made, and may take back."""
        return batches.uploads(self._db, scope_name(group))

    def precedents(self, number: int) -> list[tuple[int | None, Message]]:
        return batches.precedents(self._db, number)

    def take_back(self, number: int, also: Callable[[], None] | None = None) -> Import:
        return batches.take_back(self._db, number, also)

    def rebuild(self) -> None:
        for scope in all_scopes(self._db):
            steps.run(bulk.rebuilding(self._db, scope.name, only_outdated=False))
        self.calibrate(share=0)

    def outdated(self) -> list[int | None]:
        """The groups whose counts were made by another tokenizer. Those serve until rebuilt."""
        return [group_of(each.name) for each in all_scopes(self._db) if each.tokenizer != TOKENIZER]

    def rebuilding(self, group: int | None) -> Steps:
        """If it is outdated. Yields the seconds to pause, every few milliseconds."""
        return bulk.rebuilding(self._db, scope_name(group), only_outdated=True)

    def size(self, group: int) -> int:
        """The most bytes that the group's labels and counts can take."""
        scope = find_scope(self._db, scope_name(group))
        return scope.size if scope else 0

    # Looking through the labels

    def taught(self) -> dict[int | None, dict[Label, int]]:
        """How many labels of each kind count, by group."""
        scopes = all_scopes(self._db)
        return {group_of(each.name): {"spam": each.spam, "ham": each.ham} for each in scopes}

    def examples(self, group: int | None) -> Iterator[Example]:
        scope = find_scope(self._db, scope_name(group))
        return labels.counting(self._db, scope) if scope else iter(())

    def lesson(self, group: int | None, number: int) -> Lesson | None:
        return labels.find(self._db, self._scope(group), number)

    def latest(
        self, group: int | None, label: Label | None, before_id: int, limit: int
    ) -> list[Lesson]:
        return browsing.latest(self._db, self._scope(group), label, before_id, limit)

    def search(self, group: int | None, typed: str) -> dict[int, Label]:
        """By id, the newest first. It reads all the group's labels."""
        return browsing.search(self._db, self._scope(group), typed)

    def suspects(self, group: int | None, terms: Terms) -> list[Lesson]:
        return calibration.suspects(self._db, self._scorers, self._scope(group), terms)

    def typical_words(
        self, group: int | None, label: Label, limit: int
    ) -> list[tuple[str, int, int]]:
        return browsing.typical_words(self._db, self._scope(group), label, limit)

    def _scope(self, group: int | None) -> Scope:
        return ensure_scope(self._db, scope_name(group))

    # Whole groups and people

    def link(self, group: int, family: int | None) -> None:
        group_scopes.link(self._db, group, family)

    def move(self, old_group: int, new_group: int) -> None:
        group_scopes.move(self._db, old_group, new_group)

    def forget_group(self, group: int) -> int:
        return group_scopes.drop(self._db, group)

    def taught_by(self, sender: int) -> list[int | None]:
        """The groups that have a label on one of their messages."""
        return list(map(group_of, labels.scopes_with(self._db, sender)))

    def given_by(self, person: int) -> list[int]:
        return labels.given_by(self._db, person)

    def forget_person(self, person: int, given: list[int]) -> int:
        return labels.forget_person(self._db, person, given)

    def drop_leftovers(self) -> None:
        """Unlearnt text can stay in what an interrupted import staged."""
        bulk.sweep(self._db)
