"""What the text in a picture leads to. Here a picture's bytes are its text."""

import asyncio
import logging

import pytest

from chatsieve.core import Source
from chatsieve.features.pictures import picture_text
from chatsieve.features.pictures.reading import Reading, Unreadable
from chatsieve.runtime import forgetting
from chatsieve.runtime.wiring import Sources
from chatsieve_model.engine import Terms
from chatsieve_model.records import Message
from tests.examples import ADVERT, DOUBTFUL, HAM, QUESTION, UNSEEN_ADVERT
from tests.scene import DAY, Scene, all_said, choice_on, words


class Literal:
    """Stands in for the worker process, so that these run without the extra."""

    def __init__(self):
        self.read_so_far, self.gate = [], asyncio.Event()
        self.waiting = 0
        self.gate.set()

    async def read(self, data):
        self.waiting += 1
        await self.gate.wait()
        self.read_so_far.append(data.decode())
        if not data:
            raise Unreadable("crashed")
        return Reading(data.decode())

    async def close(self):
        """There is no process."""


@pytest.fixture
async def seeing(trained):
    sources = Sources()
    sources.reader, sources.offered = Literal(), {"pictures": Source("", sources.read)}
    async with Scene(trained, sources=sources) as scene:
        scene.reader = sources.reader
        yield scene


async def show(scene, sender, text, **fields):
    return await scene.say(sender, photo=[scene.file(text.encode())], **fields)


async def test_on_its_score_a_picture_is_held_from_a_newcomer_and_flagged_from_a_member(seeing):
    user = await seeing.newcomer()
    assert not seeing.group.has(await show(seeing, user, ADVERT))
    assert f"In the picture: {ADVERT}" in words(seeing.cards[0])
    assert seeing.group.has(await show(seeing, seeing.member, ADVERT, caption="is this a scam?"))
    assert "Flagged" in words(seeing.cards[1])
    await seeing.open_bot(user)
    await seeing.answer(user)
    (repost,) = seeing.reposts("wrote:")
    assert "photo" in repost and ADVERT not in words(repost)


async def test_a_harmless_picture_stands_and_is_never_learnt(seeing):
    assert seeing.group.has(await show(seeing, await seeing.newcomer(), QUESTION))
    regular = await seeing.regular()
    for text in HAM[2:4]:
        await seeing.say(regular, text)
    await seeing.command("/why", await show(seeing, regular, HAM[0], caption=HAM[1]))
    assert HAM[0] in words(seeing.cards[0])
    await seeing.wait(DAY + 600)
    await seeing.say(seeing.member, "hello")
    learnt = [text for _, text in seeing.labels("automatic")]
    assert HAM[1] in learnt and not any(HAM[0] in text for text in learnt)


async def test_harmless_words_on_either_side_hide_nothing(seeing):
    padding = " ".join(HAM[:2])
    assert not seeing.group.has(await show(seeing, seeing.user(), padding, caption=ADVERT))
    assert not seeing.group.has(
        await show(seeing, await seeing.newcomer(), ADVERT, caption=padding)
    )


async def test_a_blocked_phrase_in_a_picture_deletes_with_no_strike(seeing):
    await seeing.command("/block shop.example")
    assert not seeing.group.has(await show(seeing, seeing.member, "https://shop.example/x"))
    assert seeing.rows("SELECT strike FROM incidents") == [(0,)]
    assert "shop.example" in words(seeing.cards[0])


async def test_passing_the_check_does_not_bring_back_a_blocked_picture(seeing):
    await seeing.choose("Also links")
    await seeing.command("/block shop.example")
    await show(seeing, user := await seeing.newcomer(), "shop.example")
    await seeing.open_bot(user)
    await seeing.answer(user)
    assert not seeing.reposts("wrote this")


async def test_a_cropped_copy_is_known_by_its_words_and_undo_restores_it(seeing):
    earlier = await show(seeing, seeing.user(), UNSEEN_ADVERT.removeprefix("Cheap "))
    await seeing.command("/spam", await show(seeing, seeing.user(), UNSEEN_ADVERT, caption="look"))
    assert UNSEEN_ADVERT in seeing.labels()[0][1]
    later = await show(
        seeing, seeing.member, UNSEEN_ADVERT.replace("and likes ", ""), caption="wow"
    )
    assert not (seeing.group.has(earlier) or seeing.group.has(later))
    assert seeing.group.status(seeing.member) == "member"
    await seeing.command("/undo")
    assert (len(seeing.reposts("wrote this")), seeing.labels()) == (3, [])


