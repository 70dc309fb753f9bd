"""The pages of /settings, and the list of a group's phrases."""

from chatsieve.admin import cards, linking, listening, review
from chatsieve.admin.request import Request
from chatsieve.botapi.keyboards import button, link
from chatsieve.botapi.post import Json
from chatsieve.botapi.text import Text, fill, one_line, quoted
from chatsieve.core import Core
from chatsieve.moderation.choices import SETTINGS, offered
from chatsieve.store import groups, rules
from chatsieve.store.groups import Group
from chatsieve.wording import card_words, command_words, languages, link_words, menu_words

RULES_PER_PAGE = 20
WIDEST_ROW = 3  # Of buttons, on a phone


def _ticked(label: str, chosen: bool) -> str:
    return menu_words.CHOSEN(choice=label) if chosen else label


def chosen(group: Group, setting: str) -> str:
    return next(
        name for name, value in SETTINGS[setting].items() if value == getattr(group, setting)
    )


def cards_go_to(group: Group) -> str:
    kind = "admins" if not group.log_chat else "person" if group.log_chat > 0 else "group"
    return menu_words.CARDS_TO[kind]()


def source_note(core: Core, group: Group, source: str) -> Text:
    """What a lookup sends, and where to."""
    choice = menu_words.CHOICES[source][chosen(group, source)]()
    return fill(menu_words.SOURCES[source], choice=choice, host=quoted(core.sources[source]))


def pick_group(request: Request, found: list[Group], page: str = "main") -> None:
    rows = [[button(cards.title(group).text, "menu", group.chat, page)] for group in found[:90]]
    request.show(menu_words.PICK_GROUP(), rows)


def main(request: Request, group: Group) -> None:
    current = {setting: chosen(group, setting) for setting in offered(request.core)}
    budget = group.budget(request.core.budget)
    text = fill(
        menu_words.SETTINGS,
        **{setting: menu_words.CHOICES[setting][name]() for setting, name in current.items()},
        group=cards.title(group),
        delete=budget.delete,
        flag=budget.flag,
        cards=cards_go_to(group),
        partners=len(request.core.engine.partners(group.chat)),
    )
    rows = [row for setting in current if setting != "language" for row in _choices(group, setting)]
    pages = {"log": menu_words.LOG_CHAT(), "share": menu_words.SHARE()}
    rows.append([button(label, "menu", group.chat, page) for page, label in pages.items()])
    notes = (source_note(request.core, group, source) for source in request.core.sources)
    warning = menu_words.MISSES_REQUESTS() if group.misses_requests else ""
    text = Text.join("\n", [text, *notes, warning])
    if count := len(groups.linked(request.core.db, group)):
        text = Text.join("\n", [text, link_words.SUMMARY(count=count)])
        rows.append([button(link_words.OPEN(), "menu", group.chat, "links")])
    else:
        rows.append([button(link_words.LINK_ALL(), "link", group.chat)])
    rows[-1].append(button(menu_words.WHICH_CARDS(), "menu", group.chat, "cards"))
    language = menu_words.LANGUAGE(language=languages.NAMES[group.language])
    last = [
        button(language, "menu", group.chat, "language"),
        button(menu_words.CLOSE(), "close", group.chat),
    ]
    request.show(text, [*rows, last])


def _choices(group: Group, setting: str) -> list[list[Json]]:
    now = chosen(group, setting)
    row = [
        button(_ticked(label(), name == now), "set", group.chat, setting, name)
        for name, label in menu_words.CHOICES[setting].items()
    ]
    width = WIDEST_ROW if len(row) % 2 else 2
    return [row[start : start + width] for start in range(0, len(row), width)]


def _language(request: Request, group: Group) -> None:
    back = [button(menu_words.BACK(), "menu", group.chat, "main")]
    text = fill(menu_words.LANGUAGE_PAGE, group=cards.title(group))
    request.show(text, [*_choices(group, "language"), back])


def log_chat(request: Request, group: Group) -> None:
    bot = request.bot.username
    to_me = (
        button(menu_words.LOG_TO_ME(), "log", group.chat, "me")
        if groups.is_reader(request.core.db, request.actor.id)
        else link(menu_words.LOG_TO_ME(), bot, "log", group.chat)
    )
    rows = [
        to_me,
        link(menu_words.LOG_TO_GROUP(), bot, "log", group.chat, to_group=True),
        button(menu_words.LOG_TO_ADMINS(), "log", group.chat, "admins"),
        button(menu_words.BACK(), "menu", group.chat, "main"),
    ]
    request.show(
        fill(menu_words.LOG_CHAT_PAGE, group=cards.title(group)), [[each] for each in rows]
    )


def sharing(request: Request, group: Group) -> None:
    db, back = request.core.db, [button(menu_words.BACK(), "menu", group.chat, "main")]
    if not request.is_private:  # It would show members which other groups the admin runs.
        private = link(command_words.OPEN_PRIVATELY(), request.bot.username, "share", group.chat)
        request.show(command_words.FOR_ADMINS(), [[private], back])
        return
    partners = request.core.engine.partners(group.chat)
    own = request.administered(groups.administered_by(db, request.actor.id))
    others = {each.chat: each for each in [*(groups.ensure(db, chat) for chat in partners), *own]}
    rows = [
        [button(_ticked(cards.title(other).text, on), "share", group.chat, chat, int(not on))]
        for chat, other in list(others.items())[:90]
        if chat != group.chat
        for on in [chat in partners]
    ]
    text = fill(menu_words.SHARE_PAGE, group=cards.title(group))
    request.show(text if rows else menu_words.NOBODY_TO_SHARE_WITH(), [*rows, back])


def phrases(request: Request, group: Group, skip: int = 0) -> None:
    if not (chat := request.out_of_sight(group)):  # A blocked phrase is an advert.
        request.offer_link("phrases", group.chat)
        return
    with request.core.speaking_to(chat):
        _list_phrases(request, group, chat, skip)


def _list_phrases(request: Request, group: Group, chat: int, skip: int) -> None:
    found = sorted(rules.in_force(request.core.db, group), reverse=True)
    rows = [
        [
            button(
                command_words.RULE_BUTTONS[rule.kind](text=one_line(rule.text, 50)),
                "unrule",
                group.chat,
                rule.id,
            )
        ]
        for rule in found[skip : skip + RULES_PER_PAGE]
    ]
    if len(found) > skip + RULES_PER_PAGE:
        rows.append([button(card_words.OLDER(), "phrases", group.chat, skip + RULES_PER_PAGE)])
    text = fill(command_words.RULES if found else command_words.NO_RULES, group=cards.title(group))
    if chat == request.chat:
        request.show(text, rows)
    else:
        request.say(text, rows, chat=chat)


def _links(request: Request, group: Group) -> None:
    (linking.page if group.linked_by else main)(request, group)


def _stats(request: Request, group: Group) -> None:
    request.say(review.figures(request.core, group))


PAGES = {
    "main": main,
    "log": log_chat,
    "share": sharing,
    "links": _links,
    "cards": listening.page,
    "stats": _stats,
    "language": _language,
}
