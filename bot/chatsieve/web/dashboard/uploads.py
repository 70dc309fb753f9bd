"""Labelled files, in and out."""

from starlette.datastructures import UploadFile
from starlette.responses import Response

from chatsieve.core import Core, Refusal
from chatsieve.importing import imports
from chatsieve.moderation.rulings import require_right
from chatsieve.web.dashboard.rendering import HEADERS
from chatsieve.web.dashboard.visit import Visit
from chatsieve.wording import file_words
from chatsieve.wording.refusals import Why
from chatsieve_model import files
from chatsieve_model.files import WRITERS
from chatsieve_model.records import Example

UPLOAD_BYTES = 10 * 2**20


async def upload(visit: Visit) -> Response:
    require_right(visit.admin)
    if not isinstance(file := visit.form.get("file"), UploadFile) or not file.filename:
        raise Refusal(Why.NO_FILE)
    name, data = file.filename, await file.read()
    given = (visit.text(field).strip() or None for field in files.Hints._fields[1:])
    hints = files.Hints(files.label_in(visit.text("label")), *given)

    def learn(core: Core) -> str:
        pending = imports.from_files([files.parse(name, data, hints)])
        pending.examples = [Example(each.message, each.label) for each in pending.examples]
        summary = imports.take_in(core, pending, visit.chat)
        undo = [file_words.CAN_TAKE_BACK(number=summary.id)] if summary.id else []
        return " ".join([imports.describe(summary, pending), *pending.doubts, *undo])

    return visit.done(await visit.site.apart(learn), "labels")


async def export(visit: Visit) -> Response:
    form = "csv" if visit.text("format") == "csv" else "jsonl"

    def write(core: Core) -> str:
        return "".join(WRITERS[form](core.engine.examples(visit.chat)))

    attached = {"Content-Disposition": f'attachment; filename="labels.{form}"'}
    return Response(
        await visit.site.apart(write), 200, HEADERS | attached, "application/octet-stream"
    )
