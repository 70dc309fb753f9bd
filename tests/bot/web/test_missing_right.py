async def test_the_pages_say_when_requests_cannot_be_seen(admin, at):
    right = "the right to add members"
    assert right not in (await admin.get(at + "overview")).text
    assert right in (await admin.submit(at + "settings", change="requests:on")).text
    assert right in (await admin.get(at + "overview")).text
