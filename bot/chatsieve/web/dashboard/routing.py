"""What happens around every page: rights, a form's size, second taps and refusals."""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chatsieve.web.dashboard.rendering import Done, PageError, explanation, render
from chatsieve.web.dashboard.visit import ALL, Visit, as_number
from chatsieve.web.memory import Tap
from chatsieve.wording import languages, page_words
from chatsieve_model import Error
from chatsieve_model.engine import cause_of

FORM_BYTES = 2**17
MOST_DISCARDED_BYTES = 2**28

Handler = Callable[[Visit], Awaitable[Response]]


class TooLarge(Error):
    pass


def route(
    path: str,
    get: Handler,
    post: Handler | None = None,
    *,
    shared: bool = False,
    together: bool = False,
    file_bytes: int = 0,
) -> Route:
    """`shared` lets the operator open it for the shared scope, `together` for all groups."""
    handlers = {"GET": get, "HEAD": get, "POST": post}

    async def serve(visit: Visit, handler: Handler) -> Response:
        chat = visit.request.path_params.get("chat")
        if chat == ALL and together:
            await visit.enter_all()
        elif chat:
            await visit.enter_group(as_number(chat), shared=shared)
        if visit.request.method != "POST":
            return await handler(visit)
        await visit.read_form()
        response = await _once(visit, handler)
        await asyncio.to_thread(visit.db.sync)  # Before the page says that it is done
        return response

    async def endpoint(request: Request) -> Response:
        request = _limited(request, file_bytes)
        visit, handler = Visit(request), handlers[request.method]
        assert handler
        try:
            response = await serve(visit, handler)
        except Error as error:
            said = explanation(error)
            if request.method != "POST":
                raise PageError(400, said) from None
            response = visit.done(said, tone="error")
        except sqlite3.OperationalError as error:
            raise PageError(503, page_words.DATABASE_FAILED(error=cause_of(error))) from None
        finally:
            await request.close()
        if isinstance(response, Done):
            visit.memory.notes.put(visit.session, response.note)
        return response

    return Route(path, endpoint, methods=[method for method, each in handlers.items() if each])


async def _once(visit: Visit, handler: Handler) -> Response:
    """The browser shows the answer to a second tap, so that gets the answer to the first."""
    taps, sent = visit.memory.taps, visit.form.multi_items()
    form, last = hash((str(visit.request.url), *sent)), taps.pop(visit.session)
    if not visit.text("once"):
        return await handler(visit)
    tap = last if last and last.form == form else Tap(form, asyncio.ensure_future(handler(visit)))
    taps.put(visit.session, tap)
    try:
        return await asyncio.shield(tap.answer)
    except Exception:
        taps.pop(visit.session)  # It changed nothing, so it may be tried again.
        raise


def _limited(request: Request, file_bytes: int) -> Request:
    """The framework's own limit answers with a bare error, whatever the page would say."""
    size = 0

    async def receive() -> Message:
        nonlocal size
        while True:
            part = await request.receive()
            if (size := size + len(part.get("body", b""))) <= file_bytes + FORM_BYTES:
                return part
            # A browser reads no answer until it has sent everything.
            if not part.get("more_body") or size > MOST_DISCARDED_BYTES:
                raise TooLarge(
                    page_words.FILE_TOO_LARGE(count=file_bytes // 2**20)
                    if file_bytes
                    else page_words.FORM_TOO_LARGE()
                )

    return Request(request.scope, receive)


def in_browsers_language(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        accepted = Headers(raw=scope.get("headers", [])).get("Accept-Language", "")
        with languages.speaking(languages.closest(*accepted.split(","))):
            await app(scope, receive, send)

    return serve


async def failure_page(request: Request, error: Exception) -> Response:
    visit = None
    with suppress(PageError, sqlite3.Error):
        visit = Visit(request)  # First, since it settles the language
    status = error.status_code if isinstance(error, HTTPException) else 500
    stock = {404: page_words.NO_SUCH_PAGE, 500: page_words.OUR_FAULT}
    said = stock.get(status, page_words.BAD_REQUEST)(status=status)
    text = error.detail if isinstance(error, PageError) else said
    return render("failure", status, text=text, visit=visit)


async def abandoned(_: Request, __: Exception) -> Response:
    """The browser left in the middle of a form. That is no fault, and nobody reads this."""
    return Response(status_code=400)
