"""The simulator's assumptions, against the real Bot API. See docs/contributing.md."""

import os
from contextlib import closing

import pytest

from tests.live.assumptions import ASSUMPTIONS
from tests.live.scratch import Client, fail, scratch_group

pytestmark = pytest.mark.skipif(
    not (os.getenv("LIVE_TOKEN") and os.getenv("LIVE_GROUP")),
    reason="needs a bot and a scratch group of your own: set LIVE_TOKEN and LIVE_GROUP",
)


def id_in(variable):
    try:
        return int(os.getenv(variable) or 0)
    except ValueError:
        return fail(f"{variable} must be a number")


@pytest.fixture(scope="module")
def client():
    url = os.getenv("LIVE_API_URL") or "https://api.telegram.org"
    proxy = os.getenv("LIVE_PROXY_URL", "")
    with closing(Client(url, os.environ["LIVE_TOKEN"].strip(), proxy)) as client:
        yield client


@pytest.mark.parametrize("assumption", ASSUMPTIONS)
def test_telegram_agrees(client, assumption):
    with scratch_group(client, id_in("LIVE_GROUP"), id_in("LIVE_MEMBER")) as group:
        assumption(group)
