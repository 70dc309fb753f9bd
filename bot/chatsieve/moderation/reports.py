"""Members' reports."""

import logging

from chatsieve.botapi.post import Sender
from chatsieve.core import Core
from chatsieve.moderation import outcomes, trust
from chatsieve.store import groups, incidents
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Incident, Outcome

log = logging.getLogger(__name__)

REPORT_WINDOW_SECONDS = 600
REPORTS_PER_MEMBER = 3
REPORTS_PER_GROUP = 10


def report(core: Core, group: Group, incident: Incident, reporter: Sender) -> bool:
    """Raise a card, within the limits, and say whether it did. Never deletes or teaches."""
    recent = incidents.reporters_since(core.db, group.chat, core.now() - REPORT_WINDOW_SECONDS)
    if recent.count(reporter.id) >= REPORTS_PER_MEMBER or len(recent) >= REPORTS_PER_GROUP:
        return False
    if groups.is_staff(core.db, group, incident.sender.id):
        return False
    is_on_a_card = incident.action not in ("leave", "hold")
    known = is_on_a_card or incident.reporter or incident.outcome != Outcome()
    if not known:
        incident.reason, incident.reporter, incident.announced = "report", reporter, False
        trust.challenge(core, incident.posts)
        outcomes.move_to(core, incident, Outcome())
        log.info(
            "Incident %d: member %d reported message %d", incident.id, reporter.id, incident.post.id
        )
    return not known
