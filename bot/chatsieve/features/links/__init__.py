"""Linked groups share lessons. A family also shares phrases, trust, spammers' bans and a log chat.

The rooms below know them only through `groups.linked` and `groups.relatives`.
"""

from chatsieve.detect import behaviour
from chatsieve.detect.detection import NEWCOMERS, Context, Detector, Finding
from chatsieve.detect.standing import SUBSTANTIAL_WORDS
from chatsieve.features.links import bans, link_menus, linking
from chatsieve.store import groups, messages
from chatsieve.store.incident_records import Hit, Weight
from chatsieve_model.engine import Fingerprint

SPREAD_SECONDS = 3600


def spread(context: Context) -> Finding | None:
    """The sender wrote the same in a linked group."""
    if not context.group.family or context.is_cleared:
        return None
    db, post, mine = context.core.db, context.post, Fingerprint.of(context.post.message)
    if mine.size < SUBSTANTIAL_WORDS and not mine.links:
        return None
    since, most = post.date - SPREAD_SECONDS, behaviour.MOST_RECALLED
    alike = [
        each
        for other in groups.relatives(db, context.group)
        for each in messages.untrusted_since(db, other.chat, post.sender.id, since, most)
        if (theirs := Fingerprint.of(each.message)).overlaps(mine) or theirs.has_words_of(mine)
    ]
    return Finding(alike=alike) if alike and not behaviour.is_greeting(context, mine) else None


ROWS = (
    Detector(spread, NEWCOMERS, Hit("spread", Weight.STRONG)),
    *bans.ROWS,
    *linking.ROWS,
    *link_menus.ROWS,
)
