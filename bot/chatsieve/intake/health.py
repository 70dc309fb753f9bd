"""Whether updates are still flowing."""

import logging
import sqlite3
import time

from telegram.error import Conflict, EndPointNotFound, InvalidToken

from chatsieve.botapi.api import ApiBusy, ApiRejected
from chatsieve.intake.inbox import Inbox
from chatsieve.jobs import RETRY_SECONDS
from chatsieve_model.engine import cause_of

log = logging.getLogger(__name__)

FAILURES = (ApiBusy, ApiRejected, sqlite3.OperationalError)
TOLERATED_FAILURES = 2
TOLERATED_SILENCE_SECONDS = 180
CONFLICT = (
    "Telegram gives this bot's updates to someone else (409). Stop the other copy of the bot, "
    "or whatever sets its webhook. If there is none, revoke the token at @BotFather."
)


class Health:
    def __init__(self, inbox: Inbox) -> None:
        self._inbox = inbox
        self.note_success()

    def note_success(self) -> None:
        self._last = time.monotonic()
        self._failures = 0

    def note_failure(self, error: Exception, least: float = 0) -> float:
        """Note a failure, and return how long to pause. Raises InvalidToken if it is revoked."""
        if isinstance(error.__cause__, InvalidToken | EndPointNotFound):
            raise InvalidToken from None
        pause = error.pause(self._failures) if isinstance(error, ApiBusy) else RETRY_SECONDS
        pause = max(pause, least)
        cause = CONFLICT if isinstance(error.__cause__, Conflict) else cause_of(error)
        self._failures += 1
        log.warning("Updates are not coming in, trying again in %g s: %s", pause, cause)
        return pause

    def problem(self) -> str | None:
        if self._failures > TOLERATED_FAILURES:
            return "updates are not coming in; the log says why"
        if time.monotonic() - self._last > TOLERATED_SILENCE_SECONDS:
            return "nothing has been heard from Telegram"
        if self._inbox.backlog()[1] > TOLERATED_SILENCE_SECONDS:
            return "stored updates are not being handled"
        return None
