"""Going through flags and deletions."""

from starlette.responses import Response

from chatsieve.admin import answers, cards, raid_card
from chatsieve.botapi.text import Text
from chatsieve.core import Refusal
from chatsieve.moderation import rulings
from chatsieve.moderation.rulings import Ruling
from chatsieve.store import incidents, raid_log, tasks
from chatsieve.store.incidents import Incident
from chatsieve.web.dashboard import undo_button
from chatsieve.web.dashboard.visit import Visit, as_number
from chatsieve.wording import card_words, page_words
from chatsieve.wording.refusals import Why

PAGE = 25
OVERDUE_SECONDS = 10
RAID_SHOWN_SECONDS = 12 * 3600  # Long enough for whoever slept through it


async def page(visit: Visit) -> Response:
    core, skip = visit.core, max(0, visit.number("skip"))
    view = visit.text("view") if visit.text("view") in incidents.VIEWS else "waiting"
    found = incidents.newest(core.db, visit.group.chat, view, PAGE + 1, skip=skip)
    items = [
        {
            "incident": each,
            "version": _version(each),
            "headline": cards.headline(each),
            "text": cards.excerpt(each),
            "status": Text.join(
                " ",
                [
                    *cards.evidence(each),
                    cards.reason(each.reason, each.quote),
                    *cards.status(core, each),
                ],
            ).text,
            "rulings": cards.open_rulings(each),
        }
        for each in found[:PAGE]
    ]
    raid = raid_log.latest(core.db, visit.group.chat)
    due = min(tasks.next_due(core.db, lane, visit.group.chat) for lane in ("delete", "act"))
    return visit.page(
        "review",
        view=view,
        items=items,
        older=len(found) > PAGE and skip + PAGE,
        raid=raid if raid and core.now() - raid.until < RAID_SHOWN_SECONDS else None,
        raid_choices=raid_card.open_choices(core, raid) if raid else [],
        undo=undo_button.offer(visit),
        stalled=due < core.now() - OVERDUE_SECONDS,
    )


def _version(incident: Incident) -> str:
    """Changes when an admin decides it."""
    return f"{incident.outcome.ruled_by}:{incident.outcome.label}"


async def act(visit: Visit) -> Response:
    if "undo" in visit.form:
        return undo_button.act(visit)
    if "raid" in visit.form:
        choice, _, number_given = visit.text("raid").partition(":")
        with visit.db.writing():
            return visit.done(
                raid_card.act(
                    visit.core, visit.group, as_number(number_given), choice, visit.admin
                )[1]
            )
    name, _, only = visit.text("ruling").partition(":")
    ruling = rulings.named(name)
    numbers = dict.fromkeys(map(as_number, [only] if only else visit.form.getlist("incident")))
    if not numbers:
        raise Refusal(Why.NOTHING_TICKED)
    chosen, refusals = [], []
    with visit.db.writing():
        for number in numbers:
            try:
                chosen.append(_as_seen(visit, number, ruling, is_bulk=not only))
            except Refusal as refusal:
                refusals.append(refusal)
        ruled = rulings.rule_all(visit.core, chosen, ruling, visit.admin)
    visit.site.recalibrate()
    said = card_words.ANSWERS[ruling]() if ruled.decided else ""
    if len(numbers) > 1:
        said = page_words.DECIDED(
            ruling=card_words.BUTTONS[ruling](), done=ruled.decided, count=len(numbers)
        )
    reasons = dict.fromkeys(map(str, refusals + ruled.refusals))
    return visit.done(Text.join(" ", [said, answers.freed(ruled.freed), *reasons]).text)


def _as_seen(visit: Visit, number: int, ruling: Ruling, *, is_bulk: bool) -> Incident:
    """Raises Refusal if it was decided otherwise after the page was made."""
    incident = incidents.get(visit.db, number)
    if not incident or incident.chat != visit.group.chat:
        raise Refusal(Why.TOO_OLD)
    outcome, seen = incident.outcome, visit.text(f"seen{number}")
    is_news = seen != _version(incident) if seen or is_bulk else False
    agrees = outcome.label == ruling or (ruling == "ban" and outcome.remove)
    if is_news and outcome.ruled_by is not None and not agrees:
        raise Refusal(Why.DECIDED_MEANWHILE, name=incident.sender.name, admin=outcome.ruler)
    return incident
