"""The API's speed, and each page's with 100,000 incidents: python -m tests.benchmarks.web"""

import json
import socket
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles

import httpx

from chatsieve.runtime.wiring import open_core
from chatsieve.store import incidents
from chatsieve.store.incident_records import Hit, Incident, Outcome, Part, Weight
from chatsieve.telegram.post import Post, Sender
from chatsieve_model.engine import Terms
from chatsieve_model.records import Message
from tests.benchmarks.load import Bench, deletion_waits
from tests.benchmarks.publishing import machine, publish, table
from tests.scene import DAY, words

INCIDENTS = 100_000
PAGES = [
    *("overview", "review", "review?view=deleted", "review?view=all", "labels"),
    *("labels?q=работа", "labels?view=wrong", "try", "members", "history", "settings"),
]


def crowd(world, group, spam, count, days):
    """Give the group that many incidents, spread over the last days."""
    core, chat, now = open_core(world.db), group.id, time.time()
    results = [
        (text, core.engine.classify(Message(text), chat, Terms(core.budget))) for text in spam
    ]
    with closing(core.db), core.db.writing():
        for number, (text, result) in enumerate(islice(cycle(results), count)):
            when = now - days * DAY * (1 - number / count)
            post = Post(chat, 10**6 + number, int(when), Sender(number + 1, "Member"), "own", text)
            action = "delete" if number % 100 else "flag"
            outcome = Outcome(remove=action == "delete")
            incidents.save(
                core.db,
                Incident(
                    chat,
                    when,
                    post.sender,
                    "bot",
                    [Part(post, "gone" if outcome.remove else "visible")],
                    action=action,
                    effect=action,
                    hits=[Hit("score", Weight.SPAM if outcome.remove else Weight.DOUBT)],
                    score=result.score,
                    clues=result.clues,
                    outcome=outcome,
                ),
            )


def checks_a_second(port, texts, until):
    connection, started = HTTPConnection("127.0.0.1", port), time.monotonic()
    for done, text in enumerate(cycle(texts)):
        if until(done):
            return done / (time.monotonic() - started)
        body = json.dumps({"text": text}).encode()
        connection.request("POST", "/api/v1/check", body, {"Authorization": "Bearer key"})
        assert b"verdict" in connection.getresponse().read()
    return 0


def dashboard_settings():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    return {"CHATSIEVE_PORT": str(port), "CHATSIEVE_DASHBOARD_URL": f"http://127.0.0.1:{port}"}


@contextmanager
def signed_in(world, number):
    """A client of that group's admin, and the address of its first page."""
    private = world.privates[number]

    def links():
        return [words(each).split()[-1] for each in private.from_bot if "works once" in words(each)]

    spent = links()
    private.post(world.admins[number], "/dashboard")
    world.telegram.wait_until(lambda: set(links()) - set(spent), 60)
    with httpx.Client(follow_redirects=True, trust_env=False, timeout=600) as client:
        yield client, client.post(links()[-1]).url


def page_times(world):
    with signed_in(world, 0) as (client, overview):
        for page in PAGES:
            answers = [client.get(overview.join(page)).raise_for_status() for _ in range(11)]
            times = [1000 * answer.elapsed.total_seconds() for answer in answers]
            yield f"`{page}`", f"{median(times[1:]):.0f}", f"{times[0]:.0f}"


def main(bench):
    settings = dashboard_settings() | {"CHATSIEVE_API_KEY": "key"}
    port = int(settings["CHATSIEVE_PORT"])
    with bench.running("chatsieve", 10, **settings) as world:
        world.flood(bench.ham[:2_000])
        lines = [
            ["API alone", f"{checks_a_second(port, bench.ham, lambda done: done == 5_000):.0f}", ""]
        ]
        lines.append(["Moderation alone", "", f"{quantiles(deletion_waits(world), n=100)[-1]:.0f}"])
        with ThreadPoolExecutor() as pool:
            waits = pool.submit(deletion_waits, world)
            speed = checks_a_second(port, bench.ham, lambda _: waits.done())
        lines.append(["Both", f"{speed:.0f}", f"{quantiles(waits.result(), n=100)[-1]:.0f}"])
        header = [f"On {machine()}", "Checks a second", "Update to deletion, 99th percentile: ms"]
        publish("capacity.md", "api", table(header, lines))
        crowd(world, world.groups[0], bench.spam, INCIDENTS, days=29)
        header = ["Page", "Median: ms", "First time: ms"]
        publish("capacity.md", "pages", table(header, list(page_times(world))))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Bench(Path(scratch)))
