import re
from string import Formatter

import pytest

from chatsieve.store import groups
from chatsieve.telegram.text import ANSWER_LIMIT, MESSAGE_LIMIT, fill, quoted
from chatsieve.wording import card_words, command_words, languages, member_words
from chatsieve.wording.refusals import Refused
from tests import catalogues
from tests.examples import ADVERT, DOUBTFUL
from tests.open_bot import open_to_anyone
from tests.scene import labels_on, words

COMMAND_LIMIT = 256


def forms(text):
    return list(text) if isinstance(text, tuple | list) else [text]


def fields(text):
    names = {name for _, name, _, _ in Formatter().parse(text) if name}
    return names | set(re.findall(r"(?<![A-Za-z0-9/])/[a-z]+", text))


@pytest.mark.parametrize("code", catalogues.TRANSLATED)
def test_a_catalogue_is_whole_current_compiled_and_within_limits(code):
    translated = {each.id: each.string for each in catalogues.read(code) if each.id}
    assert translated.keys() == catalogues.extracted().keys(), catalogues.__doc__
    compiled = languages.catalogue(code)
    for source, text in translated.items():
        for form in forms(text):
            assert form and fields(form) == fields(forms(source)[-1]), source
            assert len(form) < MESSAGE_LIMIT * 0.9, source
        said = compiled.ngettext(*source, 1) if forms(source)[1:] else compiled.gettext(source)
        assert said in forms(text), "install the package again to compile it"
    with languages.speaking(code):
        for line in (*(each.value for each in Refused), *card_words.ANSWERS.values()):
            assert len(line.template(5)) <= max(ANSWER_LIMIT, len(line.singular)), line
        assert max(len(line()) for line in command_words.COMMANDS.values()) <= COMMAND_LIMIT


def in_language(code, line, **values):
    with languages.speaking(code):
        return line(**values)


async def test_each_chat_has_its_own_language(scene):
    await scene.say(scene.admin | {"language_code": "pt-BR"}, "/start", chat=scene.private)
    await scene.choose("Deutsch")
    scene.group.join(newcomer := scene.user() | {"language_code": "uk"})
    await scene.say(newcomer, DOUBTFUL)
    await scene.wait(10)
    callout = scene.group.from_bot[-1]
    assert labels_on(callout)[-1] == in_language("de", member_words.APPEAL_INSTEAD)
    assert in_language("pt", card_words.BUTTONS["ham"]) in labels_on(scene.private.from_bot[-1])
    private = scene.telegram.private(newcomer)
    start = re.search(r"start=([\w-]+)", str(callout))[1]
    await scene.say(newcomer, f"/start {start}", chat=private)
    assert in_language("uk", member_words.HELD, count=1, group="Group") in words(
        private.from_bot[-1]
    )


@open_to_anyone
async def test_a_new_group_follows_whoever_added_the_bot(scene):
    spoken = "SELECT language FROM groups WHERE title = 'New' ORDER BY chat DESC"
    for code in ("es-419", "ja"):
        scene.telegram.group("New", scene.user() | {"language_code": code})
    await scene.settle()
    assert scene.rows(spoken) == [("es",), ("en",)]


async def test_a_persian_card_keeps_its_order_and_its_entities(scene):
    await scene.say(scene.admin | {"language_code": "fa"}, "/start", chat=scene.private)
    await scene.say(scene.user("Bob \u202e12"), ADVERT)
    text = words(scene.private.from_bot[-1])
    assert "\u2068Bob 12\u2069" in text and "\u202e" not in text
    assert text.startswith("\N{RIGHT-TO-LEFT MARK}")


def test_a_persian_name_does_not_reorder_english():
    assert fill(card_words.FROM, name=quoted("علی"), id=5).text == "From \u2068علی\u2069 (id 5)"


async def test_a_log_chat_follows_its_group(scene):
    log = scene.telegram.group("Log", scene.admin)
    await scene.press(await scene.settings(), "Log chat")
    url = re.search(r"startgroup=([\w-]+)", str(scene.private.from_bot[-1]))[1]
    await scene.say(scene.admin, f"/start {url}", chat=log)
    await scene.say(scene.admin, "/settings", chat=log)
    await scene.press(log.from_bot[-1], "🌐")
    await scene.press(log.from_bot[-1], "Deutsch")
    await scene.say(scene.user(), ADVERT)
    await scene.wait(10)
    assert in_language("de", card_words.BUTTONS["ham"]) in labels_on(log.from_bot[-1])


@open_to_anyone
async def test_a_group_created_with_the_bot_in_it(scene):
    owner = scene.user() | {"language_code": "ru"}
    new = scene.telegram.group("New", owner, kind="group", bot_rights=None)
    new.post(owner, group_chat_created=True)
    queue = scene.telegram.updates.queue
    first, second = queue[-2], queue[-1]
    change, notice = first.pop("my_chat_member"), second.pop("message")
    first["message"], second["my_chat_member"] = notice, change
    await scene.settle()
    assert groups.current(scene.core.db, new.id).language == "ru"


async def test_undoing_the_language_answers_in_the_restored_one(scene):
    await scene.choose("中文")
    await scene.command("/undo")
    assert groups.current(scene.core.db, scene.group.id).language == "en"
    assert "language" in scene.said


async def test_a_persian_refusal_keeps_the_command_whole(scene):
    await scene.say(scene.admin | {"language_code": "fa"}, "/unban", chat=scene.private)
    assert "/unban" in words(scene.private.from_bot[-1])
