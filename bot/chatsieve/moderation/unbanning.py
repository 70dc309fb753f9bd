"""Letting someone back in, and leaving what was learnt from them as it is."""

from chatsieve.botapi.post import Json, Sender
from chatsieve.core import Core
from chatsieve.moderation import outcomes
from chatsieve.moderation.rulings import require_right
from chatsieve.store import groups, history, incidents
from chatsieve.store.groups import Admin, Group
from chatsieve.store.history import Step


def unban(core: Core, group: Group, person: Sender, admin: Admin, answer_in: Json) -> None:
    """Lifts the bot's bans and mutes in all the linked groups, and anyone's where the admin may.

    Telegram's answer goes to the `chat` of `answer_in`, with its `params`.
    """
    require_right(admin, to_ban=True)
    db, done = core.db, []
    chats = (each.chat for each in (group, *groups.linked(db, group)))
    found = [each for chat in chats for each in incidents.with_sanctions(db, chat, person.id)]
    # Mirrors come last, since most will have followed their originals by then.
    for number in (each.id for each in sorted(found, key=lambda each: each.reason == "linked")):
        incident = incidents.get(db, number)
        if incident and (old := incident.outcome).sanction != "none":
            lifted = old._replace(sanction="none", until=0, ruled_by=admin.id, ruler=admin.name)
            done.append(Step.of(incident, lifted))
            outcomes.move_to(core, incident, lifted)
    change = {"steps": [step.stored() for step in done], "person": person._asdict()}
    history.add(db, group.chat, admin, core.now(), "unban", change)
    core.queue("unban", group.chat, person=person._asdict(), answer_in=answer_in)
    for each in (each for each in groups.linked(db, group) if not each.is_basic):
        there = groups.admin(db, each.chat, admin.id)
        linked = {"may_lift": bool(there and there.can_restrict)}
        core.queue("unban", each.chat, person=person._asdict(), answer_in=answer_in, linked=linked)
