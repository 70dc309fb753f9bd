"""The HTTP API. `openapi.json` is made from its models and docstrings."""

import hmac
import sqlite3
from collections.abc import Mapping
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Query
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from chatsieve.detect import detection
from chatsieve.features.rules import rulebook
from chatsieve.incidents import lessons
from chatsieve.store import groups, stats
from chatsieve.store.groups import Admin
from chatsieve.store.logins import OPERATOR
from chatsieve.web.site import Site
from chatsieve.wording import page_words
from chatsieve_model.records import Label, Message, Verdict

GROUP_ID: dict[str, Any] = {"lt": 0, "gt": -(2**63), "description": "Default: every group."}

MAX_BODY_BYTES = 2**16  # Scoring this much takes a few hundredths of a second.


class Text(BaseModel):
    model_config = ConfigDict(extra="forbid")  # A misspelt "group" would teach every group.

    text: str
    group: Annotated[int | None, Field(**GROUP_ID)] = None
    extra: list[str] = Field([], description="Tokens for the message's structure.")

    @property
    def message(self) -> Message:
        return Message.of(self.text, self.extra)


class Labelled(Text):
    label: Label


class Answer(BaseModel):
    warning: str | None = Field(None, description="Present if the bot is not in that group.")


class Weighed(BaseModel):
    token: str
    weight: float


class Checked(Answer):
    verdict: Verdict
    score: float
    copy_of: Label | None = None
    rule: str | None = None
    clues: list[Weighed]


class Added(Answer):
    label: Label


class Removed(Answer):
    removed: bool = Field(description="Whether the message was known.")


class LabelCounts(BaseModel):
    spam: int
    ham: int


class GroupFigures(BaseModel):
    group: int
    messages: int
    stopped: int = Field(description="Deleted by the bot, and not overruled.")
    flagged: int = Field(description="Also what Telegram would not let the bot take down.")
    missed: int = Field(description="Left alone by the bot, and then called spam.")
    wrongly_deleted: int
    wrongly_flagged: int
    open: int = Field(description="Waiting for an admin, however old.")
    spam: int = Field(description="Removed, by the bot or by an admin.")
    not_removed: int = Field(description="It should be gone, but Telegram has not removed it.")
    held: int
    released: int = Field(description="Held, and brought back.")
    raids: int


class Stats(Answer):
    labels: LabelCounts
    groups: list[GroupFigures]


class Failure(BaseModel):
    error: str = Field(description="The cause.")


FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"model": Failure, "description": description}
    for status, description in {
        400: "The body cannot be read.",
        401: "The key is missing or wrong.",
        413: "The body is too large.",
        422: "The body is not JSON, or a field is missing, unknown or wrong.",
        503: "The database failed.",
    }.items()
}


def build(site: Site, key: str) -> ASGIApp:
    core = site.core
    api = FastAPI(
        title="chatsieve",
        version=version("chatsieve"),
        dependencies=[Depends(HTTPBearer(auto_error=False))],  # Only describes what the guard does
        docs_url=None,  # These two pages load scripts from elsewhere.
        redoc_url=None,
        responses=FAILURES,
        exception_handlers=dict.fromkeys(
            (HTTPException, RequestValidationError, sqlite3.Error), _failed
        ),
    )

    def group_of(group: int | None) -> int | None:
        return group and groups.current(core.db, group).chat

    def operator() -> Admin:
        return Admin(OPERATOR, page_words.OPERATOR())

    def answer(group: int | None, fields: Mapping[str, object]) -> JSONResponse:
        """An unknown group is no error, since one may be taught before the bot is added."""
        if group and not ((known := groups.find(core.db, group)) and known.present):
            fields = {**fields, "warning": f"the bot is not in the group {group}"}
        return JSONResponse(fields)

    @api.post("/check", response_model=Checked)
    async def check(body: Text) -> JSONResponse:
        """Judge a message, as `chatsieve check --json` does. Learns nothing."""
        judged = detection.judge_text(core, groups.current(core.db, body.group), body.message)
        return answer(body.group, rulebook.as_dict(judged))

    @api.post("/labels", response_model=Added)
    async def add_label(body: Labelled) -> JSONResponse:
        """Label a message as an admin would, in place of any earlier label."""
        if not (body.text.strip() or body.extra):
            raise HTTPException(422, "text: there is nothing to learn")
        lessons.change(core, group_of(body.group), body.message, body.label, operator())
        site.recalibrate()
        return answer(body.group, {"label": body.label})

    @api.delete("/labels", response_model=Removed)
    async def remove_label(body: Text) -> JSONResponse:
        """Unlearn a message, and say whether it was known."""
        removed = bool(core.engine.label_on(group_of(body.group), body.message))
        lessons.change(core, group_of(body.group), body.message, None, operator())
        site.recalibrate()
        return answer(body.group, {"removed": removed})

    @api.get("/stats", response_model=Stats)
    async def statistics(
        request: Request, group: Annotated[int | None, Query(**GROUP_ID)] = None
    ) -> JSONResponse:
        """The labels in a scope, and what was done in the last 30 days."""
        for name in request.query_params.keys() - {"group"}:  # Or it would answer for every group.
            raise HTTPException(422, f"{name!a:.40}: unknown; name a group with ?group=")
        chat, now = group_of(group), core.now()
        chats = [chat] if chat else [each.chat for each in groups.everywhere(core.db)]
        totals = await site.reading(
            lambda db: {at: stats.total(stats.by_day(db, at, now)) for at in chats}
        )
        figures = [{"group": at, **total._asdict()} for at, total in totals.items()]
        taught = core.engine.taught().get(chat, {"spam": 0, "ham": 0})
        return answer(group, {"labels": taught, "groups": figures})

    return _Guard(api, key)


async def _failed(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        field = next((part for part in reversed(problem["loc"]) if isinstance(part, str)), "body")
        return JSONResponse({"error": f"{field!a:.40}: {problem['msg']}"}, 422)
    return JSONResponse({"error": f"the database failed: {error}"}, 503)


class _Guard:
    """Checks the key before the body is read, and the body's size as it is."""

    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app = app
        self._key = key.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        allowed = scheme.lower() == "bearer" and hmac.compare_digest(
            given.encode("latin-1"), self._key
        )
        if not allowed and scope["path"] != "/api/v1/openapi.json":
            refusal = {"error": "send the API key as: Authorization: Bearer KEY"}
            await JSONResponse(refusal, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
            return
        if scope["query_string"] and scope["method"] != "GET":  # Or it would teach every group.
            await JSONResponse({"error": "put the group in the body"}, 422)(scope, receive, send)
            return
        room = MAX_BODY_BYTES

        async def limited() -> Any:
            nonlocal room
            part = await receive()
            if (room := room - len(part.get("body", b""))) < 0:
                raise HTTPException(413, f"the body is over {MAX_BODY_BYTES:,} bytes")
            return part

        # Every body is JSON, whatever `curl -d` calls it.
        headers = [header for header in scope["headers"] if header[0] != b"content-type"]
        scope["headers"] = [*headers, (b"content-type", b"application/json")]
        await self._app(scope, limited, send)
