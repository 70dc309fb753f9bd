"""The way of a group message: standing, finding, decision, incident."""

from collections.abc import Callable

from chatsieve.botapi.post import Post, Sender, content
from chatsieve.core import Core
from chatsieve.judging import authorship, findings, pictures, policy, signals, standing
from chatsieve.judging.findings import Finding
from chatsieve.judging.policy import Decision
from chatsieve.judging.standing import Standing
from chatsieve.moderation import inquiries, recording, sampling, trust
from chatsieve.store import groups, incidents, messages
from chatsieve.store.groups import Group

_LEAVE = Decision("leave")

# Brings the stored list of admins up to date, if it can, and says whether it can be relied on
KnowsStaff = Callable[[Sender], bool]


def screen(core: Core, group: Group, post: Post, knows_staff: KnowsStaff, *, edited: bool) -> bool:
    """Judge a new or edited message, and start what follows. Returns whether it is to go."""
    if post.voice == "official":
        trust.note_saying(core, post)
        return False
    db, now = core.db, core.now()
    if not (post.text or post.extra) or (edited and _is_unchanged(core, post)):
        return False
    post = post._replace(edited=True) if edited else post
    posts = messages.with_album(db, post)
    who, finding = judge(core, group, posts, edited=edited)
    if finding.verdict != "ham" and trust.catch_up(core, group, post.sender.id):
        who, finding = judge(core, group, posts, edited=edited)
    deletable = not edited or post.is_deletable(now)
    decision = decide(core, group, post, who, finding, knows_staff, deletable=deletable)
    if deletable:
        # An admin may quote spam as a warning, which makes it no example of ham.
        learnable = finding.verdict != "spam" and post.voice != "notice" and not edited
        messages.add(db, post, now, trusted=who.trusted, waiting=learnable)
    if edited:
        seen = messages.find(db, post.chat, post.id)
        # A mended typo earns no trust, but the message still stands.
        if finding.verdict != "ham" or (seen and seen.label):
            trust.challenge(core, [post])
    elif len(posts) == 1:
        messages.count(db, group.chat, now)
        if post.voice != "notice" and finding.subject == "message" and not finding.in_picture:
            sampling.note(core, group, post, finding.result)
    if deletable:
        inquiries.about_message(core, group, post, who, decision.action)
    if decision.action == "leave" and not (post.album or edited):
        return False
    return carry_out(core, group, posts, finding, decision)


def judge(core: Core, group: Group, posts: list[Post], *, edited: bool) -> tuple[Standing, Finding]:
    db, now, post = core.db, core.now(), posts[-1]
    who = standing.of(db, group, post.sender, now)
    if edited:
        who = standing.when_posted(db, post, who)
    if group.linked_channel:
        who = standing.with_evidence(db, group, post.sender, who, now)
    may_hold = who.newcomer and group.holds
    finding = findings.of_posts(core, group, posts, may_hold=may_hold)
    if group.pictures and not who.trusted:
        finding = pictures.of_posts(core, group, posts, finding, may_hold=may_hold)
    if finding.verdict != "ham":
        finding = authorship.excused(core, group, posts, finding)
        who = standing.with_evidence(db, group, post.sender, who, now)
    if group.checks != "never" and not who.trusted:
        finding = signals.apply(core, group, posts, finding, who, edited=edited)
    return who, finding


def decide(
    core: Core,
    group: Group,
    post: Post,
    who: Standing,
    finding: Finding,
    knows_staff: KnowsStaff,
    *,
    deletable: bool = True,
) -> Decision:
    if finding.verdict == "ham":
        return _LEAVE
    if not knows_staff(post.sender):
        group = group._replace(enforce=False)  # It might be an admin's.
    who = standing.with_record(core.db, group, post, who, core.now())
    return policy.decide(post, finding, who, group, deletable=deletable)


def carry_out(
    core: Core, group: Group, posts: list[Post], finding: Finding, decision: Decision
) -> bool:
    for earlier in finding.alike if decision.action == "hold" else ():
        incident = incidents.about(core.db, earlier)
        there = groups.current(core.db, earlier.chat)
        may_hold = there.chat == group.chat or (
            there.holds and _is_new_in(core, there, earlier.sender)
        )
        if may_hold and not (
            incident and incident.action == "hold"
        ):  # It may have been brought back.
            recording.record(core, there, messages.with_album(core.db, earlier), finding, decision)
    return recording.record(core, group, posts, finding, decision)


def _is_new_in(core: Core, group: Group, sender: Sender) -> bool:
    return standing.of(core.db, group, sender, core.now()).newcomer


def _is_unchanged(core: Core, post: Post) -> bool:
    """Telegram calls it an edit when someone reacts to a message, at any age."""
    seen, incident = messages.find(core.db, post.chat, post.id), incidents.about(core.db, post)
    known = [seen.post] if seen else [part.post for part in incident.parts] if incident else []
    return any(
        each.id == post.id and content(each.message) == content(post.message) for each in known
    )
