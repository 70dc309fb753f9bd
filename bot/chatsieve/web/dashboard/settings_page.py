"""Settings: the choices that the chat has."""

from starlette.responses import Response

from chatsieve.admin import menu
from chatsieve.core import Refusal
from chatsieve.features import rules
from chatsieve.features.links import link_menus, linking
from chatsieve.features.rules import rulebook
from chatsieve.incidents import choices, descriptions
from chatsieve.store import groups
from chatsieve.store.groups import Group
from chatsieve.web.dashboard import history_page
from chatsieve.web.dashboard.visit import Visit, as_number
from chatsieve.web.memory import Note
from chatsieve.wording import link_words, menu_words, page_words
from chatsieve.wording.refusals import Refused

_REACH_OTHER_GROUPS = ("link", "unlink", "copy")


async def page(visit: Visit) -> Response:
    # A link rests on one admin's rights in each group, so the operator can only end one.
    own = [] if visit.is_operator else await visit.own_groups()
    db, group = visit.db, groups.current(visit.db, visit.group.chat)
    visit.group = group  # Asking Telegram may have ended a link.
    offered = _offered(visit, own)
    ticked = [each for each in offered if group.link and each.link == group.link]
    preview = []
    if depth := visit.text("depth"):
        ticked = _ticked(visit, offered)
        try:
            preview = link_menus.preview(visit.core, _plan(visit, ticked, depth))
        except Refusal as refusal:
            visit.note = Note(str(refusal), "error")
    return await visit.page(
        "settings",
        settings=menu.settings(visit.core, group),
        log_value=menu.log_value(group),
        cards=choices.cards_go_to(group),
        rules=rules.listed(visit.core, group),
        linked={each.chat: each for each in groups.linked(db, group)},
        link_summary=link_menus.summary(visit.core, group).text,
        own={each.chat for each in own},
        offered=offered,
        ticked=ticked,
        preview=preview,
        at=visit.text("at"),
        undo=history_page.undo_offer(visit),
    )


def _offered(visit: Visit, own: list[Group]) -> list[Group]:
    confirmed = {each.chat for each in own}
    found = linking.candidates(visit.core, visit.group, visit.user)
    return [each for each in found if each.chat in confirmed]


def _ticked(visit: Visit, offered: list[Group]) -> list[Group]:
    given = [*visit.request.query_params.getlist("with"), *visit.text("chats").split()]
    return [each for each in offered if link_menus.ALL in given or str(each.chat) in given]


def _plan(visit: Visit, ticked: list[Group], depth: str) -> linking.Plan:
    return linking.plan(visit.core, visit.group, ticked, link_menus.depth_named(depth), visit.admin)


async def act(visit: Visit) -> Response:
    if "undo" in visit.form:
        return visit.done(history_page.take_back(visit))
    what, _, value = visit.text("change").partition(":")
    own = await visit.own_groups() if what in _REACH_OTHER_GROUPS else []
    try:
        with visit.db.writing():
            # Asking Telegram took time, and may have ended a link.
            visit.group = groups.current(visit.db, visit.group.chat)
            if what in _REACH_OTHER_GROUPS:
                said = _change_links(visit, what, value, own)
            else:
                said = _change(visit, what, value)
    except Refusal as refusal:
        if what != "rule":
            raise
        visit.note = Note(str(refusal), "error")
        return await page(visit)  # With no redirect, so that it shows what was typed
    return visit.done(said)


def _change_links(visit: Visit, what: str, value: str, own: list[Group]) -> str:
    core, group = visit.core, visit.group
    if what == "link":
        plan = _plan(visit, _ticked(visit, _offered(visit, own)), value)
        linking.link(core, plan, visit.admin)
        return link_words.LINKED(count=len(plan.chosen))
    if what == "copy":
        return link_words.COPIED(count=linking.copy_settings(core, group, visit.admin))
    other = groups.current(core.db, as_number(value))
    if other.chat not in (group.chat, *(each.chat for each in own)):
        raise Refusal(Refused.ADMINS_ONLY)
    linking.unlink(core, other, visit.admin_of(other.chat))
    return link_words.UNLINKED(group=descriptions.title(other).text)


def _change(visit: Visit, what: str, value: str) -> str:
    core, group, admin = visit.core, visit.group, visit.admin
    if what == "log":
        to_me = value == "me" and not visit.is_operator
        choices.send_cards_to(core, group, admin.id if to_me else None, admin)
        return page_words.CARDS_GO(cards=choices.cards_go_to(groups.current(core.db, group.chat)))
    if what == "rule":
        kind: rulebook.Kind = "block" if value == "block" else "allow"
        added = rules.add(core, group, visit.text("phrase"), kind, admin)
        return rules.rules_added(added).text
    if what == "unrule":
        number = as_number(value)
        rule = next((each for each in rulebook.in_force(core.db, group) if each.id == number), None)
        rules.remove(core, group, number, admin)
        return page_words.RULE_REMOVED(rule=rule.text) if rule else page_words.RULE_IS_GONE()
    choices.choose(core, group, what, value, admin)
    return page_words.SAVED(
        setting=menu_words.TITLES[what](), choice=menu_words.CHOICES[what][value]()
    )
