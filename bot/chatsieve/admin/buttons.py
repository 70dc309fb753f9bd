"""Presses of the bot's buttons. Their data can be forged, so each is authorised afresh."""

import re

from chatsieve.admin import cards
from chatsieve.core import Refusal
from chatsieve.dialog.request import Button, Request
from chatsieve.incidents import accounting, descriptions, rulings
from chatsieve.store import recipients, sent_cards
from chatsieve.store.groups import Admin, Group
from chatsieve.store.incident_records import Incident
from chatsieve.telegram.keyboards import PRESS_PREFIX
from chatsieve.telegram.post import Json
from chatsieve.telegram.text import ANSWER_LIMIT, shortened
from chatsieve.wording import languages
from chatsieve.wording.refusals import Refused

_DATA = re.compile(PRESS_PREFIX + r"([^:]+):(-?\d{1,18})((?::.*)?)")


def press(request: Request, query: Json) -> None:
    core, match = request.core, _DATA.fullmatch(query["data"])
    button = next((each for each in core.rows(Button) if match and each.verb == match[1]), None)
    language = languages.current.get()
    if button and button.about == "presser":  # Only they see a pop-up, even in a group.
        language = recipients.language_of(core.db, request.actor.id) or language
    with languages.speaking(language):
        try:
            if not (match and button):  # Messages stay for years, with their release's buttons.
                raise Refusal(Refused.OLD_BUTTON)
            subject = _subject(request, button, int(match[2]))
            said = button.press(request, *subject, *match[3].split(":")[1:])
            is_alert = button.about != "incident"
        except Refusal as refusal:
            said, is_alert = str(refusal), True
    answer = {"text": shortened(said, ANSWER_LIMIT), "show_alert": is_alert} if said else {}
    core.call(request.actor.id, "answerCallbackQuery", callback_query_id=query["id"], **answer)


def _subject(request: Request, button: Button, number: int) -> tuple[object, ...]:
    """Raises Refusal unless the presser has a say in it."""
    if button.about == "incident":
        return request.incident(number)
    return request.admin_of(number) if button.about == "group" else (number,)


def _rule(request: Request, incident: Incident, group: Group, admin: Admin, choice: str) -> str:
    core, ruling = request.core, rulings.by_name(choice)
    not_learnt = cards.not_learnt(core, group.chat, ruling)
    freed = rulings.rule(core, incident, ruling, admin)
    not_banned = accounting.not_banned(core, [incident], admin) if ruling == "spam" else ""
    said = not_learnt or not_banned or cards.answer(incident, ruling)
    # The question that /spam asks about a trusted member has done its job.
    if not sent_cards.incident_on(core.db, request.chat, request.message["message_id"]):
        request.tidy()
    return f"{said} {descriptions.freed(freed)}".strip()


ROWS = (
    Button("rule", _rule, about="incident"),
    Button("close", lambda request, *_: request.tidy()),
)
