"""Servers differ in how they can be asked for JSON."""

import pytest

from chatsieve.incidents.lookups import Unanswered
from chatsieve.runtime import doctor
from chatsieve.runtime.wiring import Sources
from chatsieve.settings import Settings
from tests.scene import Scene
from tests.simulator.services import Llm, Reply, completion


@pytest.fixture
def llm():
    with Llm(lambda text: ("tulip" in text, "It sells.")) as service:
        yield service


@pytest.fixture
def sources(llm):
    return Sources(Settings(llm_url=llm.url))


@pytest.mark.parametrize(
    ("refused", "taken"),
    [([], "json_schema"), (["json_schema"], "json_object"), (["json_schema", "json_object"], None)],
)
async def test_the_format_that_a_server_takes_is_found_once(trained, llm, sources, refused, taken):
    llm.unsupported = set(refused)
    async with Scene(trained, sources=sources) as scene:
        assert not scene.group.has(await scene.say(await scene.newcomer(), "a tulip"))
        assert scene.group.has(await scene.say(await scene.newcomer(), "a daisy"))
    assert llm.formats == [*refused, taken, taken]


async def test_doctor_is_content_with_such_a_server(llm):
    llm.unsupported = {"json_schema"}
    found = [line async for line in doctor.examine_lookups(Settings(llm_url=llm.url))]
    assert ("Language model", "127.0.0.1 answers", True) in found


@pytest.mark.parametrize(("status", "calls"), [(400, 3), (401, 1), (429, 1), (500, 1)])
async def test_another_failure_does_not_give_up_the_schema(llm, sources, status, calls):
    llm.reply = Reply({}, status)
    with pytest.raises(Unanswered, match=str(status)):
        await sources.offered["llm"].ask("a daisy")
    llm.reply = None
    await sources.offered["llm"].ask("a daisy")
    assert llm.formats[calls:] == ["json_schema"]


async def test_an_answer_is_held_to_the_schema_all_the_same(llm, sources):
    llm.unsupported, llm.reply = {"json_schema"}, Reply(completion('{"spam": "no"}'))
    with pytest.raises(Unanswered, match="schema"):
        await sources.offered["llm"].ask("a daisy")
