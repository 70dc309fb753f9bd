"""Putting the routes together, and serving them beside the bot or without one."""

import asyncio
import logging
import socket
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    asynccontextmanager,
    contextmanager,
    suppress,
)
from functools import partial
from urllib.parse import unquote, urlsplit

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.types import ASGIApp

from chatsieve.core import Core
from chatsieve.dialog.staff import Admins
from chatsieve.runtime import upkeep
from chatsieve.runtime.connecting import connected
from chatsieve.runtime.intake import Poller, Webhook
from chatsieve.runtime.running import Runtime
from chatsieve.runtime.wiring import Sources
from chatsieve.settings import DEFAULT_PORT, Settings
from chatsieve.standalone import cancel_on_signals
from chatsieve.telegram.transport import BotApi
from chatsieve.web import monitoring
from chatsieve.web.site import Site
from chatsieve_model import Error

log = logging.getLogger(__name__)

MAX_BODY_BYTES = 2**20
SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # They are the bot's.


@asynccontextmanager
async def serving(app: ASGIApp, host: str, port: int) -> AsyncIterator[None]:
    """Raises Error if the address cannot be had."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise Error(f"cannot listen on {host} port {port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each reply takes 40 ms.
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=1,
    )
    server = _Server(config)
    task = asyncio.create_task(server.serve([listener]))
    log.info("Listening on %s port %d", host, port)
    try:
        yield
    finally:
        server.should_exit = True
        await task


def webhook_route(webhook: Webhook) -> Route:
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


def beside_bot(
    config: Settings, runtime: Runtime, intake: Poller | Webhook
) -> AbstractAsyncContextManager[None]:
    routes = monitoring.routes(runtime, intake.health)
    if isinstance(intake, Webhook):
        routes.append(webhook_route(intake))
    site = Site(runtime.core, runtime.router.admins, runtime.jobs, runtime.sources, runtime.api)
    app = build(config, site, routes)
    return serving(app, config.host, config.port or DEFAULT_PORT)


def build(config: Settings, site: Site, routes: list[BaseRoute]) -> Starlette:
    """Each part is imported only if it is on: they take a good deal of memory."""
    if key := config.api_key:
        from chatsieve.web import http_api

        routes.append(Mount("/api/v1", http_api.build(site, key)))
    if site.core.dashboard:
        from chatsieve.web import dashboard

        routes.append(Mount("", dashboard.build(site)))
    return Starlette(routes=routes)


async def run_without_bot(config: Settings, core: Core, on_ready: Callable[[], None]) -> None:
    """Until SIGINT or SIGTERM. Decisions are stored, and `chatsieve run` makes their calls."""
    async with AsyncExitStack() as stack:
        admins = api = None
        if config.token:
            application = await stack.enter_async_context(connected(config))
            admins = Admins(core, api := BotApi(application.bot))
        await serve(config, Site(core, admins, sources=Sources(config), api=api), on_ready)


async def serve(config: Settings, site: Site, on_ready: Callable[[], None]) -> None:
    cancel_on_signals()
    site.core.dashboard = config.dashboard_address
    site.recalibrate()
    site.jobs.start_steps("rebuilding", partial(upkeep.rebuilding_steps, site.core))
    async with serving(build(config, site, []), config.host, config.port or DEFAULT_PORT):
        on_ready()
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
    await site.jobs.stop()
    await site.sources.reader.close()
