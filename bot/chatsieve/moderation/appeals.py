"""Someone who was deleted, muted or banned may ask the admins to look again, once."""

import logging

from chatsieve.core import Core, Refusal
from chatsieve.moderation import steps
from chatsieve.store import groups, incidents
from chatsieve.store.incidents import Incident
from chatsieve.wording.refusals import Why

log = logging.getLogger(__name__)


def cases_of(core: Core, person: int) -> list[Incident]:
    """One for each group that takes appeals, or that still holds something of theirs."""
    if not (found := incidents.grievances(core.db, person, core.now())):
        return []
    served = {each.chat for each in groups.everywhere(core.db) if each.checks != "never"}
    return [each for each in found if each.chat in served or each.action == "hold"]


def lodge(core: Core, number: int, person: int) -> Incident:
    incident = next((each for each in cases_of(core, person) if each.id == number), None)
    if not incident:
        raise Refusal(Why.NOTHING_TO_APPEAL)
    if incident.appeal:
        raise Refusal(Why.APPEALED_ALREADY)
    incident.appeal, incident.announced = "open", True
    steps.queue_remaining(core, incident)
    # A new card as well, since a change to an old one reaches nobody's attention.
    steps.announce(core, incident, again=True)
    core.events["appeal"] += 1
    log.info("Incident %d: its sender appealed", incident.id)
    return incident
