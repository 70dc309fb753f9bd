"""An import from each kind of source: what it brings, taking that in, and taking it back."""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from chatsieve.core import Core
from chatsieve.detect import detection, policy
from chatsieve.detect.detection import Context, Judgement
from chatsieve.detect.standing import Standing
from chatsieve.features import rules
from chatsieve.features.importing import desktop, phrase_lists
from chatsieve.features.importing.phrase_lists import Phrase
from chatsieve.features.rules import rulebook
from chatsieve.incidents import freeing, plain_talk, quota, trust
from chatsieve.store import groups, incidents, members, sanction_log
from chatsieve.store.connection import Store
from chatsieve.store.groups import Admin, Group
from chatsieve.store.members import Member
from chatsieve.store.messages import DAY
from chatsieve.store.talk import Grade
from chatsieve.telegram.post import Post
from chatsieve.wording import command_words, file_words
from chatsieve_model.files import Contents, plain, tg_spam
from chatsieve_model.records import LABELS, Example, Import, ImportSummary, Label, Origin, storable

SAMPLES_OF_A_LABEL = 3
MOST_READ = 20_000  # Of a history's newest messages


def _note_additions(db: Store, number: int, chat: int, people: list[int], keys: list[str]) -> None:
    rows = [*((member, None) for member in people), *((None, key) for key in keys)]
    db.conn.executemany(f"INSERT INTO additions VALUES ({number:d}, {chat:d}, ?, ?)", rows)


def _additions_to(db: Store, chat: int) -> set[int | str]:
    """The members' ids and the rules' keys that imports have added to a group."""
    query = "SELECT coalesce(member, rule) FROM additions WHERE chat = ?"
    return {added for (added,) in db.conn.execute(query, (chat,))}


def _take_back_additions(db: Store, number: int) -> None:
    """What another import has too stays, as does a /untrust or /allow given since."""

    def its_own(column: str) -> str:
        added = f"SELECT chat, {column} FROM additions WHERE import"
        return f"{added} = ?1 EXCEPT {added} != ?1"

    for statement in (
        f"DELETE FROM rules WHERE kind != 'allow' AND (chat, key) IN ({its_own('rule')})",
        f"""UPDATE members SET trust = NULL WHERE trust != 'denied' AND NOT trusted_since
        AND (chat, id) IN ({its_own("member")})""",
        "DELETE FROM additions WHERE import = ?1",
    ):
        db.conn.execute(statement, (number,))


@dataclass
class PendingImport:
    """All that one import brings. Trust and phrases need a group."""

    name: str
    examples: list[Example]
    skipped: Counter[str] = field(default_factory=Counter)
    trusted: list[Member] = field(default_factory=list)
    phrases: list[Phrase] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # For the user to check
    remarks: list[str] = field(default_factory=list)  # On its phrases, once it is taken in
    uploaded: bool = False  # By an admin, not the operator


def from_files(files: list[Contents]) -> PendingImport:
    return PendingImport(
        ", ".join(Path(file.name).name for file in files),
        [example for file in files for example in file.examples],
        sum((file.skipped for file in files), Counter()),
        doubts=[
            file_words.GUESSED(name=file.name, encoding=file.guessed, line=file.guessed_line)
            for file in files
            if file.guessed
        ],
    )


def from_upload(file: Contents) -> PendingImport:
    """Whatever scopes the file names, it reaches only the one that it is uploaded to."""
    return replace(from_files([file]), examples=_without_scopes(file.examples), uploaded=True)


def _without_scopes(examples: list[Example]) -> list[Example]:
    return [replace(each, origin=each.origin._replace(scope=None)) for each in examples]


def from_tg_spam(path: Path) -> PendingImport:
    found = tg_spam.read(path)
    pending = from_files([found.contents])
    pending.trusted = [
        Member(0, user, name, trust="given") for user, name in found.approved.items()
    ]
    pending.phrases = [(f"stop phrase {at}", text) for at, text in enumerate(found.stop_phrases, 1)]
    pending.skipped["ignored words"] = found.ignored_words
    return pending


