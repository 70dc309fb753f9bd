"""The dashboard's main paths, in a real browser against the real process."""

import re

from playwright.sync_api import expect

from tests.examples import ADVERT, DOUBTFUL
from tests.scene import train, words

MARKUP = '<img src=x onerror="document.title=1"><a href="https://spam.example">tap</a>'


def test_an_admins_morning(telegram, start, port, page, db_path):
    train(db_path)
    admin, address = telegram.user("Admin"), f"http://127.0.0.1:{port}"
    group, private = telegram.group(f"Club {MARKUP}", admin), telegram.private(admin)
    other = telegram.group("Someone else's", telegram.user("Owner"))
    start(CHATSIEVE_DASHBOARD_URL=address, CHATSIEVE_PORT=port, CHATSIEVE_CHATS="any")
    telegram.wait_until(lambda: telegram.updates.polls, 30)
    spam = group.post(telegram.user(MARKUP), f"{ADVERT} {MARKUP}")
    flagged = [group.post(telegram.user("Member"), f"{DOUBTFUL} {n}") for n in range(2)]
    telegram.wait_until(lambda: not group.has(spam))
    private.post(admin, "/dashboard")
    (link,) = telegram.wait_until(
        lambda: re.findall(
            r"http\S+", " ".join(words(m) for m in private.from_bot if "works once" in words(m))
        )
    )

    page.goto(link)
    expect(page.get_by_role("button")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Spam stopped: 1")).to_be_visible()
    page.get_by_role("link", name="Review").click()
    page.get_by_label("All", exact=True).check()
    page.locator(".bulk").get_by_role("button", name="Spam", exact=True).click()
    telegram.wait_until(lambda: not any(map(group.has, flagged)))

    page.get_by_role("link", name="Deleted").click()
    hostile = page.locator("article", has_text="Earn 800")
    expect(hostile.locator(".message")).to_have_text(f"{ADVERT} {MARKUP}")
    expect(hostile.locator("b")).to_have_text(MARKUP)
    expect(hostile.get_by_text("Spam score")).to_be_hidden()
    hostile.get_by_text("Why?").click()
    expect(hostile.get_by_text("Spam score")).to_be_visible()
    hint = page.get_by_text("Text, name, @username or id")
    assert hint.evaluate("hint => hint.getBoundingClientRect().right <= innerWidth")
    assert page.locator("img, a[href*='spam.example']").count() == 0
    hostile.get_by_role("button", name="Not spam").click()
    telegram.wait_until(lambda: any(ADVERT in words(message) for message in group.from_bot))

    page.get_by_role("link", name="Labels").click()
    page.get_by_role("searchbox").fill("crypto")
    page.keyboard.press("Enter")
    expect(page.locator("article")).to_have_count(1)
    for name in ("Overview", "Review", "Labels", "Try", "Members", "History", "Settings"):
        page.get_by_role("link", name=name, exact=True).click()
        assert page.locator("html").evaluate("root => root.scrollWidth <= root.clientWidth")

    assert page.goto(f"{address}/{other.id}/review").status == 404
    assert "Someone else" not in page.content()


def test_the_demo_opens_on_sample_data(telegram, start, port, page, db_path):
    demo = start("demo", "--web", "--port", port, CHATSIEVE_TOKEN="")
    page.goto(telegram.wait_until(lambda: re.search(r"http\S+", demo.output), 60)[0])
    page.get_by_role("button", name="Open the dashboard").click()
    page.get_by_role("link", name="Allotment club").click()
    expect(page.get_by_text(re.compile(r"Spam stopped: [1-9]"))).to_be_visible()
    assert demo.stop() == 0
    assert not db_path.exists()
