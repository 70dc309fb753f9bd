"""Taking an incident from one outcome to another. Doing and undoing are the same step."""

from itertools import groupby

from chatsieve.botapi.post import Post
from chatsieve.core import Core
from chatsieve.moderation import trust
from chatsieve.moderation.reposts import calls_to_repost
from chatsieve.store import groups, incidents, members, messages, sent_cards, tasks
from chatsieve.store.incidents import Incident, Outcome, Part, Reason
from chatsieve_model.engine import Fingerprint
from chatsieve_model.records import Example, Origin


def begin(core: Core, posts: list[Post], reason: Reason) -> Incident:
    return Incident(posts[0].chat, core.now(), reason, [Part(post) for post in posts])


def move_to(core: Core, incident: Incident, outcome: Outcome) -> None:
    """Store the outcome with its label, and queue the calls that bring Telegram in line."""
    old, incident.outcome, incident.failures = incident.outcome, outcome, {}
    chat, sender = incident.chat, incident.sender.id
    _relabel(core, incident)
    if outcome.sweep or outcome.sanction == "ban":
        if incident.forfeit is None:
            incident.forfeit = trust.forfeit(core, chat, sender)
    else:
        if incident.forfeit:
            trust.reinstate(core, chat, sender, incident.forfeit)
        incident.forfeit = None
    incidents.save(core.db, incident)
    if {old.sanction, outcome.sanction} != {"none"}:
        tasks.cancel(core.db, incident.id, "sanction")
        core.queue("sanction", chat, incident.id, member=sender)
    queue_remaining(core, incident)
    if outcome.sweep:
        _sweep(core, incident)
    elif old.sweep:
        for swept in incidents.swept_by(core.db, incident.id):
            swept.parent = None
            move_to(core, swept, Outcome())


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
    """Remove the sender's other recent messages and, of confirmed spam, the near-copies."""
    found = messages.sent_by(core.db, incident.chat, incident.sender.id)
    if incident.outcome.label == "spam":
        found += _near_copies(core, incident)
    for _, alike in groupby(found, lambda post: post.album or post.id):
        posts = messages.with_album(core.db, next(alike))
        swept = incidents.about(core.db, posts[0]) or begin(core, posts, "sweep")
        if not swept.outcome.remove and swept.outcome.ruled_by is None:
            swept.parent = incident.id
            swept.announced |= swept.action == "leave" and swept.sender.id == incident.sender.id
            trust.challenge(core, posts)
            move_to(core, swept, Outcome(remove=True))


def _near_copies(core: Core, incident: Incident) -> list[Post]:
    group, message = groups.ensure(core.db, incident.chat), incident.message
    spam = Fingerprint.of(message)
    return [
        post
        for post in messages.resembling(core.db, group.chat, len(message.text), list(spam.files))
        if Fingerprint.of(post.message).repeats(spam, "spam")
        and not groups.is_staff(core.db, group, post.sender.id)
        # Spammers warm up by copying members, so a trusted member's earlier one is the original.
        and not (
            post.id < incident.post.id and members.get(core.db, group.chat, post.sender.id).trusted
        )
    ]


def queue_remaining(core: Core, incident: Incident) -> None:
    """Queue what the incident still needs, and store it. Harmless to repeat."""
    if incident.outcome.remove:
        _remove(core, incident)
    else:
        _restore(core, incident)
    pending = tasks.of_incident(core.db, incident.id)
    # Admins hear of it once each step has been tried, so that the card says what really happened.
    if all(task.lane == "send" or task.attempts >= tasks.PATIENCE for task in pending):
        _report(core, incident, pending)
    incidents.save(core.db, incident)


def _remove(core: Core, incident: Incident) -> None:
    tasks.cancel(core.db, incident.id, "repost")
    for repost in incident.reposts:
        core.queue("delete", incident.chat, message=repost)
    incident.reposts = []
    pending = tasks.of_incident(core.db, incident.id)
    queued = {task.payload["message"] for task in pending if task.kind == "delete"}
    for part in incident.parts:
        if part.state == "reposted":
            part.state = "gone"
        elif part.state == "standing" and part.post.id not in queued:
            if part.post.id <= 0:  # From before the group became a supergroup, or ephemeral
                incident.failures["delete"] = "message can't be deleted"
            elif "delete" not in incident.failures:
                core.queue("delete", incident.chat, incident.id, message=part.post.id)


def _restore(core: Core, incident: Incident) -> None:
    tasks.cancel(core.db, incident.id, "delete")
    if gone := [part for part in incident.parts if part.state == "gone"]:
        for part in gone:
            part.state = "reposted"
        for call in calls_to_repost([part.post for part in gone]):
            core.queue("repost", incident.chat, incident.id, **call)


def _report(core: Core, incident: Incident, pending: list[tasks.Task]) -> None:
    if incident.commanded and incident.failures:
        core.queue("failures", incident.chat, incident.id)
    retrying = any(task.lane != "send" for task in pending)
    incident.commanded &= retrying and not incident.failures
    if not incident.announced:
        announce(core, incident)
    queued = {(task.chat, task.payload["message"]) for task in pending if task.kind == "refresh"}
    for card in sent_cards.of(core.db, incident.id):
        if (card.chat, card.message) not in queued:
            core.queue("refresh", card.chat, incident.id, message=card.message)


def announce(core: Core, incident: Incident) -> None:
    incident.announced = True
    destinations = groups.destinations(core.db, groups.ensure(core.db, incident.chat))
    for chat in set(destinations) - {card.chat for card in sent_cards.of(core.db, incident.id)}:
        core.queue("card", chat, incident.id)
    if not destinations and incident.outcome.ruled_by is None:
        core.queue("notice", incident.chat, incident.id)
