"""Options that several commands share."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from chatsieve import settings
from chatsieve.core import Core
from chatsieve.runtime import backups
from chatsieve.runtime.wiring import open_core
from chatsieve.settings import Settings
from chatsieve.store.connection import Store
from chatsieve_model.files import UNITS, Hints
from chatsieve_model.records import LABELS

Command = Callable[..., None]

FILE = click.Path(path_type=Path, readable=False)  # The readers explain what is wrong with it.
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Say what would happen, and change nothing."
)


def with_settings(*names: str) -> Callable[[Command], Command]:
    """Give a command a flag for each of these settings, and a `Settings` as its first argument."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def loading(**arguments: Any) -> None:
            flags = {name: arguments.pop(name) for name in names}
            command(settings.load(**flags), **arguments)

        decorated: Command = loading
        for name in reversed(names):
            described, flag = settings.DESCRIBED[name], settings.flag(name)
            if described["kind"] is settings.SWITCH:
                flag += f"/--no-{flag[2:]}"
            text = f"{described['help']}  [env: {settings.PREFIX}{name.upper()}]"
            decorated = click.option(
                flag, name, default=None, help=text, metavar=described["kind"].metavar
            )(decorated)
        return decorated

    return decorate


def chat_option(text: str) -> Callable[[Command], Command]:
    # A forgotten minus would silently teach a group that does not exist.
    def negative(_: click.Context, __: click.Parameter, value: int | None) -> int | None:
        if value is not None and not -(2**63) < value < 0:
            raise click.BadParameter("a group's id is negative, like -1001234567890")
        return value

    return click.option("--chat", type=int, metavar="ID", callback=negative, help=text)


@contextmanager
def opened(config: Settings, *, create: bool = True) -> Iterator[Core]:
    core = open_core(config.db, starter=config.starter, budget=config.budget, create=create)
    with closing(core.db):
        yield core


@contextmanager
def scratch_file(config: Settings) -> Iterator[Path]:
    """The database as it is now, in a copy that is thrown away."""
    with TemporaryDirectory(prefix="chatsieve-") as folder:
        copy, original = Path(folder) / "copy.db", config.db.expanduser()
        if original.exists():
            Store(original, accept_empty=False).close()  # Refused as the real run would be
            backups.back_up(original, copy)
        yield copy


@contextmanager
def scratch_copy(config: Settings) -> Iterator[Core]:
    with scratch_file(config) as copy, opened(replace(config, db=copy)) as core:
        yield core


def with_hints(command: Command) -> Command:
    """Give a command the flags that describe a labelled file, as one argument `hints`."""

    @wraps(command)
    def gathering(*settings: Settings, **arguments: Any) -> None:
        hints = Hints(**{name: arguments.pop(name) for name in Hints._fields})
        command(*settings, hints=hints, **arguments)

    decorated: Command = gathering
    labels = click.Choice(LABELS, case_sensitive=False)
    for option in (
        click.option(
            "--one-message-per",
            type=click.Choice(UNITS),
            help="In plain text. Default: line, unless the files look like a message each.",
        ),
        click.option(
            "--encoding", metavar="NAME", help="Such as utf-8 or cp1251. Default: detect."
        ),
        click.option("--label-column", metavar="NAME", help="The label's column, or its number."),
        click.option("--text-column", metavar="NAME", help="The text's column, or its number."),
        click.option("--label", type=labels, help="The label of messages that have none."),
    ):
        decorated = option(decorated)
    return decorated
