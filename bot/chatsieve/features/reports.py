"""Members' reports."""

import logging

from chatsieve.core import Core, Refusal
from chatsieve.dialog import targets
from chatsieve.dialog.request import Request
from chatsieve.dialog.targets import ChatCommand, Command
from chatsieve.incidents import outcomes, trust
from chatsieve.store import groups, messages
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import Incident, Outcome
from chatsieve.telegram.post import Sender
from chatsieve.wording import command_words
from chatsieve.wording.refusals import Refused

log = logging.getLogger(__name__)

REPORT_WINDOW_SECONDS = 600
REPORTS_PER_MEMBER = 3
REPORTS_PER_GROUP = 10
THANKS_SECONDS = 120


def report(core: Core, group: Group, incident: Incident, reporter: Sender) -> bool:
    """Raise a card, within the limits, and say whether it did. Never deletes or teaches."""
    query = "SELECT reporter FROM incidents WHERE chat = ? AND time > ? AND reporter NOT NULL"
    since = core.now() - REPORT_WINDOW_SECONDS
    recent = [each for (each,) in core.db.conn.execute(query, (group.chat, since))]
    if recent.count(reporter.id) >= REPORTS_PER_MEMBER or len(recent) >= REPORTS_PER_GROUP:
        return False
    if groups.is_staff(core.db, group, incident.sender.id):
        return False
    is_on_a_card = incident.action not in ("leave", "hold")
    known = is_on_a_card or incident.reporter or incident.outcome != Outcome()
    if not known:
        incident.reporter = reporter
        trust.challenge(core, incident.posts)
        outcomes.move_to(core, incident, Outcome())
        log.info("Incident %d: member %d reported it", incident.id, reporter.id)
    return not known


def obey(request: Request, command: Command) -> None:
    if request.is_private:
        raise Refusal(Refused.NEEDS_GROUP, command=command.name)
    core = request.core
    request.admins.require(request.chat)
    try:
        incident = targets.replied_incident(request, command, "report")
    except Refusal:
        if request.may_answer_a_member():
            raise
        return
    raised = report(core, groups.ensure(core.db, request.chat), incident, request.actor)
    if raised or request.may_answer_a_member():
        request.say(command_words.REPORTED(), seconds=THANKS_SECONDS)
    messages.remove(core.db, request.chat, request.message["message_id"])
    request.tidy()


ROWS = (ChatCommand("report", obey, is_for_anyone=True, is_common=True),)