async def test_a_caption_keeps_its_copies_when_the_picture_has_text_too(seeing):
    picture = await show(seeing, seeing.user(), " ".join(HAM[:3]), caption=UNSEEN_ADVERT)
    await seeing.command("/spam", picture)
    await seeing.say(seeing.member, UNSEEN_ADVERT)
    assert seeing.group.status(seeing.member) == "kicked"


async def test_clearing_a_screenshot_clears_it_again_but_not_the_scam_in_it(seeing):
    first = await show(seeing, seeing.member, ADVERT)
    await seeing.press(seeing.cards[0], "Not spam")
    assert seeing.group.has(await seeing.say(await seeing.newcomer(), photo=first["photo"]))
    assert not seeing.core.engine.classify(Message(ADVERT), seeing.group.id, Terms()).copy_of


async def test_a_trusted_members_picture_is_read_only_when_an_admin_labels_it(seeing):
    picture = await show(seeing, await seeing.regular(), UNSEEN_ADVERT)
    await show(seeing, seeing.admin, QUESTION)
    assert seeing.reader.read_so_far == []
    await seeing.command("/spam", picture)
    ((label, text),) = seeing.labels()
    assert (label, UNSEEN_ADVERT in text) == ("spam", True)


@pytest.mark.parametrize("kind", ["video", "animation", "sticker", "document", "image file"])
async def test_thumbnails_and_image_files_are_read(seeing, kind):
    file, whole = seeing.file(ADVERT.encode()), seeing.file(b"") | {"duration": 1}
    if kind == "image file":
        content = {"document": file | {"mime_type": "image/png"}}
    else:
        content = {kind: whole | {"thumbnail": file, "is_animated": True}}
    seeing.group.post(await seeing.newcomer(), **content)
    await seeing.settle()
    assert "Held" in words(seeing.cards[0]) and "text in its picture" in words(seeing.cards[0])
    seeing.telegram.calls.clear()  # The stand-in files lack some of their kinds' fields.


async def test_a_sticker_is_no_distinctive_copy_whatever_it_says(seeing):
    sticker = seeing.file(UNSEEN_ADVERT.encode()) | {"is_animated": False, "is_video": False}
    sticker["type"] = "regular"
    await seeing.command("/spam", await seeing.say(seeing.user(), sticker=sticker))
    assert seeing.group.has(await seeing.say(seeing.member, sticker=sticker))


async def test_an_album_goes_whole_for_one_picture(seeing):
    user = await seeing.newcomer()
    album = [
        seeing.group.post(user, photo=[seeing.file(text.encode())], media_group_id="a")
        for text in (HAM[0], ADVERT, HAM[1])
    ]
    await seeing.settle()
    assert (any(map(seeing.group.has, album)), len(seeing.cards)) == (False, 1)


async def test_the_picture_that_counts_is_the_one_that_stands_now(seeing):
    advert, harmless = ([seeing.file(text.encode())] for text in (ADVERT, QUESTION))
    mended = seeing.group.post(await seeing.newcomer(), photo=advert)
    seeing.group.edit(mended, photo=harmless)
    swapped = await seeing.say(await seeing.newcomer(), photo=harmless)
    seeing.group.edit(swapped, photo=[seeing.file(ADVERT.encode())])
    await seeing.settle()
    assert (seeing.group.has(mended), seeing.group.has(swapped)) == (True, False)


async def test_one_file_is_read_once_even_if_it_kills_the_worker(seeing):
    for photo in ([seeing.file(b"")], [seeing.file(ADVERT.encode())]):
        sent = [seeing.group.post(seeing.user(), photo=photo) for _ in range(3)]
        await seeing.settle()
    assert (seeing.reader.read_so_far, len(seeing.cards)) == (["", ADVERT], len(sent))


