"""Uploads and imports."""

import re
from collections import Counter

from chatsieve.wording.languages import Line, _, ngettext
from chatsieve_model.files import FileError
from chatsieve_model.records import ImportSummary

SUMMARY = _("Learnt {learnt:,}, already known {known:,}, relabelled {relabelled:,}, skipped 0.")
SUMMARY_WITH_REASONS = _(
    "Learnt {learnt:,}, already known {known:,}, relabelled {relabelled:,}, "
    "skipped {skipped:,} ({reasons})."
)
KEPT = ngettext("Kept {count:,} correction by an admin.", "Kept {count:,} corrections by admins.")
TRUSTED = _("Members newly trusted: {count:,}.")
PHRASES = {
    "block": _("Phrases newly blocked: {count:,}."),
    "suspect": _(
        "Phrases newly suspect: {count:,}. Members write those too, so they only hold or flag. "
        "To have one delete, /block it."
    ),
}
GUESSED = _(
    "Read {name} as {encoding}, in which a line says “{line}”. "
    "If that is wrong, name the right one with --encoding."
)
_CONTRADICTED = ngettext(
    "{count:,} text has both labels, and the last one counts: “{text}”.",
    "{count:,} texts have both labels, and the last one counts. One is “{text}”.",
)
CAN_TAKE_BACK = _("You can take it back under Uploaded files.")
CANCELLED = _("Cancelled. Nothing was learnt.")
NOT_WAITING = _("That file is no longer waiting to be learnt. Upload it again.")
LEARNT_ALREADY = _("That file has been learnt already.")
TAKEN_BACK = ngettext(
    "Took back {name}, with {count:,} label.", "Took back {name}, with {count:,} labels."
)
TAKEN_BACK_ALREADY = _("That upload has been taken back already.")
NO_SUCH_UPLOAD = _("That is not this group's upload.")
_SKIPPED = {
    "with no text": _("{count:,} with no text"),
    "with no label": _("{count:,} with no label"),
    "above the header": _("{count:,} above the header"),
}
# The other reasons arise on the command line alone. These differ in the singular.
_ONE_SKIPPED = {
    "service messages": "service message",
    "from banned members": "from a banned member",
    "phrases": "phrase",
    "ignored words": "ignored word",
}
_PLACES = {
    "": _("{name}: {cause}"),
    "line": _("{name}, line {number}: {cause}"),
    "item": _("{name}, item {number}: {cause}"),
    "sample": _("{name}, sample {number}: {cause}"),
}
# The readers name the command line's options. On the upload form, these stand in their place.
FIELDS = {
    "--label": _("Messages with no label"),
    "--text-column": _("Text column"),
    "--label-column": _("Label column"),
    "--encoding": _("Encoding"),
}
_FIELD = _("the field “{title}”")
_OPTION = re.compile(rf"(?:{'|'.join(FIELDS)})(?![\w-])")
_FOR_THE_OPERATOR = {
    "`chatsieve train`": _("a database, not text; ask whoever runs the bot to import it"),
    "`chatsieve import`": _(
        "a Telegram export has no labels; ask whoever runs the bot to import it"
    ),
}


def skipped(reason: str, count: int) -> str:
    if reason in _SKIPPED:
        return _SKIPPED[reason](count=count)
    return f"{count:,} {_ONE_SKIPPED.get(reason, reason) if count == 1 else reason}"


def skipped_reasons(counts: Counter[str]) -> str:
    return ", ".join(skipped(*each) for each in (+counts).items())


def contradicted(summary: ImportSummary) -> str:
    words = summary.contradicted_sample[:80].split()
    return _CONTRADICTED(count=summary.contradicted, text=" ".join(words))


def fault(error: FileError) -> str:
    """For the dashboard. Babel finds the causes where the readers raise them."""
    unit, number = error.place or ("", 0)
    reworded = (line for command, line in _FOR_THE_OPERATOR.items() if command in error.cause)
    cause = for_the_form(next(reworded, Line(error.cause))(**error.values))
    return _PLACES[unit](name=error.name, number=number, cause=cause)


def for_the_form(text: str) -> str:
    return _OPTION.sub(lambda option: _FIELD(title=FIELDS[option[0]]()), text)
