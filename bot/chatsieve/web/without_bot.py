"""Serving the dashboard and the API with no bot in the process."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from functools import partial

from chatsieve.botapi.api import Api
from chatsieve.connection import connected
from chatsieve.core import Core
from chatsieve.lookups.sources import Sources
from chatsieve.maintenance import rebuilding
from chatsieve.moderation.admins import Admins
from chatsieve.settings import DEFAULT_PORT, Settings
from chatsieve.standalone import cancel_on_signals
from chatsieve.web import app, server
from chatsieve.web.site import Site


async def run(config: Settings, core: Core, on_ready: Callable[[], None]) -> None:
    """Until SIGINT or SIGTERM. Decisions are stored, and `chatsieve run` makes their calls."""
    async with AsyncExitStack() as stack:
        admins = api = None
        if config.token:
            application = await stack.enter_async_context(connected(config))
            admins = Admins(core, api := Api(application.bot))
        await serve(config, Site(core, admins, sources=Sources(config), api=api), on_ready)


async def serve(config: Settings, site: Site, on_ready: Callable[[], None]) -> None:
    cancel_on_signals()
    site.core.dashboard = config.dashboard_address
    site.recalibrate()
    site.jobs.start("rebuilding", partial(rebuilding.in_background, site.core))
    async with server.serving(
        app.build(config, site, []), config.host, config.port or DEFAULT_PORT
    ):
        on_ready()
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
    await site.jobs.stop()
    await site.sources.reader.close()
