"""What one /spam means for those who write the same."""

import shutil

import pytest

from chatsieve.runtime.wiring import open_core
from tests.examples import ADVERT, HAM, UNSEEN_ADVERT
from tests.scene import DAY, Scene, photo, words
from tests.simulator import rights

OPENERS = [
    "Great post, thank you so much for sharing this",
    "Здравствуйте, подскажите пожалуйста, ещё актуально?",
    "Hi, I am new here, nice to meet you all",
    "good morning",
]
ADVERTS = [
    "Rare tulip bulbs straight from the farm, five for the price of three",
    "Делаю ремонт квартир быстро и недорого, обращайтесь",
    "Great post, thank you so much for sharing this @boost_example_shop",
    "Hello everyone, call me today on 555 010 0199",
]
FILE = {"file_id": "f", "file_unique_id": "u", "width": 9, "height": 9}
STICKER = FILE | {"type": "regular", "is_animated": False, "is_video": False, "set_name": "Cats"}
GIF = FILE | {"duration": 1, "file_name": "a-happy-cat-dances-on-the-table.gif.mp4"}
GIF_FILE = {name: GIF[name] for name in ("file_id", "file_unique_id", "file_name")}


@pytest.fixture(scope="module")
def with_starter(tmp_path_factory):
    open_core(path := tmp_path_factory.mktemp("starter") / "chatsieve.db").db.close()
    return path


@pytest.fixture
async def fresh(with_starter, db_path):
    async with Scene(shutil.copy(with_starter, db_path), starter=True) as scene:
        yield scene


async def test_copies_of_an_opener_are_only_doubtful(fresh):
    for opener in OPENERS:
        earlier = await fresh.say(fresh.user(), opener)
        for variant in (opener, f"{opener}!", f"{opener} 🙂"):
            await fresh.command("/spam", await fresh.say(fresh.user(), variant))
        later = await fresh.say(member := fresh.user(), opener)
        assert fresh.group.has(earlier) and fresh.group.has(later), opener
        assert fresh.group.status(member) == "member"
        assert "anyone could have written" in words(fresh.cards[-1])


async def test_copies_of_an_advert_are_confirmed_spam(fresh):
    for advert in ADVERTS:
        await fresh.command("/spam", await fresh.say(fresh.user(), advert))
        assert not fresh.group.has(await fresh.say(copier := fresh.user(), f"{advert} 🌷")), advert
        assert fresh.group.status(copier) == "kicked"
    assert fresh.group.has(await fresh.say(fresh.member, OPENERS[0]))  # It lacks the mention.


async def test_a_settled_member_who_quotes_a_scam_once_is_not_banned(scene):
    await scene.say(scene.member, "The water tap by the gate is leaking again today")
    await scene.wait(DAY + 600)
    await scene.command("/spam", await scene.say(scene.user(), ADVERT))
    assert not scene.group.has(await scene.say(scene.member, f"Scam: {ADVERT}"))
    assert "It repeats spam" in words(scene.cards[-1])
    assert scene.group.status(scene.member) == "member"
    await scene.say(scene.member, ADVERT)
    assert scene.group.status(scene.member) == "kicked"


FORWARD = {"type": "hidden_user", "sender_user_name": "Someone", "date": 1}


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (f"Scam: {UNSEEN_ADVERT}", {}),
        (f"{UNSEEN_ADVERT} - true?", {}),
        (f"{UNSEEN_ADVERT} ???", {}),
        (f"{UNSEEN_ADVERT}؟", {}),
        (f"{UNSEEN_ADVERT}？", {}),
        (UNSEEN_ADVERT, {"forward_origin": FORWARD}),
    ],
)
async def test_a_newcomer_who_quotes_a_scam_and_tries_again_is_not_banned(scene, text, fields):
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    asker = await scene.newcomer()
    for _ in range(3):
        assert not scene.group.has(await scene.say(asker, text, **fields))
    assert scene.group.status(asker) == "member"
    assert "It repeats spam" in words(scene.cards[-1])


async def test_a_bare_paste_after_some_talk_bans_only_the_second_time(scene):
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    await scene.say(asker := await scene.newcomer(), "Look what I was just sent")
    for status in ("member", "kicked"):
        assert not scene.group.has(await scene.say(asker, UNSEEN_ADVERT))
        assert scene.group.status(asker) == status


async def test_a_script_that_poses_as_a_warning_publishes_nothing_and_is_banned(scene):
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    script = await scene.newcomer()
    for status in ("member", "restricted", "kicked"):
        assert not scene.group.has(await scene.say(script, f"Scam: {UNSEEN_ADVERT}"))
        assert scene.group.status(script) == status
        await scene.wait(DAY + 60)
        scene.group.change(rights.plain(script, present=True), script)  # The mute is over.
    assert not scene.reposts(UNSEEN_ADVERT)


@pytest.mark.parametrize("media", [{"sticker": STICKER}, {"animation": GIF, "document": GIF_FILE}])
async def test_a_sticker_or_gif_is_never_a_copy(scene, media):
    earlier = await scene.say(scene.user(), **media)
    await scene.command("/spam", await scene.say(scene.user(), **media))
    later = await scene.say(scene.member, **media)
    assert scene.group.has(earlier) and scene.group.has(later)


