"""Reactions are an advert when the profile behind them is one."""

from chatsieve.botapi.post import Post, Sender
from chatsieve.core import Core
from chatsieve.judging import profiles, standing
from chatsieve.moderation import inquiries, outcomes, recording, steps
from chatsieve.moderation.screening import KnowsStaff
from chatsieve.store import groups, incidents
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Outcome


def screen(core: Core, group: Group, person: Sender, knows_staff: KnowsStaff) -> None:
    db, now = core.db, core.now()
    who = standing.with_evidence(db, group, person, standing.of(db, group, person, now), now)
    if not (who.newcomer or who.may_be_outsider):
        return
    advert = profiles.advert_in(core, group, person)
    if not (advert and who.newcomer):
        inquiries.about_person(core, group, person, who, in_doubt=bool(advert), reacted=True)
        return
    removes = knows_staff(person) and bool(group.enforce)
    if groups.is_staff(db, group, person.id):
        return
    if incident := incidents.latest_for(db, group.chat, person.id, "reaction"):
        if incident.outcome.remove:  # One card is enough.
            incident.parts[0].state = "standing"
            steps.start(core, incident)
        if incident.outcome.remove or incident.outcome.ruled_by is not None or not removes:
            return
    stand_in = Post.stand_in(group.chat, now, person, "reaction")
    incident = incident or outcomes.begin(core, [stand_in], "reaction")
    incident.action = "delete" if removes else "watch"
    recording.describe(incident, advert)
    outcomes.move_to(core, incident, Outcome(remove=removes))
    core.events[incident.action] += 1
