"""Erasing and unlearning all that is stored about a person or a group."""

from typing import NamedTuple

from chatsieve.botapi.post import NOBODY
from chatsieve.core import Core
from chatsieve.moderation import links
from chatsieve.store import groups, incidents, tables
from chatsieve_model import InputError


class Erased(NamedTuple):
    labels: int
    messages: int
    incidents: int


def forget_user(core: Core, user: int) -> Erased:
    """Their labels on others' messages stay, unsigned: those are the group's."""
    db = core.db
    if groups.find(db, user):
        raise InputError(f"{user} is a group: use --chat")
    with db.writing():
        labels, rows = core.engine.forget_person(user), tables.erase_person(db, user)
        groups.drop_destination(db, user)
        for incident in incidents.reported_or_ruled_by(db, user):
            if incident.reporter and incident.reporter.id == user:
                incident.reporter = NOBODY
            if incident.outcome.ruled_by == user:
                incident.outcome = incident.outcome._replace(ruled_by=0, ruler="…")
            incidents.save(db, incident)
    return _finish(core, labels, rows)


def forget_chat(core: Core, chat: int) -> Erased:
    with core.db.writing():
        chat = (group := groups.current(core.db, chat)).chat
        if group.linked_by:
            links.drop(core, group)
        labels, rows = core.engine.forget_group(chat), tables.erase_group(core.db, chat)
        groups.drop_destination(core.db, chat)
    return _finish(core, labels, rows)


def _finish(core: Core, labels: int, rows: dict[str, int]) -> Erased:
    core.engine.calibrate()
    core.engine.drop_leftovers()
    core.db.scrub()
    return Erased(labels, rows["messages"], rows["incidents"])
