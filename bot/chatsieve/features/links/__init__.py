"""Linked groups share lessons, bans, phrases, trust and a log chat.

The rooms below know them only as a group's family, through `groups.relatives`.
"""

from chatsieve.core import Core
from chatsieve.detect import behaviour, policy
from chatsieve.detect.detection import NEWCOMERS, Context, Detector, Finding
from chatsieve.features.links import link_menus, linking
from chatsieve.incidents import outcomes, undoing
from chatsieve.incidents.events import OnOutcome, OnRuling
from chatsieve.incidents.undoing import HistoryKind
from chatsieve.store import groups, history, incidents, messages, tasks
from chatsieve.store.connection import Store
from chatsieve.store.groups import Admin
from chatsieve.store.history import Entry, Step
from chatsieve.store.incident_records import Hit, Incident, Outcome, Weight
from chatsieve.telegram.text import Text, quoted
from chatsieve.wording import card_words
from chatsieve_model.engine import Fingerprint

SPREAD_SECONDS = 3600


def spread(context: Context) -> Finding | None:
    """The sender wrote the same in a linked group."""
    if not context.group.family or context.is_cleared:
        return None
    db, post, mine = context.core.db, context.post, Fingerprint.of(context.post.message)
    if mine.size < behaviour.SUBSTANTIAL_WORDS and not mine.links:
        return None
    since, most = post.date - SPREAD_SECONDS, behaviour.MOST_RECALLED
    alike = [
        each
        for other in groups.relatives(db, context.group)
        for each in messages.untrusted_since(db, other.chat, post.sender.id, since, most)
        if (theirs := Fingerprint.of(each.message)).overlaps(mine) or theirs.has_words_of(mine)
    ]
    return Finding(alike=alike) if alike and not behaviour.is_greeting(context, mine) else None


def _mirrors_of(db: Store, parent: int) -> list[Incident]:
    return incidents.select(db, "parent = ? AND relation = 'mirror'", parent)


def _mirror(core: Core, incident: Incident, old: Outcome) -> None:
    """What is done to a sender is done in the linked groups too, as far as each allows it."""
    db, outcome, sender = core.db, incident.outcome, incident.sender
    may_have_spread = old.is_against_sender or old.sanction != "none"
    if incident.relation == "mirror" or not (may_have_spread or outcome.is_against_sender):
        return
    mirrors = {each.chat: each for each in _mirrors_of(db, incident.id)}
    for group in outcomes.enforcing(core, incident.chat)[1:] if outcome.is_against_sender else ():
        if sender.is_placeholder or groups.is_staff(db, group, sender.id):
            continue
        mirror = mirrors.pop(group.chat, None) or Incident(
            group.chat, core.now(), sender, "bot", relation="mirror"
        )
        sanction = policy.capped(outcome.sanction, group, sender)
        if group.is_basic and not messages.sent_by(db, group.chat, sender.id):
            sanction = "none"  # Only a member can be removed from one.
        until = (outcome.until or incident.time + policy.MUTE_SECONDS) if sanction == "mute" else 0
        wanted = Outcome(None, True, False, outcome.sweep, sanction, until)
        if mirror.outcome.ruled_by is None and (mirror.outcome != wanted or mirror.failures):
            mirror.parent = incident.id
            outcomes.move_to(core, mirror, wanted)
    # A group that has been unlinked since gets nothing new, but what it got can be taken back.
    for mirror in mirrors.values() if outcome.sanction == "none" else ():
        if mirror.outcome.ruled_by is None:
            kept = mirror.outcome._replace(sanction="none", until=0)
            outcomes.move_to(core, mirror, kept if outcome.is_against_sender else Outcome())


def _note_in_their_history(core: Core, done: list[Step], admin: Admin) -> None:
    for step in (each for each in done if each.after.is_against_sender):
        for mirror in _mirrors_of(core.db, step.incident):
            history.add(core.db, mirror.chat, admin, core.now(), "mirror", {"incident": mirror.id})


def _ruled_against(core: Core, entry: Entry) -> Text:
    incident = incidents.get(core.db, entry.change["incident"])
    return quoted(incident.sender.name if incident else "…")


def extent(core: Core, incident: Incident) -> list[str]:
    """For its card: in how many linked groups Telegram has confirmed the sanction."""
    mirrors = [
        each for each in _mirrors_of(core.db, incident.id) if each.outcome.sanction != "none"
    ]
    failed = sum(bool(each.failures) for each in mirrors)
    done = [
        each.outcome.sanction
        for each in mirrors
        if not (each.failures or tasks.is_pending(core.db, each.id, "sanction"))
    ]
    same = done.count(incident.outcome.sanction)
    return [
        card_words.ALSO_LINKED(count=same) if same else "",
        card_words.MUTED_LINKED(count=len(done) - same) if len(done) > same else "",
        card_words.FAILED_LINKED(count=failed) if failed else "",
    ]


ROWS = (
    Detector(spread, NEWCOMERS, Hit("spread", Weight.STRONG)),
    OnOutcome(_mirror),
    OnRuling(_note_in_their_history),
    HistoryKind("mirror", _ruled_against, undoing.about(_ruled_against), lambda _: None),
    *linking.ROWS,
    *link_menus.ROWS,
)
