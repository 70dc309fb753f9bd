import json

import pytest

from tests.command_line import cli, verdict
from tests.examples import ADVERT, DOUBTFUL, UNSEEN_ADVERT


@pytest.fixture
def api(browser):
    client = browser(headers={"Authorization": "Bearer sesame"})
    return lambda method, path, **options: client.request(method, f"/api/v1/{path}", **options)


async def test_check_answers_as_the_command_line_does(api):
    answer = await api("POST", "check", content=json.dumps({"text": ADVERT}))
    assert answer.json() == json.loads(cli("check", ADVERT, "--json").stdout)


async def test_stats_refuses_a_misnamed_group(api, scene):
    answer = await api("GET", f"stats?chat={scene.group.id}")
    assert (answer.status_code, "?group=" in answer.json()["error"]) == (422, True)


async def test_labels_come_and_go_in_their_group(api, scene):
    body = {"text": UNSEEN_ADVERT, "group": scene.group.id}
    await api("POST", "labels", json=body | {"label": "spam"})
    assert not scene.group.has(await scene.say(scene.user(), UNSEEN_ADVERT))
    assert (await api("POST", "check", json={"text": UNSEEN_ADVERT})).json()["verdict"] == "ham"
    figures = (await api("GET", f"stats?group={scene.group.id}")).json()
    assert (figures["labels"]["spam"], figures["groups"][0]["stopped"]) == (1, 1)
    assert (await api("DELETE", "labels", json=body)).json() == {"removed": True}
    assert (await api("POST", "check", json=body)).json()["verdict"] == "ham"


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ({"content": "{", "headers": {"Authorization": "Bearer wrong"}}, 401, "API key"),
        ({"content": "{"}, 422, "JSON"),
        ({"content": "[" * 50_000}, 400, "parsing"),
        ({"json": {"text": "a"}, "params": {"group": -5}}, 422, "in the body"),
        ({"json": {"text": 5}}, 422, "text"),
        ({"json": {"text": "a", "group": 5}}, 422, "group"),
        ({"json": {"text": "a", "chat": -5}}, 422, "chat"),
        ({"json": {"text": "a" * 70_000}}, 413, "65,536 bytes"),
    ],
)
async def test_an_error_is_json_that_names_the_cause(api, options, status, cause):
    answer = await api("POST", "check", **options)
    assert answer.status_code == status
    assert cause in answer.json()["error"]


async def test_a_broken_emoji_is_only_text(api):
    assert (await api("POST", "check", content='{"text": "earn \\ud83d"}')).status_code == 200


async def test_the_description_lists_every_route(browser):
    described = (await browser().get("/api/v1/openapi.json")).json()
    assert set(described["paths"]) == {"/check", "/labels", "/stats"}
    assert described["components"]["securitySchemes"]["HTTPBearer"]["scheme"] == "bearer"


async def test_every_door_gives_the_verdict_that_the_bot_would(api, scene, admin):
    scene.group = basic = scene.telegram.group("Basic", scene.admin, kind="group")
    await scene.choose("Careful")
    await scene.command("/block tulips")
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    scene.group = basic.upgrade()
    await scene.settle()
    for text, expected in [("I grow tulips", "spam"), (DOUBTFUL, "ham"), (UNSEEN_ADVERT, "spam")]:
        answer = await api("POST", "check", json={"text": text, "group": basic.id})
        assert answer.json()["verdict"] == verdict(text, "--chat", basic.id) == expected
        assert f'"badge {expected}"' in (await admin.submit(f"/{basic.id}/try", text=text)).text
        assert scene.group.has(await scene.say(scene.user(), text)) == (expected == "ham")
    assert verdict(DOUBTFUL) == "unsure"
    assert UNSEEN_ADVERT in cli("export", "--chat", basic.id).stdout


async def test_the_description_gives_the_shapes_that_are_sent(api, scene):
    described = (await api("GET", "openapi.json")).json()

    def fields(path, method, status):
        content = described["paths"][path][method]["responses"][status]["content"]
        name = content["application/json"]["schema"]["$ref"].rpartition("/")[2]
        return set(described["components"]["schemas"][name]["required"])

    assert fields("/check", "post", "422") == (await api("POST", "check", json={})).json().keys()
    assert fields("/stats", "get", "200") == (await api("GET", "stats")).json().keys()


async def test_an_unknown_group_is_taken_with_a_warning(api, scene):
    for group, is_known in ((-5, False), (scene.group.id, True)):
        body = {"text": UNSEEN_ADVERT, "group": group}
        for answer in (
            await api("POST", "labels", json=body | {"label": "spam"}),
            await api("POST", "check", json=body),
            await api("GET", f"stats?group={group}"),
        ):
            assert (answer.status_code, "warning" in answer.json()) == (200, not is_known)
