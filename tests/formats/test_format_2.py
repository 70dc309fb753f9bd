"""What format 2 stored still works. `make.py` tells who did what."""

import shutil

import pytest

from chatsieve.detect.standing import NEW_TRUST_SECONDS
from chatsieve.runtime.wiring import open_core
from chatsieve.store import groups
from chatsieve_model.engine import Terms
from chatsieve_model.records import Message
from tests.examples import ADVERT, DOUBTFUL, HAM, QUESTION, SPAM, UNSEEN_ADVERT, query
from tests.formats.make import LISTING, MISLABELLED, PAUSE, REPORTED, UPLOADED, menu, signed_in
from tests.formats.world import FORMATS, card_with, person, reopened
from tests.scene import DAY, all_said, labels_on, photo, pinged, words


@pytest.fixture
async def old(db_path):
    async with reopened(FORMATS[1], db_path, PAUSE) as scene:
        yield scene


def shown(chat, text):
    """The bot's latest message there with those words."""
    return next(each for each in reversed(chat.from_bot) if text in words(each))


def as_now(scene, message):
    return scene.telegram.chats[message["chat"]["id"]].standing[message["message_id"]]


def private(scene, name):
    return scene.telegram.private(person(scene, name))


def status(scene, name, title="Group"):
    return scene.named[title].status(person(scene, name))


def standing(scene, title):
    return [words(message) for message in scene.named[title].messages.values()]


async def stands(scene, text, title="Group", sender=None):
    chat = scene.named[title]
    return chat.has(await scene.say(sender or scene.user(), text, chat=chat))


async def test_queued_deletions_and_sanctions_are_done(old):
    assert (status(old, "Owed", "Stuck"), status(old, "Forgiven", "Stuck")) == ("kicked", "left")
    assert HAM[9] not in standing(old, "Stuck")


async def test_an_old_groups_choice_about_adverts_stands(old):
    assert not groups.current(old.core.db, old.named["Group"].id).may_be_a_market


async def test_old_sanctions_are_in_the_log(old):
    logged = old.rows("SELECT name, measure, cause, answer, admin_name FROM sanctions")
    assert ("Muted", "mute", "bot", "done", "") in logged
    assert [row[1:] for row in logged if row[0] == "Owed"] == [("ban", "order", "done", "Keeper")]


async def test_queued_messages_are_sent(old):
    busy, keeper = old.named["Busy"], private(old, "Keeper")
    assert SPAM[3] in words(shown(busy, "Wronged wrote"))
    assert shown(busy, "could not delete") and shown(old.named["Quiet"], "review")
    assert person(old, "Uncalled")["id"] in pinged(shown(busy, "took your message down"))
    assert "Not spam, decided by Keeper" in words(shown(keeper, "Wronged"))
    assert all(shown(keeper, name) for name in ("Unannounced", "Wondered", "Slow is guarded"))


async def test_queued_lookups_and_waiting_updates_are_handled(old):
    assert "well said" not in standing(old, "Busy") and "nice" in standing(old, "Busy")
    assert not {"quite right", ADVERT} & set(standing(old, "Slow"))
    assert not await stands(old, "t.me/+AbCdEfGh", "Slow", person(old, "Unnoticed"))


@pytest.mark.parametrize(
    ("sender", "text"),
    [
        ("Gambler", "The lottery is on"),
        ("Lottery Lou", HAM[1]),
        ("Held", f"{DOUBTFUL} maybe"),
        ("Inviter", "t.me/+AbCdEfGhIjKlMnOp"),
        ("Profiled", "so true"),
        ("Diary", HAM[3]),
        ("Repeater", LISTING),
        ("On CAS", HAM[8]),
        ("On lols", HAM[8]),
        ("Florist", "orchids"),
        ("Copier", UNSEEN_ADVERT),
    ],
)
async def test_not_spam_on_an_old_card_brings_its_message_back(old, sender, text):
    assert not old.reposts(text)
    await old.press(card := card_with(old, f"{sender} (id"), "Not spam")
    assert any(sender in words(repost) for repost in old.reposts(text))
    assert "Not spam, decided by Admin" in words(as_now(old, card))


async def test_a_deleted_photo_comes_back(old):
    await old.press(card_with(old, "Painter"), "Not spam")
    assert old.group.from_bot[-1]["photo"] == photo()


