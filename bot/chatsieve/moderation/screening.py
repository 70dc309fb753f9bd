"""The way of a group message: finding, decision, incident."""

import logging
from collections.abc import Callable

from chatsieve.botapi.post import Post, merged
from chatsieve.core import Core
from chatsieve.judging import findings, policy, standing
from chatsieve.judging.findings import Finding
from chatsieve.judging.policy import Decision
from chatsieve.judging.standing import Standing
from chatsieve.moderation import outcomes, trust
from chatsieve.store import groups, incidents, messages
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Incident, Outcome, Reason

log = logging.getLogger(__name__)


def screen(
    core: Core, group: Group, post: Post, *, edited: bool, knows_admins: Callable[[], bool]
) -> bool:
    """Judge a new or edited message, and start what follows. Returns whether it is to go.

    `knows_admins` brings the stored list of admins up to date, if it can.
    """
    if post.voice == "official":
        trust.note_saying(core, post)
        return False
    if not (post.text or post.extra):
        return False
    db, now = core.db, core.now()
    posts = messages.with_album(db, post)
    finding = findings.of_posts(core, group, posts, post.byline)
    if finding.verdict != "ham":
        trust.catch_up(core, group, post.sender.id)
    trusted = standing.is_trusted(db, post, edited=edited)
    decision = Decision("leave")
    if finding.verdict != "ham":
        if not knows_admins():
            group = group._replace(enforce=False)  # It might be an admin's.
        staff = groups.is_staff(db, group, post.sender.id)
        has_strike = incidents.has_strike(db, group.chat, post.sender.id, now)
        decision = policy.decide(post, finding, Standing(staff, trusted, has_strike), group)
    # An admin may quote spam as a warning, which makes it no example of ham.
    learnable = finding.verdict != "spam" and post.voice != "notice" and not edited
    messages.add(db, post, now, trusted=trusted, waiting=learnable)
    if edited:
        trust.challenge(core, [post])
    elif len(posts) == 1:
        messages.count(db, group.chat, now)
    if decision.action == "leave" and not (post.album or edited):
        return False
    return _record(core, posts, finding, decision)


def _record(core: Core, posts: list[Post], finding: Finding, decision: Decision) -> bool:
    incident = incidents.about(core.db, posts[0])
    if incident and incident.outcome.remove:  # A late part of an album, or a last edit
        _add_late_parts(core, incident, posts)
        return True
    if incident and incident.outcome.ruled_by is not None:
        if incident.is_about(posts):
            return False
        incident = None  # The ruling was on other words.
    if decision.action != "leave":
        _act(
            core, incident or outcomes.begin(core, posts, finding.reason), posts, finding, decision
        )
    elif incident:
        _add_late_parts(core, incident, posts)
    return decision.action == "delete"


def _add_late_parts(core: Core, incident: Incident, posts: list[Post]) -> None:
    known = {part.post.id for part in incident.parts}
    if late := [post for post in posts if post.id not in known]:
        incident.include(late)
        trust.challenge(core, late)
        outcomes.queue_remaining(core, incident)


def _act(
    core: Core, incident: Incident, posts: list[Post], finding: Finding, decision: Decision
) -> None:
    incident.include(posts)
    # Cards that are out will be brought up to date. Nobody has had one for a /why or a sweep.
    incident.announced &= incident.action != "leave" or incident.reason == "report"
    incident.action, incident.reason = decision.action, finding.reason
    _describe(incident, finding)
    trust.challenge(core, posts)
    trust.notice_return(core, incident.post)
    until = core.now() + policy.MUTE_SECONDS if decision.sanction == "mute" else 0
    remove = decision.action == "delete"
    outcome = Outcome(
        remove=remove, strike=decision.strike, sanction=decision.sanction, until=until
    )
    outcomes.move_to(core, incident, outcome)
    core.events[decision.action] += 1
    log.info(
        "Incident %d: %s message %d of %d in %d (%s, score %.1f)",
        *(incident.id, decision.action, posts[0].id, incident.sender.id, incident.chat),
        *(finding.reason, incident.score),
    )


def incident_for(core: Core, group: Group, post: Post, reason: Reason) -> Incident:
    """The incident about a message that a person points at. A new one is not yet stored."""
    posts = messages.with_album(core.db, post)
    incident = incidents.about(core.db, post)
    if incident and (incident.outcome.remove or incident.is_about(posts)):
        return incident
    if not incident or incident.outcome.ruled_by is not None:
        incident = outcomes.begin(core, posts, reason)
    elif incident.subject != "message":
        if reason == "why":
            return incident
        incident.reason = reason  # They point at the message, not at its sender's name.
    incident.include(posts)
    _describe(incident, findings.of_message(core, group, merged(posts)))
    return incident


def _describe(incident: Incident, finding: Finding) -> None:
    incident.subject, incident.score = finding.subject, finding.result.score
    incident.clues = finding.result.clues
