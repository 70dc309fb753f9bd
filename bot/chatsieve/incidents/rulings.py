"""Letting someone back in, and leaving what was learnt from them as it is."""

import logging
from typing import Literal, NamedTuple

from chatsieve.core import Core, Refusal
from chatsieve.detect import policy
from chatsieve.incidents import freeing, outcomes, trust
from chatsieve.incidents.events import OnAttention, OnRuling
from chatsieve.store import groups, history, incidents, members
from chatsieve.store.groups import SANCTIONS, Admin, Group
from chatsieve.store.history import Step
from chatsieve.store.incident_records import Incident, Outcome
from chatsieve.telegram.post import NOBODY, Json, Sender
from chatsieve.wording.refusals import Refused

log = logging.getLogger(__name__)

Ruling = Literal["spam", "ham", "ban", "del"]
RULINGS: tuple[Ruling, ...] = ("spam", "ham", "ban", "del")


def by_name(name: str) -> Ruling:
    if name not in RULINGS:
        raise Refusal(Refused.NO_SUCH_CHOICE)
    return name


def require_right(admin: Admin, *, to_ban: bool = False) -> None:
    if not (admin.can_restrict if to_ban else admin.can_delete):
        raise Refusal(Refused.NEEDS_RIGHT_TO_BAN if to_ban else Refused.NEEDS_RIGHT_TO_DELETE)


class Ruled(NamedTuple):
    decided: int
    refusals: list[Refusal]
    freed: int  # Messages that had been removed as copies


def rule(core: Core, incident: Incident, ruling: Ruling, admin: Admin) -> int:
    """Carry out a ruling, or raise Refusal. Returns how many copies that freed."""
    ruled = rule_all(core, [incident], ruling, admin)
    if ruled.refusals:
        raise ruled.refusals[0]
    return ruled.freed


def rule_all(core: Core, chosen: list[Incident], ruling: Ruling, admin: Admin) -> Ruled:
    """On incidents of one group, as one action for /undo. Repeating it retries what failed."""
    done: list[Step] = []
    refusals, freed = [], 0
    for at, incident in enumerate(chosen):
        if at and incident.id:  # An earlier one may have swept it.
            incident = incidents.get(core.db, incident.id) or incident
        try:
            outcome = _outcome(core, incident, ruling, admin)
        except Refusal as refusal:
            refusals.append(refusal)
            continue
        step = Step.of(incident, outcome)
        if ruling == "ham" and incident.action == "hold":
            members.note(core.db, incident.chat, incident.sender.id, core.now(), is_settled=True)
        trust.challenge(core, incident.posts)
        others, count = freeing.move_and_free(core, incident, outcome, admin)
        freed += count
        for event in core.rows(OnAttention) if outcome.label and not incident.lesson else ():
            event.run(core, incident)
        if outcome != step.before or step.appealed:
            done.append(step._replace(incident=incident.id))  # A new one has only now an id.
            core.events[f"ruled_{ruling}"] += 1
            log.info("Incident %d: admin %d ruled %s", incident.id, admin.id, ruling)
        done += others
    if done:
        change = {"steps": [step.stored() for step in done]}
        first = history.add(core.db, chosen[0].chat, admin, core.now(), "ruling", change, ruling)
        for on_ruling in core.rows(OnRuling):
            on_ruling.run(core, done, admin)
        history.tie(core.db, first)
    return Ruled(len(chosen) - len(refusals), refusals, freed)


def ban_senders(core: Core, chat: int, shown: list[int], admin: Admin) -> int:
    """Those of the deleted spam among these incidents, as one action. Returns how many."""
    require_right(admin, to_ban=True)
    if "restrict" in (group := groups.current(core.db, chat)).lacking:
        raise Refusal(Refused.BOT_CANNOT_BAN)
    found = (incidents.get(core.db, each) for each in incidents.deleted_spam(core.db, chat, shown))
    chosen = [each for each in found if each and not members.trusts(core.db, group, each.sender.id)]
    return rule_all(core, chosen, "ban", admin).decided


