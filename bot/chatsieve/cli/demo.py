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
from chatsieve.sandbox import GROUP, Sandbox, buttons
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
    """Prints what happens in the group, and in its admin's chat with the bot."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self.admin = sandbox.admin

    @property
    def last_card(self) -> Json:
        return self._sandbox.last_from_bot(self.admin["id"])

    async def say(self, sender: Json | str, text: str, reply_to: Json | None = None) -> Json:
        user = self._sandbox.user(sender) if isinstance(sender, str) else sender
        message = self._sandbox.post(user, text, reply_to)
        click.echo(f"{click.style(user['first_name'], bold=True)}: {printable(text)}")
        await self._watch()
        return message

    async def join(self, name: str) -> Json:
        self._sandbox.join(user := self._sandbox.user(name))
        await self._sandbox.settle()
        return user

    async def take_check(self, user: Json) -> None:
        """Tap the right answer on the group's notice."""
        notice = self._sandbox.last_from_bot(GROUP["id"])
        answer = str(sum(map(int, re.findall(r"\d", notice["text"]))))
        click.echo(f"{click.style(user['first_name'], bold=True)} taps {answer}")
        self._sandbox.press(user, notice, answer)
        await self._watch()

    async def _watch(self) -> None:
        sandbox = self._sandbox
        group, private = sandbox.messages[GROUP["id"]], sandbox.messages[self.admin["id"]]
        before, cards = dict(group), set(private)
        await sandbox.settle()
        while sandbox.pop_ups:
            click.secho(f"    pop-up: {sandbox.pop_ups.pop()}", fg="yellow")
        for number, old in before.items():
            if number not in group and old["from"] != sandbox.me and "text" in old:
                click.secho(f"    ✗ deleted: {excerpt(old['text'], 60)}", fg="red")
        for number, new in group.items():
            if number not in before:
                click.secho(f"    bot: {excerpt(new['text'], 200)}", fg="yellow")
                if buttons(new):
                    click.secho(f"         {_labels(new)}", fg="yellow")
        for number, card in private.items():
            if number not in cards:
                _aside("To the admin, in private", card)


def _labels(message: Json) -> str:
    return " ".join(f"[{label}]" for label in buttons(message))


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
    await stage.say(stage.admin, "/ham", reply_to=stage.last_card)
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
    async with Sandbox(":memory:", time.time()) as sandbox:
        stage = Stage(sandbox)
        await _script(stage)
        if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
            await _improvise(stage)


async def fill(sandbox: Sandbox) -> None:
    rng, admin = random.Random(0), sandbox.admin
    english = [each for each in starter.examples("en") if len(each.message.text) < 200]
    spam, ham = ([each.message.text for each in english if each.label == label] for label in LABELS)
    regulars = [sandbox.user(f"Member{number}") for number in range(1, 9)]
    newcomers = (sandbox.user(f"Guest{number}") for number in count(1))
    for day in range(DAYS):
        for text in rng.sample(ham, rng.randint(5, 12)):
            sandbox.post(rng.choice(regulars), text)
        for text in rng.sample(spam, rng.randint(1, 7)):
            sandbox.post(next(newcomers), text)
        await sandbox.settle()
        card = sandbox.last_from_bot(admin["id"])
        if day % 2 and "Spam" in buttons(card):
            sandbox.press(admin, card, "Spam")
        if day % 11 == 5:
            missed = sandbox.post(next(newcomers), " ".join(rng.sample(MISSED.split(), 7)))
            sandbox.post(admin, "/spam", reply_to=missed)
        await sandbox.settle()
        if day < DAYS - 1:
            sandbox.now += DAY
    for text in (*DOUBTFUL, MISTAKEN):
        sandbox.post(next(newcomers), text)
    await sandbox.settle()


async def show(config: Settings, on_ready: Callable[[Core], None]) -> None:
    from chatsieve.web import app  # An optional extra
    from chatsieve.web.site import Site

    with TemporaryDirectory(prefix="chatsieve-") as folder:
        async with Sandbox(Path(folder) / "demo.db", time.time() - (DAYS - 1) * DAY) as sandbox:
            await fill(sandbox)
            bot = asyncio.create_task(_keep_up(sandbox))
            site = Site(sandbox.core, None, api=sandbox.runtime.api)
            await app.serve(config, site, lambda: on_ready(sandbox.core))
            bot.cancel()


async def _keep_up(sandbox: Sandbox) -> None:
    while True:
        sandbox.now += 0.5
        await sandbox.settle()
        await asyncio.sleep(0.5)
