"""The way of a group message: context, hits, decision, incident. It never waits."""

from chatsieve.core import Core
from chatsieve.detect import detection, policy, standing
from chatsieve.detect.detection import Context, Judgement
from chatsieve.detect.policy import Decision
from chatsieve.detect.senders import BEFORE_JOIN_SECONDS
from chatsieve.incidents import learning, membership, outcomes, recording, trust
from chatsieve.incidents.events import KnowsStaff, OnJudged, OnRecheck
from chatsieve.store import groups, incidents, messages
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import ACTIONS, Action, Hit, Weight
from chatsieve.telegram.post import Json, Post, Sender, content
from chatsieve_model.engine import Fingerprint

RECHECK_SECONDS = 900
MOST_RECHECKED = 20


def screen(core: Core, group: Group, post: Post, knows_staff: KnowsStaff, *, edited: bool) -> bool:
    """Judge a new or edited message, and start what follows. Returns whether it is to go."""
    if post.voice == "official":
        trust.note_saying(core, post)
        return False
    db, now = core.db, core.now()
    if not (post.text or post.extra) or (edited and _is_unchanged(core, post)):
        return False
    post = _as_edited(core, post) if edited else post
    posts = messages.with_album(db, post)
    judged = detection.judge(context := _context(core, group, posts, is_edit=edited))
    if judged.verdict != "ham" and trust.catch_up(core, group, post.sender.id):
        judged = detection.judge(context := _context(core, group, posts, is_edit=edited))
    deletable = not edited or post.is_deletable(now)
    decision = _decide(context, judged.hits, knows_staff, deletable=deletable)
    if edited:
        learning.note_edit(core, post)
    if deletable:
        stands = judged.verdict != "spam" and post.voice != "notice" and not edited
        messages.add(db, post, now, trusted=context.standing.trusted, waiting=stands)
        ask_about(context, decision.action)
    if edited:
        # A mended typo earns no trust, but the message still stands.
        if judged.verdict != "ham":
            trust.challenge(core, [post])
    elif len(posts) == 1 and post.voice != "notice":
        messages.count(db, group.chat, now)
    is_to_go = False
    if decision.action != "leave" or post.album or edited:
        is_to_go = _carry_out(core, group, posts, judged, decision)
    if not edited:
        learning.hear(core, group, post, judged, "delete" if is_to_go else decision.action)
    return is_to_go


def _context(core: Core, group: Group, posts: list[Post], *, is_edit: bool) -> Context:
    who = standing.of(core.db, group, posts[-1].sender, core.now())
    if is_edit:
        who = standing.when_posted(core.db, posts[-1], who)
    return Context.of_posts(core, group, posts, who, is_edit=is_edit)


def _decide(
    context: Context, hits: list[Hit], knows_staff: KnowsStaff, *, deletable: bool = True
) -> Decision:
    if not policy.could_act_on(hits):
        return Decision("leave")
    core, group = context.core, context.group
    if not knows_staff(context.sender):
        group = group._replace(enforce=False)  # It might be an admin's.
    who = standing.with_record(core.db, group, context.sender.id, context.standing, core.now())
    return policy.decide(context.post, hits, who, group, deletable=deletable)


def ask_about(context: Context, action: Action) -> None:
    """Queue the lookups that could change a message's fate, or belong on its card."""
    if action != "delete" and context.role != "notice":
        for event in context.core.rows(OnJudged):
            event.run(context, action)


def _carry_out(
    core: Core, group: Group, posts: list[Post], judged: Judgement, decision: Decision
) -> bool:
    db = core.db
    for earlier in judged.alike if decision.action == "hold" else ():
        incident, there = incidents.about(db, earlier), groups.current(db, earlier.chat)
        # What speaks against the latest sender alone says nothing of the others.
        is_theirs = earlier.sender.id == posts[0].sender.id
        hits = [hit for hit in judged.hits if is_theirs or hit.subject == "message"]
        who = standing.of(db, there, earlier.sender, core.now())
        if incident and incident.action == "hold":
            if incident.outcome.ruled_by is None:
                recording.add_hits(core, incident, hits)
        elif there.chat == group.chat or (there.holds and who.newcomer):
            own = policy.decide(earlier, hits, who, there)
            recording.record(
                core, there, messages.with_album(db, earlier), judged._replace(hits=hits), own
            )
    return recording.record(core, group, posts, judged, decision)


