"""Putting the routes together."""

from contextlib import AbstractAsyncContextManager

from starlette.applications import Starlette
from starlette.routing import BaseRoute, Mount

from chatsieve.intake.polling import Poller
from chatsieve.intake.webhook import Webhook
from chatsieve.runtime import Runtime
from chatsieve.settings import DEFAULT_PORT, Settings
from chatsieve.web import hook, monitoring
from chatsieve.web.server import serving
from chatsieve.web.site import Site


def beside_bot(
    config: Settings, runtime: Runtime, intake: Poller | Webhook
) -> AbstractAsyncContextManager[None]:
    routes = monitoring.routes(runtime, intake.health)
    if isinstance(intake, Webhook):
        routes.append(hook.route(intake))
    site = Site(runtime.core, runtime.router.admins, runtime.jobs, runtime.sources, runtime.api)
    app = build(config, site, routes)
    return serving(app, config.host, config.port or DEFAULT_PORT)


def build(config: Settings, site: Site, routes: list[BaseRoute]) -> Starlette:
    """Each part is imported only if it is on: they take a good deal of memory."""
    if key := config.api_key.get_secret_value():
        from chatsieve.web import api

        routes.append(Mount("/api/v1", api.build(site, key)))
    if site.core.dashboard:
        from chatsieve.web import dashboard

        routes.append(Mount("", dashboard.build(site)))
    return Starlette(routes=routes)
