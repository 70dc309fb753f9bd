"""Signing in, searching and the smaller forms, in a real browser against the real process."""

import json
import shutil
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
import trustme
from playwright.sync_api import expect

from tests.examples import DOUBTFUL, query

CADDY = shutil.which("caddy")
CADDYFILE = Path(__file__).parents[2] / "deploy" / "Caddyfile"
ON_ITS_OWN = "{\nadmin off\nauto_https off\nskip_install_trust\nocsp_stapling off\n}\n"


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).last.click()


def search(page, words):
    page.get_by_role("searchbox").fill(words)
    press(page, "Search")


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@pytest.fixture
def caddy(telegram, port, tmp_path):
    """The shipped Caddyfile on loopback, with a certificate of our own. Gives its address."""
    if not CADDY:
        pytest.skip("no HTTPS proxy: caddy is not on the PATH")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        front = probe.getsockname()[1]
    certificate = trustme.CA().issue_cert("127.0.0.1")
    certificate.private_key_and_cert_chain_pem.write_to_path(tmp_path / "site.pem")
    upstream = f"127.0.0.1:{port}\nbind 127.0.0.1\ntls site.pem site.pem"
    config = CADDYFILE.read_text("utf-8").replace("bot:8080", upstream)
    assert upstream in config
    (tmp_path / "Caddyfile").write_text(ON_ITS_OWN + config, "utf-8")
    site = f"https://127.0.0.1:{front}"
    with subprocess.Popen([CADDY, "run"], env={"HOME": str(tmp_path), "DOMAIN": site}) as process:
        try:
            telegram.wait_until(lambda: is_listening(front), 30)
            yield site
        finally:
            process.kill()


def test_signing_in_behind_caddy_over_https(caddy, open_club, page):
    club = open_club(caddy)
    page.goto(club.link())
    press(page, "Open the dashboard")
    (cookie,) = page.context.cookies()
    assert (cookie["secure"], cookie["httpOnly"]) == (True, True)
    press(page, "Settings", "link")
    page.get_by_text("Strictness: Normal").click()
    expect(page.get_by_text("at most 1 in 10,000")).to_be_visible()
    press(page, "Careful")
    expect(page).to_have_url(f"{club.address}/settings")
    expect(page.get_by_role("status")).to_have_text("Saved. Strictness: Careful.")
    page.goto(f"{club.address}/settings/")
    expect(page).to_have_url(f"{club.address}/settings")
    assert page.request.get(f"{caddy}/metrics").status == 404
    press(page, "Sign out")
    assert page.goto(f"{club.address}/settings").status == 401


def test_sessions_second_taps_and_errors(club, page, port, db_path):
    page.goto(link := club.link())
    press(page, "Open the dashboard")
    page.goto(link)
    expect(page.get_by_role("status")).to_have_text("You are signed in already.")

    with socket.create_connection(("127.0.0.1", port)) as abandoned:
        abandoned.sendall(
            f"POST /{club.id}/settings HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 99\r\n"
            f"Cookie: chatsieve={page.context.cookies()[0]['value']}\r\n"
            "Content-Type: application/x-www-form-urlencoded\r\n\r\ncsrf=".encode()
        )
        press(page, "Settings", "link")

    (phrase := page.get_by_label("Phrase or domain")).fill("tulips\nHi, dear")
    press(page, "Block")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    expect(phrase).to_have_value("tulips\nHi, dear")
    phrase.fill("tulips\nrare roses\ncasino, poker, betting")
    press(page, "Block")
    expect(phrase).to_be_in_viewport()
    expect(page.get_by_role("status")).to_be_in_viewport()
    expect(page.locator("#phrases .row.line")).to_have_count(5)
    success = page.get_by_role("status").evaluate("note => getComputedStyle(note).background")
    expect(page.get_by_role("status")).to_contain_text("the words tulips")
    # The first tap arrives, but the browser drops its answer for the second's.
    undo = page.get_by_role("button", name="Undo")
    form = undo.evaluate("button => Object.fromEntries(new FormData(button.form, button))")
    page.request.post(page.url, form=form, max_redirects=0)
    press(page, "Undo")
    expect(page.get_by_role("status")).to_contain_text("Undone:")

    press(page, "Labels", "link")
    page.get_by_text("Upload or export").click()
    field = page.get_by_label("CSV, JSON or text")
    field.set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": b"x,y\n1,2"})
    press(page, "Check the file")
    expect(error := page.get_by_role("alert")).to_contain_text("the field “")
    expect(error).not_to_contain_text("--")
    assert error.evaluate("note => getComputedStyle(note).background") != success

    page.goto(f"{club.address}/labels?files=open")
    Path("large.csv").write_bytes(b"a" * 12 * 2**20)
    field.set_input_files("large.csv")
    assert "at most 10 MB" in field.evaluate("field => field.validationMessage")
    with page.expect_navigation():
        field.evaluate("field => field.form.submit()")  # As a browser with no scripts does
    expect(error).to_contain_text("at most 10 MB")

    press(page, "Try", "link")
    page.get_by_label("Message").fill(DOUBTFUL)
    press(page, "Check")
    press(page, "Overview", "link")
    page.go_back()
    expect(page.get_by_role("status")).to_contain_text("high enough to flag, but not to delete")

    assert page.goto(f"{club.site}/nowhere").status == 404
    press(page, "Sign out")
    expect(page.get_by_text("You are signed out.")).to_be_visible()
    assert query(db_path, "SELECT * FROM logins") == []
    assert "Traceback" not in club.process.output


