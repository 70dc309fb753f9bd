"""All that people are shown can be translated."""

import html
import re
from gettext import NullTranslations

from chatsieve.runtime import wiring
from chatsieve.wording import languages
from tests.catalogues import extracted
from tests.examples import ADVERT, UNSEEN_ADVERT
from tests.scene import labels_on, photo, words
from tests.simulator.messaging import buttons

PAGES = [
    "overview",
    "review?view=all",
    "review?view=raids",
    "labels",
    "try",
    "members",
    "history",
    "settings",
    "missing",
]


class Blanking(NullTranslations):
    """Leaves of each text that Babel finds only its placeholders."""

    def gettext(self, message):
        assert message in extracted() or message in languages.NAMES.values()
        return " ".join(["§", *re.findall(r"\{.*?\}", message)])

    def ngettext(self, singular, plural, _):
        assert (singular, plural) in extracted()
        return " ".join(["§", *re.findall(r"\{.*?\}", plural)])


def test_placeholders_have_names_and_both_forms_have_the_same():
    for text in extracted():
        forms = text if isinstance(text, tuple) else [text]
        names = {frozenset(re.findall(r"\{(\w*)", form)) for form in forms}
        assert len(names) == 1, text
        assert all(map(str.isidentifier, names.pop())), text


async def test_no_english_gets_past_the_catalogue(scene, admin, monkeypatch):
    before = len(scene.telegram.calls)
    monkeypatch.setattr(languages, "catalogue", lambda _: Blanking())
    await scene.say(scene.member, ADVERT)
    missed = await scene.say(scene.member, photo=photo(), caption=UNSEEN_ADVERT)
    for name in wiring.COMMANDS:
        await scene.command(f"/{name} tulips", missed)
        await scene.say(scene.admin, f"/{name}", chat=scene.private)
    for message in scene.private.from_bot[1:]:
        for button in buttons(message):
            if "callback_data" in button:
                await scene.press(message, button["callback_data"])
    at = f"/{scene.group.id}/"
    pages = [await admin.get(at + page) for page in PAGES]
    pages.append(await admin.submit(at + "try", text=ADVERT))
    for content in ("x,y", "label,text\nspam,tulips\nham,", "label,text\nspam,a\ntulips,a"):
        pages.append(await admin.submit(at + "upload", {"file": ("tulips", content)}))
    pages.append(await admin.submit(at + "upload", {"file": ("tulips", "a:\nb")}, label="spam"))
    pages.append(preview := await admin.decide(pages[-1], "line"))
    pages += [await admin.decide(preview, "learn") for _ in range(2)]
    pages += [await admin.submit(at + "take-back", upload=2) for _ in range(2)]

    sent = [call.params for call in scene.telegram.calls[before:]]
    shown = [text for each in sent for text in (words(each), *labels_on(each))]
    for page in pages:
        shown += re.findall(r'(?:aria-label|placeholder|title)="(.*?)"', page.text)
        shown.append(html.unescape(re.sub(r"<[^>]*>", " ", page.text)))
    theirs = (
        f"{ADVERT} {UNSEEN_ADVERT} tulips Admin Member Group chatsieve {' '.join(wiring.COMMANDS)}"
    )
    theirs += " ".join(["", *languages.NAMES.values()])
    text = re.sub(r"https://\S+", "", " ".join(shown))
    assert text.count("§") > 200
    assert (
        set(re.findall("[a-z]{2,}", text.lower())) - set(re.findall("[a-z]+", theirs.lower()))
        == set()
    )


async def test_pages_follow_telegram_and_failing_that_the_browser(scene, admin, at, browser):
    page = await browser().get("/", headers={"Accept-Language": "ja, ru-RU;q=0.8"})
    assert '<html lang="ru" dir="ltr">' in page.text and "/dashboard" in page.text
    await scene.say(scene.member, ADVERT)
    for code in languages.NAMES:
        await scene.say(scene.admin | {"language_code": code}, "/start", chat=scene.private)
        for name in PAGES:
            page = await admin.get(at + name)
            assert f'lang="{code}" dir="{"rtl" if code == "fa" else "ltr"}"' in page.text
            assert ("Sign out" in page.text, page.status_code < 500) == (code == "en", True)


async def test_the_dashboard_keeps_a_persian_name_isolated(scene, sign_in, at):
    for name in ("علی", "رضا"):
        await scene.command(f"/block {name} 24 تبلیغ")
    await scene.command("/ban", await scene.say(scene.user("علی 12"), "hello there"))
    page = html.unescape((await (await sign_in(scene.admin)).get(at + "history")).text)
    lines = re.findall(r'class="what">(.*?)</span>', page)
    assert all("\u2068" in x or "<bdi>" in x for x in lines), lines


async def test_a_handle_among_persian_words_keeps_its_sign_in_front(scene, admin, at):
    mark, sender = "\N{LEFT-TO-RIGHT MARK}", scene.user("علی", username="ali_shop")
    await scene.say(sender, f"سلام @ask_here a@shop.example {ADVERT}")
    card, page = words(scene.cards[-1]), (await admin.get(at + "review?view=all")).text
    assert f"علی {mark}@ali_shop" in card
    for shown in (card, re.sub("<.*?>", "", page)):
        assert f"سلام {mark}@ask_here a@shop.example" in shown
    await scene.say(scene.user("Ali", username="ali_two"), f"{ADVERT} @ask_here")
    assert mark not in words(scene.cards[-1])


async def test_the_sign_in_page_speaks_to_the_admin_whom_the_link_names(scene, browser, link_for):
    link = await link_for(scene.admin | {"language_code": "fa"})
    page = await browser().get(link, headers={"Accept-Language": "ru"})
    assert '<html lang="fa" dir="rtl">' in page.text and "Open the dashboard" not in page.text


async def test_a_missing_page_is_in_one_language(scene, sign_in, at):
    client = await sign_in(scene.admin | {"language_code": "ru"})
    page = (await client.get(at + "nope")).text
    assert 'lang="ru"' in page and "There is no such page" not in page
