"""A month in a simulated group, for looking at the dashboard."""

import asyncio
import random
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from chatsieve.cli.demo import HELD, MISSED, MISTAKEN
from chatsieve.core import Core
from chatsieve.sandbox.content import buttons
from chatsieve.sandbox.rig import Clock, Rig
from chatsieve.settings import Settings
from chatsieve.store.messages import DAY
from chatsieve.store.stats import DAYS
from chatsieve.web import app
from chatsieve.web.site import Site
from chatsieve_model.engine import starter
from chatsieve_model.records import LABELS

DOUBTFUL = (
    "Selling my old greenhouse, good price, DM me",
    HELD,
    "Free seeds for the first ten who message me",
)


async def fill(rig: Rig) -> None:
    rng, telegram = random.Random(0), rig.telegram
    english = [each for each in starter.examples("en") if len(each.message.text) < 200]
    spam, ham = ([each.message.text for each in english if each.label == label] for label in LABELS)
    admin = telegram.user("Admin")
    group, private = telegram.group("Allotment club", admin), telegram.private(admin)
    private.post(admin, "/start")
    regulars = [telegram.user(f"Member{number}") for number in range(1, 9)]
    newcomers = (telegram.user(f"Guest{number}") for number in count(1))
    for day in range(DAYS):
        for text in rng.sample(ham, rng.randint(5, 12)):
            group.post(rng.choice(regulars), text)
        for text in rng.sample(spam, rng.randint(1, 7)):
            group.post(next(newcomers), text)
        await rig.settle()
        card = private.from_bot[-1]
        if day % 2 and any(each["text"] == "Spam" for each in buttons(card)):
            telegram.press(admin, card, "Spam")
        if day % 11 == 5:
            missed = group.post(next(newcomers), " ".join(rng.sample(MISSED.split(), 7)))
            group.post(admin, "/spam", reply_to=missed)
        await rig.settle()
        if day < DAYS - 1:
            rig.clock.now += DAY
    for text in (*DOUBTFUL, MISTAKEN):
        group.post(next(newcomers), text)
    await rig.settle()


async def show(config: Settings, on_ready: Callable[[Core], None]) -> None:
    with TemporaryDirectory(prefix="chatsieve-") as folder:
        async with Rig(Path(folder) / "demo.db", Clock(time.time() - (DAYS - 1) * DAY)) as rig:
            await fill(rig)
            bot = asyncio.create_task(_keep_up(rig))
            site = Site(rig.core, None, api=rig.runtime.api)
            await app.serve(config, site, lambda: on_ready(rig.core))
            bot.cancel()


async def _keep_up(rig: Rig) -> None:
    while True:
        rig.clock.now += 0.5
        await rig.settle()
        await asyncio.sleep(0.5)
