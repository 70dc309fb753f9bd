import re
import subprocess
import sys
import tomllib
from configparser import ConfigParser
from pathlib import Path

from tests.examples import ADVERT
from tests.scene import train, words

ROOT = Path(__file__).resolve().parents[2]


def test_the_example_plugin_filters_and_keeps_its_own_command(telegram, start, tmp_path):
    train(tmp_path / "spam.db")
    group = telegram.group("Group", telegram.user("Admin"))
    spam = group.post(telegram.user("Spammer"), ADVERT)
    group.post(telegram.user("Member"), "/hello")
    environment = {"BOT_TOKEN": telegram.token, "BOT_API_URL": start.url}
    with subprocess.Popen([sys.executable, ROOT / "deploy/own_bot.py"], env=environment) as bot:
        try:
            telegram.wait_until(lambda: "Hello, Member!" in map(words, group.from_bot), 60)
            telegram.wait_until(lambda: not group.has(spam))
        finally:
            bot.terminate()
    assert bot.returncode == 0


def test_a_reader_killed_for_its_memory_does_not_stop_the_service():
    unit = ConfigParser(interpolation=None)
    unit.read(ROOT / "deploy/chatsieve.service")
    assert unit["Service"]["OOMPolicy"] == "continue"


def test_every_dependency_is_pinned():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needed = project["dependencies"] + project["optional-dependencies"]["web"]
    pins = (ROOT / "deploy/constraints.txt").read_text("utf-8")
    pinned = re.findall(r"(?m)^([\w-]+)==", pins.lower().replace("_", "-"))
    assert {re.match(r"[\w-]+", name)[0] for name in needed} <= set(pinned)
