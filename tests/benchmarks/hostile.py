"""What one group can do to another, and an upgrade.

python -m tests.benchmarks.hostile [ROW ...]   # Chosen rows are only printed.
"""

import argparse
import json
import random
import re
import string
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice
from math import inf
from pathlib import Path
from statistics import median

from chatsieve.runtime.wiring import open_core
from chatsieve.store import incidents, messages
from chatsieve.store.incident_records import Part
from chatsieve.telegram.post import Post, identify
from chatsieve.web.dashboard.review import PAGE
from chatsieve_model.records import Message
from tests.benchmarks.load import Bench
from tests.benchmarks.publishing import machine, publish, table
from tests.benchmarks.running import megabytes
from tests.benchmarks.web import crowd, dashboard_settings, signed_in
from tests.examples import query
from tests.scene import labels_on, words

GROUPS = 32  # The first is innocent.
MANY_GROUPS = 200
MOST_POSTED = 250
# What follows is more of the same, so the watch ends, or the next action begins.
LONGEST_FLOOD_SECONDS, LONGEST_ACTION_SECONDS = 12, 6
rng = random.Random(0)


def noise(length):
    letters = "".join(rng.choices(string.ascii_lowercase, k=length))
    return " ".join(letters[at : at + 6] for at in range(0, length, 6))[:length]


def drain(world, seconds=inf):
    deadline = time.monotonic() + seconds
    time.sleep(0.5)
    while time.monotonic() < deadline and not world.is_idle():
        time.sleep(0.2)


def give_rules(world, number, command):
    for _ in range(25):
        phrases = "\n".join(noise(20) for _ in range(40))
        world.groups[number].post(world.admins[number], f"/{command} {phrases}")


def send(world, number, texts):
    with world.telegram.lock:
        return [world.groups[number].post(rng.choice(world.members), text) for text in texts]


def ligatures(world):
    """1,000 `/allow` phrases, then five messages of 4,096 × U+FDFA"""
    give_rules(world, 1, "allow")
    send(world, 1, ["\ufdfa" * 4_096] * 5)


def many_rules(world):
    """Six groups with 1,000 `/block` phrases say "hi" once a second"""
    for number in range(1, 7):
        give_rules(world, number, "block")
    drain(world)
    for _ in range(5):
        for number in range(1, 7):
            send(world, number, ["hi"])
        time.sleep(1)


def post_form(client, address, files=None, **fields):
    page = client.get(address).text
    hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page))
    return client.post(address, data=hidden | fields, files=files)


def upload(world):
    """Uploads 1,000 labels of 4,000 characters"""
    file = {"file": ("labels.json", json.dumps([("ham", noise(4_000)) for _ in range(1_000)]))}
    with signed_in(world, 1) as (client, first):
        preview = post_form(client, first.join("upload"), file)
        assert "1,000" in post_form(client, preview.url, choice="learn").text


def rulings(world):
    """1,000 `/spam`"""
    posted = send(world, 1, [noise(100) for _ in range(1_000)])
    with world.telegram.lock:
        for message in posted:
            world.groups[1].post(world.admins[1], "/spam", reply_to=message)


def burst(world):
    """A burst of 1,000 messages of 4,096 characters"""
    send(world, 1, [noise(4_096) for _ in range(1_000)])


def hanging(world):
    """30 groups whose calls hang"""
    with world.telegram.lock:
        for group in world.groups[1:31]:
            world.telegram.slow_chats[group.id] = 30
            world.post_spam(group)
    time.sleep(15)


def pages(world):
    """120 KB on the Try page, and six exports at once"""
    with signed_in(world, 1) as (client, first), ThreadPoolExecutor(6) as pool:
        post_form(client, first.join("try"), text=noise(120_000))
        for answer in pool.map(client.get, [first.join("export")] * 6):
            answer.raise_for_status()


def forget(world):
    """The operator runs `forget --user` on a file of 200 full groups"""
    command = ["-m", "chatsieve", "forget", "--user", str(10**9), "--db", world.db]
    subprocess.run([sys.executable, *command], check=True, stdout=subprocess.DEVNULL)


def idle(_):
    """Nothing"""
    time.sleep(3)


def command(world, text, reply_to=None):
    world.groups[1].post(world.admins[1], text, reply_to=reply_to)


def undo(world):
    undone = partial(query, world.db, "SELECT count(*) FROM history WHERE undone")
    before = undone()
    command(world, "/undo")
    drain(world)
    assert undone() > before