async def test_a_reused_picture_goes_and_costs_nothing_more(scene):
    await scene.command(
        "/spam", await scene.say(scene.user(), photo=photo(), caption=UNSEEN_ADVERT)
    )
    for caption in HAM[:2]:
        assert not scene.group.has(await scene.say(scene.member, photo=photo(), caption=caption))
    assert scene.group.status(scene.member) == "member"


async def test_one_word_of_spam_stands_when_said_again(scene):
    await scene.command("/spam", await scene.say(scene.user(), "Viagra"))
    assert scene.group.has(await scene.say(scene.user(), "viagra"))
    assert not any("Flagged" in words(card) for card in scene.cards)


@pytest.mark.parametrize("way", ["Not spam", "Not spam on a copy", "/ham", "/undo"])
async def test_taking_a_label_back_frees_its_copies(scene, way):
    people = [scene.user() for _ in range(4)]
    await scene.say(people[0], UNSEEN_ADVERT)
    await scene.command("/spam", await scene.say(people[1], UNSEEN_ADVERT))
    for person in people[2:]:
        await scene.say(person, UNSEEN_ADVERT)
    (card,) = [card for card in scene.cards if "decided by" in words(card)]
    if way.startswith("/"):
        await scene.command(way, card)
        answer = words(scene.private.from_bot[-1])
    else:
        answer = await scene.press(card if way == "Not spam" else scene.cards[-1], "Not spam")
    spared = way == "Not spam on a copy"  # The admin's own ruling on the original stands.
    assert f"Restoring {3 - spared} messages" in answer
    assert [scene.group.status(person) for person in people].count("kicked") == spared
    assert sum(UNSEEN_ADVERT in words(each) for each in scene.group.from_bot) == 4 - spared
    assert not scene.rows("SELECT * FROM incidents WHERE waiting")


async def test_undoing_not_spam_bans_the_copies_again(scene):
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    await scene.say(copier := scene.user("Copier"), UNSEEN_ADVERT)
    await scene.press(scene.cards[0], "Not spam")
    await scene.command("/undo")
    assert scene.group.status(copier) == "kicked"
    assert "That bans Stranger, Copier again" in scene.said


async def test_a_retry_joins_the_first_incident(scene):
    tries = [ADVERT, ADVERT, ADVERT.replace("write to me now", "just ask me"), ADVERT[:48]]
    assert not any([scene.group.has(await scene.say(scene.member, text)) for text in tries])
    assert scene.group.status(scene.member) == "member"
    (card,) = scene.cards
    assert "tried 3 more times" in words(card)
    await scene.press(card, "Not spam")
    assert len(scene.group.from_bot) == 1


async def test_an_advert_in_custom_emoji_is_doubtful_and_then_known(scene):
    def emoji(ids):
        entities = [
            {"type": "custom_emoji", "offset": 2 * at, "length": 2, "custom_emoji_id": each}
            for at, each in enumerate(ids)
        ]
        return {"text": "🔤" * len(ids), "entities": entities}

    for innocent in ("1", "123", "111111111"):
        await scene.say(scene.member, **emoji(innocent))
    assert not scene.cards
    await scene.say(scene.user(), **emoji("earnmoney"))
    await scene.press(scene.cards[0], "Spam")
    assert not scene.group.has(await scene.say(scene.user(), **emoji("earnmoney")))
    assert scene.group.has(await scene.say(scene.member, **emoji("birthday!")))


@pytest.mark.parametrize(("text", "rule"), [(ADVERT, ""), (UNSEEN_ADVERT, "@boost_example_shop")])
async def test_undo_frees_a_copy_without_reposting_what_would_go_anyway(scene, text, rule):
    await scene.command(f"/block {rule}")
    await scene.say(scene.user(), text)
    await scene.press(scene.cards[0], "Spam")
    await scene.say(copier := scene.user(), text)
    assert scene.group.status(copier) == "kicked"
    await scene.command("/undo")
    assert (scene.group.status(copier), scene.reposts(text)) == ("left", [])


async def test_spam_again_after_undo_takes_down_the_copies_that_came_back(scene):
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    await scene.say(scene.user(), UNSEEN_ADVERT)
    await scene.command("/undo")
    assert len(scene.reposts(UNSEEN_ADVERT)) == 2
    await scene.press(scene.cards[0], "Spam")
    assert not scene.reposts(UNSEEN_ADVERT)


async def test_the_linked_channel_can_undo_its_own_spam(scene):
    group = scene.telegram.group("G", scene.admin, linked_channel=scene.telegram.channel("News"))
    message = await scene.say(scene.member, UNSEEN_ADVERT, chat=group)
    await scene.command("/spam", message, by=group.linked_channel)
    assert group.status(scene.member) == "kicked"
    await scene.say(group.linked_channel, "/undo", chat=group)
    assert group.status(scene.member) == "left"


async def test_a_copy_in_rare_look_alikes_is_still_a_copy(day_one):
    rare = str.maketrans("aeiolstrhu", "ɑєɩօłʂŧгհս")
    await day_one.command("/spam", await day_one.say(day_one.user(), ADVERTS[0]))
    await day_one.say(copier := day_one.user(), ADVERTS[0].translate(rare))
    assert day_one.group.status(copier) == "kicked"
    assert day_one.group.has(await day_one.say(day_one.member, OPENERS[2].translate(rare)[:17]))
