"""Decisions, undo and figures on the dashboard, in a real browser."""

from playwright.sync_api import expect

from tests.examples import ADVERT, DOUBTFUL, query


def flags(telegram, club, db_path, count):
    posted = [club.post(telegram.user(f"Sender{n}"), f"{DOUBTFUL} {n}") for n in range(count)]
    telegram.wait_until(lambda: len(query(db_path, "SELECT * FROM incidents")) == count)
    return posted


def bulk_spam(page):
    page.get_by_label("All", exact=True).check()
    page.locator(".bulk").get_by_role("button", name="Spam", exact=True).click()


def test_enter_does_nothing_a_stale_tick_is_skipped_and_undo_takes_back_all(
    telegram, club, page, db_path
):
    posted = flags(telegram, club, db_path, 5)
    cleared, *others = (message["from"] for message in posted)
    page.goto(f"{club.address}/review")
    page.locator("[name=incident]").nth(2).focus()
    page.keyboard.press("Space")
    page.keyboard.press("Enter")
    expect(page.locator("[name=incident]").nth(2)).to_be_checked()
    assert query(db_path, "SELECT * FROM history") == []

    club.promote(second := telegram.user("Second"))
    club.post(second, "/ham", reply_to=posted[0])
    telegram.wait_until(lambda: query(db_path, "SELECT * FROM history"))
    bulk_spam(page)
    expect(page.get_by_role("status")).to_contain_text(
        "4 of 5 decided. Skipped the message from Sender0"
    )
    telegram.wait_until(lambda: all(club.status(each) == "kicked" for each in others))
    assert club.status(cleared) == "member"

    expect(page.get_by_text("Your last action: Spam on 4 messages from Sender4")).to_be_visible()
    page.get_by_role("button", name="Undo").first.click()
    expect(page.get_by_role("status")).to_contain_text("Undone: Spam on 4 messages")
    telegram.wait_until(lambda: all(club.status(each) == "left" for each in others))


def test_failures_stay_in_view_until_they_are_mended(telegram, club, page, db_path):
    club.promote(telegram.bot, ["can_restrict_members"])
    spam = [club.post(telegram.user("Spammer"), ADVERT) for _ in range(4)]
    telegram.wait_until(lambda: len(query(db_path, "SELECT * FROM incidents WHERE failed")) == 4)
    page.goto(f"{club.address}/overview")
    expect(page.get_by_text("Spam stopped: 0")).to_be_visible()
    page.get_by_role("link", name="4 waiting for you").click()
    expect(page.get_by_text("could not delete")).to_have_count(4)
    page.get_by_role("button", name="Spam", exact=True).first.click()
    telegram.wait_until(lambda: club.status(spam[-1]["from"]) == "kicked")
    club.promote(telegram.bot, ["can_delete_messages"])
    telegram.wait_until(lambda: not query(db_path, "SELECT * FROM incidents WHERE NOT gone"))

    page.goto(f"{club.address}/review?view=deleted")
    page.get_by_role("button", name="Not spam").first.click()
    telegram.wait_until(lambda: query(db_path, "SELECT * FROM incidents WHERE failed"))
    page.get_by_role("link", name="Waiting").click()
    page.get_by_role("button", name="Not spam").first.click()
    expect(page.get_by_text("could not lift")).to_be_visible()
    club.promote(telegram.bot)
    telegram.wait_until(lambda: club.status(spam[-1]["from"]) == "left")

    club.remove_bot()
    page.reload()
    expect(page.get_by_text("no longer in your group")).to_be_visible()


def test_holds_and_a_raid_show_and_can_be_decided(telegram, club, page, db_path):
    crowd = [telegram.user("Guest") for _ in range(12)]
    for user in crowd:
        club.join(user)
    club.post(crowd[0], DOUBTFUL)
    telegram.wait_until(lambda: query(db_path, "SELECT * FROM incidents WHERE gone"))
    page.goto(f"{club.address}/overview")
    for figure in ("Held: 1", "Raids: 1", "0 waiting for you"):
        expect(page.get_by_text(figure)).to_be_visible()
    metrics = page.request.get(club.address.rpartition("/")[0] + "/metrics").text()
    assert 'incidents_total{action="hold"} 1' in metrics and "raids_total 1" in metrics
    page.goto(f"{club.address}/review")
    page.get_by_role("link", name="Held").click()
    page.get_by_role("button", name="Not spam").first.click()
    club.post(crowd[-1], ADVERT)
    telegram.wait_until(lambda: query(db_path, "SELECT * FROM incidents WHERE effect = 'delete'"))
    (ban := page.get_by_role("button", name="Ban them all")).click()
    expect(page.locator(".raid").get_by_role("status")).to_contain_text("Banning 1 account")
    expect(ban).to_have_count(0)
    telegram.wait_until(lambda: club.status(crowd[-1]) == "kicked")
    assert club.status(crowd[0]) == "member"
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".raid")).to_contain_text("An admin stopped")
    expect(page.locator(".raid button")).to_have_count(0)
