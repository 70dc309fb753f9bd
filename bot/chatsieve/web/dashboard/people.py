"""Finding members, and trusting them or not."""

import asyncio
from contextlib import suppress

from starlette.responses import Response

from chatsieve.detect import standing
from chatsieve.incidents import choices
from chatsieve.incidents.rulings import require_right
from chatsieve.store import groups, members, search
from chatsieve.store.groups import Group
from chatsieve.store.search import SearchWords
from chatsieve.telegram.api import ApiBusy, ApiRejected, ChatMoved
from chatsieve.telegram.post import Sender, identify
from chatsieve.web.dashboard.visit import Visit, as_number
from chatsieve.wording import page_words

PAGE = 50
MOST_ASKED = 10  # Names that one page asks Telegram for
NAME_SECONDS = 2


async def page(visit: Visit) -> Response:
    chat, typed, skip = visit.group.chat, visit.text("q").strip(), max(0, visit.number("skip"))
    sought = SearchWords.of(typed)
    found = await visit.site.reading(
        lambda db: search.list_people(db, chat, sought, PAGE + 1, skip)
    )
    nameless = [each.id for each in found[:PAGE] if not each.name][:MOST_ASKED]
    asked = await asyncio.gather(*(_ask_telegram(visit, each) for each in nameless))
    named = {each.id: each for each in asked if each}
    rows = [
        (named.get(each.id, each), members.get(visit.db, chat, each.id), _role(visit, each))
        for each in found[:PAGE]
    ]
    return visit.page("members", rows=rows, sought=typed, older=len(found) > PAGE and skip + PAGE)


def _role(visit: Visit, who: Sender) -> str:
    if groups.is_staff(visit.db, visit.group, who.id):
        return "admin"
    if trust := members.get(visit.db, visit.group.chat, who.id).trust:
        return trust
    group = visit.group._replace(checks="doubt")  # Someone is new whether or not it checks them.
    return "newcomer" if standing.of(visit.db, group, who, visit.core.now()).newcomer else "member"


async def _ask_telegram(visit: Visit, person: int) -> Sender | None:
    """Stores their name. Gives None if there is no such account, and no name if it cannot tell."""
    if person <= 0:  # A channel's id has the form of a supergroup's.
        return None if Group(person).is_basic else Sender(person, "")
    if api := visit.site.api:
        with suppress(ApiBusy, ChatMoved):
            try:
                member = await api.call(
                    "getChatMember", NAME_SECONDS, chat_id=visit.chat, user_id=person
                )
            except ApiRejected as error:
                is_unknown = error.says("user not found") or error.says("id_invalid")
                return None if is_unknown else Sender(person, "")
            who = identify(member["user"])
            members.note_name(visit.db, visit.group.chat, who, visit.core.now())
            return who
    return Sender(person, "")


async def set_trust(visit: Visit) -> Response:
    require_right(visit.admin)
    choice, _, given = visit.text("change").partition(":")
    person, trusted = as_number(given or visit.text("id")), choice == "trust"
    who = search.find_person(visit.db, [visit.group.chat], person) or await _ask_telegram(
        visit, person
    )
    if not who and person and members.get(visit.db, visit.group.chat, person).trust:
        who = Sender(person, "")  # Trust in an id that was mistyped can still be withdrawn.
    if not who:
        return visit.done(page_words.NO_SUCH_ACCOUNT(id=person), tone="error")
    with visit.db.writing():
        choices.set_trust(visit.core, visit.group, who, trusted, visit.admin)
    said = page_words.TRUSTED if trusted else page_words.UNTRUSTED
    return visit.done(said(name=who.name or who.id))
