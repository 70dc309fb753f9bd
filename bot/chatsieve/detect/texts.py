"""Detectors that read a message's words: its score, copies of spam, and the name shown with it."""

from functools import partial

from chatsieve.detect import addresses, detection, lookalikes
from chatsieve.detect.detection import ANY_POST, ANY_TEXT, Context, Detector, Finding
from chatsieve.store import incidents
from chatsieve.store.incident_records import Hit, Weight
from chatsieve.telegram.contents import SPELT_IN_EMOJI
from chatsieve_model.records import Likeness, Message, Result

SHORTEST_ADVERT_NAME = 20  # In characters. Scoring every short name would double the work.


def _untilted(context: Context) -> Result | None:
    """The result to go by, unless the message is a copy, whose score the label has tilted."""
    if not context.result.repeat:
        return context.result
    if context.once(_is_original):
        return context.core.engine.classify(
            context.message, None, context.group.terms(context.core.budget)
        )
    return None


def spam_score(context: Context) -> Finding | None:
    if result := _untilted(context):
        return Finding(result=result) if result.verdict == "spam" else None
    repeat = context.result.repeat
    is_spam_anyway = repeat and (repeat.likeness, repeat.verdict) == ("commonplace", "spam")
    return Finding(result=context.result) if is_spam_anyway else None


def doubtful_score(context: Context) -> Finding | None:
    result = context.result
    is_doubtful = result.verdict == "unsure" and not (result.repeat or context.is_cleared)
    return Finding(result=result) if is_doubtful else None


def _is_original(context: Context) -> bool:
    repeat = context.result.repeat
    if not repeat or repeat.likeness == "commonplace":
        return False
    return lookalikes.posted_it_first(context, repeat, by_files=repeat.likeness == "file")


def copy(likeness: Likeness, context: Context) -> Finding | None:
    repeat = context.result.repeat
    if not repeat or repeat.likeness != likeness or context.once(_is_original):
        return None
    if likeness == "commonplace" and repeat.verdict == "spam":
        return None
    return Finding(result=context.result, copy_of=repeat.original.digest)


def original(context: Context) -> Finding | None:
    return Finding(result=_untilted(context)) if context.once(_is_original) else None


def advert_in_notice(context: Context) -> Finding | None:
    is_advert = addresses.promotes_an_address(context.post.text)
    return Finding(context.post.text) if is_advert and not context.result.copy_of else None


def custom_emoji(context: Context) -> Finding | None:
    is_spelt = SPELT_IN_EMOJI in context.posts[0].extra
    return Finding() if is_spelt and not context.result.copy_of else None


def advert_name(context: Context) -> Finding | None:
    """A newcomer's own name is judged with the rest of their profile."""
    core, post = context.core, context.posts[0]
    name = post.byline
    if len(name) < SHORTEST_ADVERT_NAME or (context.may_hold and name == post.sender.name):
        return None
    judged = detection.judge_text(core, context.group, Message.of(name), context.terms)
    if not judged.verdict == judged.result.verdict == "spam":
        return None
    # One card for a name is enough, and none once an admin has seen this message.
    own = incidents.about(core.db, post)
    is_seen = own and own.outcome.ruled_by is not None
    is_raised = any(each.outcome.ruled_by is None for each in context.earlier("advert name"))
    return None if is_seen or is_raised else Finding(name, judged.result, Message.of(name))


ROWS = (
    Detector(
        partial(copy, "distinctive"),
        ANY_TEXT,
        Hit("copy", Weight.SPAM, at_least="delete", penalty="ban"),
    ),
    Detector(partial(copy, "file"), ANY_TEXT, Hit("reused file", Weight.SPAM)),
    Detector(partial(copy, "commonplace"), ANY_TEXT, Hit("commonplace copy", Weight.DOUBT)),
    Detector(original, ANY_POST, Hit("original", Weight.DOUBT)),
    Detector(spam_score, ANY_TEXT, Hit("score", Weight.SPAM, penalty="strike")),
    Detector(doubtful_score, ANY_TEXT, Hit("score", Weight.DOUBT)),
    Detector(custom_emoji, ANY_POST, Hit("custom emoji", Weight.DOUBT)),
    Detector(advert_in_notice, frozenset({"notice"}), Hit("advert name", Weight.DOUBT)),
    Detector(advert_name, ANY_POST, Hit("advert name", Weight.DOUBT, "name")),
)
