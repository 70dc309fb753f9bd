import json

import pytest

from chatsieve.incidents import learning, plain_talk, quota
from chatsieve.runtime.forgetting import forget_user
from chatsieve.store.talk import Remark
from chatsieve_model.records import Example, Message, Origin
from tests.command_line import cli
from tests.examples import (
    ADVERT,
    ALSO_DOUBTFUL,
    DOUBTFUL,
    HAM,
    QUESTION,
    UNSEEN_ADVERT,
    stored_counts,
)
from tests.scene import DAY

HOUR = 3_600
CHAT = HAM[:3]
FRESH = "The new installer works well on my old laptop"


async def chat(scene, sender, texts):
    posted = [await scene.say(sender, text) for text in texts]
    await scene.wait(HOUR)
    return posted


def learnt(scene):
    return [text for _, text in scene.labels("automatic")]


@pytest.fixture
async def chatter(scene):
    await chat(scene, scene.member, CHAT)
    return scene.member


async def test_those_who_chat_are_learnt_from_within_the_hour(scene):
    await scene.say(scene.user(), FRESH)
    for text in ("hi", "ok", "thanks", QUESTION):
        await scene.say(scene.admin, text)
    for text in CHAT:
        await scene.say(scene.member, text)
    await scene.wait(600)
    assert not learnt(scene)
    await scene.wait(1_500)
    assert learnt(scene) == CHAT


async def test_a_chatters_doubtful_message_is_learnt_and_check_sees_it(scene, chatter):
    def score(*options):
        return json.loads(cli("check", DOUBTFUL, "--json", *options).stdout)["score"]

    await chat(scene, chatter, [DOUBTFUL])
    assert learnt(scene) == [*CHAT, DOUBTFUL]
    assert score("--chat", scene.group.id) < score()


async def test_spam_is_not_learnt_even_from_an_admin_who_chats(scene):
    await chat(scene, scene.admin, [*HAM[:6], ADVERT])
    assert learnt(scene) == HAM[:6]


async def test_nothing_is_learnt_from_one_who_is_often_in_doubt(scene):
    await chat(scene, scene.member, [*CHAT, DOUBTFUL, ALSO_DOUBTFUL])
    assert not learnt(scene)


async def test_what_one_person_alone_points_to_is_not_learnt(scene, chatter):
    ways = ["https://a.example/ref/7", "shop.vip", "@the_helper", "+1 555 010 0142", "a@b.org"]
    texts = [f"{text} {way}" for text, way in zip(HAM[3:], ways, strict=False)]
    innocent = "I changed main.py on 12.03.2026 and the build still fails"
    await chat(scene, scene.user(), [f"Ask {way}" for way in ways])  # Who does not chat
    await chat(scene, chatter, [*texts, innocent])
    assert learnt(scene) == [*CHAT, innocent]
    await chat(scene, scene.admin, [*HAM[8:], f"{FRESH} @the_helper"])
    assert [text for text in texts if text in learnt(scene)] == [texts[2]]


async def test_a_changed_copy_is_not_learnt_but_a_like_question_is(scene, chatter):
    long = f"{HAM[4]} {HAM[5]} {HAM[6]}"
    alike = ["Does anyone know why the installer fails?", "Does anyone know why the tests fail?"]
    await chat(scene, chatter, [long, f"{long} Really", *alike])
    assert learnt(scene) == [*CHAT, *alike]


async def test_a_text_that_another_account_repeats_is_unlearnt(scene, chatter):
    await chat(scene, scene.user(), [f"{CHAT[0].upper()} 2"])
    assert learnt(scene) == CHAT[1:]


@pytest.mark.parametrize("pause", [0, 3 * DAY])
@pytest.mark.parametrize("challenge", ["edit", "report"])
async def test_a_challenge_unlearns_exactly(scene, chatter, db_path, challenge, pause):
    before = stored_counts(db_path)
    (message,) = await chat(scene, chatter, [DOUBTFUL])
    await scene.wait(pause)
    assert stored_counts(db_path) != before
    if challenge == "edit":
        scene.group.edit(message, QUESTION)
    else:
        scene.group.post(scene.user(), "/report", reply_to=message)
    await scene.settle()
    assert stored_counts(db_path) == before
    await chat(scene, chatter, [FRESH])
    assert learnt(scene) == [*CHAT, FRESH]


async def test_a_reaction_to_an_old_message_unlearns_nothing(scene):
    (message, *_) = await chat(scene, scene.member, CHAT)
    await scene.wait(3 * DAY)
    scene.group.edit(message, CHAT[0])
    await scene.settle()
    assert learnt(scene) == CHAT


async def test_an_edit_unlearns_an_imported_message_and_a_reaction_does_not(scene):
    await scene.choose("Don't learn")
    ham, posted = [], []
    for text in CHAT:
        posted += await chat(scene, scene.member, [text])
        origin = Origin("automatic", None, scene.member["id"], posted[-1]["date"])
        ham.append(Example(Message.of(text), "ham", origin))
    scene.core.engine.learn_all(scene.group.id, ham, "result.json")
    await scene.wait(3 * DAY)
    scene.group.edit(posted[0], FRESH)
    scene.group.edit(posted[1], CHAT[1])
    await scene.settle()
    assert learnt(scene) == CHAT[1:]


