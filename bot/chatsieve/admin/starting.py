"""/start and /help, the links that lead into the bot, and Telegram's menu of commands."""

import re
from itertools import product

from chatsieve.admin import announcing, people, reviewing
from chatsieve.core import Core, Refusal
from chatsieve.dialog.request import Request
from chatsieve.dialog.targets import Command
from chatsieve.incidents import choices, descriptions, membership
from chatsieve.store import groups, recipients
from chatsieve.store.groups import Group
from chatsieve.telegram import keyboards
from chatsieve.telegram.post import Sender
from chatsieve.telegram.text import Text, fill
from chatsieve.wording import command_words, languages, member_words, menu_words
from chatsieve.wording.command_words import COMMANDS
from chatsieve.wording.refusals import Refused

_LINK = re.compile(keyboards.START_PREFIX + r"([a-z_]+?)_(?:(-?\d{1,18})_)?(-?\d{1,18})")
GROUPS_NAMED = 20

_NOT_FOR_ADMINS_IN_GROUPS = ("report", "dashboard", "cards", "stop", "question")
_IN_PRIVATE = (
    "review",
    "stats",
    "settings",
    "cards",
    "question",
    "dashboard",
    "undo",
    "stop",
    "help",
)
_MENUS = {
    "all_group_chats": ["report", "help"],
    "all_chat_administrators": [name for name in COMMANDS if name not in _NOT_FOR_ADMINS_IN_GROUPS],
    "all_private_chats": _IN_PRIVATE,
}


def start(request: Request, command: Command) -> None:
    link = _LINK.fullmatch(command.argument)
    if link and link[1] == "log":
        _link_log_chat(request, int(link[3]))
    elif not request.is_private:
        return  # In a group it is mostly meant for some other bot.
    elif link:
        _follow(request, command, link[1], int(link[2] or 0), int(link[3]))
    else:
        has_matters = request.show_own_matters()
        if not has_matters or groups.administered_by(request.core.db, request.actor.id):
            _greet(request)


def _greet(request: Request) -> None:
    db = request.core.db
    if recipients.wants(db, request.chat) == "none":
        recipients.choose(db, request.chat, "all", request.core.now())
    own = [group for group in request.groups() if not group.log_chat]
    titles = descriptions.listed(map(descriptions.title, own[:GROUPS_NAMED]))
    second = fill(command_words.CARDS_COME_HERE, groups=titles) if own else command_words.ADD_ME()
    text = Text.join("\n", [command_words.GREETING(), second, command_words.SEE_HELP()])
    request.say(
        text, [[keyboards.add_to_group(command_words.ADD_TO_GROUP(), request.bot.username)]]
    )


def explain(request: Request, _: Command) -> None:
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


def _follow(request: Request, command: Command, verb: str, person: int, target: int) -> None:
    if verb == "help":
        explain(request, command)
    elif verb == "mine":
        if not request.show_own_matters(target):
            request.say(member_words.NOTHING())
    elif verb in ("open", "why"):
        incident, group, _ = request.incident(target)
        reviewing.show_card(request, group, incident, explains=verb == "why")
    elif verb == "person":
        visible = people.visible_to(request, [request.admin_of(target)[0]])
        people.explain(request, visible, Sender(person, ""))
    else:
        group, _ = request.admin_of(target)
        page = verb.removeprefix("page_")
        if page == "review" and request.chat in recipients.destinations(request.core.db, group):
            _confirm_cards(request, group)
        request.show_page(page, group.chat)


def _confirm_cards(request: Request, group: Group) -> None:
    announcing.withdraw_notice(request.core, group)
    request.say(fill(menu_words.LOG_LINKED, group=descriptions.title(group)))


def _link_log_chat(request: Request, target: int) -> None:
    db = request.core.db
    group, admin = request.admin_of(target)
    if not request.is_private:
        # Or anyone could have cards full of adverts sent to a group that is not theirs.
        request.admins.require(request.chat, since=request.received)
        if request.chat == group.chat:
            raise Refusal(Refused.LOG_IS_THE_GROUP)
        if "username" in request.message["chat"]:
            raise Refusal(Refused.LOG_IS_PUBLIC)
        if not groups.admin(db, request.chat, admin.id):
            raise Refusal(Refused.LOG_IS_NOT_YOURS)
        membership.withdraw_warning(request.core, groups.ensure(db, request.chat))
    choices.send_cards_to(request.core, group, request.chat, admin)
    _confirm_cards(request, group)


def publish_menus(core: Core) -> None:
    for language, (scope, names) in product(languages.NAMES, _MENUS.items()):
        with languages.speaking(language):
            listed = [
                {"command": name, "description": COMMANDS[name]()}
                for name in names
                if name != "dashboard" or core.dashboard
            ]
        # English has no code, so that it serves every language that we do not speak.
        code = {} if language == languages.ENGLISH else {"language_code": language}
        core.call(0, "setMyCommands", commands=listed, scope={"type": scope}, **code)
