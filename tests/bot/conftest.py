import asyncio
import shutil

import pytest
from telegram import Update

import chatsieve
from tests.attached import application_on
from tests.scene import Scene, train
from tests.simulator import rights
from tests.simulator.conformance import check
from tests.simulator.faults import Telegram


class Host:
    """Someone's own application, with the filter attached."""

    def __init__(self, db_path, telegram=None, *, arbitrary_callback_data=False, **options):
        self.telegram = telegram or Telegram()
        self.admin = self.telegram.user("Admin")
        self.member = self.telegram.user("Member")
        self.group = self.telegram.group("Group", self.admin)
        self.application = application_on(
            self.telegram, arbitrary_callback_data=arbitrary_callback_data
        )
        chatsieve.attach(self.application, db=db_path, starter=False, **options)
        self._offset = 0

    async def settle(self):
        while updates := await self.application.bot.get_updates(self._offset):
            for update in updates:
                assert isinstance(update, Update)
                await self.application.process_update(update)
                self._offset = update.update_id + 1
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})


@pytest.fixture(scope="session")
def trained_once(tmp_path_factory):
    return train(tmp_path_factory.mktemp("trained") / "chatsieve.db")


@pytest.fixture
def trained(trained_once, db_path):
    return shutil.copy(trained_once, db_path)


@pytest.fixture
async def host(trained, request):
    host = Host(trained, **getattr(request, "param", {}))
    async with host.application:
        yield host
    check(host.telegram.calls)


@pytest.fixture
def another_host(trained):
    return lambda telegram: Host(trained, telegram)


@pytest.fixture
async def scene(trained, request):
    async with Scene(trained, **getattr(request, "param", {})) as scene:
        yield scene


@pytest.fixture
async def day_one(db_path):
    """As an operator's first group is."""
    async with Scene(db_path, starter=True) as scene:
        yield scene


@pytest.fixture
async def linked(scene):
    """Three linked groups, of which `second` has another admin, and one that is not theirs."""
    telegram = scene.telegram
    scene.other_admin = scene.user("Other admin")
    scene.second, scene.third = (
        telegram.group(title, scene.user("Owner"), with_bot=False) for title in "BC"
    )
    scene.all = [scene.group, scene.second, scene.third]
    for group in (scene.second, scene.third):
        group.promote(scene.admin)
        group.change(rights.administrator(telegram.bot, rights.DEFAULT_RIGHTS), by=scene.admin)
    scene.second.promote(scene.other_admin)
    await scene.settle()
    scene.outside = telegram.group("Outside", scene.other_admin)
    await scene.open_bot(scene.other_admin)
    assert await scene.link() == "3 groups are linked."
    assert scene.outside.status(telegram.bot) == "administrator"
    return scene
