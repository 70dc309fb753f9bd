"""What admins decide: on one incident, on many as one action, and to let someone back in."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Literal, NamedTuple

from chatsieve.core import Core, Refusal
from chatsieve.detect import policy
from chatsieve.incidents import backlog, freeing, outcomes, trust
from chatsieve.incidents.backlog import Chore
from chatsieve.incidents.events import OnAttention, OnRuling
from chatsieve.store import groups, history, incidents, members
from chatsieve.store.groups import SANCTIONS, Admin, Group
from chatsieve.store.history import Step
from chatsieve.store.incident_records import Incident, Outcome
from chatsieve.store.tasks import Task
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
    ruled = _carry_out(core, incident.chat, [incident], ruling, admin)
    if ruled.refusals:
        raise ruled.refusals[0]
    return ruled.freed


def rule_all(core: Core, chosen: list[Incident], ruling: Ruling, admin: Admin) -> Ruled:
    """On incidents of one group, as one action for /undo. Repeating it retries what failed."""
    allowed, refusals = [], []
    for incident in chosen:  # All are checked now, while the admin is there to be told.
        try:
            _outcome(core, incident, ruling, admin)
            allowed.append(incident)
        except Refusal as refusal:
            refusals.append(refusal)
    if not allowed:
        return Ruled(0, refusals, 0)
    first, *others = allowed
    then = _portion(core, first.chat, [each.id for each in others], ruling, admin)
    ruled = _carry_out(core, first.chat, chain([first], then), ruling, admin)
    return Ruled(len(allowed) - len(ruled.refusals), refusals + ruled.refusals, ruled.freed)


def _portion(
    core: Core, chat: int, numbers: list[int], ruling: Ruling, admin: Admin
) -> Iterator[Incident]:
    """Each is read in its turn, since an earlier one may have swept it."""
    # A second press of the button must not split the action in two.
    alike = (at for at in backlog.waiting(core, RULING, chat) if at.payload["ruling"] == ruling)
    under_way = {number for task in alike for number in task.payload["items"]}
    fresh = [number for number in numbers if number not in under_way]
    now = backlog.portion(core, RULING, chat, fresh, ruling=ruling, admin=admin)
    return filter(None, (incidents.get(core.db, number) for number in now))


def _resume(core: Core, task: Task, numbers: Iterator[int]) -> None:
    """What an admin has decided in the meantime stands."""
    later = history.decided_since(core.db, task.chat, task.payload["entry"])
    decided = {number for each in later for number in history.incidents_in(each.change)}
    unbanned = {each.change["person"]["id"] for each in later if each.kind == "unban"}
    found = (incidents.get(core.db, number) for number in numbers if number not in decided)
    chosen = (each for each in found if each and each.sender.id not in unbanned)
    _carry_out(core, task.chat, chosen, task.payload["ruling"], Admin(*task.payload["admin"]))


def _carry_out(
    core: Core, chat: int, chosen: Iterable[Incident], ruling: Ruling, admin: Admin
) -> Ruled:
    done: list[Step] = []
    decided, refusals, freed = 0, [], 0
    for incident in chosen:
        try:
            outcome = _outcome(core, incident, ruling, admin)
        except Refusal as refusal:
            refusals.append(refusal)
            continue
        if ruling == "ham" and incident.action == "hold":
            members.note(core.db, incident.chat, incident.sender.id, core.now(), is_settled=True)
        trust.challenge(core, incident.posts)
        (step, *others), count = freeing.move_and_free(core, incident, outcome, admin)
        decided, freed = decided + 1, freed + count
        for event in core.rows(OnAttention) if outcome.label and not incident.lesson else ():
            event.run(core, incident)
        if outcome != step.before or step.appealed:
            done.append(step)
            core.events[f"ruled_{ruling}"] += 1
            log.info("Incident %d: admin %d ruled %s", incident.id, admin.id, ruling)
        done += others
    if done or core.db.unfinished:
        with history.one_action(core.db):
            history.add(core.db, chat, admin, core.now(), "ruling", history.of_steps(done), ruling)
            for on_ruling in core.rows(OnRuling):
                on_ruling.run(core, done, admin)
    return Ruled(decided, refusals, freed)


def ban_all(core: Core, chat: int, numbers: list[int], admin: Admin) -> int:
    """The senders of these incidents, as one action, which teaches nothing. Returns how many."""
    require_right(admin, to_ban=True)
    if "restrict" in groups.current(core.db, chat).lacking:
        raise Refusal(Refused.BOT_CANNOT_BAN)
    ruled = _carry_out(core, chat, _portion(core, chat, numbers, "ban", admin), "ban", admin)
    return len(numbers) - len(ruled.refusals)


def ban_senders(core: Core, chat: int, shown: list[int], admin: Admin) -> int:
    """Those of the deleted spam among these incidents."""
    db, group = core.db, groups.current(core.db, chat)
    found = incidents.senders_of(db, incidents.deleted_spam(db, chat, shown))
    chosen = [number for number, sender in found.items() if not members.trusts(db, group, sender)]
    return ban_all(core, chat, chosen, admin)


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
        label = old.label if old.label == "spam" else None
        outcome = Outcome(label, remove=True, strike=True, sweep=True, sanction="ban")
    if old.ruled_by is not None and outcome._replace(ruled_by=old.ruled_by, ruler=old.ruler) == old:
        return old
    return outcome._replace(ruled_by=admin.id, ruler=admin.name)


def _confirmed(core: Core, group: Group, incident: Incident, admin: Admin) -> Outcome:
    old, sender = incident.outcome, incident.sender
    outcome = old._replace(label="spam", remove=True, strike=True)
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
        may_ban = groups.may_ban(db, other.chat, admin.id)
        found += [  # A plain ban is its own group's business.
            each
            for each in incidents.with_sanctions(db, other.chat, person.id)
            if may_ban or each.outcome.label == "spam" or each.outcome.ruled_by is None
        ]
    # Mirrors come last, since most will have followed their originals by then.
    for number in (each.id for each in sorted(found, key=lambda each: each.relation == "mirror")):
        incident = incidents.get(db, number)
        if incident and (old := incident.outcome).sanction != "none":
            lifted = old._replace(sanction="none", until=0, ruled_by=admin.id, ruler=admin.name)
            done.append(outcomes.move_to(core, incident, lifted))
    change = history.of_steps(done) | {"person": person._asdict()}
    entry = history.add(db, group.chat, admin, core.now(), "unban", change)
    asked: Json = {"person": person._asdict(), "answer_in": answer_in, "entry": entry}
    core.queue("unban", group.chat, **asked)
    for other in groups.relatives(db, group):
        if not other.is_basic:
            elsewhere = {"may_lift": groups.may_ban(db, other.chat, admin.id)}
            core.queue("unban", other.chat, **asked, linked=elsewhere)


RULING = Chore("rule", _resume, at_once=0, is_an_admins=True)
ROWS = (RULING,)
