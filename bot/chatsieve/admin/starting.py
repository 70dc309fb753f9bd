"""/start and /help, and the links that arrive as /start."""

import re

from chatsieve.admin import cards, menu, own_case, review
from chatsieve.admin.request import Request
from chatsieve.botapi import keyboards
from chatsieve.botapi.text import Text, fill
from chatsieve.core import Refusal
from chatsieve.moderation import choices, rights_warning
from chatsieve.moderation.upkeep import withdraw_notice
from chatsieve.store import groups, listeners
from chatsieve.wording import command_words, member_words, menu_words
from chatsieve.wording.refusals import Why

_LINK = re.compile(
    keyboards.START_PREFIX + r"(review|open|log|share|links|phrases|mine)_(-?\d{1,18})"
)
GROUPS_NAMED = 20


def start(request: Request, payload: str) -> None:
    link = _LINK.fullmatch(payload)
    if link and link[1] == "log":
        _link_log_chat(request, int(link[2]))
    elif not request.is_private:
        return  # In a group it is mostly meant for some other bot.
    elif link:
        _follow(request, link[1], int(link[2]))
    elif payload.startswith(f"{keyboards.START_PREFIX}help"):
        explain(request)
    elif not own_case.show(request) or groups.administered_by(request.core.db, request.actor.id):
        _greet(request)


def _greet(request: Request) -> None:
    db = request.core.db
    if listeners.wants(db, request.chat) == "none":
        listeners.choose(db, request.chat, "all", request.core.now())
    own = [group for group in request.groups() if not group.log_chat]
    titles = Text.join(", ", map(cards.title, own[:GROUPS_NAMED]))
    second = fill(command_words.CARDS_COME_HERE, groups=titles) if own else command_words.ADD_ME()
    text = Text.join("\n", [command_words.GREETING(), second, command_words.SEE_HELP()])
    request.say(
        text, [[keyboards.add_to_group(command_words.ADD_TO_GROUP(), request.bot.username)]]
    )


def explain(request: Request) -> None:
    if not request.is_private:
        if request.may_answer_a_member():
            link = keyboards.link(command_words.OPEN_PRIVATELY(), request.bot.username, "help", 0)
            request.say(command_words.HELP_IN_GROUP(), [[link]])
        return
    lines = (
        command_words.COMMAND_LINE(command=name, purpose=text())
        for name, text in command_words.COMMANDS.items()
        if name in request.commands
    )
    request.say(fill(command_words.HELP, commands="\n".join(lines)))


def _follow(request: Request, verb: str, target: int) -> None:
    if verb == "mine":
        if not own_case.show(request, target):
            request.say(member_words.NOTHING())
        return
    if verb == "open":
        incident, group, _ = request.incident(target)
        review.show_card(request, group, incident)
        return
    group, _ = request.admin_of(target)
    if verb in ("share", "links"):
        menu.PAGES[verb](request, group)
    elif verb == "phrases":
        menu.phrases(request, group)
    else:
        if request.chat in groups.destinations(request.core.db, group):
            request.say(fill(menu_words.LOG_LINKED, group=cards.title(group)))
            withdraw_notice(request.core, group)
        if not review.show_recent(request, group):
            request.say(Why.NOTHING_TO_REVIEW.value())


def _link_log_chat(request: Request, target: int) -> None:
    db = request.core.db
    group, admin = request.admin_of(target)
    if not request.is_private:
        # Or anyone could have cards full of adverts sent to a group that is not theirs.
        request.admins.require(request.chat, since=request.received)
        if request.chat == group.chat:
            raise Refusal(Why.LOG_IS_THE_GROUP)
        if "username" in request.message["chat"]:
            raise Refusal(Why.LOG_IS_PUBLIC)
        if not groups.admin(db, request.chat, admin.id):
            raise Refusal(Why.LOG_IS_NOT_YOURS)
        rights_warning.withdraw(request.core, groups.ensure(db, request.chat))
    choices.send_cards_to(request.core, group, request.chat, admin)
    withdraw_notice(request.core, group)
    request.say(fill(menu_words.LOG_LINKED, group=cards.title(group)))
