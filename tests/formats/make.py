"""Write a database after some use, and the simulated Telegram around it, for the upgrade tests.

Run it in a checkout of a release that changed the format: python -m tests.formats.make N
An older format was written by this file as it was in that release.
"""

import asyncio
import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import httpx

from chatsieve.runtime.wiring import Sources
from chatsieve.settings import Settings
from chatsieve.web import app
from chatsieve.web.site import Site
from tests.bot.web.conftest import ADDRESS, Browser
from tests.command_line import cli
from tests.examples import ADVERT, DOUBTFUL, HAM, QUESTION, SPAM, UNSEEN_ADVERT
from tests.formats import world
from tests.scene import DAY, Scene, photo, train, words
from tests.simulator.services import Cas, Llm, Lols

PAUSE = 400  # Longer than the waits that a scene skips, and shorter than a lookup stays of use
REPORTED = "My cousin repairs bicycles and could use some customers"
LISTING = "Rare tulip bulbs straight from the farm, five for the price of three"
COMMONPLACE = "Good morning everyone, is the meeting still on?"
UPLOADED = "Discount watches of every brand, order at @watch_example_shop"
MISLABELLED = "The spare keys are with the caretaker until Friday"
RIGHTS = ("can_delete_messages", "can_restrict_members", "can_invite_users")


async def enter(scene, title):
    """A new group of the admin's becomes the one that the scene plays in."""
    scene.group = scene.telegram.group(title, scene.admin, bot_rights=RIGHTS)
    await scene.wait(600)
    return scene.group


async def menu(scene, *labels):
    await scene.say(scene.admin, "/settings", chat=scene.private)
    for label in labels:
        await scene.press(scene.private.from_bot[-1], label)


async def posts(scene, sender, text=None, **fields):
    """With a pause, so that each incident has a card of its own and they make no raid."""
    await scene.wait(700)
    return await scene.say(sender, text, **fields)


async def links(scene):
    """Group and Twin are linked, Parted was, and Partner only shares lessons with Group."""
    home, twin = scene.group, await enter(scene, "Twin")
    await enter(scene, "Parted")
    await menu(scene, "Group", "Link all my groups", "Linked groups", "Take out Parted")
    await enter(scene, "Partner")
    scene.group = home
    await menu(scene, "Partner", "Share lessons", "Group")
    await menu(scene, "Group", "Spammers", "Only delete", "Linked groups", "Copy these settings")
    await scene.command("/undo")
    await scene.command("/undo")
    twin.join(roamer := await scene.newcomer("Roamer"))
    for chat in (home, twin):
        await scene.say(roamer, "Which runner does the nightly build use for the docs?", chat=chat)


async def signed_in(scene):
    scene.core.dashboard = ADDRESS
    site = Site(scene.core, scene.runtime.router.admins, scene.runtime.jobs, api=scene.runtime.api)
    transport = httpx.ASGITransport(app.build(Settings(), site, []))
    browser = Browser(transport=transport, base_url=ADDRESS, follow_redirects=True)
    await browser.post(words(await scene.open_bot(scene.admin, "/dashboard")).split()[-1])
    return browser


async def lessons(scene):
    """An upload, and one of its labels corrected on the page."""
    browser = await signed_in(scene)
    at = f"/{scene.group.id}/"
    await browser.upload(at, "lessons.csv", f'label,text\nspam,"{UPLOADED}"\nspam,{MISLABELLED}\n')
    ((number,),) = scene.rows("SELECT id FROM labels WHERE text = ?", MISLABELLED)
    await browser.submit(at + "labels", change=f"ham:{number}")


async def members(scene):
    """Trust that was earned, given and denied, and rules."""
    for text in HAM[:6]:
        await scene.say(scene.member, f"{text} I wonder")
        await scene.wait(DAY + 400)
    await scene.command("/trust", await scene.say(scene.user("Friend", username="friend"), "hi"))
    await scene.command("/untrust", await scene.say(scene.user("Doubted"), "hello"))
    scene.group.join(scene.user("Invited"), by=scene.admin)
    for rule in ("casino.example", "lottery", "jackpot*"):
        await scene.command(f"/block {rule}")
    await scene.command("/allow docs.example")


