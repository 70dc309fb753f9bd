"""Commands for the care of an installation."""

import asyncio
from pathlib import Path

import click

from chatsieve import logs
from chatsieve.cli import terminal
from chatsieve.cli.options import FILE, chat_option, opened, with_settings
from chatsieve.cli.terminal import counted
from chatsieve.runtime import backups, forgetting, wiping
from chatsieve.settings import OUTSIDE_SERVICES, Settings
from chatsieve_model import InputError
from chatsieve_model.files import explaining


@click.command()
@click.argument("target", metavar="[FILE_OR_FOLDER]", required=False)
@with_settings("db")
def backup(config: Settings, target: str | None) -> None:
    """Copy the database, even while the bot runs.

    In a folder, the copy gets a dated name. The default folder is the database's own.
    """
    if target and target.endswith("/") and not Path(target).is_dir():
        raise InputError(f"there is no folder {target}")
    click.echo(f"Backed up to {backups.back_up(config.db, Path(target) if target else None)}")


@click.command()
@click.argument("file", type=FILE)
@with_settings("db")
def restore(config: Settings, file: Path) -> None:
    """Check a backup and put it in the database's place.

    Stop the bot first. The file that it replaces is kept beside it.
    """
    aside = backups.restore(config.db, file)
    click.echo(f"Restored {config.db}." + (f" The file it replaced is {aside}" if aside else ""))


@click.command()
@click.option(
    "--user",
    type=click.IntRange(-(2**63) + 1, 2**63 - 1),
    metavar="ID",
    help="This person or channel, in every group. Cards show the id.",
)
@chat_option("This group.")
@click.option(
    "--vacuum", is_flag=True, help="Also shrink the file, which makes a running bot wait."
)
@with_settings("db", "starter")
def forget(config: Settings, user: int | None, chat: int | None, vacuum: bool) -> None:
    """Erase and unlearn what is stored about a person or a group."""
    if (user is None) == (chat is None):
        raise click.UsageError("give either --user or --chat")
    with opened(config, create=False) as core:
        erased = (
            forgetting.forget_chat(core, chat) if chat else forgetting.forget_user(core, user or 0)
        )
    if path := core.db.path:
        with explaining(path):
            wiping.wipe(path, vacuum=vacuum)
    click.echo(
        f"Erased {counted(erased.labels, 'label')}, {counted(erased.messages, 'recent message')} "
        f"and {counted(erased.incidents, 'incident')}. Backups are not changed."
    )
    if erased.copies:
        whom = "the group" if chat else "them"
        click.echo(f"These files beside the database still hold {whom}. Delete them to finish:")
        for copy in erased.copies:
            click.echo(f"  {terminal.printable(str(copy))}")


@click.command()
@with_settings("token", "db", "api_url", "proxy", "chats", "webhook_url", *OUTSIDE_SERVICES)
def doctor(config: Settings) -> None:
    """Check the database, lookups, the proxy, the token, the webhook and the bot's rights.

    Says how to mend each problem, and exits non-zero if there is any. Changes nothing.
    """
    if not asyncio.run(_report(config)):
        raise SystemExit(1)


async def _report(config: Settings) -> bool:
    from chatsieve.runtime.doctor import examine

    logs.configure(token := config.token)
    healthy = True
    async for subject, text, ok in examine(config):
        mark = click.style("ok     ", fg="green") if ok else click.style("PROBLEM", fg="red")
        click.echo(f"{mark} {terminal.printable(logs.redact(f'{subject}: {text}', token))}")
        healthy &= ok
    return healthy
