"""The list of groups, and each one's figures."""

from starlette.responses import RedirectResponse, Response

from chatsieve.admin import reasons
from chatsieve.admin.reviewing import wrong_deletion_rate
from chatsieve.store import search, stats
from chatsieve.store.messages import DAY
from chatsieve.web.dashboard.rendering import HEADERS
from chatsieve.web.dashboard.visit import Visit


async def groups_page(visit: Visit) -> Response:
    own = await visit.own_groups()
    if len(own) == 1 and not visit.is_operator:
        return RedirectResponse(f"/{own[0].chat}/overview", 303, HEADERS)
    waiting = await visit.site.reading(
        lambda db: {each.chat: search.count_waiting(db, each.chat) for each in own}
    )
    return await visit.page("groups", groups=own, waiting=waiting)


async def page(visit: Visit) -> Response:
    core, group, now = visit.core, visit.group, visit.core.now()
    days = await visit.site.reading(lambda db: stats.by_day(db, group.chat, now))
    total = stats.total(days)
    return await visit.page(
        "overview",
        total=total,
        days=list(days.values()),
        dates=[day * DAY for day in days],
        not_ready=reasons.not_ready(core, group.chat),
        rate=wrong_deletion_rate(total),
        budget=group.budget(core.budget).delete,
    )
