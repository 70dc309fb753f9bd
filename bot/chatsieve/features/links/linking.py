"""Linking groups, for lessons alone or in full, and taking them out again.

A link rests on one admin's rights in every group concerned, and ends with them.
"""

import logging
import secrets
from collections.abc import Collection
from typing import NamedTuple

from chatsieve.core import Core, Refusal
from chatsieve.features.links import bans
from chatsieve.incidents import choices, descriptions, membership
from chatsieve.incidents.events import OnAdminsChanged
from chatsieve.incidents.rulings import require_right
from chatsieve.incidents.undoing import HistoryKind, Undo, Undone
from chatsieve.store import groups, history, recipients
from chatsieve.store.groups import SETTINGS, Admin, Depth, Group
from chatsieve.store.history import Entry
from chatsieve.store.messages import DAY
from chatsieve.telegram.keyboards import button, markup
from chatsieve.telegram.post import Json
from chatsieve.telegram.text import Text, fill, quoted
from chatsieve.wording import link_words
from chatsieve.wording.refusals import Refused

log = logging.getLogger(__name__)


class Linkage(NamedTuple):
    """One group's part in a link, as in its row. The default is none."""

    link: int | None = None
    family: int | None = None
    linked_by: int | None = None
    log_chat: int | None = None  # Counts only in a family


class Plan(NamedTuple):
    """What linking would do now. The preview shows it, and Confirm makes it afresh."""

    depth: Depth
    chosen: list[Group]  # The one that it was asked for comes first.
    parting: list[Group]  # Linked with some of those so far
    without_right: list[Group]
    taken: list[Group]  # Linked with a group where the admin has no say
    log_chat: int | None


def candidates(core: Core, group: Group, admin: int) -> list[Group]:
    """The admin's other groups, as last heard from Telegram, without their log chats."""
    own = groups.administered_by(core.db, admin)
    return [
        each
        for each in own
        if each.chat != group.chat and (each.link or not groups.logging_to(core.db, each.chat))
    ]


def plan(core: Core, group: Group, ticked: list[Group], depth: Depth, admin: Admin) -> Plan:
    """`ticked` are among the `candidates`. Raises Refusal if no link would come of it."""
    if admin.id <= 0:
        raise Refusal(Refused.NOT_ANONYMOUSLY)
    require_right(admin)
    if depth == "full":
        require_right(admin, to_ban=True)
    if _is_anothers(core, group, admin):
        raise Refusal(Refused.LINKED_BY_ANOTHER)
    chosen, without_right, taken = [group], [], []
    for each in ticked:
        there = groups.admin(core.db, each.chat, admin.id)
        if not (there and there.can_delete and (there.can_restrict or depth == "lessons")):
            without_right.append(each)
        elif _is_anothers(core, each, admin):
            taken.append(each)
        else:
            chosen.append(each)
    if len(chosen) < 2:
        raise Refusal(Refused.NOTHING_TO_LINK if ticked else Refused.NO_GROUP_TICKED)
    one_of_each_link = {each.link: each for each in chosen}.values()
    so_far = [other for each in one_of_each_link for other in groups.linked(core.db, each)]
    parting = [each for each in so_far if each not in chosen]
    return Plan(depth, chosen, parting, without_right, taken, _shared_log(core, chosen, admin))


def _is_anothers(core: Core, group: Group, admin: Admin) -> bool:
    rights = (groups.admin(core.db, each.chat, admin.id) for each in groups.linked(core.db, group))
    return not all(there and (there.can_delete or there.can_restrict) for there in rights)


def _shared_log(core: Core, chosen: list[Group], admin: Admin) -> int | None:
    """Only a chat of the admin's own, and a group's own before any other's."""
    in_a_family = [each for each in chosen if each.family]
    logs = (each.log_chat for each in in_a_family or chosen)
    return next(
        (at for at in logs if at and (at == admin.id or groups.admin(core.db, at, admin.id))), None
    )


def link(core: Core, planned: Plan, admin: Admin) -> None:
    """Telegram must just have confirmed the admin's rights in the plan's groups."""
    db, depth, (group, *others) = core.db, planned.depth, planned.chosen
    if group.depth == depth and set(others) == set(groups.linked(db, group)):
        return
    # Never used again, so that an old Undo cannot put a group among strangers.
    number = secrets.randbits(47)
    linkage = Linkage(number, number if depth == "full" else None, admin.id, planned.log_chat)
    for each in planned.chosen:
        if each.linked_by != admin.id or (linkage.family and not each.family):
            _tell_other_admins(core, each, depth, admin)
        _set(core, each, linkage)
    alone = _drop_if_alone(core, planned.parting)
    steps = [
        {
            "chat": each.chat,
            "before": [getattr(each, name) for name in Linkage._fields],
            "after": None if each in alone else number,
        }
        for each in (*planned.chosen, *alone)
    ]
    with history.one_action(db):
        history.add(db, group.chat, admin, core.now(), "link", {"steps": steps}, depth)
        for each in others:
            history.add(db, each.chat, admin, core.now(), "link", {"steps": []}, depth)
        for each in alone:
            history.add(db, each.chat, admin, core.now(), "unlink", {})
    if linkage.family:
        bans.catch_up(core, planned.chosen)
    log.info("Admin %d linked %d groups: %s", admin.id, len(planned.chosen), depth)


