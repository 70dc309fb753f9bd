"""Trading a link for a session, and ending one."""

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from chatsieve.core import Core
from chatsieve.store import logins
from chatsieve.web.dashboard.rendering import HEADERS, PageError, render
from chatsieve.web.dashboard.visit import COOKIE, Visit, speak_to
from chatsieve.web.memory import Memory, Note
from chatsieve.wording import page_words


async def enter(request: Request) -> Response:
    """Only a press of the button uses the link up, so a preview of it does not."""
    core: Core = request.app.state.site.core
    memory: Memory = request.app.state.memory
    key, old = request.query_params.get("key", ""), request.cookies.get(COOKIE, "")
    once = (await request.form(max_files=0)).get("once")
    # A second tap makes the browser drop the first one's cookie. Only that page knows its `once`.
    if once and (session := memory.sessions.get(f"{key} {once}")):
        return _signed_in(core, session)
    if (user := logins.holder(core.db, "link", key, core.now())) is None:
        if not _has_session(request):
            raise PageError(401, page_words.LINK_IS_SPENT())
        memory.notes.put(old, Note(page_words.SIGNED_IN_ALREADY()))
        return RedirectResponse("/", 303, HEADERS)
    speak_to(core, user)
    if request.method != "POST":
        return render("notice", text=page_words.LINK_WORKS_ONCE(), key=key)
    if request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        raise PageError(403, page_words.OPEN_THE_LINK())
    with core.db.writing():
        logins.revoke(core.db, key)
        logins.revoke(core.db, old)  # With its cookie replaced, signing out would miss it.
        session = logins.issue(core.db, "session", user, core.now())
    if once:
        memory.sessions.put(f"{key} {once}", session)
    return _signed_in(core, session)


def _signed_in(core: Core, session: str) -> Response:
    response = RedirectResponse("/", 303, HEADERS)
    secure = (core.dashboard or "").startswith("https:")
    response.set_cookie(
        COOKIE, session, logins.SECONDS["session"], secure=secure, httponly=True, samesite="lax"
    )
    return response


def _has_session(request: Request) -> bool:
    core: Core = request.app.state.site.core
    session = request.cookies.get(COOKIE, "")
    return logins.holder(core.db, "session", session, core.now()) is not None


async def leave(request: Request) -> Response:
    """It needs no session, since a second tap has none."""
    if request.method != "POST":
        if _has_session(request):
            return RedirectResponse("/", 303, HEADERS)
        return render("notice", text=page_words.SIGNED_OUT(), key="")
    if _has_session(request):
        await (visit := Visit(request)).read_form()
        logins.revoke(visit.db, visit.session)
    response = RedirectResponse("/leave", 303, HEADERS)
    if COOKIE in request.cookies:  # Another site's form comes without it, and must not clear it.
        response.delete_cookie(COOKIE)
    return response
