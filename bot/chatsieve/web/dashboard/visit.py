"""One request to the dashboard: who makes it, and whether they may."""

import asyncio
import hmac
import re
import sqlite3
from collections.abc import Awaitable, Callable

from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from chatsieve.botapi.api import ApiBusy
from chatsieve.store import groups, logins
from chatsieve.store.groups import Admin, Group
from chatsieve.store.logins import OPERATOR
from chatsieve.web.dashboard.rendering import HEADERS, PageError, render
from chatsieve.web.site import Site
from chatsieve.wording import file_words, page_words
from chatsieve.wording.refusals import Why
from chatsieve_model import Error
from chatsieve_model.files import FileError

COOKIE = "chatsieve"
FORM_BYTES = 2**17


class Visit:
    """Raises HTTPException without a session."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.site: Site = request.app.state.site
        self.core, self.db = self.site.core, self.site.core.db
        self.session = request.cookies.get(COOKIE, "")
        if (user := logins.holder(self.db, "session", self.session, self.core.now())) is None:
            raise PageError(401, page_words.NOT_SIGNED_IN())
        self.user, self.is_operator = user, user == OPERATOR
        self.csrf = hmac.new(self.session.encode(), b"csrf", "sha256").hexdigest()
        self.form = FormData()
        self.group = Group(0, page_words.SHARED())
        self.admin = Admin(OPERATOR, page_words.OPERATOR(), self.is_operator, self.is_operator)

    @property
    def chat(self) -> int | None:
        return self.group.chat or None

    async def administered(self, candidates: list[Group]) -> list[Group]:
        """Those that Telegram says the visitor administers at this moment."""
        if self.is_operator:
            return candidates
        if not self.site.admins:
            raise PageError(503, page_words.NO_TOKEN())
        try:
            known = await asyncio.gather(
                *(self.site.admins.fetch(each.chat) for each in candidates)
            )
        except ApiBusy:
            raise PageError(503, Why.RIGHTS_UNCONFIRMED.value()) from None
        return [
            each
            for each, listed in zip(candidates, known, strict=True)
            if listed and groups.admin(self.db, each.chat, self.user)
        ]

    async def own_groups(self) -> list[Group]:
        known = (
            groups.everywhere(self.db)
            if self.is_operator
            else groups.administered_by(self.db, self.user)
        )
        return [
            each
            for each in await self.administered(known)
            if not groups.is_only_a_log(self.db, each)
        ]

    async def enter_group(self, chat: int, *, shared: bool) -> None:
        if not chat and shared and self.is_operator:
            return
        group = groups.find(self.db, chat)
        if not (group and await self.administered([group])):
            if group and groups.admin(self.db, group.chat, self.user):  # When last heard
                if groups.current(self.db, chat).present:
                    raise PageError(503, Why.RIGHTS_UNCONFIRMED.value())
                raise PageError(404, Why.BOT_REMOVED.value())
            raise PageError(404, page_words.NOT_YOUR_GROUP())
        self.group = groups.current(self.db, chat)
        self.admin = groups.admin(self.db, group.chat, self.user) or self.admin

    async def read_form(self) -> None:
        self.form = await self.request.form(max_files=1, max_fields=200)
        if not hmac.compare_digest(self.text("csrf").encode(errors="replace"), self.csrf.encode()):
            raise PageError(403, page_words.OLD_FORM())

    def text(self, name: str) -> str:
        value = self.form.get(name, self.request.query_params.get(name, ""))
        return value if isinstance(value, str) else ""

    def number(self, name: str, default: int = 0) -> int:
        return as_number(self.text(name)) if self.text(name) else default

    def page(self, template: str, **values: object) -> Response:
        return render(
            template,
            200,
            visit=self,
            note=self.site.notes.pop(self.session, ""),
            page=template,
            **values,
        )

    def done(self, note: str, page: str = "") -> Response:
        """Go back to the page, which says this once."""
        self.site.notes[self.session] = note
        here = self.request.url.replace(scheme="", netloc="")
        target = f"/{self.group.chat}/{page}" if page else here
        return RedirectResponse(target, 303, HEADERS)


def as_number(text: object) -> int:
    if not re.fullmatch(r"-?[0-9]{1,18}", str(text).strip()):
        raise PageError(400, page_words.NOT_A_NUMBER())
    return int(str(text))


Handler = Callable[[Visit], Awaitable[Response]]


def route(
    path: str,
    get: Handler | None,
    post: Handler | None = None,
    *,
    shared: bool = False,
    limit: int = FORM_BYTES,
) -> Route:
    """With `shared`, the operator may also open it for the shared scope."""
    handlers = {"GET": get, "HEAD": get, "POST": post}

    async def endpoint(request: Request) -> Response:
        visit, handler = Visit(request), handlers[request.method]
        assert handler
        try:
            if "chat" in request.path_params:
                await visit.enter_group(as_number(request.path_params["chat"]), shared=shared)
            if request.method == "POST":
                await visit.read_form()
            return await handler(visit)
        except Error as error:
            note = file_words.fault(error) if isinstance(error, FileError) else str(error)
            return visit.done(note, "" if get else "labels")
        except sqlite3.OperationalError as error:
            raise PageError(503, page_words.DATABASE_FAILED(error=error)) from None
        finally:
            await request.close()

    methods = [method for method, handler in handlers.items() if handler]
    return Route(path, endpoint, methods=methods, max_body_size=limit)
