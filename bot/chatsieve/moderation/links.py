"""Linked groups share lessons, bans, phrases, trust and a log chat.

A link rests on one admin's right to ban in each group, and ends with it.
"""

import logging
from typing import NamedTuple

from chatsieve.botapi.keyboards import button, markup
from chatsieve.botapi.post import Json
from chatsieve.botapi.text import Text, fill, quoted
from chatsieve.core import Core, Refusal
from chatsieve.moderation.rulings import require_right
from chatsieve.store import groups, history
from chatsieve.store.groups import Admin, Group
from chatsieve.store.messages import DAY
from chatsieve.wording import link_words
from chatsieve.wording.refusals import Why

log = logging.getLogger(__name__)


class Linked(NamedTuple):
    groups: int  # In all
    without_right: int
    taken: int  # Linked by another admin


def link_all(core: Core, group: Group, own: list[Group], admin: Admin) -> Linked:
    """`own` are the groups that Telegram has just confirmed as the admin's."""
    db = core.db
    require_right(admin, to_ban=True)
    if admin.id <= 0:
        raise Refusal(Why.NOT_ANONYMOUSLY)
    if group.linked_by not in (None, admin.id):
        raise Refusal(Why.LINKED_BY_ANOTHER)
    own = [each for each in own if each.chat == group.chat or not groups.logging_to(db, each.chat)]
    allowed = [each for each in own if _is_backed(core, each._replace(linked_by=admin.id))]
    chosen = [each for each in allowed if each.linked_by in (None, admin.id)]
    if len(chosen) < 2:
        raise Refusal(Why.NOTHING_TO_LINK)
    log_chat = _shared_log(core, [group, *chosen], admin)
    if new := [each for each in chosen if not each.linked_by]:
        first = history.add(
            db, group.chat, admin, core.now(), "link", {"is_new": not group.linked_by}
        )
        for each in new:
            _tell_other_admins(core, each, admin)
            groups.update(
                db, each.chat, linked_by=admin.id, own_log_chat=each.log_chat, log_chat=log_chat
            )
            core.engine.link(each.chat, admin.id)
            if each.chat != group.chat:
                history.add(db, each.chat, admin, core.now(), "link", {"is_new": True})
        history.tie(db, first)
        log.info("Admin %d linked %d more groups", admin.id, len(new))
    return Linked(len(chosen), len(own) - len(allowed), len(allowed) - len(chosen))


def _shared_log(core: Core, chosen: list[Group], admin: Admin) -> int | None:
    """Only a chat of the admin's own, and a group's own before any other's."""
    logs = (each.log_chat for each in [each for each in chosen if each.linked_by] or chosen)
    return next(
        (at for at in logs if at and (at == admin.id or groups.admin(core.db, at, admin.id))), None
    )


def _tell_other_admins(core: Core, group: Group, admin: Admin) -> None:
    """In the group itself, if the bot may not write to each of them."""
    db = core.db
    others = [
        each.id for each in groups.admins(db, group.chat) if not each.is_bot and each.id != admin.id
    ]
    readers = [each for each in others if groups.is_reader(db, each)]

    def notice(name: Text | str) -> Json:
        text = fill(link_words.TOLD, admin=name, group=quoted(group.title))
        return text.params() | markup([[button(link_words.UNLINK(), "unlink", group.chat)]])

    for reader in readers:
        core.tell(reader, lambda: notice(quoted(admin.name)))
    if readers != others:  # With no name, since the admin may be anonymous there.
        quiet = {"disable_notification": True}
        core.tell(group.chat, lambda: notice(link_words.AN_ADMIN()) | quiet, seconds=DAY)


def unlink(core: Core, group: Group, admin: Admin) -> None:
    require_right(admin, to_ban=not admin.can_delete)
    if group.linked_by:
        history.add(core.db, group.chat, admin, core.now(), "unlink", {})
        drop(core, group)
        if admin.id != group.linked_by and groups.is_reader(core.db, group.linked_by):
            title, quiet = quoted(group.title), {"disable_notification": True}
            core.tell(
                group.linked_by, lambda: fill(link_words.UNLINKED, group=title).params() | quiet
            )


def drop(core: Core, group: Group) -> None:
    others = groups.linked(core.db, group)
    for each in [group, *others] if len(others) == 1 else [group]:  # One group is no link.
        groups.update(
            core.db, each.chat, linked_by=None, log_chat=each.own_log_chat, own_log_chat=None
        )
        core.engine.link(each.chat, None)


def end_if_unbacked(core: Core, chat: int) -> None:
    if (group := groups.current(core.db, chat)).linked_by and not _is_backed(core, group):
        nobody = Admin(0, "")
        history.add(core.db, group.chat, nobody, core.now(), "unlink", {}, "lapsed")
        drop(core, group)


def _is_backed(core: Core, group: Group) -> bool:
    author = groups.admin(core.db, group.chat, group.linked_by or 0)
    return bool(group.present and author and author.can_restrict)
