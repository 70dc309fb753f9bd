"""Borrowed names and programs, each beside what an honest newcomer does."""

import pytest

from chatsieve.detect import deception
from chatsieve.detect.detection import Context
from chatsieve.store import groups
from chatsieve.telegram.extract import identify
from tests.examples import QUESTION
from tests.scene import words

DOUBLES = [
    ("Marta Kowalska", ""),
    ("Mаrtа Kоwаlskа", ""),  # With Cyrillic vowels
    ("𝐌𝐚𝐫𝐭𝐚 𝐊𝐨𝐰𝐚𝐥𝐬𝐤𝐚 ✅", ""),
    ("Mar\u200bta KowaIska", ""),
    ("Kowalska Martta", ""),
    ("Marta Kowalska (official)", ""),
    ("Marta Kowalska | write to me", ""),
    ("🔥Marta\u3164Kowalska🔥", ""),
    ("ᴍᴀʀᴛᴀ ᴋᴏᴡᴀʟsᴋᴀ", ""),
    ("Ｍａｒｔａ Ｋｏｗａｌｓｋａ", ""),
    ("M̶a̶r̶t̶a̶ K̶o̶w̶a̶l̶s̶k̶a̶", ""),
    ("Marta\u2060Kowalska\u00ad", ""),
    ("Иван Петров", ""),
    ("Пeтpoв Ивaн", ""),  # With Latin letters
    ("Oleg Admin", ""),
    ("🅰🅳🅼🅸🅽", ""),
    ("Оleg", ""),  # With a Cyrillic O
    ("Lena 🦊", ""),
    ("@marta_runs_far", ""),
    ("Marta", "marta_kowalska"),
    ("Marta", "marta_runs_far_"),
    ("Marta", "rnarta_runs_far"),
    ("Marta", "marta_rnus_far"),
    ("Marta", "marta_runs_far1"),
    ("River Runners", ""),
    ("River Runners Team", ""),
    ("Kate", "riverrun_c1ub"),
    ("Kate", "riverrunclub_support"),
    ("Kate", "techsupport24"),
    ("Support River Runners", ""),
    ("S u p p o r t", ""),
    ("Adm1n", ""),
    ("Kate | Suppport 24/7", ""),
    ("Admin Kate", ""),
    ("Customer Service", ""),
    ("Служба поддержки", ""),
    ("Aдминистратор чата", ""),
    ("Технічна підтримка", ""),
    ("Soporte Técnico", ""),
    ("Equipe de Suporte", ""),
    ("Canlı Destek", ""),
    ("Hỗ trợ kỹ thuật", ""),
    ("الدعم الفني", ""),
    ("پشتیبانی گروه", ""),
    ("ग्राहक सहायता", ""),
    ("官方客服", ""),
]
HONEST = [
    ("Marta", ""),
    ("Marta Nowak", "marta_nowak"),
    ("Marek Kowalski", ""),
    ("Oleg", "oleg_official"),
    ("Oleg 🚲", "oleg1991"),
    ("Olég", ""),
    ("Lena", ""),
    ("Lena | photos", ""),
    ("Иван", "ivan_p"),
    ("Иван Петренко", ""),
    ("Marta Kowalska-Nowak", ""),
    ("Kate | River Runners", ""),
    ("Admir Stafford", "admir"),
    ("Nguyễn Thị Hồ", ""),
    ("محمد علي", ""),
    ("\u3164", ""),
    ("(.*[", ""),
    ("River", ""),
    ("Kate from River Runners", ""),
    ("Badminton Ben", "badminton"),
    ("Staffan Modig", ""),
    ("Tim", "tim_de"),
    ("Linux admin", "pete_admin"),
    ("Системный администратор", "sysadmin"),
    ("Support the whales", ""),
    ("Kate Lee, tech support at a bakery", ""),
    ("🌸", ""),
    ("王小明", ""),
]


