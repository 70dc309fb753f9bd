"""Going through flags and deletions."""

from starlette.responses import Response

from chatsieve.admin import cards
from chatsieve.botapi.text import Text
from chatsieve.core import Refusal
from chatsieve.moderation import choices, rulings
from chatsieve.store import history, incidents, tasks
from chatsieve.web.dashboard.visit import Visit, as_number
from chatsieve.wording import card_words, page_words
from chatsieve.wording.refusals import Why

PAGE = 25
OVERDUE_SECONDS = 10


async def page(visit: Visit) -> Response:
    core, skip = visit.core, max(0, visit.number("skip"))
    view = visit.text("view") if visit.text("view") in incidents.VIEWS else "waiting"
    found = incidents.newest(core.db, visit.group.chat, view, PAGE + 1, skip=skip)
    items = [
        (
            each,
            cards.excerpt(each),
            Text.join(" ", cards.status(core, each)).text,
            cards.open_rulings(each),
        )
        for each in found[:PAGE]
    ]
    due = min(tasks.next_due(core.db, lane, visit.group.chat) for lane in ("delete", "act"))
    return visit.page(
        "review",
        view=view,
        items=items,
        older=len(found) > PAGE and skip + PAGE,
        can_undo=history.last(core.db, visit.admin.id, visit.group.chat),
        stalled=due < core.now() - OVERDUE_SECONDS,
    )


async def act(visit: Visit) -> Response:
    if "undo" in visit.form:
        with visit.db.writing():
            if not (entry := history.last(visit.db, visit.admin.id, visit.group.chat)):
                raise Refusal(Why.NOTHING_TO_UNDO)
            return visit.done(choices.undo(visit.core, entry, visit.admin))
    name, _, only = visit.text("ruling").partition(":")
    ruling = rulings.named(name)
    if not (chosen := list(map(as_number, [only] if only else visit.form.getlist("incident")))):
        raise Refusal(Why.NOTHING_TICKED)
    refusals = []
    for number in chosen:
        try:
            with visit.db.writing():
                incident = incidents.get(visit.db, number)
                if not incident or incident.chat != visit.group.chat:
                    raise Refusal(Why.TOO_OLD)
                rulings.rule(visit.core, incident, ruling, visit.admin)
        except Refusal as refusal:
            refusals.append(str(refusal))
    visit.site.recalibrate()
    decided = page_words.DECIDED(
        ruling=card_words.BUTTONS[ruling](), done=len(chosen) - len(refusals), count=len(chosen)
    )
    single = [] if refusals else [card_words.ANSWERS[ruling]()]
    return visit.done(
        " ".join([*([decided] if len(chosen) > 1 else single), *dict.fromkeys(refusals)])
    )
