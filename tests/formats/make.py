"""Write a database after some use, and the simulated Telegram around it, for the upgrade tests.

Run it in a checkout of a release that changed the format: python -m tests.formats.make N
"""

import asyncio
import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.command_line import cli
from tests.examples import ADVERT, DOUBTFUL, HAM, QUESTION, UNSEEN_ADVERT
from tests.scene import DAY, Scene, photo, train

CLEARED = f"Beware of this one: {ADVERT}"
OTHER_ADVERT = "Free crypto bonus! Claim your guaranteed profit now, earn easy money every day"
REPORTED = "My cousin repairs bicycles and could use some customers"
PAUSE = 5_000


def write_tg_spam(path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE samples (id, type, message)")
        db.execute("CREATE TABLE dictionary AS SELECT 'stop_phrase' AS type, 'lottery' AS data")
        db.execute("CREATE TABLE approved_users AS SELECT '77' AS uid, 'Veteran' AS name")
    return path


async def settled_history(scene, folder):
    scene.telegram.group("Other", scene.admin)
    for text in HAM[:6]:
        await scene.say(scene.member, f"{text} I wonder")
        await scene.wait(DAY + 400)
    old = write_tg_spam(folder / "tg-spam.db")
    cli("import", old, "--chat", scene.group.id, "--db", scene.core.db.path, "--no-starter")
    await scene.say(scene.admin, "/settings", chat=scene.private)
    for label in ("Group", "Share lessons", "Other"):
        await scene.press(scene.private.from_bot[-1], label)
    await scene.choose("Careful")
    for rule in ("casino.example", "50", "Rare tulips"):
        await scene.command(f"/block {rule}")
    await scene.say(scene.user(ADVERT), "The tests are flaky")
    await scene.say(scene.user("Painter"), photo=photo(), caption=f"{OTHER_ADVERT} t.me/+abc")
    await scene.command("/report", await scene.say(scene.user(), REPORTED), by=scene.member)
    await scene.say(scene.user("Chatty"), QUESTION)
    await scene.command("/ham", await scene.say(scene.member, CLEARED))
    await scene.command("/spam", await scene.say(scene.user("Booster"), UNSEEN_ADVERT))
    await scene.command("/ban", await scene.say(scene.member, DOUBTFUL))


async def unfinished_work(scene):
    """Telegram asks the bot to wait, so a task of each kind is left in the file."""
    telegram = scene.telegram

    def stall(method, chat):
        telegram.fail(method, 429, "Wait", retry_after=PAUSE, chat_id=chat.id)

    busy, slow = telegram.group("Busy", scene.admin), telegram.group("Slow", scene.admin)
    quiet = telegram.group("Quiet", scene.user("Owner"))
    await scene.say(scene.user("Wronged"), OTHER_ADVERT, chat=busy)
    card = scene.cards[-1]
    for chat in (busy, quiet, scene.private):
        stall("sendMessage", chat)
    await scene.say(scene.user("Unannounced"), ADVERT, chat=busy)
    await scene.say(scene.user(), ADVERT, chat=quiet)
    await scene.press(card, "Not spam")
    await scene.command("/why", await scene.say(scene.user("Asked"), HAM[7], chat=busy))
    await scene.command("/spam", await scene.say(scene.user("Stuck"), "Old", chat=busy, date=1))
    stall("banChatMember", busy)
    stall("deleteMessages", busy)
    await scene.command("/ban", await scene.say(scene.user("Owed"), HAM[8], chat=busy))
    await scene.wait(100)
    stall("getChatAdministrators", slow)
    await scene.say(scene.user("Unread"), ADVERT, chat=slow)


async def make(folder, target):
    async with Scene(train(folder / "made.db")) as scene:
        await settled_history(scene, folder)
        await unfinished_work(scene)
        scene.rows("PRAGMA page_size = 512")
        scene.core.db.copy_to(target.with_suffix(".sqlite"))
        chats = [
            [chat.info, list(chat.roster.values()), list(chat.standing.values())]
            for chat in scene.telegram.chats.values()
        ]
        world = {"now": scene.clock.now, "chats": chats}
        target.with_suffix(".json").write_text(json.dumps(world) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(make(Path(scratch), Path(__file__).with_name(f"format-{sys.argv[1]}")))
