"""Sixty days of a group, through the real bot: python -m tests.benchmarks.life [--quick]"""

import argparse
import asyncio
import os
import selectors
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from unittest.mock import patch

from tests.benchmarks.group_life import DAYS, live
from tests.benchmarks.publishing import COLOURS, publish, save, table

SEEDS = (0, 1, 2)
WORLDS = {
    "Spammers never pass": {},
    "Spammers always pass": {"spammers_pass": True},
    "Never check": {"checks": "never"},
}
QUICK_WORLDS = list(WORLDS)[:2]
QUICK_DAYS = 28
GONE = "Spam gone within 5 s, %"


def rates(counts):
    def share(label, *fates, of=None):
        return sum(counts[label, fate] for fate in fates) / (counts[of or label] or 1)

    return {
        GONE: 100 * share("spam", "gone"),
        "Spam deleted, held or flagged, %": 100 * share("spam", "deleted", "held", "flagged"),
        "Raiders' messages gone within 5 s, %": 100 * share("raid", "gone"),
        "Good newcomers held, %": 100 * share("ham", "held", of=("ham", "new")),
        "Good messages deleted, in 10,000": 10_000 * share("ham", "deleted"),
        "Good messages flagged, in 1,000": 1_000 * share("ham", "flagged"),
        "Members' greetings and stickers deleted, %": 100 * share("small talk", "deleted"),
        "Newcomers' greetings and stickers held, %": (
            100 * share("small talk", "held", of=("small talk", "new"))
        ),
    }


class SkippingSelector(selectors.DefaultSelector):
    """Time passes only while the event loop waits, so the machine's speed changes no figure."""

    now = 0.0

    def select(self, timeout=None):
        self.now += timeout or 0
        return super().select(None if timeout is None else 0)


def run(world, seed, days):
    selector = SkippingSelector()
    with (
        patch("time.monotonic", lambda: selector.now),
        asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(selector)) as runner,
    ):
        return runner.run(live(seed, days=days, **WORLDS[world]))


def run_all(worlds, seeds, days):
    os.environ["PYTHONHASHSEED"] = "0"  # So that sets have the same order in every run
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        started = {at: [pool.submit(run, at, seed, days) for seed in seeds] for at in worlds}
        return {world: [each.result() for each in some] for world, some in started.items()}


def by_week(runs):
    return {week: sum((weeks[week] for weeks, _ in runs), Counter()) for week in sorted(runs[0][0])}


def chart(worlds):
    from matplotlib.figure import Figure  # Here, so that a quick run needs no extra

    figure = Figure(figsize=(8, 3.2))
    axes = figure.subplots()
    for colour, (name, weeks) in zip(COLOURS, worlds.items(), strict=False):
        gone = [rates(counts)[GONE] for counts in weeks.values()]
        axes.plot(list(weeks), gone, "o-", label=name, color=colour)
    axes.set(xlabel="Week", ylabel=GONE)
    axes.legend(frameon=False)
    save(figure, "life.svg")


def summary(runs, days):
    worlds = {world: by_week(some) for world, some in runs.items()}
    columns = [
        (rates(weeks[1]), rates(sum(weeks.values(), Counter()))) for weeks in worlds.values()
    ]
    lines = [
        [name, *(f"{first[name]:.1f} / {whole[name]:.1f}" for first, whole in columns)]
        for name in columns[0][0]
    ]
    sounds = (
        [counts["sound"] / len(runs[world]) for counts in weeks.values()]
        for world, weeks in worlds.items()
    )
    daily = (f"{first / 7:.1f} / {sum(later) / (days - 7):.1f}" for first, *later in sounds)
    lines.append(["Cards with a sound, a day (first week / after it)", *daily])
    punished = (sum(count for _, count in some) for some in runs.values())
    lines.append(["Good people ever muted or banned", *punished])
    return table([f"First week / {days} days", *runs], lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="four weeks and one seed, printed")
    if parser.parse_args().quick:
        print(summary(run_all(QUICK_WORLDS, SEEDS[:1], QUICK_DAYS), QUICK_DAYS))
        return
    runs = run_all(WORLDS, SEEDS, DAYS)
    publish("life.md", "life", summary(runs, DAYS))
    chart({world: by_week(some) for world, some in runs.items()})


if __name__ == "__main__":
    main()
