"""Going through flags and deletions, in one group or in all of an admin's."""

import calendar
import math
import time
from collections.abc import Iterator
from urllib.parse import urlencode

from starlette.responses import RedirectResponse, Response

from chatsieve.admin import raid_card
from chatsieve.store import incidents, raid_log, review, tasks
from chatsieve.store.groups import Group
from chatsieve.store.messages import DAY
from chatsieve.store.raid_log import Raid
from chatsieve.store.review import Selection
from chatsieve.store.sought import Sought
from chatsieve.web.dashboard import review_cards, undo_button
from chatsieve.web.dashboard.rendering import HEADERS, PageError
from chatsieve.web.dashboard.visit import Visit
from chatsieve.wording import page_words

PAGE = 25
OVERDUE_SECONDS = 10
RAID_SHOWN_SECONDS = 12 * 3600  # Long enough for whoever slept through it
FILTERS = ("view", "q", "from", "to", "order", "undecided")


async def page(visit: Visit) -> Response:
    selection, place, after = _selection(visit), visit.note.place, visit.number("after")
    filters = {name: visit.text(name) for name in FILTERS if visit.text(name)}
    # After a decision the same cards stay, so only what follows them is in question.
    limit, last = (1, place.cards[-1]) if place.cards else (PAGE + 1, after)
    found = await visit.site.reading(lambda db: review.page(db, selection, limit, last))
    if after and not (found or place.cards):  # Earlier pages may not be cleared yet.
        visit.said = visit.note
        return RedirectResponse(f"review?{urlencode(filters)}", 303, HEADERS)
    shown = place.cards or found[:PAGE]
    cards = review_cards.of(visit, shown)
    due = (tasks.next_due(visit.db, lane, at) for at in visit.groups for lane in ("delete", "act"))
    return visit.page(
        "review",
        selection=selection,
        filters=filters,
        cards=cards,
        place=place if any(card.incident.id == place.card for card in cards) else None,
        waiting=review.count_waiting(visit.db, *visit.groups),
        is_first=not after,
        more=len(found) == limit and shown[-1],
        raids=list(_raids(visit)),
        undo=undo_button.offer(visit, place.undo),
        stalled=min(due, default=math.inf) < visit.core.now() - OVERDUE_SECONDS,
    )


def _selection(visit: Visit) -> Selection:
    view, order = visit.text("view"), visit.text("order")
    return Selection(
        tuple(visit.groups),
        view if view in incidents.VIEWS else "waiting",
        order if order in review.ORDERS else "newest",
        bool(visit.text("undecided")),
        _midnight(visit.text("from"), 0),
        _midnight(visit.text("to"), math.inf) + DAY,
        Sought.of(visit.text("q")),
    )


def _midnight(date: str, default: float) -> float:
    try:
        return calendar.timegm(time.strptime(date, "%Y-%m-%d")) if date else default
    except ValueError:
        raise PageError(400, page_words.NOT_A_DATE()) from None


def _raids(visit: Visit) -> Iterator[tuple[Group, Raid, list[str]]]:
    for group in visit.groups.values():
        raid = raid_log.latest(visit.db, group.chat)
        if raid and visit.core.now() - raid.until < RAID_SHOWN_SECONDS:
            yield group, raid, raid_card.open_choices(visit.core, raid)
