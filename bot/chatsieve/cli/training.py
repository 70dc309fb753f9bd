"""Commands for labelled files, and for what the model knows."""

import sys
import time
from dataclasses import replace
from pathlib import Path

import click

from chatsieve.cli import terminal
from chatsieve.cli.options import (
    FILE,
    chat_option,
    dry_run_option,
    opened,
    scratch_copy,
    with_hints,
    with_settings,
)
from chatsieve.cli.terminal import counted
from chatsieve.features.importing import imports
from chatsieve.features.importing.imports import PendingImport
from chatsieve.incidents import descriptions
from chatsieve.settings import Settings
from chatsieve.store import groups
from chatsieve.store.groups import Admin
from chatsieve.store.logins import OPERATOR
from chatsieve.wording import page_words
from chatsieve_model import InputError
from chatsieve_model.engine import OWNER_ONLY
from chatsieve_model.files import WRITERS, Hints, explaining, plain, read_examples
from chatsieve_model.records import LABELS


def read_all(files: tuple[Path, ...], hints: Hints) -> PendingImport:
    found = [read_examples(path, hints) for path in files]
    if unclear := plain.ambiguous(found):
        raise InputError(
            f"{unclear.name} may be one message of several lines, or one message a line; "
            "say which with --one-message-per file or --one-message-per line"
        )
    pending = imports.from_files(found)
    if short := next(filter(plain.might_be_one_message, found), None):
        pending.doubts.append(
            f"Read each line of {short.name} as a message. "
            "If the file is one message, give --one-message-per file."
        )
    for doubt in pending.doubts:
        click.echo(terminal.printable(doubt), err=True)
    return pending


def carry_out(config: Settings, pending: PendingImport, chat: int | None, dry_run: bool) -> None:
    with (scratch_copy if dry_run else opened)(config) as core:
        summary = imports.take_in(core, pending, chat)
    for remark in pending.remarks:
        click.echo(terminal.printable(remark))
    click.echo(terminal.printable(imports.describe(summary, pending)))
    if dry_run:
        click.echo("That was a dry run: nothing has changed.")
    elif summary.id:
        click.echo(f"To take it back: chatsieve imports --undo {summary.id}")


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE)
@chat_option("Teach this group alone, not every group.")
@dry_run_option
@with_settings("db", "starter")
@with_hints
def train(
    config: Settings, files: tuple[Path, ...], hints: Hints, chat: int | None, dry_run: bool
) -> None:
    """Learn labelled messages from files.

    Reads CSV, TSV, JSON, JSON Lines, tg-spam's database, and plain text with one message a line
    or a file. If any line is bad, nothing is learnt. It never replaces an admin's label.
    """
    carry_out(config, read_all(files, hints), chat, dry_run)


@click.command("imports")
@click.option("--undo", type=int, metavar="N", help="Take back all that this import added.")
@with_settings("db", "starter")
def list_imports(config: Settings, undo: int | None) -> None:
    """List what `train` and `import` have added, or take one of them back."""
    with opened(config, create=False) as core:
        if undo is not None:
            taken, freed = imports.take_back(core, undo, Admin(OPERATOR, page_words.OPERATOR()))
            said = f"Took back import {undo}, with {counted(taken.labels, 'label')}."
            click.echo(f"{said} {descriptions.freed(freed)}".strip())
            return
        lines = [
            f"{each.id:4}  {time.strftime('%Y-%m-%d %H:%M', time.localtime(each.time))}"
            f"{counted(each.labels, 'label'):>18}  {terminal.excerpt(each.name)}"
            for each in core.engine.imports()
        ]
    click.echo("\n".join(lines) or "Nothing has been imported.")


@click.command()
@click.argument("file", type=FILE, required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(list(WRITERS)),
    help="Default: csv for a FILE.csv, or else jsonl.",
)
@chat_option("Only what this group has been taught.")
@with_settings("db")
def export(config: Settings, file: Path | None, form: str | None, chat: int | None) -> None:
    """Write the labels to a new FILE, or to standard output, for `train` to read back."""
    write = WRITERS[form or ("csv" if file and file.suffix.lower() == ".csv" else "jsonl")]
    if file and file.exists():
        raise InputError(f"{file} exists already")
    with opened(replace(config, starter=False), create=False) as core:
        taught = core.engine.taught()
        chosen = [groups.current(core.db, chat).chat] if chat else list(taught)
        lines = write(example for group in chosen for example in core.engine.examples(group))
        if not file:
            sys.stdout.buffer.writelines(line.encode() for line in lines)
            return
        with explaining(file):
            file.touch(OWNER_ONLY)
            with file.open("w", encoding="utf-8", newline="") as output:
                output.writelines(lines)
    count = sum(sum(taught.get(group, {}).values()) for group in chosen)
    click.echo(f"Wrote {counted(count, 'label')} to {file}.")


@click.command()
@with_settings("db", "starter")
def retrain(config: Settings) -> None:
    """Rebuild all counts and cut-offs from the stored labels."""
    with opened(config) as core:
        core.engine.rebuild()
        taught = core.engine.taught().values()
    spam, ham = (sum(counts[label] for counts in taught) for label in LABELS)
    click.echo(f"Rebuilt the counts from {spam:,} spam and {ham:,} ham.")
