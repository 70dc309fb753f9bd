"""Turning a decision on a message into an incident, or into a part of one that exists."""

import logging
import re

from chatsieve.botapi.extract import GUEST
from chatsieve.botapi.post import Post, merged
from chatsieve.core import Core
from chatsieve.judging import pictures, standing
from chatsieve.judging.findings import Finding
from chatsieve.judging.policy import Decision
from chatsieve.moderation import outcomes, raids, steps, trust
from chatsieve.store import incidents, messages
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Incident, Outcome, Reason
from chatsieve_model.engine import Fingerprint, clean

log = logging.getLogger(__name__)

RETRY_SECONDS = 6 * 3600
SUMMONS_SECONDS = 300


def record(
    core: Core, group: Group, posts: list[Post], finding: Finding, decision: Decision
) -> bool:
    """Returns whether the message is to go."""
    incident = incidents.about(core.db, posts[0])
    if incident and incident.outcome.remove:  # A late part of an album, or a last edit
        _add_late_parts(core, incident, posts)
        return True
    if incident and incident.is_outdated_by(posts):
        is_covered = _note_edit(core, incident, posts, decision)
        if is_covered:
            return False
        incident = None
    elif incident and incident.outcome.ruled_by is not None:
        if incident.is_about(posts):
            return False
        incident = None  # The ruling was on a part of the album.
    if decision.action == "leave":
        if incident:
            _add_late_parts(core, incident, posts)
    elif first := _first_try(core, posts, decision):
        first.calls_author = _is_owed_a_word(core, group, first)
        outcomes.remove_along(core, first, posts, "retry")
        steps.queue_remaining(core, first)
    else:
        _act(
            core,
            group,
            incident or outcomes.begin(core, posts, finding.reason),
            posts,
            finding,
            decision,
        )
    return decision.removes


def _note_edit(core: Core, incident: Incident, posts: list[Post], decision: Decision) -> bool:
    """An incident keeps the version that its card shows, so an edit needs one of its own.

    Returns whether the open card will do, as for a mended typo.
    """
    is_undecided = incident.outcome.ruled_by is None
    now, then = Fingerprint.of(merged(posts)), Fingerprint.of(merged(incident.posts))
    is_covered = is_undecided and decision.action == incident.action and now.repeats(then, "ham")
    if is_undecided and not is_covered and decision.action != "leave":
        incident.action, incident.announced = "leave", True  # The new card waits in its place.
    incident.is_outdated = True
    steps.queue_remaining(core, incident)
    return is_covered


def _first_try(core: Core, posts: list[Post], decision: Decision) -> Incident | None:
    """A member whose message vanishes will reword it and try again, which is one incident."""
    if (
        not decision.removes
        or decision.sanction == "ban"
        or decision.suspend
        or GUEST in posts[0].extra
    ):
        return None
    chat, sender, since = posts[0].chat, posts[0].sender.id, core.now() - RETRY_SECONDS
    if not (earlier := incidents.removed_since(core.db, chat, sender, decision.action, since)):
        return None
    again = Fingerprint.of(merged(posts))
    # Only the first try comes back, and a held author has no admin to tell what they meant.
    is_retry = again.rewords if decision.action == "delete" else again.__eq__
    return next((each for each in earlier if is_retry(Fingerprint.of(merged(each.posts)))), None)


def _act(
    core: Core,
    group: Group,
    incident: Incident,
    posts: list[Post],
    finding: Finding,
    decision: Decision,
) -> None:
    incident.include(posts)
    # Cards that are out will be brought up to date. Nobody has had one for a /why or a sweep.
    incident.announced &= incident.action != "leave" or incident.reason == "report"
    incident.announced |= finding.reason == "raid"  # The raid's own card stands for it.
    incident.action, incident.reason = (
        decision.action,
        "stolen" if decision.suspend else finding.reason,
    )
    describe(incident, finding)
    trust.challenge(core, posts)
    trust.notice_return(core, incident.post)
    incident.calls_author = decision.sanction != "ban" and _is_owed_a_word(core, group, incident)
    until = core.now() + decision.seconds if decision.sanction == "mute" else 0
    outcome = Outcome(
        remove=decision.removes,
        strike=decision.strike,
        sanction=decision.sanction,
        until=until,
        suspend=decision.suspend,
    )
    outcomes.move_to(core, incident, outcome)
    core.events[decision.action] += 1
    log.info(
        "Incident %d: %s message %d of %d in %d (%s, score %.1f)",
        *(incident.id, decision.action, posts[0].id, incident.sender.id, incident.chat),
        *(incident.reason, incident.score),
    )
    if decision.suspend:
        for earlier in standing.earlier_spam(core.db, incident.post, core.now()):
            outcomes.remove_along(core, incident, earlier.posts, "sweep")
    if decision.removes:
        if GUEST in incident.post.extra:
            _remove_summons(core, incident)
        raids.watch_removals(core, group)


def _is_owed_a_word(core: Core, group: Group, incident: Incident) -> bool:
    """Whoever is held, and whoever is deleted after posting here before."""
    if incident.action != "delete" or group.checks == "never":
        return incident.action == "hold"
    db, chat, sender = core.db, group.chat, incident.sender
    if sender.is_channel or incident.post.voice == "notice":
        return False
    return standing.is_known(db, chat, sender.id) or messages.has_standing(db, chat, sender.id)


def _add_late_parts(core: Core, incident: Incident, posts: list[Post]) -> None:
    known = {part.post.id for part in incident.parts}
    if late := [post for post in posts if post.id not in known]:
        incident.include(late)
        trust.challenge(core, late)
        steps.queue_remaining(core, incident)


def _remove_summons(core: Core, incident: Incident) -> None:
    answer = incident.post
    handle = f"@{answer.original.get('guest', '')}".lower()
    for post in messages.sent_by(core.db, answer.chat, answer.sender.id):
        is_recent = answer.date - SUMMONS_SECONDS < post.date and post.id < answer.id
        names_it = is_recent and handle in re.findall(r"@\w+", clean(post.text).lower())
        if names_it or post.id == answer.original.get("summons"):
            outcomes.remove_along(core, incident, messages.with_album(core.db, post), "summons")


def incident_for(core: Core, group: Group, post: Post, reason: Reason) -> Incident:
    """The incident about a message that a person points at. A new one is not yet stored."""
    posts = messages.with_album(core.db, post)
    incident = incidents.about(core.db, post)
    if incident and (
        incident.outcome.remove or (incident.subject == "message" and incident.is_about(posts))
    ):
        return incident
    if not incident or incident.outcome.ruled_by is not None or incident.is_outdated_by(posts):
        incident = outcomes.begin(core, posts, reason)
    elif incident.subject != "message":
        if reason == "why":
            return incident
        incident.reason = reason  # They point at the message, not at its sender's name.
    incident.include(posts)
    outcomes.gather_evidence(core, incident)
    describe(incident, pictures.of_incident(core, group, incident))
    return incident


def describe(incident: Incident, finding: Finding) -> None:
    incident.score, incident.clues = finding.result.score, finding.result.clues
    incident.subject, incident.profile = finding.subject, finding.profile
    incident.quote, incident.copy_of = finding.quote, finding.copy_of