def from_phrase_list(path: Path, encoding: str | None) -> PendingImport:
    phrases, contents = phrase_lists.read(path, encoding)
    pending = from_files([contents])
    return replace(pending, phrases=phrases, remarks=pending.doubts)


def _screen(core: Core, group: Group, post: Post) -> tuple[Judgement, Grade]:
    """What today's model makes of an old message. Its sender earns trust as they would have."""
    judged = detection.judge(Context.of_posts(core, group, [post], Standing(), is_edit=False))
    member = members.get(core.db, group.chat, post.sender.id)
    # Trust that is earned here starts a day later, as it would have.
    trusted = member.trusted and not post.date < member.trusted_since <= post.date + DAY
    staff = groups.is_staff(core.db, group, post.sender.id)
    action = policy.decide(post, judged.hits, Standing(staff=staff, trusted=trusted), group).action
    if action == "leave" and judged.verdict != "spam" and not staff:
        trust.credit(core, post, member)
    return judged, plain_talk.grade(judged, action)


def from_history(
    scratch: Core,
    name: str,
    exported: Iterable[Any],
    exported_as: int,
    chat: int,
    on_suspect: Callable[[Post, Judgement], None],
) -> PendingImport:
    """Its plain talk, as automatic ham, which admins' labels outrank and bans unlearn."""
    db, spammers, skipped = scratch.db, set(), Counter[str]()
    group = groups.current(db, chat)._replace(enforce=True, checks="never")
    banned = members.banned(db, chat) | sanction_log.banned(db, chat)
    # With each, what to show if it is in doubt and is not learnt
    heard: deque[tuple[Post, Grade, Judgement | None]] = deque(maxlen=MOST_READ)
    for post in desktop.posts(exported, exported_as, chat, skipped):
        if reason := desktop.why_unjudged(post):
            skipped[reason] += 1
            continue
        judged, grade = _screen(scratch, group, post)
        if judged.verdict == "spam":
            spammers.add(post.sender.id)
        if post.sender.id in banned:
            skipped["from banned members"] += 1
        elif post.voice == "notice":
            skipped["service messages"] += 1
        elif not plain_talk.is_talk(post):
            skipped["not plain talk"] += 1
        else:
            if len(heard) == MOST_READ:
                skipped[f"older than the newest {MOST_READ:,}"] += 1
            heard.append((post, grade, None if grade == "good" else judged))
    remarks = [plain_talk.remark_on(scratch, post, post.date, grade) for post, grade, _ in heard]
    chosen, ham = set(plain_talk.choose(reversed(remarks)).ham), []
    for remark, (post, _, suspect) in zip(remarks, heard, strict=True):
        if remark in chosen:
            origin = Origin("automatic", None, post.sender.id, post.date)
            ham.append(Example(post.message, "ham", origin))
        elif suspect:
            skipped["that may be spam"] += 1
            on_suspect(post, suspect)
        else:
            skipped["not plain talk"] += 1
    barred = banned | spammers
    earned = [m for m in members.trusted(db, chat) if m.trust == "earned" and m.id not in barred]
    return PendingImport(name, ham, skipped, earned)


