import asyncio

import pytest

from chatsieve.web import memory
from chatsieve_model.records import Example, Message
from tests.command_line import cli
from tests.examples import ADVERT, QUESTION, UNSEEN_ADVERT
from tests.open_bot import open_to_anyone

FILE = f'label,text\nSpam,"{ADVERT}"\nGood,"{QUESTION}"\n'
LABELS = "SELECT label, text FROM labels WHERE batch IN (SELECT id FROM batches WHERE uploaded)"


async def preview_of(client, at, content=FILE, name="a.csv", **fields):
    return await client.submit(at + "upload", {"file": (name, content)}, **fields)


async def test_a_preview_learns_nothing_and_can_be_cancelled(scene, admin, at):
    scene.core.engine.learn_all(scene.group.id, [Example(Message(QUESTION), "spam")], "old.csv")
    preview = await preview_of(admin, at, FILE + ",Hello\n")
    for said in ("New: 1.", "To relabel: 1.", "Spam, becomes good", "1 with no label"):
        assert said in preview.text
    assert "Cancelled" in (await admin.decide(preview, "cancel")).text
    assert "no longer waiting" in (await admin.decide(preview, "learn")).text
    assert scene.rows(LABELS) == []


async def test_a_double_tap_learns_once_and_takes_back_once(scene, admin, at):
    preview = await preview_of(admin, at, label="spam")
    await asyncio.gather(*(admin.decide(preview, "learn") for _ in range(2)))
    assert scene.rows(LABELS) == [("spam", ADVERT), ("ham", QUESTION)]
    (upload,) = scene.core.engine.uploads(scene.group.id)
    await asyncio.gather(*(admin.submit(at + "take-back", upload=upload.id) for _ in range(2)))
    await admin.decide(preview, "learn")
    assert scene.rows(LABELS) == []


async def test_a_text_that_may_be_one_message_is_asked_about(scene, admin, at):
    letter = "Hello friends,\nwe are hiring"
    preview = await preview_of(admin, at, letter, "a.txt", label="spam")
    assert "Learn the file" not in preview.text
    await admin.decide(await admin.decide(preview, "file"), "learn")
    assert scene.rows(LABELS) == [("spam", letter)]


@open_to_anyone
async def test_only_a_groups_own_uploads_can_be_taken_back(scene, admin, at, sign_in, tmp_path):
    own = scene.telegram.group("Rival", rival := scene.user("Rival"))
    scene.group.promote(junior := scene.user("Junior"), ["can_invite_users"])
    await scene.settle()
    other, preview = await sign_in(rival), await preview_of(admin, at)
    key = preview.text.split('name="upload" value="')[1].split('"')[0]
    await other.submit(f"/{own.id}/preview", upload=key, choice="learn")
    assert scene.rows(LABELS) == []
    await admin.decide(preview, "learn")
    (tmp_path / "spam.txt").write_text(UNSEEN_ADVERT)
    cli("train", tmp_path / "spam.txt", "--chat", scene.group.id, "--no-starter")
    shared, uploaded, operators = before = scene.core.engine.imports()
    await other.submit(f"/{own.id}/take-back", upload=uploaded.id)
    await (await sign_in(junior)).submit(at + "take-back", upload=uploaded.id)
    for each in (shared, operators):
        assert "not this group" in (await admin.submit(at + "take-back", upload=each.id)).text
    assert scene.core.engine.imports() == before


async def test_only_a_few_files_wait(admin, at):
    oldest, *_, newest = [await preview_of(admin, at) for _ in range(memory.MOST_OF_ONE_USER + 1)]
    assert "no longer waiting" in (await admin.decide(oldest, "learn")).text
    assert "Learnt 2" in (await admin.decide(newest, "learn")).text


async def test_uploading_again_keeps_corrections(scene, admin, at):
    await admin.upload(at, "a.csv", FILE)
    for change, text in (("ham", ADVERT), ("remove", QUESTION)):
        ((number,),) = scene.rows("SELECT max(id) FROM labels WHERE text = ?", text)
        await admin.submit(at + "labels", change=f"{change}:{number}")
    assert "Kept 2 corrections" in (await admin.upload(at, "a.csv", FILE)).text
    assert scene.core.engine.taught()[scene.group.id] == {"spam": 0, "ham": 1}


@pytest.mark.parametrize("form", ["csv", "jsonl"])
async def test_an_uploaded_export_keeps_its_origins_for_forget(scene, admin, operator, at, form):
    await scene.command("/spam", await scene.say(spammer := scene.user(), UNSEEN_ADVERT))
    exported = await admin.get(at + "export", params={"format": form})
    await operator.upload("/0/", f"labels.{form}", exported.content)
    origins = "SELECT source, author, sender, time FROM labels WHERE text = ?"
    original, copy = scene.rows(origins, UNSEEN_ADVERT)
    assert original == copy
    cli("forget", "--user", spammer["id"])
    assert scene.rows(origins, UNSEEN_ADVERT) == []
