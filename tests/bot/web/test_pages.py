import json
import re

import pytest

from chatsieve.core import Source
from chatsieve.incidents import backlog
from chatsieve.store.search import SearchWords
from chatsieve.telegram.post import NOBODY
from chatsieve_model.records import Example, Message
from tests.command_line import cli
from tests.examples import ADVERT, DOUBTFUL, HAM, LABELLED, QUESTION, UNSEEN_ADVERT
from tests.scene import words
from tests.stored import incident_ids


def messages(page):
    return [
        re.sub("<.*?>", "", text) for text in re.findall(r'class="message".*?>(.*?)</p>', page.text)
    ]


async def test_a_ruling_does_what_the_cards_button_does(scene, admin, at):
    await scene.say(scene.member, ADVERT)
    page = await admin.get(at + "review?view=deleted")
    assert '<mark class="spam">USD</mark>' in page.text
    await admin.submit(at + "review", ruling=f"ham:{incident_ids(scene)[0]}")
    await scene.settle()
    assert ADVERT in scene.said
    assert "Not spam, decided by Admin" in words(scene.cards[0])
    assert "1 wrongly deleted" in (await admin.get(at + "overview")).text
    await admin.submit(at + "review", undo="")
    assert scene.labels() == []


async def test_rulings_in_bulk(scene, operator, at):
    flagged = [await scene.say(scene.user(), f"{DOUBTFUL} {n}") for n in range(3)]
    page = await operator.submit(
        at + "review", ruling="spam", incident=[*incident_ids(scene)[:2], 0]
    )
    await scene.settle()
    assert "2 of 3 decided" in page.text
    assert list(map(scene.group.has, flagged)) == [False, False, True]
    assert messages(page) == [f"{DOUBTFUL} 2"]


async def test_a_page_that_takes_several_steps_is_decided_and_undone_whole(
    scene, operator, at, monkeypatch
):
    monkeypatch.setattr(backlog, "ALLOWANCE", 1)
    flagged = [await scene.say(scene.user(), f"{DOUBTFUL} {n}") for n in range(3)]
    page = await operator.submit(at + "review", ruling="ham", incident=incident_ids(scene))
    assert "3 of 3 decided" in page.text and not messages(page)
    stamp = re.search(r'name="undo" value="(\d+)"', page.text)[1]
    assert len(messages(await operator.submit(at + "review", undo=stamp))) == len(flagged)


async def test_the_overview_names_a_missing_right(scene, admin, at):
    scene.group.promote(scene.telegram.bot, ["can_delete_messages"])
    await scene.settle()
    assert "lacks the right to ban" in (await admin.get(at + "overview")).text


async def test_labels_are_uploaded_searched_changed_and_exported(scene, admin, at):
    rows = [*LABELLED, ("spam", "加微信领红包"), ("ham", ADVERT)]
    assert "Learnt 20" in (await admin.upload(at, "old.json", json.dumps(rows))).text
    assert "no column" in (await admin.submit(at + "upload", {"file": ("a.csv", "x,y")})).text
    for sought, found in [("FLAK test", [HAM[1]]), ("微信", ["加微信领红包"]), ('" OR *', [])]:
        assert messages(await admin.get(at + "labels", params={"q": sought})) == found
    wrong = await admin.get(at + "labels?view=wrong")
    assert ADVERT in messages(wrong)
    ((number,),) = scene.rows("SELECT id FROM labels WHERE text = ?", ADVERT)
    await admin.submit(at + "labels", change=f"spam:{number}")
    assert scene.labels() == [("spam", ADVERT)]
    await admin.submit(at + "labels", change=f"remove:{number + 1}")
    assert messages(await admin.get(at + "labels?q=800")) == []
    assert len((await admin.get(at + "export")).text.splitlines()) == 19


@pytest.mark.parametrize(
    ("typed", "text", "is_found"),
    [
        ("работа", "Удалённая PAБ0TA", True),
        ("удаленная,", "Удалённая paбoтa", True),
        ("کسب درآمد میلیونی", "كسب درآمد ميليوني", True),
        ("casino", "c a s i n o", True),
        ("hot", "ΗΟΤ deals", True),
        ("ήλιος", "ΗΛΙΟΣ", True),
        ("微信红包", "加微信领红包", True),
        ("100", "۱۰۰ تومان", True),
        ("100", "look here", False),
        ("работа", "забота", False),
    ],
)
def test_searches_fold_as_rules_do(typed, text, is_found):
    assert SearchWords.of(typed).matches(NOBODY, text) == is_found


