"""/cards and /stop: which cards come to this chat."""

from typing import get_args

from chatsieve.admin.request import Request
from chatsieve.botapi.keyboards import button
from chatsieve.core import Refusal
from chatsieve.store import groups, listeners
from chatsieve.store.groups import Group
from chatsieve.store.listeners import Wants
from chatsieve.wording import menu_words
from chatsieve.wording.refusals import Why


def _chat_of(request: Request, group: Group) -> int:
    """Asked in a guarded group, it concerns wherever that group's cards reach the admin."""
    if request.is_private or groups.logging_to(request.core.db, request.chat):
        return request.chat
    if group.log_chat and group.log_chat < 0:
        if not groups.admin(request.core.db, group.log_chat, request.actor.id):
            raise Refusal(Why.CHOOSE_IN_THE_LOG)
        return group.log_chat
    if request.actor.is_channel:
        raise Refusal(Why.NOT_ANONYMOUSLY)
    return request.actor.id


def page(request: Request, group: Group) -> None:
    chat = _chat_of(request, group)
    wants = listeners.wants(request.core.db, chat)
    rows = [
        [
            button(
                menu_words.CHOSEN(choice=label()) if name == wants else label(),
                "wants",
                group.chat,
                name,
            )
        ]
        for name, label in menu_words.WANTS.items()
    ]
    text = menu_words.WANTS_PAGE if chat > 0 else menu_words.WANTS_PAGE_OF_LOG
    request.show(text(), [*rows, [button(menu_words.CLOSE(), "close", group.chat)]])


def choose(request: Request, group: Group, choice: str) -> None:
    for each in get_args(Wants):
        if each == choice:
            listeners.choose(request.core.db, _chat_of(request, group), each, request.core.now())
