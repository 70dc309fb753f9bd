"""The menu of settings, and the question that a new group is asked."""

import html

import pytest

from chatsieve.admin import markets, menu
from chatsieve.store import groups
from chatsieve.store.groups import SETTINGS
from chatsieve.telegram.keyboards import button
from chatsieve.wording import menu_words
from chatsieve_model.engine import Terms
from chatsieve_model.records import Message
from tests.examples import ADVERT, HAM
from tests.formats.make import signed_in
from tests.open_bot import open_to_anyone
from tests.scene import labels_on, photo, start_command, words
from tests.shared_data import OWN_DATA, rows

FITS_A_PHONE = 34  # Characters on a button, at 360 px
ANSWERS = [("/settings", "Settings for Group"), ("/stats", "Spam stopped"), ("/cards", "Which")]


async def test_answers_go_to_the_private_chat_and_leave_no_trace(scene):
    for command, answer in ANSWERS:
        await scene.command(command)
        assert answer in words(scene.private.from_bot[-1])
    assert not scene.group.messages and not scene.group.from_bot


@pytest.mark.parametrize("anonymous", [False, True])
async def test_an_admin_whom_the_bot_cannot_reach_gets_a_link(scene, anonymous):
    for command, answer in ANSWERS:
        scene.group.promote(shy := scene.user(), ["can_delete_messages", "is_anonymous"])
        await scene.command(command, by=scene.group.info if anonymous else shy)
        assert answer not in scene.said
        link = start_command(scene.group.from_bot[-1])
        assert "Only that group's admins" in words(await scene.open_bot(scene.member, link))
        assert answer in words(await scene.open_bot(shy, link))


async def test_each_line_has_its_value_and_opens_to_its_choices(scene):
    lines = labels_on(main := await scene.settings())
    assert all(len(row) == 1 for row in main["reply_markup"]["inline_keyboard"])
    assert lines[:3] == ["Mode: Enforce", "Strictness: Normal", "Spammers: Ban"]
    await scene.press(main, "Strictness")
    page = scene.private.from_bot[-1]
    assert labels_on(page) == ["Careful", "✓ Normal", "Strict", "‹ Back"]
    assert "Careful – I aim to delete at most 1 in 10,000" in words(page)
    assert "Strict – I aim to delete at most 1 in 500" in words(page)
    browser = await signed_in(scene)
    web = html.unescape((await browser.get(f"/{scene.group.id}/settings")).text)
    for setting in menu.settings(scene.core, groups.current(scene.core.db, scene.group.id)):
        assert f"{setting.title}: {setting.value}" in web
        assert all(choice.meaning.text in web for choice in setting.choices)


def test_every_choice_has_a_sentence_and_every_line_fits():
    for setting, offered in SETTINGS.items():
        assert setting == "language" or menu_words.MEANINGS[setting].keys() == offered.keys()
        for choice in offered:
            title, value = menu_words.TITLES[setting](), menu_words.VALUES[setting][choice]()
            assert len(menu_words.LINE(setting=title, value=value)) <= FITS_A_PHONE


async def old_menu(scene, chat, verb, *arguments):
    markup = {"inline_keyboard": [[button("Old", verb, scene.group.id, *arguments)]]}
    scene.core.say(chat.id, {"text": "Settings", "reply_markup": markup})
    await scene.say(scene.member, "hello")
    return chat.from_bot[-1]


async def test_a_menu_that_stands_in_the_group_works_and_moves_to_private(scene):
    await scene.press(await old_menu(scene, scene.group, "set", "sanction", "mute"), "Old")
    assert "Spammers: Mute" in labels_on(scene.private.from_bot[-1])
    assert not scene.group.from_bot


async def test_a_button_that_means_nothing_now_says_so(scene):
    for data in (["gone"], ["menu", "gone"], ["menu", "cas"]):
        assert "out of date" in await scene.press(
            await old_menu(scene, scene.private, *data), "Old"
        )


async def added(scene, by, **options):
    group = scene.telegram.group("New", by, **options)
    await scene.settle()
    return group


def chosen(scene, group):
    now = groups.current(scene.core.db, group.id)
    return bool(now.adverts), now.checks


async def test_each_answer_to_the_question_sets_the_group_up_with_one_undo(scene):
    group = await added(scene, scene.admin)
    question = scene.private.from_bot[-1]
    assert "What kind of group is New?" in words(question) and not group.from_bot
    await scene.press(question, "A channel's comments")
    group.join(commenter := scene.user())
    assert not group.has(await scene.say(commenter, chat=group, photo=photo(), caption=HAM[0]))
    await scene.press(question, "Buying, selling and hiring")
    assert chosen(scene, group) == (True, "doubt")
    await scene.say(scene.admin, "/undo", chat=group)
    assert chosen(scene, group) == (False, "links")
    await scene.press(question, "A chat")
    assert chosen(scene, group) == (False, "doubt")
    assert not labels_on(scene.private.standing[question["message_id"]])


