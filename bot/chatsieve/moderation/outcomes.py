"""Taking an incident from one outcome to another. Doing and undoing are the same step."""

from itertools import groupby

from chatsieve.botapi.pictures import pictures_in
from chatsieve.botapi.post import Post, Sender
from chatsieve.core import Core
from chatsieve.judging import authorship, lookalikes, policy, standing
from chatsieve.moderation import quota, steps, trust
from chatsieve.store import authors, evidence, groups, incidents, messages
from chatsieve.store.evidence import Key
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Incident, Outcome, Part, Reason
from chatsieve_model.records import Example, Origin


def begin(core: Core, posts: list[Post], reason: Reason) -> Incident:
    author = standing.describe(core.db, posts[0], core.now()) if posts[0].id > 0 else None
    return Incident(posts[0].chat, core.now(), reason, list(map(Part, posts)), author=author)


def about_person(core: Core, chat: int, person: Sender, reason: Reason) -> Incident:
    """With no message to remove or to put back, and no card."""
    incident = begin(core, [Post.stand_in(chat, core.now(), person, "notice")], reason)
    incident.parts[0].state, incident.announced = "gone", True
    return incident


def move_to(core: Core, incident: Incident, outcome: Outcome) -> None:
    """Store the outcome with its label, and queue the calls that bring Telegram in line."""
    old, incident.outcome = incident.outcome, outcome
    chat, sender = incident.chat, incident.sender.id
    gather_evidence(core, incident)
    _relabel(core, incident)
    if incident.appeal == "open":
        incident.appeal = "decided"
    if outcome.is_against_sender and not incident.sender.is_placeholder:
        if incident.forfeit is None:
            incident.forfeit = trust.forfeit(core, chat, sender)
    else:
        if incident.forfeit:
            trust.reinstate(core, chat, sender, incident.forfeit)
        incident.forfeit = None
    incidents.save(core.db, incident)
    steps.start(core, incident, sanction_changed={old.sanction, outcome.sanction} != {"none"})
    if outcome.label == "spam" and not outcome.sweep:
        _copies(core, incident)  # They stay, but whoever wrote it first must be remembered.
    if outcome.sweep:
        if not (
            old.sweep and old.sanction != "none" and outcome.sanction == "none"
        ):  # Only an unban
            _sweep(core, incident)
    elif old.sweep or old.remove:
        for child in incidents.children(core.db, incident.id):
            if outcome.remove and (outcome.suspend or child.reason in ("retry", "summons")):
                continue
            child.parent = None
            move_to(core, child, Outcome())
    if incident.reason != "linked" and (old.is_against_sender or outcome.is_against_sender):
        _mirror(core, incident)


def _mirror(core: Core, incident: Incident) -> None:
    """What is done to a sender is done in the linked groups too, as far as each allows it."""
    db, outcome, sender = core.db, incident.outcome, incident.sender
    mirrors = {each.chat: each for each in incidents.mirrors(db, incident.id)}
    for group in _enforcing(core, incident.chat)[1:] if outcome.is_against_sender else ():
        if sender.is_placeholder or groups.is_staff(db, group, sender.id):
            continue
        mirror = mirrors.pop(group.chat, None) or about_person(core, group.chat, sender, "linked")
        sanction = policy.capped(outcome.sanction, group, sender)
        if group.is_basic and not messages.sent_by(db, group.chat, sender.id):
            sanction = "none"  # Only a member can be removed from one.
        until = (outcome.until or incident.time + policy.MUTE_SECONDS) if sanction == "mute" else 0
        wanted = Outcome(None, True, False, outcome.sweep, sanction, until, suspend=outcome.suspend)
        if mirror.outcome.ruled_by is None and (mirror.outcome != wanted or mirror.failures):
            mirror.parent = incident.id
            move_to(core, mirror, wanted)
    # A group that has been unlinked since gets nothing new, but what it got can be taken back.
    for mirror in mirrors.values() if outcome.sanction == "none" else ():
        if mirror.outcome.ruled_by is None:
            kept = mirror.outcome._replace(sanction="none", until=0)
            move_to(core, mirror, kept if outcome.is_against_sender else Outcome())


def _enforcing(core: Core, chat: int) -> list[Group]:
    """The group, and then the linked ones that are not just watching."""
    group = groups.ensure(core.db, chat)
    return [group, *(each for each in groups.linked(core.db, group) if each.enforce)]


def gather_evidence(core: Core, incident: Incident) -> None:
    """Copy what lookups have found about its posts, which its card and its label outlive."""
    keys = [Key.of_picture(incident.chat, each) for each in pictures_in(incident.posts)]
    for key in [*keys, *map(Key.of_opinion, incident.posts)]:
        if found := evidence.get(core.db, key, core.now()):
            found.pop("person")
            incident.evidence[key.subject] = found


def add_evidence(core: Core, incident: Incident) -> None:
    """An answer has come. A label that was given without a picture's text takes it in."""
    before = incident.message
    gather_evidence(core, incident)
    if incident.outcome.label and incident.message != before:
        _relabel(core, incident)
        incidents.redirect_copies(core.db, incident.chat, before.digest, incident.message.digest)
        if incident.outcome.sweep:
            _sweep(core, incident)
    steps.queue_remaining(core, incident)


def remove_along(
    core: Core, parent: Incident, posts: list[Post], reason: Reason, *, as_copy: bool = False
) -> None:
    """Have a message go, and come back, with another. One that is dealt with stays as it is."""
    child = incidents.about(core.db, posts[0])
    if not child or (child.is_outdated_by(posts) and not child.outcome.remove):
        child = begin(core, posts, reason)
    if not (child.outcome.remove or child.outcome.label):
        child.parent = parent.id
        if reason == "retry":
            child.reason, child.action = reason, "leave"
        child.copy_of = parent.message.digest if as_copy else child.copy_of
        child.announced |= child.action == "leave" and child.sender.id == parent.sender.id
        trust.challenge(core, posts)
        move_to(core, child, Outcome(remove=True))


def _relabel(core: Core, incident: Incident) -> None:
    """The label is given afresh, since the last one wins."""
    chat, outcome, message = incident.chat, incident.outcome, incident.message
    if incident.label_id:
        core.engine.unlearn(chat, [incident.label_id])
        incident.label_id = None
    if outcome.label and (message.text or message.extra) and not quota.is_full(core, chat):
        origin = Origin("admin", outcome.ruled_by, incident.sender.id, core.now())
        incident.label_id = core.engine.learn(chat, Example(message, outcome.label, origin))


def _copies(core: Core, incident: Incident) -> list[Post]:
    """Of confirmed spam, here and in linked groups. Notes who posted it before the spammer."""
    found = lookalikes.of(core, incident, _enforcing(core, incident.chat))
    for post, likeness in found.originals:
        authors.add(core.db, post, authorship.keys(post.message))
        if likeness == "distinctive":  # The copy may differ, and so may their next one.
            authors.add(core.db, post, authorship.word_keys(incident.message))
    return found.copies


def _sweep(core: Core, incident: Incident) -> None:
    """Remove the sender's other recent messages and, of confirmed spam, the copies."""
    found = messages.sent_by(core.db, incident.chat, incident.sender.id)
    if incident.outcome.label == "spam":
        found += _copies(core, incident)
    deletable = (post for post in found if post.is_deletable(core.now()))
    for _, alike in groupby(deletable, lambda post: (post.chat, post.album or post.id)):
        posts = messages.with_album(core.db, next(alike))
        remove_along(
            core, incident, posts, "sweep", as_copy=posts[0].sender.id != incident.sender.id
        )
