"""An incident as Review shows it."""

from collections.abc import Iterable
from typing import NamedTuple

from chatsieve.admin import cards, telling
from chatsieve.botapi.pictures import pictures_in
from chatsieve.botapi.text import Text
from chatsieve.store import incidents
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Incident
from chatsieve.web.dashboard.visit import Visit
from chatsieve_model import Clue

CLUES = 5


class Card(NamedTuple):
    incident: Incident
    group: Group
    version: str
    badge: str
    text: str
    pictures: int
    link: str
    score: str
    clues: list[Clue]
    reasons: str
    status: str
    rulings: list[str]


def of(visit: Visit, numbers: Iterable[int]) -> list[Card]:
    """Without any that have expired, or are another group's."""
    found = (incidents.get(visit.db, number) for number in numbers)
    return [_card(visit, each) for each in found if each and each.chat in visit.groups]


def _card(visit: Visit, incident: Incident) -> Card:
    core, group = visit.core, visit.groups[incident.chat]
    reasons = [*cards.evidence(incident), cards.reason(incident.reason, incident.quote)]
    return Card(
        incident,
        group,
        version(incident),
        _badge(incident),
        text=cards.excerpt(incident),
        pictures=len(pictures_in(incident.posts)) if visit.site.api else 0,
        link=cards.link_to(incident),
        score=telling.score(core, group, incident.score),
        clues=telling.clues(incident.clues)[:CLUES],
        reasons=Text.join(" ", reasons).text,
        status=Text.join(" ", cards.status(core, incident)).text,
        rulings=cards.open_rulings(incident),
    )


def version(incident: Incident) -> str:
    """Changes when an admin decides it."""
    return f"{incident.outcome.ruled_by}:{incident.outcome.label}"


def _badge(incident: Incident) -> str:
    """Only what an admin called spam was missed. The rest went because of something else."""
    outcome, headline = incident.outcome, cards.headline(incident)
    if headline != "leave":
        return headline
    if outcome.label == "spam":
        return "missed"
    if not outcome.remove:
        return "seen"
    if outcome.ruled_by is not None:
        return "removed"
    return "copy" if incident.copy_of else "swept"
