"""The real bot in a simulated group: a short chat, or a month for the dashboard."""

import asyncio
import random
import re
import sys
import textwrap
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from chatsieve.cli.terminal import excerpt, printable
from chatsieve.core import Core
from chatsieve.sandbox.messaging import buttons
from chatsieve.sandbox.rig import Clock, Rig
from chatsieve.settings import Settings
from chatsieve.store.messages import DAY
from chatsieve.store.stats import DAYS
from chatsieve.telegram.post import Json
from chatsieve_model.engine import starter
from chatsieve_model.records import LABELS

ADVERT = (
    "💰 Earn $500 a day from home! Guaranteed crypto profit, no experience needed. "
    "Message @fast_profit_example now"
)
MISSED = "Rare tulip bulbs straight from the farm, five for the price of three"
MISTAKEN = (
    "Careful, I just got this: 💰 Earn $900 daily from home! Guaranteed crypto profit 🚀 "
    "No experience needed, limited spots, DM me now"
)
HELD = "Need help with digging on weekends, paid daily. Message me"
INVITE = "t.me/+AbCdEfGh"

DOUBTFUL = (
    "Selling my old greenhouse, good price, DM me",
    HELD,
    "Free seeds for the first ten who message me",
)


class Stage:
    """A simulated group, and its admin's chat with the bot. Prints what happens in both."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self.admin = rig.telegram.user("Admin")
        self.group = rig.telegram.group("Allotment club", self.admin)
        self.private = rig.telegram.private(self.admin)
        self.private.post(self.admin, "/start")

    async def say(self, sender: Json | str, text: str, reply_to: Json | None = None) -> Json:
        user = self._rig.telegram.user(sender) if isinstance(sender, str) else sender
        chat = self.private if reply_to and self.private.has(reply_to) else self.group
        message = chat.post(user, text, reply_to=reply_to)
        click.echo(f"{click.style(user['first_name'], bold=True)}: {printable(text)}")
        await self._watch()
        return message

    async def join(self, name: str) -> Json:
        self.group.join(user := self._rig.telegram.user(name))
        await self._rig.settle()
        return user

    async def take_check(self, user: Json) -> None:
        """Tap the right answer on the group's notice."""
        telegram, notice = self._rig.telegram, self.group.from_bot[-1]
        answer = str(sum(map(int, re.findall(r"\d", notice["text"]))))
        click.echo(f"{click.style(user['first_name'], bold=True)} taps {answer}")
        await self._watch(telegram.press(user, notice, answer))

    async def _watch(self, press: str | None = None) -> None:
        before, cards = self.group.messages, self.private.messages
        await self._rig.settle()
        if press:
            click.secho(f"    pop-up: {self._rig.telegram.answers[press]['text']}", fg="yellow")
        for old in before.values():
            if not (self.group.has(old) or buttons(old)):
                click.secho(f"    ✗ deleted: {excerpt(old['text'], 60)}", fg="red")
        for new in self.group.from_bot:
            if new["message_id"] not in before:
                click.secho(f"    bot: {excerpt(new['text'], 200)}", fg="yellow")
                if buttons(new):
                    click.secho(f"         {_labels(new)}", fg="yellow")
        for card in self.private.from_bot:
            if card["message_id"] not in cards:
                _aside("To the admin, in private", card)


def _labels(message: Json) -> str:
    return " ".join(f"[{button['text']}]" for button in buttons(message))


def _aside(heading: str, message: Json) -> None:
    text = printable(f"{heading}:\n{message['text']}\n{_labels(message)}")
    click.secho(textwrap.indent(text.replace("\n\n", "\n"), "    │ "), dim=True)


def _heading(text: str) -> None:
    click.secho(f"\n— {text}", fg="cyan")


async def _script(stage: Stage) -> None:
    _heading("Ordinary talk stays and spam goes, with no training")
    await stage.say("Member", "Does anyone have a spare hose I could borrow on Saturday?")
    await stage.say("Spammer", ADVERT)
    _heading("A newcomer's doubtful message is held, and one tap brings it back")
    await stage.say(newcomer := await stage.join("Newcomer"), HELD)
    await stage.take_check(newcomer)
    _heading("A spammer can do a sum too, but what is more than doubtful stays down")
    await stage.say(spammer := await stage.join("Spammer"), INVITE)
    await stage.take_check(spammer)
    _heading("A miss is taught with /spam, and caught next time")
    missed = await stage.say("Spammer", MISSED)
    await stage.say(stage.admin, "/spam", reply_to=missed)
    await stage.say("Another spammer", f"Hello! {MISSED} 🌷")
    _heading("A mistake is undone with /ham on its card, or with its Not spam button")
    await stage.say("Member", MISTAKEN)
    await stage.say(stage.admin, "/ham", reply_to=stage.private.from_bot[-1])
    await stage.say("Member", MISTAKEN)


async def _improvise(stage: Stage) -> None:
    _heading("Your turn")
    click.echo("Type as a member, or start with 'admin:'. A command such as /spam, /ham or /why is")
    click.echo("the admin's reply to the last message. An empty line ends the demo.")
    last = None
    while line := click.prompt("", "", show_default=False, prompt_suffix="> ").strip():
        role, colon, text = line.partition(":")
        as_admin = bool(colon) and role.lower() == "admin"
        text = text.strip() if as_admin else line
        if text.startswith("/"):
            await stage.say(stage.admin, text, reply_to=last)
        else:
            last = await stage.say(stage.admin if as_admin else "You", text)


async def play() -> None:
    async with Rig(":memory:", Clock(time.time())) as rig:
        stage = Stage(rig)
        await rig.settle()
        await _script(stage)
        if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
            await _improvise(stage)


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
    from chatsieve.web import app  # An optional extra
    from chatsieve.web.site import Site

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
