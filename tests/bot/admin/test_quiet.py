"""Only what needs a decision rings, and each chat chooses what comes at all."""

import pytest

from tests.examples import ADVERT, DOUBTFUL, HAM, QUESTION, VERY_DOUBTFUL
from tests.scene import DAY, labels_on, photo, words


def sounds(scene, part):
    sent = (call.params for call in scene.telegram.calls if call.method.startswith("send"))
    return [not params.get("disable_notification") for params in sent if part in words(params)]


async def test_only_a_card_that_needs_a_decision_rings(scene):
    await scene.say(scene.user(), photo=photo(), caption=ADVERT)
    await scene.say(await scene.newcomer(), DOUBTFUL)
    await scene.say(scene.member, DOUBTFUL)
    await scene.grant("can_restrict_members")
    await scene.say(scene.user(), ADVERT)
    assert sounds(scene, "(id ") == [False, False, True, True]


@pytest.mark.parametrize(
    ("choice", "cards"), [("Every card", 2), ("Only those", 1), ("A daily", 0)]
)
@pytest.mark.parametrize("in_log", [False, True])
async def test_each_chat_chooses(scene, choice, cards, in_log):
    chat = scene.telegram.group("Log", scene.admin, bot_rights=None) if in_log else scene.private
    await scene.say(scene.admin, f"/start chatsieve_log_{scene.group.id}", chat=chat)
    await scene.say(scene.admin, "/cards", chat=chat)
    await scene.press(chat.from_bot[-1], choice)
    for text in (ADVERT, DOUBTFUL):
        await scene.say(scene.user(), text)
    assert sum("(id " in words(each) for each in chat.from_bot) == cards
    assert not scene.group.from_bot


async def test_a_daily_digest_comes_once_and_only_with_news(scene):
    await scene.say(scene.admin, "/cards", chat=scene.private)
    await scene.press(scene.private.from_bot[-1], "A daily digest")
    for text in (ADVERT, DOUBTFUL):
        await scene.say(scene.user(), text)
    await scene.wait(DAY)
    digest = scene.private.from_bot[-1]
    assert "Group: 1 deleted, 0 held, 1 waiting" in words(digest)
    await scene.press(digest, "Review Group")
    await scene.press(scene.cards[-1], "Not spam")
    for _ in range(2):
        await scene.wait(DAY)
    assert sounds(scene, "last digest") == [True]


async def test_stop_ends_the_cards_until_start(scene):
    await scene.say(scene.admin, "/stop", chat=scene.private)
    await scene.say(scene.admin, "/stats", chat=scene.private)
    assert not scene.group.has(await scene.say(scene.user(), ADVERT))
    assert not (scene.cards or scene.group.from_bot)
    await scene.open_bot(scene.admin)
    await scene.say(scene.user(), ADVERT)
    assert len(scene.cards) == 1


@pytest.mark.parametrize("gap", [0, 3, 30])
async def test_forty_spam_make_a_few_messages_and_the_digest_keeps_up(scene, gap):
    before = len(scene.private.from_bot)
    for number in range(40):
        await scene.say(scene.user(), f"{ADVERT} {number}")
        await scene.wait(gap)
    sent = scene.private.from_bot[before:]
    (raid,) = (each for each in sent if "raid in group" in words(each).lower())
    *cards, digest = (each for each in sent if each is not raid)
    assert len(cards) == 6 and "34 removed, 0 waiting" in words(digest)
    await scene.press(digest, "1")
    await scene.press(scene.cards[-1], "Not spam")
    await scene.wait(5)
    assert "33 removed" in words(scene.private.standing[digest["message_id"]])
    await scene.say(scene.member, DOUBTFUL)
    assert sounds(scene, "Flagged") == [True]


async def test_a_card_says_who_the_sender_is_and_links_to_both(scene):
    for text in HAM[:3]:
        await scene.say(scene.member, text)
    await scene.wait(DAY + 600)
    message = await scene.say(scene.member, QUESTION)
    scene.group.edit(message, VERY_DOUBTFUL)
    await scene.say(await scene.newcomer(), DOUBTFUL)
    await scene.say(await scene.regular(), ADVERT)
    edit, new, trusted = scene.cards
    assert "Member, 4 messages · an edit" in words(edit)
    assert "New, 1 message · Profile" in words(new) and "Trusted, 2 messages" in words(trusted)
    inner = str(scene.group.id).removeprefix("-100")
    assert [each["url"] for each in edit["entities"] if "url" in each] == [
        f"tg://user?id={scene.member['id']}",
        f"https://t.me/c/{int(inner)}/{message['message_id']}",
    ]


async def test_a_score_has_its_scale_and_clues_are_words_that_tell(day_one):
    await day_one.say(day_one.member, f"{ADVERT}, and the best is that it is for you!")
    await day_one.press(day_one.cards[0], "Why?")
    text = words(day_one.cards[0])
    clues = text.partition("Points to spam: ")[2].splitlines()[0].split(", ")
    assert "delete from" in text and "earn" in clues
    assert not {"", "the", "and", "for", "you", "to", "me", "!"} & set(clues)


async def test_a_card_leads_with_words_and_keeps_figures_for_whoever_asks(scene):
    await scene.say(await scene.newcomer(), DOUBTFUL)
    await scene.say(scene.user(), photo=photo(), caption=ADVERT)
    for card in scene.cards:
        assert words(card).splitlines()[1].startswith("Its words")
        assert "score" not in words(card) and "Points to" not in words(card)
        assert "Only that group's admins" in await scene.press(card, "Why?", scene.member)
        await scene.press(card, "Why?")
        await scene.press(card, "Not spam")
    for card in scene.cards:
        assert "Spam score" in words(card) and "newcomer's message from about" in words(card)
        assert "Why?" not in labels_on(card)


async def test_a_card_links_to_a_message_only_while_it_stands(scene):
    def link():
        return [each["url"] for each in scene.cards[0]["entities"] if "t.me" in each.get("url", "")]

    await scene.say(scene.member, DOUBTFUL)
    assert link()
    await scene.press(scene.cards[0], "Spam")
    assert not link()
    await scene.press(scene.cards[0], "Not spam")
    assert link()[0].endswith(f"/{scene.reposts(DOUBTFUL)[0]['message_id']}")


async def test_review_asks_for_the_group_and_pages_through_one_message(scene):
    await scene.say(scene.admin, "/stop", chat=scene.private)
    scene.telegram.group("Other", scene.admin)
    for number in range(12):
        await scene.say(scene.user(f"Sender{number}x"), DOUBTFUL if number < 2 else ADVERT)
    await scene.say(scene.admin, "/review", chat=scene.private)
    assert labels_on(scene.private.from_bot[-1]) == ["Group (2)", "Other"]
    await scene.press(scene.private.from_bot[-1], "Group")
    seen = []
    while True:
        (page,) = scene.cards
        seen.append(words(page).split("Sender")[1].partition("x")[0])
        if len(seen) == 1:
            await scene.press(page, "Not spam")
            assert "decided by Admin" in words(scene.cards[0])
        if "Next ›" not in labels_on(page):
            break
        await scene.press(page, "Next")
    assert list(dict.fromkeys(seen)) == ["1", "0", *map(str, range(11, 1, -1))]
