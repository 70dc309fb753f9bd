"""Who a sender is to the group."""

from typing import NamedTuple

from chatsieve.botapi.post import Post
from chatsieve.store import members, messages
from chatsieve.store.connection import Store


class Standing(NamedTuple):
    staff: bool = False
    trusted: bool = False
    has_strike: bool = False


def is_trusted(db: Store, post: Post, *, edited: bool) -> bool:
    """Whether the sender is trusted, and for an edit also was when first posting."""
    member = members.get(db, post.chat, post.sender.id)
    if not (edited and member.trusted):
        return member.trusted
    first = messages.find(db, post.chat, post.id)
    return bool(first and first.trusted) or member.trusted_since < post.date
