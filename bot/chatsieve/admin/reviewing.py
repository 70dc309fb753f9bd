"""Showing cards and figures on request."""

from chatsieve.admin import reasons
from chatsieve.admin.cards import MOST_PAGED
from chatsieve.core import Refusal
from chatsieve.dialog.request import Button, Page, Request
from chatsieve.incidents import descriptions, rulings
from chatsieve.incidents.events import OnAttention
from chatsieve.store import incidents, sent_cards, stats
from chatsieve.store.groups import Admin, Group
from chatsieve.store.incident_records import Incident
from chatsieve.store.sent_cards import Card
from chatsieve.telegram.post import Json
from chatsieve.telegram.text import Text, fill
from chatsieve.wording import card_words, command_words
from chatsieve.wording.refusals import Refused


def show_card(request: Request, group: Group, incident: Incident, explains: bool = False) -> None:
    log_group = group.log_chat if group.log_chat and group.log_chat < 0 else None
    if chat := request.out_of_sight(group) or log_group:
        request.core.queue("asked card", chat, incident.id, explains=explains)
    else:
        request.offer_link("why" if explains else "open", incident.id)


def explain(request: Request, group: Group, incident: Incident) -> None:
    """Show the card of a message that an admin asks about."""
    incidents.save(request.core.db, incident)  # So that a link and the card's buttons can name it
    for event in request.core.rows(OnAttention):
        event.run(request.core, incident)
    show_card(request, group, incident, explains=True)


def _unfold(request: Request, incident: Incident, group: Group, _: Admin) -> None:
    """Add the score and the clues to the card whose button was pressed."""
    card = sent_cards.at(request.core.db, request.chat, request.message["message_id"])
    if card and card.incident == incident.id:
        _show_in_place(request, card._replace(explains=True))
    else:  # Its page has been turned since.
        show_card(request, group, incident, explains=True)


def _show_in_place(request: Request, card: Card) -> None:
    sent_cards.add(request.core.db, card)
    request.core.queue("refresh", card.chat, card.incident, message=card.message)


def _review(request: Request, group: Group) -> None:
    """One message that pages through the incidents."""
    if not (order := incidents.in_review_order(request.core.db, group.chat, MOST_PAGED)):
        raise Refusal(Refused.NOTHING_TO_REVIEW)
    request.core.queue("asked card", request.chat, order[0], around=_around(order, order[0]))


def _turn_to(request: Request, incident: Incident, *_: object) -> None:
    """Show it in the message whose button was pressed."""
    db, message = request.core.db, request.message["message_id"]
    around = _around(incidents.in_review_order(db, incident.chat, MOST_PAGED), incident.id)
    _show_in_place(request, Card(request.chat, message, incident.id, around=around))


def _around(order: list[int], number: int) -> Json:
    ids = order if number in order else [*order, number]
    at = ids.index(number)
    sides = {"back": ids[at - 1] if at else 0, "on": ids[at + 1] if at + 1 < len(ids) else 0}
    return sides | {"number": at + 1, "total": len(ids)}


def _stats(request: Request, group: Group) -> None:
    core = request.core
    total = stats.total(stats.by_day(core.db, group.chat, core.now()))
    text = fill(
        command_words.STATS,
        **total._asdict(),
        group=descriptions.title(group),
        days=stats.DAYS,
        rate=wrong_deletion_rate(total),
        budget=group.budget(core.budget).delete,
    )
    left = command_words.NOT_REMOVED(count=total.not_removed) if total.not_removed else ""
    request.say(Text.join("\n\n", [text, left, reasons.not_ready(core, group.chat)]))


def wrong_deletion_rate(total: stats.Figures) -> str:
    if total.wrongly_deleted:
        return command_words.RATE(count=total.good // total.wrongly_deleted)
    return command_words.NO_RATE(count=total.good)


def _ban_senders(request: Request, group: Group, admin: Admin, newest: str) -> str:
    db, message = request.core.db, request.message["message_id"]
    order = incidents.in_review_order(db, group.chat, MOST_PAGED)
    paged = [each for each in order if each <= int(newest)]
    count = rulings.ban_senders(request.core, group.chat, paged, admin)
    if page := sent_cards.incident_on(db, request.chat, message):
        request.core.queue("refresh", request.chat, page, message=message)
    return card_words.BANNING(count=count)


ROWS = (
    Button("ban paged", _ban_senders),
    Page("stats", _stats),
    Page("review", _review),
    Button("review", lambda request, group, *_: request.show_page("review", group.chat)),
    Button(
        "open",
        lambda request, incident, group, _: show_card(request, group, incident),
        about="incident",
    ),
    Button("why", _unfold, about="incident"),
    Button("turn", _turn_to, about="incident"),
)
