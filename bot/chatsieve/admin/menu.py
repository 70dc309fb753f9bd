"""The pages of /settings and /cards."""

from typing import get_args

from chatsieve.core import Core, Refusal
from chatsieve.dialog.request import Button, Page, Request, ticked
from chatsieve.features.links import link_menus
from chatsieve.incidents import choices, descriptions
from chatsieve.incidents.choices import offered
from chatsieve.store import groups, recipients
from chatsieve.store.groups import Admin, Group
from chatsieve.store.recipients import Wants
from chatsieve.telegram.keyboards import button, link
from chatsieve.telegram.post import Json
from chatsieve.telegram.text import Text, fill, quoted
from chatsieve.wording import languages, link_words, menu_words
from chatsieve.wording.refusals import Refused

WIDEST_ROW = 3  # Of buttons, on a phone


def source_note(core: Core, group: Group, source: str) -> Text:
    """What a lookup sends, and where to."""
    choice = menu_words.CHOICES[source][choices.chosen(group, source)]()
    return fill(menu_words.SOURCES[source], choice=choice, host=quoted(core.sources[source].host))


def pick_group(request: Request, found: list[Group], page: str = "main") -> None:
    rows = [
        [button(descriptions.title(group).text, "menu", group.chat, page)] for group in found[:90]
    ]
    request.show(menu_words.PICK_GROUP(), rows)


def main(request: Request, group: Group) -> None:
    current = {setting: choices.chosen(group, setting) for setting in offered(request.core)}
    budget = group.budget(request.core.budget)
    text = fill(
        menu_words.SETTINGS,
        **{setting: menu_words.CHOICES[setting][name]() for setting, name in current.items()},
        group=descriptions.title(group),
        delete=budget.delete,
        flag=budget.flag,
        cards=choices.cards_go_to(group),
    )
    rows = [row for setting in current if setting != "language" for row in _choices(group, setting)]
    pages = {"log": menu_words.LOG_CHAT(), "links": link_words.OPEN()}
    rows.append([button(label, "menu", group.chat, page) for page, label in pages.items()])
    notes = (source_note(request.core, group, source) for source in request.core.sources)
    warning = menu_words.MISSES_REQUESTS() if group.misses_requests else ""
    text = Text.join("\n", [text, *notes, warning, link_menus.summary(request.core, group)])
    rows.append([button(menu_words.WHICH_CARDS(), "menu", group.chat, "cards")])
    language = menu_words.LANGUAGE(language=languages.NAMES[group.language])
    last = [
        button(language, "menu", group.chat, "language"),
        button(menu_words.CLOSE(), "close", group.chat),
    ]
    request.show(text, [*rows, last])


def _choices(group: Group, setting: str) -> list[list[Json]]:
    now = choices.chosen(group, setting)
    row = [
        button(ticked(label(), name == now), "set", group.chat, setting, name)
        for name, label in menu_words.CHOICES[setting].items()
    ]
    width = WIDEST_ROW if len(row) % 2 else 2
    return [row[start : start + width] for start in range(0, len(row), width)]


def _language(request: Request, group: Group) -> None:
    back = [button(menu_words.BACK(), "menu", group.chat, "main")]
    text = fill(menu_words.LANGUAGE_PAGE, group=descriptions.title(group))
    request.show(text, [*_choices(group, "language"), back])


def log_chat(request: Request, group: Group) -> None:
    bot = request.bot.username
    to_me = (
        button(menu_words.LOG_TO_ME(), "log", group.chat, "me")
        if recipients.is_reader(request.core.db, request.actor.id)
        else link(menu_words.LOG_TO_ME(), bot, "log", group.chat)
    )
    rows = [
        to_me,
        link(menu_words.LOG_TO_GROUP(), bot, "log", group.chat, to_group=True),
        button(menu_words.LOG_TO_ADMINS(), "log", group.chat, "admins"),
        button(menu_words.BACK(), "menu", group.chat, "main"),
    ]
    request.show(
        fill(menu_words.LOG_CHAT_PAGE, group=descriptions.title(group)), [[each] for each in rows]
    )


def _chat_of(request: Request, group: Group) -> int:
    """Asked in a guarded group, it concerns wherever that group's cards reach the admin."""
    if request.is_private or groups.logging_to(request.core.db, request.chat):
        return request.chat
    if group.log_chat and group.log_chat < 0:
        if not groups.admin(request.core.db, group.log_chat, request.actor.id):
            raise Refusal(Refused.CHOOSE_IN_THE_LOG)
        return group.log_chat
    if request.actor.is_channel:
        raise Refusal(Refused.NOT_ANONYMOUSLY)
    return request.actor.id


def which_cards(request: Request, group: Group) -> None:
    chat = _chat_of(request, group)
    wants = recipients.wants(request.core.db, chat)
    rows = [
        [
            button(
                ticked(label(), name == wants),
                "wants",
                group.chat,
                name,
            )
        ]
        for name, label in menu_words.WANTS.items()
    ]
    text = menu_words.WANTS_PAGE if chat > 0 else menu_words.WANTS_PAGE_OF_LOG
    request.show(text(), [*rows, [button(menu_words.CLOSE(), "close", group.chat)]])


def _choose_cards(request: Request, group: Group, _: Admin, choice: str) -> None:
    for each in get_args(Wants):
        if each == choice:
            recipients.choose(request.core.db, _chat_of(request, group), each, request.core.now())
    which_cards(request, group)


def _set(request: Request, group: Group, admin: Admin, setting: str, choice: str) -> None:
    choices.choose(request.core, group, setting, choice, admin)
    request.show_page("main", group.chat)


def _set_log(request: Request, group: Group, admin: Admin, whose: str) -> None:
    choices.send_cards_to(request.core, group, admin.id if whose == "me" else None, admin)
    request.show_page("main", group.chat)


ROWS = (
    Page("main", main),
    Page("log", log_chat),
    Page("cards", which_cards),
    Page("language", _language),
    Button("menu", lambda request, group, _, page: request.show_page(page, group.chat)),
    Button("set", _set),
    Button("log", _set_log),
    Button("wants", _choose_cards),
)
