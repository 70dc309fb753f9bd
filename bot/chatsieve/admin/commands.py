"""Chat commands. Each finds its target, checks who asks, and calls an operation."""

from collections.abc import Callable
from functools import partial

from chatsieve.admin import answers, menu, review, starting, targets
from chatsieve.admin.request import NotAnAdmin, Request
from chatsieve.admin.targets import Command
from chatsieve.botapi.extract import replied_to
from chatsieve.botapi.keyboards import button
from chatsieve.botapi.text import Text, fill, quoted
from chatsieve.core import Refusal
from chatsieve.judging import policy
from chatsieve.moderation import blocking, choices, inquiries, outcomes, reports, rulings, unbanning
from chatsieve.store import groups, history, incidents, listeners, logins, members, messages, rules
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Incident
from chatsieve.wording import card_words, command_words
from chatsieve.wording.refusals import Why

ALWAYS_ON = frozenset({"spam", "ham", "undo"})
FOR_ANYONE = frozenset({"start", "help", "report"})
# General bots such as Rose have these too, so one that we cannot follow is left to them.
COMMON = frozenset({"ban", "unban", "del", "report", "help", "stop"})
_NOT_UNDERSTOOD = (Why.NEEDS_REPLY, Why.NEEDS_PERSON, Why.UNKNOWN_USERNAME, Why.IS_THE_BOT)
THANKS_SECONDS = 120


def obey(request: Request, command: Command) -> None:
    may_be_anothers = (
        command.name in COMMON and not command.is_addressed and request.is_beside_another_bot
    )
    if may_be_anothers and command.name in ("help", "stop"):
        return
    try:
        HANDLERS[command.name](request, command)
    except Refusal as refusal:
        # Answering members in a group would let them make the bot flood it.
        is_for_a_member = isinstance(refusal, NotAnAdmin) and not request.is_private
        if not (is_for_a_member or (may_be_anothers and refusal.kind in _NOT_UNDERSTOOD)):
            request.say(str(refusal))


def _spam(request: Request, command: Command) -> None:
    try:
        _rule(request, command)
    except NotAnAdmin:
        if request.is_private or groups.is_only_a_log(
            request.core.db, groups.ensure(request.core.db, request.chat)
        ):
            raise
        _report(request, command)


def _rule(request: Request, command: Command) -> None:
    if command.name == "ban" and targets.names_someone(request, command):
        person, group, admin = targets.person(request, command)
        incident = outcomes.about_person(request.core, group.chat, person, "command")
        incident.announced = False
    else:
        incident, group, admin = targets.incident(request, command, "command")
    incident.commanded = request.chat == group.chat
    not_learnt = answers.not_learnt(request.core, group.chat, command.name)
    freed = rulings.rule(request.core, incident, rulings.named(command.name), admin)
    if freed or not_learnt:
        request.say(Text.join(" ", [not_learnt, answers.freed(freed)]))
    request.tidy()
    is_unanswered = request.chat not in (group.chat, *groups.destinations(request.core.db, group))
    if is_unanswered and not replied_to(request.message):
        review.show_card(request, group, incident)
    if command.name != "spam" or incident.outcome.sanction == "ban":
        return
    if members.trusts(request.core.db, group, incident.sender.id):
        _ask_to_ban(request, group, incident)
    elif not admin.can_restrict and policy.capped("ban", group, incident.sender) != "none":
        request.say(card_words.NOT_BANNED())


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
    unbanning.unban(
        request.core, group, person, admin, {"chat": request.chat, "params": request.thread}
    )
    request.tidy()


def _stop(request: Request, _: Command) -> None:
    if not request.is_private:
        request.own_groups()
        if not groups.logging_to(request.core.db, request.chat):
            raise Refusal(Why.NEEDS_PRIVATE)
    listeners.choose(request.core.db, request.chat, "none", request.core.now())
    request.say(command_words.STOPPED())


def _why(request: Request, command: Command) -> None:
    incident, group, _ = targets.incident(request, command, "why")
    # Only so that a link and the card's buttons can name it
    incidents.save(request.core.db, incident)
    inquiries.about_pictures(request.core, group, incident.posts)
    review.show_card(request, group, incident)


