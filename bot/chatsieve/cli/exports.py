"""Commands for a group's exported history."""

import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from chatsieve.cli import terminal
from chatsieve.cli.options import FILE, chat_option, dry_run_option, scratch_copy, with_settings
from chatsieve.cli.terminal import counted
from chatsieve.cli.training import carry_out
from chatsieve.features.importing import imports, phrase_lists
from chatsieve.features.importing.desktop import Chat, Export
from chatsieve.features.importing.replaying import Judged, Replay
from chatsieve.features.rules import rulebook
from chatsieve.incidents import descriptions
from chatsieve.settings import Settings
from chatsieve.wording import file_words
from chatsieve_model import InputError
from chatsieve_model.files import explaining, tg_spam

_chat_option = chat_option("The group: one of a whole account's, or a single chat's id of today.")
_DONE = {"delete": "deleted", "flag": "flagged", "leave": "left"}


@click.command()
@click.argument("file", type=FILE)
@_chat_option
@click.option("--json", "as_json", is_flag=True, help="Print the report as one JSON object.")
@with_settings("db", "starter", "delete_budget", "flag_budget")
def replay(config: Settings, file: Path, chat: int | None, as_json: bool) -> None:
    """Show what the bot would have done in a group. Changes nothing.

    FILE is the result.json that Telegram Desktop exports.
    """
    counts = Counter(dict.fromkeys(_DONE.values(), 0))
    with _replaying(config, file, chat) as (group, run, judged):
        if as_json:  # In pieces, since the list can be longer than the memory.
            click.echo('{"incidents": [', nl=False)
        for each in judged:
            if each.action != "leave" and as_json:
                comma = "," if counts["deleted"] + counts["flagged"] else ""
                click.echo(f"{comma}\n{json.dumps(_as_dict(each))}", nl=False)
            elif each.action != "leave":
                _show(each, _DONE[each.action])
            counts[_DONE[each.action]] += 1
    total = counts.total()
    rates = {done: counts[done] / (total or 1) for done in ("deleted", "flagged")}
    if as_json:
        report = {"chat": run.group.chat, "title": group.title, "messages": total, **counts}
        click.echo("], " + json.dumps(report | {"rates": rates, "skipped": run.skipped})[1:])
        return
    shares = " and ".join(f"{done} {counts[done]:,} ({rate:.2%})" for done, rate in rates.items())
    click.echo(f"Of {counted(total, 'message')} in {_name(group)}, it would have {shares}.")
    for reason, count in run.skipped.items():
        click.echo(f"Skipped {file_words.skipped(reason, count)}.")


@click.command("import")
@click.argument("file", type=FILE)
@_chat_option
@click.option("--encoding", metavar="NAME", help="Of a list, such as cp1251. Default: detect.")
@dry_run_option
@with_settings("db", "starter", "delete_budget", "flag_budget")
def import_(
    config: Settings, file: Path, chat: int | None, encoding: str | None, dry_run: bool
) -> None:
    """Bring in a group's history, tg-spam's data, or a list of phrases.

    From Telegram Desktop's result.json it learns the good messages and trusts the long-standing
    members. From tg-spam.db it takes the samples, stop phrases and approved users. From a
    list, as lines of text, a CSV column or a JSON array, it blocks each phrase.
    """
    with explaining(file):
        is_tg_spam = tg_spam.is_database(file)
    is_list = phrase_lists.is_list(file)
    if (is_tg_spam or is_list) and chat is None:
        raise InputError("say which group this is for with --chat; `chatsieve doctor` lists them")
    if is_tg_spam:
        pending = imports.from_tg_spam(file)
    elif is_list:
        pending = imports.from_phrase_list(file, encoding)
    else:
        with _replaying(config, file, chat) as (group, run, judged):
            name = f"{counted(group.messages, 'message')} of {group.title} ({run.group.chat})"
            # A second run would be judged by what the first taught, and let more in.
            if number := imports.earlier(run.core, name):
                click.echo(f"Learnt 0: this export is already known, as import {number}.")
                return
            pending = imports.from_history(
                name, run, judged, lambda each: _show(each, "not learnt")
            )
        chat = run.group.chat
        click.echo(f"For group {chat}, {terminal.excerpt(group.title)}:")
    carry_out(config, pending, chat, dry_run)


@contextmanager
def _replaying(
    config: Settings, file: Path, chat: int | None
) -> Iterator[tuple[Chat, Replay, Iterator[Judged]]]:
    export = Export(file)
    with terminal.meter("Checking", export.size) as progress:
        found = export.groups(progress)
    group = _choose(found, chat) if found[0].place else found[0]
    with scratch_copy(config) as scratch, terminal.meter("Reading", export.size) as progress:
        run = Replay(scratch, group.id, group.id if group.place or chat is None else chat)
        with scratch.db.writing():
            yield group, run, run.judge(export.messages(group, progress))


def _choose(found: list[Chat], chat: int | None) -> Chat:
    if named := [group for group in found if group.id == chat]:
        return named[0]
    lines = (
        f"{at:4}. {_name(each)}, {counted(each.messages, 'message')}"
        for at, each in enumerate(found, 1)
    )
    listing = "\n".join(lines)
    if chat is not None or not sys.stdin.isatty():
        raise InputError(f"which group? Name one of these with --chat ID:\n{listing}")
    click.echo(listing, err=True)
    number: int = click.prompt("Which group", type=click.IntRange(1, len(found)), err=True)
    return found[number - 1]


def _name(group: Chat) -> str:
    return f"{terminal.excerpt(group.title, 60)} ({group.id})"


def _show(each: Judged, fate: str) -> None:
    post, judged = each.post, each.judgement
    day = time.strftime("%Y-%m-%d", time.gmtime(post.date))
    if sys.stdout.isatty():
        click.echo("\r\x1b[K", nl=False)  # The bar is drawn again below.
    cause = ", ".join(
        [
            f"score {judged.result.score:.1f}",
            *(hit.kind for hit in judged.hits if hit.kind != "score"),
        ]
    )
    click.echo(
        f"{day} {fate} ({cause}), message {post.id} from {terminal.excerpt(post.sender.name, 40)}"
    )
    click.echo(f"    {terminal.excerpt(descriptions.words_of([post]))}")
    click.echo(f"    {terminal.clue_line(judged.result.clues)}")


def _as_dict(each: Judged) -> dict[str, object]:
    post, judged = each.post, each.judgement
    about = {"id": post.id, "date": post.date, "sender": post.sender.id, "name": post.sender.name}
    decided = {"action": each.action, "hits": [hit.kind for hit in judged.hits]}
    return about | {"text": post.text} | rulebook.as_dict(judged) | decided
