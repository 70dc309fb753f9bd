"""What a group has taught the model."""

import sys
from collections import Counter
from itertools import islice

from starlette.responses import RedirectResponse, Response

from chatsieve.incidents import descriptions, lessons
from chatsieve.store import groups
from chatsieve.web.dashboard import history_page, uploads
from chatsieve.web.dashboard.rendering import HEADERS
from chatsieve.web.dashboard.visit import Visit, as_number
from chatsieve.web.memory import Place
from chatsieve.wording import card_words, page_words
from chatsieve_model import files
from chatsieve_model.records import Label

PAGE = 25
VIEWS = ("all", "spam", "ham", "wrong")


async def _find(visit: Visit, view: str, before: int) -> tuple[list[int], dict[str, int]]:
    """The ids of a page and one more and, for a search, how many each view has."""
    core, chat, typed, label = visit.core, visit.chat, visit.text("q"), files.label_in(view)
    if view == "wrong":
        terms = visit.group.terms(core.budget)
        odd = await visit.site.in_turn(chat or 0, lambda own: own.engine.suspects(chat, terms))
        return [each.id for each in odd[:PAGE]], {}
    if not typed.strip():
        return [each.id for each in core.engine.latest(chat, label, before, PAGE + 1)], {}
    found = await visit.site.in_turn(chat or 0, lambda own: own.engine.search(chat, typed))
    ids = (at for at, each in found.items() if at < before and label in (None, each))
    tally = Counter(found.values())
    counts = {"all": len(found), "spam": tally["spam"], "ham": tally["ham"]}
    return list(islice(ids, PAGE + 1)), counts


async def labels_page(visit: Visit) -> Response:
    core, engine, place = visit.core, visit.core.engine, visit.note.place
    view = visit.text("view") if visit.text("view") in VIEWS else "all"
    if place.cards:  # After a change the same cards stay, so only what follows is in question.
        shown = list(place.cards)
        following, counts = await _find(visit, view, min(shown))
    else:
        found, counts = await _find(visit, view, visit.number("before", sys.maxsize))
        shown, following = found[:PAGE], found[PAGE:]
    taught = engine.taught()
    return await visit.page(
        "labels",
        taught=taught.get(visit.chat, {"spam": 0, "ham": 0}),
        linked={each: taught[each.chat] for each in groups.linked(core.db, visit.group)},
        own={each.chat for each in visit.known_groups()},
        view=view,
        typed=visit.text("q"),
        counts=counts,
        cards=[(number, engine.lesson(visit.chat, number)) for number in shown],
        place=place if place.card in shown else None,
        older=view != "wrong" and following and min(shown),
        uploads=engine.uploads(visit.chat),
        most_bytes=uploads.UPLOAD_BYTES,
        undo=history_page.undo_offer(visit),
    )


async def to_labels(_: Visit) -> Response:
    """For the addresses of its forms, which have no page of their own."""
    return RedirectResponse("labels?files=open", 303, HEADERS)


async def act(visit: Visit) -> Response:
    choice, _, number = visit.text("change").partition(":")
    card = as_number(number) if number else visit.number("card")
    shown = tuple(map(as_number, visit.text("shown").split()[:PAGE]))
    visit.place = Place(shown, card=card)
    if is_undo := "undo" in visit.form:
        said, successor = history_page.take_back(visit), visit.number("replaced")
    else:
        said, successor = _relabel(visit, card, files.label_in(choice))
    cards = tuple(successor if each == card else each for each in shown)
    visit.place = Place(cards, card=successor, undo=not is_undo, replaced=card)
    return visit.done(said)


def _relabel(visit: Visit, number: int, label: Label | None) -> tuple[str, int]:
    """Also returns the id of the label that takes its place, if one does."""
    engine, chat = visit.core.engine, visit.chat
    with visit.db.writing():
        old = engine.lesson(chat, number)
        freed = lessons.relabel(visit.core, chat, number, label, visit.admin)
        rows = engine.rows_on(chat, old.example.message) if old else []
        successor = next((row.id for row in rows if row.id and engine.lesson(chat, row.id)), number)
    visit.site.recalibrate()
    said = card_words.ANSWERS[label] if label else page_words.UNLEARNT
    return f"{said()} {descriptions.freed(freed)}".strip(), successor
