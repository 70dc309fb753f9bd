"""Uploading a file, in a real browser against the real process."""

from playwright.sync_api import expect

from tests.examples import ADVERT, QUESTION


def test_a_file_is_checked_then_learnt_then_taken_back(club, page, tmp_path):
    file = tmp_path / "what_our_admins_collected_over_the_whole_of_last_year.csv"
    file.write_text(f'label,text\nGood,"{QUESTION}"\n,"{ADVERT}"\nSpam,\n', encoding="utf-8")
    page.goto(f"{club.address}/labels")
    page.get_by_text("Upload or export").click()
    page.get_by_label("CSV, JSON or text").set_input_files(file)
    page.get_by_label("Messages with no label").select_option("Spam")
    page.get_by_label("Text column").fill("txet")
    page.get_by_role("button", name="Check the file").click()
    expect(page.get_by_role("alert")).to_contain_text("txet")
    expect(page.get_by_label("Text column")).to_have_value("txet")
    page.get_by_label("Text column").fill("text")
    page.get_by_role("button", name="Check it again").click()
    expect(page.get_by_text("1 spam and 1 good message.")).to_be_visible()
    assert page.locator("html").evaluate("root => root.scrollWidth <= root.clientWidth")

    page.get_by_role("button", name="Learn the file").click()
    expect(page.get_by_role("status")).to_contain_text("Learnt 2")
    expect(page.locator("article")).to_have_count(2)

    page.locator("summary", has_text="Uploaded files").click()
    expect(confirm := page.get_by_role("button", name="Take back 2 labels")).to_be_hidden()
    page.get_by_text("Take back", exact=True).click()
    confirm.click()
    expect(page.get_by_role("status")).to_contain_text("with 2 labels")
    expect(page.locator("article")).to_have_count(0)
