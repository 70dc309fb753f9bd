"""The dashboard: pages rendered on the server, which call what the chat commands call."""

from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from chatsieve.features.pictures.reading import MOST_BYTES
from chatsieve.web.dashboard import (
    entering,
    history_page,
    labels_page,
    overview,
    people,
    review,
    review_cards,
    routing,
    settings_page,
    trying,
    uploads,
)
from chatsieve.web.dashboard.routing import FORM_BYTES, in_browsers_language, route
from chatsieve.web.memory import Memory
from chatsieve.web.site import Site


def build(site: Site) -> Starlette:
    MultiPartParser.spool_max_size = MOST_BYTES + FORM_BYTES  # So that no picture touches the disk
    routes = [
        Route("/enter", entering.enter, methods=["GET", "POST"], max_body_size=FORM_BYTES),
        Route("/leave", entering.leave, methods=["GET", "POST"], max_body_size=FORM_BYTES),
        route("/", overview.groups_page),
        route("/{chat}/overview", overview.page),
        route("/{chat}/review", review.page, review.act, together=True),
        route("/{chat}/picture", review_cards.picture),
        route("/{chat}/labels", labels_page.labels_page, labels_page.act, shared=True),
        route(
            "/{chat}/upload",
            labels_page.to_labels,
            uploads.upload,
            shared=True,
            file_bytes=uploads.UPLOAD_BYTES,
        ),
        route("/{chat}/preview", uploads.preview_page, uploads.decide, shared=True),
        route("/{chat}/take-back", labels_page.to_labels, uploads.take_back, shared=True),
        route("/{chat}/export", uploads.export, shared=True),
        route("/{chat}/try", trying.page, trying.act, shared=True, file_bytes=MOST_BYTES),
        route("/{chat}/members", people.members_page),
        route("/{chat}/person", people.page, people.act),
        route("/{chat}/entry", history_page.entry_page, shared=True),
        route("/{chat}/history", history_page.page, history_page.act, shared=True, together=True),
        route("/{chat}/settings", settings_page.page, settings_page.act),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]
    app = Starlette(
        routes=routes,
        middleware=[Middleware(in_browsers_language)],
        exception_handlers={
            HTTPException: routing.failure_page,
            Exception: routing.failure_page,
            ClientDisconnect: routing.abandoned,
        },
    )
    app.state.site, app.state.memory = site, Memory()
    return app
