from unittest.mock import create_autospec

from chatsieve.runtime.admission import MOST_IN_A_PERIOD, MOST_WAITING_FOR_AN_ADMIN, PERIOD_SECONDS
from chatsieve.runtime.outbox import Pace
from tests.examples import ADVERT, DOUBTFUL, QUESTION
from tests.scene import DAY


async def send_all(scene):
    await scene.settle()
    while scene.rows("SELECT 1 FROM tasks WHERE lane = 'send'"):
        await scene.wait(5)


async def test_a_flood_of_commands_gets_few_replies_and_silences_nobody_else(scene):
    private = scene.telegram.private(user := scene.user())
    for _ in range(300):
        private.post(user, "/help")
    assert await scene.open_bot(scene.member, "/help")
    await send_all(scene)
    assert len(private.from_bot) == MOST_IN_A_PERIOD
    await scene.wait(PERIOD_SECONDS)
    await scene.open_bot(user, "/help")
    assert len(private.from_bot) == MOST_IN_A_PERIOD + 1


async def test_presses_count_too(scene):
    await scene.say(user := await scene.newcomer(), DOUBTFUL)
    for _ in range(2):
        await scene.open_bot(user)
        await scene.answer(user, rightly=False)
    case = scene.telegram.private(user).from_bot[-1]
    await scene.wait(DAY)
    before = len(scene.telegram.calls_to("editMessageText"))
    for _ in range(100):
        scene.telegram.press(user, case, "look again")
    await send_all(scene)
    edits = scene.telegram.calls_to("editMessageText")[before:]
    assert 0 < sum(call.params["chat_id"] == user["id"] for call in edits) <= MOST_IN_A_PERIOD


async def test_an_admin_at_work_is_always_answered(scene):
    before = len(scene.private.from_bot)
    for batch in range(3):
        for number in range(40):
            scene.private.post(scene.admin, f"{QUESTION} {batch} {number}")
        await send_all(scene)
    assert len(scene.private.from_bot) == before + 120


async def test_an_admins_flood_is_capped_and_their_ruling_still_stands(scene):
    await scene.say(scene.user(), ADVERT)
    (card,) = scene.cards
    for number in range(200):
        scene.private.post(scene.admin, "/help" if number % 2 else QUESTION)
    await scene.command("/ham", card)
    await send_all(scene)
    assert len(scene.private.from_bot) < MOST_WAITING_FOR_AN_ADMIN + 20
    assert scene.reposts(ADVERT)


async def test_chats_that_wait_for_room_do_not_keep_trying(scene, monkeypatch):
    monkeypatch.setattr(Pace, "claim", claim := create_autospec(Pace.claim, side_effect=Pace.claim))
    crowd = [(scene.telegram.private(user := scene.user()), user) for _ in range(100)]
    for private, user in crowd:
        private.post(user, "/help")
    await send_all(scene)
    assert [len(private.from_bot) for private, _ in crowd] == [1] * len(crowd)
    assert claim.call_count < 1.5 * len(crowd)
