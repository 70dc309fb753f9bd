import re


async def test_an_added_bot_is_kept_or_removed_on_the_review_page(scene, admin, at):
    scene.group.join(bot := scene.user("<b>Quiz", is_bot=True), by=scene.member)
    await scene.settle()
    page = (await admin.get(at + "review")).text
    assert "Added by Member" in page and "&lt;b&gt;Quiz" in page
    for title, said, status in (("Keep", "may stay", "member"), ("Remove", "Banning", "kicked")):
        ruling = re.search(rf'name="ruling" value="([\w:]+)"[^>]*>{title}<', page)[1]
        hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page))
        page = (await admin.post(at + "review", data=hidden | {"ruling": ruling})).text
        await scene.settle()
        assert said in page and "Learnt as" not in page and scene.group.status(bot) == status
    assert not scene.labels()
