"""Judging messages again when more is known of them. It may raise an outcome, never lower one."""

from typing import get_args

from chatsieve.botapi.post import NOBODY, Json, Post
from chatsieve.core import Core
from chatsieve.moderation import inquiries, outcomes, screening
from chatsieve.moderation.screening import KnowsStaff
from chatsieve.store import incidents, messages
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Action

RECHECK_SECONDS = 900
MOST_RECHECKED = 20
BEFORE_JOIN_SECONDS = 60
_MILDEST_FIRST = get_args(Action)


def recheck(core: Core, group: Group, asked: Json, knows_staff: KnowsStaff) -> None:
    """The message that was asked about or, with none, its sender's latest, as they now read."""
    db, person = core.db, asked["person"]["id"]
    if (message := asked.get("message")) is None:
        since = asked.get("date", core.now()) - RECHECK_SECONDS
        posts = messages.untrusted_since(db, group.chat, person, since, MOST_RECHECKED)
    elif asked["person"]["id"] == NOBODY.id:  # Shown in private, so no id tells them apart
        posts = []
        for pasted in incidents.pasted_since(db, group.chat, core.now() - RECHECK_SECONDS):
            outcomes.add_evidence(core, pasted)
    else:
        seen = messages.find(db, group.chat, message)
        posts = [seen.post] if seen else []
        if incident := incidents.at(db, group.chat, message, seen.post.album if seen else ""):
            outcomes.add_evidence(core, incident)
    for post in posts:
        _judge_again(core, group, post, knows_staff)


def after_join(core: Core, group: Group, person: int, date: int, knows_staff: KnowsStaff) -> None:
    """Telegram may deliver someone's first messages ahead of the news that they joined."""
    since = date - BEFORE_JOIN_SECONDS
    for post in messages.untrusted_since(core.db, group.chat, person, since, MOST_RECHECKED):
        if post.voice != "notice":
            _judge_again(core, group, post, knows_staff)


def _judge_again(core: Core, group: Group, post: Post, knows_staff: KnowsStaff) -> None:
    posts, incident = messages.with_album(core.db, post), incidents.about(core.db, post)
    outcome = incident.outcome if incident and incident.is_about(posts) else None
    if outcome and (outcome.remove or outcome.ruled_by is not None):
        return
    who, finding = screening.judge(core, group, posts, edited=False)
    decision = screening.decide(core, group, post, who, finding, knows_staff)
    so_far = incident.action if incident and outcome else "leave"
    # The score has had its say. Lessons learnt since are no reason to delete what it let stand.
    is_from_evidence = finding.in_picture or finding.reason in ("profile", "cas", "lols", "llm")
    is_worse = _MILDEST_FIRST.index(decision.action) > _MILDEST_FIRST.index(so_far)
    if is_worse and (is_from_evidence or decision.action == "hold"):
        screening.carry_out(core, group, posts, finding, decision)
        so_far = decision.action
    inquiries.about_message(core, group, post, who, so_far, with_pictures=False)
