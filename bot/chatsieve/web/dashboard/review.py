"""Going through flags and deletions, and deciding them, in one group or in all."""

import calendar
import math
import time
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import urlencode

from starlette.responses import RedirectResponse, Response

from chatsieve.admin import cards
from chatsieve.core import Refusal
from chatsieve.features import raids
from chatsieve.features.raids import Raid
from chatsieve.incidents import accounting, descriptions, rulings
from chatsieve.incidents.rulings import Ruling
from chatsieve.store import history, incidents, search, tasks
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import Incident
from chatsieve.store.messages import DAY
from chatsieve.store.search import SearchWords, Selection
from chatsieve.telegram.text import Text
from chatsieve.web.dashboard import history_page, review_cards
from chatsieve.web.dashboard.rendering import HEADERS, PageError
from chatsieve.web.dashboard.review_cards import version
from chatsieve.web.dashboard.visit import Visit, as_number
from chatsieve.web.memory import Note, Place, Tone
from chatsieve.wording import card_words, page_words
from chatsieve.wording.refusals import Refused

PAGE = 25
OVERDUE_SECONDS = 10
RAID_SHOWN_SECONDS = 12 * 3600  # Long enough for whoever slept through it
FILTERS = ("view", "q", "from", "to", "order", "undecided")


async def page(visit: Visit) -> Response:
    selection, place, after = _selection(visit), visit.note.place, visit.number("after")
    filters = {name: visit.text(name) for name in FILTERS if visit.text(name)}
    # After a decision the same cards stay, so only what follows them is in question.
    limit, last = (1, place.cards[-1]) if place.cards else (PAGE + 1, after)
    found = await visit.site.reading(lambda db: search.page(db, selection, limit, last))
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
        waiting=search.count_waiting(visit.db, *visit.groups),
        is_first=not after,
        more=len(found) == limit and shown[-1],
        raids=list(_raids(visit)),
        undo=history_page.undo_offer(visit),
        stalled=min(due, default=math.inf) < visit.core.now() - OVERDUE_SECONDS,
    )


def _selection(visit: Visit) -> Selection:
    view, order = visit.text("view"), visit.text("order")
    return Selection(
        tuple(visit.groups),
        view if view in incidents.VIEWS else "waiting",
        order if order in search.ORDERS else "newest",
        bool(visit.text("undecided")),
        _midnight(visit.text("from"), 0),
        _midnight(visit.text("to"), math.inf) + DAY,
        SearchWords.of(visit.text("q")),
    )


def _midnight(date: str, default: float) -> float:
    try:
        return calendar.timegm(time.strptime(date, "%Y-%m-%d")) if date else default
    except ValueError:
        raise PageError(400, page_words.NOT_A_DATE()) from None


def _raids(visit: Visit) -> Iterator[tuple[Group, Raid, list[str]]]:
    for group in visit.groups.values():
        raid = raids.latest(visit.db, group.chat)
        if raid and visit.core.now() - raid.until < RAID_SHOWN_SECONDS:
            yield group, raid, raids.open_choices(visit.core, raid)


async def act(visit: Visit) -> Response:
    if "raid" in visit.form:
        return _about_raid(visit)
    seen = {as_number(name[4:]): visit.text(name) for name in visit.form if name[:4] == "seen"}
    ticked = list(dict.fromkeys(map(as_number, visit.form.getlist("incident"))))
    name, _, only = visit.text("ruling").partition(":")
    chosen = [as_number(only)] if only else ticked
    card = visit.number("card") if "undo" in visit.form else next(iter(chosen or seen), 0)
    before = history_page.latest_actions(visit)
    try:
        if "undo" in visit.form:
            note, chosen = Note(history_page.take_back(visit)), []
        else:
            note = _rule(visit, chosen, rulings.by_name(name), is_bulk=not only)
    except Refusal as refusal:
        note = Note(str(refusal), "error")
    if note.tone == "done" and not only and set(chosen) >= seen.keys():
        return visit.done(note.text)  # The whole page is decided, so on to the next.
    spent = chosen if note.tone != "error" else []
    place = Place(
        tuple(seen),
        # A tick on a card that has since been decided would pass for a wish to overrule that.
        frozenset(each for each in ticked if each not in spent and _is_as_seen(visit, each)),
        card,
        name if only else "",
        bool(chosen and history_page.latest_actions(visit).keys() - before),
    )
    return visit.done(note.text, tone=note.tone, place=place)


def _about_raid(visit: Visit) -> Response:
    choice, _, number = visit.text("raid").partition(":")
    with visit.db.writing():
        raid = raids.get(visit.db, as_number(number))
        if not (raid and (group := visit.groups.get(raid.chat))):
            raise Refusal(Refused.TOO_OLD)
        _, said = raids.act(visit.core, group, raid.id, choice, visit.admin_of(raid.chat))
    return visit.done(said)


def _rule(visit: Visit, numbers: list[int], ruling: Ruling, *, is_bulk: bool) -> Note:
    if not numbers:
        raise Refusal(Refused.NOTHING_TICKED)
    by_group, refusals = defaultdict(list), []
    decided, freed, not_learnt, answer, not_banned = 0, 0, "", "", ""
    with history.one_action(visit.db):
        for number in numbers:
            try:
                incident = _as_seen(visit, number, ruling, is_bulk=is_bulk)
                by_group[incident.chat].append(incident)
            except Refusal as refusal:
                refusals.append(refusal)
        for chat, chosen in by_group.items():
            not_learnt = not_learnt or cards.not_learnt(visit.core, chat, ruling)
            answer = cards.answer(chosen[0], ruling)
            ruled = rulings.rule_all(visit.core, chosen, ruling, visit.admin_of(chat))
            decided, freed = decided + ruled.decided, freed + ruled.freed
            refusals += ruled.refusals
            if ruling == "spam" and ruled.decided:
                spared = accounting.not_banned(visit.core, chosen, visit.admin_of(chat))
                not_banned = not_banned or spared
    visit.site.recalibrate()
    said = answer if decided and not not_learnt else ""
    if len(numbers) > 1:
        title = card_words.BUTTONS[ruling]()
        said = page_words.DECIDED(ruling=title, done=decided, count=len(numbers))
    if not_banned and not not_learnt:  # It says that they were learnt, too.
        said = f"{said} {not_banned}" if len(numbers) > 1 else not_banned
    tone: Tone = "done" if not refusals else "warning" if decided else "error"
    reasons = dict.fromkeys(map(str, refusals))
    return Note(Text.join(" ", [said, not_learnt, descriptions.freed(freed), *reasons]).text, tone)


def _is_as_seen(visit: Visit, number: int) -> bool:
    incident = incidents.get(visit.db, number)
    return incident is not None and version(incident) == visit.text(f"seen{number}")


def _as_seen(visit: Visit, number: int, ruling: Ruling, *, is_bulk: bool) -> Incident:
    """Raises Refusal if it was decided otherwise after the page was made."""
    incident = incidents.get(visit.db, number)
    if not incident or incident.chat not in visit.groups:
        raise Refusal(Refused.TOO_OLD)
    outcome, seen = incident.outcome, visit.text(f"seen{number}")
    is_news = seen != version(incident) if seen or is_bulk else False
    agrees = outcome.label == ruling or (ruling == "ban" and outcome.remove)
    if is_news and outcome.ruled_by is not None and not agrees:
        raise Refusal(Refused.DECIDED_MEANWHILE, name=incident.sender.name, admin=outcome.ruler)
    return incident
