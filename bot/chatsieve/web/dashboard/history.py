"""Who changed what and when, in one group or in all of an admin's."""

import heapq
import sys
from typing import NamedTuple

from starlette.responses import Response

from chatsieve.admin import chronicle
from chatsieve.botapi.text import fill, quoted
from chatsieve.core import Core
from chatsieve.store import history, tables
from chatsieve.store.groups import Group
from chatsieve.web.dashboard import undo_button
from chatsieve.web.dashboard.visit import Visit
from chatsieve.wording import history_words

PAGE = 50
KEPT_DAYS = next(table.days for table in tables.TABLES if table.name == "history")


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
            Row(each, visit.groups[each.chat], chronicle.who(core, each), _what(core, each))
            for each in found[:PAGE]
        ],
        older=len(found) > PAGE and found[PAGE - 1].id,
        kept_days=KEPT_DAYS,
        undo=undo_button.offer(visit),
    )


def _what(core: Core, entry: history.Entry) -> str:
    if entry.kind == "label":
        text = quoted(entry.change["message"]["text"] or "…")
        return fill(history_words.LABELS[entry.change["after"]], what=text).text
    return chronicle.what(core, entry).text


async def act(visit: Visit) -> Response:
    return visit.done(undo_button.take_back(visit))
