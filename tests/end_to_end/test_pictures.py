"""Real pictures, through the real reader and the real process."""

from playwright.sync_api import expect

from tests.examples import ADVERT, QUESTION
from tests.pictures import draw, needs_pictures, qr

pytestmark = needs_pictures


def test_the_bot_and_try_read_pictures(telegram, club, page, start):
    def post(name, data):
        telegram.files.contents[name] = data
        club.join(user := telegram.user("Newcomer"))
        size = {"file_id": name, "file_unique_id": name, "width": 1, "height": 1}
        return club.post(user, photo=[size])

    club.post(club.admin, "/block shop.example")
    standing = [post("broken", draw(ADVERT)[:200]), post("good", draw(QUESTION, "chat"))]
    going = [post("advert", draw(ADVERT, "poster")), post("code", qr("https://shop.example/a"))]
    telegram.wait_until(lambda: not any(map(club.has, going)), 90)
    assert all(map(club.has, standing))
    metrics = page.request.get(club.address.rpartition("/")[0] + "/metrics").text()
    assert 'lookups_total{outcome="not a picture",source="pictures"} 1' in metrics

    for data, answer in ((draw(ADVERT), "guaranteed crypto"), (b"text", "not a JPEG")):
        page.goto(f"{club.address}/try")
        file = {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": data}
        page.get_by_label("A picture").set_input_files(file)
        page.get_by_role("button", name="Check").click()
        expect(page.locator("[role=status], [role=alert]")).to_contain_text(answer, timeout=30_000)
