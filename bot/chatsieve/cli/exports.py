"""Commands for a group's exported history."""

import json
import sys
import time
from collections import Counter, defaultdict
from contextlib import closing
from functools import partial
from pathlib import Path

import click

from chatsieve.cli import terminal
from chatsieve.cli.options import (
    FILE,
    chat_option,
    dry_run_option,
    scratch_copy,
    scratch_file,
    with_settings,
)
from chatsieve.cli.terminal import counted
from chatsieve.cli.training import carry_out
from chatsieve.detect.detection import Judgement
from chatsieve.features.importing import imports, phrase_lists
from chatsieve.features.importing.desktop import Chat, Export
from chatsieve.features.rules import rulebook
from chatsieve.incidents import descriptions
from chatsieve.runtime.replaying import Replay
from chatsieve.settings import Settings
from chatsieve.store import groups
from chatsieve.store.incident_records import Action
from chatsieve.telegram.post import Post
from chatsieve.wording import file_words
from chatsieve_model import InputError
from chatsieve_model.files import explaining, tg_spam

_chat_option = chat_option("The group: one of a whole account's, or a single chat's id of today.")
_DONE = {"hold": "held", "flag": "flagged", "delete": "deleted", "mute": "muted", "leave": "left"}
_ACTED = ("held", "flagged", "deleted", "muted")


@click.command()
@click.argument("file", type=FILE)
@_chat_option
@click.option("--json", "as_json", is_flag=True, help="Print the report as one JSON object.")
@with_settings("db", "starter", "delete_budget", "flag_budget")
def replay(config: Settings, file: Path, chat: int | None, as_json: bool) -> None:
    """Show what the bot would have done in a group, day by day. Changes nothing.

    FILE is the result.json that Telegram Desktop exports.
    """
    export, group, chat = _find(file, chat)
    days: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with scratch_file(config) as scratch, terminal.meter("Reading", export.size) as progress:
        run = Replay(scratch, config, group.id, chat)
        with closing(run.core.db), closing(run.run(export.messages(group, progress))) as fates:
            comma = ""
            if as_json:  # In pieces, since the list can be longer than the memory.
                click.echo('{"incidents": [', nl=False)
            for post, action, judged in fates:
                days[_day(post)][_DONE[action]] += 1
                if judged and as_json:
                    click.echo(f"{comma}\n{json.dumps(_as_dict(post, action, judged))}", nl=False)
                    comma = ","
                elif judged:
                    _show(post, judged, _DONE[action])
    by_day = [{"date": day} | _totals(counts) for day, counts in sorted(days.items())]
    totals = _totals(sum(days.values(), Counter()))
    rates = {done: totals[done] / (totals["messages"] or 1) for done in _ACTED}
    if as_json:
        report = {"chat": run.chat, "title": group.title, **totals, "rates": rates}
        click.echo("], " + json.dumps(report | {"days": by_day, "skipped": run.skipped})[1:])
        return
    columns = ("messages", *_ACTED)
    if by_day:
        click.echo("\nDay (UTC) " + "".join(f"{name.capitalize():>10}" for name in columns))
    for day in by_day:
        click.echo(f"{day['date']}" + "".join(f"{day[name]:10,}" for name in columns))
    held, deleted, flagged = (
        f"{done} {totals[done]:,} ({rates[done]:.2%})" for done in ("held", "deleted", "flagged")
    )
    total = counted(totals["messages"], "message")
    click.echo(f"Of {total} in {_name(group)}, it would have {deleted} and {flagged}, and {held}.")
    if totals["muted"]:
        click.echo(f"It would have muted someone for {counted(totals['muted'], 'flood')}.")
    for reason, count in run.skipped.items():
        click.echo(f"Skipped {file_words.skipped(reason, count)}.")


def _totals(counts: Counter[str]) -> dict[str, int]:
    return {"messages": counts.total()} | {done: counts[done] for done in _DONE.values()}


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
        export, group, chat = _find(file, chat)
        with scratch_copy(config) as scratch, terminal.meter("Reading", export.size) as progress:
            chat = groups.current(scratch.db, chat).chat
            name = f"{counted(group.messages, 'message')} of {group.title} ({chat})"
            # A second run would be judged by what the first taught, and let more in.
            if number := imports.earlier(scratch, name):
                click.echo(f"Learnt 0: this export is already known, as import {number}.")
                return
            with scratch.db.writing():
                messages, show = export.messages(group, progress), partial(_show, fate="not learnt")
                pending = imports.from_history(scratch, name, messages, group.id, chat, show)
        click.echo(f"For group {chat}, {terminal.excerpt(group.title)}:")
    carry_out(config, pending, chat, dry_run)


def _find(file: Path, chat: int | None) -> tuple[Export, Chat, int]:
    """The export, the group in it, and that group's id of today."""
    export = Export(file)
    with terminal.meter("Checking", export.size) as progress:
        found = export.groups(progress)
    group = _choose(found, chat) if found[0].place else found[0]
    return export, group, group.id if group.place or chat is None else chat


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


def _day(post: Post) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(post.date))


def _show(post: Post, judged: Judgement, fate: str) -> None:
    if sys.stdout.isatty():
        click.echo("\r\x1b[K", nl=False)  # The bar is drawn again below.
    cause = ", ".join(
        [
            f"score {judged.result.score:.1f}",
            *(hit.kind for hit in judged.hits if hit.kind != "score"),
        ]
    )
    name = terminal.excerpt(post.sender.name, 40)
    click.echo(f"{_day(post)} {fate} ({cause}), message {post.id} from {name}")
    click.echo(f"    {terminal.excerpt(descriptions.words_of([post]))}")
    click.echo(f"    {terminal.clue_line(judged.result.clues)}")


def _as_dict(post: Post, action: Action, judged: Judgement) -> dict[str, object]:
    about = {"id": post.id, "date": post.date, "sender": post.sender.id, "name": post.sender.name}
    decided = {"action": action, "hits": [hit.kind for hit in judged.hits]}
    return about | {"text": post.text} | rulebook.as_dict(judged) | decided
