"""Trading a link for a session, and ending one."""

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from chatsieve.core import Core
from chatsieve.store import logins
from chatsieve.web.dashboard.rendering import HEADERS, PageError, render
from chatsieve.web.dashboard.visit import COOKIE, Visit
from chatsieve.wording import page_words


async def enter(request: Request) -> Response:
    """Only a press of the button uses the link up, so a preview of it does not."""
    core: Core = request.app.state.site.core
    key = request.query_params.get("key", "")
    if (user := logins.holder(core.db, "link", key, core.now())) is None:
        raise PageError(401, page_words.LINK_IS_SPENT())
    if request.method != "POST":
        return render("notice", text=page_words.LINK_WORKS_ONCE(), key=key)
    if request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        raise PageError(403, page_words.OPEN_THE_LINK())
    with core.db.writing():
        logins.revoke(core.db, key)
        session = logins.issue(core.db, "session", user, core.now())
    response = RedirectResponse("/", 303, HEADERS)
    secure = (core.dashboard or "").startswith("https:")
    response.set_cookie(
        COOKIE, session, logins.SECONDS["session"], secure=secure, httponly=True, samesite="lax"
    )
    return response


async def leave(visit: Visit) -> Response:
    logins.revoke(visit.db, visit.session)
    response = render("notice", text=page_words.SIGNED_OUT(), key="")
    response.delete_cookie(COOKIE)
    return response
