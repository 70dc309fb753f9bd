"""The bot as a process of its own: what `attach` runs, with an intake that loses nothing."""

import asyncio
import gc
import logging
import signal
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    closing,
    contextmanager,
    suppress,
)

from filelock import FileLock, Timeout

from chatsieve.admin.starting import publish_menus
from chatsieve.core import Core
from chatsieve.runtime import wiring
from chatsieve.runtime.connecting import connected
from chatsieve.runtime.intake import Poller, Webhook
from chatsieve.runtime.running import Runtime
from chatsieve.runtime.wiring import Sources, open_core
from chatsieve.settings import Settings
from chatsieve.store.connection import Store
from chatsieve_model import DatabaseError, Error
from chatsieve_model.engine import OWNER_ONLY, is_damage

log = logging.getLogger(__name__)

GRACE_SECONDS = 2  # For calls that are on their way. A message cut off might be sent twice.
# While a thread works on an upload, the loop waits this long after every statement and packet.
SWITCH_SECONDS = 0.0005
COLLECT_AFTER = 20_000  # New objects. At Python's 700, each batch of updates is walked many times.
LOCK_WAIT_SECONDS = 1  # Waiting for another writer stops everything, signals included.


# Serves HTTP beside the bot, for as long as it is entered
Serving = Callable[[Settings, Runtime, Poller | Webhook], AbstractAsyncContextManager[None]]


def run(config: Settings, serving: Serving | None) -> None:
    """Work until SIGINT or SIGTERM. Raises Error, with no token in it, if that is impossible."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Opening may mean a long backup.
    with suppress(KeyboardInterrupt, asyncio.CancelledError), _opened(config) as core:
        sys.setswitchinterval(SWITCH_SECONDS)
        gc.freeze()  # Or each full collection would walk every imported module.
        gc.set_threshold(COLLECT_AFTER, 2, 5)
        try:
            asyncio.run(_work(config, core, serving))
        except Error:
            raise
        except Exception as error:
            if is_damage(error):
                raise DatabaseError(core.db.damaged()) from None
            if isinstance(error, sqlite3.OperationalError):
                raise
            log.exception("The bot failed")  # The log hides the token; a bare traceback would not.
            raise Error("the bot stopped on an unexpected error") from None
    log.info("Stopped")


@contextmanager
def _opened(config: Settings) -> Iterator[Core]:
    core = open_core(config.db, starter=config.starter, budget=config.budget)
    with closing(core.db):
        core.db.wait_for_writers(LOCK_WAIT_SECONDS)
        if not core.db.path:
            yield core
            return
        try:  # Two bots would each make every stored call.
            lock = FileLock(f"{core.db.path}.run.lock", mode=OWNER_ONLY).acquire(GRACE_SECONDS)
        except Timeout:
            raise Error(
                f"another `chatsieve run` is using {core.db.path}. Stop it first."
            ) from None
        with lock:
            yield core


def cancel_on_signals() -> None:
    this = asyncio.current_task()
    assert this
    for stop in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # Windows has Ctrl-C alone.
            asyncio.get_running_loop().add_signal_handler(stop, this.cancel)


async def _work(config: Settings, core: Core, serving: Serving | None) -> None:
    cancel_on_signals()
    async with connected(config, patient=True) as application, AsyncExitStack() as stack:
        runtime = Runtime(
            core,
            application.bot,
            wiring.COMMANDS,
            config.chats,
            exclusive=True,
            sources=Sources(config),
        )
        stack.push_async_callback(_wind_down, runtime)
        token, url = config.token, config.webhook_url
        api, inbox = runtime.api, runtime.inbox
        intake = Webhook(api, inbox, url, token) if url else Poller(api, inbox)
        runtime.guard_new_groups()
        core.dashboard = config.dashboard_address if config.dashboard_url else None
        if serving:
            await stack.enter_async_context(serving(config, runtime, intake))
        log.info("Running as @%s with the database %s", application.bot.username, config.db)
        publish_menus(core)
        runtime.inbox.wake()
        tasks = [
            asyncio.create_task(work) for work in (intake.run(), runtime.tick(), _check_file(core))
        ]
        for task in tasks:
            stack.callback(task.cancel)
        await asyncio.gather(*tasks)


async def _check_file(core: Core) -> None:
    """Opening read only a little of a large file. Raises DatabaseError if the rest is damaged."""
    if not (core.db.path and core.db.is_large):
        return
    with closing(Store(core.db.path, create=False)) as own:
        checking = asyncio.create_task(asyncio.to_thread(own.check_damage))
        try:
            await asyncio.shield(checking)
        finally:
            while not checking.done():
                own.conn.interrupt()
                await asyncio.wait([checking], timeout=0.05)
            checking.exception()


async def _wind_down(runtime: Runtime) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(runtime.jobs.finish(), GRACE_SECONDS)
    await runtime.stop()
