"""Members' reports."""

import logging

from chatsieve.botapi.post import Post, Sender
from chatsieve.core import Core
from chatsieve.moderation import outcomes, screening, trust
from chatsieve.store import groups, incidents
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Outcome

log = logging.getLogger(__name__)

REPORT_WINDOW_SECONDS = 600
REPORTS_PER_MEMBER = 3
REPORTS_PER_GROUP = 10


def report(core: Core, group: Group, post: Post, reporter: Sender) -> bool:
    """Raise a card, within the limits, and say whether it did. Never deletes or teaches."""
    recent = incidents.reporters_since(core.db, group.chat, core.now() - REPORT_WINDOW_SECONDS)
    if recent.count(reporter.id) >= REPORTS_PER_MEMBER or len(recent) >= REPORTS_PER_GROUP:
        return False
    if groups.is_staff(core.db, group, post.sender.id):
        return False
    incident = screening.incident_for(core, group, post, "report")
    known = incident.action != "leave" or incident.reporter or incident.outcome != Outcome()
    if not known:
        incident.reason, incident.reporter, incident.announced = "report", reporter, False
        trust.challenge(core, [part.post for part in incident.parts])
        outcomes.move_to(core, incident, Outcome())
        log.info("Incident %d: member %d reported message %d", incident.id, reporter.id, post.id)
    return not known
