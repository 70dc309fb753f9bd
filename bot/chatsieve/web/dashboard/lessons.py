"""What a group has taught the model, and trying it out."""

import asyncio
import sys

from starlette.responses import Response

from chatsieve.core import Refusal
from chatsieve.judging import findings
from chatsieve.moderation.rulings import require_right
from chatsieve.web.dashboard.visit import Visit, as_number
from chatsieve.wording import card_words, page_words
from chatsieve.wording.refusals import Why
from chatsieve_model import files
from chatsieve_model.records import LABELS, Example, Message, Origin

PAGE = 25
TELLING_WORDS = 15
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


async def try_page(visit: Visit) -> Response:
    text = visit.text("text").replace("\r\n", "\n")
    finding = (
        findings.of_message(visit.core, visit.group, Message.of(text)) if text.strip() else None
    )
    words = {
        label: visit.core.engine.telling_words(visit.chat, label, TELLING_WORDS) for label in LABELS
    }
    return visit.page("try", text=text, finding=finding, words=words)
