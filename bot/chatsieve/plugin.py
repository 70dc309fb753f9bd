"""Adding the filter to a python-telegram-bot application."""

import asyncio
import json
import logging
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from os import PathLike
from typing import Literal

from telegram import Update
from telegram.ext import ApplicationHandlerStop, InvalidCallbackData, TypeHandler

from chatsieve import logs
from chatsieve.admin.commands import ALWAYS_ON
from chatsieve.runtime import wiring
from chatsieve.runtime.connecting import AnyApplication
from chatsieve.runtime.running import Runtime
from chatsieve.runtime.wiring import open_core
from chatsieve.settings import default_database
from chatsieve.store import incidents
from chatsieve.telegram.post import Json
from chatsieve_model import Budget, InputError

log = logging.getLogger(__name__)


# Only one handler of a group runs, so ours has a group of its own, ahead of any likely other.
HANDLER_GROUP = -1_000_000
LOCK_WAIT_SECONDS = 0.005  # The event loop is the host's, so longer waits are left to `jobs`.
PATIENCE_SECONDS = 5  # How long the host's handlers may be kept waiting for Telegram
# Words are read in the order of their fields, which PTB makes alphabetical. Telegram's is this.
LEADING_FIELDS = ("question", "options", "explanation", "file_name", "title", "phone_number")


def attach(
    application: AnyApplication,
    *,
    db: str | PathLike[str] | None = None,
    starter: bool = True,
    budget: Budget | None = None,
    commands: Iterable[str] | Literal["all"] = (),
) -> None:
    """Filter spam in every group that the application's bot is in.

    The application's own handlers see every update as before, except spam that was deleted.
    /spam, /ham, /undo and the cards' buttons are always on; `commands` names any others.
    Keeps the bot's token out of the lines that httpx and python-telegram-bot log from now on.
    Opens or creates the database at `db`; raises chatsieve_model.DatabaseError if it cannot.
    """
    wanted = set(wiring.COMMANDS if commands == "all" else commands)
    if unknown := wanted - wiring.COMMANDS:
        raise InputError(
            f"commands must be 'all' or a list from {sorted(wiring.COMMANDS)}, not {unknown}"
        )
    logs.hide_from_libraries(application.bot.token)
    core = open_core(db or default_database(), starter=starter, budget=budget)
    core.db.wait_for_writers(LOCK_WAIT_SECONDS)
    runtime = Runtime(core, application.bot, ALWAYS_ON.union(wanted))

    async def handle(update: object, _: object) -> None:
        if not isinstance(update, Update):
            return
        try:
            deleted = await _filter(runtime, _as_json(update))
        except sqlite3.Error as error:
            log.error(
                "Update %d was not filtered: the database failed: %s", update.update_id, error
            )
            return
        if deleted:
            raise ApplicationHandlerStop

    application.add_handler(TypeHandler(Update, handle, block=True), HANDLER_GROUP)


def _as_json(update: Update) -> Json:
    """Undo what parsing has done to an update, as far as that would change how it is read."""

    def in_order(fields: Json) -> Json:
        return {name: fields[name] for name in LEADING_FIELDS if name in fields} | fields

    def button_data(value: object) -> str | None:
        # With `arbitrary_callback_data`, ours counts as invalid, and the host's may be anything.
        return value.callback_data if isinstance(value, InvalidCallbackData) else None

    text = json.dumps(update.to_dict(), default=button_data, skipkeys=True)
    parsed: Json = json.loads(text, object_hook=in_order)
    return parsed


async def _filter(runtime: Runtime, update: Json) -> bool:
    """Returns whether the update's message has been deleted as spam."""
    if (chat := runtime.router.chat_of(update)) is None:
        return False
    if not runtime.inbox.accept_when_possible(update):
        return False
    with suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS):
            await runtime.inbox.handled(chat)
            await runtime.jobs.finish(("delete", chat), ("act", chat))
    message = update.get("message") or update.get("edited_message")
    if not message or chat > 0:
        return False
    album = message.get("media_group_id", "")
    incident = incidents.at(runtime.core.db, chat, message["message_id"], album)
    return bool(incident and incident.outcome.remove and "delete" not in incident.failures)
