"""Presses of the bot's buttons. Their data can be forged, so each is authorised afresh."""

from collections.abc import Callable

from chatsieve.admin import (
    answers,
    cards,
    linking,
    listening,
    menu,
    own_case,
    raid_card,
    review,
    second_look,
)
from chatsieve.admin.request import Request
from chatsieve.botapi.keyboards import PRESS_PREFIX
from chatsieve.botapi.post import Json
from chatsieve.botapi.text import ANSWER_LIMIT, shortened
from chatsieve.core import Refusal
from chatsieve.moderation import blocking, choices, links, rulings
from chatsieve.store import groups, sent_cards
from chatsieve.store.groups import Admin, Group
from chatsieve.store.incidents import Incident
from chatsieve.wording import link_words
from chatsieve.wording.refusals import Why


def press(request: Request, query: Json) -> None:
    answer: Json = {}
    try:
        verb, target, *arguments = query["data"].removeprefix(PRESS_PREFIX).split(":")
        if verb in ("rule", "open"):
            answer["text"] = _on_incident(request, int(target), *arguments)
        elif verb in _WITH_INCIDENT:
            _WITH_INCIDENT[verb](request, request.incident(int(target))[0], *arguments)
        elif verb in _OWN:
            _OWN[verb](request, int(target), *arguments)
        else:
            if said := _ON_GROUP[verb](request, *request.admin_of(int(target)), *arguments):
                answer = {"text": shortened(said, ANSWER_LIMIT), "show_alert": True}
    except Refusal as refusal:
        answer = {"text": shortened(str(refusal), ANSWER_LIMIT), "show_alert": True}
    request.core.call(
        request.actor.id, "answerCallbackQuery", callback_query_id=query["id"], **answer
    )


def _on_incident(request: Request, number: int, choice: str = "") -> str:
    incident, group, admin = request.incident(number)
    if not choice:
        review.show_card(request, group, incident)
        return ""
    said = answers.ruled(request.core, group.chat, rulings.named(choice))
    freed = rulings.rule(request.core, incident, rulings.named(choice), admin)
    # The question that /spam asks about a trusted member has done its job.
    if not sent_cards.incident_on(request.core.db, request.chat, request.message["message_id"]):
        request.tidy()
    return f"{said} {answers.freed(freed)}".strip()


def _review(request: Request, group: Group, *_: object) -> None:
    if not review.show_recent(request, group):
        raise Refusal(Why.NOTHING_TO_REVIEW)


def _menu(request: Request, group: Group, _: Admin, page: str) -> None:
    menu.PAGES[page](request, group)


def _phrases(request: Request, group: Group, _: Admin, skip: str) -> None:
    menu.phrases(request, group, int(skip))


def _set(request: Request, group: Group, admin: Admin, setting: str, choice: str) -> None:
    choices.choose(request.core, group, setting, choice, admin)
    with request.core.speaking_to(request.chat):  # That may be what has changed.
        menu.main(request, groups.ensure(request.core.db, group.chat))


def _log(request: Request, group: Group, admin: Admin, whose: str) -> None:
    choices.send_cards_to(request.core, group, admin.id if whose == "me" else None, admin)
    menu.main(request, groups.ensure(request.core.db, group.chat))


def _share(request: Request, group: Group, admin: Admin, chat: str, on: str) -> None:
    request.administered(groups.administered_by(request.core.db, admin.id))
    if not (other := groups.find(request.core.db, int(chat))):
        raise Refusal(Why.ADMINS_ONLY)
    choices.share(request.core, group, other, on == "1", admin)
    menu.sharing(request, group)


def _unrule(request: Request, group: Group, admin: Admin, number: str) -> None:
    blocking.remove(request.core, group, int(number), admin)
    menu.phrases(request, group)


def _raid(request: Request, group: Group, admin: Admin, number: str, choice: str) -> None:
    request.show(
        *raid_card.card(
            request.core, *raid_card.act(request.core, group, int(number), choice, admin)
        )
    )


def _link(request: Request, group: Group, admin: Admin) -> str:
    said = linking.link_all(request, group, admin)
    menu.main(request, groups.ensure(request.core.db, group.chat))
    return said


def _unlink(request: Request, group: Group, admin: Admin, page_of: str = "") -> str:
    """From the notice to a group's other admins, or from the page of some linked group."""
    shown = request.admin_of(int(page_of))[0] if page_of else None
    links.unlink(request.core, group, admin)
    if shown:
        menu.PAGES["links"](request, groups.ensure(request.core.db, shown.chat))
    else:
        request.tidy()
    return link_words.UNLINKED(group=cards.title(group).text)


def _wants(request: Request, group: Group, _: Admin, choice: str) -> None:
    listening.choose(request, group, choice)
    listening.page(request, group)


def _elsewhere(request: Request, incident: Incident, chat: str) -> None:
    if incident.reason == "pasted":
        second_look.show_for(request, request.admin_of(int(chat))[0], incident.post)


_WITH_INCIDENT: dict[str, Callable[..., None]] = {"turn": review.turn_to, "elsewhere": _elsewhere}

# These concern whoever presses them, so they need no rights.
_OWN: dict[str, Callable[..., None]] = {"check": own_case.answer, "appeal": own_case.appeal}
# Each may return something to tell the admin.
_ON_GROUP: dict[str, Callable[..., str | None]] = {
    "review": _review,
    "menu": _menu,
    "phrases": _phrases,
    "close": lambda request, *_: request.tidy(),
    "set": _set,
    "log": _log,
    "share": _share,
    "unrule": _unrule,
    "raid": _raid,
    "link": _link,
    "unlink": _unlink,
    "copy": linking.copy_settings,
    "wants": _wants,
}
