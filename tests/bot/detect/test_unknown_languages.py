import pytest

GREETING = "Dzień dobry wszystkim, miłego dnia życzę"


@pytest.mark.parametrize("said", [GREETING, "Dzień dobry wszystkim", "Miłego dnia życzę"])
async def test_a_greeting_in_an_unknown_language_survives_a_label_on_it(day_one, said):
    scene = day_one
    for text in (f"{GREETING}, kochani moi drodzy", f"Witam, {GREETING}", GREETING):
        await scene.command("/spam", await scene.say(scene.user(), text))
    assert scene.group.has(await scene.say(scene.member, said))
    assert scene.group.status(scene.member) == "member"


async def test_with_an_address_its_copy_still_goes(day_one):
    scene, advert = day_one, f"{GREETING} https://spam.example"
    await scene.command("/spam", await scene.say(scene.user(), advert))
    assert not scene.group.has(await scene.say(scene.member, advert))
