"""Labelled files, in and out."""

import asyncio
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryFile
from typing import IO

from starlette.datastructures import UploadFile
from starlette.responses import Response, StreamingResponse

from chatsieve.core import Core, Refusal
from chatsieve.features.importing import imports
from chatsieve.incidents import descriptions
from chatsieve.incidents.rulings import require_right
from chatsieve.store import history
from chatsieve.web.dashboard.rendering import HEADERS, explanation
from chatsieve.web.dashboard.visit import Visit
from chatsieve.web.memory import Note, Upload
from chatsieve.wording import file_words
from chatsieve.wording.refusals import Refused
from chatsieve_model import Error, InputError, files
from chatsieve_model.files import UNITS, WRITERS, Unit

UPLOAD_BYTES = 10 * 2**20


async def upload(visit: Visit) -> Response:
    """Keep a file until the admin decides. A faulty one waits too, for other hints."""
    require_right(visit.admin)
    if not isinstance(file := visit.form.get("file"), UploadFile) or not file.filename:
        raise Refusal(Refused.NO_FILE)
    waiting = Upload(visit.user, visit.chat, file.filename, await file.read(), _hints(visit))
    visit.site.uploads.add(waiting)
    return _to_preview(visit, waiting, _unit(visit.text("one_message_per")))


def _hints(visit: Visit) -> files.Hints:
    given = (
        visit.text(name).strip() or None for name in ("text_column", "label_column", "encoding")
    )
    text_column, label_column, encoding = given
    return files.Hints(files.label_in(visit.text("label")), text_column, label_column, encoding)


def _to_preview(visit: Visit, upload: Upload, unit: Unit | None) -> Response:
    return visit.done("", f"preview?upload={upload.key}&one_message_per={unit or ''}")


def _not_waiting(visit: Visit) -> Response:
    if visit.site.uploads.learnt.get(visit.text("upload")):
        return visit.done(file_words.LEARNT_ALREADY(), "labels")
    return visit.done(file_words.NOT_WAITING(), "labels", tone="warning")


async def preview_page(visit: Visit) -> Response:
    if not (waiting := visit.site.uploads.find(visit.text("upload"), visit.user, visit.chat)):
        return _not_waiting(visit)
    unit = _unit(visit.text("one_message_per"))
    try:
        preview = await _preview(visit, waiting, unit)
    except Error as error:
        visit.note = Note(explanation(error), "error")
        return await visit.page("preview", upload=waiting, unit=unit, preview=None)
    doubts = list(map(file_words.for_the_form, preview.doubts))
    return await visit.page("preview", upload=waiting, unit=unit, preview=preview, doubts=doubts)


async def decide(visit: Visit) -> Response:
    require_right(visit.admin)
    uploads, choice = visit.site.uploads, visit.text("choice")
    if not (waiting := uploads.find(visit.text("upload"), visit.user, visit.chat)):
        return _not_waiting(visit)
    if choice == "learn" and not waiting.learning:
        waiting.learning = asyncio.create_task(_learn(visit, waiting))
    if waiting.learning:  # The browser shows the answer to a second tap, so that waits too.
        return visit.done(await asyncio.shield(waiting.learning), "labels")
    if choice == "again":
        waiting.hints = _hints(visit)
        return _to_preview(visit, waiting, _unit(visit.text("one_message_per")))
    if unit := _unit(choice):
        return _to_preview(visit, waiting, unit)
    uploads.pop(waiting.key)
    return visit.done(file_words.CANCELLED(), "labels")


def _unit(name: str) -> Unit | None:
    return name if name in UNITS else None


def _parse(upload: Upload, unit: Unit | None) -> files.Contents:
    return files.parse(upload.name, upload.data, upload.hints._replace(one_message_per=unit))


async def _preview(visit: Visit, upload: Upload, unit: Unit | None) -> imports.Preview:
    def foresee(core: Core) -> imports.Preview:
        return imports.preview(core, _parse(upload, unit), upload.chat)

    async with visit.site.uploads.reading:
        return await visit.site.apart(foresee)


async def _learn(visit: Visit, upload: Upload) -> str:
    unit = _unit(visit.text("one_message_per"))  # As on the page that was confirmed

    def learn(core: Core) -> tuple[str, bool]:
        pending = imports.from_upload(_parse(upload, unit))
        summary = imports.take_in(core, pending, upload.chat)
        undo = [file_words.CAN_TAKE_BACK()] if summary.id else []
        return " ".join([imports.describe(summary, pending), *undo]), bool(summary.id)

    try:
        said, has_changed = await visit.site.apart(learn)
    finally:
        visit.site.uploads.pop(upload.key)
    visit.site.uploads.learnt.put(upload.key, True)
    if has_changed:
        _record(visit, upload.name, "learnt")
    return said


def _record(visit: Visit, name: str, result: str) -> None:
    chat, now = visit.group.chat, visit.core.now()
    with visit.db.writing():
        history.add(visit.db, chat, visit.admin, now, "upload", {"file": name}, result)


async def take_back(visit: Visit) -> Response:
    require_right(visit.admin)
    engine, admin, number = visit.core.engine, visit.admin, visit.number("upload")
    if number not in (each.id for each in engine.uploads(visit.chat)):
        if number in (each.id for each in engine.imports()):
            return visit.done(file_words.NO_SUCH_UPLOAD(), "labels", tone="error")
        return visit.done(file_words.TAKEN_BACK_ALREADY(), "labels", tone="warning")
    try:
        taken, freed = await visit.site.apart(lambda core: imports.take_back(core, number, admin))
    except InputError:  # Another admin got there first.
        return visit.done(file_words.TAKEN_BACK_ALREADY(), "labels", tone="warning")
    _record(visit, taken.name, "taken back")
    said = file_words.TAKEN_BACK(name=taken.name, count=taken.labels)
    return visit.done(f"{said} {descriptions.freed(freed)}".strip(), "labels")


async def export(visit: Visit) -> Response:
    form = "csv" if visit.text("format") == "csv" else "jsonl"

    def write(core: Core) -> IO[bytes]:
        """Into a file, so that neither memory nor the database's log waits on a slow reader."""
        file = TemporaryFile(dir=core.db.path and core.db.path.parent)  # noqa: SIM115
        file.writelines(line.encode() for line in WRITERS[form](core.engine.examples(visit.chat)))
        return file

    def read(file: IO[bytes]) -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from iter(partial(file.read, 2**16), b"")

    written = await visit.site.in_turn(visit.group.chat, write)
    attached = {"Content-Disposition": f'attachment; filename="labels.{form}"'}
    return StreamingResponse(read(written), 200, HEADERS | attached, "application/octet-stream")
