"""Who changed what and when, and the Undo button, which names what it would reverse."""

import heapq
import sys
from collections.abc import Collection
from typing import NamedTuple

from starlette.responses import Response

from chatsieve.core import Refusal
from chatsieve.incidents import undoing
from chatsieve.store import history, tables
from chatsieve.store.groups import Group
from chatsieve.telegram.text import Text
from chatsieve.web.dashboard.visit import Visit, as_number
from chatsieve.wording import history_words
from chatsieve.wording.refusals import Refused

PAGE = 50
KEPT_DAYS = tables.INCIDENT_DAYS


class Offer(NamedTuple):
    stamps: str
    action: str


def latest_actions(visit: Visit) -> dict[int, history.Entry]:
    """The admin's last action in each group of the page, by its stamp, the newest first."""
    found = filter(None, (history.last(visit.db, visit.user, chat) for chat in visit.groups))
    newest = sorted(found, key=lambda each: -each.id)
    return {
        history.stamp(each): each for each in newest if undoing.kind_of(visit.core, each).reverse
    }


def undo_offer(visit: Visit, stamps: Collection[int] = ()) -> Offer | None:
    """The newest action, or those `stamps`: one tap may have decided in several groups."""
    entries = latest_actions(visit)
    chosen = [each for each in entries if each in stamps] or list(entries)[:1]
    action = Text.join("; ", (undoing.action(visit.core, entries[each]) for each in chosen))
    return Offer(",".join(map(str, chosen)), action.text) if chosen else None


def take_back(visit: Visit) -> str:
    with visit.db.writing():
        if not (entries := latest_actions(visit)):
            raise Refusal(Refused.NOTHING_TO_UNDO)
        given = visit.text("undo")
        stamps = dict.fromkeys(map(as_number, given.split(",")) if given else list(entries)[:1])
        if not stamps.keys() <= entries.keys():  # A stale page
            raise Refusal(Refused.UNDONE_ALREADY)
        chosen = (entries[each] for each in stamps)
        said = [undoing.undo(visit.core, each, visit.admin_of(each.chat)) for each in chosen]
    visit.site.recalibrate()
    return Text.join(" ", said).text


class Row(NamedTuple):
    entry: history.Entry
    group: Group
    who: str
    what: str


async def page(visit: Visit) -> Response:
    core, before = visit.core, visit.number("before", sys.maxsize)
    pages = (history.page(core.db, chat, before, PAGE + 1) for chat in visit.groups)
    found = list(heapq.merge(*pages, key=lambda entry: -entry.id))
    return visit.page(
        "history",
        rows=[
            Row(
                each,
                visit.groups[each.chat],
                each.name or history_words.THE_BOT(),
                undoing.story(core, each).text,
            )
            for each in found[:PAGE]
        ],
        older=len(found) > PAGE and found[PAGE - 1].id,
        kept_days=KEPT_DAYS,
        undo=undo_offer(visit),
    )


async def act(visit: Visit) -> Response:
    return visit.done(take_back(visit))