def import_tg_spam(scene, path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE samples (id, type, message)")
        db.execute("CREATE TABLE dictionary AS SELECT 'stop_phrase' AS type, 'raffle' AS data")
        db.execute("CREATE TABLE approved_users AS SELECT '77' AS uid, 'Veteran' AS name")
    cli("import", path, "--chat", scene.group.id, "--db", scene.core.db.path, "--no-starter")


async def deletions(scene):
    await posts(scene, scene.user("Painter"), photo=photo(), caption=ADVERT)
    await posts(scene, scene.user("Gambler"), "The lottery is on")
    await posts(scene, scene.user("Lottery Lou"), HAM[1])
    await posts(scene, scene.user(SPAM[1]), HAM[2])
    await posts(scene, scene.user("Flagged"), DOUBTFUL)
    await posts(scene, appellant := scene.user("Appellant"), SPAM[5])
    await scene.press(await scene.open_bot(appellant), "look again", appellant)
    await posts(scene, silent := scene.user("Silent"), SPAM[6])
    await scene.open_bot(silent)
    await posts(scene, muted := scene.user("Muted"), SPAM[0])
    await scene.say(muted, SPAM[4])
    regular = await scene.regular()
    for text in (SPAM[2], SPAM[7]):
        await posts(scene, regular, text)


async def holds(scene):
    await posts(scene, passer := await scene.newcomer("Passer"), f"{DOUBTFUL} please")
    await scene.open_bot(passer)
    await scene.answer(passer)
    await posts(scene, held := await scene.newcomer("Held"), f"{DOUBTFUL} maybe")
    await scene.say(held, f"{DOUBTFUL} maybe")
    await scene.open_bot(held)
    await posts(scene, await scene.newcomer("Inviter"), "t.me/+AbCdEfGhIjKlMnOp")
    await posts(scene, await scene.newcomer("Profiled", bio=ADVERT), "so true")
    await posts(scene, scene.telegram.channel("Diary"), HAM[3])
    liked = await posts(scene, scene.user("Chatty"), QUESTION)
    scene.group.react(liked, await scene.newcomer("Reactor", bio=ADVERT))
    await scene.wait(700)
    repeater, flooder = scene.user("Repeater"), scene.user("Flooder")
    for _ in range(3):
        await scene.say(repeater, LISTING)
    await scene.wait(700)
    for number in range(12):
        scene.group.post(flooder, f"the build {number}")
    await scene.settle()


async def lookups(scene, cas, lols):
    for name, service in (("On CAS", cas), ("On lols", lols)):
        service.listed.add((listed := await scene.newcomer(name))["id"])
        await posts(scene, listed, HAM[8])
    await posts(scene, await scene.newcomer("Florist"), "The docs say my orchids are the best")


async def rulings(scene):
    await scene.command("/report", await posts(scene, scene.user(), REPORTED), by=scene.member)
    await scene.command("/why", await posts(scene, scene.user("Asked"), HAM[4]))
    await scene.say(scene.admin, "Pasted words that no group has seen", chat=scene.private)
    await scene.command("/ham", await posts(scene, scene.member, f"Beware of this one: {ADVERT}"))
    await scene.command("/spam", await posts(scene, scene.user("Greeter"), COMMONPLACE))
    await posts(scene, scene.user("Echo"), COMMONPLACE)
    await scene.command("/ban", await posts(scene, pardoned := scene.user("Pardoned"), HAM[5]))
    await scene.command(f"/unban {pardoned['id']}")
    await posts(scene, booster := scene.user("Booster"), HAM[6])
    await scene.command("/spam", await scene.say(booster, UNSEEN_ADVERT))
    await posts(scene, scene.user("Copier"), UNSEEN_ADVERT)


async def other_groups(scene):
    """Strict checks everyone, Spammed has a digest, and Raided is in its second raid."""
    await enter(scene, "Strict")
    await menu(scene, "Strict", "Always check", "Careful", "Check and approve")
    await scene.say(await scene.newcomer("Checked"), HAM[7])
    scene.group.ask_to_join(scene.user("Applicant"))
    await scene.settle()
    await enter(scene, "Spammed")
    for number in range(8):
        await scene.say(scene.user(f"Bulk {number}"), f"{ADVERT} {number}")
    await enter(scene, "Raided")
    for name in ("Early", "Guest"):
        await scene.wait(3600)
        guests = [await scene.newcomer(f"{name} {number}") for number in range(11)]
        if name == "Early":
            await scene.press(scene.private.from_bot[-1], "Stop")
    await scene.say(guests[0], HAM[8])


async def screens(scene):
    """What the admin has open."""
    await scene.say(scene.admin, "/review", chat=scene.private)
    await scene.press(scene.private.from_bot[-1], "Group")
    await menu(scene, "Partner")
    scene.group.promote(reader := scene.user("Reader"))
    await scene.open_bot(reader)
    await scene.press(await scene.open_bot(reader, "/cards"), "Only those", reader)


async def unfinished_work(scene):
    """Telegram asks the bot to wait, so tasks are left in the file. Their admin is Keeper."""
    telegram = scene.telegram

    def stall(method, chat):
        telegram.fail(method, 429, "Wait", retry_after=PAUSE, chat_id=chat)

    scene.admin = scene.user("Keeper")
    scene.private = telegram.private(scene.admin)
    await scene.open_bot(scene.admin)
    busy, stuck = (telegram.group(title, scene.admin) for title in ("Busy", "Stuck"))
    quiet = telegram.group("Quiet", scene.user("Owner"))
    scene.group = busy
    await scene.say(scene.user("Wronged"), SPAM[3])
    card = scene.cards[-1]
    for chat in (busy, quiet, scene.private):
        stall("sendMessage", chat.id)
    await scene.say(scene.user("Unannounced"), ADVERT)
    await scene.say(scene.user(), ADVERT, chat=quiet)
    await scene.press(card, "Not spam")
    await scene.say(await scene.newcomer("Uncalled"), "t.me/+ZyXwVuTsRqPoNmLk")
    await scene.command("/why", await scene.say(scene.user("Wondered"), HAM[7]))
    await scene.command("/spam", await scene.say(scene.user("Ancient"), "Old", date=1))
    scene.group = stuck
    await scene.command("/ban", await scene.say(forgiven := scene.user("Forgiven"), HAM[0]))
    for method in ("banChatMember", "deleteMessages", "deleteMessage"):
        stall(method, stuck.id)
    await scene.command("/ban", await scene.say(scene.user("Owed"), HAM[9]))
    await scene.command(f"/unban {forgiven['id']}")
    scene.group = busy
    stall("getChat", (refused := await scene.newcomer("Refused"))["id"])
    await scene.say(refused, "nice")
    await scene.say(await scene.newcomer("Unasked", bio=ADVERT), "well said")


async def unread_updates(scene):
    """The bot stops with a lookup's answer, a message and a join in its inbox."""
    scene.group = scene.telegram.group("Slow", scene.admin)
    user = await scene.newcomer("Rechecked", bio=ADVERT)
    scene.telegram.slow_chats[user["id"]] = 0.5
    asking = asyncio.create_task(scene.say(user, "quite right"))
    await asyncio.sleep(0.25)
    scene.runtime.inbox._handle_some = lambda: 0
    await asking
    await scene.say(scene.user("Unread"), ADVERT)
    await scene.newcomer("Unnoticed")


async def make(folder, target, cas, lols, llm):
    sources = Sources(Settings(cas_url=cas.url, lols_url=lols.url, llm_url=llm.url))
    sources.offered.pop("pictures", None)
    async with Scene(train(folder / "made.db"), sources=sources) as scene:
        import_tg_spam(scene, folder / "tg-spam.db")
        for part in (members, links, deletions, holds):
            await part(scene)
        await lookups(scene, cas, lols)
        for part in (lessons, rulings, other_groups, screens):
            await part(scene)
        await unfinished_work(scene)
        await unread_updates(scene)
        scene.rows("PRAGMA page_size = 512")
        scene.core.db.copy_to(target.with_suffix(".sqlite"))
        target.with_suffix(".json").write_text(json.dumps(world.saved(scene.telegram)) + "\n")


if __name__ == "__main__":
    florist = Llm(lambda text: ("orchids" in text, "It is about what the sender sells."))
    with tempfile.TemporaryDirectory() as scratch, Cas() as cas, Lols() as lols, florist:
        target = Path(__file__).with_name(f"format-{sys.argv[1]}")
        asyncio.run(make(Path(scratch), target, cas, lols, florist))
