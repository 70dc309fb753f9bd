"""The same assumptions against the simulator, which also exercises the operator's test."""

import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.live import assumptions
from tests.live.scratch import Client, scratch_group
from tests.simulator import wire
from tests.simulator.faults import Telegram
from tests.simulator.proxies import Socks, proxy
from tests.simulator.server import serve


@pytest.fixture
def world():
    telegram = Telegram()
    group, member = telegram.group("Scratch", telegram.user("Owner")), telegram.user("Member")
    group.admit(member)
    group.promote(telegram.user("Another bot", is_bot=True))
    with serve(telegram) as url, closing(Client(url, telegram.token)) as client:
        yield SimpleNamespace(telegram=telegram, group=group, member=member, url=url, client=client)
    assert all("left_chat_member" in message for message in group.messages.values())
    assert group.status(member) in ("member", "left")


def hold(world, assumption):
    with scratch_group(world.client, world.group.id, world.member["id"]) as group:
        assumption(group)


@pytest.mark.parametrize("assumption", assumptions.ASSUMPTIONS)
def test_the_simulator_agrees(world, assumption):
    hold(world, assumption)


def test_flood_control_is_waited_out(world):
    world.telegram.fail("sendMessage", 429, "Too Many Requests", retry_after=0)
    hold(world, assumptions.a_reply_carries_its_parent)


@pytest.mark.parametrize(
    ("method", "assumption"),
    [
        ("editMessageText", assumptions.an_edit_must_change_something),
        ("restrictChatMember", assumptions.a_mute_replaces_a_ban),
    ],
)
def test_a_disagreement_fails_and_is_cleaned_up(world, method, assumption):
    world.telegram.fail(method, 400, "Bad Request: something else")
    with pytest.raises(pytest.fail.Exception, match=r"got 400 .*something else"):
        hold(world, assumption)


def test_nobody_is_sanctioned_unless_named(world):
    with pytest.raises(pytest.skip.Exception), scratch_group(world.client, world.group.id) as group:
        assumptions.a_plain_unban_removes_a_member(group)
    assert world.group.status(world.member) == "member"


def run_as_operator(world, **variables):
    ours = {"LIVE_TOKEN": world.telegram.token, "LIVE_GROUP": str(world.group.id)}
    ours |= {"LIVE_MEMBER": str(world.member["id"]), "LIVE_API_URL": "http://127.0.0.1:1"}
    file = Path(__file__).with_name("test_telegram.py")
    talkative = ["-x", "-rA", "--showlocals", "--log-level=DEBUG", "-p", "no:cacheprovider"]
    output = subprocess.run(
        [sys.executable, "-m", "pytest", file, *talkative],
        env=os.environ | ours | {"LIVE_PROXY_URL": ""} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ).stdout
    assert world.telegram.token.split(":")[1] not in output
    assert "hunter" not in output
    return output


def test_the_operators_run_passes_in_one_group(world, monkeypatch):
    for limit in ("GROUP", "OVERALL"):
        monkeypatch.setattr(wire, limit, (1000, 1))
    with proxy(Socks, world.url, ("alice", "hunter")) as server:
        output = run_as_operator(world, LIVE_PROXY_URL=f"socks5://alice:hunter@{server.address}")
    assert f" {len(assumptions.ASSUMPTIONS)} passed" in output


def test_an_unreachable_server_does_not_show_the_token(world):
    assert "getMe got no answer" in run_as_operator(world)
