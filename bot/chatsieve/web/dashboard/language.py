"""The browser's language, until a visit shows which one the admin's Telegram speaks."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from chatsieve.wording import languages


def in_browsers_language(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        accepted = Headers(raw=scope.get("headers", [])).get("Accept-Language", "")
        with languages.speaking(languages.closest(*accepted.split(","))):
            await app(scope, receive, send)

    return serve
