"""Settings: the choices that the chat has."""

from starlette.responses import Response

from chatsieve.admin import answers, menu
from chatsieve.core import Refusal
from chatsieve.moderation import blocking, choices
from chatsieve.store import groups, rules
from chatsieve.web.dashboard.visit import Visit, as_number
from chatsieve.wording import page_words
from chatsieve.wording.refusals import Why


async def page(visit: Visit) -> Response:
    db, group = visit.db, visit.group
    partners = visit.core.engine.partners(group.chat)
    # Sharing rests on one person being an admin of both, so the operator can only end it.
    own = [] if visit.is_operator else await visit.own_groups()
    others = {each.chat: each for each in [*(groups.current(db, at) for at in partners), *own]}
    return visit.page(
        "settings",
        current={setting: menu.chosen(group, setting) for setting in choices.offered(visit.core)},
        notes={each: menu.source_note(visit.core, group, each).text for each in visit.core.sources},
        budget=group.budget(visit.core.budget),
        cards=menu.cards_go_to(group),
        rules=sorted(rules.of(db, group.chat), reverse=True),
        others=[(each, at in partners) for at, each in others.items() if at != group.chat],
    )


async def act(visit: Visit) -> Response:
    core, group, admin = visit.core, visit.group, visit.admin
    what, _, value = visit.text("change").partition(":")
    if what == "share":
        await visit.own_groups()
    with core.db.writing():
        if what == "log":
            to_me = value == "me" and not visit.is_operator
            choices.send_cards_to(core, group, admin.id if to_me else None, admin)
        elif what in ("share", "unshare"):
            if not (other := groups.find(core.db, as_number(value))):
                raise Refusal(Why.ADMINS_ONLY)
            choices.share(core, group, other, what == "share", admin)
        elif what == "rule":
            kind: rules.Kind = "block" if value == "block" else "allow"
            added = blocking.add(core, group, visit.text("phrase"), kind, admin)
            return visit.done(answers.rules_added(added).text)
        elif what == "unrule":
            blocking.remove(core, group, as_number(value), admin)
        else:
            choices.choose(core, group, what, value, admin)
    return visit.done(page_words.SAVED())
