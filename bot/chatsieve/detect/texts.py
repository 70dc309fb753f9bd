"""Detectors that read a message's words: its score, copies of spam, and the name shown with it."""

from dataclasses import replace
from functools import partial

from chatsieve.detect import addresses, detection, lookalikes
from chatsieve.detect.detection import ANY_POST, ANY_TEXT, UNTRUSTED, Context, Detector, Finding
from chatsieve.store import incidents, members
from chatsieve.store.incident_records import Hit, Weight
from chatsieve.telegram.contents import SPELT_IN_EMOJI
from chatsieve_model.records import Likeness, Message, Result

SHORTEST_ADVERT_NAME = 20  # In characters. Scoring every short name would double the work.
FEW_WORDS = 3


def _unbiased_result(context: Context) -> Result | None:
    """The score to go by. A label tilts that of its copies, so they go by no group's labels."""
    if not (repeat := context.result.repeat):
        return context.result
    if repeat.likeness != "commonplace" and not context.once(_is_original):
        return None
    general = context.core.engine.classify(context.message, None, context.terms)
    if general.repeat:  # The label is a shared one.
        return replace(general, verdict="spam" if general.repeat.verdict == "spam" else "ham")
    return general


def _score_weight(context: Context) -> Weight:
    result = context.once(_unbiased_result)
    if not result or result.verdict == "ham" or (result.verdict == "unsure" and context.is_cleared):
        return Weight.NONE
    if result.verdict == "spam":
        return Weight.STRONG if context.once(possibly_welcome) else Weight.SPAM
    scope = context.group.chat if result is context.result else None
    line = context.core.engine.cutoffs(scope or None, context.strong_terms).flag
    return Weight.STRONG if result.score > line else Weight.DOUBT


def possibly_welcome(context: Context) -> Finding | None:
    """A settled member's advert would stand in a market, and nobody has said that this is none."""
    group, result = context.group, context.result
    if result.verdict != "spam" or result.repeat or not group.may_be_a_market:
        return None
    if not members.get(context.core.db, group.chat, context.sender.id).is_settled:
        return None
    terms = group._replace(adverts=True).terms(context.core.budget)
    in_a_market = context.core.engine.classify(context.message, group.chat, terms)
    return Finding() if in_a_market.verdict == "ham" else None


def score(weight: Weight, context: Context) -> Finding | None:
    is_there = context.result.verdict != "ham" or context.result.repeat
    if not is_there or context.once(_score_weight) != weight:
        return None
    return Finding(result=context.once(_unbiased_result))


def _is_original(context: Context) -> bool:
    repeat = context.result.repeat
    if not repeat or repeat.likeness == "commonplace":
        return False
    return lookalikes.posted_it_first(context, repeat, by_files=repeat.likeness == "file")


def copy(likeness: Likeness, context: Context) -> Finding | None:
    repeat = context.result.repeat
    if not repeat or repeat.likeness != likeness or context.once(_is_original):
        return None
    return Finding(result=context.result, copy_of=repeat.original.digest)


def _may_be_no_copier(context: Context) -> bool:
    repeat = context.result.repeat
    return bool(repeat and context.posts and lookalikes.may_be_no_copier(context, repeat))


def distinctive_copy(context: Context, *, is_excused: bool) -> Finding | None:
    found = copy("distinctive", context)
    return found if found and context.once(_may_be_no_copier) == is_excused else None


def original(context: Context) -> Finding | None:
    return Finding(result=context.once(_unbiased_result)) if context.once(_is_original) else None


def brief_forward(context: Context) -> Finding | None:
    post = context.post
    is_brief = "kind:forward_origin" in post.extra and len(post.own_text.split()) <= FEW_WORDS
    return Finding() if is_brief and not context.is_cleared else None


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
    if judged.verdict != "spam" or judged.result.verdict != "spam":
        return None
    # One card for a name is enough, and none once an admin has seen this message.
    own = incidents.about(core.db, post)
    is_seen = own and own.outcome.ruled_by is not None
    is_raised = any(each.outcome.ruled_by is None for each in context.earlier("advert name"))
    return None if is_seen or is_raised else Finding(name, judged.result, Message.of(name))


ROWS = (
    Detector(
        partial(distinctive_copy, is_excused=False),
        ANY_TEXT,
        Hit("copy", Weight.SPAM, at_least="delete", penalty="ban"),
    ),
    Detector(
        partial(distinctive_copy, is_excused=True),
        ANY_TEXT,
        Hit("copy", Weight.SPAM, at_least="delete", penalty="strike"),
    ),
    Detector(partial(copy, "file"), ANY_TEXT, Hit("reused file", Weight.SPAM)),
    Detector(partial(copy, "commonplace"), ANY_TEXT, Hit("commonplace copy", Weight.WEAK)),
    Detector(original, UNTRUSTED, Hit("original", Weight.WEAK, at_least="flag")),
    Detector(partial(score, Weight.SPAM), ANY_TEXT, Hit("score", Weight.SPAM, penalty="strike")),
    Detector(partial(score, Weight.STRONG), ANY_TEXT, Hit("score", Weight.STRONG)),
    Detector(partial(score, Weight.DOUBT), ANY_TEXT, Hit("score", Weight.DOUBT)),
    Detector(possibly_welcome, ANY_POST, Hit("possibly welcome", Weight.NONE, at_least="flag")),
    Detector(brief_forward, UNTRUSTED, Hit("brief forward", Weight.WEAK)),
    Detector(custom_emoji, ANY_POST, Hit("custom emoji", Weight.DOUBT)),
    Detector(advert_in_notice, frozenset({"notice"}), Hit("advert name", Weight.DOUBT)),
    Detector(advert_name, ANY_POST, Hit("advert name", Weight.DOUBT, "name")),
)