async def test_a_passing_failure_to_fetch_is_tried_again_and_logs_no_token(seeing, caplog):
    caplog.set_level(logging.INFO)
    seeing.telegram.fail("getFile", 400, "Bad Request: wrong file_id", times=2)
    picture = await show(seeing, await seeing.newcomer(), ADVERT)
    await seeing.wait(5)
    assert not seeing.group.has(picture)
    seeing.telegram.download = lambda path: (502, path.encode()) if "/file/" in path else None
    assert seeing.group.has(await show(seeing, await seeing.newcomer(), ADVERT))
    ours = [each.getMessage() for each in caplog.records if each.name.startswith("chatsieve")]
    assert "download failed" in str(ours) and "sandbox-token" not in str(ours)


async def test_a_crowd_hides_no_advert_and_groups_take_turns(seeing):
    quiet = seeing.telegram.group("Quiet", seeing.admin)
    await seeing.command("/block shop.example")
    seeing.reader.gate.clear()
    for number in range(80):
        seeing.group.post(seeing.user(), photo=[seeing.file(f"build {number}".encode())])
    hidden = seeing.group.post(seeing.member, photo=[seeing.file(b"shop.example")])
    quiet.post(seeing.member, photo=[seeing.file(QUESTION.encode())])
    spam, settling = seeing.group.post(seeing.user(), ADVERT), asyncio.create_task(seeing.settle())
    await asyncio.to_thread(seeing.telegram.wait_until, lambda: not seeing.group.has(spam))
    seeing.clock.now += 3600
    seeing.reader.gate.set()
    await settling
    assert len(seeing.reader.read_so_far) == 82 and not seeing.group.has(hidden)
    assert seeing.reader.read_so_far.index(QUESTION) <= 2


async def test_the_switch_stops_the_reading(seeing):
    await seeing.choose("Don't read pictures")
    assert seeing.group.has(await show(seeing, await seeing.newcomer(), ADVERT))
    assert not seeing.telegram.calls_to("getFile")


async def test_forget_erases_what_was_read(seeing):
    await show(seeing, seeing.member, "Keeps bees, and mends clocks")
    forgetting.forget_user(seeing.core, seeing.member["id"])
    assert "bees" not in "".join(seeing.core.db.conn.iterdump())


async def test_two_pictures_shown_at_once(seeing):
    for text in (ADVERT, UNSEEN_ADVERT):
        seeing.private.post(seeing.admin, None, photo=[seeing.file(text.encode())])
    await seeing.settle()
    await seeing.wait(30)
    cards = all_said(seeing.private)[-2:]
    first = seeing.private.from_bot[-2]
    await seeing.press(first, "Spam")
    assert all("In the picture" in t for t in cards), (cards, seeing.labels())


def places_for(scene, text):
    """Where else members see a picture."""
    channel = scene.telegram.channel("Elsewhere")
    origin = {"type": "channel", "chat": channel, "message_id": 1, "date": 1}
    quoted, block, paid = ({"photo": [scene.file(text.encode())]} for _ in range(3))
    collage = {"type": "collage", "blocks": [{"type": "photo"} | block]}
    return [
        {"text": HAM[0], "external_reply": {"origin": origin, "chat": channel} | quoted},
        {"rich_message": {"blocks": [collage]}},
        {"paid_media": {"star_count": 1, "paid_media": [{"type": "photo"} | paid]}},
    ]


@pytest.mark.parametrize("text, stands", [(ADVERT, False), (QUESTION, True)])
async def test_a_picture_is_read_wherever_members_see_it(seeing, text, stands):
    for fields in places_for(seeing, text):
        message = await seeing.say(await seeing.newcomer(), **fields)
        assert seeing.group.has(message) == stands, fields
        await seeing.wait(600)
    assert seeing.reader.read_so_far == [text] * 3


async def test_a_member_who_quotes_a_known_scam_picture_is_only_flagged(seeing):
    await seeing.command("/spam", await show(seeing, seeing.user(), ADVERT))
    assert seeing.group.has(await seeing.say(seeing.member, **places_for(seeing, ADVERT)[0]))


@pytest.mark.parametrize("text, stands", [(ADVERT, False), ("NEW YORK MARATHON", True)])
async def test_a_profile_picture_is_part_of_the_profile(seeing, text, stands):
    name = seeing.file(text.encode())["file_id"]
    keys = [f"{size}_file_{kind}" for size in ("small", "big") for kind in ("id", "unique_id")]
    user = await seeing.newcomer(photo=dict.fromkeys(keys, name))
    assert seeing.group.has(await seeing.say(user, "so true")) == stands
    assert seeing.reader.read_so_far == [text]


