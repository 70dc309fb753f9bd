"""Trying a text or a picture out."""

import secrets

from starlette.datastructures import UploadFile
from starlette.responses import Response

from chatsieve.admin import reasons
from chatsieve.core import Core, Refusal
from chatsieve.detect import detection
from chatsieve.detect.detection import Judgement
from chatsieve.features.pictures.reading import MOST_BYTES, Unreadable
from chatsieve.telegram.text import MESSAGE_LIMIT, Text
from chatsieve.web.dashboard.visit import Visit
from chatsieve.web.memory import Note, Trial
from chatsieve.wording import page_words
from chatsieve.wording.refusals import UNREADABLE, Refused
from chatsieve_model.records import LABELS, Clue, Label, Message

TYPICAL_WORDS = 15


async def act(visit: Visit) -> Response:
    """The text stays out of the address, which a proxy may log."""
    text, error = visit.text("text").replace("\r\n", "\n"), ""
    try:
        read = await _read_picture(visit)
    except Refusal as refusal:
        read, error = None, str(refusal)
    if len(text) > MESSAGE_LIMIT:
        error = page_words.FORM_TOO_LARGE()
    elif not (error or text.strip()) and read is None:
        error = page_words.NOTHING_TO_TRY()
    key = secrets.token_urlsafe(8)
    visit.memory.trials.put(f"{visit.session} {key}", Trial(text, read, bool(error)))
    return visit.done(error, f"try?tried={key}", tone="error" if error else "done")


async def page(visit: Visit) -> Response:
    core, key, judged = visit.core, visit.text("tried"), None
    trial = visit.memory.trials.get(f"{visit.session} {key}")
    if trial and not trial.is_refused:
        shown = trial.picture_text or ""
        judged = detection.judge_text(core, visit.group, Message.of(trial.text), media_text=shown)
    elif key and not (trial or visit.note.text):
        visit.note = Note(page_words.TRIAL_FORGOTTEN(), "warning")
    return await visit.page(
        "try",
        trial=trial or Trial(),
        has_reader="pictures" in core.sources,
        reads_pictures=_reads_pictures(visit),
        most_bytes=MOST_BYTES,
        judged=judged,
        reasons=judged and _reasons(visit, judged),
        clues=judged and reasons.worth_showing(judged.result.clues),
        words=await visit.site.in_turn(
            visit.group.chat,
            lambda own: {each: _typical_words(own, visit.chat, each) for each in LABELS},
        ),
    )


def _typical_words(core: Core, chat: int | None, label: Label) -> list[tuple[str, int, int]]:
    found = core.engine.typical_words(chat, label, 5 * TYPICAL_WORDS)
    return [row for row in found if reasons.worth_showing([Clue(row[0], 0)])][:TYPICAL_WORDS]


def _reasons(visit: Visit, judged: Judgement) -> list[str]:
    """The score on its scale and, wherever the verdict does not follow from that, why."""
    core, result = visit.core, judged.result
    besides_the_score = [hit for hit in judged.hits if hit.kind != "score"]
    reason = Text.join(" ", reasons.of_hits(besides_the_score)).text
    if not_ready := reasons.not_ready(core, visit.chat):
        return [reason, not_ready]
    cutoffs = core.engine.cutoffs(visit.chat, visit.group.terms(core.budget))
    if not reason and result.copy_of == "ham":
        reason = page_words.CLEARED_COPY()
    elif not reason and judged.verdict == "unsure":
        is_short = result.score > cutoffs.delete
        reason = page_words.TOO_SHORT() if is_short else page_words.IN_BETWEEN()
    return [reason, reasons.score_line(core, visit.group, result.score)]


def _reads_pictures(visit: Visit) -> bool:
    """The shared labels have no settings."""
    core = visit.core
    return core.may_ask(visit.group, "pictures") if visit.chat else "pictures" in core.sources


async def _read_picture(visit: Visit) -> str | None:
    file = visit.form.get("picture")
    if not (isinstance(file, UploadFile) and file.filename):
        return None
    if "pictures" not in visit.core.sources:
        raise Refusal(Refused.NO_READER)
    if not _reads_pictures(visit):
        raise Refusal(Refused.PICTURES_ARE_OFF)
    try:
        return str((await visit.site.sources.read(await file.read()))["text"])
    except Unreadable as error:
        raise Refusal(UNREADABLE[error.cause], count=MOST_BYTES // 2**20) from None
