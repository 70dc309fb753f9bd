import json

import pytest

from chatsieve.store import groups
from tests.command_line import cli
from tests.examples import ADVERT, DOUBTFUL, HAM, SPAM
from tests.scene import DAY


@pytest.fixture
async def loosened(scene):
    people, words = [scene.user() for _ in range(40)], " ".join(SPAM).lower().split()
    for number in range(300):
        text = HAM[number % 10] if number % 7 else f"{words[number % 80]} {words[number % 61]}"
        scene.group.post(people[number % 40], f"{text} {number}")
    await scene.settle()
    assert groups.current(scene.core.db, scene.group.id).flag_shift >= 0.2
    return scene


async def test_the_flag_shift_goes_with_its_samples(loosened):
    await loosened.wait(62 * DAY)
    assert loosened.rows("SELECT flag_shift, sampled FROM groups") == [(0, 0)]


async def test_welcoming_adverts_starts_afresh(loosened):
    await loosened.choose("Adverts are welcome here")
    assert loosened.rows("SELECT flag_shift, (SELECT count(*) FROM samples) FROM groups") == [
        (0, 0)
    ]


async def test_the_flag_shift_counts_at_every_door(scene):
    def verdict(*options):
        return json.loads(cli("check", DOUBTFUL, "--json", *options).stdout)["verdict"]

    groups.update(scene.core.db, scene.group.id, flag_shift=0.75)
    assert (verdict(), verdict("--chat", scene.group.id)) == ("unsure", "ham")
    assert scene.group.has(await scene.say(scene.user(), DOUBTFUL))


async def test_welcoming_adverts_spares_them_and_not_scams(day_one):
    async def stands(text):
        return day_one.group.has(await day_one.say(await day_one.newcomer(), text))

    advert = "Room for rent, 400 USD a month, all bills included, available now. DM me for details"
    assert not await stands(advert)
    await day_one.choose("Adverts are welcome here")
    assert (await stands(advert), await stands(ADVERT)) == (True, False)
