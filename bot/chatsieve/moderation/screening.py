"""The way of a group message: finding, decision, incident."""

import logging
import re
from collections.abc import Callable

from chatsieve.botapi.extract import GUEST
from chatsieve.botapi.post import Post, content, merged
from chatsieve.core import Core
from chatsieve.judging import findings, policy, standing
from chatsieve.judging.findings import Finding
from chatsieve.judging.policy import Decision
from chatsieve.judging.standing import Standing
from chatsieve.moderation import outcomes, steps, trust
from chatsieve.store import groups, incidents, messages
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Incident, Outcome, Reason
from chatsieve_model.engine import Fingerprint, clean

log = logging.getLogger(__name__)

RETRY_SECONDS = 6 * 3600
SUMMONS_SECONDS = 300


def screen(
    core: Core, group: Group, post: Post, *, edited: bool, knows_staff: Callable[[], bool]
) -> bool:
    """Judge a new or edited message, and start what follows. Returns whether it is to go.

    `knows_staff` brings the stored list of admins up to date, if it can.
    """
    if post.voice == "official":
        trust.note_saying(core, post)
        return False
    db, now = core.db, core.now()
    if not (post.text or post.extra) or (edited and _is_unchanged(core, post)):
        return False
    posts = messages.with_album(db, post)
    finding = findings.of_posts(core, group, posts)
    if finding.verdict != "ham":
        trust.catch_up(core, group, post.sender.id)
    trusted = standing.is_trusted(db, post, edited=edited)
    deletable = not edited or post.is_deletable(now)
    decision = Decision("leave")
    if finding.verdict != "ham":
        if not knows_staff():
            group = group._replace(enforce=False)  # It might be an admin's.
        staff = groups.is_staff(db, group, post.sender.id)
        has_strike = incidents.has_strike(db, group.chat, post.sender.id, now)
        decision = policy.decide(
            post, finding, Standing(staff, trusted, has_strike), group, deletable=deletable
        )
    # An admin may quote spam as a warning, which makes it no example of ham.
    learnable = finding.verdict != "spam" and post.voice != "notice" and not edited
    if deletable:
        messages.add(db, post, now, trusted=trusted, waiting=learnable)
    if edited:
        trust.challenge(core, [post])
    elif len(posts) == 1:
        messages.count(db, group.chat, now)
    if decision.action == "leave" and not (post.album or edited):
        return False
    return _record(core, posts, finding, decision)


def _is_unchanged(core: Core, post: Post) -> bool:
    """Telegram calls it an edit when someone reacts to a message, at any age."""
    seen, incident = messages.find(core.db, post.chat, post.id), incidents.about(core.db, post)
    known = [seen.post] if seen else [part.post for part in incident.parts] if incident else []
    return any(
        each.id == post.id and content(each.message) == content(post.message) for each in known
    )


def _record(core: Core, posts: list[Post], finding: Finding, decision: Decision) -> bool:
    incident = incidents.about(core.db, posts[0])
    if incident and incident.outcome.remove:  # A late part of an album, or a last edit
        _add_late_parts(core, incident, posts)
        return True
    if incident and incident.outcome.ruled_by is not None:
        if incident.is_about(posts):
            return False
        incident = None  # The ruling was on other words.
    if not incident and (first := _first_try(core, posts, decision)):
        outcomes.remove_along(core, first, posts, "retry")
        steps.queue_remaining(core, first)
    elif decision.action != "leave":
        _act(
            core, incident or outcomes.begin(core, posts, finding.reason), posts, finding, decision
        )
    elif incident:
        _add_late_parts(core, incident, posts)
    return decision.action == "delete"


def _first_try(core: Core, posts: list[Post], decision: Decision) -> Incident | None:
    """A member whose message vanishes will reword it and try again, which is one incident."""
    if decision.action != "delete" or decision.sanction == "ban" or GUEST in posts[0].extra:
        return None
    chat, sender = posts[0].chat, posts[0].sender.id
    earlier = incidents.deleted_since(core.db, chat, sender, core.now() - RETRY_SECONDS)
    again = Fingerprint.of(merged(posts)) if earlier else None
    return next(
        (each for each in earlier if again and again.rewords(Fingerprint.of(each.message))), None
    )


def _add_late_parts(core: Core, incident: Incident, posts: list[Post]) -> None:
    known = {part.post.id for part in incident.parts}
    if late := [post for post in posts if post.id not in known]:
        incident.include(late)
        trust.challenge(core, late)
        steps.queue_remaining(core, incident)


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
    if remove and GUEST in incident.post.extra:
        _remove_summons(core, incident)
    core.events[decision.action] += 1
    log.info(
        "Incident %d: %s message %d of %d in %d (%s, score %.1f)",
        *(incident.id, decision.action, posts[0].id, incident.sender.id, incident.chat),
        *(finding.reason, incident.score),
    )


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
    incident.clues, incident.quote, incident.copy_of = (
        finding.result.clues,
        finding.quote,
        finding.copy_of,
    )