def press(world, label):
    """Once the admin has a message with that button. Returns the action."""

    def offering():
        return [each for each in world.privates[1].from_bot if label in " ".join(labels_on(each))]

    world.telegram.wait_until(offering, 60)
    return partial(world.telegram.press, world.admins[1], offering()[-1], label)


def decide(world, ruling, condition):
    """In Review. Returns the action."""
    where = f"chat = {world.groups[1].id} AND {condition}"
    found = query(world.db, f"SELECT id, ruled_by, label FROM incidents WHERE {where}")

    def act():
        with signed_in(world, 1) as (client, first):
            for start in range(0, len(found), PAGE):
                cards = found[start : start + PAGE]
                seen = {f"seen{number}": f"{ruler}:{label}" for number, ruler, label in cards}
                ticked = [number for number, *_ in cards]
                post_form(client, first.join("review"), ruling=ruling, incident=ticked, **seen)
        assert query(world.db, f"SELECT 1 FROM history WHERE result = '{ruling}'")

    return act


def spam_from(world, count):
    """The first are posted. To save time, the rest are stored as the bot stored one of those."""
    with world.telegram.lock:
        posted = [world.post_spam(world.groups[1]) for _ in range(min(count, MOST_POSTED))]
    world.until_gone(posted)
    drain(world)
    core = open_core(world.db)
    deleted = f"chat = ? AND {incidents.VIEWS['deleted']} ORDER BY time DESC, id DESC LIMIT 1"
    with closing(core.db), core.db.writing():
        (model,) = incidents.select(core.db, deleted, world.groups[1].id)
        for number in range(count - len(posted)):
            who = identify(world.telegram.user("Member"))
            part = Part(model.post._replace(id=10**6 + number, sender=who), "gone")
            incidents.save(core.db, replace(model, id=0, sender=who, parts=[part]))


def store_unjudged(world, sent):
    """As if the bot had let them stand over the last two days. Sent at once, they are a flood."""
    group, core = world.groups[1], open_core(world.db)
    with world.telegram.lock:
        posted = [group.post(sender, text) for sender, text in sent]
        world.telegram.updates.queue.clear()
    with closing(core.db), core.db.writing():
        for each in posted:
            who = identify(each["from"])
            post = Post(group.id, each["message_id"], each["date"], who, "own", each["text"])
            messages.add(core.db, post, time.time(), trusted=False, waiting=True)
    return posted


def learn_from(world, member, count):
    core = open_core(world.db)
    with closing(core.db):
        for start in range(0, count, 1_000):
            texts = enumerate(islice(world.ham, 1_000), start)
            ham = [(Message.of(f"{text} {number}"), member) for number, text in texts]
            core.engine.learn_automatic(world.groups[1].id, ham, time.time())


def open_pages(world, *addresses):
    with signed_in(world, 1) as (client, first):
        for address in addresses:
            client.get(first.join(address)).raise_for_status()


# Each of these prepares the group, which is not measured, and yields what its admin then does.


def ban(world, count):
    learn_from(world, member := world.members[0]["id"], count)
    yield partial(command, world, f"/ban {member}")
    yield partial(undo, world)


def search(world, count):
    learn_from(world, world.members[0]["id"], count)
    yield partial(open_pages, world, "labels?q=работа")


def week(world, count):
    crowd(world, world.groups[1], list(islice(world.spam, 100)), count, days=7)
    drain(world)
    yield partial(spam_from, world, 100)
    yield partial(open_pages, world, "review", "review?view=all", "review?q=работа")


def raid(world, count):
    spam_from(world, count)
    yield press(world, "Ban them all")
    yield partial(undo, world)
    command(world, "/review")
    yield press(world, "senders of deleted spam")
    yield partial(undo, world)


