"""The search for others' repeats skips senders in SQL, and must never skip a newcomer."""

from contextlib import closing
from itertools import product

import pytest

from chatsieve.detect import standing
from chatsieve.runtime.wiring import open_core
from chatsieve.store import groups, members, messages
from chatsieve.telegram.post import Post, Sender

CHAT, NOW = -1001, 1_800_000_000
FIELDS = ("joined", "is_outsider", "messages", "is_settled")


@pytest.mark.parametrize("since", [NOW, NOW - 2 * standing.SETTLING_SECONDS])
def test_the_newcomers_around_a_message_are_found(db_path, since):
    with closing(open_core(db_path, starter=False).db) as db:
        group = groups.ensure(db, CHAT)._replace(checks="doubt", since=since)
        senders = [Sender(-5, "Channel"), Sender(5, "Unknown")]
        for number, values in enumerate(product((0, 1), repeat=len(FIELDS)), 10):
            members.note(db, CHAT, number, NOW, **dict(zip(FIELDS, values, strict=True)))
            senders.append(Sender(number, "Known"))
        for number, sender in enumerate(senders, 1):
            post = Post(CHAT, number, NOW, sender, "own", "the same words")
            messages.add(db, post, NOW, trusted=False, waiting=True)
        latest = Post(CHAT, 50, NOW, Sender(99, "Latest"), "own", "the same words")
        found = messages.around(
            db, latest, 0, 100, unknown_are_new=standing.knows_everyone(group, NOW)
        )
        newcomers = {each for each in senders if standing.of(db, group, each, NOW).newcomer}
        assert {post.sender for post in found} == newcomers != set()
