from pathlib import Path

from tests.command_line import cli
from tests.examples import ADVERT, UNSEEN_ADVERT, stored_counts
from tests.scene import DAY

PRIVATE = "My neighbour Quixotic keeps zebrafish in the attic"


def on_disk():
    return b"".join(path.read_bytes() for path in Path().glob("chatsieve.db*")).lower()


async def test_forgetting_a_user_erases_and_unlearns_while_the_bot_runs(scene, db_path):
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    before, person = stored_counts(db_path), scene.user("Xanthippe")
    await scene.command("/trust", await scene.say(person, PRIVATE))
    await scene.say(person, f"{PRIVATE} again")
    await scene.command("/report", await scene.say(scene.member, "hello there"), by=person)
    await scene.wait(DAY + 400)
    await scene.command("/ham", await scene.say(person, f"{ADVERT} zebrafish"))
    assert b"zebrafish" in on_disk()

    assert cli("forget", "--user", person["id"]).exit_code == 0
    assert [word for word in (b"zebrafish", b"xanthippe") if word in on_disk()] == []
    assert str(person["id"]) not in "".join(scene.core.db.conn.iterdump())
    assert stored_counts(db_path) == before
    assert not scene.group.has(await scene.say(scene.user(), ADVERT))


async def test_an_admins_labels_stay_unsigned(scene):
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    cli("forget", "--user", scene.admin["id"])
    assert scene.rows("SELECT author FROM labels WHERE source = 'admin'") == [(None,)]
    assert scene.group.has(await scene.say(scene.admin, ADVERT))


async def test_forgetting_a_group_leaves_the_others(scene, db_path):
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    before, other = stored_counts(db_path), scene.telegram.group("Aquarists", scene.admin)
    await scene.command("/spam", await scene.say(scene.user(), PRIVATE, chat=other))
    await scene.say(scene.admin, "/block guppies", chat=other)
    other.remove_bot()
    await scene.wait(400)
    assert "Erased 1 label," in cli("forget", "--chat", other.id).stdout
    assert [word for word in (b"zebrafish", b"guppies", b"aquarists") if word in on_disk()] == []
    assert stored_counts(db_path) == before


async def test_stored_text_expires_but_an_admins_label_does_not(scene):
    await scene.command("/spam", await scene.say(scene.user(), UNSEEN_ADVERT))
    await scene.say(scene.user(), ADVERT)
    await scene.say(scene.member, PRIVATE)
    await scene.wait(3 * DAY)
    assert "zebrafish" not in "".join(scene.core.db.conn.iterdump())
    await scene.wait(60 * DAY)
    assert scene.rows("SELECT * FROM incidents") == []
    assert scene.labels() == [("spam", UNSEEN_ADVERT)]


async def test_a_forgotten_groups_admins_are_still_left_alone(scene):
    await scene.say(scene.user(), ADVERT)
    assert "use --chat" in cli("forget", "--user", scene.group.id).stderr
    cli("forget", "--chat", scene.group.id)
    assert scene.rows("SELECT * FROM groups") == []
    assert scene.group.has(await scene.say(scene.admin, ADVERT))


async def test_an_update_that_was_set_aside_expires(scene):
    scene.telegram.push({"message": {"chat": scene.group.info, "text": [PRIVATE]}})
    await scene.settle()
    assert scene.core.events.pop("set_aside")
    scene.rows("UPDATE inbox SET time = ?", scene.clock.now)
    await scene.wait(2 * DAY)
    assert "zebrafish" not in "".join(scene.core.db.conn.iterdump())
