"""Ban lists and a language model, as stand-ins on loopback."""

import pytest

from chatsieve.features.outside import services
from chatsieve.runtime import doctor
from chatsieve.runtime.wiring import Sources
from chatsieve.settings import Settings
from tests.examples import ADVERT, DOUBTFUL, HAM, QUESTION
from tests.scene import DAY, Scene, words
from tests.simulator.services import Cas, Llm, Lols

CAP = 6


@pytest.fixture
async def advised(trained):
    with (
        Cas() as cas,
        Lols() as lols,
        Llm(lambda text: ("tulip" in text, "<b>Why</b> /ban")) as llm,
    ):
        config = Settings(cas_url=cas.url, lols_url=lols.url, llm_url=llm.url, llm_cap=CAP)
        async with Scene(trained, sources=Sources(config)) as scene:
            scene.config, scene.services = config, {"cas": cas, "lols": lols, "llm": llm}
            scene.llm = llm
            yield scene


@pytest.mark.parametrize(("name", "credit"), [("cas", "CAS"), ("lols", "lols")])
async def test_a_listed_newcomer_is_held_and_nobody_else_is_looked_up(advised, name, credit):
    listed, clean, service = (
        await advised.newcomer(),
        await advised.newcomer(),
        advised.services[name],
    )
    service.listed = {listed["id"], advised.member["id"]}
    sent = [await advised.say(user, QUESTION) for user in (listed, clean, advised.member)]
    await advised.say(clean, HAM[0])
    assert list(map(advised.group.has, sent)) == [False, True, True]
    assert service.asked == [listed["id"], clean["id"]]
    assert credit in words(advised.cards[0])
    assert (advised.group.status(listed), advised.labels()) == ("member", [])


async def test_spam_holds_a_newcomers_message_and_does_no_more(advised):
    assert not advised.group.has(await advised.say(user := await advised.newcomer(), "a tulip"))
    assert "says spam: <b>Why</b> /ban" in words(advised.cards[0])
    assert (advised.group.status(user), advised.labels()) == ("member", [])


@pytest.mark.parametrize(("text", "says"), [(DOUBTFUL, "not spam"), (f"{DOUBTFUL} tulip", "spam")])
async def test_either_answer_goes_on_the_card_of_a_flag(advised, text, says):
    assert advised.group.has(await advised.say(advised.member, text))
    assert f"model says {says}:" in words(advised.cards[0])


async def test_not_spam_does_not_release_a_hold(advised):
    assert not advised.group.has(await advised.say(await advised.newcomer(), DOUBTFUL))
    assert "says not spam" in words(advised.cards[0]) and not advised.reposts(DOUBTFUL)


async def test_only_first_messages_and_flags_are_sent(advised):
    user = await advised.newcomer()
    for text in HAM[:5]:
        await advised.say(user, text)
    for sender, text in [(advised.member, QUESTION), (advised.admin, DOUBTFUL), (user, ADVERT)]:
        await advised.say(sender, text)
    assert advised.llm.asked == HAM[:3]


async def test_an_answer_does_not_apply_to_words_that_have_changed(advised):
    message = advised.group.post(await advised.newcomer(), "a tulip")
    advised.group.edit(message, QUESTION)
    await advised.settle()
    assert advised.group.has(message)


async def test_the_daily_cap_holds_and_no_group_takes_it_all(advised):
    async def flags(group, day):
        for number in range(CAP + 2):
            await advised.say(advised.user(), f"{DOUBTFUL} {group.id} {day} {number}", chat=group)
        return len(advised.llm.asked)

    assert await flags(advised.group, 0) == CAP
    await advised.wait(DAY)
    second, third = (advised.telegram.group(title, advised.admin) for title in "BC")
    asked = [await flags(group, 1) - CAP for group in (advised.group, second, third)]
    assert asked == [CAP / 2, CAP, CAP]


async def test_admins_see_each_service_and_can_turn_it_off(advised):
    for line in ("CAS ban list: On", "lols ban list: On", "Second opinion: On"):
        await advised.press(await advised.settings(), line)
        assert "to 127.0.0.1" in str(advised.private.from_bot[-1])
    for label in ("Don't ask CAS", "Don't ask lols", "No second opinion"):
        await advised.choose(label)
    await advised.say(await advised.newcomer(), QUESTION)
    assert [each.requests for each in advised.services.values()] == [[], [], []]


async def test_a_service_that_the_operator_has_not_named_is_not_offered(scene):
    assert "CAS" not in str(await scene.settings())


@pytest.mark.parametrize(
    ("fault", "cause"), [("slow", "slow"), ("500", "down"), ("html", "nonsense")]
)
async def test_a_failing_service_changes_nothing_and_shows(advised, monkeypatch, fault, cause):
    for limit in ("SECONDS", "LIST_SECONDS"):
        monkeypatch.setattr(services, limit, 0.1 if fault == "slow" else 5)
    for service in advised.services.values():
        service.fault = fault
    assert advised.group.has(await advised.say(await advised.newcomer(), "a tulip"))
    assert [advised.core.events[f"lookup {name} {cause}"] for name in advised.services] == [1] * 3
    problems = [text async for _, text, ok in doctor.examine_lookups(advised.config) if not ok]
    assert [cause in text for text in problems] == [True] * 3
