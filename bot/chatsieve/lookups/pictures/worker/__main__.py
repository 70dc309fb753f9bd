"""Answers pictures from standard input until it closes, as it does when the bot dies."""

import json
import os
import sys
from collections.abc import Callable
from functools import cache

from chatsieve.lookups.pictures.records import Reading, Unreadable
from chatsieve.lookups.pictures.worker import confinement


def main() -> None:
    confinement.confine()
    # What a library prints must not get among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while size := sys.stdin.buffer.readline():
        answer = _answer(sys.stdin.buffer.read(int(size)))
        answers.write(json.dumps(answer).encode() + b"\n")
        answers.flush()


def _answer(data: bytes) -> dict[str, object]:
    try:
        with confinement.timed():
            return _pipeline()(data)._asdict()
    except Unreadable as error:
        return {"cause": error.cause}
    except MemoryError:
        return {"cause": "too large"}
    except Exception as error:
        return {"cause": "crashed", "error": f"{type(error).__name__}: {error}"[:300]}


@cache
def _pipeline() -> Callable[[bytes], Reading]:
    # Late, so that it loads at low priority, and a broken installation is reported as an answer.
    from chatsieve.lookups.pictures.worker.pipeline import Pipeline

    return Pipeline().read


if __name__ == "__main__":
    main()
