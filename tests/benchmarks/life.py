"""Sixty days of a group, through the real bot: python -m tests.benchmarks.life [--quick]"""

import argparse
import asyncio
import gc
import os
import selectors
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from multiprocessing import get_context
from unittest.mock import patch

from tests.benchmarks.group_life import live
from tests.benchmarks.life_events import DAYS, timeline
from tests.benchmarks.publishing import COLOURS, publish, save, table

WORLDS = {
    "Russian, spammers always pass": ("Russian", True),
    "Russian, never pass": ("Russian", False),
    "English, always pass": ("English", True),
    "English, never pass": ("English", False),
}
QUICK_DAYS = 14
GONE = "Spam gone within 5 s and staying gone, %"


def rates(counts):
    def share(tally, *fates):
        return sum(counts[tally, fate] for fate in fates) / (counts[tally] or 1)

    return {
        GONE: 100 * share("spam", "gone"),
        "The same, of sleepers' spam alone, %": 100 * share("sleeper", "gone"),
        "The same, of raiders' messages, %": 100 * share("raid", "gone"),
        "Raiders' messages gone before the admin wakes, %": 100 * share("raid", "gone unaided"),
        "Spam deleted, held or flagged, %": 100 * share("spam", "deleted", "held", "flagged"),
        "Good newcomers' messages held, %": 100 * share("new ham", "held"),
        "Good newcomers' messages needing an admin, %": 100 * share("new ham", "referred"),
        "Newcomers' greetings and stickers held, %": 100 * share("new small talk", "held"),
        "Members' good messages held, in 10,000": 10_000 * share("old ham", "held"),
        "Members' greetings and stickers deleted, %": 100 * share("old small talk", "deleted"),
        "Good messages flagged, in 1,000": 1_000 * share("ham", "flagged"),
        "Good messages deleted, in 10,000": 10_000 * share("ham", "deleted"),
    }


class SkippingSelector(selectors.DefaultSelector):
    """Time passes only while the event loop waits, so the machine's speed changes no figure."""

    now = 0.0

    def select(self, timeout=None):
        self.now += timeout or 0
        return super().select(None if timeout is None else 0)


def run(world, seed, days):
    gc.set_threshold(100_000)  # The simulator keeps every message, and each sweep visits them all.
    selector, (language, spammers_pass) = SkippingSelector(), WORLDS[world]
    with (
        patch("time.monotonic", lambda: selector.now),
        asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(selector)) as runner,
    ):
        return runner.run(
            live(timeline(language, seed), seed, spammers_pass=spammers_pass, days=days)
        )


def run_all(seed, days, workers=None):
    """Each world's counts, by week."""
    os.environ["PYTHONHASHSEED"] = "0"  # So that sets have the same order in every run
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        return dict(zip(WORLDS, pool.map(run, WORLDS, repeat(seed), repeat(days)), strict=True))


def chart(worlds):
    from matplotlib.figure import Figure  # Here, so that a quick run needs no extra

    figure = Figure(figsize=(8, 3.2))
    axes = figure.subplots()
    for colour, (name, weeks) in zip(COLOURS, worlds.items(), strict=False):
        gone = [rates(counts)[GONE] for counts in weeks.values()]
        axes.plot(list(weeks), gone, "o-", label=name, color=colour)
    axes.set(xlabel="Week", ylabel="Spam gone and staying gone, %")
    axes.legend(frameon=False)
    save(figure, "life.svg")


def summary(worlds, days):
    totals = [sum(weeks.values(), Counter()) for weeks in worlds.values()]
    columns = [
        (rates(weeks[1]), rates(total))
        for weeks, total in zip(worlds.values(), totals, strict=True)
    ]
    lines = [
        [name, *(f"{first[name]:.1f} / {whole[name]:.1f}" for first, whole in columns)]
        for name in columns[0][0]
    ]
    sounds = ([counts["sound"] for counts in weeks.values()] for weeks in worlds.values())
    daily = (f"{first / 7:.1f} / {sum(later) / (days - 7):.1f}" for first, *later in sounds)
    lines.append(["Sounds a day (first week / after it)", *daily])
    lost = (f"{total['good', 'lost']:,} of {total['good']:,}" for total in totals)
    lines.append(["Good messages that never came back", *lost])
    lines.append(["Good people ever muted or banned", *(total["punished"] for total in totals)])
    return table([f"First week / {days} days", *worlds], lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="two weeks on one core, printed")
    parser.add_argument("--seed", type=int, default=0, help="any other is only printed")
    asked = parser.parse_args()
    days = QUICK_DAYS if asked.quick else DAYS
    worlds = run_all(asked.seed, days, workers=1 if asked.quick else None)
    if asked.quick or asked.seed:
        print(summary(worlds, days))
    else:
        publish("life.md", "life", summary(worlds, days))
        chart(worlds)


if __name__ == "__main__":
    main()
