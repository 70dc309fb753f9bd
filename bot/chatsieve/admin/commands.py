"""Chat commands. Each finds its target, checks who asks, and calls an operation."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from chatsieve.admin import answers, menu, review, starting
from chatsieve.admin.request import NotAnAdmin, Request
from chatsieve.botapi.extract import extract, replied_to
from chatsieve.botapi.keyboards import START_PREFIX, button
from chatsieve.botapi.post import Json
from chatsieve.core import Core, Refusal
from chatsieve.judging import policy
from chatsieve.moderation import blocking, checks, choices, inquiries, recording, reports, rulings
from chatsieve.store import groups, history, incidents, logins, members, messages, rules, sent_cards
from chatsieve.store.groups import Admin, Group
from chatsieve.store.incidents import Incident, Reason
from chatsieve.wording import card_words, command_words
from chatsieve.wording.refusals import Why

ALWAYS_ON = frozenset({"spam", "ham"})
FOR_ANYONE = frozenset({"start", "help", "report"})
THANKS_SECONDS = 120
_COMMAND = re.compile(r"/(\w+)(?:@(\w+))?(?:\s+(.*))?", re.DOTALL)


class Command(NamedTuple):
    name: str
    argument: str


def parse(message: Json, bot: str, enabled: Collection[str]) -> Command | None:
    """The command in a message, if it is for us. A forwarded one is someone else's."""
    match = _COMMAND.fullmatch(message.get("text", ""))
    if not match or "forward_origin" in message or "via_bot" in message:
        return None
    name, addressee, argument = match[1].lower(), match[2] or bot, (match[3] or "").strip()
    # Our own links work even where /start is the host's, or undo could be out of reach.
    ours = name in enabled or (name == "start" and argument.startswith(START_PREFIX))
    return Command(name, argument) if ours and addressee.lower() == bot.lower() else None


def obey(request: Request, command: Command) -> None:
    try:
        HANDLERS[command.name](request, command)
    except Refusal as refusal:
        # Answering members in a group would let them make the bot flood it.
        if request.is_private or not isinstance(refusal, NotAnAdmin):
            request.say(str(refusal))


def _replied_incident(request: Request, command: Command, reason: Reason) -> Incident:
    """About the message that the command replies to, or the one that the bot reposted so."""
    core = request.core
    if not (target := replied_to(request.message)):
        raise Refusal(Why.NEEDS_REPLY, command=command.name)
    if (post := extract(target)).sender.id != request.bot.id:
        return recording.incident_for(core, groups.ensure(core.db, request.chat), post, reason)
    if incident := incidents.reposted_as(
        core.db, post.chat, post.id, post.date - checks.OPEN_SECONDS
    ):
        return incident
    raise Refusal(Why.IS_THE_BOT)


def _target(request: Request, command: Command, reason: Reason) -> tuple[Incident, Group, Admin]:
    """What the command replies to: a card, or a message in the group."""
    db, target = request.core.db, replied_to(request.message)
    if target and (number := sent_cards.incident_on(db, request.chat, target["message_id"])):
        return request.incident(number)
    if request.is_private or groups.is_only_a_log(db, groups.ensure(db, request.chat)):
        request.groups()
        raise Refusal(Why.NEEDS_REPLY, command=command.name)
    group, admin = request.admin_of(request.chat)
    return _replied_incident(request, command, reason), group, admin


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
    incident, group, admin = _target(request, command, "command")
    incident.commanded = request.chat == group.chat
    if freed := rulings.rule(request.core, incident, rulings.named(command.name), admin):
        request.say(answers.freed(freed))
    request.tidy()
    if command.name != "spam" or incident.outcome.sanction == "ban":
        return
    if members.get(request.core.db, group.chat, incident.sender.id).trusted:
        ban = button(card_words.BUTTONS["ban"](), "rule", incident.id, "ban")
        request.say(card_words.ASK_TO_BAN(), [[ban, button(card_words.NO(), "close", group.chat)]])
    elif not admin.can_restrict and policy.capped("ban", group, incident.sender) != "none":
        request.say(card_words.NOT_BANNED())


