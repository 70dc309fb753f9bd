"""Sixty days of a group, through the real bot: python -m tests.benchmarks.life"""

import asyncio
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from matplotlib.figure import Figure

from tests.benchmarks.group_life import DAYS, live
from tests.benchmarks.publishing import COLOURS, publish, save, table

SEEDS = (0, 1, 2)
WORLDS = {
    "Spammers never pass": {},
    "Spammers always pass": {"spammers_pass": True},
    "Never check": {"checks": "never"},
}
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


def run(world, seed):
    return asyncio.run(live(seed, **WORLDS[world]))


def by_week(runs):
    return {week: sum((weeks[week] for weeks, _ in runs), Counter()) for week in sorted(runs[0][0])}


def chart(worlds):
    figure = Figure(figsize=(8, 3.2))
    axes = figure.subplots()
    for colour, (name, weeks) in zip(COLOURS, worlds.items(), strict=False):
        gone = [rates(counts)[GONE] for counts in weeks.values()]
        axes.plot(list(weeks), gone, "o-", label=name, color=colour)
    axes.set(xlabel="Week", ylabel=GONE)
    axes.legend(frameon=False)
    save(figure, "life.svg")


def main():
    with ProcessPoolExecutor() as pool:
        started = {world: [pool.submit(run, world, seed) for seed in SEEDS] for world in WORLDS}
        runs = {world: [each.result() for each in some] for world, some in started.items()}
    worlds = {world: by_week(some) for world, some in runs.items()}
    columns = [
        (rates(weeks[1]), rates(sum(weeks.values(), Counter()))) for weeks in worlds.values()
    ]
    lines = [
        [name, *(f"{first[name]:.1f} / {whole[name]:.1f}" for first, whole in columns)]
        for name in columns[0][0]
    ]
    sounds = (
        [counts["sound"] / len(SEEDS) for counts in weeks.values()] for weeks in worlds.values()
    )
    daily = (f"{first / 7:.1f} / {sum(later) / (DAYS - 7):.1f}" for first, *later in sounds)
    lines.append(["Cards with a sound, a day (first week / after it)", *daily])
    punished = (sum(count for _, count in some) for some in runs.values())
    lines.append(["Good people ever muted or banned", *punished])
    publish("newcomers.md", "life", table(["First week / sixty days", *WORLDS], lines))
    chart(worlds)


if __name__ == "__main__":
    main()
