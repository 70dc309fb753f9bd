"""Finding a person, and their page."""

import asyncio
import re
from contextlib import suppress
from typing import NamedTuple

from starlette.responses import Response

from chatsieve.admin import people
from chatsieve.core import Refusal
from chatsieve.dialog import targets
from chatsieve.features.links import bans
from chatsieve.store import groups, incidents, members, sanction_log, search, tables
from chatsieve.store.connection import Store
from chatsieve.store.groups import Group
from chatsieve.store.search import SearchWords
from chatsieve.telegram.api import ApiBusy, ApiRejected, ChatMoved
from chatsieve.telegram.post import Json, Sender, identify
from chatsieve.telegram.statuses import is_present
from chatsieve.web.dashboard import history_page, review_cards
from chatsieve.web.dashboard.rendering import PageError
from chatsieve.web.dashboard.visit import Visit
from chatsieve.wording import link_words, page_words
from chatsieve.wording.refusals import Refused

PAGE = 50
MOST_ASKED = 10  # Names that one page asks Telegram for
NAME_SECONDS = 2
MOST_INCIDENTS = 20
_ID = re.compile(r"-?[1-9][0-9]{0,17}")


class Membership(NamedTuple):
    """What Telegram says of someone in a group. It is all empty if it cannot tell."""

    who: Sender | None = None
    status: str = ""
    is_nobody: bool = False


async def _ask_telegram(visit: Visit, chat: int, person: int) -> Membership:
    if person <= 0:  # A channel's id has the form of a supergroup's.
        return Membership(is_nobody=Group(person).is_basic)
    if api := visit.site.api:
        with suppress(ApiBusy, ChatMoved):
            try:
                member = await api.call("getChatMember", NAME_SECONDS, chat_id=chat, user_id=person)
            except ApiRejected as error:
                return Membership(
                    is_nobody=error.says("user not found") or error.says("id_invalid")
                )
            return Membership(identify(member["user"]), _status(member))
    return Membership()


def _status(member: Json) -> str:
    if member["status"] == "restricted":
        return "restricted" if member.get("can_send_messages") else "muted"
    return "member" if is_present(member) else str(member["status"])


async def members_page(visit: Visit) -> Response:
    db, group, now = visit.db, visit.group, visit.core.now()
    typed = visit.text("q").strip()
    plain = targets.without_links(typed)

    def find(db: Store) -> tuple[list[Sender], int]:
        page, more = visit.paged(search.list_people(db, group.chat, SearchWords.of(plain)), PAGE)
        return [search.with_name(db, group.chat, each) for each in page], more

    found, more = await visit.site.reading(find)
    nameless = [each.id for each in found if not each.name][:MOST_ASKED]
    asked = await asyncio.gather(*(_ask_telegram(visit, group.chat, each) for each in nameless))
    named = {each.who.id: each.who for each in asked if each.who}
    for who in named.values():
        members.note_name(db, group.chat, who, now)
    listed = [named.get(each.id, each) for each in found]
    is_listed = any(str(each.id) == plain for each in found)
    if _ID.fullmatch(plain) and not (is_listed or visit.number("skip")):  # Never heard from
        there = await _ask_telegram(visit, group.chat, int(plain))
        listed += [] if there.is_nobody else [there.who or Sender(int(plain), "")]
    rows = [
        (
            who,
            people.role(db, group, who, now),
            people.trusting(db, group, who),
            people.in_force(db, group.chat, who.id, now),
        )
        for who in listed
    ]
    return await visit.page("members", rows=rows, typed=typed, more=more)


class InGroup(NamedTuple):
    """The person in one group."""

    group: Group
    status: str
    standing: str
    choices: list[str]
    may_carry_ban: bool


async def _find(visit: Visit, among: list[Group]) -> tuple[Sender, dict[Group, Membership]]:
    """With the page's own group, and those of the others that know them."""
    person = visit.number("id")
    known = await visit.site.reading(lambda db: people.known_in(db, among, person))
    shown = [visit.group, *(each for each in known if each.chat != visit.chat)]
    answers = await asyncio.gather(*(_ask_telegram(visit, each.chat, person) for each in shown))
    if answers[0].is_nobody and not known:
        raise PageError(404, page_words.NO_SUCH_ACCOUNT(id=person))
    names = (each for each in (answers[0].who, *known.values()) if each and each.name)
    return next(names, Sender(person, "")), dict(zip(shown, answers, strict=True))


async def page(visit: Visit) -> Response:
    core, db = visit.core, visit.db
    visible = [visit.group, *await visit.administered(groups.linked(db, visit.group))]
    who, answers = await _find(visit, visible)
    may_ban_elsewhere = len(visible) > 1 and not visit.is_operator  # It takes an admin's rights.
    places = [
        InGroup(
            group,
            there.status,
            people.standing_in(core, group, who, visible).text,
            people.open_choices(core, group, who, there.status),
            may_ban_elsewhere and bool(bans.ban_to_carry(core, group, who)),
        )
        for group, there in answers.items()
    ]
    records = [each for group in answers for each in sanction_log.of_person(db, group.chat, who.id)]
    records.sort(key=lambda each: each.id or 0, reverse=True)
    accounts = [people.account_of(db, each) for each in records]
    numbers = [each for group in answers for each in incidents.singled_out(db, group.chat, who.id)]
    latest = sorted(numbers, reverse=True)[:MOST_INCIDENTS]
    return await visit.page(
        "person",
        who=who,
        places=places,
        group_names={each.chat: each.title or str(each.chat) for each in answers},
        accounts=accounts,
        cases=await review_cards.of(visit, latest, {each.chat for each in answers}),
        more_cases=len(numbers) > MOST_INCIDENTS,
        kept_days=tables.INCIDENT_DAYS,
        undo=history_page.undo_offer(visit) if visit.note.text else None,
    )


async def act(visit: Visit) -> Response:
    if "undo" in visit.form:
        return visit.done(history_page.take_back(visit))
    who, _ = await _find(visit, [visit.group])
    if "carry" in visit.form:
        return await _ban_in_the_rest(visit, who)
    with visit.db.writing():
        said = people.act(visit.core, visit.group, who, visit.text("change"), visit.admin)
    return visit.done(said)


async def _ban_in_the_rest(visit: Visit, who: Sender) -> Response:
    await visit.administered(groups.relatives(visit.db, visit.group))  # For their rights there
    with visit.db.writing():
        if not (incident := bans.ban_to_carry(visit.core, visit.group, who)):
            raise Refusal(Refused.NO_GROUP_LEFT)
        count = bans.ban_in_the_rest(visit.core, incident, visit.admin)
    return visit.done(link_words.BANNING(count=count))
