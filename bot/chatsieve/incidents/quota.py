"""How much a group may teach. All groups share one disk.

Sizes are as `Engine.size` reckons them, by which 10,000 real messages are about 12 MB.
"""

from collections.abc import Iterable

from chatsieve.core import Core, Refusal
from chatsieve.store import talk
from chatsieve.wording.refusals import Refused
from chatsieve_model.engine import size_of
from chatsieve_model.records import Example

MEGABYTE = 2**20
MOST_BYTES = 150 * MEGABYTE
MOST_IN_BULK = 140 * MEGABYTE  # So that uploads leave room for /spam


def _used(core: Core, chat: int) -> int:
    """The talk that the bot learns by itself has a bound of its own, and takes no room here."""
    return core.engine.size(chat) - talk.learnt_size(core.db, chat)


def is_full(core: Core, chat: int) -> bool:
    return core.engine.size(chat) >= MOST_BYTES and _used(core, chat) >= MOST_BYTES


def refusal(most: int = MOST_BYTES) -> Refusal:
    return Refusal(Refused.LESSONS_FULL, count=most // MEGABYTE)


def require_room(core: Core, chat: int, upload: Iterable[Example]) -> None:
    """For those of its messages that are new. It reads no further than the limit."""
    size = _used(core, chat)
    for example in upload:
        if not core.engine.label_on(chat, example.message):
            size += size_of(example.message)
        if size > MOST_IN_BULK:
            raise refusal(MOST_IN_BULK)
