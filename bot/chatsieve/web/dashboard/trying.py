"""Trying a text or a picture out."""

from starlette.datastructures import UploadFile
from starlette.responses import Response

from chatsieve.admin import cards
from chatsieve.core import Refusal
from chatsieve.judging import pictures
from chatsieve.lookups.pictures import MOST_BYTES, Unreadable
from chatsieve.web.dashboard.visit import FORM_BYTES, Visit
from chatsieve.wording.refusals import UNREADABLE, Why
from chatsieve_model.records import LABELS, Message

BODY_BYTES = MOST_BYTES + FORM_BYTES
TELLING_WORDS = 15


async def page(visit: Visit) -> Response:
    core, text = visit.core, visit.text("text").replace("\r\n", "\n")
    shown, finding = await _read_picture(visit), None
    if text.strip() or shown is not None:
        finding = pictures.of_message(core, visit.group, Message.of(text), shown or "")
    return visit.page(
        "try",
        text=text,
        picture_text=shown,
        reads_pictures="pictures" in core.sources,
        finding=finding,
        reason=finding and cards.reason(finding.reason, finding.quote).text,
        words={each: core.engine.telling_words(visit.chat, each, TELLING_WORDS) for each in LABELS},
    )


async def _read_picture(visit: Visit) -> str | None:
    file = visit.form.get("picture")
    if not (isinstance(file, UploadFile) and file.filename):
        return None
    if "pictures" not in visit.core.sources:
        raise Refusal(Why.NO_READER)
    try:
        return await visit.site.sources.read(await file.read())
    except Unreadable as error:
        raise Refusal(UNREADABLE[error.cause], count=MOST_BYTES // 2**20) from None