async def test_one_senders_blank_pictures_crowd_out_nobody_elses(seeing):
    spammer = await seeing.newcomer()
    seeing.reader.gate.clear()
    for _ in range(60):
        seeing.group.post(seeing.member, photo=[seeing.file(b" ")])
    advert = seeing.group.post(spammer, photo=[seeing.file(ADVERT.encode())])
    last, settling = seeing.group.post(seeing.user(), ADVERT), asyncio.create_task(seeing.settle())
    await asyncio.to_thread(seeing.telegram.wait_until, lambda: not seeing.group.has(last))
    seeing.reader.gate.set()
    await settling
    assert not seeing.group.has(advert)
    assert seeing.reader.read_so_far.index(ADVERT) < 25


async def test_an_admins_picture_does_not_wait_for_a_crowds(seeing):
    seeing.reader.gate.clear()
    for _ in range(20):
        seeing.group.post(seeing.user(), photo=[seeing.file(b" ")])
    seeing.private.post(seeing.admin, None, photo=[seeing.file(ADVERT.encode())])
    settling = asyncio.create_task(seeing.settle())
    await asyncio.to_thread(seeing.telegram.wait_until, lambda: seeing.reader.waiting == 2)
    seeing.reader.gate.set()
    await settling
    assert seeing.reader.read_so_far.index(ADVERT) <= 2


@pytest.mark.parametrize("text, reposts", [("shop.example", 0), (QUESTION, 1)])
async def test_the_check_brings_no_picture_back_before_it_is_read(seeing, text, reposts):
    await seeing.command("/block shop.example")
    user = await seeing.newcomer()
    seeing.telegram.fail("getFile", 429, "Too Many Requests", retry_after=600)
    await show(seeing, user, text, caption=DOUBTFUL)
    query = seeing.telegram.press(user, notice := seeing.callouts[-1], choice_on(notice))
    await seeing.settle()
    assert "back" in seeing.telegram.answers[query]["text"]
    await seeing.wait(600)
    in_private = seeing.private.id
    methods = [at.method for at in seeing.telegram.calls if at.params.get("chat_id") != in_private]
    assert [each for each in methods if each in ("getFile", "sendPhoto")] == [
        *["getFile"] * 2,
        *["sendPhoto"] * reposts,
    ]


@pytest.mark.parametrize("kind", ["image/bmp", "image/png"])
async def test_a_file_that_the_reader_cannot_decode_is_read_by_its_thumbnail(seeing, kind):
    document = seeing.file(b"") | {"mime_type": kind}
    document["thumbnail"] = seeing.file(ADVERT.encode())
    assert not seeing.group.has(await seeing.say(await seeing.newcomer(), document=document))
    seeing.telegram.calls.clear()  # The stand-in file has a photo's fields.


async def test_a_full_queue_takes_no_more_and_leaves_other_groups_theirs(seeing, monkeypatch):
    monkeypatch.setattr(picture_text, "MOST_WAITING", 3)
    quiet = seeing.telegram.group("Quiet", seeing.admin)
    await seeing.settle()
    seeing.reader.gate.clear()
    for number in range(8):
        seeing.group.post(seeing.user(), photo=[seeing.file(f"build {number}".encode())])
    quiet.post(seeing.member, photo=[seeing.file(QUESTION.encode())])
    spam, settling = seeing.group.post(seeing.user(), ADVERT), asyncio.create_task(seeing.settle())
    await asyncio.to_thread(seeing.telegram.wait_until, lambda: not seeing.group.has(spam))
    seeing.reader.gate.set()
    await settling
    assert set(seeing.reader.read_so_far) == {"build 0", "build 1", "build 2", QUESTION}


@pytest.mark.parametrize("text, reposts", [("shop.example", 0), (QUESTION, 1)])
async def test_a_picture_that_found_no_room_is_read_before_it_comes_back(
    seeing, monkeypatch, text, reposts
):
    monkeypatch.setattr(picture_text, "MOST_WAITING", 0)
    await seeing.command("/block shop.example")
    await show(seeing, user := await seeing.newcomer(), text, caption=DOUBTFUL)
    await seeing.tap(user)
    await seeing.wait(30)
    assert seeing.reader.read_so_far == [text]
    assert len(seeing.reposts("wrote:")) == reposts
