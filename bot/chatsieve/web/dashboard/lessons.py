"""What a group has taught the model, and trying it out."""

import asyncio
import sys

from starlette.datastructures import UploadFile
from starlette.responses import Response

from chatsieve.core import Core, Refusal
from chatsieve.importing import imports
from chatsieve.judging import findings
from chatsieve.moderation.rulings import require_right
from chatsieve.web.dashboard.rendering import HEADERS
from chatsieve.web.dashboard.visit import Visit, as_number
from chatsieve.wording import card_words, file_words, page_words
from chatsieve.wording.refusals import Why
from chatsieve_model import files
from chatsieve_model.files import WRITERS
from chatsieve_model.records import LABELS, Example, Message, Origin

PAGE = 25
TELLING_WORDS = 15
UPLOAD_BYTES = 10 * 2**20
VIEWS = ("all", "spam", "ham", "wrong")


async def labels_page(visit: Visit) -> Response:
    core, engine = visit.core, visit.core.engine
    view, sought = visit.text("view") if visit.text("view") in VIEWS else "all", visit.text("q")
    older = None
    if view == "wrong":
        found = engine.suspects(visit.chat, visit.group.budget(core.budget))
    else:
        for _ in engine.indexing() if sought else ():
            await asyncio.sleep(0.001)
        before = visit.number("before", sys.maxsize)
        found = engine.search(visit.chat, sought, files.label_in(view), before, PAGE + 1)
        older = len(found) > PAGE and found[PAGE - 1].id
    return visit.page(
        "labels",
        taught=engine.taught().get(visit.chat, {}),
        view=view,
        sought=sought,
        found=found[:PAGE],
        older=older,
    )


async def act(visit: Visit) -> Response:
    require_right(visit.admin)
    engine, chat = visit.core.engine, visit.chat
    choice, _, number = visit.text("change").partition(":")
    with visit.db.writing():
        if not (lesson := engine.lesson(chat, as_number(number))):
            raise Refusal(Why.RULED_SINCE)
        old = lesson.example
        if choice in LABELS:
            origin = Origin("admin", visit.admin.id, old.origin.sender, visit.core.now())
            engine.teach(chat, Example(old.message, choice, origin))
        else:
            engine.unlearn_message(chat, old.message)
    visit.site.recalibrate()
    return visit.done((card_words.ANSWERS[choice] if choice in LABELS else page_words.UNLEARNT)())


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


async def try_page(visit: Visit) -> Response:
    text = visit.text("text").replace("\r\n", "\n")
    finding = (
        findings.of_message(visit.core, visit.group, Message.of(text)) if text.strip() else None
    )
    words = {
        label: visit.core.engine.telling_words(visit.chat, label, TELLING_WORDS) for label in LABELS
    }
    return visit.page("try", text=text, finding=finding, words=words)
