"""A chat command, and the message or person that it is about."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from chatsieve.core import Refusal
from chatsieve.dialog.request import Request
from chatsieve.incidents import recording
from chatsieve.store import groups, incidents, search
from chatsieve.store.groups import Admin, Group
from chatsieve.store.incident_records import Incident, OpenedBy
from chatsieve.telegram.extract import extract, replied_to
from chatsieve.telegram.keyboards import PRESS_PREFIX, START_PREFIX
from chatsieve.telegram.post import DELETABLE_SECONDS, Json, Sender, identify
from chatsieve.wording.refusals import Refused

_COMMAND = re.compile(r"/(\w+)(?:@(\w+))?(?:\s+(.*))?", re.DOTALL)
_PERSON = re.compile(r"@(\w{3,32})\b|(-?[1-9][0-9]{4,17})(?!\S)")
_LINK_TO_PERSON = re.compile(
    r"""(?<!\S)(?:https?://)?(?:
        (?:www\.)?(?:t|telegram)\.me/@?(?P<path>\w{3,32})
        | (?P<host>\w{3,32})\.t\.me
        | tg://resolve\?domain=(?P<domain>\w{3,32})
        | (?:tg://user\?id=|id(?::\s?|\s)(?=[0-9]{5}))(?P<id>[0-9]{1,18})
    )/?(?:[?&]\S*)?(?!\S)""",
    re.VERBOSE | re.IGNORECASE,
)
_RULING_BUTTON = re.compile(PRESS_PREFIX + r"rule:(\d+):")


class Command(NamedTuple):
    name: str
    argument: str
    is_addressed: bool = False  # To this bot by name


class ChatCommand(NamedTuple):
    name: str
    obey: Callable[[Request, Command], None]
    is_for_anyone: bool = False
    # General bots such as Rose have it too, so beside one it needs our name.
    is_common: bool = False


def parse(message: Json, bot: str, enabled: Collection[str]) -> Command | None:
    """The command in a message, if it is for us. A forwarded one is someone else's."""
    match = _COMMAND.fullmatch(message.get("text", ""))
    if not match or "forward_origin" in message or "via_bot" in message:
        return None
    name, addressee, argument = match[1].lower(), match[2] or bot, (match[3] or "").strip()
    # Our own links work even where /start is the host's, or undo could be out of reach.
    ours = name in enabled or (name == "start" and argument.startswith(START_PREFIX))
    if not ours or addressee.lower() != bot.lower():
        return None
    return Command(name, argument, is_addressed=bool(match[2]))


def replied_incident(request: Request, command: Command, origin: OpenedBy) -> Incident:
    """About the message that the command replies to, or the one that the bot reposted so."""
    core = request.core
    if not (target := replied_to(request.message)):
        raise Refusal(Refused.NEEDS_REPLY, command=command.name)
    if (post := extract(target)).sender.id != request.bot.id:
        return recording.incident_for(core, post, origin)
    since = post.date - DELETABLE_SECONDS
    if reposted := incidents.reposted_as(core.db, post.chat, post.id, since):
        return reposted
    raise Refusal(Refused.IS_THE_BOT)


def incident(request: Request, command: Command, origin: OpenedBy) -> tuple[Incident, Group, Admin]:
    """What the command replies to: a card, or a message in the group."""
    target = replied_to(request.message)
    if target and (number := _shown_on(target, request.bot)):
        return request.incident(number)
    if not request.is_in_a_group:
        request.groups()
        raise Refusal(Refused.NEEDS_REPLY, command=command.name)
    group, admin = request.admin_of(request.chat)
    return replied_incident(request, command, origin), group, admin


def _shown_on(message: Json, bot: Sender) -> int | None:
    """The incident that a card shows. Its buttons say so, even on a page that is being turned."""
    if message.get("from", {}).get("id") != bot.id:
        return None
    for row in message.get("reply_markup", {}).get("inline_keyboard", ()):
        for button in row:
            if match := _RULING_BUTTON.match(button.get("callback_data", "")):
                return int(match[1])
    return None


def without_links(typed: str) -> str:
    """With each link to a person, and "id 12345" as cards have it, as their @username or id."""
    return _LINK_TO_PERSON.sub(
        lambda link: link["id"] or f"@{link['path'] or link['host'] or link['domain']}", typed
    )


def names_someone(request: Request, command: Command) -> bool:
    """In a reply, what follows the command is a reason, and may mention anyone."""
    is_named = _mentioned(request, command) or _PERSON.match(without_links(command.argument))
    return bool(is_named) and not replied_to(request.message)


def one_group(
    request: Request, command: Command, *, family_is_one: bool = True
) -> tuple[Group, Admin]:
    found = request.own_groups()
    if len({(family_is_one and each.family) or each.chat for each in found}) > 1:
        raise Refusal(Refused.NEEDS_GROUP, command=command.name)
    return request.admin_of(found[0].chat)


def person(request: Request, command: Command) -> tuple[Sender, Group, Admin]:
    """Whom it names, and where: of a family, in a group that has heard of them."""
    db, (first, _) = request.core.db, one_group(request, command)
    who = named(request, command, [first, *groups.relatives(db, first)])
    theirs = (each for each in request.own_groups() if search.find_person(db, [each.chat], who.id))
    return who, *request.admin_of(next(theirs, first).chat)


def named(request: Request, command: Command, among: list[Group]) -> Sender:
    """By mention, username, link or id."""
    if mentioned := _mentioned(request, command):
        return mentioned
    if not (match := _PERSON.match(without_links(command.argument))):
        raise Refusal(Refused.NEEDS_PERSON, command=command.name)
    chats = [each.chat for each in among]
    if known := search.find_person(request.core.db, chats, match[1] or int(match[2])):
        return known
    if match[1]:
        raise Refusal(Refused.UNKNOWN_USERNAME)
    return Sender(int(match[2]), match[2])


def _mentioned(request: Request, command: Command) -> Sender | None:
    """Only as the first word of the argument."""
    start = request.message["text"].rindex(command.argument)
    for each in request.message.get("entities", ()):
        if each["type"] == "text_mention" and each["offset"] == start:
            return identify(each["user"])
    return None
