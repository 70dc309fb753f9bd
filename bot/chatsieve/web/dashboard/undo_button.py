"""The Undo button, which names the action that it would reverse."""

from collections.abc import Collection
from typing import NamedTuple

from chatsieve.admin import answers
from chatsieve.botapi.text import Text
from chatsieve.core import Refusal
from chatsieve.store import history
from chatsieve.web.dashboard.visit import Visit, as_number
from chatsieve.wording.refusals import Why


class Offer(NamedTuple):
    stamps: str
    action: str


def latest(visit: Visit) -> dict[int, history.Entry]:
    """The admin's last action in each group of the page, by its stamp, the newest first."""
    found = filter(None, (history.last(visit.db, visit.user, chat) for chat in visit.groups))
    newest = sorted(found, key=lambda each: -each.id)
    return {history.stamp(each): each for each in newest if each.kind not in history.FINAL}


def offer(visit: Visit, stamps: Collection[int] = ()) -> Offer | None:
    """The newest action, or those `stamps`: one tap may have decided in several groups."""
    entries = latest(visit)
    chosen = [each for each in entries if each in stamps] or list(entries)[:1]
    action = Text.join("; ", (answers.action(visit.core, entries[each]) for each in chosen))
    return Offer(",".join(map(str, chosen)), action.text) if chosen else None


def take_back(visit: Visit) -> str:
    with visit.db.writing():
        if not (entries := latest(visit)):
            raise Refusal(Why.NOTHING_TO_UNDO)
        given = visit.text("undo")
        stamps = dict.fromkeys(map(as_number, given.split(",")) if given else list(entries)[:1])
        if not stamps.keys() <= entries.keys():  # A stale page
            raise Refusal(Why.UNDONE_ALREADY)
        chosen = (entries[each] for each in stamps)
        said = [answers.undo(visit.core, each, visit.admin_of(each.chat)) for each in chosen]
    visit.site.recalibrate()
    return Text.join(" ", said).text
