"""Taking an incident from one outcome to another. Doing and undoing are the same step."""

from collections.abc import Iterator
from itertools import groupby

from chatsieve.botapi.post import Post
from chatsieve.core import Core
from chatsieve.moderation import steps, trust
from chatsieve.store import groups, incidents, members, messages
from chatsieve.store.incidents import Incident, Outcome, Part, Reason
from chatsieve_model.engine import Fingerprint
from chatsieve_model.records import Example, Origin


def begin(core: Core, posts: list[Post], reason: Reason) -> Incident:
    return Incident(posts[0].chat, core.now(), reason, [Part(post) for post in posts])


def move_to(core: Core, incident: Incident, outcome: Outcome) -> None:
    """Store the outcome with its label, and queue the calls that bring Telegram in line."""
    old, incident.outcome = incident.outcome, outcome
    chat, sender = incident.chat, incident.sender.id
    _relabel(core, incident)
    if incident.appeal == "open":
        incident.appeal = "decided"
    if outcome.sweep or outcome.suspend or outcome.sanction == "ban":
        if incident.forfeit is None:
            incident.forfeit = trust.forfeit(core, chat, sender)
    else:
        if incident.forfeit:
            trust.reinstate(core, chat, sender, incident.forfeit)
        incident.forfeit = None
    incidents.save(core.db, incident)
    steps.start(core, incident, sanction_changed={old.sanction, outcome.sanction} != {"none"})
    if outcome.sweep:
        _sweep(core, incident)
    elif old.sweep or old.remove:
        for child in incidents.children(core.db, incident.id):
            if outcome.remove and (outcome.suspend or child.reason in ("retry", "summons")):
                continue
            child.parent = None
            move_to(core, child, Outcome())


def remove_along(
    core: Core, parent: Incident, posts: list[Post], reason: Reason, *, as_copy: bool = False
) -> None:
    """Have a message go, and come back, with another. One that is dealt with stays as it is."""
    child = incidents.about(core.db, posts[0]) or begin(core, posts, reason)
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
    if outcome.label and (message.text or message.extra):
        origin = Origin("admin", outcome.ruled_by, incident.sender.id, core.now())
        incident.label_id = core.engine.learn(chat, Example(message, outcome.label, origin))


def _sweep(core: Core, incident: Incident) -> None:
    """Remove the sender's other recent messages and, of confirmed spam, the copies."""
    found = messages.sent_by(core.db, incident.chat, incident.sender.id)
    if incident.outcome.label == "spam":
        found += _copies(core, incident)
    deletable = (post for post in found if post.is_deletable(core.now()))
    for _, alike in groupby(deletable, lambda post: post.album or post.id):
        posts = messages.with_album(core.db, next(alike))
        remove_along(
            core, incident, posts, "sweep", as_copy=posts[0].sender.id != incident.sender.id
        )


def _copies(core: Core, incident: Incident) -> Iterator[Post]:
    group, spam = groups.ensure(core.db, incident.chat), incident.message
    fingerprint, budget = Fingerprint.of(spam), group.budget(core.budget)
    for post in messages.resembling(core.db, group.chat, len(spam.text), list(fingerprint.files)):
        if not Fingerprint.of(post.message).repeats(fingerprint, "spam"):
            continue
        repeat = core.engine.repeat(post.message, spam, group.chat, budget)
        if (
            not repeat
            or repeat.likeness == "commonplace"
            or groups.is_staff(core.db, group, post.sender.id)
        ):
            continue
        # Spammers warm up by copying members, so a trusted member's earlier one is the original.
        may_be_their_own = post.id < incident.post.id or repeat.likeness == "file"
        if not (may_be_their_own and members.get(core.db, group.chat, post.sender.id).trusted):
            yield post
