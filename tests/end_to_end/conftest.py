import os
import shutil
import socket
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright

from tests.examples import query
from tests.scene import train, words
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


CHROMIUM = shutil.which("chromium")


@pytest.fixture
def page():
    if not CHROMIUM:
        pytest.skip("no browser: chromium is not on the PATH")
    complaints = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": 360, "height": 740})
        page.on("console", lambda message: complaints.append(message.text))
        yield page
        browser.close()
    assert [text for text in complaints if "status of 404" not in text] == []


@pytest.fixture
def club(telegram, start, port, page, db_path):
    """A group under the real bot, whose admin has the dashboard open at `club.address`."""
    train(db_path)
    admin = telegram.user("Admin")
    club, private = telegram.group("Club", admin), telegram.private(admin)
    start(CHATSIEVE_DASHBOARD_URL=f"http://127.0.0.1:{port}", CHATSIEVE_PORT=port)
    telegram.wait_until(lambda: query(db_path, "SELECT * FROM admins"), 60)
    private.post(admin, "/dashboard")
    telegram.wait_until(lambda: private.from_bot)
    page.goto(words(private.from_bot[0]).split()[-1])
    page.get_by_role("button").click()
    club.admin, club.address = admin, f"http://127.0.0.1:{port}/{club.id}"
    return club
