"""Chat commands. Each finds its target, checks who asks, and calls an operation."""

from functools import partial

from chatsieve.admin import cards, people, reviewing, starting
from chatsieve.core import Core, Refusal
from chatsieve.dialog import targets
from chatsieve.dialog.request import NotAnAdmin, Request
from chatsieve.dialog.targets import ChatCommand, Command
from chatsieve.features import reports
from chatsieve.incidents import accounting, choices, descriptions, rulings, undoing
from chatsieve.store import groups, history, logins, members, recipients, search
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import Incident
from chatsieve.telegram.extract import replied_to
from chatsieve.telegram.keyboards import button
from chatsieve.telegram.text import Text, fill, quoted
from chatsieve.wording import card_words, command_words, menu_words
from chatsieve.wording.refusals import Refused

ALWAYS_ON = frozenset({"spam", "ham", "undo"})
MOST_GROUPS = 90  # To pick from
_NOT_UNDERSTOOD = (Refused.NEEDS_REPLY, Refused.IS_THE_BOT)


def row_of(core: Core, command: Command) -> ChatCommand:
    return next(each for each in core.rows(ChatCommand) if each.name == command.name)


def obey(request: Request, command: Command) -> None:
    row = row_of(request.core, command)
    may_be_anothers = row.is_common and not command.is_addressed and request.is_beside_another_bot
    if may_be_anothers and command.name != "report":  # Counting one twice harms nobody.
        return
    try:
        row.obey(request, command)
    except Refusal as refusal:
        # Answering members in a group would let them make the bot flood it.
        is_for_a_member = isinstance(refusal, NotAnAdmin) and not request.is_private
        if not (is_for_a_member or (may_be_anothers and refusal.kind in _NOT_UNDERSTOOD)):
            request.say(str(refusal))


def _spam(request: Request, command: Command) -> None:
    try:
        _rule(request, command)
    except NotAnAdmin:
        if not request.is_in_a_group:
            raise
        reports.obey(request, command)


def _rule(request: Request, command: Command) -> None:
    if command.name == "ban" and targets.names_someone(request, command):
        person, group, admin = targets.person(request, command)
        incident = Incident(group.chat, request.core.now(), person, "command")
    else:
        incident, group, admin = targets.incident(request, command, "command")
    incident.commanded = request.chat == group.chat
    not_learnt = cards.not_learnt(request.core, group.chat, command.name)
    freed = rulings.rule(request.core, incident, rulings.by_name(command.name), admin)
    if freed or not_learnt:
        request.say(Text.join(" ", [not_learnt, descriptions.freed(freed)]))
    request.tidy()
    told = (group.chat, *recipients.destinations(request.core.db, group))
    if request.chat not in told and not replied_to(request.message):
        reviewing.show_card(request, group, incident)
    if command.name != "spam" or incident.outcome.sanction == "ban":
        return
    if members.trusts(request.core.db, group, incident.sender.id):
        _ask_to_ban(request, group, incident)
    elif not_banned := accounting.not_banned(request.core, [incident], admin):
        request.say(not_banned)


def _ask_to_ban(request: Request, group: Group, incident: Incident) -> None:
    """Never before the member's eyes."""
    if chat := request.out_of_sight(group):
        with request.core.speaking_to(chat):
            ban = button(card_words.BUTTONS["ban"](), "rule", incident.id, "ban")
            text = fill(card_words.ASK_TO_BAN, name=quoted(incident.sender.name))
            request.say(text, [[ban, button(card_words.NO(), "close", group.chat)]], chat=chat)
    else:
        request.offer_link("open", incident.id)


def _unban(request: Request, command: Command) -> None:
    if replied_to(request.message):
        incident, group, admin = targets.incident(request, command, "command")
        person = incident.sender
    else:
        person, group, admin = targets.person(request, command)
    rulings.unban(
        request.core, group, person, admin, {"chat": request.chat, "params": request.thread}
    )
    request.tidy()