@pytest.mark.parametrize("sender", ["Flagged", "Echo", "Asked", "Reactor", "Passer", SPAM[1]])
async def test_ban_on_an_old_card_bans_its_sender_in_the_linked_groups(old, sender):
    await old.press(card := card_with(old, f"From {sender} (id"), "Ban")
    if status(old, sender, "Twin") != "kicked":  # The bot had only flagged them.
        await old.press(as_now(old, card), "linked groups too")
    assert [status(old, sender, title) for title in ("Group", "Twin")] == ["kicked"] * 2
    assert status(old, sender, "Parted") == "left"


async def test_spam_on_an_old_card_removes_and_teaches(old):
    for text in (REPORTED, "Pasted words that no group has seen"):
        await old.press(shown(old.private, text), "Spam")
        assert old.labels()[-1] == ("spam", text)
    assert REPORTED not in standing(old, "Group")


async def test_an_old_mute_is_lifted(old):
    assert status(old, "Regular") == "restricted"
    await old.press(card_with(old, "may be stolen"), "Not spam")
    assert status(old, "Regular") == "member" and old.reposts(SPAM[7])


async def test_an_open_check_can_be_passed_and_a_passed_one_counts(old):
    await old.answer(person(old, "Held"))
    assert len(old.reposts(f"{DOUBTFUL} maybe")) == 1
    assert await stands(old, DOUBTFUL, sender=person(old, "Passer"))
    assert not await stands(old, DOUBTFUL, sender=person(old, "Inviter"))


async def test_a_request_to_join_is_approved_after_its_check(old):
    await old.answer(person(old, "Applicant"))
    assert status(old, "Applicant", "Strict") == "member"


async def test_an_open_appeal_is_answered_and_another_can_be_made(old):
    await old.press(shown(old.private, "Appeal in Group"), "Not spam")
    assert "agree" in all_said(private(old, "Appellant"))[-1]
    await old.press(private(old, "Silent").from_bot[-1], "look again", person(old, "Silent"))
    assert "Silent" in words(shown(old.private, "Appeal in Group"))


async def test_a_raid_goes_on_until_it_is_stopped(old):
    assert not await stands(old, QUESTION, "Raided", person(old, "Guest 1"))
    await old.press(shown(old.private, "Raid in Raided"), "Stop")
    assert await stands(old, HAM[0], "Raided", person(old, "Guest 2"))


async def test_a_raids_card_bans_its_own_raiders(old):
    for name in ("Guest 5", "Early 5"):
        assert not await stands(old, QUESTION, "Raided", person(old, name))
    await old.press(shown(old.private, "Raid in Raided"), "Ban them all")
    assert [status(old, name, "Raided") for name in ("Guest 5", "Early 5")] == ["kicked", "member"]


async def test_the_review_page_turns_and_rules(old):
    page = shown(old.private, "Waiting for you: ")
    await old.press(page, "Ban")
    assert status(old, "Echo") == "kicked"
    await old.press(page, "Next")
    assert "Echo" not in words(as_now(old, page))


async def test_the_digest_opens_its_cards(old):
    await old.press(shown(old.private, "2 messages in Spammed"), "1")
    await old.press(old.cards[-1], "Not spam")
    assert shown(old.named["Spammed"], ADVERT)


async def test_the_open_menu_works_and_settings_are_kept(old):
    await old.press(shown(old.private, "Settings for Partner"), "Watch only")
    assert await stands(old, ADVERT, "Partner")
    await menu(old, "Strict")
    values = {label.rpartition(": ")[2] for label in labels_on(old.private.from_bot[-1])}
    assert {"Careful", "Always", "Checked"} <= values


async def test_a_choice_of_cards_is_kept(old):
    reader = private(old, "Reader")
    before = len(reader.from_bot)
    assert not await stands(old, ADVERT, "Raided")
    assert len(reader.from_bot) == before


@pytest.mark.parametrize(
    ("text", "goes_in"),
    [
        ("The lottery is on", {"Group", "Twin"}),
        ("The raffle is on", {"Group", "Twin"}),
        ("See casino.example", {"Group", "Twin"}),
        (UNSEEN_ADVERT, {"Group", "Twin"}),
    ],
)
async def test_rules_and_lessons_reach_the_same_groups(old, text, goes_in):
    titles = ("Group", "Twin", "Partner", "Parted")
    assert {title for title in titles if not await stands(old, text, title)} == goes_in


async def test_a_pair_that_cannot_be_a_link_ends_and_its_admin_is_told_once(old):
    await old.wait(DAY)
    (told,) = (said for said in all_said(old.private) if "no longer share lessons" in said)
    assert told.startswith("Group and Partner")