async def test_a_search_counts_in_every_tab_and_finds_a_second_try(scene, admin, at):
    await scene.say(scene.user(), f"{DOUBTFUL} zebra")
    for text in (ADVERT, f"{ADVERT} zеbrа"):
        await scene.say(scene.member, text)
    assert scene.rows("SELECT count(*) FROM incidents WHERE relation = 'retry'") == [(1,)]
    page = await admin.get(at + "review?q=zebra")
    assert messages(page) == [ADVERT, f"{ADVERT} zеbrа", f"{DOUBTFUL} zebra"]
    assert all(tab in page.text for tab in ("Waiting: 1", "Held: 0", "Deleted: 1", "All: 2"))
    await scene.command("/spam", await scene.say(scene.user(), "Cheap zеbrа rugs"))
    page = await admin.get(at + "labels?q=zebra&view=ham")
    assert (messages(page), "Spam: 1" in page.text) == ([], True)


async def test_try_obeys_the_setting_and_an_error_keeps_the_caption(scene, admin, at):
    scene.core.sources["pictures"] = Source("", None)
    await admin.submit(at + "settings", change="pictures:off")
    page = await admin.submit(at + "try", {"picture": ("a.png", b"png")}, text=ADVERT)
    assert re.search('role="alert">This group does not read pictures', page.text)
    assert f"{ADVERT}</textarea>" in page.text
    assert 'type="file"' not in page.text and "I take it for" not in page.text


async def test_an_upload_teaches_only_its_own_group(scene, admin, at):
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    exported = (await admin.get(at + "export")).text.replace(f"group:{scene.group.id}", "shared")
    await admin.upload(at, "a.jsonl", exported.replace("Cheap", "Dear"))
    assert scene.rows("SELECT spam FROM scopes ORDER BY id") == [(8,), (2,)]


async def test_forgetting_leaves_nothing_of_a_search(scene, admin, at, db_path):
    await scene.command("/ham", await scene.say(scene.member, "I keep zebrafish"))
    assert messages(await admin.get(at + "labels?q=zebra")) == ["I keep zebrafish"]
    cli("forget", "--user", scene.member["id"])
    assert b"ebrafish" not in db_path.read_bytes()


async def test_trying_a_message_explains_it_and_teaches_nothing(scene, operator):
    page = await operator.submit("/0/try", text=ADVERT)
    assert "I take it for spam" in page.text
    assert "<td><bdi>earn</bdi></td><td>6</td><td>0</td>" in page.text
    assert scene.labels() == []


async def test_settings_and_members_take_effect_in_the_chat(scene, admin, at):
    await admin.submit(at + "settings", change="rule:block", phrase="new runner")
    assert not scene.group.has(await scene.say(scene.user(), QUESTION))
    ((rule,),) = scene.rows("SELECT id FROM rules")
    await admin.submit(at + "settings", change=f"unrule:{rule}")
    assert scene.group.has(await scene.say(scene.user(), QUESTION))
    page = await admin.submit(f"{at}person?id={scene.member['id']}", change="trust")
    assert "is now trusted" in page.text
    assert "trusted by an admin" in (await admin.get(at + "members")).text
    assert scene.group.has(await scene.say(scene.member, ADVERT))
    await admin.submit(at + "settings", change="enforce:off")
    assert scene.group.has(await scene.say(scene.user(), ADVERT))
    assert "no such choice" in (await admin.submit(at + "settings", change="title:x")).text


async def test_nothing_is_claimed_before_the_bot_has_done_it(scene, admin, at):
    await scene.say(scene.member, ADVERT)
    page = await admin.submit(at + "review?view=all", ruling=f"ham:{incident_ids(scene)[0]}")
    assert ("yet to confirm" in page.text, "put the message back" in page.text) == (True, False)
    await scene.settle()
    assert "put the message back" in (await admin.get(at + "review?view=all")).text


async def test_removing_a_label_frees_its_copies_and_can_be_undone(scene, admin, at):
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    await scene.say(scene.member, UNSEEN_ADVERT)
    before = scene.rows(origins := "SELECT label, text, author, sender FROM labels WHERE author")
    ((number,),) = scene.rows("SELECT id FROM labels WHERE author")
    page = await admin.submit(at + "labels", change=f"remove:{number}")
    await scene.settle()
    assert "Restoring 1 message" in page.text
    assert scene.group.status(scene.member) == "left"
    stamp = re.search(r'name="undo" value="(\d+)"', page.text)[1]
    assert "Undone: the change to the label" in (await admin.submit(at + "labels", undo=stamp)).text
    assert "no longer your last" in (await admin.submit(at + "labels", undo=stamp)).text
    assert scene.rows(origins) == before


async def test_try_names_the_rule(scene, admin, at):
    await scene.command("/block tulip*")
    assert "domain: tulip*" in (await admin.submit(at + "try", text="Tulips!")).text


async def test_try_says_why_a_short_spam_is_only_flagged(scene, admin, at):
    emoji = "💰🔥💎🚀💵🤑🎁✅💸📈"
    scene.core.engine.learn_all(
        None, [Example(Message(f"{n} {emoji}"), "spam") for n in range(30)], ""
    )
    assert "too little to delete on" in (await admin.submit(at + "try", text=emoji)).text
