"""Taking an incident from one outcome to another. Doing and undoing are the same step."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from chatsieve.core import Core
from chatsieve.detect import detection, lookalikes, standing
from chatsieve.detect.lookalikes import Candidate
from chatsieve.incidents import backlog, follow_up, learning, quota, trust
from chatsieve.incidents.backlog import Chore
from chatsieve.incidents.events import OnOutcome
from chatsieve.store import evidence, groups, incidents, messages
from chatsieve.store.groups import Group
from chatsieve.store.history import Step
from chatsieve.store.incident_records import Incident, OpenedBy, Outcome, Part, Relation
from chatsieve.store.tasks import Task
from chatsieve.telegram.media import pictures_in
from chatsieve.telegram.post import Post
from chatsieve_model.records import Example, Origin

FEW = 5  # Messages that go, or come back, at once with another


def begin(core: Core, posts: list[Post], origin: OpenedBy) -> Incident:
    first, parts = posts[0], list(map(Part, posts))
    author = standing.describe(core.db, first, core.now()) if first.id > 0 else None
    return Incident(first.chat, core.now(), first.sender, origin, parts, author=author)


def reached_by(core: Core, incident: Incident) -> list[Group]:
    """Its group, and then those of the family in which it counts."""
    group = groups.ensure(core.db, incident.chat)
    others = groups.relatives(core.db, group)
    return [group, *(each for each in others if counts_in(core, incident, each))]


def counts_in(core: Core, incident: Incident, other: Group) -> bool:
    """Not in a group that is just watching, or in one where that advert would be welcome."""
    if not other.enforce:
        return False
    is_stricter = other.adverts and not groups.current(core.db, incident.chat).adverts
    return not (
        is_stricter and incident.contents and detection.is_welcome(core, other, incident.message)
    )


def move_to(core: Core, incident: Incident, outcome: Outcome) -> Step:
    """Store the outcome with its label, and queue the calls that bring Telegram in line.

    Returns what it takes to undo that.
    """
    old, incident.outcome = incident.outcome, outcome
    answers_an_appeal = incident.appeal == "open"
    chat, sender = incident.chat, incident.sender.id
    gather_evidence(core, incident)
    _relabel(core, incident)
    forfeited = incident.forfeit
    if not outcome.is_against_sender or incident.sender.is_placeholder:
        incident.forfeit = None
    elif forfeited is None:
        incident.forfeit = trust.forfeit(core, chat, sender)
    incidents.save(core.db, incident)
    if forfeited and incident.forfeit is None:
        trust.reinstate(core, chat, sender, forfeited)
    is_back = old.remove and not outcome.remove and incident.action in ("hold", "delete")
    if is_back and incident.posts and not incident.copy_of:
        trust.note_author(core, incident.posts[-1])
    follow_up.start(core, incident, sanction_changed={old.sanction, outcome.sanction} != {"none"})
    if outcome.sweep:
        is_only_an_unban = old.sweep and old.sanction != "none" and outcome.sanction == "none"
        if not is_only_an_unban:
            _sweep(core, incident)
    else:
        _find_copies(core, incident)  # Any stay, but whoever wrote it first must be remembered.
        if old.sweep or old.remove:
            children = [child.id for child in incidents.children(core.db, incident.id)]
            _in_steps(core, "release", incident, children)
    for event in core.rows(OnOutcome):
        event.run(core, incident, old)
    return Step(incident.id, old, outcome, answers_an_appeal)


def wait_again(core: Core, held: Incident) -> None:
    """It is held for reasons of its own, and no longer goes with another."""
    core.db.effort += 1
    held.parent, held.relation, held.copy_of = None, "", None
    follow_up.queue_remaining(core, held)


def gather_evidence(core: Core, incident: Incident) -> None:
    """Copy what lookups have found about its posts, which its card and its label outlive."""
    subjects = [each.name for each in pictures_in(incident.contents)]
    subjects += [evidence.text_subject(each.text) for each in incident.contents]
    for subject, found in evidence.about(core.db, incident.chat, subjects, core.now()).items():
        found.pop("person")
        incident.evidence[subject] = found


def add_evidence(core: Core, incident: Incident) -> None:
    """An answer has come. A label that was given without the text in its files takes it in."""
    before = incident.message
    gather_evidence(core, incident)
    if incident.outcome.label and incident.message != before:
        _relabel(core, incident)
        incidents.redirect_copies(core.db, incident.chat, before.digest, incident.message.digest)
        if incident.outcome.sweep:
            _sweep(core, incident)
    follow_up.queue_remaining(core, incident)


def remove_along(core: Core, parent: Incident, posts: list[Post], relation: Relation) -> None:
    """Have a message go, and come back, with another. One that is dealt with stays as it is.

    One that is held for the admins needs no decision meanwhile.
    """
    child = incidents.about(core.db, posts[0])
    if not child or (child.is_outdated_by(posts) and not child.outcome.remove):
        child = begin(core, posts, "bot")
    is_decided_by_it = relation in ("sweep", "copy") and child.awaits_ruling
    if child.outcome.label or (child.outcome.remove and not is_decided_by_it):
        return
    child.parent, child.relation = parent.id, relation
    if relation == "retry":
        child.action = "leave"
    elif relation == "copy":
        child.copy_of = parent.message.digest
    trust.challenge(core, posts)
    move_to(core, child, Outcome(remove=True))


def _relabel(core: Core, incident: Incident) -> None:
    """The label is given afresh, since the last one wins."""
    chat, outcome, message = incident.chat, incident.outcome, incident.message
    if incident.label_id or outcome.label:
        core.db.effort += learning.effort_of(message)
    if incident.label_id:
        core.engine.unlearn(chat, [incident.label_id])
        incident.label_id = None
    if outcome.label and (message.text or message.extra) and not quota.is_full(core, chat):
        origin = Origin("admin", outcome.ruled_by, incident.sender.id, core.now())
        incident.label_id = core.engine.learn(chat, Example(message, outcome.label, origin))


def _sweep(core: Core, incident: Incident) -> None:
    """Remove the sender's other recent messages and, of confirmed spam, the copies."""
    sent = messages.ids_sent_by(core.db, incident.chat, incident.sender.id)
    _in_steps(core, "sweep", incident, sent)
    if incident.outcome.label == "spam" and backlog.is_spent(core):
        backlog.put_off(core, _FOLLOWING, incident.chat, incident.id, work="search", items=[])
    else:
        _find_copies(core, incident)


