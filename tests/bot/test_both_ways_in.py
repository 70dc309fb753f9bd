"""The main scenes under `chatsieve run` and under `attach`, whose JSON differs from the wire's."""

import shutil

import pytest

from tests.attached import AttachedScene
from tests.examples import ADVERT, DOUBTFUL, QUESTION, UNSEEN_ADVERT
from tests.polls import poll
from tests.scene import Scene, labels_on, photo, pinged, words
from tests.simulator.wire import omit

MARKUP = "<b>1 < 2</b> & *more*"
PLACE = {"latitude": 1.5, "longitude": 2.5}
FILE = {"file_id": "f", "file_unique_id": "f"}
CONTENTS = {
    "text": {"text": f"{ADVERT} {MARKUP}"},
    "photo": {"photo": photo(), "caption": f"{ADVERT} {MARKUP}"},
    "video": {"video": FILE | {"width": 9, "height": 9, "duration": 1}, "caption": ADVERT},
    "poll": {"poll": poll(ADVERT, explanation="Why", description="About")},
    "contact": {"contact": {"phone_number": "1", "first_name": ADVERT}},
    "venue": {"location": PLACE, "venue": {"location": PLACE, "title": ADVERT, "address": "A"}},
    "checklist": {"checklist": {"title": ADVERT, "tasks": [{"id": 1, "text": "Write"}]}},
    "rich message": {"rich_message": {"blocks": [{"type": "paragraph", "text": ADVERT}]}},
}


@pytest.fixture(params=["run", "attach"])
async def scene(request, trained):
    kind = AttachedScene if request.param == "attach" else Scene
    async with kind(trained) as scene:
        if kind is AttachedScene:  # There, admins must ask for checks.
            await scene.choose("When in doubt")
            await scene.wait(600)
        yield scene


async def test_spam_is_deleted_with_a_card_and_talk_stays(scene):
    assert scene.group.has(await scene.say(scene.member, QUESTION))
    assert not scene.group.has(await scene.say(scene.user(), ADVERT))
    (card,) = scene.cards
    assert ADVERT in words(card)
    assert labels_on(card) == ["Spam", "Not spam", "Ban", "Why?"]


@pytest.mark.parametrize("kind", CONTENTS)
async def test_not_spam_puts_it_back(scene, kind):
    assert not scene.group.has(await scene.say(scene.member, **CONTENTS[kind]))
    await scene.press(scene.cards[0], "Not spam")
    assert scene.reposts("Member wrote")
    assert ADVERT in str(scene.group.from_bot[-1])
    assert [label for label, _ in scene.labels()] == ["ham"]


async def test_an_album_goes_whole_and_comes_back_with_its_caption_as_written(scene):
    caption, bold = f"{ADVERT} {MARKUP}", {"type": "bold", "offset": 0, "length": 4}
    first = {"photo": photo("a"), "caption": caption, "caption_entities": [bold]}
    parts = [
        scene.group.post(scene.member, media_group_id="7", **fields)
        for fields in (first, {"photo": photo("b")})
    ]
    await scene.settle()
    assert not any(map(scene.group.has, parts))
    await scene.press(scene.cards[0], "Not spam")
    album = [message for message in scene.group.from_bot if "media_group_id" in message]
    assert [message["photo"] for message in album] == [photo("a"), photo("b")]
    assert album[0]["caption"].endswith(caption)
    assert "bold" in [entity["type"] for entity in album[0]["caption_entities"]]


async def test_spam_bans_and_undo_takes_it_all_back(scene):
    message = await scene.say(scene.member, UNSEEN_ADVERT)
    await scene.command("/spam", message)
    assert (scene.group.has(message), scene.group.status(scene.member)) == (False, "kicked")
    assert scene.labels() == [("spam", UNSEEN_ADVERT)]
    await scene.command("/undo")
    assert (scene.labels(), scene.group.status(scene.member)) == ([], "left")
    assert scene.reposts(UNSEEN_ADVERT)


async def test_an_edit_into_spam_is_deleted(scene):
    message = await scene.say(scene.member, QUESTION)
    scene.group.edit(message, ADVERT)
    await scene.settle()
    assert not scene.group.has(message)


async def test_a_held_message_comes_back_after_the_check(scene):
    user = await scene.newcomer()
    assert not scene.group.has(await scene.say(user, DOUBTFUL))
    assert pinged(scene.callouts[0]) == [user["id"]]
    await scene.open_bot(user)
    await scene.answer(user)
    assert scene.reposts(DOUBTFUL)


async def test_an_appeal_is_heard_and_answered(scene):
    await scene.say(scene.member, ADVERT)
    await scene.press(await scene.open_bot(scene.member), "look again", scene.member)
    assert "Appeal" in words(scene.cards[-1])
    await scene.press(scene.cards[-1], "Not spam")
    assert "agree" in words(scene.telegram.private(scene.member).from_bot[-1])


async def test_only_an_advertisers_reaction_is_removed(scene):
    message = await scene.say(scene.member, QUESTION)
    advertiser, reader = await scene.newcomer(bio=ADVERT), await scene.newcomer()
    for user in (advertiser, reader):
        scene.group.react(message, user)
    await scene.settle()
    assert scene.group.reactors == {reader["id"]}
    assert scene.group.has(message)


async def test_a_join_request_is_approved_after_the_check(scene):
    await scene.grant("can_delete_messages", "can_restrict_members", "can_invite_users")
    await scene.choose("Check and approve")
    scene.group.ask_to_join(user := scene.user(), query_id="q1")
    await scene.settle()
    assert scene.group.status(user) == "left"
    assert len(scene.telegram.calls_to("answerChatJoinRequestQuery")) == 1
    await scene.answer(user)
    assert scene.group.status(user) == "member"


async def test_a_supergroup_keeps_the_lessons_and_cards_of_its_group(scene):
    scene.group = scene.telegram.group("Basic", scene.admin, kind="group")
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    await scene.say(scene.member, ADVERT)
    card, scene.group = scene.cards[-1], scene.group.upgrade()
    assert not scene.group.has(await scene.say(scene.user(), UNSEEN_ADVERT))
    await scene.press(card, "Not spam")
    assert scene.reposts(ADVERT)


async def delete_and_put_back(scene, content):
    async with scene:
        await scene.say(scene.member, **content)
        await scene.press(scene.cards[0], "Not spam")
    return scene


@pytest.mark.parametrize("kind", CONTENTS)
async def test_the_card_and_the_repost_are_the_same_either_way(trained, kind):
    copy = shutil.copy(trained, "copy.db")
    run = await delete_and_put_back(Scene(trained), CONTENTS[kind])
    attached = await delete_and_put_back(AttachedScene(copy), CONTENTS[kind])
    assert words(attached.cards[0]) == words(run.cards[0])
    assert attached.group.from_bot == run.group.from_bot


@pytest.mark.parametrize("kind", CONTENTS)
async def test_a_hosts_defaults_change_no_call(trained, monkeypatch, kind):
    copy = shutil.copy(trained, "copy.db")
    with_defaults = await delete_and_put_back(AttachedScene(trained), CONTENTS[kind])
    monkeypatch.setattr("tests.attached.DEFAULTS", None)
    without = await delete_and_put_back(AttachedScene(copy), CONTENTS[kind])
    assert requests_in(with_defaults) == requests_in(without)


def requests_in(scene):
    """Without the buttons, whose data may hold what is random."""
    return [(call.method, omit(call.params, "reply_markup")) for call in scene.telegram.calls]
