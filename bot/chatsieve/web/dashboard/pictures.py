"""A card's picture. It passes through here, since its address at Telegram holds the token."""

import re

from starlette.responses import Response

from chatsieve.botapi.api import ApiBusy, ApiRejected
from chatsieve.botapi.pictures import LARGEST_FILE, pictures_in
from chatsieve.store import incidents
from chatsieve.web.dashboard.rendering import HEADERS, PageError
from chatsieve.web.dashboard.visit import Visit
from chatsieve.wording import page_words

# By how the file starts, whatever its sender called it. None of these can hold a script.
_TYPES = {
    "image/jpeg": rb"\xff\xd8\xff",
    "image/png": rb"\x89PNG\r\n",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
    "image/bmp": rb"BM",
}
# Review is loaded again after each decision, and its pictures need not be.
_HEADERS = HEADERS | {
    "Cache-Control": "private, max-age=300",
    "Vary": "Cookie",
    "Cross-Origin-Resource-Policy": "same-origin",
}


async def picture(visit: Visit) -> Response:
    incident, at = incidents.get(visit.db, visit.number("incident")), visit.number("at")
    found = pictures_in(incident.posts) if incident and incident.chat == visit.chat else []
    if not (visit.site.api and 0 <= at < len(found)):
        raise PageError(404, page_words.NO_PICTURE())
    try:
        async with visit.memory.downloads:
            data = await visit.site.api.download(found[at].file_id, LARGEST_FILE)
    except ApiRejected:
        raise PageError(404, page_words.NO_PICTURE()) from None
    except ApiBusy:
        raise PageError(503, page_words.PICTURE_DELAYED()) from None
    kind = next((kind for kind, start in _TYPES.items() if re.match(start, data)), None)
    if not kind or len(data) > LARGEST_FILE:
        raise PageError(404, page_words.NO_PICTURE())
    return Response(data, 200, _HEADERS, kind)
