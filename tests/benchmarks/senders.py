"""What weighing the sender gains, with simulated senders: python -m tests.benchmarks.senders"""

import random
import time
from bisect import bisect
from math import exp
from statistics import fmean

from chatsieve.detect import senders
from chatsieve.runtime.wiring import open_core
from chatsieve.store import groups, members
from chatsieve.store.groups import HOLD_SHARE, STRONG_SHARE, Group
from chatsieve.store.members import Member
from chatsieve.telegram.post import Post, Sender
from chatsieve_model.records import Example, Message
from tests.benchmarks.publishing import publish, table
from tests.scene import START
from tests.shared_data import CORPORA, rows

NEWCOMERS = 1_000
SPAMMERS = 0.1
TAUGHT = 1_000
RANKS = [(0, 0.5), (0.5, 0.8), (0.8, 0.9), (0.9, 0.97), (0.97, 1)]
ANY_ID = [high - low for low, high in RANKS]
# ln P(rank | spammer) / P(rank | other), in 19 real groups
LOG_RATIOS = [-2.75, -1.36, 0.97, 1.84, 2.31]
SPAMMERS_ID = [share * exp(ratio) for share, ratio in zip(ANY_ID, LOG_RATIOS, strict=True)]
NEW_ID, OLD_ID = [0, 0, *ANY_ID[2:]], [1, 0, 0, 0, 0]
# Honest ids, spammers' ids, the share of spammers without a username, and whether admins rule
GROUPS = {
    "Ids as in the real groups, no rulings": (ANY_ID, SPAMMERS_ID, 0.3, False),
    "The same, with rulings": (ANY_ID, SPAMMERS_ID, 0.3, True),
    "Honest newcomers have new accounts too, no rulings": (NEW_ID, SPAMMERS_ID, 0.3, False),
    "Spammers have old accounts, no rulings": (ANY_ID, OLD_ID, 0.3, False),
    "Spammers have old accounts, with rulings": (ANY_ID, OLD_ID, 0.3, True),
    "Ids say nothing, 90% of spammers lack a username, with rulings": (ANY_ID, ANY_ID, 0.9, True),
}


def someone(rng, chat, ids, without_username):
    number = int(10**10 * rng.uniform(*rng.choices(RANKS, ids)[0]))
    username = "" if rng.random() < without_username else "someone"
    return Post(chat, 1, START, Sender(number, "Someone", username), "own", "")


def add_members(core, rng, chat, count):
    for _ in range(count):
        members.save(core.db, Member(chat, rng.randrange(10**10), first_post=START - 1))


def shares_in(core, chat, honest_ids, spammers_ids, without_username, is_ruled):
    """Of the budget: those that honest newcomers get, and those that spammers get."""
    rng, group, shares = random.Random(0), Group(chat), ([], [])
    add_members(core, rng, chat, 300)
    for number in range(NEWCOMERS):
        is_spammer = rng.random() < SPAMMERS
        traits = (spammers_ids, without_username) if is_spammer else (honest_ids, 0.3)
        post = someone(rng, chat, *traits)
        shares[is_spammer].append(senders.weigh(core, group, post).share)
        member = Member(chat, post.sender.id, first_post=START + number, is_settled=not is_spammer)
        tokens = " ".join(senders.tokens_of(core, post, member))
        fate = ("spam" if is_ruled else "removed") if is_spammer else ""
        members.save(core.db, member._replace(tokens=tokens, fate=fate))
    return shares


def scores_of(core):
    """Of the log's second half and of spam, after learning good messages from its first half."""
    log = [row["text"] for row in rows(CORPORA / "log-en-telegram.jsonl") if row["label"] == "ham"]
    taught = [Example(Message.of(text), "ham") for text in log[:TAUGHT]]
    core.engine.learn_all(None, taught, "")
    core.engine.calibrate()
    spam = [row["text"] for row in rows(CORPORA / "spam-en-telegram.jsonl")]
    terms = groups.current(core.db, None).terms(core.budget)
    return [
        sorted(core.engine.classify(Message.of(text), None, terms).score for text in texts)
        for texts in (log[len(log) // 2 :], spam)
    ]


def percent_past(core, scores, shares, line):
    cutoffs = (core.engine.cutoffs(None, Group(0).terms(core.budget, line / at)) for at in shares)
    return 100 * fmean(1 - bisect(scores, each.flag) / len(scores) for each in cutoffs)


def main():
    core = open_core(":memory:")
    scores = scores_of(core)
    found = {"The sender is not weighed": ([1], [1])} | {
        name: shares_in(core, -chat, *traits)
        for chat, (name, traits) in enumerate(GROUPS.items(), 1)
    }
    lines = []
    for name, shares in found.items():
        line = [name, f"{fmean(shares[0]):.2f}"]
        for each in zip(scores, shares, strict=True):
            held, strong = (percent_past(core, *each, at) for at in (HOLD_SHARE, STRONG_SHARE))
            line.append(f"{held:.1f}% ({strong:.1f}%)")
        lines.append(line)
    header = ["Simulated group", "Honest newcomers' mean share", "Good held", "Spam stopped"]
    publish("learning.md", "senders", table(header, lines))

    for member in range(100_000):  # The latest are those of the first group.
        members.save(core.db, Member(-1, member + 1, first_post=START - 2))
    post, started = someone(random.Random(1), -1, ANY_ID, 0), time.process_time()
    for _ in range(1000):
        senders.weigh(core, Group(-1), post)
    print(f"Among 100,000 members: {time.process_time() - started:.2f} ms a newcomer's message")


if __name__ == "__main__":
    main()