@open_to_anyone
async def test_in_the_group_only_an_admin_can_answer_even_after_an_upgrade(scene):
    group = await added(scene, owner := scene.user(), kind="group")
    (question,) = group.from_bot
    assert "Only that group's admins" in await scene.press(question, "Buying", scene.member)
    assert chosen(scene, group) == (False, "doubt")
    upgraded = group.upgrade()
    await scene.settle()
    assert "Honest adverts stand" in await scene.press(question, "Buying", owner)
    assert chosen(scene, upgraded) == (True, "doubt")


async def test_it_is_asked_once_the_bot_can_delete_and_not_again(scene):
    group = await added(scene, scene.admin, bot_rights=["can_delete_messages"])
    await scene.press(scene.private.from_bot[-1], "Buying")
    for rights in ([], ["can_delete_messages", "can_restrict_members"]):
        group.promote(scene.telegram.bot, rights)
        await scene.settle()
    confirmation = scene.private.from_bot[-1]
    assert "New is guarded" in words(confirmation) and not labels_on(confirmation)


FLEA_MARKET = [row for row in rows(OWN_DATA / "flea_market.jsonl") if row["half"] == "train"]


def scoring(scene, label, verdict, in_a_market, posts=FLEA_MARKET, is_plain=True):
    """The posts that have those verdicts, without and with adverts welcome."""
    found = []
    for text in (row["text"] for row in posts if row["label"] == label):
        here, there = (
            scene.core.engine.classify(Message.of(text), None, Terms(adverts=welcome))
            for welcome in (False, True)
        )
        has_margin = here.score - there.score >= markets.ADVERT_MARGIN
        if (here.verdict, there.verdict, has_margin) == (verdict, in_a_market, is_plain):
            found.append(text)
    return found


async def clear(scene, texts, sender=None):
    for text in texts:
        await scene.command("/ham", await scene.say(sender or scene.user(), text))


async def test_until_the_admins_choose_no_members_honest_advert_is_deleted(day_one):
    first, second, *_ = scoring(day_one, "ham", "spam", "ham")
    await day_one.say(seller := day_one.member, HAM[0])
    await day_one.wait(2 * 86_400)
    assert day_one.group.has(await day_one.say(seller, first))
    assert "may be an honest advert" in words(day_one.cards[-1])
    assert not day_one.group.has(await day_one.say(day_one.user(), second))
    assert not day_one.group.has(await day_one.say(seller, ADVERT))
    await day_one.choose("No adverts")
    assert not day_one.group.has(await day_one.say(seller, second))


async def test_a_spared_advert_is_flagged_whoever_sent_it_and_is_no_plain_talk(day_one):
    seller = await day_one.regular()
    await day_one.say(day_one.member, HAM[0])
    await day_one.say(seller, HAM[1])
    await day_one.wait(2 * 86_400)
    adverts = scoring(day_one, "ham", "spam", "ham")
    for sender, advert in zip((day_one.member, seller), adverts, strict=False):
        posted = await day_one.say(sender, advert)
        assert day_one.group.has(posted) and advert[:30] in words(day_one.cards[-1])
        graded = day_one.rows("SELECT grade FROM talk WHERE message = ?", posted["message_id"])
        assert graded == [("suspect",)]


async def test_copied_settings_choose_for_the_other_groups_too(linked):
    await linked.choose("No adverts")
    page = await linked.open_bot(linked.admin, f"/start chatsieve_links_{linked.group.id}")
    await linked.press(page, "Copy")
    assert not groups.current(linked.core.db, linked.second.id).may_be_a_market


async def test_clearing_five_senders_adverts_welcomes_them_until_an_admin_objects(day_one):
    adverts = scoring(day_one, "ham", "unsure", "ham")
    await clear(day_one, adverts[:4])
    assert not chosen(day_one, day_one.group)[0]
    await clear(day_one, adverts[4:5])
    assert chosen(day_one, day_one.group)[0]
    await day_one.command("/undo")
    assert not chosen(day_one, day_one.group)[0]
    await clear(day_one, adverts[4:5])
    told = [each for each in day_one.private.from_bot if "keep clearing" in words(each)]
    assert "can count as spam" in await day_one.press(told[-1], "No adverts")
    await clear(day_one, adverts[5:])
    assert not chosen(day_one, day_one.group)[0]


async def test_posting_adverts_or_clearing_one_senders_makes_no_market(day_one):
    adverts = scoring(day_one, "ham", "unsure", "ham")
    for text in adverts[:6]:
        await day_one.say(day_one.user(), text)
    await clear(day_one, adverts[6:], day_one.member)
    assert not chosen(day_one, day_one.group)[0]


async def test_clearing_other_doubtful_messages_too_makes_no_market(day_one):
    adverts = scoring(day_one, "ham", "unsure", "ham")
    others = scoring(day_one, "spam", "unsure", "unsure", is_plain=False)
    await clear(day_one, [*adverts[:2], *others[:3], *adverts[2:6]])
    assert len(others) >= 3 and not chosen(day_one, day_one.group)[0]


async def test_clearing_what_would_only_just_pass_in_a_market_makes_none(day_one):
    posts = rows(OWN_DATA / "market.jsonl")
    borderline = [
        text
        for label in ("ham", "spam")
        for text in scoring(day_one, label, "unsure", "ham", posts, is_plain=False)
    ]
    await clear(day_one, borderline[:6])
    assert len(borderline) >= 6 and not chosen(day_one, day_one.group)[0]
