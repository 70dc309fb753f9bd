import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.examples import ADVERT
from tests.scene import train
from tests.simulator.proxies import Socks, proxy

DOCKERFILE = Path(__file__).resolve().parents[2] / "deploy/Dockerfile"
DEAD = "http://127.0.0.1:1"


def test_the_bot_works_through_a_proxy_and_outlives_its_failure(telegram, start, db_path, port):
    train(db_path)
    group = telegram.group("Group", telegram.user("Admin"))
    with proxy(Socks, start.url, ("alice", "hunter")) as server:
        address = f"socks5://alice:hunter@{server.address}"
        bot = start(ALL_PROXY=address, CHATSIEVE_API_URL=DEAD, CHATSIEVE_PORT=port)
        telegram.wait_until(lambda: telegram.updates.polls > 1, 60)
        assert health_check(CHATSIEVE_PORT=port, http_proxy=DEAD) == 0

        server.login = ("alice", "changed")
        server.drop_connections()
        telegram.wait_until(lambda: f"{server.address} (ALL_PROXY) refused" in bot.output, 60)

        server.login = ("alice", "hunter")
        spam = group.post(telegram.user("Spammer"), ADVERT)
        telegram.wait_until(lambda: not group.has(spam), 60)
        assert bot.stop() == 0
    assert not re.search("alice|hunter|Traceback", bot.output)


def health_check(**environment):
    _, *arguments = json.loads(re.search(r"CMD (\[\"python.*)", DOCKERFILE.read_text("utf-8"))[1])
    return subprocess.call([sys.executable, *arguments], env=os.environ | environment)


@pytest.mark.parametrize(
    ("command", "scheme", "cause"),
    [
        ("web", "socks5", "the proxy socks5://127.0.0.1:1 (ALL_PROXY) gave no connection"),
        ("web", "http", "the proxy http://127.0.0.1:1 (ALL_PROXY) gave no connection"),
        ("run", "socks4", "ALL_PROXY is not a proxy's address"),
    ],
)
def test_a_start_that_the_proxy_fails_gets_one_line(start, command, scheme, cause):
    bot = start(command, ALL_PROXY=f"{scheme}://alice:hunter@127.0.0.1:1")
    assert bot.wait() == 1
    (line,) = bot.output.splitlines()
    assert cause in line
    assert not re.search("alice|hunter", line)