@pytest.mark.parametrize("label", ["Share lessons", "Link all my groups"])
async def test_an_old_button_for_sharing_or_linking_says_where_to_go(old, label):
    assert "Send /settings" in await old.press(shown(old.private, "Settings for Partner"), label)


def sharing(*pairs):
    ids = "SELECT id, title FROM scopes JOIN groups ON name = 'group:' || chat"
    return [
        f"""INSERT INTO partners SELECT a.id, b.id, (SELECT max(author) FROM partners)
        FROM ({ids}) AS a, ({ids}) AS b
        WHERE a.id != b.id AND a.title IN {pair} AND b.title IN {pair}"""
        for pair in pairs
    ]


@pytest.mark.parametrize(
    ("pairs", "in_the_link", "ended"),
    [
        ([("Partner", "Parted")], {"Partner", "Parted"}, 1),
        ([("Partner", "Parted", "Strict")], {"Partner", "Parted", "Strict"}, 1),
        ([("Partner", "Parted"), ("Parted", "Strict")], {"Partner"}, 3),
        ([("Group", "Twin")], {"Partner"}, 1),
    ],
    ids=["two", "three", "a chain", "linked anyway"],
)
async def test_groups_that_all_shared_are_linked_for_lessons(db_path, pairs, in_the_link, ended):
    taught = """INSERT INTO scopes (name, edition, recipe)
        SELECT 'group:' || chat, 1, '' FROM groups WHERE title = 'Strict'"""
    async with reopened(FORMATS[1], db_path, PAUSE, taught, *sharing(*pairs)) as old:
        assert sum("no longer share" in said for said in all_said(old.private)) == ended
        spam = await old.say(seller := old.user(), LISTING, chat=old.named["Partner"])
        await old.command("/spam", spam)
        learnt = {
            title
            for title in ("Group", "Partner", "Parted", "Strict")
            if old.core.engine.classify(Message(LISTING), old.named[title].id, Terms()).copy_of
        }
        assert learnt == in_the_link
        assert old.named["Parted"].status(seller) == "left"


async def test_undo_passes_over_sharing_and_ends_an_old_link(db_path):
    later = "DELETE FROM history WHERE id > (SELECT id FROM history WHERE kind = 'sharing')"
    async with reopened(FORMATS[1], db_path, PAUSE, later) as old:
        for expected in ("about sharing lessons", "unlinked a group", "Undone: linking"):
            await old.say(old.admin, "/undo", chat=old.private)
            assert expected in all_said(old.private)[-1]
        assert not old.rows("SELECT * FROM groups WHERE link OR family")


async def test_trust_is_kept(old):
    await old.wait(NEW_TRUST_SECONDS)
    for name, is_trusted in (("Member", True), ("Friend", True), ("Doubted", False)):
        assert await stands(old, f"{SPAM[3]} {SPAM[5]}", sender=person(old, name)) == is_trusted


async def test_a_ban_still_sweeps_old_messages(old):
    await old.command(f"/ban {person(old, 'Chatty')['id']}")
    assert QUESTION not in standing(old, "Group")


async def test_an_old_upload_can_be_taken_back(old):
    async def exported():
        return (await browser.get(at + "export", params={"format": "jsonl"})).text

    browser, at = await signed_in(old), f"/{old.group.id}/"
    assert UPLOADED in await exported() and MISLABELLED in await exported()
    (upload,) = old.core.engine.uploads(old.group.id)
    await browser.submit(at + "take-back", upload=upload.id)
    assert UPLOADED not in await exported() and MISLABELLED in await exported()


async def test_undo_walks_back_through_the_old_history(old):
    async def undo():
        await old.command("/undo")
        await old.wait(60)

    await undo()
    for name in ("Booster", "Copier"):
        assert (status(old, name), status(old, name, "Twin")) == ("left", "left")
    assert old.reposts(UNSEEN_ADVERT)
    assert not old.reposts(HAM[6])  # It was swept in a batch, which confirmed nothing.
    await undo()
    assert status(old, "Pardoned") == "kicked"
    for _ in range(25):
        await undo()
    assert {status(old, name) for name in ("Pardoned", "Greeter")} == {"left"}
    assert await stands(old, "The lottery is on")
    assert not await stands(old, SPAM[1], sender=person(old, "Friend"))


