"""Appeals: showing a member what was done to them, and having the admins look again."""

import logging

from chatsieve.core import Core, Refusal
from chatsieve.dialog.request import Button, OwnMatters, Request
from chatsieve.incidents import descriptions, follow_up
from chatsieve.incidents.events import OnOutcome, OnSettled
from chatsieve.store import groups, incidents
from chatsieve.store.incident_records import SANCTION_STEPS, Incident, Outcome
from chatsieve.store.tasks import SEND, Task
from chatsieve.telegram.keyboards import Rows, button
from chatsieve.telegram.text import Text, block, fill, quoted
from chatsieve.wording import member_words
from chatsieve.wording.refusals import Refused

log = logging.getLogger(__name__)
LONGEST_SHOWN = 3_000


def _cases(core: Core, person: int) -> list[Incident]:
    """In each group, the heaviest and then the latest thing that was done to a person.

    An appeal that is open stands for later removals, or a script could ring the admins with each.
    """
    sanctioned = "(sanction = 'ban' OR sanction = 'mute' AND until > ?1)"
    felt = """remove AND gone AND relation NOT IN ('retry', 'summons')
        AND (parent IS NULL OR copy_of NOT NULL)"""
    condition = f"""({sanctioned} OR {felt}) AND sender = ?2 AND relation != 'mirror'
        ORDER BY {sanctioned} DESC, appeal = 'open' DESC, id DESC LIMIT 100"""
    found = incidents.select(core.db, condition, core.now(), person)
    by_group = {each.chat: each for each in reversed(found)}
    return [each for each in by_group.values() if _may_be_appealed(core, each)]


def _may_be_appealed(core: Core, incident: Incident) -> bool:
    """In a group that takes appeals, or if it is a hold or a ban that no admin decided."""
    group, outcome = groups.current(core.db, incident.chat), incident.outcome
    is_served = group.present and group.bot in (0, core.db.bot)
    return (
        bool(is_served and group.checks != "never")
        or incident.action == "hold"
        or (outcome.sanction == "ban" and outcome.ruled_by is None)
        or bool(incident.appeal)
    )


def _case(core: Core, incident: Incident) -> tuple[Text, Rows]:
    group = groups.current(core.db, incident.chat)
    is_imposed = SANCTION_STEPS.isdisjoint(incident.failures) and (
        incident.outcome.sanction == "ban" or incident.outcome.until > core.now()
    )
    happened = member_words.HAPPENED[incident.outcome.sanction if is_imposed else "none"]
    parts = [
        fill(happened, group=descriptions.title(group)),
        block(descriptions.excerpt(incident), LONGEST_SHOWN),
    ]
    if not incident.appeal:
        return Text.join("\n\n", parts), [[button(member_words.APPEAL(), "appeal", incident.id)]]
    state = member_words.ANSWERED if incident.appeal == "answered" else member_words.APPEALED
    return Text.join("\n\n", [*parts, state()]), []


def _show(request: Request, only: int | None) -> bool:
    cases = [each for each in _cases(request.core, request.actor.id) if only in (None, each.chat)]
    for incident in cases:
        request.say(*_case(request.core, incident))
    return bool(cases)


def _appeal(request: Request, number: int) -> None:
    core = request.core
    incident = next((each for each in _cases(core, request.actor.id) if each.id == number), None)
    if not incident:
        raise Refusal(Refused.NOTHING_TO_APPEAL)
    if incident.appeal:
        raise Refusal(Refused.APPEALED_ALREADY)
    incident.appeal = "open"
    follow_up.queue_remaining(core, incident)
    core.events["appeal"] += 1
    log.info("Incident %d: its sender appealed", incident.id)
    request.show(*_case(core, incident))


def _note_decision(core: Core, incident: Incident, _: Outcome) -> None:
    if incident.appeal == "open":
        incident.appeal = "decided"
        follow_up.queue_remaining(core, incident)


def _answer_when_settled(core: Core, incident: Incident, pending: list[Task]) -> None:
    if incident.appeal == "decided" and all(task.lane == SEND.name for task in pending):
        with core.speaking_to(incident.sender.id):
            _answer_appeal(core, incident)


def _answer_appeal(core: Core, incident: Incident) -> None:
    outcome, group = incident.outcome, groups.ensure(core.db, incident.chat)
    is_upheld = not outcome.remove and outcome.sanction == "none"
    if is_upheld and "lift" in incident.failures:
        return
    incident.appeal = "answered"
    line = member_words.UPHELD if is_upheld else member_words.REJECTED
    parts: list[Text | str] = [fill(line, group=quoted(group.title))]
    if is_upheld:
        owed, _ = incidents.owed_sanction(core.db, group.chat, incident.sender.id, core.now())
        next_step = member_words.MAY_REJOIN if owed == "none" else member_words.STILL_SANCTIONED
        parts.append(next_step())
    core.say(incident.sender.id, Text.join(" ", parts).params())


ROWS = (
    Button("appeal", _appeal, about="presser"),
    OwnMatters(_show),
    OnOutcome(_note_decision),
    OnSettled(_answer_when_settled),
)
