"""The dashboard across groups: what comes from which, linking, and one Undo."""

import re

from tests.examples import DOUBTFUL, UNSEEN_ADVERT
from tests.stored import incident_ids


def field(page, name):
    return re.search(rf'name="{name}" value="(.*?)"', page.text)[1]


async def test_one_undo_reverses_a_decision_in_several_groups(scene, admin):
    other = scene.telegram.group("Other", scene.admin)
    for n in range(6):
        await scene.say(scene.user(f"N{n}"), f"{DOUBTFUL} {n}", chat=(scene.group, other)[n % 2])
    shown = await admin.get("/all/review")
    seen = dict(re.findall(r'name="(seen\d+)" value="(.*?)"', shown.text))
    page = await admin.submit("/all/review", ruling="ham", incident=incident_ids(scene), **seen)
    assert "6 of 6 decided" in page.text and "Not spam on 6 messages" in page.text
    assert len(scene.labels()) == 6
    await admin.submit("/all/review", undo=field(page, "undo"))
    assert scene.labels() == []
    assert 'name="undo"' not in (await admin.get("/all/review")).text


async def test_pages_say_what_comes_from_which_linked_group(linked, admin):
    at = f"/{linked.second.id}/"
    await linked.say(await linked.regular(), "hello", chat=linked.second)
    await linked.command("/spam", await linked.say(linked.member, UNSEEN_ADVERT))
    await linked.command("/block tulips")
    members = await admin.get(at + "members?q=Regular")
    assert "trusted in a linked group (<bdi>Group</bdi>)" in members.text
    labels = await admin.get(at + "labels")
    assert re.search(r"Group</bdi></a>\s*<div class=\"dim\">1 spam and 0 good", labels.text)
    assert "From the linked group Group" in (await admin.get(at + "settings")).text
    ((rule,),) = linked.rows("SELECT id FROM rules")
    page = await admin.submit(at + "settings", change=f"unrule:{rule}")
    assert "belongs to a linked group" in page.text and "tulips" in page.text


async def test_the_preview_names_only_the_visitors_groups(linked, admin, at):
    chosen = {"with": [linked.second.id, linked.outside.id], "depth": "lessons", "at": "links"}
    page = await admin.get(at + "settings", params=chosen)
    assert "This will link Group, B." in page.text and "Outside" not in page.text
    await admin.submit(at + "settings", change="link:lessons", chats=field(page, "chats"))
    rows = linked.rows("SELECT title, family FROM groups WHERE link ORDER BY title")
    assert rows == [("B", None), ("Group", None)]
