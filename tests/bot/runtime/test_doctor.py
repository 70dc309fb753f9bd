import asyncio

import pytest

from tests.command_line import cli
from tests.simulator.server import serve


@pytest.fixture
def doctor(scene):
    with serve(scene.telegram) as url:
        yield lambda token=scene.telegram.token: asyncio.to_thread(
            cli, "doctor", "--api-url", url, "--token", token
        )


async def test_a_sound_installation_passes(doctor):
    result = await doctor()
    assert result.exit_code == 0
    assert "may delete and ban" in result.stdout


async def test_each_problem_comes_with_its_mend(scene, doctor, db_path):
    telegram = scene.telegram
    telegram.group("Lost", scene.admin)
    await scene.settle()
    [*telegram.chats.values()][-1].remove_bot()
    scene.group.promote(telegram.bot, ["can_delete_messages"])
    telegram.call(telegram.token, "setWebhook", {"url": f"https://old.example/{telegram.token}"})
    db_path.chmod(0o644)
    result = await doctor()
    assert result.exit_code == 1
    for mend in ("chmod 600", "Stop the program", "the right to ban users", "forget --chat"):
        assert mend in result.stdout
    assert telegram.token not in result.output
    assert telegram.updates.webhook_info()["url"]
    assert "refused the token" in (await doctor("1:wrong")).stdout
