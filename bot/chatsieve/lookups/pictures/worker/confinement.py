"""The limits that the worker puts on itself. Windows has none of them."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from chatsieve.lookups.pictures import limits

# At 19 a busy machine would leave it too little to finish a picture in time.
NICENESS = 10


def confine() -> None:
    if sys.platform == "win32":
        return
    import resource

    os.nice(NICENESS)
    # A core dump would put the picture on disk.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # The operator's own limit may be lower already.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (limits.MOST_MEMORY, limits.MOST_MEMORY))
    # When memory runs out, Linux should pick the worker and not the bot.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


@contextmanager
def timed() -> Iterator[None]:
    """End the process if this takes too much CPU time, or if nothing follows it for long.

    The signals have no handlers, so they work in native code too, and without the bot.
    """
    if sys.platform == "win32":
        yield
        return
    signal.setitimer(signal.ITIMER_PROF, limits.MOST_CPU_SECONDS)
    signal.setitimer(signal.ITIMER_REAL, limits.MOST_SECONDS + 2 * limits.IDLE_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
