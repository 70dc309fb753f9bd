"""Reading pictures in a worker process, which is started when it is needed."""

import asyncio
import json
import logging
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from chatsieve.features.pictures import reading
from chatsieve.features.pictures.reading import Reading, Unreadable
from chatsieve.telegram.post import Json

log = logging.getLogger(__name__)

COMMAND = (sys.executable, "-P", "-m", f"{__package__}.worker")
LONGEST_ANSWER = 2**20
INHERITED = ("LD_LIBRARY_PATH", "PYTHONHOME", "TESSDATA_PREFIX")
SETTINGS = {
    # By default onnxruntime reports to its maker over the network.
    "ORT_DISABLE_TELEMETRY": "1",
    "OMP_THREAD_LIMIT": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONUTF8": "1",
}


# asyncio's own subprocesses complain when their loop closes first, as a host's loop will.
Worker = subprocess.Popen[bytes]


class Reader:
    """Reads one picture at a time, in a worker that starts on demand and ends when idle."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._worker: Worker | None = None
        self._idle: asyncio.TimerHandle | None = None

    @property
    def pid(self) -> int | None:
        """The worker's process id, while there is one."""
        return self._worker.pid if self._worker else None

    async def read(self, data: bytes) -> Reading:
        """Raises `Unreadable`. Neither that nor a cancellation affects the next picture."""
        if len(data) > reading.MOST_BYTES:
            raise Unreadable("too large")
        async with self._turn:
            if self._idle:
                self._idle.cancel()
            try:
                async with asyncio.timeout(reading.MOST_SECONDS):
                    answer = await asyncio.to_thread(_exchange, self._running(), data)
            except asyncio.CancelledError:
                self._end()
                raise
            except (OSError, ValueError) as error:
                self._end()
                if isinstance(error, TimeoutError):
                    raise Unreadable("too slow") from None
                log.warning("The picture reader ended: %s", error)
                raise Unreadable("crashed") from None
            self._idle = asyncio.get_running_loop().call_later(reading.IDLE_SECONDS, self._end)
        if "error" in answer:
            log.warning("The picture reader failed: %s", answer["error"])
        if "cause" in answer:
            raise Unreadable(answer["cause"])
        return Reading(answer["text"], tuple(answer["links"]))

    async def close(self) -> None:
        """End the worker. A picture being read counts as crashed; a later one starts another."""
        if ending := self._end():
            await ending

    def _running(self) -> Worker:
        if self._worker and self._worker.poll() is not None:
            self._end()
        self._worker = self._worker or _start()
        return self._worker

    def _end(self) -> asyncio.Future[None] | None:
        worker, self._worker = self._worker, None
        if worker is None:
            return None
        worker.kill()  # That also ends any exchange that waits for it.
        return asyncio.get_running_loop().run_in_executor(None, _reap, worker)


def _exchange(worker: Worker, data: bytes) -> Json:
    assert worker.stdin and worker.stdout
    worker.stdin.write(b"%d\n%b" % (len(data), data))
    worker.stdin.flush()
    if line := worker.stdout.readline(LONGEST_ANSWER):
        return dict(json.loads(line))
    if (status := worker.wait()) == -signal.SIGPROF:
        raise TimeoutError
    raise ChildProcessError(f"status {status}")


def _reap(worker: Worker) -> None:
    with suppress(OSError), worker:  # Leaving closes its pipes.
        worker.wait()


def _start() -> Worker:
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
