"""Draws the pictures in docs/, given Chromium and an emoji font: python -m tests.screenshots"""

import asyncio
import re
import shutil
import subprocess
import sys
from html import escape
from pathlib import Path

from playwright.sync_api import sync_playwright

from chatsieve.cli.demo import HELD
from tests.scene import Scene, labels_on, words

DOCS = Path(__file__).parents[1] / "docs"
STYLE = """
body { margin: 0; font: 14px/1.35 sans-serif; }
main { display: flex; gap: 12px; padding: 12px; width: 876px; background: #dbe7d3; }
section { flex: 1; } h2 { margin: 0 0 8px; font-size: 14px; text-align: center; }
p { margin: 8px 0 3px; padding: 8px 10px; border-radius: 10px; background: #fff;
    white-space: pre-wrap; }
aside { padding: 8px 10px; border-radius: 10px; background: #333; color: #fff; }
s { color: #777; } div { display: flex; flex-wrap: wrap; gap: 3px; }
b { flex: 1 0 22%; padding: 6px 0; border-radius: 6px; background: #5c7f62; color: #fff;
    text-align: center; }
"""


def bubble(message):
    buttons = "".join(f"<b>{escape(label)}</b>" for label in labels_on(message))
    return f"<p>{escape(words(message))}</p><div>{buttons}</div>"


async def hold():
    async with Scene(":memory:", starter=True) as scene:
        await scene.say(newcomer := await scene.newcomer("Newcomer"), HELD)
        await scene.wait(10)
        notice, card = bubble(scene.callouts[-1]), bubble(scene.cards[-1])
        pop_up = await scene.tap(newcomer)
        views = {
            "In the group": f"<p><s>{escape(HELD)}</s></p>{notice}",
            "One tap later": f"<aside>{escape(pop_up)}</aside>{bubble(scene.group.from_bot[-1])}",
            "The admin's card": card,
        }
    sections = (f"<section><h2>{title}</h2>{body}</section>" for title, body in views.items())
    return f"<style>{STYLE}</style><main>{''.join(sections)}</main>"


def main():
    held = asyncio.run(hold())
    command = [sys.executable, "-m", "chatsieve", "demo", "--web", "--port", "8099"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo,
        sync_playwright() as driver,
    ):
        try:
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 900, "height": 560})
            page.set_content(held)
            page.locator("main").screenshot(path=DOCS / "hold.png")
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
