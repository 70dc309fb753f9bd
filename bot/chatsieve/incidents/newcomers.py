"""Keeping what `detect/senders` counts: each newcomer's tokens, and what became of them.

Both are in the person's own row, and counts are made from the rows. So nothing is left to unlearn
when a ruling changes or a person is forgotten.
"""

from collections.abc import Sequence

from chatsieve.core import Core
from chatsieve.detect import senders
from chatsieve.detect.detection import Context
from chatsieve.incidents.events import OnJudged, OnOutcome, OnSilenced
from chatsieve.store import groups, members
from chatsieve.store.incident_records import Action, Incident, Outcome
from chatsieve.telegram.post import Post


def _note(core: Core, post: Post, *, is_newcomer: bool, known: Sequence[str] = ()) -> None:
    """`known` are their tokens, if judging has worked them out."""
    who = post.sender
    if who.is_channel or who.is_placeholder or who.is_bot or post.voice == "notice":
        return
    if is_newcomer:
        member = members.get(core.db, post.chat, who.id)
        if (tokens := " ".join(known or senders.tokens_of(core, post, member))) != member.tokens:
            members.save(core.db, member._replace(tokens=tokens))
    members.note_first_post(core.db, post.chat, who, post.date, core.now())


def _on_judged(context: Context, _: Action) -> None:
    if context.posts and context.group.checks != "never":
        is_newcomer, tokens = context.standing.newcomer, context.account.tokens
        _note(context.core, context.post, is_newcomer=is_newcomer, known=tokens)


def _on_outcome(core: Core, incident: Incident, old: Outcome) -> None:
    is_ruled = old.ruled_by is not None or incident.outcome.ruled_by is not None
    if incident.relation == "sweep" and not is_ruled:
        return  # There may be a thousand, and their parent comes last.
    db, chat, person = core.db, incident.chat, incident.sender.id
    was_new = incident.author and incident.author["standing"] == "new"
    is_unnoted = was_new and not members.get(db, chat, person).tokens  # It was deleted at once.
    if incident.post and is_unnoted and groups.current(db, chat).checks != "never":
        _note(core, incident.post, is_newcomer=True)
    members.renew_fate(db, chat, person)


def _on_silenced(core: Core, chat: int, person: int) -> None:
    member = members.get(core.db, chat, person)
    if member.first_post and not member.fate:
        members.save(core.db, member._replace(fate="removed"))


ROWS = (OnJudged(_on_judged), OnOutcome(_on_outcome), OnSilenced(_on_silenced))
