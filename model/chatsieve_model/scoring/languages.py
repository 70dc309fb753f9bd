"""Whether a text is in a language that the model knows. In any other, every word looks odd."""

from itertools import pairwise

import regex

from chatsieve_model.records import Message
from chatsieve_model.scoring.tuned import Tuned
from chatsieve_model.store import shipped
from chatsieve_model.text.tokens import Reading

# Three things add up to make a language known: see docs/model.md.
KNOWN = 0.7
PER_SUSPICION = 0.15
PER_SUSPICION_IF_FLAGGED = 0.4
KNOWN_DESPITE_LETTERS = 0.8

_WORDS = ("word:", "root:", "character:")
# No language of the starter set has these. Folded, they give its words by chance.
_FOREIGN_LETTER = regex.compile(
    r"[åæøðþąćčďęěłńňőřśšťůűźżžșțţəђјљњћџўқғңөұүәһٹڈڑںہے\p{Hiragana}]", regex.IGNORECASE
)


def is_known(message: Message, tuned: Tuned, suspicion: float) -> bool:
    """Spam labels teach no language: after a few, all of its words would read as spam."""
    reading = Reading(message)
    words = [piece for piece in reading.pieces if piece.tokens[0].startswith(_WORDS)]
    pairs = [f"pair:{first.stem} {second.stem}" for first, second in pairwise(words)]
    # The starter set serves as a dictionary even where it does not score.
    starter = shipped.counts("tuned").copy
    known = {token for token in reading.tokens if token in starter}
    known |= tuned.in_plentiful_ham(list(reading.tokens))

    # By their letters, since short words are shared by many languages.
    letters = sum(len(word.word) for word in words)
    known_letters = sum(
        len(word.word)
        for word in words
        if any(token in known for token in word.tokens if token.startswith(_WORDS))
    )
    word_share = known_letters / (letters or 1)
    pair_share = sum(pair in known for pair in pairs) / (len(pairs) or 1)
    is_flagged = suspicion >= 1
    if _FOREIGN_LETTER.search(message.text) and not is_flagged:
        return word_share >= KNOWN_DESPITE_LETTERS
    weight = PER_SUSPICION_IF_FLAGGED if is_flagged else PER_SUSPICION
    return word_share + pair_share + weight * max(0.0, suspicion) >= KNOWN
