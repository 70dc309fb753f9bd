"""The address to which Telegram sends updates."""

import sqlite3
from urllib.parse import unquote, urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from chatsieve.intake.webhook import Webhook

MAX_BODY_BYTES = 2**20
SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"


def route(webhook: Webhook) -> Route:
    async def receive(request: Request) -> Response:
        if not webhook.is_telegram(request.headers.get(SECRET_HEADER, "")):
            raise HTTPException(403, "wrong secret token")
        try:
            update = await request.json()
        except (ValueError, RecursionError, ClientDisconnect):
            update = None
        if not isinstance(update, dict):
            raise HTTPException(400, "the body is not a JSON object")
        try:
            await webhook.receive(update)
        except sqlite3.Error as error:
            webhook.health.note_failure(error)
            raise HTTPException(503, "the update could not be stored") from None
        return Response()

    path = unquote(urlsplit(webhook.url).path)
    return Route(path, receive, methods=["POST"], max_body_size=MAX_BODY_BYTES)
