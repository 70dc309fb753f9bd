"""The pages of /settings and /cards, and the one question that a new group is asked."""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple, get_args

from chatsieve.core import Core, Refusal
from chatsieve.dialog.request import Button, Page, Request, back_to, ticked
from chatsieve.incidents import choices, descriptions
from chatsieve.store import groups, history, recipients
from chatsieve.store.groups import SETTINGS, Admin, Group
from chatsieve.store.recipients import Wants
from chatsieve.telegram.keyboards import button, link
from chatsieve.telegram.text import Text, fill, quoted
from chatsieve.wording import menu_words
from chatsieve.wording.refusals import Refused

LANGUAGES_IN_A_ROW = 3
# What each answer to "What kind of group is it?" sets
KINDS = {
    "chat": {"adverts": "off", "checks": "doubt"},
    "comments": {"adverts": "off", "checks": "links"},
    "market": {"adverts": "on", "checks": "doubt"},
}


class Choice(NamedTuple):
    name: str
    label: str
    meaning: Text
    is_chosen: bool


class Setting(NamedTuple):
    """As the menu and the dashboard both show it."""

    name: str
    title: str
    value: str
    choices: list[Choice]
    note: str


def settings(core: Core, group: Group) -> list[Setting]:
    return [_setting(core, group, name) for name in choices.offered(core)]


def _setting(core: Core, group: Group, name: str) -> Setting:
    now = choices.chosen(group, name)
    offered = [
        Choice(each, label(), _meaning(core, group, name, each), each == now)
        for each, label in menu_words.CHOICES[name].items()
    ]
    note = menu_words.LANGUAGE_NOTE() if name == "language" else ""
    if name == "requests" and group.misses_requests:
        note = menu_words.MISSES_REQUESTS()
    return Setting(name, menu_words.TITLES[name](), menu_words.VALUES[name][now](), offered, note)


def _meaning(core: Core, group: Group, setting: str, choice: str) -> Text:
    if setting not in menu_words.MEANINGS:
        return Text()
    chosen: dict[str, Any] = {setting: SETTINGS[setting][choice]}
    budget, source = group._replace(**chosen).budget(core.budget), core.sources.get(setting)
    host = quoted(source.host) if source else ""
    line = menu_words.MEANINGS[setting][choice]
    return fill(line, delete=budget.delete, flag=budget.flag, host=host)


def main(request: Request, group: Group) -> None:
    core, db = request.core, request.core.db
    lines = {
        each.name: menu_words.LINE(setting=each.title, value=each.value)
        for each in settings(core, group)
    }
    lines["language"] = f"🌐 {lines['language']}"  # For someone who cannot read the menu
    lines["log"] = menu_words.LINE(setting=menu_words.TITLES["log_chat"](), value=log_value(group))
    if request.chat in recipients.destinations(db, group):
        wants = menu_words.BRIEF_WANTS[recipients.wants(db, request.chat)]
        lines["cards"] = menu_words.LINE(setting=menu_words.CARDS_HERE(), value=wants())
    linked = len(groups.linked(db, group))
    lines["links"] = menu_words.LINE(setting=menu_words.LINKED_GROUPS(), value=linked)
    rows = [button(label, "menu", group.chat, page) for page, label in lines.items()]
    notes = [
        fill(menu_words.SETTINGS, group=descriptions.title(group)),
        fill(menu_words.MISSES_REQUESTS) if group.misses_requests else Text(),
    ]
    if request.has_another_bot(group.chat):
        notes.append(fill(menu_words.NEEDS_MY_NAME, example=quoted(f"/ban@{request.bot.username}")))
    close = button(menu_words.CLOSE(), "close", group.chat)
    request.show(Text.join("\n\n", notes), [[each] for each in (*rows, close)])


def log_value(group: Group) -> str:
    return menu_words.LOG_CHATS[choices.log_kind(group)]()


def _explained(
    head: Text | str, meanings: Iterable[tuple[str, Text | str]], note: str = ""
) -> Text:
    lines = (
        fill(menu_words.CHOICE_LINE, choice=label, meaning=meaning)
        for label, meaning in meanings
        if meaning
    )
    return Text.join("\n\n", [head, *lines, note])


