"""What one group can do to another, and an upgrade: python -m tests.benchmarks.hostile [ROW]"""

import json
import random
import re
import string
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from tests.benchmarks.load import Bench
from tests.benchmarks.publishing import machine, publish, table
from tests.benchmarks.running import megabytes
from tests.benchmarks.web import dashboard_settings, signed_in
from tests.examples import query

GROUPS = 32  # The first is innocent.
MANY_GROUPS = 200
rng = random.Random(0)


def noise(length):
    letters = "".join(rng.choices(string.ascii_lowercase, k=length))
    return " ".join(letters[at : at + 6] for at in range(0, length, 6))[:length]


def drain(world):
    time.sleep(0.5)
    while not world.is_idle():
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


ATTACKS = [idle, ligatures, many_rules, upload, rulings, burst, hanging, pages, forget]


def worst_delay(bench, attack):
    full = MANY_GROUPS if attack is forget else GROUPS
    with bench.running("chatsieve", GROUPS, full=full, **dashboard_settings()) as world:
        world.until_gone([world.post_spam(group) for group in world.groups])
        drain(world)
        delays = []
        with ThreadPoolExecutor() as pool:
            attacking = pool.submit(lambda: (attack(world), drain(world)))
            while not attacking.done():
                posted, started = world.post_spam(world.groups[0]), time.monotonic()
                world.until_gone([posted])
                delays.append(time.monotonic() - started)
                time.sleep(0.1)
            attacking.result()
        peak = megabytes("VmHWM", world.process.pid)
    return [attack.__doc__, f"{median(delays):.2f}", f"{max(delays):.2f}", f"{peak:.0f}"]


def first_deletion(bench, **options):
    with bench.running("chatsieve", 1, **options) as world:
        world.until_gone([world.post_spam(world.groups[0])])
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
        [name, f"{median(first_deletion(bench, **options) for _ in range(3)):.1f}"]
        for name, options in starts.items()
    ]
    size = bench.full(MANY_GROUPS).stat().st_size / MANY_GROUPS / 2**20
    lines.append(["Disk for each full group: MB", f"{size:.1f}"])
    publish("capacity.md", "upgrade", table(["Start to first deletion: s", ""], lines))


def main(bench, only):
    lines = []
    for attack in (each for each in ATTACKS if not only or each.__name__ in only):
        lines.append(worst_delay(bench, attack))
        print(*lines[-1], flush=True)
    if not only:
        header = [f"On {machine()}", "Median delay: s", "Worst: s", "Peak: MB"]
        publish("capacity.md", "hostile", table(header, lines))
        upgrade(bench)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Bench(Path(scratch)), sys.argv[1:])
