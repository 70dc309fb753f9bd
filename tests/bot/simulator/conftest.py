from types import SimpleNamespace

import pytest
from telegram import Bot

from tests.simulator.faults import LocalRequest, Telegram


@pytest.fixture
def clock():
    return SimpleNamespace(now=1_800_000_000)


@pytest.fixture
def world(clock):
    return Telegram(lambda: clock.now)


@pytest.fixture
async def bot(world):
    request = LocalRequest(world)
    async with Bot(world.token, request=request, get_updates_request=request) as bot:
        yield bot


@pytest.fixture
def owner(world):
    return world.user("Olga")


@pytest.fixture
def user(world):
    return world.user("Sam")


@pytest.fixture
def group(world, owner):
    return world.group("Gardening", owner)
