"""A basic group that becomes a supergroup gets a new id, and keeps everything."""

import logging

from chatsieve.core import Core
from chatsieve.moderation import choices
from chatsieve.store import groups, history, incidents, messages, tables, tasks

log = logging.getLogger(__name__)


def carry_over(core: Core, old: int, new: int) -> None:
    """Telegram announces it twice, in either order, and a failed call may tell of it first."""
    db = core.db
    if old == new:
        return
    if (group := groups.ensure(db, old)).chat == old:
        groups.ensure(db, new, group.title)
        settings = (*choices.SETTINGS, "log_chat", "since", "offer_due", "leeway", "sampled")
        if not history.has_settings(db, new):
            groups.update(db, new, **{name: getattr(group, name) for name in settings})
        groups.update(db, new, linked_by=group.linked_by, own_log_chat=group.own_log_chat)
        groups.update(db, old, moved_to=new, log_chat=None, linked_by=None)
        groups.redirect_logs(db, old, new)
        if not groups.admins(db, new):  # Or the supergroup has told us newer facts.
            groups.set_admins(db, new, groups.admins(db, old))
            groups.update(db, new, lacking=group.lacking, may_invite=group.may_invite)
        core.engine.move(old, new)
        log.info("Group %d became the supergroup %d", old, new)
    messages.disown_ids(db, old, new)
    for incident in incidents.in_group(db, old):
        incident.reposts = []
        for part in incident.parts:
            part.post = part.post._replace(chat=new, id=-part.post.id)
        incidents.save(db, incident)
    tasks.drop_stale(db, old)
    tables.move_group(db, old, new)
