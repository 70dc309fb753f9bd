"""A group with few labels or none: python -m tests.benchmarks.day_one"""

import asyncio
import random
from unittest.mock import patch

from chatsieve.store import groups
from chatsieve_model import Budget, starter
from chatsieve_model.engine import Database, Engine, Terms
from chatsieve_model.records import Example, Message
from chatsieve_model.store import lookup
from tests import starter_counts
from tests.benchmarks.publishing import publish, table
from tests.scene import Scene
from tests.shared_data import CORPORA, OWN_DATA, rows

PAGE = "accuracy.md"
STREAM = 1_500
MEMBERS = 120
IN_A_GROUP = Terms(spares_unknown_languages=True)
WORDY = 15  # A group of such messages starts over its budget.
MIXES = [(20, 0), (150, 0), (150, 40), (150, 150), (0, 500)]


def texts(examples, label):
    return [row["text"] for row in examples if row["label"] == label]


def halves():
    """Training and test rows. IRC has no spam, so it borrows that of SMS."""
    found = {
        name: [rows(CORPORA / name / f"{half}.jsonl") for half in ("train", "test")]
        for name in ("sms-en", "telegram-ru-busy", "qq-zh")
    }
    irc = rows(CORPORA / "ham-en-irc.jsonl")
    spam = ([row for row in half if row["label"] == "spam"] for half in found["sms-en"])
    middle = len(irc) // 2
    return found | {"ham-en-irc": [irc[:middle] + next(spam), irc[middle:] + next(spam)]}


def shares(engine, examples, terms):
    """Percent of spam deleted or flagged, of ham flagged, and of ham deleted."""
    spam, ham = (
        [engine.classify(Message.of(text), None, terms).verdict for text in texts(examples, label)]
        for label in ("spam", "ham")
    )
    stopped = 100 - 100 * spam.count("ham") / len(spam) if spam else 0
    return stopped, 100 * ham.count("unsure") / len(ham), 100 * ham.count("spam") / len(ham)


def new_engine():
    return Engine(Database(":memory:"), use_starter=True)


def mixes(suites):
    lines = []
    for name, (train, test) in suites.items():
        line = [name]
        for sizes in MIXES:
            engine = new_engine()
            for label, size in zip(("spam", "ham"), sizes, strict=True):
                chosen = texts(train, label)[:size]
                engine.learn_all(None, [Example(Message.of(each), label) for each in chosen], label)
            engine.calibrate()
            line.append("{:.0f} / {:.2f} / {:.2f}".format(*shares(engine, test, Terms())))
        lines.append(line)
    publish(PAGE, "mixes", table(["Spam + ham taught", *(f"{a} + {b}" for a, b in MIXES)], lines))


async def budget_after(train, intrusion, test):
    """The real bot sees a stream of good messages with these among them, and nobody labels."""
    rng = random.Random(0)
    # The whole stream bears one date, so with checks on every member would be flooding.
    async with Scene(":memory:", starter=True, checks="never") as scene:
        members, talker = [scene.user() for _ in range(MEMBERS)], scene.user()
        stream = [
            (rng.choice(members), each) for each in rng.choices(texts(train, "ham"), k=STREAM)
        ]
        # Spam that is not deleted does the most harm, since its sender stays.
        engine, spam = scene.core.engine, texts(train, "spam")
        mild = [t for t in spam if engine.classify(Message.of(t), None, Terms()).verdict != "spam"]
        if intrusion == "A tenth is spam":
            stream[::10] = [(scene.user(), rng.choice(spam)) for _ in stream[::10]]
        elif intrusion == "A raid of 300":
            stream[900:1200] = [(scene.user(), rng.choice(mild)) for _ in range(300)]
        elif intrusion == "One account sends a third":
            stream[::3] = [(talker, rng.choice(mild)) for _ in stream[::3]]
        for sender, text in stream:
            scene.group.post(sender, text[:4_000])
        await scene.settle()
        return shares(engine, test, groups.current(scene.core.db, scene.group.id).terms(Budget()))


def live(suites):
    streams = ["Good messages", "A tenth is spam", "A raid of 300", "One account sends a third"]
    lines = []
    # Its later half, taken in turns, since the two halves differ more than one group's days do.
    later = suites["ham-en-irc"][1]
    kept = [row for row in later if row["label"] == "spam" or len(row["text"].split()) >= WORDY]
    wordy = [kept[::2], kept[1::2]]
    for name, (train, test) in (suites | {"The same, long messages only": wordy}).items():
        found = [asyncio.run(budget_after(train, each, test)) for each in streams]
        found.insert(0, shares(new_engine(), test, Terms()))
        lines.append([name, *("{:.0f} / {:.2f}".format(*each) for each in found)])
    publish(PAGE, "live", table(["After", "No messages", *streams], lines))


def writers():
    """Every language is counted from one writer's examples, and measured on the other's."""
    found = {}
    for taught, tested in ("ab", "ba"):
        tallies = {
            language: starter_counts.tallied(starter.examples(language, taught))
            for language in starter_counts.LANGUAGES
        }
        counted = lookup.Shipped(starter_counts.packed(starter_counts.tuned(tallies), tallies))
        with patch.object(lookup, "counts", lambda _, counted=counted: counted):
            for language in starter_counts.LANGUAGES:
                examples = rows(starter.FOLDER / f"examples/{language}.{tested}.jsonl")
                figures = shares(new_engine(), examples, Terms())
                found.setdefault(language, []).append("{:.0f} / {:.1f} / {:.1f}".format(*figures))
    lines = [[language, *figures] for language, figures in found.items()]
    publish(PAGE, "writers", table(["Language", "Taught by A", "Taught by B"], lines))


def own_data():
    market, engine = rows(OWN_DATA / "market.jsonl"), new_engine()
    sets = {
        "100 honest adverts and 100 scams": (market, IN_A_GROUP),
        "The same, where adverts are welcome": (market, IN_A_GROUP._replace(adverts=True)),
        "The same, from newcomers": (
            market,
            IN_A_GROUP._replace(budget=Budget(flag=50), adverts=True),
        ),
        "350 good messages in 14 other languages": (
            rows(OWN_DATA / "other_languages.jsonl"),
            Terms(),
        ),
    }
    lines = [
        [name, *(f"{each:.0f}%" for each in shares(engine, *rest))] for name, rest in sets.items()
    ]
    lines[-1][1] = ""
    publish(PAGE, "own", table(["", "Spam stopped", "Ham flagged or held", "Ham deleted"], lines))


if __name__ == "__main__":
    corpora = halves()
    live(corpora)
    mixes(corpora)
    writers()
    own_data()
