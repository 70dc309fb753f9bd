"""Linking groups into a family, sharing lessons between two, and ending either.

Each rests on one admin's rights in every group concerned, and ends with them.
"""

import logging
from typing import NamedTuple

from chatsieve.core import Core, Refusal
from chatsieve.incidents import choices, descriptions, membership, undoing
from chatsieve.incidents.events import OnAdminsChanged
from chatsieve.incidents.rulings import require_right
from chatsieve.incidents.undoing import HistoryKind, Undo
from chatsieve.store import groups, history, recipients
from chatsieve.store.groups import SETTINGS, Admin, Group
from chatsieve.store.history import Entry
from chatsieve.store.messages import DAY
from chatsieve.telegram.keyboards import button, markup
from chatsieve.telegram.post import Json
from chatsieve.telegram.text import Text, fill, quoted
from chatsieve.wording import history_words, menu_words
from chatsieve.wording.refusals import Refused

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
        raise Refusal(Refused.NOT_ANONYMOUSLY)
    if group.family not in (None, admin.id):
        raise Refusal(Refused.LINKED_BY_ANOTHER)
    own = [each for each in own if each.chat == group.chat or not groups.logging_to(db, each.chat)]
    allowed = [each for each in own if _is_backed(core, each._replace(family=admin.id))]
    chosen = [each for each in allowed if each.family in (None, admin.id)]
    if len(chosen) < 2:
        raise Refusal(Refused.NOTHING_TO_LINK)
    log_chat = _shared_log(core, [group, *chosen], admin)
    if new := [each for each in chosen if not each.family]:
        first = history.add(db, group.chat, admin, core.now(), "link", {"is_new": not group.family})
        for each in new:
            _tell_other_admins(core, each, admin)
            groups.update(
                db, each.chat, family=admin.id, own_log_chat=each.log_chat, log_chat=log_chat
            )
            core.engine.link(each.chat, admin.id)
            if each.chat != group.chat:
                history.add(db, each.chat, admin, core.now(), "link", {"is_new": True})
        history.tie(db, first)
        log.info("Admin %d linked %d more groups", admin.id, len(new))
    return Linked(len(chosen), len(own) - len(allowed), len(allowed) - len(chosen))


def _shared_log(core: Core, chosen: list[Group], admin: Admin) -> int | None:
    """Only a chat of the admin's own, and a group's own before any other's."""
    logs = (each.log_chat for each in [each for each in chosen if each.family] or chosen)
    return next(
        (at for at in logs if at and (at == admin.id or groups.admin(core.db, at, admin.id))), None
    )


def _tell_other_admins(core: Core, group: Group, admin: Admin) -> None:
    """In the group itself, if the bot may not write to each of them."""
    db = core.db
    others = [
        each.id for each in groups.admins(db, group.chat) if not each.is_bot and each.id != admin.id
    ]
    readers = [each for each in others if recipients.is_reader(db, each)]

    def notice(name: Text | str) -> Json:
        text = fill(menu_words.TOLD, admin=name, group=quoted(group.title))
        return text.params() | markup([[button(menu_words.UNLINK(), "unlink", group.chat)]])

    for reader in readers:
        core.tell(reader, lambda: notice(quoted(admin.name)))
    if readers != others:  # With no name, since the admin may be anonymous there.
        quiet = {"disable_notification": True}
        core.tell(group.chat, lambda: notice(menu_words.AN_ADMIN()) | quiet, seconds=DAY)


def unlink(core: Core, group: Group, admin: Admin) -> None:
    require_right(admin, to_ban=not admin.can_delete)
    if group.family:
        history.add(core.db, group.chat, admin, core.now(), "unlink", {})
        drop(core, group)
        if admin.id != group.family and recipients.is_reader(core.db, group.family):
            title, quiet = quoted(group.title), {"disable_notification": True}
            core.tell(group.family, lambda: fill(menu_words.UNLINKED, group=title).params() | quiet)


def drop(core: Core, group: Group) -> None:
    others = groups.relatives(core.db, group)
    for each in [group, *others] if len(others) == 1 else [group]:  # One group is no link.
        groups.update(
            core.db, each.chat, family=None, log_chat=each.own_log_chat, own_log_chat=None
        )
        core.engine.link(each.chat, None)


def _is_backed(core: Core, group: Group) -> bool:
    author = groups.admin(core.db, group.chat, group.family or 0)
    return bool(group.present and author and author.can_restrict)


def copy_settings(core: Core, group: Group, admin: Admin) -> int:
    """All but the language, to the linked groups where the admin may ban. Returns their number."""
    db = core.db
    require_right(admin, to_ban=True)
    rights = ((each, groups.admin(db, each.chat, admin.id)) for each in groups.relatives(db, group))
    allowed = [each for each, there in rights if there and there.can_restrict]
    changes = [
        (each, name)
        for each in allowed
        for name in SETTINGS
        if name != "language" and getattr(each, name) != getattr(group, name)
    ]
    if changes:
        first = history.add(db, group.chat, admin, core.now(), "copy", {})
        for each, name in changes:
            choices.change(core, each, name, getattr(group, name), admin)
            if name == "requests" and not each.may_invite:  # Nobody is reading its settings.
                membership.renew_warning(core, groups.current(db, each.chat))
        history.tie(db, first)
    return len(allowed)


def share(core: Core, group: Group, other: Group, on: bool, admin: Admin) -> None:
    """Have two groups learn from each other. Either side may end it; it takes both to begin."""
    require_right(admin)
    if on:
        there = groups.admin(core.db, other.chat, admin.id)
        if not there or other.chat == group.chat:
            raise Refusal(Refused.ADMINS_ONLY)
        require_right(there)
    before = {"other": other.chat, "author": core.engine.partners(group.chat).get(other.chat)}
    history.add(core.db, group.chat, admin, core.now(), "sharing", before, "on" if on else "off")
    core.engine.share(group.chat, other.chat, admin.id if on else None)


def end_if_unbacked(core: Core, chat: int) -> None:
    if (group := groups.current(core.db, chat)).family and not _is_backed(core, group):
        nobody = Admin(0, "")
        history.add(core.db, group.chat, nobody, core.now(), "unlink", {}, "lapsed")
        drop(core, group)
    for other, author in core.engine.partners(chat).items():
        if not all(
            groups.current(core.db, at).present and groups.admin(core.db, at, author)
            for at in (chat, other)
        ):
            core.engine.share(chat, other, None)


def _undo_link(undo: Undo) -> None:
    group = groups.current(undo.core.db, undo.entry.chat)
    if undo.entry.change["is_new"] and group.family == undo.admin.id:
        drop(undo.core, group)


def _undo_sharing(undo: Undo) -> None:
    core, entry, *_ = undo
    other = groups.ensure(core.db, entry.change["other"])
    core.engine.share(entry.chat, other.chat, entry.change["author"])
    end_if_unbacked(core, entry.chat)


def _partner(core: Core, entry: Entry) -> Text:
    return descriptions.title(groups.current(core.db, entry.change["other"]))


ROWS = (
    OnAdminsChanged(end_if_unbacked),
    HistoryKind("link", undoing.plainly, undoing.about(None), _undo_link, is_about_bans=True),
    HistoryKind("unlink", undoing.plainly, undoing.about(None), None),
    HistoryKind("copy", undoing.plainly, undoing.about(None), lambda _: None),
    HistoryKind(
        "sharing",
        lambda core, entry: fill(history_words.SHARING, group=_partner(core, entry)),
        undoing.about(_partner),
        _undo_sharing,
    ),
)
