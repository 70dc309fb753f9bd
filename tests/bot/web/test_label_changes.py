"""What changing a label, or taking an upload back, does to other labels and to people."""

import pytest

from chatsieve_model.files import WRITERS
from chatsieve_model.records import Example, Message, Origin
from tests.command_line import cli
from tests.examples import ADVERT, QUESTION, UNSEEN_ADVERT

ROWS = "SELECT * FROM labels ORDER BY id"


def exported(label, text, time=2**32):
    example = Example(Message(text), label, Origin("admin", 5, 6, time))
    return "".join(WRITERS["jsonl"]([example]))


def label_on(scene, text):
    example = scene.core.engine.label_on(scene.group.id, Message(text))
    return example and example.label


async def change(scene, client, at, choice, text):
    ((number,),) = scene.rows("SELECT max(id) FROM labels WHERE text = ?", text)
    page = await client.submit(at + "labels", change=f"{choice}:{number}")
    await scene.settle()
    return page.text


async def undo(scene, client, at):
    page = await client.submit(at + "labels", undo="")
    await scene.settle()
    assert "Undone" in page.text


async def take_back(scene, client, at, name):
    (upload,) = [each for each in scene.core.engine.uploads(scene.group.id) if each.name == name]
    return (await client.submit(at + "take-back", upload=upload.id)).text


@pytest.mark.parametrize("content", [f'spam,"{QUESTION}"', exported("spam", QUESTION)])
async def test_a_file_never_replaces_an_admins_label(scene, admin, at, content):
    await scene.command("/ham", await scene.say(scene.user(), QUESTION))
    preview = await admin.submit(at + "upload", {"file": ("labels", content)})
    assert "1 correction by an admin will be kept" in preview.text
    assert "relabelled 0, skipped 0. Kept 1" in (await admin.decide(preview, "learn")).text
    assert label_on(scene, QUESTION) == "ham"


@pytest.mark.parametrize("choice", ["remove", "ham"])
async def test_undo_gives_a_label_back_to_its_upload(scene, admin, at, choice):
    await admin.upload(at, "first.csv", f'ham,"{ADVERT}"')
    before = scene.rows(ROWS)
    await admin.upload(at, "second.csv", f'spam,"{ADVERT}"')
    uploaded = scene.rows(ROWS)
    await change(scene, admin, at, choice, ADVERT)
    await undo(scene, admin, at)
    assert scene.rows(ROWS) == uploaded
    assert scene.rows("SELECT * FROM removals") == []
    await take_back(scene, admin, at, "second.csv")
    assert scene.rows(ROWS) == before
    assert scene.core.engine.taught()[scene.group.id] == {"spam": 0, "ham": 1}


async def test_a_label_that_was_put_back_is_found_by_a_search(scene, admin, at):
    await admin.upload(at, "a.csv", "spam,Cheap tulips\nham,See you at noon")
    await change(scene, admin, at, "remove", "Cheap tulips")
    assert (
        "Cheap" not in (await admin.get(at + "labels?q=tulips&view=spam")).text.split("Search")[-1]
    )
    await undo(scene, admin, at)
    assert "Cheap" in (await admin.get(at + "labels?q=tulips&view=spam")).text.split("Search")[-1]


async def test_undo_does_not_revive_an_upload_that_was_taken_back(scene, admin, at):
    await admin.upload(at, "a.csv", f'spam,"{ADVERT}"')
    await change(scene, admin, at, "remove", ADVERT)
    cli("imports", "--undo", scene.core.engine.uploads(scene.group.id)[0].id)
    await undo(scene, admin, at)
    assert label_on(scene, ADVERT) is None


@pytest.mark.parametrize("more", ["", "\nham,See you at noon"])
async def test_take_back_leaves_what_a_later_upload_has_too(scene, admin, at, more):
    await admin.upload(at, "first.csv", f'spam,"{ADVERT}"\nham,"{QUESTION}"')
    await admin.upload(at, "second.csv", f'spam,"{ADVERT}"{more}')
    assert "with 1 label" in await take_back(scene, admin, at, "first.csv")
    assert (label_on(scene, ADVERT), label_on(scene, QUESTION)) == ("spam", None)
    await take_back(scene, admin, at, "second.csv")
    assert label_on(scene, ADVERT) is None
    assert scene.rows("SELECT * FROM shares") == []


