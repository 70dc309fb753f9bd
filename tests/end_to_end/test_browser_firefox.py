"""The main pages in Firefox."""

import shutil

import pytest

from tests.examples import ADVERT, DOUBTFUL, query
from tests.firefox import launch

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
FITS = "document.documentElement.scrollWidth <= document.documentElement.clientWidth"
TOP = "arguments[0].getBoundingClientRect().top"


@pytest.mark.skipif(not FIREFOX, reason="no browser: firefox-esr is not on the PATH")
def test_the_main_pages(telegram, open_club, db_path, tmp_path):
    club = open_club()
    flagged = [club.post(telegram.user(f"Sender{n}"), f"{DOUBTFUL} {n}") for n in range(8)]
    telegram.wait_until(lambda: len(query(db_path, "SELECT * FROM incidents")) == 8)
    with launch(FIREFOX, tmp_path / "profile") as firefox:
        firefox.send("SetWindowRect", width=320, height=740)  # It stops at its own least width.
        firefox.go(club.link())
        firefox.click("//button[.='Open the dashboard']")
        firefox.click("//a[contains(., 'waiting for you')]")

        firefox.click("//article[4]//input[@type='checkbox']")
        spam = "//article[5]//button[.='Spam']"
        firefox.evaluate("arguments[0].scrollIntoView({block: 'center'})", firefox.find(spam))
        place = firefox.evaluate(TOP, firefox.find(spam))
        firefox.click(spam)
        firefox.find("//article[5]//p[.='Learnt as spam.']")
        telegram.wait_until(lambda: firefox.evaluate("document.readyState") == "complete")
        assert abs(firefox.evaluate(TOP, firefox.find(spam)) - place) < 2
        assert firefox.evaluate("document.activeElement === arguments[0]", firefox.find(spam))
        firefox.find("//article[4]//input[@checked]")
        telegram.wait_until(lambda: not club.has(flagged[3]))

        for tab, shown in {
            "Overview": "Flagged: 8",
            "Review": "Waiting: 7",
            "Labels": f"{DOUBTFUL} 3",
            "Members": "Sender0",
            "History": "Spam on 1 message from Sender3",
            "Settings": "Strictness",
            "Try": "Words typical of spam",
        }.items():
            firefox.click(f"//nav/a[.='{tab}']")
            firefox.find(f"//main[contains(., '{shown}')]")
            assert firefox.evaluate(FITS), tab
        firefox.type("//textarea", ADVERT)
        firefox.click("//button[.='Check']")
        firefox.find("//h2[.='I take it for spam.']")
        firefox.click("//button[.='Sign out']")
        firefox.find("//p[.='You are signed out.']")
