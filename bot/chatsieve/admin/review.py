"""Showing cards and figures on request."""

from chatsieve.admin import cards
from chatsieve.admin.request import Request
from chatsieve.botapi.keyboards import button
from chatsieve.botapi.text import Text, fill
from chatsieve.core import Core
from chatsieve.store import incidents, stats
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Incident
from chatsieve.wording import card_words, command_words

PAGE = 5


def show_card(request: Request, group: Group, incident: Incident) -> None:
    log_group = group.log_chat if group.log_chat and group.log_chat < 0 else None
    if chat := request.out_of_sight(group) or log_group:
        request.core.queue("asked card", chat, incident.id)
    else:
        request.offer_link("open", incident.id)


def show_recent(request: Request, group: Group, before: int = 0) -> bool:
    """A page of incidents, newest first. Returns whether there were any.

    The first page adds flags that still wait, however old.
    """
    core, db = request.core, request.core.db
    if not (chat := request.out_of_sight(group)):
        request.offer_link("review", group.chat)
        return True
    page = incidents.newest(db, group.chat, "all", PAGE + 1, before=before)
    waiting = [] if before else incidents.newest(db, group.chat, "waiting", PAGE)
    for number in dict.fromkeys(incident.id for incident in waiting + page[:PAGE]):
        core.queue("asked card", chat, number)
    if len(page) > PAGE:
        more = button(card_words.OLDER(), "review", group.chat, page[PAGE - 1].id)
        request.say(fill(card_words.MORE_TO_REVIEW, group=cards.title(group)), [[more]], chat=chat)
    return bool(page)


def figures(core: Core, group: Group) -> Text:
    total = stats.total(stats.by_day(core.db, group.chat, core.now()))
    text = fill(
        command_words.STATS,
        **total._asdict(),
        group=cards.title(group),
        days=stats.DAYS,
        rate=wrong_deletion_rate(total),
        budget=group.budget(core.budget).delete,
    )
    return Text.join("\n\n", [text, "" if core.engine.is_ready(group.chat) else cards.not_ready()])


def wrong_deletion_rate(total: stats.Figures) -> str:
    if total.wrongly_deleted:
        return command_words.RATE(count=total.good // total.wrongly_deleted)
    return command_words.NO_RATE(count=total.good)
