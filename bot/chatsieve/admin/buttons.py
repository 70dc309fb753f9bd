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
    said, is_alert = None, True
    try:
        button, target, arguments = _parse(request, query["data"])
        if button.about == "incident":
            said = button.press(request, *request.incident(target), *arguments)
            is_alert = False
        elif button.about == "group":
            said = button.press(request, *request.admin_of(target), *arguments)
        else:
            said = _press_in_own_language(request, button, target, arguments)
    except Refusal as refusal:
        said = str(refusal)
    answer = {"text": shortened(said, ANSWER_LIMIT), "show_alert": is_alert} if said else {}
    request.core.call(
        request.actor.id, "answerCallbackQuery", callback_query_id=query["id"], **answer
    )


def _parse(request: Request, data: str) -> tuple[Button, int, list[str]]:
    """Messages stay in chats for years, with the buttons of the release that sent them."""
    if match := _DATA.fullmatch(data):
        for button in request.core.rows(Button):
            if button.verb == match[1]:
                return button, int(match[2]), match[3].split(":")[1:]
    raise Refusal(Refused.OLD_BUTTON)


def _press_in_own_language(
    request: Request, button: Button, target: int, arguments: list[str]
) -> str | None:
    """Only the presser sees a pop-up, even in a group."""
    language = recipients.language_of(request.core.db, request.actor.id)
    with languages.speaking(language or languages.current.get()):
        try:
            return button.press(request, target, *arguments)
        except Refusal as refusal:
            return str(refusal)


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