def _outcome(core: Core, incident: Incident, ruling: Ruling, admin: Admin) -> Outcome:
    group, old = groups.ensure(core.db, incident.chat), incident.outcome
    require_right(admin, to_ban=ruling == "ban")
    is_official = incident.post and incident.post.voice == "official"
    if incident.pasted:  # There is nobody to punish, and nothing but copies to remove.
        if ruling not in ("spam", "ham"):
            raise Refusal(Refused.NO_SUCH_CHOICE)
        outcome = Outcome(ruling, sweep=ruling == "spam")
    elif ruling == "del":
        outcome = old if old.remove else Outcome(remove=True)
    elif ruling == "ham":
        if old.sanction == "ban" and old.ruled_by not in (None, admin.id):
            require_right(admin, to_ban=True)  # It would lift another admin's ban.
        outcome = Outcome("ham")
    elif is_official or groups.is_staff(core.db, group, incident.sender.id):
        raise Refusal(Refused.IS_AN_ADMIN)
    elif incident.sender == NOBODY:
        raise Refusal(Refused.NAMES_SEVERAL)
    elif ruling == "spam":
        outcome = _confirmed(core, group, incident, admin)
    elif incident.sender.is_placeholder:
        raise Refusal(Refused.IS_A_PLACEHOLDER)
    else:
        outcome = Outcome("spam" if old.label == "spam" else None, True, True, True, "ban")
    if old.ruled_by is not None and outcome._replace(ruled_by=old.ruled_by, ruler=old.ruler) == old:
        return old
    return outcome._replace(ruled_by=admin.id, ruler=admin.name)


def _confirmed(core: Core, group: Group, incident: Incident, admin: Admin) -> Outcome:
    old, sender = incident.outcome, incident.sender
    outcome = Outcome("spam", True, True, old.sweep, old.sanction, old.until)
    if members.trusts(core.db, group, sender.id):
        # More likely a slip, or a stolen account, than a spammer.
        return outcome
    sanction = policy.capped("ban", group, sender) if admin.can_restrict else "none"
    if SANCTIONS.index(sanction) > SANCTIONS.index(old.sanction):
        until = core.now() + policy.MUTE_SECONDS if sanction == "mute" else 0
        outcome = outcome._replace(sanction=sanction, until=until)
    return outcome._replace(sweep=not sender.is_placeholder)


def unban(core: Core, group: Group, person: Sender, admin: Admin, answer_in: Json | None) -> None:
    """Lifts the bot's bans and mutes in the group's whole family, and anyone's where the admin may.

    Telegram's answer goes to the `chat` of `answer_in`, with its `params`, and into the log.
    """
    require_right(admin, to_ban=True)
    db, done = core.db, []
    found = incidents.with_sanctions(db, group.chat, person.id)
    for other in groups.relatives(db, group):
        there = groups.admin(db, other.chat, admin.id)
        found += [  # A plain ban is its own group's business.
            each
            for each in incidents.with_sanctions(db, other.chat, person.id)
            if (there and there.can_restrict)
            or each.outcome.label == "spam"
            or each.outcome.ruled_by is None
        ]
    # Mirrors come last, since most will have followed their originals by then.
    for number in (each.id for each in sorted(found, key=lambda each: each.relation == "mirror")):
        incident = incidents.get(db, number)
        if incident and (old := incident.outcome).sanction != "none":
            lifted = old._replace(sanction="none", until=0, ruled_by=admin.id, ruler=admin.name)
            done.append(Step.of(incident, lifted))
            outcomes.move_to(core, incident, lifted)
    change = {"steps": [step.stored() for step in done], "person": person._asdict()}
    entry = history.add(db, group.chat, admin, core.now(), "unban", change)
    asked: Json = {"person": person._asdict(), "answer_in": answer_in, "entry": entry}
    core.queue("unban", group.chat, **asked)
    for each in (each for each in groups.relatives(db, group) if not each.is_basic):
        there = groups.admin(db, each.chat, admin.id)
        elsewhere = {"may_lift": bool(there and there.can_restrict)}
        core.queue("unban", each.chat, **asked, linked=elsewhere)