async def test_old_rows_expire(old):
    await old.wait(62 * DAY)
    await old.say(old.member, QUESTION)
    await old.press(card_with(old, "From Flagged"), "Ban")
    assert status(old, "Flagged") == "member"


async def test_a_change_of_label_can_be_undone(db_path):
    """What came after it is dropped from the history, so that it is the next to be undone."""
    later = "DELETE FROM history WHERE id > (SELECT id FROM history WHERE kind = 'label')"
    async with reopened(FORMATS[1], db_path, PAUSE, later) as old:
        engine, message = old.core.engine, Message(MISLABELLED)
        assert engine.label_on(old.group.id, message).label == "ham"
        page = await (await signed_in(old)).submit(f"/{old.group.id}/labels", undo="")
        assert "Undone" in page.text
        example = engine.label_on(old.group.id, message)
        assert (example.label, example.origin.source) == ("spam", "import")


async def test_review_shows_incidents_that_have_no_message(old):
    browser, twin = await signed_in(old), old.named["Twin"]
    page = await browser.get(f"/{twin.id}/review?view=all")
    for text in ("Greeter", "It follows what was decided in a linked group"):
        assert text in page.text
    page = await browser.get(f"/{old.group.id}/review?view=all&q=Reactor")
    assert "reacts to messages" in page.text


async def test_not_spam_on_a_pasted_text_teaches_and_posts_nothing(old):
    text = "Pasted words that no group has seen"
    await old.press(card := shown(old.private, text), "Not spam")
    assert old.labels()[-1] == ("ham", text)
    assert "Not spam, decided by Admin" in words(as_now(old, card))
    assert not any(text in said for title in ("Group", "Twin") for said in standing(old, title))


async def test_not_spam_on_a_reaction_clears_its_sender_and_posts_nothing(old):
    before = all_said(old.group)
    await old.press(card := card_with(old, "From Reactor"), "Not spam")
    text = words(as_now(old, card))
    assert "reacts to messages" in text and "Not spam, decided by Admin" in text
    assert all_said(old.group) == before
    assert await stands(old, "so true", sender=person(old, "Reactor"))


# The file has no ban by id. One differs from a linked group's ban only in these two columns.
AS_A_BAN_BY_ID = "UPDATE incidents SET reason = 'command', parent = NULL WHERE id = 34"


@pytest.mark.parametrize("edits", [(), (AS_A_BAN_BY_ID,)], ids=["linked group's", "by id"])
async def test_a_ban_with_no_message_is_lifted_and_comes_back(db_path, edits):
    async with reopened(FORMATS[1], db_path, PAUSE, *edits) as old:
        twin, greeter = old.named["Twin"], person(old, "Greeter")
        assert twin.status(greeter) == "kicked"
        await old.say(old.admin, f"/unban {greeter['id']}", chat=twin)
        assert twin.status(greeter) == "left"
        await old.say(old.admin, "/undo", chat=twin)
        assert twin.status(greeter) == "kicked"
        assert not any("Greeter wrote" in said for said in all_said(twin))


async def test_not_spam_lifts_the_linked_groups_mute_too(old):
    assert status(old, "Regular", "Twin") == "restricted"
    await old.press(card_with(old, "may be stolen"), "Not spam")
    assert status(old, "Regular", "Twin") != "restricted"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "chat, id, joined FROM arrivals WHERE joined",
            "chat, id, joined FROM members WHERE joined",
        ),
        ("chat, id FROM arrivals WHERE passed", "chat, id FROM members WHERE passed"),
        ("id, bot FROM readers", "chat, bot FROM recipients WHERE has_started"),
        ("* FROM listeners", "chat, bot, wants, wanted_at FROM recipients WHERE wants NOT NULL"),
    ],
    ids=["joins", "passes", "who has started the bot", "choices of cards"],
)
def test_what_was_known_of_people_is_kept(db_path, before, after):
    known = query(shutil.copy(FORMATS[1], db_path), f"SELECT {before}")
    open_core(db_path, starter=False).db.close()
    assert sorted(query(db_path, f"SELECT {after}")) == sorted(known) != []


async def test_an_admins_language_is_kept(db_path):
    speaks = """INSERT INTO speakers
        SELECT DISTINCT id, 'de', 1800550000 FROM admins WHERE name = 'Admin'"""
    async with reopened(FORMATS[1], db_path, PAUSE, speaks) as old:
        assert not await stands(old, "The lottery is on")
        assert "Kein Spam" in " ".join(labels_on(old.private.from_bot[-1]))