def _stop(request: Request, _: Command) -> None:
    if not request.is_private:
        request.own_groups()
        if not groups.logging_to(request.core.db, request.chat):
            raise Refusal(Refused.NEEDS_PRIVATE)
    recipients.choose(request.core.db, request.chat, "none", request.core.now())
    request.say(command_words.STOPPED())


def _why(request: Request, command: Command) -> None:
    if targets.names_someone(request, command):
        visible = people.visible_to(request, request.own_groups())
        people.explain(request, visible, targets.named(request, command, visible))
        return
    incident, group, _ = targets.incident(request, command, "why")
    reviewing.explain(request, group, incident)


def _trust(request: Request, command: Command) -> None:
    incident, group, admin = targets.incident(request, command, "command")
    trusted = command.name == "trust"
    choices.set_trust(request.core, group, incident.sender, trusted, admin)
    request.say(command_words.TRUSTED() if trusted else command_words.UNTRUSTED())
    request.tidy()


def _undo(request: Request, _: Command) -> None:
    try:
        entry = _last_action(request)
    except Refusal:
        if request.core.is_standalone:
            raise
        return  # Under `attach` it may be the host's command.
    request.say(undoing.undo(request.core, entry, request.admin_of(entry.chat)[1]))
    request.tidy()


def _last_action(request: Request) -> history.Entry:
    found = (request.admin_of(group.chat) for group in request.own_groups())
    entries = [history.last(request.core.db, admin.id, group.chat) for group, admin in found]
    if not (entry := max(filter(None, entries), default=None)):
        raise Refusal(Refused.NOTHING_TO_UNDO)
    return entry


def _page(page: str, request: Request, _: Command) -> None:
    if len(found := request.own_groups()) == 1:
        request.show_page(page, found[0].chat)
    else:
        _pick_group(request, found, page)


def _pick_group(request: Request, found: list[Group], page: str) -> None:
    """For a review, those where something waits come first, and say how much."""
    db, rows = request.core.db, []
    waiting = {at: search.count_waiting(db, at.chat) if page == "review" else 0 for at in found}
    for group in sorted(found, key=lambda each: -waiting[each])[:MOST_GROUPS]:
        label = descriptions.title(group).text
        if waiting[group]:
            label = card_words.WITH_COUNT(group=label, count=waiting[group])
        rows.append([button(label, "menu", group.chat, page)])
    request.say(menu_words.PICK_GROUP(), rows)


def _cards(request: Request, _: Command) -> None:
    """It concerns a chat and not a group, so any of theirs will do."""
    group = request.own_groups()[0]
    if request.chat == group.chat and group.log_chat and group.log_chat < 0:
        raise Refusal(Refused.CHOOSE_IN_THE_LOG)
    request.show_page("cards", group.chat)


def _dashboard(request: Request, _: Command) -> None:
    request.own_groups()
    if not (address := request.core.dashboard):
        raise Refusal(Refused.NO_DASHBOARD)
    if not request.is_private:
        raise Refusal(Refused.NEEDS_PRIVATE)
    link = logins.link(request.core.db, address, request.actor.id, request.core.now())
    request.say(command_words.DASHBOARD(link=link, count=logins.SECONDS["link"] // 60))


ROWS = (
    ChatCommand("spam", _spam),
    ChatCommand("ham", _rule),
    ChatCommand("ban", _rule, is_common=True),
    ChatCommand("del", _rule, is_common=True),
    ChatCommand("unban", _unban, is_common=True),
    ChatCommand("undo", _undo),
    ChatCommand("why", _why),
    ChatCommand("trust", _trust),
    ChatCommand("untrust", _trust),
    ChatCommand("review", partial(_page, "review")),
    ChatCommand("stats", partial(_page, "stats")),
    ChatCommand("settings", partial(_page, "main")),
    ChatCommand("cards", _cards),
    ChatCommand("stop", _stop, is_common=True),
    ChatCommand("dashboard", _dashboard),
    ChatCommand("start", starting.start, is_for_anyone=True),
    ChatCommand("help", starting.explain, is_for_anyone=True, is_common=True),
)
