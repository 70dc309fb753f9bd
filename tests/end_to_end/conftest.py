import os
import socket
import subprocess
import sys

import pytest

from tests.simulator.conformance import check
from tests.simulator.faults import Telegram
from tests.simulator.server import serve


class Process:
    """A real `chatsieve` process whose output goes to a file."""

    def __init__(self, arguments, environment, log):
        self._log = log
        with log.open("wb") as file:
            self.popen = subprocess.Popen(
                [sys.executable, "-m", "chatsieve", *arguments],
                env=os.environ | environment,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
            )

    @property
    def output(self):
        return self._log.read_text(encoding="utf-8")

    def wait(self):
        return self.popen.wait(60)

    def stop(self):
        self.popen.terminate()
        return self.wait()


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return str(probe.getsockname()[1])


@pytest.fixture
def telegram():
    telegram = Telegram()
    yield telegram
    check(telegram.calls)


@pytest.fixture
def start(telegram, tmp_path):
    """Start `chatsieve run`, or another command, against the simulator."""
    started = []
    with serve(telegram) as url:

        def start(*arguments, **environment):
            defaults = {"CHATSIEVE_TOKEN": telegram.token, "CHATSIEVE_API_URL": url}
            log = tmp_path / f"process-{len(started)}.log"
            started.append(Process(arguments or ["run"], defaults | environment, log))
            return started[-1]

        start.url = url
        yield start
        for process in started:
            process.popen.kill()
            process.wait()
            assert telegram.token.split(":")[1] not in process.output