def _why(request: Request, command: Command) -> None:
    incident, group, _ = _target(request, command, "why")
    # Only so that a link and the card's buttons can name it
    incidents.save(request.core.db, incident)
    inquiries.about_pictures(request.core, group, incident.posts)
    review.show_card(request, group, incident)


def _trust(request: Request, command: Command) -> None:
    incident, group, admin = _target(request, command, "command")
    trusted = command.name == "trust"
    choices.set_trust(request.core, group, incident.sender, trusted, admin)
    request.say(command_words.TRUSTED() if trusted else command_words.UNTRUSTED())
    request.tidy()


def _phrase(request: Request, command: Command) -> None:
    if len(found := _own_groups(request)) > 1:
        raise Refusal(Why.NEEDS_GROUP, command=command.name)
    group, admin = request.admin_of(found[0].chat)
    if not command.argument:
        menu.phrases(request, group)
        return
    kind: rules.Kind = "block" if command.name == "block" else "allow"
    added = blocking.add(request.core, group, command.argument, kind, admin)
    if (private := request.out_of_sight(group)) and private != request.chat:
        request.say(answers.rules_added(added, discreet=True))
    request.say(answers.rules_added(added), chat=private)
    request.tidy()


def _undo(request: Request, _: Command) -> None:
    found = (request.admin_of(group.chat) for group in _own_groups(request))
    entries = [history.last(request.core.db, admin.id, group.chat) for group, admin in found]
    if not (entry := max(filter(None, entries), default=None)):
        raise Refusal(Why.NOTHING_TO_UNDO)
    request.say(answers.undo(request.core, entry, request.admin_of(entry.chat)[1]))
    request.tidy()


def _review(request: Request, _: Command) -> None:
    shown = [review.show_recent(request, group) for group in _own_groups(request)]
    if not any(shown):
        request.say(Why.NOTHING_TO_REVIEW.value())


def _stats(request: Request, _: Command) -> None:
    for group in _own_groups(request):
        request.say(review.figures(request.core, group))


def _settings(request: Request, _: Command) -> None:
    if len(found := _own_groups(request)) == 1:
        menu.main(request, found[0])
    else:
        menu.pick_group(request, found)


def _dashboard(request: Request, _: Command) -> None:
    _own_groups(request)
    if not (address := request.core.dashboard):
        raise Refusal(Why.NO_DASHBOARD)
    if not request.is_private:
        raise Refusal(Why.NEEDS_PRIVATE)
    link = logins.link(request.core.db, address, request.actor.id, request.core.now())
    request.say(command_words.DASHBOARD(link=link, count=logins.SECONDS["link"] // 60))


def _own_groups(request: Request) -> list[Group]:
    if not (found := request.groups()):
        was_removed = groups.has_left_one_of(request.core.db, request.actor.id)
        raise Refusal(Why.BOT_REMOVED if was_removed else Why.NO_GROUPS)
    return found


def _report(request: Request, command: Command) -> None:
    if request.is_private:
        raise Refusal(Why.NEEDS_GROUP, command=command.name)
    core = request.core
    request.admins.require(request.chat)
    try:
        incident = _replied_incident(request, command, "report")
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
    "undo": _undo,
    "why": _why,
    "trust": _trust,
    "untrust": _trust,
    "block": _phrase,
    "allow": _phrase,
    "review": _review,
    "stats": _stats,
    "settings": _settings,
    "dashboard": _dashboard,
    "report": _report,
    "start": lambda request, command: starting.start(request, command.argument),
    "help": lambda request, _: starting.explain(request),
}

_MENUS = {
    "all_group_chats": ["report", "help"],
    "all_chat_administrators": [
        n for n in command_words.COMMANDS if n not in ("report", "dashboard")
    ],
    "all_private_chats": ["review", "stats", "settings", "dashboard", "undo", "help"],
}


def publish_menus(core: Core) -> None:
    """Fill Telegram's command menu, for each role."""
    for scope, names in _MENUS.items():
        listed = [
            {"command": name, "description": command_words.COMMANDS[name]()}
            for name in names
            if name != "dashboard" or core.dashboard
        ]
        core.call(0, "setMyCommands", commands=listed, scope={"type": scope})
