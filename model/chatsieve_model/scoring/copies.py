"""Copies of what an admin labelled, and whether two members could have written one by chance."""

from collections.abc import Callable
from typing import get_args

import regex

from chatsieve_model.records import PICTURE_TEXT, Label, Likeness, Message
from chatsieve_model.scoring import languages
from chatsieve_model.scoring.tuned import Tuned
from chatsieve_model.store import fingerprints
from chatsieve_model.store.database import Database
from chatsieve_model.text.everyday import EVERYDAY, MENTION, is_a_courtesy
from chatsieve_model.text.fingerprint import MIN_WORDS, Fingerprint

# Gives 1 for a text that would be flagged, and owes nothing to the label on the spam in question.
Suspicion = Callable[[Message], float]

# Phone and card numbers, wallets and other ids, and e-mail addresses
_CONTACT = regex.compile(
    r"(?:\d[\s().-]{0,2}){7}|(?<!\w)(?=[a-zA-Z]*\d)\d*[a-zA-Z]\w{11}|\w@[\w-]{1,63}\.\w"
)
_ORNAMENT = regex.compile(r"[\p{Extended_Pictographic}\p{P}]")

# Three things add up to make words distinctive: see docs/model.md.
DISTINCTIVE = 0.7
PER_UNFAMILIAR_SHARE = 2.0
PER_EXTRA_WORD = 0.04
USUAL_WORDS = 10
SHORT_ADVERT_WORDS = 3  # Fewer must be the more suspicious.


def precedent(
    db: Database, scopes: list[int], message: Message, mine: Fingerprint
) -> tuple[Label | None, Message] | None:
    """The labelled message that this one repeats.

    Spam that is too short to decide for its copies comes without its label.
    """
    too_short = None
    for scope in scopes:
        for label, original, parts in fingerprints.candidates(db, scope, mine, message.digest):
            if label == "ham" and len(parts) > 1:
                # Clearing a screenshot of a scam does not clear the scam.
                parts = parts[:2] if PICTURE_TEXT in message.text else parts[1:2]
            for theirs in (each for each in parts if mine.repeats(each, label)):
                is_enough = theirs.links or mine.files & theirs.files or mine.overlaps(theirs)
                if label == "ham" or is_enough:
                    return label, original
                too_short = too_short or original
    return (None, too_short) if too_short else None


def likeness(
    message: Message, original: Message, tuned: Tuned, suspicion: Suspicion
) -> Likeness | None:
    """How a message repeats spam, or the part of it that it is most like."""
    found = {_likeness(message, part, tuned, suspicion) for part in original.parts}
    return next((each for each in get_args(Likeness) if each in found), None)


def _likeness(
    message: Message, original: Message, tuned: Tuned, suspicion: Suspicion
) -> Likeness | None:
    mine, theirs = Fingerprint.of(message), Fingerprint.of(original)
    if mine.overlaps(theirs) or mine.has_words_of(theirs):
        telling = [_telling_part(each, tuned, suspicion) for each in (message, original)]
        if _share_a_contact(*telling) or _has_odd_words(telling[0], tuned, suspicion):
            return "distinctive"
    elif not mine.files & theirs.files:
        return None
    return "file" if mine.files & theirs.files else "commonplace"


def _telling_part(message: Message, tuned: Tuned, suspicion: Suspicion) -> Message:
    """Without the figures and mentions that any member might write."""
    text = EVERYDAY.sub(" ", message.text)
    is_courteous = is_a_courtesy(text)

    def is_a_member(mention: str) -> bool:
        if is_courteous and not mention.lower().endswith("bot"):
            name = _words_alone(mention if mention.startswith("@") else "")
            if suspicion(name) < DISTINCTIVE:
                return True
        return tuned.is_familiar(mention)

    return message._replace(text=MENTION.sub(lambda at: " " if is_a_member(at[0]) else at[0], text))


def has_a_contact(message: Message) -> bool:
    plain = message._replace(text=EVERYDAY.sub(" ", message.text))
    return _share_a_contact(plain, plain)


def _share_a_contact(first: Message, second: Message) -> bool:
    return bool(Fingerprint.of(first).links & Fingerprint.of(second).links) or all(
        _CONTACT.search(each.text) for each in (first, second)
    )


def _has_odd_words(message: Message, tuned: Tuned, suspicion: Suspicion) -> bool:
    if not languages.is_known(message, tuned, suspicion(message)):
        return False
    size = Fingerprint.of(message).size
    if size < MIN_WORDS - 0.5:
        # Among so few, a name or an emoji would decide. So the words must read as an advert.
        share = min(1, int(size) / SHORT_ADVERT_WORDS)
        return size >= 2 and share * suspicion(_words_alone(message.text)) >= DISTINCTIVE
    oddity = (
        max(0.0, suspicion(message))
        + PER_UNFAMILIAR_SHARE * tuned.unfamiliar_share(message)
        + PER_EXTRA_WORD * max(0.0, size - USUAL_WORDS)
    )
    return oddity >= DISTINCTIVE


def _words_alone(text: str) -> Message:
    return Message(_ORNAMENT.sub(" ", text))
