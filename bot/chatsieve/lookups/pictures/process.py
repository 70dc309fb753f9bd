"""The worker's process, as the bot sees it.

A request is a line with the picture's size, then its bytes. An answer is one line of JSON, and
never a pickle, since the worker handles strangers' files.
"""

import json
import logging
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from chatsieve.lookups.pictures.records import Reading, Unreadable

log = logging.getLogger(__name__)

COMMAND = (sys.executable, "-P", "-m", f"{__package__}.worker")
LONGEST_ANSWER = 2**20
INHERITED = ("LD_LIBRARY_PATH", "PYTHONHOME", "SYSTEMROOT", "TESSDATA_PREFIX")
SETTINGS = {
    # By default onnxruntime reports to its maker over the network.
    "ORT_DISABLE_TELEMETRY": "1",
    "OMP_THREAD_LIMIT": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONUTF8": "1",
}


class Process:
    """One life of the worker, from the first `ask`. Only `kill` may be called on the event loop.

    asyncio's own subprocesses complain when their loop closes first, as a host's loop will.
    """

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._is_killed = False
        self._in_use = threading.Lock()

    @property
    def pid(self) -> int | None:
        return self._child.pid if self._child else None

    def has_ended(self) -> bool:
        return self._is_killed or (self._child is not None and self._child.poll() is not None)

    def ask(self, data: bytes) -> Reading:
        with self._in_use:
            try:
                answer = json.loads(self._exchange(data))
            except (OSError, ValueError) as error:
                raise self._failure(error) from None
        if "error" in answer:
            log.warning("The picture reader failed: %s", answer["error"])
        if "cause" in answer:
            raise Unreadable(answer["cause"])
        return Reading(answer["text"], tuple(answer["links"]))

    def kill(self) -> None:
        """End the worker, and so any `ask` that waits for it."""
        self._is_killed = True
        if self._child:
            self._child.kill()

    def reap(self) -> None:
        """Wait for a killed worker, and close its pipes."""
        with self._in_use, suppress(OSError):
            if self._child:
                with self._child:
                    self._child.wait()

    def _exchange(self, data: bytes) -> bytes:
        if self._child is None and not self._is_killed:
            self._child = _start()
        # `kill` may have come while there was no child to kill yet.
        if self._is_killed or not (self._child and self._child.stdin and self._child.stdout):
            raise BrokenPipeError
        self._child.stdin.write(b"%d\n" % len(data))
        self._child.stdin.write(data)
        self._child.stdin.flush()
        return self._child.stdout.readline(LONGEST_ANSWER)

    def _failure(self, error: Exception) -> Unreadable:
        was_killed = self._is_killed
        self.kill()
        status = self._child.wait() if self._child else None
        if sys.platform != "win32" and status == -signal.SIGPROF:
            return Unreadable("too slow")
        if not was_killed:
            log.warning("The picture reader ended: %s", error if status is None else status)
        return Unreadable("crashed")


def _start() -> subprocess.Popen[bytes]:
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
    environment |= SETTINGS | {"PYTHONPATH": os.pathsep.join(_import_path())}
    return subprocess.Popen(
        COMMAND,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment,
        # Out of reach of Ctrl-C. A new session would also get a full share of the CPU on Linux.
        process_group=0,
    )


def _import_path() -> list[str]:
    """Ours, without the folders of the user's own modules, unless chatsieve is installed there."""
    script = Path(sys.argv[0] if sys.argv else "").resolve()
    own = {Path.cwd().resolve(), script.parent} - {Path(__file__).resolve().parents[3]}
    folders = [Path(entry).resolve() for entry in sys.path]
    return [str(folder) for folder in folders if folder not in own]
