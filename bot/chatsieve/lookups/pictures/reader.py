"""Taking turns at the worker, and deciding when it starts and ends."""

import asyncio

from chatsieve.lookups.pictures import limits
from chatsieve.lookups.pictures.process import Process
from chatsieve.lookups.pictures.records import Reading, Unreadable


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
        if len(data) > limits.MOST_BYTES:
            raise Unreadable("too large")
        async with self._turn:
            process = self._running()
            try:
                async with asyncio.timeout(limits.MOST_SECONDS):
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
            self._idle = asyncio.get_running_loop().call_later(limits.IDLE_SECONDS, self._end)

    def _end(self) -> asyncio.Future[None] | None:
        if self._idle:
            self._idle.cancel()
        process, self._process = self._process, None
        if process is None:
            return None
        process.kill()
        return asyncio.get_running_loop().run_in_executor(None, process.reap)
