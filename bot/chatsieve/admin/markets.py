"""Telling from its admins' rulings that a group is for buying and selling."""

from functools import partial

from chatsieve.core import Core
from chatsieve.dialog.request import Button, Request
from chatsieve.incidents import choices, descriptions
from chatsieve.incidents.events import OnRuling
from chatsieve.store import groups, incidents, recipients
from chatsieve.store.groups import Admin, Group
from chatsieve.store.history import Step
from chatsieve.telegram.keyboards import button, markup
from chatsieve.telegram.post import Json
from chatsieve.telegram.text import fill
from chatsieve.wording import menu_words

# A plain advert scores this much lower beside honest ones. So do four in five of a market's false
# alarms, and one in twenty of a chat's.
ADVERT_MARGIN = 1.0
ADVERTS_CLEARED, OF_THE_LAST = 5, 7


def _notice_a_market(core: Core, steps: list[Step], admin: Admin) -> None:
    """Admins who skipped the question answer it by what they clear, which no spammer can do."""
    cleared = next((step.incident for step in steps if step.after.label == "ham"), None)
    if not (incident := incidents.get(core.db, cleared)):
        return
    group = groups.current(core.db, incident.chat)
    if not (group.may_be_a_market and admin.can_delete and _clears_adverts(core, group)):
        return
    choices.change(core, group, "adverts", True, admin)
    for chat in recipients.destinations(core.db, group):
        core.tell(chat, partial(_announcement, group))


def _announcement(group: Group) -> Json:
    text = fill(menu_words.ADVERTS_WELCOMED, group=descriptions.title(group))
    refuse = button(menu_words.CHOICES["adverts"]["off"](), "no adverts", group.chat)
    return text.params() | markup([[refuse]])


def _clears_adverts(core: Core, group: Group) -> bool:
    """Whether most of the doubtful messages that they last cleared are adverts, one per sender."""
    recent = "SELECT id FROM incidents WHERE chat = ? ORDER BY time DESC LIMIT 500"
    latest = f"id IN ({recent}) AND label = 'ham' ORDER BY id DESC LIMIT 30"
    terms, by_sender = group.terms(core.budget), dict[int, bool]()
    for incident in incidents.select(core.db, latest, group.chat):
        here = core.engine.classify(incident.message, None, terms)
        if here.verdict != "ham":
            in_a_market = core.engine.classify(incident.message, None, terms._replace(adverts=True))
            is_plain = here.score - in_a_market.score >= ADVERT_MARGIN
            by_sender.setdefault(incident.sender.id, is_plain and in_a_market.verdict == "ham")
    return sum(list(by_sender.values())[:OF_THE_LAST]) >= ADVERTS_CLEARED


def _refuse_adverts(request: Request, group: Group, admin: Admin) -> str:
    choices.choose(request.core, group, "adverts", "off", admin)
    request.tidy()
    return menu_words.MEANINGS["adverts"]["off"]()


ROWS = (OnRuling(_notice_a_market), Button("no adverts", _refuse_adverts))
