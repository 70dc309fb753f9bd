"""A self-hosted Bot API server offers no downloads, and names a file on its own disk."""

import pytest

from chatsieve.core import Source
from chatsieve.runtime.wiring import Sources
from tests.bot.features.pictures.test_picture_text import Literal, show
from tests.examples import ADVERT
from tests.scene import Scene


@pytest.mark.parametrize("is_shared", [True, False])
async def test_a_picture_is_read_from_the_servers_folder(trained, tmp_path, caplog, is_shared):
    sources = Sources()
    sources.reader, sources.offered = Literal(), {"pictures": Source("", sources.read)}
    async with Scene(trained, sources=sources) as scene:
        telegram, describe = scene.telegram, scene.telegram.files.describe
        path = tmp_path / telegram.token / "file_0.jpg"
        path.parent.mkdir()
        if is_shared:
            path.write_text(ADVERT)
        telegram.files.describe = lambda name: describe(name) | {"file_path": str(path)}
        telegram.download = lambda address: (404, b"{}") if "/file/bot" in address else None
        assert scene.group.has(await show(scene, await scene.newcomer(), ADVERT)) != is_shared
    ours = str([each.getMessage() for each in caplog.records if each.name.startswith("chatsieve")])
    assert ("the download failed" in ours) != is_shared
    assert telegram.token not in ours
