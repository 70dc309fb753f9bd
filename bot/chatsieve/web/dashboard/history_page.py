"""Who changed what and when, and the Undo button, which names what it would reverse."""

import heapq
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from starlette.responses import Response

from chatsieve.admin import people
from chatsieve.admin.people import Account
from chatsieve.core import Core, Refusal
from chatsieve.dialog import targets
from chatsieve.incidents import descriptions, undoing
from chatsieve.store import history, incidents, members, sanction_log, tables
from chatsieve.store.connection import Store
from chatsieve.store.history import Entry
from chatsieve.store.sanction_log import Record
from chatsieve.store.search import SearchWords
from chatsieve.telegram.post import NOBODY, Sender
from chatsieve.web.dashboard.rendering import PageError
from chatsieve.web.dashboard.visit import Visit
from chatsieve.wording.refusals import Refused

PAGE = 50

T = TypeVar("T", Entry, Record)


class Offer(NamedTuple):
    stamp: int
    action: str


def latest_actions(visit: Visit) -> dict[int, history.Entry]:
    """The admin's last action in each group of the page, by its stamp, the newest first."""
    found = filter(None, (history.last(visit.db, visit.user, chat) for chat in visit.groups))
    newest = sorted(found, key=lambda each: -each.id)
    return {
        history.stamp(each): each for each in newest if undoing.kind_of(visit.core, each).reverse
    }


def undo_offer(visit: Visit) -> Offer | None:
    for stamp, newest in latest_actions(visit).items():
        return Offer(stamp, undoing.action(visit.core, newest).text)
    return None


def take_back(visit: Visit) -> str:
    with visit.db.writing():
        if not (entries := latest_actions(visit)):
            raise Refusal(Refused.NOTHING_TO_UNDO)
        if not (entry := entries.get(visit.number("undo", next(iter(entries))))):  # A stale page
            raise Refusal(Refused.UNDONE_ALREADY)
        said = undoing.undo(visit.core, entry, visit.admin_of(entry.chat))
    visit.site.recalibrate()
    return said.text


class Involved(NamedTuple):
    """Someone whom a row is about."""

    who: Sender
    texts: list[str]
    accounts: list[Account]  # The latest first


class Row(NamedTuple):
    """An admin's action, or a sanction that is no part of one."""

    source: Entry | Record
    by: Sender
    what: str
    involved: list[Involved]
    texts: list[str]  # The phrases, or the message with no sender, that it is about

    @property
    def entry(self) -> Entry | None:
        return self.source if isinstance(self.source, Entry) else None

    @property
    def tally(self) -> Counter[tuple[str, str]]:
        latest = (each.accounts[0] for each in self.involved if each.accounts)
        return Counter((each.tone, each.headline) for each in latest)

    def narrowed(self, keywords: SearchWords) -> "Row | None":
        """None if it does not match. Otherwise, the people who match come first."""
        words = " ".join([self.by.name, self.what, *self.texts])
        found, others = list[Involved](), list[Involved]()
        for each in self.involved:
            theirs = [words, *each.texts, *(account.headline for account in each.accounts)]
            (found if keywords.matches(each.who, " ".join(theirs)) else others).append(each)
        if not (found or keywords.matches(NOBODY, words)):
            return None
        return self._replace(involved=found + others)


def _row(core: Core, source: Entry | Record) -> Row:
    if isinstance(source, Entry):
        return _entry_row(core, source)
    account = people.account_of(core.db, source)
    involved = Involved(_named(core, source.chat, source.who), [], [account])
    return Row(source, account.by, account.what, [involved], [])


def _entry_row(core: Core, entry: Entry) -> Row:
    db, change = core.db, entry.change
    involved: dict[int, Involved] = {}

    def involve(who: Sender) -> Involved:
        return involved.setdefault(who.id, Involved(_named(core, entry.chat, who), [], []))

    with_text = (*change.get("steps", ()), change.get("message", {}))
    texts = list(dict.fromkeys(each["text"] for each in with_text if each.get("text")))
    for incident in filter(None, (incidents.get(db, at) for at in history.incidents_in(change))):
        if incident.chat != entry.chat:  # An action can reach groups that are not the visitor's.
            continue
        is_nobodys = incident.pasted or incident.sender.is_placeholder
        theirs = texts if is_nobodys else involve(incident.sender).texts
        theirs += [descriptions.excerpt(incident)] if incident.contents else []
    for record in reversed(sanction_log.of_entry(db, entry.id)):
        involve(record.who).accounts.append(people.account_of(db, record))
    if entry.kind == "unban":
        involve(Sender(**change["person"]))
    elif entry.kind == "trust":
        involve(Sender(change["id"], ""))
    by, what = people.actor(entry.admin, entry.name), undoing.story(core, entry).text
    return Row(entry, by, what, list(involved.values()), texts)


def _named(core: Core, chat: int, who: Sender) -> Sender:
    """The id stands in for a name that had not been heard at the time."""
    if who.name not in ("", str(who.id)):
        return who
    member = members.get(core.db, chat, who.id)
    return Sender(who.id, member.name, member.username)


def _in_pages(read: Callable[[int], Sequence[T]]) -> Iterator[T]:
    before = sys.maxsize
    while found := read(before):
        yield from found
        before = found[-1].id or 0


def _everything(db: Store, chats: Iterable[int]) -> Iterator[Entry | Record]:
    """The latest first. A sanction that is dated as an entry is has followed from it."""
    streams: list[Iterator[Entry | Record]] = []
    for chat in chats:
        streams.append(_in_pages(partial(history.page, db, chat, limit=PAGE)))
        streams.append(_in_pages(partial(sanction_log.page, db, chat, limit=PAGE)))
    return heapq.merge(
        *streams, key=lambda each: (each.time, isinstance(each, Record), each.id), reverse=True
    )


async def page(visit: Visit) -> Response:
    typed = visit.text("q").strip()
    keywords = SearchWords.of(targets.without_links(typed))

    def find(core: Core) -> tuple[list[Row], int]:
        sources = _everything(core.db, visit.groups)
        if keywords.words:  # A search may read all the history of those groups.
            sources = (each for each in sources if _row(core, each).narrowed(keywords))
        found, more = visit.paged(sources, PAGE)
        return list(filter(None, (_row(core, each).narrowed(keywords) for each in found))), more

    rows, more = await visit.site.in_turn(visit.group.chat, find)
    return await visit.page(
        "history",
        rows=rows,
        typed=typed,
        more=more,
        kept_days=tables.INCIDENT_DAYS,
        undo=undo_offer(visit),
    )


async def entry_page(visit: Visit) -> Response:
    entry = history.get(visit.db, visit.number("id"))
    if not entry or entry.chat not in visit.groups:
        raise PageError(404, Refused.TOO_OLD.value())
    row = await visit.site.in_turn(entry.chat, lambda core: _entry_row(core, entry))
    involved, more = visit.paged(row.involved, PAGE)
    return await visit.page("entry", row=row, involved=involved, more=more)


async def act(visit: Visit) -> Response:
    return visit.done(take_back(visit))