def _set(core: Core, group: Group, linkage: Linkage) -> None:
    own_log = group.own_log_chat if group.family else group.log_chat
    if linkage.family:
        groups.update(core.db, group.chat, **linkage._asdict(), own_log_chat=own_log)
    else:
        unshared = linkage._replace(log_chat=own_log)
        groups.update(core.db, group.chat, **unshared._asdict(), own_log_chat=None)
    core.engine.link(group.chat, linkage.link)


def _drop_if_alone(core: Core, among: Collection[Group]) -> list[Group]:
    """One group is no link. Returns them as they were."""
    now = (groups.current(core.db, each.chat) for each in among)
    alone = [each for each in now if each.link and not groups.linked(core.db, each)]
    for each in alone:
        _set(core, each, Linkage())
    return alone


def _tell_other_admins(core: Core, group: Group, depth: Depth, admin: Admin) -> None:
    """In the group itself, if the bot may not write to each of them."""
    db = core.db
    others = [
        each.id for each in groups.admins(db, group.chat) if not each.is_bot and each.id != admin.id
    ]
    readers = [each for each in others if recipients.is_reader(db, each)]

    def notice(name: Text | str) -> Json:
        text = fill(link_words.TOLD[depth], admin=name, group=quoted(group.title))
        return text.params() | markup([[button(link_words.UNLINK(), "unlink", group.chat)]])

    for reader in readers:
        core.tell(reader, lambda: notice(quoted(admin.name)))
    if readers != others:  # With no name, since the admin may be anonymous there.
        quiet = {"disable_notification": True}
        core.tell(group.chat, lambda: notice(link_words.AN_ADMIN()) | quiet, seconds=DAY)


def unlink(core: Core, group: Group, admin: Admin) -> None:
    require_right(admin, to_ban=not admin.can_delete)
    if author := group.linked_by:
        history.add(core.db, group.chat, admin, core.now(), "unlink", {})
        _drop(core, group)
        if admin.id != author and recipients.is_reader(core.db, author):
            title, quiet = quoted(group.title), {"disable_notification": True}
            core.tell(author, lambda: fill(link_words.UNLINKED, group=title).params() | quiet)


def _drop(core: Core, group: Group) -> None:
    _set(core, group, Linkage())
    _drop_if_alone(core, groups.linked(core.db, group))


def copy_settings(core: Core, group: Group, admin: Admin) -> int:
    """All but the language, to the linked groups where the admin may ban. Returns their number."""
    db = core.db
    require_right(admin, to_ban=True)
    linked = groups.linked(db, group)
    allowed = [each for each in linked if groups.may_ban(db, each.chat, admin.id)]
    changes = [
        (each, name)
        for each in allowed
        for name in SETTINGS
        if name != "language" and getattr(each, name) != getattr(group, name)
    ]
    if changes:
        with history.one_action(db):
            history.add(db, group.chat, admin, core.now(), "copy", {})
            for each, name in changes:
                choices.change(core, each, name, getattr(group, name), admin)
                if name == "requests" and not each.may_invite:  # Nobody is reading its settings.
                    membership.renew_warning(core, groups.current(db, each.chat))
    for each in allowed if group.has_chosen_adverts else ():
        groups.update(db, each.chat, has_chosen_adverts=True)
    return len(allowed)


def end_if_unbacked(core: Core, chat: int) -> None:
    group = groups.current(core.db, chat)
    author = groups.admin(core.db, group.chat, group.linked_by or 0)
    has_right = author and (author.can_restrict if group.family else author.can_delete)
    if group.link and not (group.present and has_right):
        history.add(core.db, group.chat, Admin(0, ""), core.now(), "unlink", {}, "lapsed")
        _drop(core, group)


def _undo_link(undo: Undo) -> Undone:
    """A group that has been taken out or linked anew since stays as it is."""
    core, steps, concerned, moved_on = undo.core, undo.entry.change["steps"], [], 0
    for step in steps:
        group = groups.current(core.db, step["chat"])
        if group.link == step["after"]:
            concerned += [group, *groups.linked(core.db, group)[:1]]
            _set(core, group, Linkage(*step["before"]))
        moved_on += group.link not in (step["after"], None)
    for each in concerned:
        end_if_unbacked(core, each.chat)
    _drop_if_alone(core, concerned)
    for step in steps:
        bans.take_back(core, groups.current(core.db, step["chat"]).chat, undo.entry.time)
    return Undone(skipped=bool(moved_on and not concerned))


def _partner(core: Core, entry: Entry) -> Text:
    return descriptions.title(groups.current(core.db, entry.change["other"]))


ROWS = (
    OnAdminsChanged(end_if_unbacked),
    HistoryKind("link", _undo_link, is_about_bans=True),
    HistoryKind("unlink", reverse=None),
    HistoryKind("copy", lambda _: None),
    HistoryKind("sharing", reverse=None, subject=_partner),
)
