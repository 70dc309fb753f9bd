"""What a group has taught the model, and trying it out."""

import asyncio
import sys

from starlette.responses import RedirectResponse, Response

from chatsieve.incidents import descriptions, lessons
from chatsieve.store import groups
from chatsieve.web.dashboard import history_page, uploads
from chatsieve.web.dashboard.rendering import HEADERS
from chatsieve.web.dashboard.visit import Visit, as_number
from chatsieve.wording import card_words, page_words
from chatsieve_model import files

PAGE = 25
VIEWS = ("all", "spam", "ham", "wrong")


async def labels_page(visit: Visit) -> Response:
    core, engine = visit.core, visit.core.engine
    view, sought = visit.text("view") if visit.text("view") in VIEWS else "all", visit.text("q")
    older = None
    if view == "wrong":
        terms = visit.group.terms(core.budget)
        found = await visit.site.in_turn(
            visit.group.chat, lambda own: own.engine.suspects(visit.chat, terms)
        )
    else:
        for _ in engine.indexing() if sought else ():
            await asyncio.sleep(0.001)
        before = visit.number("before", sys.maxsize)
        found = engine.search(visit.chat, sought, files.label_in(view), before, PAGE + 1)
        older = len(found) > PAGE and found[PAGE - 1].id
    taught = engine.taught()
    return visit.page(
        "labels",
        taught=taught.get(visit.chat, {}),
        linked={each: taught[each.chat] for each in groups.linked(core.db, visit.group)},
        own={each.chat for each in visit.known_groups()},
        view=view,
        sought=sought,
        found=found[:PAGE],
        older=older,
        uploads=engine.uploads(visit.chat),
        most_bytes=uploads.UPLOAD_BYTES,
        undo=history_page.undo_offer(visit),
    )


async def to_labels(_: Visit) -> Response:
    """For the addresses of its forms, which have no page of their own."""
    return RedirectResponse("labels?files=open", 303, HEADERS)


async def act(visit: Visit) -> Response:
    if "undo" in visit.form:
        return visit.done(history_page.take_back(visit))
    choice, _, number = visit.text("change").partition(":")
    label = files.label_in(choice)
    with visit.db.writing():
        freed = lessons.relabel(visit.core, visit.chat, as_number(number), label, visit.admin)
    visit.site.recalibrate()
    said = card_words.ANSWERS[label] if label else page_words.UNLEARNT
    return visit.done(f"{said()} {descriptions.freed(freed)}".strip())
