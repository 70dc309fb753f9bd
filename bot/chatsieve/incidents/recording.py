"""Turning a decision on a message into an incident, or into a part of one that exists."""

import logging
import re

from chatsieve.core import Core
from chatsieve.detect import detection, policy, standing
from chatsieve.detect.detection import Context, Judgement
from chatsieve.detect.policy import Decision
from chatsieve.incidents import follow_up, outcomes, trust
from chatsieve.incidents.events import OnRemoval
from chatsieve.store import groups, incidents, messages
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import ACTIONS, Hit, Incident, News, OpenedBy, Outcome, Weight
from chatsieve.telegram.extract import GUEST
from chatsieve.telegram.post import Post, merged
from chatsieve_model.engine import Fingerprint, clean

log = logging.getLogger(__name__)

RETRY_SECONDS = 6 * 3600
SUMMONS_SECONDS = 300


def record(
    core: Core, group: Group, posts: list[Post], judged: Judgement, decision: Decision
) -> bool:
    """Returns whether the message is to go."""
    incident = incidents.about(core.db, posts[0])
    if incident and incident.outcome.remove:
        _add_late_parts(core, incident, posts)
        if incident.is_outdated_by(posts) and not (incident.announced or incident.is_gone):
            _take_last_edit(core, incident, posts, judged, decision)
        return True
    # Any other is noted when it has stood for a day.
    if not judged.copy_of and (judged.hits or posts[-1].edited):
        trust.note_author(core, posts[-1], is_removed=decision.removes)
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
        return False
    if first := _first_try(core, posts, judged, decision):
        outcomes.remove_along(core, first, posts, "retry")
        incident = first
    else:
        incident = incident or outcomes.begin(core, posts, "bot")
        _act(core, incident, posts, judged, decision)
    for event in core.rows(OnRemoval) if decision.removes else ():
        event.run(core, group, incident)
    return decision.removes


def _take_last_edit(
    core: Core, incident: Incident, posts: list[Post], judged: Judgement, decision: Decision
) -> None:
    """It is the edit that will be removed, and nobody has been shown the first version."""
    if incident.action not in ("hold", "delete") or incident.outcome.ruled_by is not None:
        return
    latest = {post.id: post for post in posts}
    for part in incident.parts:
        part.post = latest.get(part.post.id, part.post)
    if ACTIONS.index(decision.action) > ACTIONS.index(incident.action):
        _act(core, incident, posts, judged, decision)
        return
    if decision.action == incident.action:
        describe(incident, judged)
    incidents.save(core.db, incident)


def _note_edit(core: Core, incident: Incident, posts: list[Post], decision: Decision) -> bool:
    """An incident keeps the version that its card shows, so an edit needs one of its own.

    Returns whether the open card will do, as for a mended typo.
    """
    now, then = Fingerprint.of(merged(posts)), Fingerprint.of(merged(incident.posts))
    is_no_worse = decision.action == incident.action and now.repeats(then, "ham")
    is_covered = is_no_worse and incident.outcome.ruled_by is None
    incident.edit = "edited" if is_covered or decision.action == "leave" else "replaced"
    follow_up.queue_remaining(core, incident)
    return is_covered


def _first_try(
    core: Core, posts: list[Post], judged: Judgement, decision: Decision
) -> Incident | None:
    """Second tries at a removed message join its incident, since honest people make them."""
    is_graver = any(hit.penalty == "ban" for hit in judged.hits) or GUEST in posts[0].extra
    if is_graver or not decision.removes:
        return None
    chat, sender, since = posts[0].chat, posts[0].sender.id, core.now() - RETRY_SECONDS
    for earlier in incidents.removed_since(core.db, chat, sender, decision.action, since):
        now, then = Fingerprint.of(merged(posts)), Fingerprint.of(merged(earlier.posts))
        # Only the first try comes back, and a held author has no admin to tell what they meant.
        if now == then or (decision.action == "delete" and now.rewords(then)):
            return earlier
    return None


