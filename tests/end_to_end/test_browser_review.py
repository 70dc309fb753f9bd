"""Review on a phone, in a real browser against the real process."""

import re

from playwright.sync_api import expect

from tests.examples import ADVERT, DOUBTFUL, QUESTION, UNSEEN_ADVERT, query
from tests.scene import DAY, photo

LEFT_EDGES = """(line, names) => names.map((name) => {
    line.style.whiteSpace = "nowrap";
    const range = new Range(), at = line.textContent.indexOf(name);
    range.setStart(line.firstChild, at);
    range.setEnd(line.firstChild, at + name.length);
    return range.getBoundingClientRect().left;
})"""


def wait_for_incidents(telegram, db_path, count, condition="1"):
    counting = f"SELECT count(*) FROM incidents WHERE {condition}"
    telegram.wait_until(lambda: query(db_path, counting) == [(count,)])


def press(page, button):
    with page.expect_navigation():
        button.click()


def test_a_long_queue_is_decided_in_place(telegram, club, page, db_path):
    for number in range(28):
        club.post(telegram.user(f"Sender{number}"), f"{DOUBTFUL} {number}")
    wait_for_incidents(telegram, db_path, 28)
    ((first,),) = query(db_path, "SELECT min(id) FROM incidents")
    query(db_path, f"UPDATE incidents SET time = time - {40 * DAY} WHERE id = {first}")
    page.reload()
    press(page, page.get_by_role("link", name="28 waiting for you"))

    cards, bar = page.locator("article"), page.locator(".bulk")
    cards.nth(11).get_by_role("checkbox").check()
    for button in bar.get_by_role("button").all():
        expect(button).to_be_in_viewport(ratio=1)
    button = cards.nth(12).get_by_role("button", name="Not spam")
    button.evaluate("button => button.scrollIntoView({block: 'center'})")
    place = button.bounding_box()
    press(page, button)
    expect(button).to_be_focused()
    assert abs(button.bounding_box()["y"] - place["y"]) < 2
    expect(cards.nth(12).get_by_role("status")).to_contain_text("Learnt as a good message")
    expect(cards.nth(12).get_by_role("status")).to_be_in_viewport()
    expect(cards.nth(11).get_by_role("checkbox")).to_be_checked()

    press(page, cards.nth(12).get_by_role("button", name="Undo"))
    expect(cards.nth(12).get_by_role("status")).to_contain_text("Undone: Not spam")
    expect(cards.nth(12).get_by_role("status")).to_be_in_viewport()
    press(page, bar.get_by_role("button", name="Not spam"))
    expect(page.get_by_role("status")).to_be_in_viewport()
    assert page.evaluate("scrollY") > 2_000

    press(page, page.get_by_role("link", name="Next page"))
    expect(cards).to_have_count(3)
    page.get_by_label("All", exact=True).check()
    press(page, bar.get_by_role("button", name="Not spam"))
    expect(page.get_by_role("status")).to_contain_text("3 of 3 decided")
    expect(cards).to_have_count(24)

    press(page, page.get_by_role("link", name="All", exact=True))
    page.get_by_label("All", exact=True).check()
    press(page, bar.get_by_role("button", name="Not spam"))
    expect(page.get_by_role("status")).to_be_in_viewport()
    assert page.evaluate("scrollY") > 2_000

    press(page, page.get_by_role("link", name="Labels"))
    card = cards.nth(12)
    card.evaluate("card => card.scrollIntoView({block: 'center'})")
    text, top = card.locator(".message").inner_text(), card.bounding_box()["y"]
    for name, shown in (("Spam", "Learnt as spam"), ("Undo", text), ("Remove", "unlearnt")):
        press(page, card.get_by_role("button", name=name, exact=True))
        expect(card).to_contain_text(shown)
        expect(card.get_by_role("status")).to_be_in_viewport()
        assert abs(card.bounding_box()["y"] - top) < 2


def test_a_card_shows_enough_and_can_be_found(telegram, club, page, db_path):
    telegram.files.contents["f-u1"] = page.screenshot()
    shown = club.post(telegram.user("Zoë", username="zoe_b"), photo=photo(), caption=QUESTION)
    club.post(telegram.user("Neighbour"), "/report", reply_to=shown)
    club.post(spammer := telegram.user("Spammer"), "Good morning everyone")
    club.post(club.admin, "/spam", reply_to=club.post(spammer, UNSEEN_ADVERT))
    club.post(telegram.user("Loud"), ADVERT)
    club.post(telegram.user("Quiet"), "Claim your free crypto bonus now, easy money")
    telegram.group("Choir", club.admin).post(telegram.user("Tenor"), DOUBTFUL)
    wait_for_incidents(telegram, db_path, 4, "gone")
    wait_for_incidents(telegram, db_path, 6)

    cards, names = page.locator("article"), page.locator("article b")
    page.goto(f"{club.address}/review")
    expect(cards).to_contain_text("Reported by Neighbour")
    expect(cards).to_contain_text(re.compile(r"score \S+ Here I flag from"))
    expect(cards.get_by_role("link", name="Open in Telegram")).to_have_attribute(
        "href", f"https://t.me/c/{str(club.id)[4:].lstrip('0')}/{shown['message_id']}"
    )
    cards.get_by_role("img").scroll_into_view_if_needed()
    expect(cards.get_by_role("img")).to_have_js_property("naturalWidth", 320)
    assert telegram.token.split(":")[1] not in page.content()

    press(page, page.get_by_role("link", name="Deleted"))
    expect(cards.filter(has_text="Cheap followers")).to_contain_text("Missed")
    expect(cards.filter(has_text="Good morning")).to_contain_text("Went with spam")
    page.get_by_text("Filter and order").click()
    page.get_by_label("Only what no admin has decided").check()
    page.get_by_label("Order").select_option("Least like spam first")
    press(page, page.get_by_role("button", name="Show"))
    expect(names).to_have_text(["Spammer", "Quiet", "Loud"])

    page.get_by_title("Switch group").click()
    press(page, page.get_by_role("link", name="Choir"))
    expect(names).to_have_text(["Tenor"])
    page.get_by_title("Switch group").click()
    press(page, page.get_by_role("link", name="All my groups"))
    expect(names).to_have_count(2)
    for words, name in (("ZOE installer", "Zoë"), ("loud", "Loud")):
        page.get_by_role("searchbox").fill(words)
        press(page, page.get_by_role("button", name="Search"))
        expect(names).to_have_text([name])
    expect(page.locator(".tabs a")).to_have_text(["Waiting: 0", "Held: 0", "Deleted: 1", "All: 1"])
    page.get_by_text("Filter and order").click()
    page.get_by_label("To (UTC)").fill("2020-01-01")
    press(page, page.get_by_role("button", name="Show"))
    expect(page.get_by_text("Nothing matches that.")).to_be_visible()

    query(db_path, "UPDATE recipients SET language = 'fa'")
    page.goto(f"{club.address}/overview")
    bars, dates = page.locator("svg.stopped rect"), page.locator(".dates").first.locator("bdi")
    for drawn in (bars, dates):
        assert drawn.first.bounding_box()["x"] < drawn.last.bounding_box()["x"]
    page.goto(f"{club.address}/review?view=deleted")
    page.locator("#all").check()
    press(page, page.locator("#bulk-ham"))
    # From right to left, as they are named
    lefts = page.locator("#undone").evaluate(LEFT_EDGES, ["Quiet", "Loud", "Spammer"])
    assert lefts == sorted(lefts, reverse=True)
