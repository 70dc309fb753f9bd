"""What an uploaded file would teach, before it does."""

from collections import Counter
from typing import NamedTuple

from chatsieve.core import Core
from chatsieve.importing import imports
from chatsieve.moderation import quota
from chatsieve.wording import file_words
from chatsieve_model.files import Contents, plain
from chatsieve_model.records import LABELS, Example, ImportSummary, Label

SAMPLES_OF_A_LABEL = 3


class Preview(NamedTuple):
    summary: ImportSummary
    totals: Counter[Label]
    samples: list[Example]
    skipped: str
    doubts: list[str]
    is_ambiguous: bool  # It may be one message or many, so it cannot be learnt yet.
    may_be_whole: bool  # It is read as lines, but is short enough to be one message.


def of_file(core: Core, file: Contents, chat: int | None) -> Preview:
    pending, samples = imports.from_upload(file), []
    if chat:
        quota.require_room(core, chat, pending.examples)
    for label in LABELS:
        samples += [each for each in file.examples if each.label == label][:SAMPLES_OF_A_LABEL]
    return Preview(
        core.engine.foresee(chat, pending.examples),
        Counter(each.label for each in file.examples),
        samples,
        file_words.skipped_reasons(pending.skipped),
        pending.doubts,
        bool(plain.ambiguous([file])),
        plain.might_be_one_message(file),
    )
