from chatsieve.runtime.admission import MOST_IN_A_PERIOD, MOST_WAITING_FOR_AN_ADMIN, PERIOD_SECONDS
from tests.examples import ADVERT, DOUBTFUL, QUESTION
from tests.scene import DAY


async def send_all(scene):
    await scene.settle()
    while scene.rows("SELECT 1 FROM tasks WHERE lane = 'send'"):
        await scene.wait(5)


async def test_a_flood_of_commands_gets_few_replies_and_silences_nobody_else(guarded):
    private = guarded.telegram.private(user := guarded.user())
    for _ in range(300):
        private.post(user, "/help")
    assert await guarded.open_bot(guarded.member, "/help")
    await send_all(guarded)
    assert len(private.from_bot) == MOST_IN_A_PERIOD
    await guarded.wait(PERIOD_SECONDS)
    await guarded.open_bot(user, "/help")
    assert len(private.from_bot) == MOST_IN_A_PERIOD + 1


async def test_presses_count_too(guarded):
    await guarded.say(user := await guarded.newcomer(), DOUBTFUL)
    for _ in range(2):
        await guarded.open_bot(user)
        case = await guarded.answer(user, rightly=False)
    await guarded.wait(DAY)
    before = len(guarded.telegram.calls_to("editMessageText"))
    for _ in range(100):
        guarded.telegram.press(user, case, "look again")
    await send_all(guarded)
    edits = guarded.telegram.calls_to("editMessageText")[before:]
    assert 0 < sum(call.params["chat_id"] == user["id"] for call in edits) <= MOST_IN_A_PERIOD


async def test_an_admin_at_work_is_always_answered(guarded):
    before = len(guarded.private.from_bot)
    for batch in range(3):
        for number in range(40):
            guarded.private.post(guarded.admin, f"{QUESTION} {batch} {number}")
        await send_all(guarded)
    assert len(guarded.private.from_bot) == before + 120


async def test_an_admins_flood_is_capped_and_their_ruling_still_stands(guarded):
    await guarded.say(guarded.user(), ADVERT)
    (card,) = guarded.cards
    for number in range(200):
        guarded.private.post(guarded.admin, "/help" if number % 2 else QUESTION)
    await guarded.command("/ham", card)
    await send_all(guarded)
    assert len(guarded.private.from_bot) < MOST_WAITING_FOR_AN_ADMIN + 20
    assert guarded.reposts(ADVERT)