def _as_edited(core: Core, post: Post) -> Post:
    """An old greeting that is edited into a copy must not pass for the original."""
    seen = messages.find(core.db, post.chat, post.id)
    if seen and Fingerprint.of(post.message).repeats(Fingerprint.of(seen.post.message), "spam"):
        return post._replace(edited=True, reworded=seen.post.reworded)
    return post._replace(edited=True, reworded=int(core.now()))


def _is_unchanged(core: Core, post: Post) -> bool:
    """Telegram calls it an edit when someone reacts to a message, at any age."""
    seen, incident = messages.find(core.db, post.chat, post.id), incidents.about(core.db, post)
    known = [seen.post] if seen else [part.post for part in incident.parts] if incident else []
    return any(
        each.id == post.id and content(each.message) == content(post.message) for each in known
    )


def recheck(core: Core, group: Group, asked: Json, knows_staff: KnowsStaff) -> None:
    """The message that was asked about or, with none, its sender's latest, as they now read."""
    db = core.db
    if "pasted" in asked:
        incident, posts = incidents.get(db, asked["pasted"]), []
    elif "message" in asked:
        seen = messages.find(db, group.chat, asked["message"])
        incident = incidents.at(db, group.chat, asked["message"], seen.post.album if seen else "")
        posts = [seen.post] if seen else []
    else:
        person, since = asked["person"]["id"], asked.get("date", core.now()) - RECHECK_SECONDS
        incident, posts = (
            None,
            messages.untrusted_since(db, group.chat, person, since, MOST_RECHECKED),
        )
    if incident:
        outcomes.add_evidence(core, incident)
    for post in posts:
        _judge_again(core, group, post, knows_staff)
    for event in core.rows(OnRecheck):
        event.run(core, group, asked, knows_staff)


def on_join(
    core: Core, group: Group, person: Sender, date: int, by: int, knows_staff: KnowsStaff
) -> None:
    """Telegram may deliver someone's first messages ahead of the news that they joined."""
    if not (membership.note_join(core, group, person, date, by) and group.holds):
        return
    since = date - BEFORE_JOIN_SECONDS
    for post in messages.untrusted_since(core.db, group.chat, person.id, since, MOST_RECHECKED):
        if post.voice != "notice":
            _judge_again(core, group, post, knows_staff)


def _judge_again(core: Core, group: Group, post: Post, knows_staff: KnowsStaff) -> None:
    """It may raise the outcome, but never lowers it or overrules an admin."""
    posts, incident = messages.with_album(core.db, post), incidents.about(core.db, post)
    if incident and not incident.is_about(posts):
        incident = None
    so_far = incident.action if incident else "leave"
    if incident and (
        incident.outcome.ruled_by is not None or (incident.outcome.remove and so_far != "hold")
    ):
        return
    judged = detection.judge(context := _context(core, group, posts, is_edit=False))
    # The score has had its say. Lessons learnt since are no reason to delete what it let stand.
    hits = [hit for hit in judged.hits if hit.weight < Weight.SPAM or hit.is_from_evidence]
    decision = _decide(context, hits, knows_staff)
    is_worse = ACTIONS.index(decision.action) > ACTIONS.index(so_far)
    if incident and so_far == "hold" and (incident.outcome.remove or not is_worse):
        recording.add_hits(core, incident, hits)
    elif is_worse and (decision.action == "hold" or any(hit.is_from_evidence for hit in hits)):
        _carry_out(core, group, posts, judged._replace(hits=hits), decision)
        so_far = decision.action
    ask_about(context, so_far)
