"""Erasing and unlearning all that is stored about a person or a group."""

import time
from pathlib import Path
from typing import NamedTuple

from chatsieve.botapi.post import NOBODY
from chatsieve.core import Core
from chatsieve.moderation import links
from chatsieve.store import copies_on_disk, groups, incidents, tables
from chatsieve_model import InputError


class Erased(NamedTuple):
    labels: int
    messages: int
    incidents: int
    copies: list[Path]  # Of the database, beside it, from which nothing was erased


def forget_user(core: Core, user: int, *, vacuum: bool = False) -> Erased:
    """Their labels on others' messages stay, unsigned: those are the group's."""
    db = core.db
    if groups.find(db, user):
        raise InputError(f"{user} is a group: use --chat")
    for group in core.engine.taught_by(user):  # Outdated counts would keep pieces of their text.
        for seconds in core.engine.rebuilding(group):
            time.sleep(seconds)
    # Searching takes long, and a running bot must not wait for it.
    given, chats = core.engine.given_by(user), tables.chats_with_person(db, user)
    decided = [each.id for each in incidents.reported_or_ruled_by(db, user)]
    with db.writing():
        labels, rows = core.engine.forget_person(user, given), tables.erase_person(db, user, chats)
        groups.drop_destination(db, user)
        for incident in filter(None, (incidents.get(db, number) for number in decided)):
            if incident.reporter and incident.reporter.id == user:
                incident.reporter = NOBODY
            if incident.outcome.ruled_by == user:
                incident.outcome = incident.outcome._replace(ruled_by=0, ruler="…")
            incidents.save(db, incident)
    return _finish(core, [user], labels, rows, vacuum=vacuum)


def forget_chat(core: Core, chat: int, *, vacuum: bool = False) -> Erased:
    with core.db.writing():
        chat = (group := groups.current(core.db, chat)).chat
        ids = [chat, *tables.former_ids(core.db, chat)]
        if group.linked_by:
            links.drop(core, group)
        labels, rows = core.engine.forget_group(chat), tables.erase_group(core.db, chat)
        groups.drop_destination(core.db, chat)
    return _finish(core, ids, labels, rows, vacuum=vacuum)


def _finish(
    core: Core, ids: list[int], labels: int, rows: dict[str, int], *, vacuum: bool
) -> Erased:
    core.engine.calibrate()
    core.engine.drop_leftovers()
    core.db.scrub(vacuum=vacuum or not core.db.is_large)
    copies = copies_on_disk.holding(core.db.path, ids) if core.db.path else []
    return Erased(labels, rows["messages"], rows["incidents"], copies)
