"""Admins' rulings on incidents, and members' reports. Every interface calls these."""

import logging
from typing import Literal

from chatsieve.botapi.post import Json, Post, Sender
from chatsieve.core import Core, Refusal
from chatsieve.judging import policy
from chatsieve.moderation import outcomes, screening, trust
from chatsieve.store import groups, history, incidents, members
from chatsieve.store.groups import SANCTIONS, Admin, Group
from chatsieve.store.incidents import Incident, Outcome
from chatsieve.wording.refusals import Why

log = logging.getLogger(__name__)

Ruling = Literal["spam", "ham", "ban"]
RULINGS: tuple[Ruling, ...] = ("spam", "ham", "ban")

REPORT_WINDOW_SECONDS = 600
REPORTS_PER_MEMBER = 3
REPORTS_PER_GROUP = 10


def named(name: str) -> Ruling:
    if name not in RULINGS:
        raise Refusal(Why.NO_SUCH_CHOICE)
    return name


def require_right(admin: Admin, *, to_ban: bool = False) -> None:
    if not (admin.can_restrict if to_ban else admin.can_delete):
        raise Refusal(Why.NEEDS_RIGHT_TO_BAN if to_ban else Why.NEEDS_RIGHT_TO_DELETE)


def rule(core: Core, incident: Incident, ruling: Ruling, admin: Admin) -> None:
    """Carry out a ruling, or raise Refusal. Repeating one only retries the steps that failed."""
    group, old = groups.ensure(core.db, incident.chat), incident.outcome
    require_right(admin, to_ban=ruling == "ban")
    if ruling == "ham":
        if old.sanction == "ban" and old.ruled_by not in (None, admin.id):
            require_right(admin, to_ban=True)  # It would lift another admin's ban.
        outcome = Outcome("ham")
    elif incident.post.voice == "official" or groups.is_staff(core.db, group, incident.sender.id):
        raise Refusal(Why.IS_AN_ADMIN)
    elif ruling == "spam":
        outcome = _confirmed(core, group, incident, admin)
    elif incident.sender.is_placeholder:
        raise Refusal(Why.IS_A_PLACEHOLDER)
    else:
        outcome = Outcome("spam" if old.label == "spam" else None, True, True, True, "ban")
    again = (
        old.ruled_by is not None and outcome._replace(ruled_by=old.ruled_by, ruler=old.ruler) == old
    )
    outcome = old if again else outcome._replace(ruled_by=admin.id, ruler=admin.name)
    incident.announced |= ruling == "ham"
    trust.challenge(core, [part.post for part in incident.parts])
    outcomes.move_to(core, incident, outcome)
    if not again:
        change = {"incident": incident.id, "before": old._asdict(), "after": outcome._asdict()}
        history.add(core.db, group.chat, admin.id, core.now(), "ruling", change)
        core.events[f"ruled_{ruling}"] += 1
        log.info("Incident %d: admin %d ruled %s", incident.id, admin.id, ruling)


def _confirmed(core: Core, group: Group, incident: Incident, admin: Admin) -> Outcome:
    old, sender = incident.outcome, incident.sender
    outcome = Outcome("spam", True, True, old.sweep, old.sanction, old.until)
    if members.get(core.db, group.chat, sender.id).trusted:
        return outcome  # More likely a slip, or a stolen account, than a spammer.
    sanction = policy.capped("ban", group, sender) if admin.can_restrict else "none"
    if SANCTIONS.index(sanction) > SANCTIONS.index(old.sanction):
        until = core.now() + policy.MUTE_SECONDS if sanction == "mute" else 0
        outcome = outcome._replace(sanction=sanction, until=until)
    return outcome._replace(sweep=not sender.is_placeholder)


def take_back(core: Core, change: Json, admin: Admin) -> bool:
    """Return an incident to where it stood before a ruling, unless someone has ruled since.

    Returns whether later messages may have gone as copies of it. Each has a card of its own.
    """
    incident = incidents.get(core.db, change["incident"])
    before, after = Outcome(**change["before"]), Outcome(**change["after"])
    if not incident or (incident.outcome.label, incident.outcome.ruled_by) != (
        after.label,
        admin.id,
    ):
        raise Refusal(Why.RULED_SINCE)
    if before.sanction != "none" and not admin.can_restrict:
        before = before._replace(sanction="none", until=0)
    outcomes.move_to(core, incident, before)
    log.info("Incident %d: admin %d undid a ruling", incident.id, admin.id)
    return after.label == "spam" and incidents.has_copies_after(core.db, incident)


def report(core: Core, group: Group, post: Post, reporter: Sender) -> None:
    """Raise a card for a member. Never deletes or teaches, and is silent beyond the limits."""
    recent = incidents.reporters_since(core.db, group.chat, core.now() - REPORT_WINDOW_SECONDS)
    if recent.count(reporter.id) >= REPORTS_PER_MEMBER or len(recent) >= REPORTS_PER_GROUP:
        return
    if groups.is_staff(core.db, group, post.sender.id):
        return
    incident = screening.incident_for(core, group, post, "report")
    known = incident.action != "leave" or incident.reporter or incident.outcome != Outcome()
    if not known:
        incident.reason, incident.reporter, incident.announced = "report", reporter, False
        trust.challenge(core, [part.post for part in incident.parts])
        outcomes.move_to(core, incident, Outcome())
        log.info("Incident %d: member %d reported message %d", incident.id, reporter.id, post.id)
