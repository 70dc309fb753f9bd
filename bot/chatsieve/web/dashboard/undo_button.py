"""The Undo button, which names the action that it would reverse."""

from starlette.responses import Response

from chatsieve.admin import answers
from chatsieve.core import Refusal
from chatsieve.store import history
from chatsieve.web.dashboard.visit import Visit
from chatsieve.wording.refusals import Why


def offer(visit: Visit) -> tuple[int, str] | None:
    entry = history.last(visit.db, visit.admin.id, visit.group.chat)
    return (history.stamp(entry), answers.action(visit.core, entry).text) if entry else None


def act(visit: Visit) -> Response:
    with visit.db.writing():
        if not (entry := history.last(visit.db, visit.admin.id, visit.group.chat)):
            raise Refusal(Why.NOTHING_TO_UNDO)
        if visit.number("undo", history.stamp(entry)) != history.stamp(entry):  # A stale page
            raise Refusal(Why.UNDONE_ALREADY)
        said = answers.undo(visit.core, entry, visit.admin)
    visit.site.recalibrate()
    return visit.done(said.text)