def _act(
    core: Core, incident: Incident, posts: list[Post], judged: Judgement, decision: Decision
) -> None:
    incident.include(posts)
    incident.action, incident.is_referred = decision.action, decision.is_referred
    describe(incident, judged)
    trust.challenge(core, posts)
    trust.notice_return(core, posts[0])
    until = core.now() + decision.seconds if decision.sanction == "mute" else 0
    outcome = Outcome(
        remove=decision.removes,
        strike=decision.strike,
        sanction=decision.sanction,
        until=until,
    )
    outcomes.move_to(core, incident, outcome)
    log.info(
        "Incident %d: %s message %d of %d in %d (%s; score %.1f)",
        *(incident.id, decision.action, posts[0].id, incident.sender.id, incident.chat),
        *(", ".join(hit.kind for hit in incident.hits), incident.score),
    )
    if decision.removes and GUEST in posts[0].extra:
        _remove_summons(core, incident, posts[0])


def add_hits(core: Core, held: Incident, hits: list[Hit]) -> None:
    """More has come to light. If the check brought it back, and would not now, it goes again."""
    heaviest = {hit.kind: hit for hit in sorted([*hits, *held.hits], key=lambda hit: hit.weight)}
    known, held.hits = held.hits, sorted(heaviest.values(), key=lambda hit: -hit.weight)
    if not held.outcome.remove and policy.weight_of(held.hits) >= Weight.STRONG:
        held.is_referred, held.announced = True, min(held.announced, News.DONE)
        held.parent, held.relation = None, ""
        outcomes.move_to(core, held, Outcome(remove=True))
    elif set(known) != set(held.hits):
        follow_up.queue_remaining(core, held)


def _add_late_parts(core: Core, incident: Incident, posts: list[Post]) -> None:
    known = {part.post.id for part in incident.parts}
    if late := [post for post in posts if post.id not in known]:
        incident.include(late)
        trust.challenge(core, late)
        follow_up.queue_remaining(core, incident)


def _remove_summons(core: Core, incident: Incident, answer: Post) -> None:
    handle = f"@{answer.original.get('guest', '')}".lower()
    for post in messages.sent_by(core.db, answer.chat, answer.sender.id):
        is_recent = answer.date - SUMMONS_SECONDS < post.date and post.id < answer.id
        names_it = is_recent and handle in re.findall(r"@\w+", clean(post.text).lower())
        if names_it or post.id == answer.original.get("summons"):
            outcomes.remove_along(core, incident, messages.with_album(core.db, post), "summons")


def incident_for(core: Core, post: Post, origin: OpenedBy) -> Incident:
    """The incident about a message that a person points at. A new one is not yet stored."""
    if (seen := messages.find(core.db, post.chat, post.id)) and seen.post.text == post.text:
        post = post._replace(edited=seen.post.edited, reworded=seen.post.reworded)
    posts, incident = messages.with_album(core.db, post), incidents.about(core.db, post)
    if incident and (incident.outcome.remove or (incident.is_about(posts) and not incident.lesson)):
        return incident
    if incident and incident.outcome.ruled_by is None and not incident.is_outdated_by(posts):
        incident.include(posts)
        if origin != "why":
            incident.lesson = None  # They point at the message, not at its sender's name.
        return incident
    incident = outcomes.begin(core, posts, origin)
    outcomes.gather_evidence(core, incident)
    describe(incident, judge_now(core, incident)._replace(lesson=None))
    return incident


def judge_now(core: Core, incident: Incident) -> Judgement:
    """Its message as it would be judged today."""
    if not incident.posts:
        return judge_words(core, incident)
    return detection.judge(context_now(core, incident))


def context_now(core: Core, incident: Incident) -> Context:
    group = groups.current(core.db, incident.chat)
    who = standing.of(core.db, group, incident.sender, core.now())
    context = Context.of_posts(core, group, incident.posts, who, is_edit=False)
    context.media_text = incident.media_text
    return context


def judge_words(core: Core, incident: Incident) -> Judgement:
    """As `judge_now`, whoever sent it."""
    group, message = groups.current(core.db, incident.chat), merged(incident.contents)
    return detection.judge_text(core, group, message, media_text=incident.media_text)


def describe(incident: Incident, judged: Judgement) -> None:
    incident.hits, incident.lesson, incident.copy_of = judged.hits, judged.lesson, judged.copy_of
    incident.score, incident.clues = judged.result.score, judged.result.clues
