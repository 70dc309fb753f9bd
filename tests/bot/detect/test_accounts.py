"""A newcomer's account moves the lines at which they are held, and nothing else."""

from statistics import fmean

import pytest

from chatsieve.detect import senders
from chatsieve.runtime.forgetting import forget_user
from chatsieve.store import groups, members
from chatsieve.store.members import Member
from chatsieve.telegram.post import Post, Sender
from tests.examples import ADVERT, DOUBTFUL, QUESTION
from tests.scene import DAY, START, words

BORDERLINE = "free money"  # Between the lowest line for a hold and the usual one
OLD, NEW = 5, 9_000_000_000
PORTRAIT = {f"{size}_file_{id}": "x" for size in ("small", "big") for id in ("id", "unique_id")}
RANKS = [1] * 50 + [60] * 30 + [85] * 10 + [95] * 7 + [100] * 3  # As percentiles


def seen(scene, count, first=1000, **fields):
    for number in range(first, first + count):
        members.save(scene.core.db, Member(scene.group.id, number, first_post=START, **fields))


def weighed(scene, number, username=""):
    post = Post(scene.group.id, 1, START, Sender(number, "Someone", username), "own", "")
    return senders.weigh(scene.core, groups.current(scene.core.db, scene.group.id), post)


def counted(scene):
    db, chat = scene.core.db, scene.group.id
    _, fine = members.tally_newcomers(db, chat, senders.LATEST, settled_are_fine=True)
    return dict(members.tally_spammers(db, chat, senders.LATEST)), dict(fine)


async def joining(scene, number, **fields):
    scene.group.join(user := scene.user("Newcomer", id=number, **fields))
    await scene.settle()
    return user


@pytest.mark.parametrize(
    ("others", "number", "text", "stands"),
    [
        (50, NEW, BORDERLINE, False),
        (49, NEW, BORDERLINE, True),
        (50, OLD, BORDERLINE, True),
        (50, NEW, QUESTION, True),
        (50, NEW, "Hello everyone", True),
        (50, OLD, DOUBTFUL, False),
    ],
)
async def test_a_new_account_is_held_from_a_lower_score(scene, others, number, text, stands):
    seen(scene, others)
    assert scene.group.has(await scene.say(await joining(scene, number), text)) == stands
    assert [card for card in scene.cards if "Held" not in words(card)] == []
    is_cited = any("account looks newer" in words(card) for card in scene.cards)
    assert is_cited == (number == NEW and not stands)


async def test_it_deletes_nothing_and_leaves_members_alone(scene):
    seen(scene, 50)
    assert scene.group.has(await scene.say(scene.user(id=NEW + 1), BORDERLINE))
    await scene.say(await joining(scene, NEW), DOUBTFUL)
    await scene.say(await joining(scene, OLD), ADVERT)
    assert scene.rows("SELECT action FROM incidents ORDER BY id") == [("hold",), ("delete",)]


async def test_senders_are_counted_from_their_first_message(scene):
    seen(scene, 49)
    assert weighed(scene, NEW).share == 1
    await scene.say(scene.member, "hello")
    assert weighed(scene, NEW).share > 2


@pytest.mark.parametrize("text", [DOUBTFUL, ADVERT, QUESTION], ids=["held", "deleted", "missed"])
async def test_a_ruling_is_learnt_and_exactly_unlearnt(scene, text):
    seen(scene, 50)
    message = await scene.say(await joining(scene, NEW), text)
    assert counted(scene) == ({}, {})
    if scene.cards:
        await scene.press(scene.cards[0], "Spam")
    else:
        await scene.command("/spam", message)
    spam, fine = counted(scene)
    (tokens,) = spam
    assert {"id:highest", "pace:seconds", "username:no"} <= set(tokens.split()) and not fine
    await scene.press(scene.cards[0], "Not spam")
    assert counted(scene) == ({}, spam)
    await scene.command("/undo")
    assert counted(scene) == (spam, {})
    await scene.command("/undo")
    assert counted(scene) == ({}, {})
    await scene.press(scene.cards[0], "Spam")
    forget_user(scene.core, NEW)
    assert counted(scene) == ({}, {})


async def test_a_newcomer_who_turns_out_fine_is_learnt_as_they_first_came(scene):
    user = await joining(scene, NEW, username="dana")
    await scene.wait(120)
    await scene.say(user, "hello")
    await scene.wait(3600)
    await scene.say(user, QUESTION)
    assert counted(scene) == ({}, {})
    await scene.wait(DAY + 600)
    ((tokens, people),) = counted(scene)[1].items()
    assert {"pace:minutes", "username:yes"} <= set(tokens.split()) and people == 1


async def test_only_the_rank_has_a_weight_until_both_kinds_are_known(scene):
    seen(scene, 30, tokens="username:no", fate="spam")
    assert weighed(scene, NEW).share == pytest.approx(1, abs=0.05)
    seen(scene, 30, 2000, tokens="username:yes", is_settled=True)
    assert [hit.kind for hit in weighed(scene, NEW).hits] == ["no username"]
    assert weighed(scene, NEW).share > 2 and weighed(scene, NEW, "dana").share <= 1


async def test_signs_of_a_throwaway_account_count_once(scene):
    seen(scene, 10, tokens="id:highest username:no", fate="spam")
    seen(scene, 30, 2000, tokens="id:highest username:no", is_settled=True)
    seen(scene, 70, 3000, tokens="id:low username:yes", is_settled=True)
    both, one = weighed(scene, NEW), weighed(scene, NEW, "dana")
    assert len(both.hits) == 2 and 1 < both.share == one.share < senders.MOST_SHARE


async def test_the_shares_average_out_and_an_old_account_earns_little(scene):
    seen(scene, 100)
    shares = [weighed(scene, 1000 + rank).share for rank in RANKS]
    assert fmean(shares) == pytest.approx(1, abs=0.01)
    assert min(shares) == senders.LEAST_SHARE


async def test_a_new_account_means_little_where_every_newcomer_has_one(scene):
    seen(scene, 200, tokens="id:highest username:no")
    assert weighed(scene, NEW).share < 1.1


@pytest.mark.parametrize("token", ["photo:yes", "photo:no", None])
async def test_a_photo_is_missing_only_if_the_lookup_says_so(scene, token):
    seen(scene, 10, tokens="photo:no username:no", fate="spam")
    seen(scene, 30, 2000, tokens="photo:yes username:no", is_settled=True)
    user = await joining(scene, NEW)
    scene.telegram.profiles[NEW] = {"photo": PORTRAIT} if token == "photo:yes" else {}
    if not token:
        scene.telegram.fail("getChat", 400, "Bad Request: chat not found", chat_id=NEW)
    assert scene.group.has(await scene.say(user, BORDERLINE)) == (token != "photo:no")
    tokens = members.get(scene.core.db, scene.group.id, NEW).tokens.split()
    assert [each for each in tokens if "photo" in each] == ([token] if token else [])
    assert any("no photo" in words(card) for card in scene.cards) == (token == "photo:no")
