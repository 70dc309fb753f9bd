"""The six suites beside three peers: python -m tests.benchmarks.accuracy"""

import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median
from unittest.mock import patch

from matplotlib.figure import Figure

from chatsieve_model import Classifier
from chatsieve_model.evaluation import caught
from chatsieve_model.store import lookup
from chatsieve_model.text import tokens
from tests.benchmarks.peers import PEERS, fast_text
from tests.benchmarks.publishing import COLOURS, machine, publish, save, table
from tests.disguises import DISGUISES, paddings
from tests.shared_data import CORPORA, rows

PAGE = "accuracy.md"
LONG = 300  # In characters
BUSY = "telegram-ru-busy"
SUITES = ["sms-en", "telegram-ru-podcast", BUSY, "telegram-ru-20-labels", "youtube-en", "qq-zh"]


class Suite:
    def __init__(self, name, folder):
        self.name = name
        self.folder = folder / name
        self.folder.mkdir()
        self.train = rows(CORPORA / name / "train.jsonl")
        test = rows(CORPORA / name / "test.jsonl")
        self.spam = [row["text"] for row in test if row["label"] == "spam"]
        self.ham = [row["text"] for row in test if row["label"] == "ham"]
        self.alone, self.with_starter = self._trained(starter=False), self._trained(starter=True)

    def _trained(self, starter):
        db = self.folder / f"{starter}.db"
        command = ["train", CORPORA / self.name / "train.jsonl", "--db", db]
        command.append("--starter" if starter else "--no-starter")
        subprocess.run(
            [sys.executable, "-m", "chatsieve", *command], check=True, stdout=subprocess.DEVNULL
        )
        return Classifier(db, starter=starter)

    def caught(self, score, spam=None):
        return 100 * caught(score(spam or self.spam), score(self.ham), 0.001)


def scorer(classifier):
    return lambda texts: [classifier.classify(text).score for text in texts]


def fates(classifier, texts, digits):
    """How many of the texts are deleted, and how many flagged."""
    verdicts = [classifier.classify(text).verdict for text in texts]
    counts = [verdicts.count("spam"), verdicts.count("unsure")]
    return [f"{count / len(texts):.{digits}%} ({count:,})" if texts else "" for count in counts]


def ranking(suites):
    figures = {"chatsieve": [suite.caught(scorer(suite.alone)) for suite in suites]}
    for name, peer in PEERS.items():
        figures[name] = [suite.caught(peer(suite.train, suite.folder)) for suite in suites]
    chart({name: [*values, mean(values)] for name, values in figures.items()})
    starter = [suite.caught(scorer(suite.with_starter)) for suite in suites]
    figures = {"chatsieve": figures.pop("chatsieve"), "chatsieve, starter on": starter, **figures}
    lines = [[name, *(f"{v:.1f}" for v in [*row, mean(row)])] for name, row in figures.items()]
    publish(PAGE, "ranking", table(["Filter", *SUITES, "Mean"], lines))


def chart(figures):
    figure = Figure(figsize=(9, 3.4))
    axes = figure.subplots()
    for index, (name, values) in enumerate(figures.items()):
        places = [place + 0.21 * (index - 1.5) for place in range(len(values))]
        bars = axes.bar(places, values, 0.2, label=name, color=COLOURS[index])
        axes.bar_label(bars, fmt="%.0f", fontsize=8)
    axes.set_xticks(
        range(len(SUITES) + 1), [s.removeprefix("telegram-") for s in [*SUITES, "mean"]]
    )
    axes.set(ylabel="Spam caught, %", ylim=(0, 104))
    axes.legend(ncols=4, frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1))
    save(figure, "accuracy.svg")


def outcome(name, classifier, spam, ham):
    long = [text for text in ham if len(text) > LONG]
    stopped = sum(classifier.classify(text).verdict != "ham" for text in long)
    cells = [*fates(classifier, spam, 1), *fates(classifier, ham, 2)]
    return [name, *cells, f"{stopped} of {len(long)}"]


def later_half(name):
    texts = [row["text"] for row in rows(CORPORA / f"{name}.jsonl")]
    return texts[len(texts) // 2 :]


def cutoffs(suites):
    header = ["Suite", "Spam deleted", "Spam flagged", "Ham deleted", "Ham flagged", "Long ham"]
    for part, which in {"cut-offs": "alone", "cut-offs with starter": "with_starter"}.items():
        lines = [outcome(s.name, getattr(s, which), s.spam, s.ham) for s in suites]
        publish(PAGE, part, table(header, lines))
    sets = {suite.name: (suite.spam, suite.ham) for suite in suites if "labels" not in suite.name}
    sets["ham-en-irc"] = ([], later_half("ham-en-irc"))
    sets["log-en-telegram"] = (later_half("spam-en-telegram"), later_half("log-en-telegram"))
    with Classifier(":memory:") as new:
        lines = [outcome(name, new, spam, ham) for name, (spam, ham) in sets.items()]
    publish(PAGE, "starter", table(header, lines))


def tricks(suites):
    kept = {}
    for suite in suites:
        score = scorer(suite.alone)
        ham = score(suite.ham)
        clean = caught(score(suite.spam), ham, 0.001)
        # Chinese has no spaces, so two characters stand for a word.
        harmless = re.findall(r"[一-鿿]{1,2}|(?<!\S)[^\W\d]+(?!\S)", " ".join(suite.ham))
        for trick in DISGUISES + paddings(harmless):
            rng = random.Random(0)
            share = caught(score([trick(text, rng) for text in suite.spam]), ham, 0.001) / clean
            kept.setdefault(trick.__name__.replace("_", " "), []).append(f"{100 * share:.0f}")
    publish(PAGE, "tricks", table(["Trick", *SUITES], [[name, *row] for name, row in kept.items()]))


def speed(suite):
    texts = suite.spam + suite.ham
    random.Random(0).shuffle(texts)

    def microseconds(score):
        started = time.process_time()
        score(texts)
        return (time.process_time() - started) / len(texts) * 1e6

    peer = fast_text(suite.train, suite.folder)
    rounds = []
    for _ in range(5):
        tokens.clear_caches()
        with Classifier(suite.folder / "False.db", starter=False) as fresh:
            rounds.append([microseconds(score) for score in (peer, scorer(fresh), scorer(fresh))])
        tokens.clear_caches()
        with (
            patch.object(lookup, "MOST_LABELS_COPIED", 0),
            Classifier(suite.folder / "False.db", starter=False) as uncopied,
        ):
            rounds[-1].append(microseconds(scorer(uncopied)))
    theirs, *ours = map(median, zip(*rounds, strict=True))
    names = ["fastText", "chatsieve, starting with empty caches", "chatsieve, the same texts again"]
    names.append("chatsieve, empty caches and no copy of the counts in memory")
    lines = [
        [n, f"{t:.0f}", f"{t / theirs:.2f}"] for n, t in zip(names, [theirs, *ours], strict=True)
    ]
    header = [f"On {machine()}", "µs a message", "Ratio to fastText"]
    publish(PAGE, "speed", table(header, lines))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        suites = [Suite(name, Path(scratch)) for name in SUITES]
        ranking(suites)
        cutoffs(suites)
        tricks(suites)
        speed(suites[SUITES.index(BUSY)])
