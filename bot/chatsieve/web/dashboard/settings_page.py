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
from chatsieve.wording import menu_words, page_words
from chatsieve.wording.refusals import Refused

_REACH_OTHER_GROUPS = ("share", "link", "unlink", "copy")


async def page(visit: Visit) -> Response:
    db, group = visit.db, visit.group
    partners = visit.core.engine.partners(group.chat)
    # Sharing and links rest on one admin's rights in each group, so the operator can only end them.
    own = [] if visit.is_operator else await visit.own_groups()
    linked = {each.chat: each for each in groups.relatives(db, group)}
    unlinked = [each for each in own if each.chat != group.chat and each.chat not in linked]
    others = {each.chat: each for each in [*(groups.current(db, at) for at in partners), *unlinked]}
    return visit.page(
        "settings",
        current={
            setting: choices.chosen(group, setting) for setting in choices.offered(visit.core)
        },
        notes={each: menu.source_note(visit.core, group, each).text for each in visit.core.sources},
        budget=group.budget(visit.core.budget),
        cards=choices.cards_go_to(group),
        rules=sorted(rulebook.in_force(db, group), reverse=True),
        others=[(each, at in partners) for at, each in others.items() if at != group.chat],
        linked=linked,
        own={each.chat for each in own},
        may_link=bool(unlinked) and group.family in (None, visit.user),
        undo=history_page.undo_offer(visit),
    )


async def act(visit: Visit) -> Response:
    if "undo" in visit.form:
        return visit.done(history_page.take_back(visit))
    what, _, value = visit.text("change").partition(":")
    own = await visit.own_groups() if what in _REACH_OTHER_GROUPS else []
    with visit.db.writing():
        # Asking Telegram took time, and may have ended a link.
        visit.group = groups.current(visit.db, visit.group.chat)
        if what in ("link", "unlink", "copy"):
            said = _change_links(visit, what, value, own)
        else:
            said = _change(visit, what, value)
    return visit.done(said)


def _change_links(visit: Visit, what: str, value: str, own: list[Group]) -> str:
    core, group = visit.core, visit.group
    if what == "link":
        own = [groups.current(core.db, each.chat) for each in own]
        return link_menus.describe(linking.link_all(core, group, own, visit.admin))
    if what == "copy":
        return menu_words.COPIED(count=linking.copy_settings(core, group, visit.admin))
    other = groups.current(core.db, as_number(value))
    if other.chat not in (group.chat, *(each.chat for each in own)):
        raise Refusal(Refused.ADMINS_ONLY)
    linking.unlink(core, other, visit.admin_of(other.chat))
    return menu_words.UNLINKED(group=descriptions.title(other).text)


def _change(visit: Visit, what: str, value: str) -> str:
    core, group, admin = visit.core, visit.group, visit.admin
    if what == "log":
        to_me = value == "me" and not visit.is_operator
        choices.send_cards_to(core, group, admin.id if to_me else None, admin)
        return page_words.CARDS_GO(cards=choices.cards_go_to(groups.current(core.db, group.chat)))
    if what in ("share", "unshare"):
        if not (other := groups.find(core.db, as_number(value))):
            raise Refusal(Refused.ADMINS_ONLY)
        was_shared = other.chat in core.engine.partners(group.chat)
        if what == "unshare" and not was_shared:  # Or any group's title could be had by its id.
            return page_words.NOT_SHARED()
        linking.share(core, group, other, what == "share", admin)
        return page_words.SHARING[what](group=descriptions.title(other).text)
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
