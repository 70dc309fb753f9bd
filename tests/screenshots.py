"""Draws the pictures in docs/, given Chromium and an emoji font: python -m tests.screenshots"""

import asyncio
import re
import shutil
import subprocess
import sys
from html import escape
from pathlib import Path

from playwright.sync_api import sync_playwright

from chatsieve.cli.demo import ADVERT, HELD
from chatsieve.settings import ANY_CHAT
from tests.scene import Scene, words

DOCS = Path(__file__).parents[1] / "docs"
FLAGGED = "Looking for two people for easy weekend work, paid daily. DM me for details"
STYLE = """
body { margin: 0; font: 14px/1.35 sans-serif; }
main { display: flex; gap: 12px; padding: 12px; width: 876px; background: #dbe7d3; }
section { flex: 1; } h2 { margin: 0 0 8px; font-size: 14px; text-align: center; }
p { margin: 8px 0 3px; padding: 8px 10px; border-radius: 10px; background: #fff;
    white-space: pre-wrap; }
aside { padding: 8px 10px; border-radius: 10px; background: #333; color: #fff; }
s { color: #777; } div { display: flex; gap: 3px; margin-bottom: 3px; }
b { flex: 1; padding: 6px 0; border-radius: 6px; background: #5c7f62; color: #fff;
    font-size: 13px; text-align: center; }
"""


def bubble(message):
    rows = message.get("reply_markup", {}).get("inline_keyboard", [])
    drawn = ("".join(f"<b>{escape(button['text'])}</b>" for button in row) for row in rows)
    return f"<p>{escape(words(message))}</p>" + "".join(f"<div>{row}</div>" for row in drawn)


async def start(scene):
    greeting = await scene.open_bot(owner := scene.user("Owner"))
    group = scene.telegram.group("Allotment club", owner)
    await scene.wait(10)
    return {
        "After /start": bubble(greeting),
        "Once it is added": bubble(scene.telegram.private(owner).from_bot[-1]),
        "/settings": bubble(await scene.settings(group, owner)),
    }


async def cards(scene):
    await scene.say(scene.user("Max"), ADVERT)
    await scene.say(scene.user("Robin"), FLAGGED)
    deleted, flagged = scene.cards
    views = {"Deleted: no sound": bubble(deleted), "Flagged: you decide": bubble(flagged)}
    await scene.press(flagged, "Why?")
    return views | {"After Why?": bubble(scene.cards[-1])}


async def hold(scene):
    await scene.say(newcomer := await scene.newcomer("Robin"), HELD)
    await scene.wait(10)
    notice, card = bubble(scene.callouts[-1]), bubble(scene.cards[-1])
    pop_up = await scene.tap(newcomer)
    (repost,) = scene.reposts(HELD)
    return {
        "In the group": f"<p><s>{escape(HELD)}</s></p>{notice}",
        "One tap later": f"<aside>{escape(pop_up)}</aside>{bubble(repost)}",
        "The admin's card": card,
    }


async def drawn(play):
    async with Scene(":memory:", starter=True, chats=ANY_CHAT) as scene:
        scene.group = scene.telegram.group("Allotment club", scene.admin)
        await scene.settle()
        views = await play(scene)
    sections = (f"<section><h2>{title}</h2>{body}</section>" for title, body in views.items())
    return f"<style>{STYLE}</style><main>{''.join(sections)}</main>"


def main():
    chats = {play.__name__: asyncio.run(drawn(play)) for play in (start, cards, hold)}
    command = [sys.executable, "-m", "chatsieve", "demo", "--web", "--port", "8099"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo,
        sync_playwright() as driver,
    ):
        try:
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 900, "height": 610})
            for name, html in chats.items():
                page.set_content(html)
                page.locator("main").screenshot(path=DOCS / f"{name}.png")
            page.goto(
                next(found[0] for line in demo.stdout if (found := re.search(r"http\S+", line)))
            )
            page.get_by_role("button").click()
            page.get_by_role("link", name="Allotment club").click()
            page.get_by_role("link", name="Review").click()
            page.get_by_role("link", name="All", exact=True).click()
            page.wait_for_load_state()
            page.screenshot(path=DOCS / "dashboard.png")
        finally:
            demo.terminate()


if __name__ == "__main__":
    main()