@pytest.fixture
async def club(scene):
    scene.group.info |= {"title": "River Runners", "username": "riverrun_club"}
    scene.group.promote(scene.user("Marta Kowalska", username="marta_runs_far"))
    scene.group.promote(scene.user("Oleg", username="oleg1990"))
    scene.group.promote(scene.user("Lena 🦊"))
    scene.group.promote(scene.user("Иван Петров | не пишу первым"))
    await scene.wait(120)
    return scene


async def arrive(scene, name, username=""):
    scene.group.join(user := scene.user(name, **{"username": username} if username else {}))
    await scene.settle()
    return user


def is_doubted(scene, name, username):
    group = groups.current(scene.core.db, scene.group.info["id"])
    person = identify({"id": 7, "is_bot": False, "first_name": name, "username": username})
    return bool(deception.double(Context.of_person(scene.core, group, person)))


async def test_doubles_are_told_from_namesakes(club):
    await club.say(club.member, QUESTION)
    assert [each for each in DOUBLES if not is_doubted(club, *each)] == []
    assert [each for each in HONEST if is_doubted(club, *each)] == []


async def test_a_double_is_held_and_a_namesake_stands(club):
    assert club.group.has(await club.say(await arrive(club, "Marta"), QUESTION))
    assert not club.cards
    assert not club.group.has(await club.say(await arrive(club, "M", "rnarta_runs_far"), "Hello"))
    assert "passes for an admin's" in words(club.cards[-1])


async def test_an_old_member_and_the_group_itself_may_have_such_a_name(club):
    for sender in (club.user("Marta Kowalska"), club.group.info):
        assert club.group.has(await club.say(sender, QUESTION))
    assert not club.cards


async def test_a_name_taken_after_joining_is_seen_and_only_an_admin_clears_it(club):
    double = await club.newcomer() | {"first_name": "Marta Kowalska"}
    await club.say(double, QUESTION)
    assert "admins will look" in await club.tap(double)
    assert not club.reposts(QUESTION)
    await club.press(club.cards[-1], "Not spam")
    assert club.reposts(QUESTION) and club.group.has(await club.say(double, "Thank you"))


def document(name, kind="application/octet-stream"):
    return {"file_id": "f1", "file_unique_id": "u1", "file_name": name, "mime_type": kind}


PROGRAMS = [
    document("photos.apk"),
    document("Setup.EXE"),
    document("route.pdf      .scr"),
    document("route.pdf.js"),
    document("route\u202efdp.exe"),
    document("route\u202efdp.js"),
    document("setup.msi. \u200b"),
    document("setup.exe.zip"),
    document("route.pdf", "application/vnd.android.package-archive"),
    {"file_id": "f1", "file_unique_id": "u1", "mime_type": "application/x-msdownload"},
]
DOCUMENTS = ["route.pdf", "setup.exe.log", "index.js", "logs.zip", "\u202bمسیر\u202c.pdf", "apk"]


async def test_a_program_is_held_only_from_a_newcomer(scene):
    assert scene.group.has(await scene.say(scene.member, document=PROGRAMS[0]))
    newcomer = await scene.newcomer()
    assert not scene.group.has(await scene.say(newcomer, document=PROGRAMS[0]))
    assert "a program or an installer" in words(scene.cards[-1])
    assert "admins will look" in await scene.tap(newcomer)


async def test_programs_are_told_from_documents(scene):
    for number, file in enumerate([*PROGRAMS, *map(document, DOCUMENTS)]):
        await scene.wait(120)  # Or it would be a raid.
        sent = file | {"file_unique_id": f"u{number}"}
        message = await scene.say(await scene.newcomer(), document=sent)
        assert scene.group.has(message) == (file not in PROGRAMS), file


async def test_a_document_that_is_edited_into_a_program_is_held(scene):
    message = await scene.say(await scene.newcomer(), document=document("route.pdf"))
    scene.group.edit(message, document=document("route.apk") | {"file_unique_id": "u2"})
    await scene.settle()
    assert not scene.group.has(message)
