"""Going through flags and deletions, and deciding them, in one group or in all."""

import calendar
import math
import time
from collections import defaultdict
from urllib.parse import urlencode

from starlette.responses import Response

from chatsieve.admin import cards
from chatsieve.core import Refusal
from chatsieve.features import raids
from chatsieve.features.raids import Raid
from chatsieve.incidents import accounting, backlog, descriptions, rulings, undoing
from chatsieve.incidents.rulings import Ruling
from chatsieve.store import history, incidents, search, tasks
from chatsieve.store.connection import Store
from chatsieve.store.incident_records import Incident
from chatsieve.store.messages import DAY
from chatsieve.store.search import SearchWords, Selection
from chatsieve.telegram.text import Text
from chatsieve.web.dashboard import history_page, review_cards
from chatsieve.web.dashboard.rendering import Done, PageError
from chatsieve.web.dashboard.review_cards import version
from chatsieve.web.dashboard.visit import Visit, as_number
from chatsieve.web.memory import Note, Place, Tone
from chatsieve.wording import card_words, page_words
from chatsieve.wording.refusals import Refused

PAGE = 25
OVERDUE_SECONDS = 10
RAID_SHOWN_SECONDS = 12 * 3600  # Long enough for whoever slept through it
RAIDS_SHOWN = 3  # Above the messages. Their own tab has them all.
FILTERS = ("view", "q", "from", "to", "order", "undecided")


async def page(visit: Visit) -> Response:
    if visit.text("view") == "raids":
        return await _raids_page(visit)
    selection, place, after = _selection(visit), visit.note.place, visit.number("after")
    filters = {name: visit.text(name) for name in FILTERS if visit.text(name)}
    # After a decision the same cards stay, so only what follows them is in question.
    limit, last = (1, place.cards[-1]) if place.cards else (PAGE + 1, after)
    found, counts = await visit.site.reading(lambda db: search.page(db, selection, limit, last))
    if after and not (found or place.cards):  # Earlier pages may not be cleared yet.
        return Done(f"review?{urlencode(filters)}", visit.note)
    shown, now = place.cards or found[:PAGE], visit.core.now()
    cards = await review_cards.of(visit, shown, visit.groups)
    every_raid = raids.listed(visit.db, visit.groups)
    recent = [each for each in every_raid if now - each.end < RAID_SHOWN_SECONDS][:RAIDS_SHOWN]
    return await visit.page(
        "review",
        **await _around_the_list(visit, [] if counts else recent, len(every_raid)),
        view=selection.view,
        filters=filters,
        counts=counts,
        cards=cards,
        place=place if any(card.incident.id == place.card for card in cards) else None,
        is_first=not after,
        more=len(found) == limit and shown[-1],
    )


async def _raids_page(visit: Visit) -> Response:
    every_raid = raids.listed(visit.db, visit.groups)
    shown, more = visit.paged(every_raid, PAGE)
    around = await _around_the_list(visit, shown, len(every_raid))
    return await visit.page("raids", **around, more=more)


async def _around_the_list(visit: Visit, shown: list[Raid], raid_count: int) -> dict[str, object]:
    """What every tab has."""
    now = visit.core.now()

    def read(db: Store) -> dict[str, object]:
        due = (tasks.next_due(db, lane, at) for at in visit.groups for lane in ("delete", "act"))
        return {
            "waiting": search.count_waiting(db, *visit.groups),
            "raids": [raids.summary(db, each, now) for each in shown],
            "stalled": min(due, default=math.inf) < now - OVERDUE_SECONDS,
        }

    pressed = visit.note.place.raid
    return await visit.site.reading(read) | {
        "raid_count": raid_count,
        "pressed_raid": pressed if any(each.id == pressed for each in shown) else 0,
        "undo": history_page.undo_offer(visit),
    }


def _selection(visit: Visit) -> Selection:
    view, order = visit.text("view"), visit.text("order")
    default = "all" if visit.text("q").strip() else "waiting"
    return Selection(
        tuple(visit.groups),
        view if view in incidents.VIEWS else default,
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
    await backlog.catch_up(visit.core, (rulings.RULING, undoing.UNDOING), visit.groups)
    is_a_queue = (selection := _selection(visit)).view == "waiting" or selection.undecided
    if is_a_queue and note.tone == "done" and not only and set(chosen) >= seen.keys():
        return visit.done(note.text)  # The whole page has left the queue, so on to the next.
    spent = chosen if note.tone != "error" else []
    visit.place = Place(
        tuple(seen),
        # A tick on a card that has since been decided would pass for a wish to overrule that.
        frozenset(each for each in ticked if each not in spent and _is_as_seen(visit, each)),
        card,
        name if only else "",
        bool(chosen and history_page.latest_actions(visit).keys() - before),
    )
    return visit.done(note.text, tone=note.tone)


def _about_raid(visit: Visit) -> Response:
    choice, _, number = visit.text("raid").partition(":")
    visit.place = Place(raid=as_number(number))
    with visit.db.writing():
        raid = raids.get(visit.db, visit.place.raid)
        if not (raid and (group := visit.groups.get(raid.chat))):
            raise Refusal(Refused.TOO_OLD)
        return visit.done(raids.act(visit.core, group, raid.id, choice, visit.admin_of(raid.chat)))


def _rule(visit: Visit, numbers: list[int], ruling: Ruling, *, is_bulk: bool) -> Note:
    if not numbers:
        raise Refusal(Refused.NOTHING_TICKED)
    by_group, refusals = defaultdict(list), []
    decided, freed, caveat, said = 0, 0, "", ""
    with history.one_action(visit.db):
        for number in numbers:
            try:
                incident = _as_seen(visit, number, ruling, is_bulk=is_bulk)
                by_group[incident.chat].append(incident)
            except Refusal as refusal:
                refusals.append(refusal)
        for chat, chosen in by_group.items():
            core, admin = visit.core, visit.admin_of(chat)
            caveat = cards.not_learnt(core, chat, ruling) or caveat
            ruled = rulings.rule_all(core, chosen, ruling, admin)
            decided, freed = decided + ruled.decided, freed + ruled.freed
            refusals += ruled.refusals
            if ruling == "spam" and ruled.decided:
                caveat = caveat or accounting.not_banned(core, chosen, admin)
            said = cards.answer(chosen[0], ruling) if decided and not caveat else ""
    visit.site.recalibrate()
    if len(numbers) > 1:
        title = card_words.BUTTONS[ruling]()
        said = page_words.DECIDED(ruling=title, done=decided, count=len(numbers))
    tone: Tone = "done" if not refusals else "warning" if decided else "error"
    reasons = dict.fromkeys(map(str, refusals))
    return Note(Text.join(" ", [said, caveat, descriptions.freed(freed), *reasons]).text, tone)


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
