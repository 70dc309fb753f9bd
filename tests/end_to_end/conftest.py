import os
import re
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


# No wider: while Playwright runs, its event loop keeps async tests from starting theirs.
@pytest.fixture(scope="module")
def chromium():
    if not CHROMIUM:
        pytest.skip("no browser: chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser
        browser.close()


@pytest.fixture
def page(chromium):
    """On the narrowest of phones. It accepts the certificate that a test has made."""
    complaints = []
    page = chromium.new_page(viewport={"width": 320, "height": 640}, ignore_https_errors=True)
    page.set_default_timeout(15_000)
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    yield page
    page.close()
    assert [text for text in complaints if not re.search("status of 40[14]|^Autofocus", text)] == []


@pytest.fixture
def open_club(telegram, start, port, db_path):
    """Makes a group under the real bot. `club.link()` gives its admin a new way to sign in."""

    def open_club(site=f"http://127.0.0.1:{port}"):
        train(db_path)
        admin = telegram.user("Admin")
        club, private = telegram.group("Club", admin), telegram.private(admin)
        club.process = start(CHATSIEVE_DASHBOARD_URL=site, CHATSIEVE_PORT=port)
        telegram.wait_until(lambda: query(db_path, "SELECT * FROM admins"), 60)

        def links():
            return re.findall(r"http\S+key=\S+", " ".join(map(words, private.from_bot)))

        def link():
            known = len(links())
            private.post(admin, "/dashboard")
            return telegram.wait_until(lambda: links()[known:])[0]

        club.admin, club.link, club.site, club.address = admin, link, site, f"{site}/{club.id}"
        return club

    return open_club


@pytest.fixture
def club(open_club, page):
    """Its admin has the dashboard open at `club.address`."""
    club = open_club()
    page.goto(club.link())
    page.get_by_role("button").click()
    page.wait_for_url(f"{club.address}/overview")
    return club