def test_searches_links_and_the_history(telegram, club, page, db_path):
    choir = telegram.group("Choir", club.admin)
    club.join(telegram.user("Zoë Müller", username="Zoe_M"))
    silent = telegram.user("Silent")
    club.roster[silent["id"]] = {"status": "member", "user": silent}
    telegram.wait_until(lambda: query(db_path, "SELECT * FROM members"))
    press(page, "Members", "link")
    for words in ("zoe MULLER", "@zoe_m"):
        search(page, words)
        expect(page.locator(".line")).to_contain_text(["Zoë Müller"])
        expect(page.locator(".line")).to_contain_text(["newcomer"])
    search(page, str(silent["id"]))
    press(page, "Silent", "link")
    press(page, "Trust")
    expect(page.get_by_text("Trusted by an admin. Admin decided that")).to_be_visible()

    texts = {"微信 红包": "加微信领红包", "usdt": "高价回收USDT联系我", "елки": "Продаём ёлки"}
    rows = json.dumps([("spam", text) for text in texts.values()]).encode()
    page.goto(f"{club.address}/labels?files=open")
    file = {"name": "old.json", "mimeType": "application/json", "buffer": rows}
    page.get_by_label("CSV, JSON or text").set_input_files(file)
    press(page, "Check the file")
    press(page, "Learn the file")
    for words, text in texts.items():
        search(page, words)
        expect(page.locator(".message")).to_have_text([text])

    press(page, "Settings", "link")
    page.get_by_text("Link this group with others").click()
    page.get_by_label("Choir").check()
    press(page, "Lessons, phrases, trust and spammers' bans")
    expect(page.get_by_text("This will link Club, Choir.")).to_be_in_viewport()
    assert not query(db_path, "SELECT * FROM groups WHERE link")
    press(page, "Confirm")
    expect(page.get_by_role("status")).to_have_text("2 groups are linked.")
    page.get_by_label("Phrase or domain").fill("tulips")
    press(page, "Block")
    page.goto(f"{club.site}/{choir.id}/settings")
    expect(page.locator(".line", has_text="tulips")).to_contain_text("From the linked group Club")
    page.get_by_text("Show them").click()
    press(page, "Take out Club")
    expect(page.get_by_text("tulips")).to_have_count(0)

    page.goto(f"{club.address}/history")
    done = ["Unlinked", "Blocked tulips", "Linked their", "Uploaded old.json", "Trusted Silent"]
    expect(page.get_by_role("listitem")).to_contain_text(done)

    club.ban(rude := telegram.user("Rude" * 16, username="rude_one"), club.admin)
    telegram.wait_until(lambda: query(db_path, "SELECT * FROM sanctions"))
    search(page, "t.me/rude_one")
    press(page, "Banned", "link")
    expect(page.locator("#sanctions")).to_contain_text("By: Admin")
    assert page.locator("html").evaluate("root => root.scrollWidth <= root.clientWidth")
    press(page, "Unban")
    telegram.wait_until(lambda: club.status(rude) == "left")