def take_in(core: Core, pending: PendingImport, chat: int | None) -> ImportSummary:
    """All or nothing. Leaves in `pending` only the trust and phrases that were new."""
    db, examples = core.db, pending.examples
    if chat is not None:
        chat = groups.current(db, chat).chat
        examples = _without_scopes(examples)
        if pending.uploaded:
            quota.require_room(core, chat, examples)
    found = phrase_lists.as_rules(core, chat or 0, pending.phrases)
    # What an earlier import brought must stay when that one is taken back.
    brought = _additions_to(db, chat) if chat else set()
    shared_rules = [key for key in found.known if key in brought]
    shared_members = [m.id for m in pending.trusted if m.id in brought]
    pending.trusted = [m for m in pending.trusted if chat and not members.get(db, chat, m.id).trust]
    keys = found.new
    pending.phrases = list(keys.items())
    pending.skipped["phrases"] += len(found.dropped)
    pending.remarks += phrase_lists.remarks_on(found.dropped)

    def also(number: int) -> None:
        assert chat
        for new in pending.trusted:
            old = members.get(db, chat, new.id)
            members.save(
                db, old._replace(name=old.name or new.name, trust=new.trust, trusted_since=0)
            )
        for key, phrase in keys.items():
            rulebook.put(db, chat, key, phrase, phrase_lists.kind_of(phrase))
        people = [*shared_members, *(new.id for new in pending.trusted)]
        _note_additions(db, number, chat, people, [*shared_rules, *keys])

    shares = (shared_rules or shared_members) and not earlier(core, pending.name)
    has_more = pending.trusted or keys or shares
    summary = core.engine.learn_all(
        chat, examples, pending.name, also if has_more else None, uploaded=pending.uploaded
    )
    blocked = [each for each in keys.values() if phrase_lists.kind_of(each) == "block"]
    if chat and blocked and (caught := rules.good_messages_with(core, chat, blocked)):
        sample = min(caught, key=len)[:200]
        pending.remarks.append(command_words.RULE_CATCHES(count=len(caught), sample=repr(sample)))
    if summary.id:
        core.engine.calibrate(chat, share=0)
    core.engine.calibrate()
    return summary


def describe(summary: ImportSummary, pending: PendingImport) -> str:
    counts = vars(summary) | {"skipped": pending.skipped.total()}
    reasons = file_words.skipped_reasons(pending.skipped)
    line = file_words.SUMMARY_WITH_REASONS if reasons else file_words.SUMMARY
    parts = [line(**counts, reasons=reasons)]
    if summary.kept:
        parts.append(file_words.KEPT(count=summary.kept))
    if summary.contradicted:
        parts.append(file_words.contradicted(summary))
    if pending.trusted:
        parts.append(file_words.TRUSTED(count=len(pending.trusted)))
    kinds = Counter(phrase_lists.kind_of(phrase) for _, phrase in pending.phrases)
    parts += [file_words.PHRASES[kind](count=kinds[kind]) for kind in sorted(kinds)]
    return " ".join(parts)


def earlier(core: Core, name: str) -> int | None:
    return next((each.id for each in core.engine.imports() if each.name == storable(name)), None)


def take_back(core: Core, number: int, admin: Admin) -> tuple[Import, int]:
    """Also returns how many copies of its spam that freed."""
    spam, freed = core.engine.precedents(number), 0

    def also() -> None:
        nonlocal freed
        _take_back_additions(core.db, number)
        for chat, message in spam:
            if incidents.removed_as_copies(core.db, message.digest):  # Few of them have any.
                freed += freeing.free(core, chat, message, admin).total

    taken = core.engine.take_back(number, also)
    core.engine.calibrate()
    return taken, freed


class Preview(NamedTuple):
    summary: ImportSummary
    totals: Counter[Label]
    samples: list[Example]
    skipped: str
    doubts: list[str]
    is_ambiguous: bool  # It may be one message or many, so it cannot be learnt yet.
    may_be_whole: bool  # It is read as lines, but is short enough to be one message.


def preview(core: Core, file: Contents, chat: int | None) -> Preview:
    pending, samples = from_upload(file), []
    if chat:
        quota.require_room(core, chat, pending.examples)
    for label in LABELS:
        samples += [each for each in file.examples if each.label == label][:SAMPLES_OF_A_LABEL]
    return Preview(
        core.engine.foresee(chat, pending.examples),
        Counter(each.label for each in file.examples),
        samples,
        file_words.skipped_reasons(pending.skipped),
        pending.doubts,
        bool(plain.ambiguous([file])),
        plain.might_be_one_message(file),
    )
