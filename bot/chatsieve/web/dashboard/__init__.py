"""The dashboard: pages rendered on the server, which call what the chat commands call."""

from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from chatsieve.web.dashboard import entering, lessons, overview, review, settings, trying, uploads
from chatsieve.web.dashboard.rendering import failure
from chatsieve.web.dashboard.visit import FORM_BYTES, route
from chatsieve.web.site import Site


def build(site: Site) -> Starlette:
    MultiPartParser.spool_max_size = trying.BODY_BYTES  # So that no picture touches the disk
    routes = [
        Route("/enter", entering.enter, methods=["GET", "POST"], max_body_size=FORM_BYTES),
        route("/", overview.groups_page),
        route("/leave", None, entering.leave),
        route("/{chat}/overview", overview.page),
        route("/{chat}/review", review.page, review.act),
        route("/{chat}/labels", lessons.labels_page, lessons.act, shared=True),
        route("/{chat}/upload", None, uploads.upload, shared=True, limit=uploads.UPLOAD_BYTES),
        route("/{chat}/preview", None, uploads.decide, shared=True),
        route("/{chat}/take-back", None, uploads.take_back, shared=True),
        route("/{chat}/export", uploads.export, shared=True),
        route("/{chat}/try", trying.page, trying.page, shared=True, limit=trying.BODY_BYTES),
        route("/{chat}/members", settings.members_page, settings.set_trust),
        route("/{chat}/settings", settings.page, settings.act),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]
    app = Starlette(routes=routes, exception_handlers={HTTPException: failure})
    app.state.site = site
    return app
