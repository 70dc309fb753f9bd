"""The page for a request that cannot be served."""

import sqlite3
from contextlib import suppress

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from chatsieve.web.dashboard.rendering import PageError, render
from chatsieve.web.dashboard.visit import Visit
from chatsieve.wording import page_words


async def page(request: Request, error: Exception) -> Response:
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