@pytest.mark.parametrize("way", ["page", "command line"])
async def test_take_back_frees_the_copiers(scene, admin, at, way):
    await admin.upload(at, "a.jsonl", exported("spam", UNSEEN_ADVERT, 1))
    await admin.upload(at, "b.jsonl", exported("spam", UNSEEN_ADVERT, 1))
    await scene.say(copier := scene.user(), UNSEEN_ADVERT)
    await take_back(scene, admin, at, "a.jsonl")
    await scene.wait(60)
    assert scene.group.status(copier) == "kicked"  # The other upload still has it.
    if way == "page":
        said = await take_back(scene, admin, at, "b.jsonl")
    else:
        said = cli("imports", "--undo", scene.core.engine.uploads(scene.group.id)[0].id).stdout
    await scene.wait(60)
    assert "Restoring 1 message" in said
    assert scene.group.status(copier) != "kicked"


@pytest.mark.parametrize("choice", ["remove", "ham"])
async def test_taking_a_spam_label_back_frees_its_author_until_undone(scene, admin, at, choice):
    author, copier, other = (scene.user() for _ in range(3))
    await scene.command("/spam", await scene.say(other, QUESTION))
    await scene.command("/spam", await scene.say(author, UNSEEN_ADVERT))
    await scene.say(copier, UNSEEN_ADVERT)

    def banned():
        return [scene.group.status(each) == "kicked" for each in (author, copier, other)]

    assert "Restoring 1 message" in await change(scene, admin, at, choice, UNSEEN_ADVERT)
    assert banned() == [False, False, True]
    assert label_on(scene, UNSEEN_ADVERT) == {"remove": None, "ham": "ham"}[choice]
    await undo(scene, admin, at)
    assert banned() == [True, True, True]
    assert scene.rows("SELECT label FROM labels WHERE text = ?", UNSEEN_ADVERT) == [("spam",)]
    await scene.command("/undo")  # The /spam itself
    assert banned() == [False, False, True]
    assert label_on(scene, UNSEEN_ADVERT) is None


@pytest.mark.parametrize("choice", ["remove", "ham"])
async def test_lifting_anothers_ban_needs_the_right_to_ban(scene, sign_in, at, choice):
    await scene.command("/spam", await scene.say(author := scene.user(), UNSEEN_ADVERT))
    scene.group.promote(junior := scene.user("Junior"), ["can_delete_messages"])
    await scene.settle()
    said = await change(scene, await sign_in(junior), at, choice, UNSEEN_ADVERT)
    assert "right to ban" in said
    assert (scene.group.status(author), label_on(scene, UNSEEN_ADVERT)) == ("kicked", "spam")


@pytest.mark.parametrize(("method", "fields"), [("POST", {"label": "ham"}), ("DELETE", {})])
async def test_the_api_frees_the_author(scene, browser, operator, at, method, fields):
    await scene.command("/spam", await scene.say(author := scene.user(), UNSEEN_ADVERT))
    body = {"text": UNSEEN_ADVERT, "group": scene.group.id} | fields
    await browser(headers={"Authorization": "Bearer sesame"}).request(
        method, "/api/v1/labels", json=body
    )
    await scene.settle()
    assert scene.group.status(author) != "kicked"
    await undo(scene, operator, at)
    assert (scene.group.status(author), label_on(scene, UNSEEN_ADVERT)) == ("kicked", "spam")


async def test_undoing_the_removal_of_a_shared_label_bans_its_copier_again(scene, operator):
    scene.core.engine.teach(None, Example(Message(UNSEEN_ADVERT), "spam", Origin("admin")))
    await scene.say(copier := scene.user("Copier"), UNSEEN_ADVERT)
    await change(scene, operator, "/0/", "remove", UNSEEN_ADVERT)
    assert scene.group.status(copier) == "left"
    page = await operator.submit("/0/labels", undo="")
    await scene.settle()
    assert scene.group.status(copier) == "kicked" and "Copier" in page.text
