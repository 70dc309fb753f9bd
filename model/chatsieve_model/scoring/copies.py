"""Copies of what an admin labelled, and whether two members could have written one by chance."""

import re

from chatsieve_model.records import Label, Likeness, Message
from chatsieve_model.scoring.tuned import Tuned
from chatsieve_model.store import fingerprints
from chatsieve_model.store.database import Database
from chatsieve_model.text.fingerprint import Fingerprint

# Phone and card numbers, wallets and other ids, and e-mail addresses
_CONTACT = re.compile(r"(?:\d[\s().-]{0,2}){7}|(?<!\w)(?=[a-zA-Z]*\d)\d*[a-zA-Z]\w{11}|\w@\w")

# Three things add up to make words distinctive: see docs/model.md.
DISTINCTIVE = 0.7
PER_UNFAMILIAR_SHARE = 2.0
PER_EXTRA_WORD = 0.04
USUAL_WORDS = 10


def precedent(
    db: Database, scopes: list[int], message: Message, mine: Fingerprint
) -> tuple[Label | None, Message] | None:
    """The labelled message that this one repeats.

    Spam that is too short to decide for its copies comes without its label.
    """
    too_short = None
    for scope in scopes:
        for label, original, theirs in fingerprints.candidates(db, scope, mine, message.digest):
            if mine.repeats(theirs, label):
                return label, original
            if label == "spam" and mine.has_words_of(theirs):
                too_short = too_short or original
    return (None, too_short) if too_short else None


def likeness(
    message: Message, original: Message, tuned: Tuned, suspicion: float
) -> Likeness | None:
    """How a message repeats spam, if it does.

    `suspicion` is 1 for a text that would be flagged, and must owe nothing to that spam's label.
    """
    mine, theirs = Fingerprint.of(message), Fingerprint.of(original)
    if mine.overlaps(theirs) or mine.has_words_of(theirs):
        shares_contact = mine.links & theirs.links or all(
            _CONTACT.search(each.text) for each in (message, original)
        )
        oddity = (
            max(0.0, suspicion)
            + PER_UNFAMILIAR_SHARE * tuned.unfamiliar_share(message)
            + PER_EXTRA_WORD * max(0.0, mine.size - USUAL_WORDS)
        )
        if shares_contact or (mine.overlaps(theirs) and oddity >= DISTINCTIVE):
            return "distinctive"
    elif not mine.files & theirs.files:
        return None
    return "file" if mine.files & theirs.files else "commonplace"
