"""The pages and buttons of linked groups, and of sharing lessons."""

from chatsieve.core import Refusal
from chatsieve.dialog.request import Button, Page, Request, ticked
from chatsieve.features.links import linking
from chatsieve.features.links.linking import Linked
from chatsieve.incidents import descriptions
from chatsieve.store import groups
from chatsieve.store.groups import Admin, Group
from chatsieve.telegram.keyboards import button, link
from chatsieve.telegram.text import fill
from chatsieve.wording import command_words, menu_words
from chatsieve.wording.refusals import Refused

MOST_LISTED = 90


def _page(request: Request, group: Group) -> None:
    """Only a group's own admins may see that it is among them."""
    if not group.family:
        request.show_page("main", group.chat)
        return
    rows = [[button(menu_words.TAKE_THIS_OUT(), "unlink", group.chat, group.chat)]]
    if request.is_private:
        rows += [
            [
                button(
                    menu_words.TAKE_OUT(group=descriptions.title(each).text),
                    "unlink",
                    each.chat,
                    group.chat,
                )
            ]
            for each in request.administered(groups.relatives(request.core.db, group))[:MOST_LISTED]
        ]
    else:
        rows.append(
            [link(command_words.OPEN_PRIVATELY(), request.bot.username, "links", group.chat)]
        )
    rows += [
        [button(menu_words.COPY(), "copy", group.chat)],
        [button(menu_words.LINK_ALL(), "link", group.chat)],
        [button(menu_words.BACK(), "menu", group.chat, "main")],
    ]
    count = len(groups.relatives(request.core.db, group))
    request.show(fill(menu_words.LINKS_PAGE, group=descriptions.title(group), count=count), rows)


def _link_all(request: Request, group: Group, admin: Admin) -> str:
    own = request.administered(groups.administered_by(request.core.db, admin.id))
    linked = linking.link_all(request.core, group, own, admin)
    request.show_page("main", group.chat)
    return describe(linked)


def describe(linked: Linked) -> str:
    parts = [
        menu_words.LINKED(count=linked.groups),
        menu_words.WITHOUT_RIGHT(count=linked.without_right) if linked.without_right else "",
        menu_words.TAKEN(count=linked.taken) if linked.taken else "",
    ]
    return " ".join(filter(None, parts))


def _copy_settings(request: Request, group: Group, admin: Admin) -> str:
    request.administered(groups.relatives(request.core.db, group))
    return menu_words.COPIED(count=linking.copy_settings(request.core, group, admin))


def _share(request: Request, group: Group, admin: Admin, chat: str, on: str) -> None:
    request.administered(groups.administered_by(request.core.db, admin.id))
    if not (other := groups.find(request.core.db, int(chat))):
        raise Refusal(Refused.ADMINS_ONLY)
    linking.share(request.core, group, other, on == "1", admin)
    _sharing(request, group)


def _unlink(request: Request, group: Group, admin: Admin, page_of: str = "") -> str:
    """From the notice to a group's other admins, or from the page of some linked group."""
    shown = request.admin_of(int(page_of))[0] if page_of else None
    linking.unlink(request.core, group, admin)
    if shown:
        request.show_page("links", shown.chat)
    else:
        request.tidy()
    return menu_words.UNLINKED(group=descriptions.title(group).text)


def _sharing(request: Request, group: Group) -> None:
    db, back = request.core.db, [button(menu_words.BACK(), "menu", group.chat, "main")]
    if not request.is_private:  # It would show members which other groups the admin runs.
        private = link(command_words.OPEN_PRIVATELY(), request.bot.username, "share", group.chat)
        request.show(command_words.FOR_ADMINS(), [[private], back])
        return
    partners = request.core.engine.partners(group.chat)
    own = request.administered(groups.administered_by(db, request.actor.id))
    others = {each.chat: each for each in [*(groups.ensure(db, chat) for chat in partners), *own]}
    rows = [
        [button(ticked(descriptions.title(other).text, on), "share", group.chat, chat, int(not on))]
        for chat, other in list(others.items())[:90]
        if chat != group.chat
        for on in [chat in partners]
    ]
    text = fill(menu_words.SHARE_PAGE, group=descriptions.title(group))
    request.show(text if rows else menu_words.NOBODY_TO_SHARE_WITH(), [*rows, back])


ROWS = (
    Page("links", _page),
    Page("share", _sharing),
    Button("link", _link_all),
    Button("unlink", _unlink),
    Button("copy", _copy_settings),
    Button("share", _share),
)
