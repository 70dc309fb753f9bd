"""One request to the dashboard: who makes it, and whether they may."""

import asyncio
import hmac
import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import TypeVar

from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response

from chatsieve.core import Core
from chatsieve.store import groups, logins, recipients
from chatsieve.store.groups import Admin, Group
from chatsieve.store.logins import OPERATOR
from chatsieve.telegram.api import ApiBusy
from chatsieve.web.dashboard.rendering import Done, PageError, render
from chatsieve.web.memory import Memory, Note, Place, Tone
from chatsieve.web.site import Site
from chatsieve.wording import languages, page_words
from chatsieve.wording.refusals import Refused

COOKIE = "chatsieve"
ALL = "all"  # In an address, in place of a group's id

T = TypeVar("T")


class Visit:
    """Raises HTTPException without a session."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.site: Site = request.app.state.site
        self.memory: Memory = request.app.state.memory
        self.core, self.db = self.site.core, self.site.core.db
        self.session = request.cookies.get(COOKIE, "")
        if (user := logins.holder(self.db, "session", self.session, self.core.now())) is None:
            raise PageError(401, page_words.NOT_SIGNED_IN())
        self.user, self.is_operator = user, user == OPERATOR
        speak_to(self.core, user)
        self.csrf = hmac.new(self.session.encode(), b"csrf", "sha256").hexdigest()
        self.form = FormData()
        self.group = Group(0, page_words.SHARED())
        self.groups: dict[int, Group] = {}  # Those that the page is about, once rights are checked
        self.at = ""  # How the address names them
        self.place = Place()  # Where the next page shows the answer to a form, even a refusal

    @cached_property
    def note(self) -> Note:
        """What the last form has to say, which is said once."""
        return self.memory.notes.pop(self.session) or Note()

    @property
    def admin(self) -> Admin:
        return self.admin_of(self.group.chat)

    def admin_of(self, chat: int) -> Admin:
        rights = self.is_operator
        unlisted = Admin(OPERATOR, page_words.OPERATOR.singular, rights, rights)  # Others read it.
        return groups.admin(self.db, chat, self.user) or unlisted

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
            raise PageError(503, Refused.RIGHTS_UNCONFIRMED.value()) from None
        return [
            each
            for each, listed in zip(candidates, known, strict=True)
            if listed and groups.admin(self.db, each.chat, self.user)
        ]

    def known_groups(self) -> list[Group]:
        """As last heard from Telegram. That will do for naming them, but not for opening them."""
        if not self.is_operator:
            return groups.administered_by(self.db, self.user)
        everywhere = groups.everywhere(self.db)
        return [each for each in everywhere if not groups.is_only_a_log(self.db, each)]

    async def own_groups(self) -> list[Group]:
        return await self.administered(self.known_groups())

    async def enter_all(self) -> None:
        self.groups, self.at = {each.chat: each for each in await self.own_groups()}, ALL

    async def enter_group(self, chat: int, *, shared: bool) -> None:
        if not chat and shared and self.is_operator:
            self.groups, self.at = {0: self.group}, "0"
            return
        group = groups.find(self.db, chat)
        if not (group and await self.administered([group])):
            if group and groups.admin(self.db, group.chat, self.user):  # When last heard
                if groups.current(self.db, chat).present:
                    raise PageError(503, Refused.RIGHTS_UNCONFIRMED.value())
                raise PageError(404, Refused.BOT_REMOVED.value())
            raise PageError(404, page_words.NOT_YOUR_GROUP())
        self.group = groups.current(self.db, chat)
        self.groups, self.at = {self.group.chat: self.group}, str(self.group.chat)

    async def read_form(self) -> None:
        self.form = await self.request.form(max_files=1, max_fields=200)
        if not hmac.compare_digest(self.text("csrf").encode(errors="replace"), self.csrf.encode()):
            raise PageError(403, page_words.OLD_FORM())

    def text(self, name: str) -> str:
        value = self.form.get(name, self.request.query_params.get(name, ""))
        return value if isinstance(value, str) else ""

    def number(self, name: str, default: int = 0) -> int:
        return as_number(self.text(name)) if self.text(name) else default

    def paged(self, items: Iterable[T], size: int) -> tuple[list[T], int]:
        """Those that the address asks for, and what the next page skips, if there is one."""
        skip = max(0, self.number("skip"))
        found = list(islice(items, skip, skip + size + 1))
        return found[:size], skip + size if len(found) > size else 0

    async def page(self, template: str, **values: object) -> Response:
        """Rendered in a thread, so no template may use the database."""
        values |= {"visit": self, "note": self.note, "known": self.known_groups()}
        return await asyncio.to_thread(render, template, 200, **values)

    def done(self, text: str, page: str = "", *, tone: Tone = "done") -> Done:
        """Go back to the page, which says this once."""
        here = self.request.url.replace(scheme="", netloc="")
        return Done(f"/{self.at}/{page}" if page else str(here), Note(text, tone, self.place))


def speak_to(core: Core, user: int) -> None:
    """For the rest of the request, in their Telegram's language if that is known."""
    if language := recipients.language_of(core.db, user):
        languages.current.set(language)


def as_number(text: object) -> int:
    if not re.fullmatch(r"-?[0-9]{1,18}", str(text).strip()):
        raise PageError(400, page_words.NOT_A_NUMBER())
    return int(str(text))
