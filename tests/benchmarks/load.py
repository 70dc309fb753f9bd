"""The real process under load, beside a stock bot.

python -m tests.benchmarks.load [--quick] [speed] [memory]
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from chatsieve_model import Classifier
from tests.benchmarks import full_groups
from tests.benchmarks.publishing import machine, publish, table
from tests.benchmarks.running import megabytes
from tests.benchmarks.stock import MARK
from tests.examples import query
from tests.shared_data import CORPORA, rows
from tests.simulator.faults import Telegram
from tests.simulator.server import serve

BUSY = CORPORA / "telegram-ru-busy"
COMMENTS = 0.1  # The share of ham that is posted under a channel's post, half of it by outsiders
COMMANDS = {"chatsieve": ["-m", "chatsieve", "run"], "stock": ["-m", "tests.benchmarks.stock"]}


class Size(NamedTuple):
    rounds: int
    raid: int  # Spam messages
    paced: int  # Updates whose deletions are timed
    many_groups: int
    chunk: int  # The many groups get eight of these, in updates.


FULL = Size(rounds=3, raid=1_000, paced=1_500, many_groups=1_000, chunk=10_000)
QUICK = Size(rounds=1, raid=200, paced=500, many_groups=100, chunk=1_500)


class Bench:
    """A trained database, real ham, and real spam that the model deletes."""

    def __init__(self, folder, size=FULL):
        self.folder, self.size, self.spam = folder, size, []
        test = [row for row in rows(BUSY / "test.jsonl") if len(row["text"]) < 4000]
        self.ham = [row["text"] for row in test if row["label"] == "ham"]
        marked = [f"{row['text']} {MARK}" for row in test if row["label"] == "spam"]
        chat = World(self, 1, None).groups[0].id
        with Classifier(self.full(1)) as model:
            self.spam = [text for text in marked if model.classify(text, chat).verdict == "spam"]

    def full(self, count):
        """A database with that many full groups, which have the ids that a World gives them."""
        if not (path := self.folder / f"{count}.db").exists():
            full_groups.fill(path, [group.id for group in World(self, count, None).groups])
        return path

    @contextmanager
    def running(self, name, groups, *, full=None, prepare=None, **settings):
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            db = Path(folder) / "chatsieve.db"
            if name != "stock" and full != 0:
                shutil.copy(self.full(full or groups), db)
                os.sync()
            if prepare:
                prepare(db)
            world = World(self, groups, db)
            with serve(world.telegram) as url:
                environment = {"CHATSIEVE_API_URL": url, "CHATSIEVE_DB": str(db)}
                environment["CHATSIEVE_TOKEN"] = world.telegram.token
                environment["CHATSIEVE_CHATS"] = ",".join(str(group.id) for group in world.groups)
                started = world.started = time.monotonic()
                world.process = subprocess.Popen(
                    [sys.executable, *COMMANDS[name]],
                    env=os.environ | environment | settings,
                    stderr=subprocess.DEVNULL,
                )
                try:
                    world.telegram.wait_until(lambda: world.telegram.updates.polls, 60)
                    world.start_up = time.monotonic() - started
                    yield world
                finally:
                    world.process.kill()
                    world.process.wait()


class World:
    def __init__(self, bench, groups, db):
        self.telegram, self.db, self.rng = Telegram(record=False), db, random.Random(0)
        self.ham, self.spam = cycle(bench.ham), cycle(bench.spam)
        self.admins, self.groups = [], []
        self.channel_posts = {}
        for _ in range(groups):  # Together, so that a group's id does not depend on their number
            self.admins.append(admin := self.telegram.user("Admin"))
            channel = self.telegram.channel("Channel")
            self.groups.append(group := self.telegram.group("Group", admin, linked_channel=channel))
            self.channel_posts[group.id] = group.forward_from_channel("The news of the day")
        self.privates = list(map(self.telegram.private, self.admins))
        self.members = [self.telegram.user("Member") for _ in range(2_000)]
        self.outsiders = [self.telegram.user("Reader") for _ in range(2_000)]
        for admin, private in zip(self.admins, self.privates, strict=True):
            private.post(admin, "/start")

    def post_ham(self, text):
        """Mostly from someone whom the bot has not seen in that group."""
        group, sender = self.rng.choice(self.groups), self.rng.choice(self.members)
        if (chance := self.rng.random()) < COMMENTS / 2:
            group.comment(self.rng.choice(self.outsiders), text, self.channel_posts[group.id])
        else:
            group.post(
                sender, text, reply_to=self.channel_posts[group.id] if chance < COMMENTS else None
            )

    def post_spam(self, group):
        return group, group.post(self.telegram.user("Member"), next(self.spam))

    def until_gone(self, posted):
        self.telegram.wait_until(lambda: not any(group.has(each) for group, each in posted), 200)

    def is_idle(self):
        """Groups take turns, so one can be done before the others."""
        waiting = "SELECT 1 FROM inbox WHERE state = 'waiting' LIMIT 1"
        return not (self.db.exists() and (self.telegram.updates.queue or query(self.db, waiting)))

    def finish_lookups(self):
        """Seconds until the last is answered and its message judged again, after a flood."""
        started, waiting = time.monotonic(), "SELECT 1 FROM tasks WHERE lane = 'profile' LIMIT 1"
        self.telegram.wait_until(lambda: not (self.db.exists() and query(self.db, waiting)), 600)
        self.telegram.wait_until(self.is_idle, 600)
        return time.monotonic() - started

    def flood(self, ham):
        """Seconds to get through that ham, which a last spam in ten groups shows."""
        with self.telegram.lock:
            for text in ham:
                self.post_ham(text)
            last = [self.post_spam(group) for group in self.groups[:10]]
        started = time.monotonic()
        self.until_gone(last)
        self.telegram.wait_until(self.is_idle, 600)
        return time.monotonic() - started


def throughput(bench, name):
    with bench.running(name, 10) as world:
        judging, looking_up = world.flood(bench.ham), world.finish_lookups()
        peak = megabytes("VmHWM", world.process.pid)
    return {
        "Updates a second from a cold start, 10 groups": len(bench.ham) / judging,
        "The same, until the last lookup is done": len(bench.ham) / (judging + looking_up),
        "Its peak memory: MB": peak,
    }


def throughput_when_new(bench, name):
    def train(db):
        command = ["chatsieve", "train", BUSY / "train.jsonl", "--db", db]
        subprocess.run([sys.executable, "-m", *command], check=True, stdout=subprocess.DEVNULL)

    with bench.running(name, 10, full=0, prepare=train if name != "stock" else None) as world:
        speed = len(bench.ham) / world.flood(bench.ham)
    return {"Updates a second in new groups, with 9,131 shared labels": speed}


def raid(bench, name):
    with bench.running(name, 10) as world:
        world.telegram.latency = 0.05
        with world.telegram.lock:
            posted = [world.post_spam(group) for group in world.groups * (bench.size.raid // 10)]
        started = time.monotonic()
        world.until_gone(posted)
        seconds = time.monotonic() - started
    return {f"Raid of {len(posted):,} spam in 10 groups, 50 ms a call: s": seconds}


def deletion_waits(world, updates=FULL.paced):
    """At 50 updates a second, of which every fifth is spam."""
    world.telegram.record = True
    sent, started = {}, time.monotonic()
    for number in range(updates):
        time.sleep(max(0, started + number / 50 - time.monotonic()))
        with world.telegram.lock:
            if number % 5:
                world.post_ham(next(world.ham))
            else:
                group, message = last = world.post_spam(world.rng.choice(world.groups))
                sent[group.id, message["message_id"]] = time.monotonic()
    world.until_gone([last])
    return [
        1000 * (call.time - sent[key])
        for call in world.telegram.calls
        if call.method.startswith("deleteMessage")
        for number in call.params.get("message_ids") or [call.params["message_id"]]
        if (key := (call.params["chat_id"], number)) in sent
    ]


def latency(bench, name):
    with bench.running(name, 10) as world:
        world.flood([])
        waits = deletion_waits(world, bench.size.paced)
    return {
        "Update to deletion at 50 a second, median: ms": median(waits),
        "The same, 99th percentile: ms": quantiles(waits, n=100)[-1],
    }


def start_up(bench, name):
    with bench.running(name, 1) as again:
        pass
    with bench.running(name, 1, full=0) as first:
        pass
    return {
        "Start to first poll: s": again.start_up,
        "The same, the very first time: s": first.start_up,
    }


def memory(bench, name):
    figures, seconds, looking_up = {}, 0, 0
    groups, chunk = bench.size.many_groups, bench.size.chunk
    with bench.running(name, groups) as world:
        for done in range(chunk, 9 * chunk, chunk):
            seconds += world.flood(islice(world.ham, chunk))
            looking_up += world.finish_lookups()
            for group in world.groups:
                group.standing.clear()
            if done in (4 * chunk, 8 * chunk):
                figures[f"{groups:,} groups, after {done:,} updates: MB"] = megabytes(
                    "VmRSS", world.process.pid
                )
        figures["The same, at the peak: MB"] = megabytes("VmHWM", world.process.pid)
        figures["The same, updates a second"] = done / seconds
        figures["The same, until the last lookup is done"] = done / (seconds + looking_up)
    return figures


TABLES = {"speed": (throughput, throughput_when_new, raid, latency, start_up), "memory": (memory,)}


def compare(bench, chosen):
    lines = []
    for measure in TABLES[chosen]:
        rounds = 1 if measure in (memory, raid, latency) else bench.size.rounds
        runs = [{name: measure(bench, name) for name in COMMANDS} for _ in range(rounds)]
        for row in runs[0]["stock"]:
            ours, stock = (median(run[name][row] for run in runs) for name in COMMANDS)
            shown = (f"{value:,.{0 if value >= 100 else 1}f}" for value in (ours, stock))
            lines.append([row, *shown, f"{ours / stock:.2f}"])
            print(*lines[-1], file=sys.stderr)
    return table([f"On {machine()}", *COMMANDS, "Ratio"], lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=TABLES)
    parser.add_argument("--quick", action="store_true", help="smaller, and only printed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), QUICK if options.quick else FULL)
        for chosen in options.tables:
            if options.quick:
                print(compare(bench, chosen), end="\n\n", flush=True)
            else:
                publish("capacity.md", chosen, compare(bench, chosen))


if __name__ == "__main__":
    main()