def _choices_of(name: str, request: Request, group: Group) -> None:
    if name not in choices.offered(request.core):  # The operator has taken the lookup away.
        raise Refusal(Refused.OLD_BUTTON)
    setting = _setting(request.core, group, name)
    head = fill(menu_words.SETTING_PAGE, setting=setting.title, group=descriptions.title(group))
    text = _explained(head, [(each.label, each.meaning) for each in setting.choices], setting.note)
    offered = [
        button(ticked(each.label, each.is_chosen), "set", group.chat, name, each.name)
        for each in setting.choices
    ]
    width = LANGUAGES_IN_A_ROW if name == "language" else 1
    rows = [offered[start : start + width] for start in range(0, len(offered), width)]
    request.show(text, [*rows, [back_to("main", group)]])


def _log_chat(request: Request, group: Group) -> None:
    bot = request.bot.username
    offered = {
        "admins": button(menu_words.LOG_TO_ADMINS(), "log", group.chat, "admins"),
        "me": button(menu_words.LOG_TO_ME(), "log", group.chat, "me"),
        "group": link(menu_words.LOG_TO_GROUP(), bot, "log", group.chat, to_group=True),
    }
    if not recipients.is_reader(request.core.db, request.actor.id):
        offered["me"] = link(menu_words.LOG_TO_ME(), bot, "log", group.chat)
    title, cards = descriptions.title(group), choices.cards_go_to(group)
    text = _explained(
        fill(menu_words.LOG_CHAT_PAGE, group=title, cards=cards),
        [(each["text"], menu_words.LOG_MEANINGS[name]()) for name, each in offered.items()],
    )
    request.show(text, [*([each] for each in offered.values()), [back_to("main", group)]])


def _which_cards(request: Request, group: Group) -> None:
    wants = recipients.wants(request.core.db, request.chat)
    labels = {name: label() for name, label in menu_words.WANTS.items()}
    rows = [
        [button(ticked(label, name == wants), "wants", group.chat, name)]
        for name, label in labels.items()
    ]
    text = _explained(
        menu_words.WANTS_PAGE() if request.is_private else menu_words.WANTS_PAGE_OF_LOG(),
        [(label, menu_words.WANTS_MEANINGS[name]()) for name, label in labels.items()],
    )
    close = button(menu_words.CLOSE(), "close", group.chat)
    request.show(text, [*rows, [back_to("main", group), close]])


def _choose_cards(request: Request, group: Group, _: Admin, choice: str) -> None:
    for each in get_args(Wants):
        if each == choice and (chat := request.out_of_sight(group)):
            recipients.choose(request.core.db, chat, each, request.core.now())
    request.show_page("cards", group.chat)


def _set(request: Request, group: Group, admin: Admin, setting: str, choice: str) -> None:
    choices.choose(request.core, group, setting, choice, admin)
    request.show_page("main", group.chat)


def _set_log(request: Request, group: Group, admin: Admin, whose: str) -> None:
    choices.send_cards_to(request.core, group, admin.id if whose == "me" else None, admin)
    request.show_page("main", group.chat)


def _set_kind(request: Request, group: Group, admin: Admin, kind: str) -> str | None:
    if kind not in KINDS:
        raise Refusal(Refused.NO_SUCH_CHOICE)
    with history.one_action(request.core.db):
        for setting, choice in KINDS[kind].items():
            choices.choose(request.core, group, setting, choice, admin)
    said = menu_words.KIND_CHOSEN(meaning=menu_words.KIND_MEANINGS[kind]())
    if not request.is_private:
        request.tidy()
        return said
    head = fill(menu_words.LINE, setting=descriptions.title(group), value=menu_words.KINDS[kind]())
    request.show(Text.join("\n", [head, said]), [])
    return None


ROWS = (
    Page("main", main),
    *(Page(name, partial(_choices_of, name)) for name in SETTINGS),
    Page("log", _log_chat),
    Page("cards", _which_cards),
    Button("menu", lambda request, group, _, page: request.show_page(page, group.chat)),
    Button("set", _set),
    Button("log", _set_log),
    Button("wants", _choose_cards),
    Button("kind", _set_kind),
)
