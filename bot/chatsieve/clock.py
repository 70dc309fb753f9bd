"""Telegram's time: a clock that runs steadily, and is set by the dates that Telegram gives.

The machine's clock is only the first guess. A message that the bot has just sent is dated now.
An update may have waited, so it shows only that its date has come, unless the machine agrees.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

log = logging.getLogger(__name__)

TOLERANCE_SECONDS = 5
OLDEST_UPDATE_SECONDS = 25 * 3600  # Telegram keeps one for a day.


class Clock:
    def __init__(
        self,
        note: Path | None,
        before_setting: Callable[[float], None],
        by_hand: Callable[[], float] | None = None,
        *,
        trusted: bool = False,
    ) -> None:
        """`note` tells other processes how wrong the machine is. `before_setting` gets each step.

        `by_hand` stands in for the machine's clocks, and is `trusted` if it is Telegram's too.
        """
        self._note = note
        self._before_setting = before_setting
        self._by_hand = by_hand
        self._trusted = trusted
        self._reading = self._machine()
        self._gone_back = 0.0
        self._exact = self._reached = trusted
        self._has_jumped = False
        self._last_heard = 0.0
        self._error = 0.0
        with suppress(OSError, ValueError):
            self._error = int(note.read_text()) if note else 0
        self._gap = self._reading - self.steady() if not by_hand else 0.0
        self._offset = self._gap + self._error

    def _machine(self) -> float:
        return self._by_hand() if self._by_hand else time.time()

    def steady(self) -> float:
        """For waits. It is never set, and never goes back."""
        if not self._by_hand:
            return time.monotonic()
        before, self._reading = self._reading, self._by_hand()
        self._gone_back += max(before - self._reading, 0)
        if self._reading - before > TOLERANCE_SECONDS and not self._trusted:
            self._has_jumped = True
        return self._reading + self._gone_back

    def now(self) -> float:
        return self.steady() + self._offset

    def _has_stepped(self) -> bool:
        """Either the machine's clock was set, or the machine slept and `steady` stood still."""
        drift = self._machine() - self.steady() - self._gap
        return self._has_jumped or abs(drift) > TOLERANCE_SECONDS

    @property
    def is_exact(self) -> bool:
        """Whether `now` may date a sanction."""
        return self._exact and not self._has_stepped()

    @property
    def is_reached(self) -> bool:
        """Whether Telegram's time has come as far as `now`, so that things may expire by it."""
        return self._reached and not self._has_stepped()

    def reached(self) -> float:
        """The latest time that is known to have come."""
        return self.now() if self.is_reached else min(self.now(), self._last_heard)

    def hear(self, date: float, *, is_recent: bool) -> None:
        """An update's date, which `is_recent` if it says when the update itself was made."""
        now, machine, self._last_heard = self.now(), self._machine(), date
        latest = date + OLDEST_UPDATE_SECONDS
        is_ahead = date > now + TOLERANCE_SECONDS
        if self.is_exact and not is_ahead:
            return
        if abs(machine - date) <= TOLERANCE_SECONDS:
            self._set(machine, exact=True, reached=True)
        elif abs(now - date) <= TOLERANCE_SECONDS:
            self._set(now, exact=self._exact, reached=True)
        elif is_ahead or (is_recent and now > latest):
            self._set(machine if date <= machine <= latest else date, exact=False, reached=False)

    def confirm(self, date: float, seconds: float) -> None:
        """The date of a message that the bot sent, in a call that took this long."""
        now = self.now()
        fits = date - TOLERANCE_SECONDS <= now <= date + seconds + TOLERANCE_SECONDS
        self._set(now if fits else date, exact=True, reached=True)

    def _set(self, to: float, *, exact: bool, reached: bool) -> None:
        if abs(step := to - self.now()) > TOLERANCE_SECONDS:
            self._before_setting(step)
            self._offset += step
        self._exact, self._reached, self._has_jumped = exact, reached, False
        self._gap = self._machine() - self.steady()
        if exact and abs((error := self._offset - self._gap) - self._error) > TOLERANCE_SECONDS:
            self._note_error(round(error) if abs(error) > TOLERANCE_SECONDS else 0)

    def _note_error(self, error: int) -> None:
        self._error = error
        if error:
            log.warning("Going by Telegram's time, which is %+d s from this machine's", error)
        with suppress(OSError):  # It is only a better first guess.
            if self._note and error:
                self._note.write_text(str(error))
            elif self._note:
                self._note.unlink()
