"""All that is known of a message, the detectors that read it, and the hits that they give."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self, TypeVar

from chatsieve.core import Core
from chatsieve.detect import policy, senders
from chatsieve.detect.senders import Weighed
from chatsieve.detect.standing import Standing
from chatsieve.store import evidence, groups, incidents
from chatsieve.store.evidence import Key
from chatsieve.store.groups import HOLD_SHARE, STRONG_SHARE, Group
from chatsieve.store.incident_records import Hit, Incident, Weight
from chatsieve.telegram import media
from chatsieve.telegram.post import NOBODY, Json, Post, Sender, merged
from chatsieve_model import Result
from chatsieve_model.engine import Terms
from chatsieve_model.records import Message, Verdict

T = TypeVar("T")
# Who is judged. A bare text has no sender, and an applicant has written nothing yet.
Role = Literal["text", "applicant", "notice", "newcomer", "member", "trusted"]

NEWCOMERS: frozenset[Role] = frozenset({"newcomer"})
UNTRUSTED: frozenset[Role] = NEWCOMERS | {"member"}
ANY_POST: frozenset[Role] = UNTRUSTED | {"trusted", "notice"}
ANY_TEXT: frozenset[Role] = ANY_POST | {"text"}


@dataclass
class Context:
    """Whatever takes work to find out is found out at most once."""

    core: Core
    group: Group
    role: Role
    message: Message
    terms: Terms
    posts: Sequence[Post] = ()  # Several for an album
    sender: Sender = NOBODY
    standing: Standing = field(default_factory=Standing)
    is_edit: bool = False
    media_text: str = ""  # What has been read in its files
    bio: str = ""
    account: Weighed = field(default_factory=Weighed)  # Of a newcomer who may be held
    _known: dict[object, Any] = field(default_factory=dict)

    @classmethod
    def of_posts(
        cls, core: Core, group: Group, posts: list[Post], standing: Standing, *, is_edit: bool
    ) -> Self:
        post = posts[-1]
        role: Role = "notice" if post.voice == "notice" else standing.role
        terms = group.terms(core.budget, HOLD_SHARE if standing.newcomer and group.holds else 1)
        context = cls(
            core, group, role, merged(posts), terms, posts, post.sender, standing, is_edit
        )
        if role == "newcomer" and group.holds:
            context.account = senders.weigh(core, group, post)
            if not standing.passed:  # Then doubt holds them no more.
                context.terms = group.terms(core.budget, HOLD_SHARE / context.account.share)
        if group.pictures and not standing.trusted and (files := media.pictures_in(posts)):
            answers = evidence.about(core.db, group.chat, [each.name for each in files], core.now())
            context.media_text = evidence.media_text(answers, posts)
        return context

    @classmethod
    def of_person(cls, core: Core, group: Group, person: Sender, bio: str = "") -> Self:
        terms, standing = group.terms(core.budget), Standing(newcomer=True)
        return cls(core, group, "applicant", Message(""), terms, (), person, standing, bio=bio)

    @property
    def post(self) -> Post:
        """The latest part."""
        return self.posts[-1]

    @property
    def may_hold(self) -> bool:
        return self.standing.newcomer and self.group.holds

    @property
    def strong_terms(self) -> Terms:
        """Those whose flag line is where a score turns from doubt to strong."""
        return self.group.terms(self.core.budget, STRONG_SHARE / self.account.share)

    @property
    def result(self) -> Result:
        """The model's, on the message's own words."""
        return self.once(_own_result)

    @property
    def whole_result(self) -> Result:
        """With the words in its files."""
        return self.once(_whole_result) if self.media_text else self.result

    @property
    def is_cleared(self) -> bool:
        """Whether an admin has called its like good."""
        return self.whole_result.copy_of == "ham"

    def once(self, find_out: Callable[["Context"], T]) -> T:
        if find_out not in self._known:
            self._known[find_out] = find_out(self)
        known: T = self._known[find_out]
        return known

    def classify(self, message: Message) -> Result:
        result = self.core.engine.classify(message, self.group.chat or None, self.terms)
        if result.repeat and _is_off_topic_elsewhere(self.core, self.group, result.repeat.original):
            return self.core.engine.classify(message, None, self.terms)
        return result

    def evidence(self, subject: str, source: str) -> Json:
        key = Key(self.group.chat, subject, source)
        return evidence.get(self.core.db, key, self.core.now()) or {}

    def earlier(self, kind: str, since: float = 0) -> list[Incident]:
        """The sender's latest incidents with such a hit."""
        return incidents.with_hit(self.core.db, self.group.chat, self.sender.id, kind, since)


