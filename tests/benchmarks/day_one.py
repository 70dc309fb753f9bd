"""A group with few labels or none: python -m tests.benchmarks.day_one"""

from unittest.mock import patch

from chatsieve_model import Budget, starter
from chatsieve_model.engine import Database, Engine, Terms
from chatsieve_model.records import Example, Message
from chatsieve_model.scoring import scorers
from chatsieve_model.store import lookup
from tests import starter_counts
from tests.benchmarks.publishing import publish, table
from tests.shared_data import CORPORA, OWN_DATA, rows

PAGE = "accuracy.md"
IN_A_GROUP = Terms(spares_unknown_languages=True)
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
    found["ham-en-irc"] = [irc[:middle] + next(spam), irc[middle:] + next(spam)]
    log, adverts = (rows(CORPORA / f"{name}-en-telegram.jsonl") for name in ("log", "spam"))
    found["log-en-telegram"] = [
        log[: len(log) // 2] + adverts[: len(adverts) // 2],
        log[len(log) // 2 :] + adverts[len(adverts) // 2 :],
    ]
    return found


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


def writers():
    """Every language is counted from one writer's examples, and measured on the other's."""
    found = {}
    for taught, tested in ("ab", "ba"):
        tallies = {
            language: starter_counts.tallied(starter.examples(language, taught))
            for language in starter_counts.LANGUAGES
        }
        counted = lookup.Shipped(starter_counts.packed(starter_counts.tuned(tallies)))
        with patch.object(scorers, "shipped_counts", lambda _, counted=counted: counted):
            for language in starter_counts.LANGUAGES:
                examples = rows(starter.FOLDER / f"examples/{language}.{tested}.jsonl")
                figures = shares(new_engine(), examples, Terms())
                found.setdefault(language, []).append("{:.0f} / {:.1f} / {:.1f}".format(*figures))
    lines = [[language, *figures] for language, figures in found.items()]
    publish(PAGE, "writers", table(["Language", "Taught by A", "Taught by B"], lines))


def own_data():
    market, engine = rows(OWN_DATA / "market.jsonl"), new_engine()
    flea = [row for row in rows(OWN_DATA / "flea_market.jsonl") if row["half"] == "test"]
    sets = {
        "100 honest adverts and 100 scams": (market, IN_A_GROUP),
        "The same, where adverts are welcome": (market, IN_A_GROUP._replace(adverts=True)),
        "The same, from newcomers": (
            market,
            IN_A_GROUP._replace(budget=Budget(flag=50), adverts=True),
        ),
        "A flea market's 30 honest posts and 30 scams": (flea, IN_A_GROUP),
        "The flea market, where adverts are welcome": (flea, IN_A_GROUP._replace(adverts=True)),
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
    mixes(halves())
    writers()
    own_data()
