"""Just enough of Marionette, the protocol under geckodriver, to drive the system's own Firefox.

Playwright drives only its own patched build.
"""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

PREFERENCES = {
    "marionette.port": 0,  # It writes the one that it chose to MarionetteActivePort.
    # Nothing but loopback is reached: all else goes to a proxy that is not there.
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.http_port": 1,
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.ssl_port": 1,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    "network.dns.forceResolve": "127.0.0.1",
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    # These only cost time.
    "fission.autostart": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.newtab.preload": False,
    "browser.newtabpage.enabled": False,
}


class Firefox:
    def __init__(self, connection):
        self._connection, self._replies = connection, connection.makefile("rb")
        self._read()  # Its greeting
        self.send("NewSession", timeouts={"implicit": 15_000})

    def _read(self):
        size = b""
        while (byte := self._replies.read(1)).isdigit():
            size += byte
        return json.loads(self._replies.read(int(size)))

    def send(self, command, **parameters):
        packet = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._connection.sendall(b"%d:%b" % (len(packet), packet))
        *_, error, result = self._read()
        assert not error, error["message"]
        return result.get("value")

    def go(self, url):
        self.send("Navigate", url=url)

    def find(self, path):
        """By XPath, waiting for it to appear."""
        return self.send("FindElement", using="xpath", value=path)

    def click(self, path):
        self.send("ElementClick", id=next(iter(self.find(path).values())))

    def type(self, path, text):
        self.send("ElementSendKeys", id=next(iter(self.find(path).values())), text=text)

    def evaluate(self, expression, *arguments):
        return self.send("ExecuteScript", script=f"return {expression}", args=arguments)


@contextmanager
def launch(executable, profile):
    profile.mkdir()
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [executable, "--headless", "--marionette", "--no-remote", "--profile", profile]
    environment = {"HOME": str(profile), "PATH": "/usr/bin:/bin"}
    with subprocess.Popen(command, env=environment) as process:
        try:
            announced, deadline = profile / "MarionetteActivePort", time.monotonic() + 60
            while not (announced.exists() and (port := announced.read_text().strip())):
                assert process.poll() is None and time.monotonic() < deadline, "it did not start"
                time.sleep(0.05)
            with socket.create_connection(("127.0.0.1", int(port)), 60) as connection:
                yield Firefox(connection)
        finally:
            process.kill()
