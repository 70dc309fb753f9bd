"""Scoring messages from the command line."""

import asyncio
import json
import sys
from pathlib import Path

import click

from chatsieve.cli import terminal
from chatsieve.cli.options import FILE, chat_option, opened, with_settings
from chatsieve.detect import detection
from chatsieve.features.pictures.installation import hint, is_installed
from chatsieve.features.pictures.reading import MOST_BYTES, Unreadable
from chatsieve.features.rules import rulebook
from chatsieve.runtime.wiring import Sources
from chatsieve.settings import Settings
from chatsieve.store import groups
from chatsieve.telegram.post import Json
from chatsieve.wording.refusals import UNREADABLE
from chatsieve_model import InputError
from chatsieve_model.files import explaining, read_messages
from chatsieve_model.records import METHODS, Message, Method, Result, check_alpha

_COLOURS = {"ham": "green", "unsure": "yellow", "spam": "red"}


@click.command()
@click.argument("text", required=False)
@click.option("--file", type=FILE, help='Check each line of a JSON Lines file with a "text" field.')
@click.option("--picture", type=FILE, help="Check a picture. TEXT is then its caption.")
@click.option("--method", type=click.Choice(METHODS), default="tuned", show_default=True)
@click.option("--alpha", default=1.0, show_default=True, help="The multinomial method's smoothing.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a message.")
@chat_option("Judge as in this group, with its lessons, strictness and phrases.")
@with_settings("db", "starter", "delete_budget", "flag_budget")
def check(
    config: Settings,
    text: str | None,
    file: Path | None,
    picture: Path | None,
    method: Method,
    alpha: float,
    as_json: bool,
    chat: int | None,
) -> None:
    """Show the verdict on a message, and the clues behind it.

    A clue with a positive weight points to spam. Nothing is learnt.
    """
    if (text is None and picture is None) == (file is None):
        raise click.UsageError("give either a TEXT, --picture or --file")
    shown = _read(picture) if picture else None
    # A first pass finds a bad line before anything is printed. A pipe can be read only once.
    total = sum(1 for _ in read_messages(file)) if file and not file.is_fifo() else 0
    messages = read_messages(file) if file else [Message.of(text or "")]
    check_alpha(alpha)
    # On a terminal the results themselves show the progress.
    meter = terminal.meter("Checking", 0 if sys.stdout.isatty() else total)
    with opened(config) as core, meter as progress:
        group = groups.current(core.db, chat)
        core.engine.calibrate(None, *({group.chat} & set(core.engine.outdated())))
        for message in messages:
            progress(1)
            if method == "tuned":
                judged = detection.judge_text(core, group, message, media_text=shown or "")
                result, fields = judged.result, rulebook.as_dict(judged)
            else:
                words = f"{message.text}\n{shown}" if shown else message.text
                result = core.engine.by_textbook(method, words, group.chat or None, alpha)
                fields = result.as_dict()
            if as_json:
                read = {} if shown is None else {"picture_text": shown}
                click.echo(json.dumps(fields | read))
            else:
                if shown is not None:
                    lines = (f"  {terminal.printable(line)}" for line in shown.splitlines())
                    click.echo(
                        "\n".join(["In the picture:", *lines]) if shown else "No text found."
                    )
                click.echo(
                    _describe(result, fields, terminal.excerpt(message.text) if file else "")
                )


def _read(path: Path) -> str:
    async def read(data: bytes) -> str:
        sources = Sources()
        try:
            return str((await sources.read(data))["text"])
        finally:
            await sources.reader.close()

    if not is_installed():
        raise InputError(f"reading pictures is not installed: {hint('Latin')}")
    try:
        with explaining(path), path.open("rb") as file:
            return asyncio.run(read(file.read(MOST_BYTES + 1)))
    except Unreadable as error:
        cause = UNREADABLE[error.cause].value(count=MOST_BYTES // 2**20)
        raise InputError(f"{path}: {cause}") from None


def _describe(result: Result, fields: Json, excerpt: str) -> str:
    notes = [f"score {result.score:.2f}"]
    if result.probability is not None:
        notes.append(f"P(spam) = {result.probability:.4f}")
    if result.copy_of:
        notes.append(f"a copy of a message labelled {result.copy_of}")
    if "rule" in fields:
        notes.append(f"blocked by the rule {terminal.excerpt(fields['rule'])}")
    verdict = click.style(fields["verdict"], fg=_COLOURS[fields["verdict"]], bold=True)
    heading = f"{verdict} ({', '.join(notes)})  {excerpt}".rstrip()
    return f"{heading}\n{terminal.clue_lines(result.clues)}"
