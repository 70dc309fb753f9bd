from tests.examples import ADVERT
from tests.open_bot import open_to_anyone
from tests.scene import DAY, words
from tests.stored import incident_ids

PAGES = ["overview", "review", "labels", "export", "try", "members", "settings"]


async def test_a_link_works_once_and_a_preview_does_not_use_it_up(scene, browser, link_for):
    link, client = await link_for(scene.admin), browser()
    assert (await browser().get(link)).status_code == 200
    entered = await client.post(link)
    assert entered.url.path == f"/{scene.group.id}/overview"
    cookie = entered.history[0].headers["set-cookie"].lower()
    assert all(flag in cookie for flag in ("httponly", "samesite=lax", "secure"))
    assert "default-src 'none'" in entered.headers["content-security-policy"]
    assert (await browser().post(link)).status_code == 401


async def test_links_and_sessions_end(scene, browser, link_for, sign_in):
    link, staying, leaving = (
        await link_for(scene.admin),
        await sign_in(scene.admin),
        await sign_in(scene.admin),
    )
    stolen = browser(cookies=dict(leaving.cookies))
    await leaving.submit("/leave")
    assert (await stolen.get("/")).status_code == 401
    await scene.wait(601)
    assert (await browser().post(link)).status_code == 401
    assert (await staying.get("/")).status_code == 200
    await scene.wait(7 * DAY)
    assert (await staying.get("/")).status_code == 401


async def test_only_admins_get_a_link_and_only_in_private(scene, link_for):
    assert "key=" not in await link_for(scene.member)
    await scene.command("/dashboard")
    assert "in private" in scene.said
    scene.core.dashboard = None
    await link_for(scene.admin)
    assert "not switched" in words(scene.private.from_bot[-1])


@open_to_anyone
async def test_an_admin_cannot_reach_another_group(scene, sign_in, browser):
    own = scene.telegram.group("Own", rival := scene.user("Rival"))
    await scene.command("/spam", await scene.say(scene.user(), "Cheap tulip bulbs"))
    await scene.say(scene.member, ADVERT)
    client = await sign_in(rival)
    for page in PAGES:
        assert (await client.get(f"/{own.id}/{page}")).status_code == 200
        assert (await browser().get(f"/{own.id}/{page}")).status_code == 401
        for chat in (scene.group.id, 0):
            assert (await client.get(f"/{chat}/{page}")).status_code == 404
    tables = [f"SELECT * FROM {name}" for name in ("incidents", "labels", "groups", "tasks")]
    before = list(map(scene.rows, tables))
    ((label,),) = scene.rows("SELECT id FROM labels WHERE source = 'admin'")
    await client.submit(f"/{scene.group.id}/review", ruling=f"ham:{incident_ids(scene)[1]}")
    await client.submit(f"/{own.id}/review", ruling=f"ham:{incident_ids(scene)[1]}")
    await client.submit(f"/{own.id}/labels", change=f"remove:{label}")
    await client.submit(f"/{own.id}/settings", change="link:lessons", chats=scene.group.id)
    assert "tulip" not in (await client.get(f"/{own.id}/labels?q=cheap")).text
    assert list(map(scene.rows, tables)) == before


async def test_rights_are_checked_on_every_request(scene, sign_in):
    scene.group.promote(junior := scene.user("Junior"), ["can_invite_users"])
    await scene.say(scene.member, ADVERT)
    client, review = await sign_in(junior), f"/{scene.group.id}/review"
    assert (
        "need the admin right"
        in (await client.submit(review, ruling=f"ham:{incident_ids(scene)[0]}")).text
    )
    scene.telegram.fail("getChatAdministrators", 502, "Bad Gateway")
    assert (await client.get(review)).status_code == 503
    scene.group.demote(junior)
    assert (await client.get(review)).status_code == 404


async def test_a_write_needs_the_forms_token(scene, admin):
    forged = await admin.post(f"/{scene.group.id}/settings", data={"change": "enforce:off"})
    assert forged.status_code == 403
    assert scene.rows("SELECT enforce FROM groups") == [(1,)]
