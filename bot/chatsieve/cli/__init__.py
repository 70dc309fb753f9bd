"""The `chatsieve` command."""

import gc
import io
import sqlite3
import sys
from typing import Any

import click

from chatsieve.cli import checking, evaluating, exports, maintaining, serving, training
from chatsieve.logs import redact
from chatsieve_model import Error
from chatsieve_model.engine import is_damage


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            # The message may quote an argument, as in `chatsieve run <token>`.
            raise click.UsageError(redact(error.format_message(), ""), error.ctx) from None
        except Error as error:
            raise click.ClickException(str(error)) from None
        except sqlite3.DatabaseError as error:
            advice = ". It is damaged: see `chatsieve restore --help`." if is_damage(error) else ""
            raise click.ClickException(f"the database failed: {error}{advice}") from None


@click.group(
    cls=_Commands,
    commands=[
        serving.run,
        serving.serve,
        serving.link,
        serving.demo,
        training.train,
        training.retrain,
        training.export,
        training.list_imports,
        exports.replay,
        exports.import_,
        checking.check,
        evaluating.evaluate,
        maintaining.backup,
        maintaining.restore,
        maintaining.forget,
        maintaining.doctor,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="chatsieve")
def main() -> None:
    """A spam filter for Telegram groups that learns from their admins.

    Try `chatsieve demo` first. Each setting is a flag, an environment variable, or a line in
    a .env file in the current folder.
    """
    gc.set_threshold(50_000)  # Little here makes cycles, so looking for them often is wasted.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every console can show every message.
