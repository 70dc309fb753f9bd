"""Uploads and imports."""

from chatsieve.wording.line import Line, _
from chatsieve_model.files import FileError

SUMMARY = _("Learnt {learnt:,}, already known {known:,}, relabelled {relabelled:,}, skipped 0.")
SUMMARY_WITH_REASONS = _(
    "Learnt {learnt:,}, already known {known:,}, relabelled {relabelled:,}, "
    "skipped {skipped:,} ({reasons})."
)
TRUSTED = _("Members newly trusted: {count:,}.")
BLOCKED = _("Phrases newly blocked: {count:,}.")
GUESSED = _("Read {name} as {encoding}. If that is wrong, give --encoding.")
CAN_TAKE_BACK = _("The operator can take it back: it is import {number}.")
_SKIPPED = {
    "with no text": _("{count:,} with no text"),
    "with no label": _("{count:,} with no label"),
    "above the header": _("{count:,} above the header"),
}
_PLACES = {
    "": _("{name}: {cause}"),
    "line": _("{name}, line {number}: {cause}"),
    "item": _("{name}, item {number}: {cause}"),
    "sample": _("{name}, sample {number}: {cause}"),
}


def skipped(reason: str, count: int) -> str:
    """The other reasons arise on the command line alone."""
    return _SKIPPED[reason](count=count) if reason in _SKIPPED else f"{count:,} {reason}"


def fault(error: FileError) -> str:
    """Babel finds the causes where the readers raise them."""
    unit, number = error.place or ("", 0)
    return _PLACES[unit](name=error.name, number=number, cause=Line(error.cause)(**error.values))
