"""Every figure is of what Telegram has confirmed, wherever it is shown."""

import re

from tests.examples import ADVERT, DOUBTFUL, QUESTION
from tests.scene import DAY, words
from tests.stored import incident_ids


async def figures(scene, browser):
    client = browser(headers={"Authorization": "Bearer sesame"})
    (found,) = (await client.get(f"/api/v1/stats?group={scene.group.id}")).json()["groups"]
    return {name: count for name, count in found.items() if count and name != "group"}


async def test_what_could_not_be_removed_is_neither_held_nor_deleted(scene, admin, at, browser):
    scene.rows("UPDATE recipients SET wants = 'digest', wanted_at = ?", scene.clock())
    await scene.grant("can_restrict_members")
    await scene.say(await scene.newcomer(), DOUBTFUL)
    await scene.say(scene.member, ADVERT)
    await admin.submit(at + "review", ruling=f"ham:{incident_ids(scene)[-1]}")
    await scene.settle()
    found = await figures(scene, browser)
    assert found == {"messages": 2, "flagged": 2, "wrongly_flagged": 1, "open": 1, "not_removed": 1}
    page = (await admin.get(at + "overview")).text
    assert all(
        each in page for each in ("Held: 0", "0 wrongly deleted", "1 message should be gone")
    )
    assert "<article" not in (await admin.get(at + "review?view=held")).text
    assert "Held: 0" in (told := await scene.stats()) and "1 message should be gone" in told
    assert [scene.core.events[each] for each in ("hold", "delete", "flag")] == [0, 0, 2]
    await scene.wait(DAY)
    assert "0 deleted, 0 held, 1 waiting" in words(scene.private.from_bot[-1])

    await scene.grant("can_restrict_members", "can_delete_messages")
    assert ((await figures(scene, browser))["held"], scene.core.events["hold"]) == (1, 1)


async def test_a_message_that_its_author_deleted_first_was_not_stopped(scene, browser):
    del scene.group.standing[scene.group.post(scene.member, ADVERT)["message_id"]]
    await scene.settle()
    assert await figures(scene, browser) == {"messages": 1, "spam": 1}


async def test_join_notices_are_no_messages_and_no_cards(scene, admin, at, browser):
    await scene.command("/ban", await scene.say(await scene.newcomer(), QUESTION))
    assert scene.rows("SELECT gone FROM incidents WHERE effect = 'notice'") == [(1,)]
    assert await figures(scene, browser) == {"messages": 1, "spam": 1}
    for view in ("deleted", "all"):
        assert (await admin.get(f"{at}review?view={view}")).text.count("<article") == 1


async def test_review_offers_every_raid(scene, admin, at):
    for _ in range(2):
        for user in (crowd := [scene.user() for _ in range(10)]):
            scene.group.join(user)
        await scene.settle()
        await scene.say(crowd[0], DOUBTFUL)
        await scene.wait(DAY)
    page = (await admin.get(at + "review")).text
    assert "Raids: 2" in page and "Ban them all" not in page
    _, older = re.findall(r'value="(ban:\d+)"', (await admin.get(at + "review?view=raids")).text)
    page = (await admin.submit(at + "review?view=raids", raid=older)).text
    assert (page.count('value="ban:'), "yet to confirm" in page, "Banned: 1" in page) == (
        1,
        True,
        False,
    )
    await scene.settle()
    assert "Banned: 1" in (await admin.get(at + "review?view=raids")).text
