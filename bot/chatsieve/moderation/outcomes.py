"""Taking an incident from one outcome to another. Doing and undoing are the same step."""

from itertools import groupby

from chatsieve.botapi.pictures import pictures_in
from chatsieve.botapi.post import Post
from chatsieve.core import Core
from chatsieve.judging import lookalikes
from chatsieve.moderation import steps, trust
from chatsieve.store import evidence, incidents, messages
from chatsieve.store.evidence import Key
from chatsieve.store.incidents import Incident, Outcome, Part, Reason
from chatsieve_model.records import Example, Origin


def begin(core: Core, posts: list[Post], reason: Reason) -> Incident:
    return Incident(posts[0].chat, core.now(), reason, [Part(post) for post in posts])


def move_to(core: Core, incident: Incident, outcome: Outcome) -> None:
    """Store the outcome with its label, and queue the calls that bring Telegram in line."""
    old, incident.outcome = incident.outcome, outcome
    chat, sender = incident.chat, incident.sender.id
    gather_evidence(core, incident)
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
        found += lookalikes.of(core, incident)
    deletable = (post for post in found if post.is_deletable(core.now()))
    for _, alike in groupby(deletable, lambda post: post.album or post.id):
        posts = messages.with_album(core.db, next(alike))
        remove_along(
            core, incident, posts, "sweep", as_copy=posts[0].sender.id != incident.sender.id
        )
