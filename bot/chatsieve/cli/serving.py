"""Commands that start the bot. They import it late, since the other commands do without it."""

import asyncio
import sys

import click

from chatsieve import logs, web
from chatsieve.cli.options import opened, with_settings
from chatsieve.core import Core
from chatsieve.settings import DEFAULT_PORT, DESCRIBED, Settings
from chatsieve.store import logins
from chatsieve_model import Error

NO_TOKEN = """\
there is no token yet. To get one:
  1. In Telegram, open @BotFather and send /newbot.
  2. Choose a name. BotFather answers with the token.
  3. Put CHATSIEVE_TOKEN=<the token> in the environment or in a .env file, and run this again.
  4. Add the bot to your group as an admin that may delete messages.
To see it work with no token, run: chatsieve demo"""


@click.command()
@with_settings(*DESCRIBED)
def run(config: Settings) -> None:
    """Run the bot."""
    from chatsieve import standalone

    token = config.token
    if not token:
        raise Error(NO_TOKEN)
    logs.configure(token)
    if not config.listening_port:
        standalone.run(config, None)
        return
    web.require()
    from chatsieve.web import app

    standalone.run(config, app.beside_bot)


@click.command("web")
@with_settings(*(name for name in DESCRIBED if name not in ("chats", "webhook_url")))
def serve(config: Settings) -> None:
    """Serve the dashboard and the HTTP API without the bot.

    With no token, only the operator can sign in: see `chatsieve link`.
    """
    web.require()
    from chatsieve.web import app

    logs.configure(config.token)
    with opened(config) as core:

        def greet() -> None:  # A link in a service's log would let its readers in.
            link = _operator_link(config, core) if sys.stdout.isatty() else "run `chatsieve link`"
            click.echo(f"To sign in: {link}")

        asyncio.run(app.run_without_bot(config, core, greet))


@click.command()
@with_settings("db", "starter", "dashboard_url", "host", "port")
def link(config: Settings) -> None:
    """Print a single-use link that signs the operator in to the dashboard."""
    with opened(config, create=False) as core:
        click.echo(_operator_link(config, core))


def _operator_link(config: Settings, core: Core) -> str:
    return logins.link(core.db, config.dashboard_address, logins.OPERATOR, core.now())


@click.command()
@click.option("--web", "on_web", is_flag=True, help="Open the dashboard on sample data.")
@click.option(
    "--port",
    type=click.IntRange(1, 2**16 - 1),
    default=DEFAULT_PORT,
    metavar="N",
    help="For --web.",
)
def demo(on_web: bool, port: int) -> None:
    """Watch the bot work in a simulated group.

    Needs no token or network, and touches no database of yours. On a terminal you can then
    type as a member or as an admin.
    """
    from chatsieve.cli.demo import play, show

    if not on_web:
        asyncio.run(play())
        return
    web.require()
    config = Settings(port=port)

    def greet(core: Core) -> None:
        click.echo(f"Open {(address := _operator_link(config, core))}\nCtrl-C ends the demo.")
        if sys.stdout.isatty():
            click.launch(address)

    click.echo("Making a month of sample data…")
    asyncio.run(show(config, greet))
