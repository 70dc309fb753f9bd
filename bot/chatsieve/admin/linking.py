"""The buttons and the page of linked groups."""

from chatsieve.admin import cards
from chatsieve.admin.request import Request
from chatsieve.botapi.keyboards import button, link
from chatsieve.botapi.text import fill
from chatsieve.moderation import choices, links
from chatsieve.moderation.links import Linked
from chatsieve.store import groups
from chatsieve.store.groups import Admin, Group
from chatsieve.wording import command_words, link_words, menu_words

MOST_LISTED = 90


def page(request: Request, group: Group) -> None:
    """Only a group's own admins may see that it is among them."""
    rows = [[button(link_words.TAKE_THIS_OUT(), "unlink", group.chat, group.chat)]]
    if request.is_private:
        rows += [
            [
                button(
                    link_words.TAKE_OUT(group=cards.title(each).text),
                    "unlink",
                    each.chat,
                    group.chat,
                )
            ]
            for each in request.administered(groups.linked(request.core.db, group))[:MOST_LISTED]
        ]
    else:
        rows.append(
            [link(command_words.OPEN_PRIVATELY(), request.bot.username, "links", group.chat)]
        )
    rows += [
        [button(link_words.COPY(), "copy", group.chat)],
        [button(link_words.LINK_ALL(), "link", group.chat)],
        [button(menu_words.BACK(), "menu", group.chat, "main")],
    ]
    count = len(groups.linked(request.core.db, group))
    request.show(fill(link_words.PAGE, group=cards.title(group), count=count), rows)


def link_all(request: Request, group: Group, admin: Admin) -> str:
    own = request.administered(groups.administered_by(request.core.db, admin.id))
    return describe(links.link_all(request.core, group, own, admin))


def describe(linked: Linked) -> str:
    parts = [
        link_words.LINKED(count=linked.groups),
        link_words.WITHOUT_RIGHT(count=linked.without_right) if linked.without_right else "",
        link_words.TAKEN(count=linked.taken) if linked.taken else "",
    ]
    return " ".join(filter(None, parts))


def copy_settings(request: Request, group: Group, admin: Admin) -> str:
    request.administered(groups.linked(request.core.db, group))
    return link_words.COPIED(count=choices.copy_settings(request.core, group, admin))
