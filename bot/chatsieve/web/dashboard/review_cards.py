"""An incident as Review and a person's page show it, and its pictures."""

import asyncio
import re
from collections.abc import Container, Iterable

from starlette.responses import Response

from chatsieve.admin import cards, reasons
from chatsieve.incidents import descriptions
from chatsieve.store import groups, incidents
from chatsieve.store.incident_records import Incident
from chatsieve.telegram.api import ApiBusy, ApiRejected
from chatsieve.telegram.media import LARGEST_FILE, pictures_in
from chatsieve.telegram.text import Text
from chatsieve.web.dashboard.rendering import HEADERS, PageError
from chatsieve.web.dashboard.visit import Visit
from chatsieve.wording import page_words

CLUES = 5
RETRIES = 5

# By how the file starts, whatever its sender called it. None of these can hold a script.
_TYPES = {
    "image/jpeg": rb"\xff\xd8\xff",
    "image/png": rb"\x89PNG\r\n",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
    "image/bmp": rb"BM",
}
# Review is loaded again after each decision, and its pictures need not be.
_HEADERS = HEADERS | {
    "Cache-Control": "private, max-age=300",
    "Vary": "Cookie",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Card:
    """All that needs the database is read here, since the template may not."""

    def __init__(self, visit: Visit, incident: Incident) -> None:
        core = visit.core
        self.incident = incident
        self.group = groups.current(core.db, incident.chat)
        self.version = version(incident)
        self.headline = cards.headline(incident)
        self.badge = _badge(incident) if self.headline == "leave" else self.headline
        self.text = descriptions.excerpt(incident)
        self.retries = _retries(visit, incident)
        self.pictures = len(pictures_in(incident.contents)) if visit.site.api else 0
        self.link = cards.link_to(incident)
        self.score = reasons.score_line(core, self.group, incident.score)
        self.clues = reasons.worth_showing(incident.clues)[:CLUES]
        self.reasons = Text.join(" ", reasons.of_incident(incident)).text
        self.status = Text.join(" ", cards.status(core, incident)).text
        self.rulings = cards.open_rulings(incident)
        self.titles = cards.button_titles(incident)
        self.reporter_line = cards.reporter_line(incident)


async def of(visit: Visit, numbers: Iterable[int], chats: Container[int]) -> list[Card]:
    """Without any that have expired, or are another group's. The bot goes on between two."""
    made = []
    for number in numbers:
        if (incident := incidents.get(visit.db, number)) and incident.chat in chats:
            made.append(Card(visit, incident))
        await asyncio.sleep(0)
    return made


def _retries(visit: Visit, incident: Incident) -> list[str]:
    """Their latest other wordings, which a search may have found."""
    latest = f"parent = ? AND relation = 'retry' ORDER BY id DESC LIMIT {RETRIES}"
    texts = map(descriptions.excerpt, reversed(incidents.select(visit.db, latest, incident.id)))
    return [each for each in dict.fromkeys(texts) if each != descriptions.excerpt(incident)]


def version(incident: Incident) -> str:
    """Changes when an admin decides it."""
    return f"{incident.outcome.ruled_by}:{incident.outcome.label}"


def _badge(incident: Incident) -> str:
    """Only what an admin called spam was missed. The rest went because of something else."""
    outcome = incident.outcome
    if outcome.label == "spam":
        return "missed"
    if not outcome.remove:
        return "seen"
    if outcome.ruled_by is not None:
        return "removed"
    return "copy" if incident.copy_of else "swept"


async def picture(visit: Visit) -> Response:
    incident, at = incidents.get(visit.db, visit.number("incident")), visit.number("at")
    found = pictures_in(incident.contents) if incident and incident.chat == visit.chat else []
    if not (visit.site.api and 0 <= at < len(found)):
        raise PageError(404, page_words.NO_PICTURE())
    try:
        async with visit.memory.downloads:
            data = await visit.site.api.download(found[at].file_id, LARGEST_FILE)
    except ApiRejected:
        raise PageError(404, page_words.NO_PICTURE()) from None
    except ApiBusy:
        raise PageError(503, page_words.PICTURE_DELAYED()) from None
    kind = next((kind for kind, start in _TYPES.items() if re.match(start, data)), None)
    if not kind or len(data) > LARGEST_FILE:
        raise PageError(404, page_words.NO_PICTURE())
    return Response(data, 200, _HEADERS, kind)
