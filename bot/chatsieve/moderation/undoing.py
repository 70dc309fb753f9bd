"""Reversing an entry of an admin's history."""

import logging
from typing import NamedTuple

from chatsieve.core import Core, Refusal
from chatsieve.moderation import choices, copies, lessons, links, raid_rulings, steps
from chatsieve.moderation.rulings import require_right
from chatsieve.store import arrivals, groups, history, incidents, members, rules
from chatsieve.store.groups import Admin
from chatsieve.store.history import Step
from chatsieve.store.incidents import Incident

log = logging.getLogger(__name__)


class Undone(NamedTuple):
    restored: list[Incident]  # Each with the outcome that it has again
    skipped: int = 0  # Decided again since
    freed: int = 0  # Messages that had been removed as copies


def undo(core: Core, entry: history.Entry, admin: Admin) -> Undone:
    """The entry is done with even if it can no longer be undone, or it would block older ones."""
    require_right(admin, to_ban=not admin.can_delete and entry.kind in ("ruling", "unban", "link"))
    db, group = core.db, groups.current(core.db, entry.chat)
    history.mark_undone(db, entry, core.now())
    reached = {group.chat, *(each.chat for each in groups.linked(db, group))}
    # A group that has been unlinked since is reached only by the admin's own right there.
    for own in groups.administered_by(db, admin.id):
        if (there := groups.admin(db, own.chat, admin.id)) and there.can_restrict:
            reached.add(own.chat)
    if not entry.chat:  # A shared label, which the operator gave for every group
        reached |= {each.chat for each in groups.everywhere(db)}
    along = [
        incident
        for each in history.along_with(db, entry)
        if each.chat in reached
        for incident in _reverse(core, each, admin, reached).restored
    ]
    undone = _reverse(core, entry, admin, reached)
    return undone._replace(restored=undone.restored + along)


def _reverse(core: Core, entry: history.Entry, admin: Admin, reached: set[int]) -> Undone:
    db, chat, change = core.db, entry.chat, entry.change
    if entry.kind in ("ruling", "unban"):
        return _take_back(core, list(map(Step.load, change["steps"])), admin, reached)
    if entry.kind == "label":
        try:
            return Undone([], freed=lessons.restore(core, chat or None, change, admin))
        except Refusal:
            return Undone([], skipped=1)
    if entry.kind == "trust":
        members.save(db, members.get(db, chat, change["id"])._replace(**change))
    elif entry.kind == "rule":
        for rule in ({"chat": chat} | each for each in reversed(change["steps"])):
            if (there := groups.current(db, rule["chat"]).chat) in reached:
                rules.put(db, there, rule["key"], rule["text"], rule["kind"])
    elif entry.kind == "raid":
        raid_rulings.resume(core, change["raid"])
    elif entry.kind == "setting":
        groups.update(db, chat, **change)
    elif entry.kind == "link":
        if change["is_new"] and (group := groups.current(db, chat)).linked_by == admin.id:
            links.drop(core, group)
    elif entry.kind == "sharing":
        core.engine.share(chat, groups.ensure(db, change["other"]).chat, change["author"])
        choices.end_unbacked_sharing(core, chat)
    return Undone([])


def _take_back(core: Core, done: list[Step], admin: Admin, reached: set[int]) -> Undone:
    restored, freed = [], 0
    for number, before, after, appealed in reversed(done):
        incident = incidents.get(core.db, number)
        if not incident or (incident.outcome.label, incident.outcome.ruled_by) != (
            after.label,
            after.ruled_by,
        ):
            continue
        if before.remove and groups.current(core.db, incident.chat).chat not in reached:
            continue
        if before.sanction != "none" and not admin.can_restrict:
            before = before._replace(sanction="none", until=0)
        if (incident.action, after.label, before.remove) == ("hold", "ham", True):
            arrivals.note(core.db, incident.chat, incident.sender.id, core.now(), "passed", False)
        freed += copies.move_and_free(core, incident, before, admin)[1]
        if appealed:
            incident.appeal = "open"
            steps.queue_remaining(core, incident)
        restored.append(incident)
        log.info("Incident %d: admin %d undid a ruling", incident.id, admin.id)
    return Undone(restored[::-1], len(done) - len(restored), freed)