def is_welcome(core: Core, group: Group, advert: Message) -> bool:
    """By the group's settings, whatever any group has been taught."""
    return core.engine.classify(advert, None, group.terms(core.budget)).verdict == "ham"


def _is_off_topic_elsewhere(core: Core, group: Group, spam: Message) -> bool:
    """Whether it is an honest advert, and spam only to a linked group that wants none."""
    if not (group.adverts and group.link):
        return False
    alike = [each.chat for each in (group, *groups.linked(core.db, group)) if each.adverts]
    labels = (core.engine.label_on(chat, spam) for chat in alike)
    is_spam_to_them = any(each and each.label == "spam" for each in labels)
    return not is_spam_to_them and is_welcome(core, group, spam)


class Excerpter(NamedTuple):
    """A row that leaves words out of the score."""

    rest: Callable[[Context], str]


def _own_result(context: Context) -> Result:
    message = context.message
    result = context.classify(message)
    if result.copy_of or result.repeat:
        return result
    for excerpter in context.core.rows(Excerpter):
        if (rest := excerpter.rest(context)) != message.text:
            reduced = context.classify(message._replace(text=rest))
            if reduced.score < result.score and not reduced.repeat:
                result = reduced
    return result


def _whole_result(context: Context) -> Result:
    return context.classify(context.message.showing(context.media_text))


class Finding(NamedTuple):
    """What a detector has found."""

    detail: str = ""
    result: Result | None = None  # The score to show, if it is not that of the whole message
    lesson: Message | None = None  # What a label would teach, if that is not the message
    copy_of: bytes | None = None  # The digest of the spam that it repeats
    alike: Sequence[Post] = ()  # Earlier messages to which it applies too


class Detector(NamedTuple):
    find: Callable[[Context], Finding | None]
    applies_to: frozenset[Role]
    hit: Hit  # What a finding of it is called, and what it weighs


class Judgement(NamedTuple):
    hits: list[Hit]  # The heaviest first
    result: Result
    lesson: Message | None = None
    copy_of: bytes | None = None
    alike: Sequence[Post] = ()

    @property
    def verdict(self) -> Verdict:
        weight = policy.weight_of([hit for hit in self.hits if not hit.is_routine])
        return "spam" if weight == Weight.SPAM else "unsure" if weight > Weight.WEAK else "ham"


def detect(context: Context) -> list[tuple[Hit, Finding]]:
    """Run every detector that applies."""
    found = [
        (detector.hit._replace(detail=finding.detail), finding)
        for detector in context.core.rows(Detector)
        if context.role in detector.applies_to and (finding := detector.find(context))
    ]
    return sorted(found, key=lambda each: -each[0].weight)


def judge(context: Context) -> Judgement:
    if not (found := detect(context)):
        return Judgement([], context.whole_result)
    hits, findings = [hit for hit, _ in found], [finding for _, finding in found]
    # A label teaches the message, unless nothing speaks against the message itself.
    is_about_it = any(hit.subject == "message" and not hit.is_routine for hit in hits)
    lessons = (each.lesson for each in findings if each.lesson)
    lesson = None if is_about_it else next(lessons, None)
    results = (each.result for each in findings if each.result and each.lesson == lesson)
    is_scored = any(each.result and hit.subject == "message" for hit, each in found)
    if is_scored and Weight.WEAK < hits[0].weight < Weight.SPAM:
        hits += context.account.hits
    return Judgement(
        hits,
        next(results, None) or context.whole_result,
        lesson,
        next((each.copy_of for each in findings if each.copy_of), None),
        list({(post.chat, post.id): post for each in findings for post in each.alike}.values()),
    )


def judge_text(
    core: Core, group: Group, message: Message, terms: Terms | None = None, media_text: str = ""
) -> Judgement:
    """The one verdict on a text, whoever sent it and wherever it is asked for."""
    terms = terms or group.terms(core.budget)
    return judge(Context(core, group, "text", message, terms, media_text=media_text))
