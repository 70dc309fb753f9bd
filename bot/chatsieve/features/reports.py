"""Members' reports. One raises a card, and three from trusted members hide the message."""

import logging
import re
from contextlib import suppress

from chatsieve.core import Core, Refusal
from chatsieve.dialog import targets
from chatsieve.dialog.request import Request
from chatsieve.dialog.targets import ChatCommand, Command
from chatsieve.incidents import outcomes, trust
from chatsieve.store import groups, members, messages
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import Hit, Incident, News, Outcome, Weight
from chatsieve.store.tables import MESSAGE_DAYS, Table
from chatsieve.telegram.extract import replied_to
from chatsieve.telegram.post import Json, Post, Sender
from chatsieve.wording import command_words
from chatsieve.wording.refusals import Refused

log = logging.getLogger(__name__)

REPORT_WINDOW_SECONDS = 600
REPORTS_PER_MEMBER = 3
REPORTS_PER_GROUP = 10
REPORTS_TO_HIDE = 3
THANKS_SECONDS = 120

_CALL = re.compile(r"(?<![\w/])@admins?\b", re.IGNORECASE)


def report(core: Core, group: Group, incident: Incident, reporter: Sender) -> bool:
    """Raise a card or second one, within the limits, and say whether it did. Never teaches."""
    db, is_trusted = core.db, members.trusts(core.db, group, reporter.id)
    if groups.is_staff(db, group, incident.sender.id):
        return False
    if _is_over_the_limit(core, group, reporter, is_trusted=is_trusted):
        return False
    trust.challenge(core, incident.posts)
    is_on_a_card = incident.action not in ("leave", "hold")
    if not (is_on_a_card or incident.reporter or incident.outcome != Outcome()):
        incident.reporter = reporter
        outcomes.move_to(core, incident, Outcome())
    elif not is_trusted or incident.outcome.remove or incident.outcome.ruled_by is not None:
        return False
    row = (group.chat, incident.id, reporter.id, core.now())
    if not db.conn.execute("INSERT OR IGNORE INTO reports VALUES (?, ?, ?, ?)", row).rowcount:
        return False
    log.info("Incident %d: member %d reported it", incident.id, reporter.id)
    if incident.post and _is_to_be_hidden(core, group, incident.post):
        _hide(core, incident, reporter)
    return True


def _is_over_the_limit(core: Core, group: Group, reporter: Sender, *, is_trusted: bool) -> bool:
    """A few new accounts could use up the group's share, so that does not bind the trusted."""
    query = """SELECT count(*) FILTER (WHERE reporter = ?), count(DISTINCT incident)
        FROM reports WHERE chat = ? AND time > ?"""
    since = core.now() - REPORT_WINDOW_SECONDS
    own, in_all = core.db.conn.execute(query, (reporter.id, group.chat, since)).fetchone()
    return bool(own >= REPORTS_PER_MEMBER or (in_all >= REPORTS_PER_GROUP and not is_trusted))


def _is_to_be_hidden(core: Core, group: Group, post: Post) -> bool:
    """Reports of all its undecided versions count, or an edit would wipe them."""
    db = core.db
    if not (group.enforce and post.is_deletable(core.now())) or post.voice == "official":
        return False
    query = """SELECT DISTINCT reports.reporter FROM incidents JOIN reports ON incident = id
        WHERE incidents.chat = ? AND message = ? AND ruled_by IS NULL"""
    reporters = [each for (each,) in db.conn.execute(query, (group.chat, post.id)).fetchall()]
    trusted = sum(members.trusts(db, group, each) for each in reporters)
    return trusted >= REPORTS_TO_HIDE and not members.trusts(db, group, post.sender.id)


def _hide(core: Core, incident: Incident, reporter: Sender) -> None:
    incident.action, incident.is_referred = "hold", True
    incident.parent, incident.relation = None, ""  # It waits for a decision of its own.
    incident.reporter = incident.reporter or reporter
    incident.hits = [Hit("reported", Weight.STRONG), *incident.hits]
    incident.announced = min(incident.announced, News.DONE)
    outcomes.move_to(core, incident, incident.outcome._replace(remove=True))


def obey(request: Request, command: Command) -> None:
    if request.is_private:
        raise Refusal(Refused.NEEDS_GROUP, command=command.name)
    try:
        is_counted = _report_replied(request, command)
    except Refusal:
        if request.may_answer_a_member():
            raise
        return
    if is_counted or request.may_answer_a_member():
        request.say(command_words.REPORTED(), seconds=THANKS_SECONDS)
    _tidy(request)


def calls_admins(message: Json) -> bool:
    return bool(
        replied_to(message) and _CALL.search(message.get("text") or message.get("caption", ""))
    )


def answer_call(request: Request) -> None:
    """An @admin may be part of a conversation, and general bots such as Rose answer it too."""
    with suppress(Refusal):
        is_counted = _report_replied(request, Command("report", ""))
        if is_counted and not request.is_beside_another_bot:
            request.say(command_words.REPORTED(), seconds=THANKS_SECONDS)
            if _CALL.fullmatch(request.message.get("text", "")):
                _tidy(request)


def _report_replied(request: Request, command: Command) -> bool:
    core = request.core
    request.admins.require(request.chat)
    incident = targets.replied_incident(request, command, "report")
    group = groups.ensure(core.db, request.chat)
    if not request.admins.knows_staff(group, incident.sender):
        group = group._replace(enforce=False)  # It might be an admin's.
    return report(core, group, incident, request.actor)


def _tidy(request: Request) -> None:
    messages.remove(request.core.db, request.chat, request.message["message_id"])
    request.tidy()


ROWS = (
    ChatCommand("report", obey, is_for_anyone=True, is_common=True),
    Table("reports", "move", "reporter = :id", "time < :time", MESSAGE_DAYS),
)