def _trust(request: Request, command: Command) -> None:
    incident, group, admin = targets.incident(request, command, "command")
    trusted = command.name == "trust"
    choices.set_trust(request.core, group, incident.sender, trusted, admin)
    request.say(command_words.TRUSTED() if trusted else command_words.UNTRUSTED())
    request.tidy()


def _phrase(request: Request, command: Command) -> None:
    found = request.own_groups()
    if len({each.linked_by or each.chat for each in found}) > 1:
        raise Refusal(Why.NEEDS_GROUP, command=command.name)
    group, admin = request.admin_of(found[0].chat)
    if not command.argument:
        menu.phrases(request, group)
        return
    kind: rules.Kind = "block" if command.name == "block" else "allow"
    added = blocking.add(request.core, group, command.argument, kind, admin)
    if (private := request.out_of_sight(group)) and private != request.chat:
        request.say(answers.rules_added(added, discreet=True))
    with request.core.speaking_to(private or request.chat):
        request.say(answers.rules_added(added), chat=private)
    request.tidy()


def _undo(request: Request, _: Command) -> None:
    try:
        entry = _last_action(request)
    except Refusal:
        if request.core.new_groups:
            raise
        return  # Under `attach` it may be the host's command.
    request.say(answers.undo(request.core, entry, request.admin_of(entry.chat)[1]))
    request.tidy()


def _last_action(request: Request) -> history.Entry:
    found = (request.admin_of(group.chat) for group in request.own_groups())
    entries = [history.last(request.core.db, admin.id, group.chat) for group, admin in found]
    if not (entry := max(filter(None, entries), default=None)):
        raise Refusal(Why.NOTHING_TO_UNDO)
    return entry


def _review(request: Request, _: Command) -> None:
    if len(found := request.own_groups()) > 1:
        review.pick_group(request, found)
    elif not review.show_recent(request, found[0]):
        raise Refusal(Why.NOTHING_TO_REVIEW)


def _page(page: str, request: Request, _: Command) -> None:
    if len(found := request.own_groups()) == 1 or page == "cards":
        menu.PAGES[page](request, found[0])
    else:
        menu.pick_group(request, found, page)


def _dashboard(request: Request, _: Command) -> None:
    request.own_groups()
    if not (address := request.core.dashboard):
        raise Refusal(Why.NO_DASHBOARD)
    if not request.is_private:
        raise Refusal(Why.NEEDS_PRIVATE)
    link = logins.link(request.core.db, address, request.actor.id, request.core.now())
    request.say(command_words.DASHBOARD(link=link, count=logins.SECONDS["link"] // 60))


def _report(request: Request, command: Command) -> None:
    if request.is_private:
        raise Refusal(Why.NEEDS_GROUP, command=command.name)
    core = request.core
    request.admins.require(request.chat)
    try:
        incident = targets.replied_incident(request, command, "report")
    except Refusal:
        if request.may_answer_a_member():
            raise
        return
    raised = reports.report(core, groups.ensure(core.db, request.chat), incident, request.actor)
    if raised or request.may_answer_a_member():
        request.say(command_words.REPORTED(), seconds=THANKS_SECONDS)
    messages.remove(core.db, request.chat, request.message["message_id"])
    request.tidy()


HANDLERS: dict[str, Callable[[Request, Command], None]] = {
    **dict.fromkeys(rulings.RULINGS, _rule),
    "spam": _spam,
    "unban": _unban,
    "undo": _undo,
    "why": _why,
    "trust": _trust,
    "untrust": _trust,
    "block": _phrase,
    "allow": _phrase,
    "review": _review,
    "stats": partial(_page, "stats"),
    "settings": partial(_page, "main"),
    "cards": partial(_page, "cards"),
    "stop": _stop,
    "dashboard": _dashboard,
    "report": _report,
    "start": lambda request, command: starting.start(request, command.argument),
    "help": lambda request, _: starting.explain(request),
}
