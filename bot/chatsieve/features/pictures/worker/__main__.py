"""The worker: it limits itself, and answers each picture on standard input with a line of JSON."""

import json
import os
import resource
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from chatsieve.features.pictures import reading
from chatsieve.features.pictures.reading import Reading, Unreadable

# At 19 a busy machine would leave it too little to finish a picture in time.
NICENESS = 10


def confine() -> None:
    os.nice(NICENESS)
    # A core dump would put the picture on disk.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # The operator's own limit may be lower already.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (reading.MOST_MEMORY, reading.MOST_MEMORY))
    # When memory runs out, Linux should pick the worker and not the bot.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def main() -> None:
    confine()
    # What a library prints must not get among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while size := sys.stdin.buffer.readline():
        answer = _answer(sys.stdin.buffer.read(int(size)))
        answers.write(json.dumps(answer).encode() + b"\n")
        answers.flush()


def _answer(data: bytes) -> dict[str, object]:
    # These end the process if this takes too much CPU time, or if nothing follows it for long.
    # The signals have no handlers, so they work in native code too, and without the bot.
    signal.setitimer(signal.ITIMER_PROF, reading.MOST_CPU_SECONDS)
    signal.setitimer(signal.ITIMER_REAL, reading.MOST_SECONDS + 2 * reading.IDLE_SECONDS)
    try:
        return _pipeline()(data)._asdict()
    except Unreadable as error:
        return {"cause": error.cause}
    except MemoryError:
        return {"cause": "too large"}
    except Exception as error:
        return {"cause": "crashed", "error": f"{type(error).__name__}: {error}"[:300]}
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


@cache
def _pipeline() -> Callable[[bytes], Reading]:
    # Late, so that it loads at low priority, and a broken installation is reported as an answer.
    from chatsieve.features.pictures.worker.transcript import Pipeline

    return Pipeline().read


if __name__ == "__main__":
    main()
