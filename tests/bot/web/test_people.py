"""Who banned this member, when, and why: on their page, in History and in /why."""

import html
import re

import pytest

from chatsieve.web.dashboard import history_page
from tests.command_line import cli
from tests.examples import ADVERT, DOUBTFUL, UNSEEN_ADVERT
from tests.scene import DAY, labels_on, start_command, words
from tests.simulator import rights
from tests.stored import incident_ids


def plain(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def page_of(person, group):
    return f"/{group.id}/person?id={person['id']}"


async def sanctions(client, person, group):
    """The latest first."""
    page = await client.get(page_of(person, group))
    return list(map(plain, re.findall(r'(?s)<div class="line">(.*?)</div>', page.text)))


async def history(client, at, **query):
    page = await client.get(at + "history", params=query)
    return list(map(plain, re.findall(r'(?s)<li class="row line">(.*?)</li>', page.text)))


def says(text, *parts):
    return re.search(".*".join(map(re.escape, parts)), text, re.DOTALL)


async def test_a_ban_that_was_made_refused_or_never_tried_reads_so(scene, admin, at):
    made, refused, untried = (scene.user(name, username=name) for name in ("Ada", "Bob", "Cyd"))
    scene.group.promote(junior := scene.user("Junior"), ["can_delete_messages"])
    await scene.command("/spam", await scene.say(made, UNSEEN_ADVERT))
    await scene.command("/spam", await scene.say(untried, "Tulip bulbs by the sack"), by=junior)
    await scene.grant("can_delete_messages")
    await scene.command("/ban", await scene.say(refused, "hello"))

    last, middle, first = await history(admin, at)
    assert says(first, "Marked as spam By: Admin", f"Ada Banned @Ada · id {made['id']}")
    assert says(middle, "Junior", "Cyd Not banned", "lacked the right to ban")
    assert says(last, "Bob Ban refused", "Telegram refused: I lack the right to ban users.")
    (told,) = await sanctions(admin, made, scene.group)
    assert says(told, "Banned 15 Jan, 08:00 UTC By: Admin", "marked as spam", "Telegram confirmed")

    await scene.grant(*rights.DEFAULT_RIGHTS)
    again, before = await sanctions(admin, refused, scene.group)
    assert says(again, "Banned", "08:04", "By: Admin") and says(before, "Ban refused", "By: Admin")
    assert "Bob Banned" in (await history(admin, at))[0]


async def test_the_bots_own_bans_and_those_made_by_hand_are_listed(scene, admin, at):
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    await scene.say(copier := scene.user("Copier"), UNSEEN_ADVERT)
    scene.group.promote(other := scene.user("Other"))
    scene.group.ban(rude := scene.user("Rude", username="rude_one"), other)
    scene.group.promote(captcha := scene.user("Captcha", is_bot=True))
    scene.group.restrict(scene.member, captcha)
    await scene.wait(60)
    assert says(
        *await sanctions(admin, scene.member, scene.group), "Muted", "By: Captcha", "another bot"
    )
    by_hand, by_bot, _ = await history(admin, at)
    assert says(by_hand, "Banned By: Other", "Rude @rude_one", "Done in Telegram")
    assert says(by_bot, "Banned By: The bot", "Copier", "repeats spam that an admin confirmed")
    assert UNSEEN_ADVERT in plain((await admin.get(page_of(copier, scene.group))).text)
    assert says(plain((await admin.get(at + "members?q=rude")).text), "Rude", "Banned")

    await admin.submit(page_of(rude, scene.group), change="unban")
    await scene.settle()
    assert scene.group.status(rude) == "left"
    lifted, _ = await sanctions(admin, rude, scene.group)
    assert says(lifted, "lifted", "By: Admin", "Telegram confirmed")


async def test_the_pages_buttons_are_the_commands(scene, admin, sign_in, at):
    message = await scene.say(scene.member, "hello")
    address = page_of(scene.member, scene.group)
    assert "Admin decided that on" in (await admin.submit(address, change="trust")).text
    await admin.submit(address, change="ban")
    assert says((await sanctions(admin, scene.member, scene.group))[0], "pending", "yet to answer")
    await scene.settle()
    assert (scene.group.status(scene.member), scene.group.has(message)) == ("kicked", False)
    await scene.command("/undo")
    assert scene.group.status(scene.member) == "left"
    assert says(
        (await sanctions(admin, scene.member, scene.group))[0], "lifted", "By: Admin", "undone"
    )

    await admin.submit(address, change="ban")
    await admin.submit(address, undo="")
    await scene.settle()
    assert says((await sanctions(admin, scene.member, scene.group))[1], "Not banned", "taken back")

    scene.group.promote(junior := scene.user("Junior"), ["can_delete_messages"])
    await scene.settle()
    assert "right to ban" in (await (await sign_in(junior)).submit(address, change="ban")).text
    assert "no such choice" in (await admin.submit(address, change="spam")).text
    assert (await admin.get(at + "person?id=0")).status_code == 404


async def test_people_and_history_are_searched_and_entries_open(scene, admin, at, monkeypatch):
    raiders = [scene.user(f"Raider {n}", username=f"raider_{n}") for n in range(6)]
    for number, raider in enumerate(raiders):
        await scene.say(raider, f"{DOUBTFUL} {number}")
    await admin.submit(at + "review", ruling="ban", incident=incident_ids(scene))
    scene.group.admit(silent := scene.user("Zoë Müller", username="Zoe_M"))
    await scene.command(f"/ban {silent['id']}")
    await scene.command("/block tulips")

    for typed in ("zoe MULLER", "@zoe_m", "https://t.me/Zoe_M", "zoe_m.t.me", silent["id"]):
        (found,) = await history(admin, at, q=typed)
        assert "Zoë Müller Banned @Zoe_M" in found
        members = await admin.get(at + "members", params={"q": typed})
        assert re.findall(r"person\?id=(\d+)", members.text) == [str(silent["id"])]
    assert says(*await history(admin, at, q="tulips"), "Blocked")
    assert says(*await history(admin, at, q="@raider_5"), "Raider 5", "and 3 more", "Banned: 6")
    entry = re.search(r"entry\?id=\d+", (await admin.get(at + "history?q=raider")).text)[0]
    opened = plain((await admin.get(at + entry)).text)
    assert all(says(opened, each["username"], DOUBTFUL, "confirmed") for each in raiders)

    scene.group.ban(scene.member, scene.admin)
    await scene.settle()
    everything, paged, address = await history(admin, at), [], "?"
    monkeypatch.setattr(history_page, "PAGE", 1)
    while address:
        page = (await admin.get(at + "history" + html.unescape(address))).text
        paged += map(plain, re.findall(r'(?s)<li class="row line">(.*?)</li>', page))
        address = next(iter(re.findall(r'class="more" href="(.*?)"', page)), "")
    assert len(everything) == 4 and paged == everything


async def test_an_admin_of_one_linked_group_learns_nothing_of_another(linked, admin, sign_in):
    spammer, home, second = linked.user("Spammer"), linked.group, linked.second
    await linked.command("/spam", await linked.say(spammer, UNSEEN_ADVERT))
    assert len(await sanctions(admin, spammer, second)) == 3
    assert UNSEEN_ADVERT in plain((await admin.get(page_of(spammer, second))).text)

    other = await sign_in(linked.other_admin)
    (own,) = await sanctions(other, spammer, second)
    assert says(own, "Banned", "By: Admin", "decided in a linked group")
    page = await other.get(page_of(spammer, second))
    assert UNSEEN_ADVERT not in plain(page.text) and str(home.id) not in page.text
    ((entry,),) = linked.rows("SELECT id FROM history WHERE kind = 'ruling'")
    for address in (page_of(spammer, home), f"/{second.id}/entry?id={entry}"):
        assert (await other.get(address)).status_code == 404
    told = words(await linked.open_bot(linked.other_admin, f"/why {spammer['id']}"))
    assert "Banned" in told and "In Group" not in told and UNSEEN_ADVERT[:20] not in told
    await linked.say(linked.user(username="only_here"), "hello")
    assert "not seen" in words(await linked.open_bot(linked.other_admin, "/why @only_here"))


async def test_a_ban_that_is_carried_to_the_linked_groups_is_its_carriers(linked, admin):
    linked.group.promote(colleague := linked.user("Colleague"))
    await linked.command("/ban", await linked.say(linked.member, "hello"), by=colleague)
    address = page_of(linked.member, linked.group)
    assert 'name="carry"' in (await admin.get(address)).text
    await admin.submit(address, carry="")
    await linked.settle()
    assert [each.status(linked.member) for each in linked.all] == ["kicked"] * 3
    told = await sanctions(admin, linked.member, linked.group)
    assert re.findall(r"By: (\w+)", " ".join(told)) == ["Admin", "Admin", "Colleague"]


async def test_why_on_a_person_is_told_in_private_and_its_buttons_act(scene):
    await scene.say(person := scene.user("Dana", username="dana_d"), ADVERT)
    await scene.command("/why t.me/dana_d")
    told = scene.private.from_bot[-1]
    assert says(words(told), "Dana @dana_d", "1 message counts against", ADVERT[:20])
    assert (labels_on(told), scene.group.from_bot) == (["Trust", "Ban"], [])
    await scene.press(told, "Ban")
    assert scene.group.status(person) == "kicked"

    scene.group.promote(shy := scene.user("Shy"))
    await scene.command("/why @dana_d", by=shy)
    assert "Dana" not in scene.said
    link = start_command(scene.group.from_bot[-1])
    assert "Only that group's admins" in words(await scene.open_bot(scene.member, link))
    told = await scene.open_bot(shy, link)
    assert says(words(told), "Banned, by Admin, 15 Jan", "Telegram confirmed it.")
    await scene.press(told, "Unban", shy)
    assert scene.group.status(person) == "left"


async def test_an_admin_who_may_not_ban_is_told_that_nobody_was(scene, sign_in, at):
    scene.group.promote(junior := scene.user("Junior"), ["can_delete_messages"])
    await scene.settle()
    client = await sign_in(junior)
    for text in (DOUBTFUL, ADVERT):
        await scene.say(scene.user(), text)
    card = scene.telegram.private(junior).from_bot[-1]
    assert "did not ban" in await scene.press(card, "Spam", junior)
    page = await client.submit(at + "review", ruling=f"spam:{incident_ids(scene)[0]}")
    assert "did not ban" in page.text


async def test_a_ban_outlasts_its_message_an_upgrade_and_its_admin(scene, operator):
    basic = scene.telegram.group("Small", scene.admin, kind="group")
    spammer = scene.user("Xanthippe")
    await scene.command("/spam", await scene.say(spammer, UNSEEN_ADVERT, chat=basic))
    group = basic.upgrade()
    await scene.settle()
    cli("forget", "--user", scene.admin["id"])
    assert says(*await sanctions(operator, spammer, group), "Removed from the group", "By: …")
    assert says(*await history(operator, f"/{group.id}/"), "Removed", "Xanthippe")

    scene.group.ban(scene.member, scene.admin)
    await scene.wait(61 * DAY)
    assert scene.rows("SELECT count(*) FROM incidents") == [(0,)]
    assert scene.rows("SELECT name FROM sanctions") == [("Xanthippe",), ("Member",)]
    cli("forget", "--user", spammer["id"])
    assert "Xanthippe" not in "".join(scene.core.db.conn.iterdump())
    await scene.wait(305 * DAY)
    assert scene.rows("SELECT * FROM sanctions") == []


@pytest.mark.parametrize("form", ["id {id}", "ID:{id}", "https://t.me/@sly_one"])
async def test_why_leads_with_the_spam_and_its_group(linked, form):
    sly = linked.user(username="sly_one")
    await linked.say(sly, "good morning", chat=linked.third)
    await linked.command("/spam", await linked.say(sly, "Cheap tulips here", chat=linked.third))
    told = words(await linked.open_bot(linked.admin, f"/why {form.format(**sly)}"))
    first_group = told.split("\n\n")[1]
    assert first_group.startswith("In C:")
    assert "1 message of theirs was singled out: Cheap tulips here" in first_group


async def test_an_admin_who_never_wrote_is_found_by_username(scene, admin, at):
    scene.group.promote(scene.user("Quiet", username="quiet_one"))
    await scene.settle()
    assert "Quiet" in (await admin.get(at + "members?q=@quiet_one")).text
    assert "An admin, whose" in words(await scene.open_bot(scene.admin, "/why @quiet_one"))
