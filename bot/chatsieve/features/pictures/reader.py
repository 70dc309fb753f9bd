"""Reading pictures in a worker process, which is started when it is needed."""

import asyncio
import json
import logging
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from chatsieve.features.pictures import reading
from chatsieve.features.pictures.reading import Reading, Unreadable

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


class Reader:
    """Reads one picture at a time, in a worker that starts on demand and ends when idle."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._process: Process | None = None
        self._idle: asyncio.TimerHandle | None = None

    @property
    def pid(self) -> int | None:
        """The worker's process id, while there is one."""
        return self._process.pid if self._process else None

    async def read(self, data: bytes) -> Reading:
        """Raises `Unreadable`. Neither that nor a cancellation affects the next picture."""
        if len(data) > reading.MOST_BYTES:
            raise Unreadable("too large")
        async with self._turn:
            process = self._running()
            try:
                async with asyncio.timeout(reading.MOST_SECONDS):
                    return await asyncio.to_thread(process.ask, data)
            except TimeoutError:
                self._end()
                raise Unreadable("too slow") from None
            except asyncio.CancelledError:
                self._end()
                raise
            finally:
                self._rest()

    async def close(self) -> None:
        """End the worker. A picture being read counts as crashed; a later one starts another."""
        if ending := self._end():
            await ending

    def _running(self) -> Process:
        if self._idle:
            self._idle.cancel()
        if self._process and self._process.has_ended():
            self._end()
        self._process = self._process or Process()
        return self._process

    def _rest(self) -> None:
        if self._process and self._process.has_ended():
            self._end()
        elif self._process:
            self._idle = asyncio.get_running_loop().call_later(reading.IDLE_SECONDS, self._end)

    def _end(self) -> asyncio.Future[None] | None:
        if self._idle:
            self._idle.cancel()
        process, self._process = self._process, None
        if process is None:
            return None
        process.kill()
        return asyncio.get_running_loop().run_in_executor(None, process.reap)
