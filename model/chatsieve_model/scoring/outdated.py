"""Whether counts that another tokenizer made are safe to delete on until they are rebuilt."""

from statistics import median

from chatsieve_model import thresholds
from chatsieve_model.records import Message
from chatsieve_model.scoring.tuned import Tuned
from chatsieve_model.store import labels
from chatsieve_model.store.database import Database
from chatsieve_model.store.lookup import SPAM_UNIT, Lookup

TRIED = 12
LONGEST_TRIED = 300
LEAST_KNOWN = 0.9


def still_knows_its_ham(db: Database, lookup: Lookup, tuned: Tuned) -> bool:
    """Tried on the oldest labels, since those learnt after the upgrade would pass anyway."""
    oldest = labels.oldest(db, lookup.scope, "ham", TRIED)
    found = [tuned.weigh(Message(each.text[:LONGEST_TRIED], each.extra)) for each in oldest]
    if not (tokens := [token for each in found for token in each.reading.tokens]):
        return True
    counts = lookup.holding(tokens)
    known = sum(counts.get(token, 0) % SPAM_UNIT > 0 for token in tokens) / len(tokens)
    return known >= LEAST_KNOWN and median(each.score for each in found) < thresholds.LEAST.flag
