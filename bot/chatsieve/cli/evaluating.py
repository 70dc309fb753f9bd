"""Measuring the filter on the operator's own labelled messages."""

import json
from collections.abc import Iterator
from pathlib import Path

import click

from chatsieve.cli import terminal
from chatsieve.cli.options import FILE, with_hints, with_settings
from chatsieve.cli.training import read_all
from chatsieve.settings import Settings
from chatsieve_model.engine import Engine, evaluation
from chatsieve_model.files import Hints


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, type=FILE)
@click.option("--test", type=FILE, help="Learn the FILEs and test on this, not cross-validate.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as one JSON object.")
@with_settings("starter", "delete_budget", "flag_budget")
@with_hints
def evaluate(
    config: Settings, files: tuple[Path, ...], hints: Hints, test: Path | None, as_json: bool
) -> None:
    """Measure the filter on labelled messages. Touches no database.

    Shows how much spam is caught, what would be deleted and flagged, the worst mistakes, and
    labels that look wrong. With --test and no FILE, it measures the built-in examples alone.
    """
    if not files and not test:
        raise click.UsageError("give a FILE, or --test")
    train = read_all(files, hints).examples
    if test:
        tested = read_all((test,), hints).examples
        rounds = [(train, tested)]
    else:
        rounds = list(evaluation.rounds(tested := evaluation.distinct(train)))
    scored = []
    with terminal.meter("Testing", len(tested)) as progress:
        for sides in rounds:
            for each in Engine.held_out(*sides, starter=config.starter, budget=config.budget):
                scored.append(each)
                progress(1)
    report = evaluation.report(scored)
    click.echo(json.dumps(_as_dict(report)) if as_json else "\n".join(_lines(report)))


def _as_dict(report: evaluation.Report) -> dict[str, object]:
    def listing(scored: list[evaluation.Scored]) -> list[dict[str, object]]:
        return [
            {"text": example.message.text, "label": example.label, **result.as_dict()}
            for example, result in scored
        ]

    return {
        "messages": report.messages,
        "spam_caught_at_ham_flagged": report.caught,
        "verdicts": report.verdicts,
        "false_alarms": listing(report.false_alarms),
        "misses": listing(report.misses),
        "suspect_labels": listing(report.suspect_labels),
    }


def _lines(report: evaluation.Report) -> Iterator[str]:
    yield f"Tested on {report.messages['spam']:,} spam and {report.messages['ham']:,} ham."
    for flagged, share in report.caught.items():
        yield f"Spam caught with {flagged} of ham flagged: {share:.1%}"
    yield f"\nAt the real cut-offs{'deleted':>17}{'flagged':>17}{'left':>17}"
    for label, verdicts in report.verdicts.items():
        if total := report.messages[label]:
            cells = (f"{count:,} ({count / total:.2%})".rjust(17) for count in verdicts.values())
            yield f"{label:>20}{''.join(cells)}"
    for heading, listed in (
        ("Good messages with the highest scores", report.false_alarms),
        ("Missed spam with the lowest scores", report.misses),
        ("Labels that look wrong", report.suspect_labels),
    ):
        if listed:
            yield f"\n{heading}"
        for example, result in listed:
            text = terminal.excerpt(example.message.text)
            yield f"  {result.score:6.2f} {example.label:4}  {text}"
            yield f"{'':15}{terminal.clue_line(result.clues)}"