def sweep(world, count):
    """Half are the spammer's own, and half are others' near-copies."""
    text, spammer = f"Thanks, that fixed it for me {noise(40)}", world.members[0]
    sent = [(spammer, f"hello {number}") for number in range(count // 2)] + [(spammer, text)]
    sent += [(rng.choice(world.members), f"{text} {number}") for number in range(count // 2)]
    posted = store_unjudged(world, sent)
    yield partial(command, world, "/spam", posted[count // 2])
    yield decide(world, "ham", "label = 'spam'")
    yield partial(undo, world)


def page(world, count):
    store_unjudged(world, [(rng.choice(world.members), at) for at in islice(world.ham, 1_000)])
    spam_from(world, count)
    yield decide(world, "spam", f"remove LIMIT {count}")
    yield partial(undo, world)


ATTACKS = [idle, ligatures, many_rules, upload, rulings, burst, hanging, pages, forget]
ACTIONS = {
    ban: (5_000, "`/ban` on a member with {:,} learnt messages, and `/undo`"),
    raid: (500, '"Ban them all" on {:,} people, the ban-senders button, and `/undo` of each'),
    sweep: (1_000, "`/spam` with {:,} messages to sweep, then Not spam and `/undo`"),
    page: (PAGE, "Spam on {:,} cards in Review, among 1,000 recent messages, and `/undo`"),
    search: (5_000, "The first search of the labels, with {:,} more learnt"),
    week: (20_000, "100 spam, Review and a search of it, after {:,} incidents in a week"),
}


def follow(world, action):
    action()
    deadline = time.monotonic() + LONGEST_ACTION_SECONDS
    drain(world, LONGEST_FLOOD_SECONDS)
    left = "SELECT 1 FROM tasks WHERE lane = 'steps' LIMIT 1"
    while time.monotonic() < deadline and query(world.db, left):
        time.sleep(0.2)


def delays_during(world, action):
    delays = []
    with ThreadPoolExecutor() as pool:
        attacking = pool.submit(follow, world, action)
        while not attacking.done():
            posted, started = world.post_spam(world.groups[0]), time.monotonic()
            world.until_gone([posted])
            delays.append(time.monotonic() - started)
            time.sleep(0.1)
        attacking.result()
    return delays


def measure(bench, title, actions, full=GROUPS):
    with bench.running("chatsieve", GROUPS, full=full, **dashboard_settings()) as world:
        world.until_gone([world.post_spam(group) for group in world.groups])
        drain(world)
        delays = [delay for action in actions(world) for delay in delays_during(world, action)]
        peak = megabytes("VmHWM", world.process.pid)
    return [title, f"{median(delays):.2f}", f"{max(delays):.2f}", f"{peak:.0f}"]


def rows():
    """The arguments for `measure`, by name."""
    found = {}
    for each in ATTACKS:
        full = MANY_GROUPS if each is forget else GROUPS
        found[each.__name__] = (each.__doc__, lambda world, at=each: [partial(at, world)], full)
    for each, (usual, title) in ACTIONS.items():
        found[each.__name__] = (title.format(usual), partial(each, count=usual))
        found[f"{each.__name__}10"] = (
            f"The same with {10 * usual:,}",
            partial(each, count=10 * usual),
        )
    return found


def first_card(bench, **options):
    with bench.running("chatsieve", 1, **options) as world:
        private = world.privates[0]
        world.post_spam(world.groups[0])
        # Not its deletion, since counts that wait for a rebuild only flag.
        world.telegram.wait_until(lambda: any("(id " in words(each) for each in private.from_bot))
        return time.monotonic() - world.started


def upgrade(bench):
    def outdate(db):
        query(db, "UPDATE scopes SET tokenizer = 'of an earlier release'")

    starts = {
        "One full group": {},
        f"{MANY_GROUPS} full groups": {"full": MANY_GROUPS},
        "The same, all to be rebuilt": {"full": MANY_GROUPS, "prepare": outdate},
    }
    lines = [
        [name, f"{median(first_card(bench, **options) for _ in range(3)):.1f}"]
        for name, options in starts.items()
    ]
    size = bench.full(MANY_GROUPS).stat().st_size / MANY_GROUPS / 2**20
    lines.append(["Disk for each full group: MB", f"{size:.1f}"])
    publish("capacity.md", "upgrade", table(["Start to the first spam's card: s", ""], lines))


def main():
    known = rows()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", metavar="ROW", help=", ".join(known))
    only = parser.parse_args().only
    if unknown := set(only) - known.keys():
        parser.error(f"no such row: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        bench, lines = Bench(Path(scratch)), []
        for name in only or known:
            started = time.monotonic()
            lines.append(measure(bench, *known[name]))
            print(*lines[-1], f"({name}, {time.monotonic() - started:.0f} s)", flush=True)
        if not only:
            header = [f"On {machine()}", "Median delay: s", "Worst: s", "Peak: MB"]
            publish("capacity.md", "hostile", table(header, lines))
            upgrade(bench)


if __name__ == "__main__":
    main()