def _take_own(core: Core, parent: Incident, numbers: Iterable[int]) -> None:
    for number in numbers:
        if seen := messages.find(core.db, parent.chat, number):
            _take_along(core, parent, seen.post)


def _find_copies(core: Core, spam: Incident) -> None:
    """Of confirmed spam, in the whole family of groups."""
    if spam.outcome.label != "spam":
        return
    candidates, author = lookalikes.Copies(core, spam).search(reached_by(core, spam))
    _in_steps(core, "copies", spam, [(candidate, author) for candidate in candidates])


def _take_copies(core: Core, spam: Incident, found: Iterable[tuple[Candidate, int | None]]) -> None:
    """Also notes who posted it before the spammer."""
    copies = lookalikes.Copies(core, spam)
    for (chat, number, shows_it), author in found:
        seen = messages.find(core.db, chat, number) if spam.outcome.label == "spam" else None
        if not (seen and (likeness := copies.likeness(seen.post, shows_it=shows_it))):
            continue
        if not copies.is_original(seen.post, likeness, author):
            _take_along(core, spam, seen.post)
            continue
        core.db.effort += 1
        trust.note_author(core, seen.post)
        if likeness == "distinctive":  # The copy may differ, and so may their next one.
            messages.add_authorship(core.db, seen.post, lookalikes.word_keys(spam.message))


def _goes_with(outcome: Outcome, relation: Relation) -> bool:
    if relation in ("retry", "summons"):
        return outcome.remove
    return outcome.sweep and (relation != "copy" or outcome.label == "spam")


def _take_along(core: Core, parent: Incident, post: Post) -> None:
    relation: Relation = "sweep" if post.sender.id == parent.sender.id else "copy"
    if _goes_with(parent.outcome, relation) and post.is_deletable(core.now()):
        remove_along(core, parent, messages.with_album(core.db, post), relation)


def _release(core: Core, parent: Incident, children: Iterable[int]) -> None:
    for child in filter(None, (incidents.get(core.db, number) for number in children)):
        follows = child.parent == parent.id and child.outcome.ruled_by is None
        if not follows or _goes_with(parent.outcome, child.relation):
            continue
        if child.is_referred:
            wait_again(core, child)
        else:
            child.parent = None
            move_to(core, child, Outcome())


_WORK: dict[str, Callable[[Core, Incident, Iterator[Any]], None]] = {
    "sweep": _take_own,
    "search": lambda core, spam, _: _find_copies(core, spam),
    "copies": _take_copies,
    "release": _release,
}


def _in_steps(core: Core, work: str, parent: Incident, items: Sequence[Any]) -> None:
    now = backlog.portion(core, _FOLLOWING, parent.chat, items, parent.id, work=work)
    _WORK[work](core, parent, now)


def _resume(core: Core, task: Task, items: Iterator[Any]) -> None:
    if parent := incidents.get(core.db, task.incident):
        _WORK[task.payload["work"]](core, parent, items)
        follow_up.queue_remaining(core, parent)  # Its card waits for the last step.


_FOLLOWING = Chore("follow", _resume, FEW)
ROWS = (_FOLLOWING,)