async def test_talk_that_comes_back_after_an_upgrade_names_no_new_message(scene):
    scene.group = scene.telegram.group("Basic", scene.admin, kind="group")
    await chat(scene, scene.member, CHAT)
    await scene.wait(3 * DAY)
    await scene.command("/ban", await scene.say(scene.member, QUESTION))
    scene.group = scene.group.upgrade()
    await scene.command("/undo")
    assert learnt(scene) == CHAT
    assert scene.rows("SELECT count(*), max(message) < 0 FROM talk") == [(3, 1)]


@pytest.mark.parametrize("how", ["/spam", "by hand", "forget"])
async def test_all_of_a_senders_talk_goes_with_them(scene, db_path, how):
    before = stored_counts(db_path)
    await chat(scene, scene.member, CHAT)
    waiting = await scene.say(scene.member, FRESH)
    if how == "/spam":
        await scene.command("/spam", waiting)
    elif how == "by hand":
        scene.group.ban(scene.member, by=scene.admin)
    else:
        forget_user(scene.core, scene.member["id"])
    await scene.settle()
    await scene.wait(HOUR)
    assert not learnt(scene) and not scene.rows("SELECT * FROM talk")
    assert how == "/spam" or stored_counts(db_path) == before


async def test_undoing_a_ban_brings_the_talk_back(scene, chatter):
    await scene.command("/ban", await scene.say(chatter, QUESTION))
    assert not learnt(scene)
    await scene.command("/undo")
    await chat(scene, scene.user(), [CHAT[0]])
    assert learnt(scene) == CHAT[1:]


async def test_it_never_overrides_a_label_or_clears_a_copy(scene, chatter):
    await chat(scene, chatter, [FRESH])
    await scene.command("/spam", await scene.say(scene.user(), "hello"))
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    await chat(scene, scene.admin, [*HAM[3:], "hello", f"{UNSEEN_ADVERT} now"])
    assert learnt(scene) == [*CHAT, FRESH, *HAM[3:]]
    assert not scene.group.has(await scene.say(scene.user(), f"{UNSEEN_ADVERT} now"))


async def test_learning_has_a_switch(scene):
    await scene.say(scene.admin, FRESH)
    await scene.choose("Don't learn")
    await chat(scene, scene.member, CHAT)
    assert not learnt(scene) and not scene.rows("SELECT * FROM talk")


async def test_what_bots_write_is_not_learnt(scene):
    greeter = scene.user("Greeter", is_bot=True, username="greeter_bot")
    scene.group.promote(greeter)
    await chat(scene, greeter, CHAT)
    assert not learnt(scene)


async def test_the_newest_are_kept_and_older_ham_gives_way_slowly(scene, monkeypatch):
    monkeypatch.setattr(plain_talk, "KEPT", 3)
    old = [(Message.of(f"an old remark {number}"), 7) for number in range(10)]
    scene.core.engine.learn_automatic(scene.group.id, old, 1)
    await chat(scene, scene.member, CHAT)
    assert len(learnt(scene)) == 7
    await chat(scene, scene.member, HAM[3:])
    assert learnt(scene) == HAM[-3:]


async def test_it_goes_on_at_the_quota_and_takes_none_of_it(scene, monkeypatch):
    monkeypatch.setattr(quota, "MOST_IN_BULK", 0)
    monkeypatch.setattr(quota, "MOST_BYTES", 1)
    await chat(scene, scene.member, CHAT)
    assert learnt(scene) == CHAT
    assert not quota.is_full(scene.core, scene.group.id)


async def test_a_group_whose_talk_is_known_is_only_sampled(scene, monkeypatch):
    monkeypatch.setattr(learning, "HAM_TO_KNOW_TALK", 3)
    await chat(scene, scene.member, CHAT)
    await chat(scene, scene.member, [f"{text} Really." for text in HAM])
    assert len(learnt(scene)) == 4


def remarks(sender, count, size=100, suspicion=0.2):
    names = [f"{sender} {number}" for number in range(count)]
    return [Remark(0, sender, 0, "good", name, name, "", 5, size, suspicion) for name in names]


def test_one_talkative_account_gives_no_more_than_the_third_most_talkative():
    ham = plain_talk.choose([*remarks(1, 5_000), *remarks(2, 80), *remarks(3, 70)]).ham
    assert [sum(each.sender == sender for each in ham) for sender in (1, 2, 3)] == [70] * 3


@pytest.mark.parametrize(("usual", "is_learnt"), [(0.2, False), (0.4, True)])
def test_talk_like_an_adverts_is_learnt_only_where_all_talk_so(usual, is_learnt):
    group = [each for sender in range(2, 6) for each in remarks(sender, 30, suspicion=usual)]
    ham = plain_talk.choose([*remarks(1, 30, suspicion=0.5), *group]).ham
    assert ham == (remarks(1, 30, suspicion=0.5) if is_learnt else []) + group


def test_a_raid_pushes_nothing_out():
    raid = [each for sender in range(10, 5_000) for each in remarks(sender, 1)]
    kept, ham = plain_talk.choose([*raid, *remarks(1, 20)])
    assert (len(kept), ham) == (plain_talk.KEPT_OF_OTHERS + 20, remarks(1, 20))


def test_long_messages_are_bounded_in_bytes():
    assert len(plain_talk.choose(remarks(1, 20, size=plain_talk.MOST_BYTES // 4)).ham) == 4


async def test_welcoming_adverts_spares_them_and_not_scams(day_one):
    async def stands(text):
        return day_one.group.has(await day_one.say(await day_one.newcomer(), text))

    advert = "Room for rent, 400 USD a month, all bills included, available now. DM me for details"
    assert not await stands(advert)
    await day_one.choose("Adverts are welcome here")
    assert (await stands(advert), await stands(ADVERT)) == (True, False)
