import asyncio
import io
import os
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import pytest_asyncio

from chatsieve.features.pictures import installation, reading
from chatsieve.features.pictures import reader as process
from chatsieve.features.pictures.installation import hint, is_installed, scripts
from chatsieve.features.pictures.reader import Reader
from chatsieve.features.pictures.reading import MOST_BYTES, Reading, Unreadable
from chatsieve.features.pictures.worker.layout import Box, Line, rows, without_furniture
from chatsieve.features.pictures.worker.transcript import in_one_alphabet
from chatsieve.runtime.wiring import Sources
from tests.command_line import cli
from tests.pictures import draw, encode, needs_chinese, needs_cyrillic, needs_pictures, qr

if is_installed():
    from PIL import Image

ENGLISH = "Earn 500 dollars a day from home, write to the manager for details"
RUSSIAN = "Нужны люди на удалённую работу, пишите в личные сообщения"
CHINESE = "招聘兼职刷单日赚五百元加我好友"
SHORT = "Easy money"

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="looks into /proc")
in_one_loop = pytest.mark.asyncio(loop_scope="module")

# The real worker, but it obeys its "picture" and so loads no models.
STAND_IN = """
import os, time
from pathlib import Path
from chatsieve.features.pictures.reading import Reading
from chatsieve.features.pictures import reading as limits
from chatsieve.features.pictures.worker import __main__ as worker

def read(data):
    if data == b"die":
        os.kill(os.getpid(), 9)
    if data == b"hang":
        Path("hanging").touch()
        time.sleep(600)
    while data == b"spin":
        pass
    if data == b"swell":
        bytearray(limits.MOST_MEMORY)
    if data == b"fail":
        raise ValueError("a bug")
    print("a library's chatter", flush=True)
    return Reading(data.decode())

limits.MOST_CPU_SECONDS = 0.2
worker._pipeline = lambda: read
worker.main()
"""


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def reader():
    reader = Reader()
    yield reader
    await reader.close()


@pytest.fixture
async def stand_in(monkeypatch):
    monkeypatch.setattr(process, "COMMAND", (sys.executable, "-c", STAND_IN))
    reader = Reader()
    yield reader
    await reader.close()


async def text_of(reader, data):
    return " ".join((await reader.read(data)).text.split())


async def cause_of(reading):
    with pytest.raises(Unreadable) as raised:
        await reading
    return raised.value.cause


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


def is_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def status_of(pid, name):
    return Path(f"/proc/{pid}/{name}").read_text()


@needs_pictures
@in_one_loop
class TestReading:
    @pytest.mark.parametrize("style", ["card", "chat", "poster", "photo"])
    @pytest.mark.parametrize("text", [ENGLISH, pytest.param(RUSSIAN, marks=needs_cyrillic)])
    async def test_the_words_and_nothing_else(self, reader, text, style):
        read = await text_of(reader, draw(text, style))
        assert read.replace("ё", "е") == text.replace("ё", "е")

    @needs_chinese
    async def test_chinese(self, reader):
        assert (await text_of(reader, draw(CHINESE, "poster"))).replace(" ", "") == CHINESE

    async def test_a_thumbnail(self, reader):
        assert await text_of(reader, draw(ENGLISH, longest=320)) == ENGLISH

    @pytest.mark.parametrize(
        ("format", "colour"), [("WEBP", "white"), ("PNG", "black"), ("GIF", "black")]
    )
    async def test_letters_on_nothing(self, reader, format, colour):
        assert await text_of(reader, draw(SHORT, "sticker", format=format, colour=colour)) == SHORT

    async def test_an_animations_first_frame(self, reader):
        first, second = (Image.open(io.BytesIO(draw(text))) for text in (SHORT, "Later"))
        data = encode(first, "GIF", save_all=True, append_images=[second])
        assert await text_of(reader, data) == SHORT

    async def test_a_photo_that_exif_turns_upright(self, reader):
        exif = Image.Exif()
        exif[0x0112] = 6
        turned = Image.open(io.BytesIO(draw(SHORT))).rotate(90, expand=True)
        assert await text_of(reader, encode(turned, exif=exif)) == SHORT

    async def test_a_qr_code(self, reader):
        link = "https://example.org/join"
        assert await reader.read(qr(link, SHORT)) == Reading(SHORT, (link,))

    @pytest.mark.parametrize("size", [(1, 1), (5000, 1), (1, 5000), (64, 64)])
    async def test_a_blank_of_any_shape(self, reader, size):
        assert await reader.read(encode(Image.new("L", size), "PNG")) == Reading("", ())

    async def test_a_bad_file_costs_only_itself(self, reader):
        good = draw(SHORT)
        await reader.read(good)
        worker = reader.pid
        for data in [b"", b"words", good[:300], encode(Image.new("L", (9, 9)), "TIFF")]:
            assert await cause_of(reader.read(data)) == "not a picture"
        for data in [encode(Image.new("1", (6000, 6000)), "PNG"), bytes(MOST_BYTES + 1)]:
            assert await cause_of(reader.read(data)) == "too large"
        assert await text_of(reader, good) == SHORT
        assert reader.pid == worker

    @on_linux
    async def test_the_worker_has_one_thread_and_low_priority(self, reader):
        await reader.read(draw(SHORT))
        assert "Threads:\t1\n" in status_of(reader.pid, "status")
        assert os.getpriority(os.PRIO_PROCESS, reader.pid) >= min(19, os.nice(0) + 10)


@needs_pictures
@needs_chinese
@on_linux
async def test_a_host_with_no_tesseract_data_and_modules_of_its_own(tmp_path):
    (tmp_path / "picture").write_bytes(draw(f"{SHORT}\n{CHINESE}"))
    for name in ("cv2", "pyclipper"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit")
    (tmp_path / "bot.py").write_text(
        """
import asyncio, sys
from chatsieve.features.pictures.reader import Reader
from chatsieve.features.pictures.installation import scripts

reader = Reader()
print(asyncio.run(reader.read(open("picture", "rb").read())).text)
assert not {"PIL", "onnxruntime", "cv2", "tesserocr"} & set(sys.modules)
assert scripts() == {"Latin": True, "Chinese": True, "Cyrillic": False}
"""
    )
    environment = os.environ | {"TESSDATA_PREFIX": str(tmp_path), "PYTHONPATH": "."}
    host = await asyncio.to_thread(
        subprocess.run, [sys.executable, "bot.py"], env=environment, capture_output=True, text=True
    )
    assert (host.stdout, host.stderr) == (f"{SHORT}\n{CHINESE}\n", "")


async def test_calls_take_turns_at_one_worker(stand_in):
    assert stand_in.pid is None
    texts = [str(number) * 100_000 for number in range(5)]
    readings = await asyncio.gather(*(stand_in.read(text.encode()) for text in texts))
    assert [reading.text for reading in readings] == texts


@on_linux
@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"die", "crashed"), (b"fail", "crashed"), (b"spin", "too slow"), (b"swell", "too large")],
)
async def test_a_harmful_picture_costs_only_itself(stand_in, data, cause):
    results = await asyncio.gather(cause_of(stand_in.read(data)), stand_in.read(b"next"))
    assert results == [cause, Reading("next")]


async def test_a_worker_that_hangs_is_replaced(stand_in, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(reading, "MOST_SECONDS", 0.3)
        assert await cause_of(stand_in.read(b"hang")) == "too slow"
    assert await text_of(stand_in, b"next") == "next"


async def test_a_worker_that_cannot_start(stand_in, monkeypatch, tmp_path):
    monkeypatch.setattr(process, "COMMAND", (str(tmp_path / "missing"),))
    assert await cause_of(stand_in.read(b"any")) == "crashed"


@pytest.mark.parametrize("has_begun", [False, True])
async def test_a_cancelled_read_leaves_it_usable(stand_in, has_begun):
    reading = asyncio.create_task(stand_in.read(b"hang"))
    await (until(Path("hanging").exists) if has_begun else asyncio.sleep(0))
    reading.cancel()
    assert await text_of(stand_in, b"next") == "next"
    assert reading.cancelled()


@on_linux
async def test_closing_ends_a_busy_worker(stand_in):
    reading = asyncio.create_task(stand_in.read(b"hang"))
    await until(Path("hanging").exists)
    worker = stand_in.pid
    await stand_in.close()
    assert not is_running(worker)
    assert await cause_of(reading) == "crashed"


@on_linux
async def test_an_idle_worker_ends_with_no_task_left(stand_in, monkeypatch):
    monkeypatch.setattr(reading, "IDLE_SECONDS", 0.01)
    tasks = asyncio.all_tasks()
    await stand_in.read(b"first")
    worker = stand_in.pid
    assert asyncio.all_tasks() == tasks
    await until(lambda: not is_running(worker))
    assert await text_of(stand_in, b"next") == "next"


@on_linux
async def test_a_worker_killed_at_rest_costs_no_picture(stand_in):
    await stand_in.read(b"first")
    os.kill(stand_in.pid, signal.SIGKILL)
    await until(lambda: not is_running(stand_in.pid))
    assert await text_of(stand_in, b"next") == "next"


@on_linux
async def test_the_worker_gets_no_secrets_and_reports_to_nobody(stand_in, monkeypatch):
    monkeypatch.setenv("CHATSIEVE_TOKEN", "1:secret")
    monkeypatch.setenv("BOT_TOKEN", "1:secret")
    await stand_in.read(b"any")
    environment = status_of(stand_in.pid, "environ")
    assert "secret" not in environment
    assert "ORT_DISABLE_TELEMETRY=1" in environment


@on_linux
async def test_the_worker_ends_when_the_bot_is_killed():
    script = f"""
import asyncio, os, sys
from chatsieve.features.pictures.reader import Reader
from chatsieve.features.pictures import reader as process

process.COMMAND = (sys.executable, "-c", {STAND_IN!r})
reader = Reader()
asyncio.run(reader.read(b"any"))
print(reader.pid, flush=True)
os.kill(os.getpid(), 9)
"""
    bot = await asyncio.to_thread(
        subprocess.run, [sys.executable, "-c", script], capture_output=True
    )
    assert bot.returncode == -signal.SIGKILL
    await until(lambda: not is_running(int(bot.stdout)))


def test_without_the_extra_nothing_can_be_read(monkeypatch):
    monkeypatch.setattr(installation, "find_spec", lambda name: None)
    assert not is_installed()
    assert scripts() == {"Latin": False, "Chinese": False, "Cyrillic": False}
    assert "[pictures]" in hint("Cyrillic")


def test_on_windows_no_picture_reaches_a_worker_without_limits(monkeypatch):
    monkeypatch.setattr(installation, "find_spec", lambda name: True)
    assert "pictures" in Sources().offered
    monkeypatch.setattr(installation, "sys", SimpleNamespace(platform="win32"))
    assert Sources().offered == {}
    assert "WSL" in cli("check", "--picture", "advert.png").stderr


def page(*texts, coloured=()):
    return [
        Line(text, Box(0, 40 * i, 300, 40 * i + 36), (220, 60, 60) if i in coloured else (0, 0, 0))
        for i, text in enumerate(texts)
    ]


@pytest.mark.parametrize(
    "furniture",
    [
        *["9:41 PM", "edited 12:30 ✓✓", "1.2K 08:15", "March 3", "17 декабря 2026 г.", "Вчера"],
        *["3月5日", "last seen recently", "был(а) недавно", "1 204 members, 31 online", "5K views"],
    ],
)
def test_a_screenshot_loses_its_furniture(furniture):
    assert without_furniture(rows(page(furniture, "Hello there", "12:31"))) == ["Hello there"]


@pytest.mark.parametrize(
    ("lines", "kept"),
    [
        (page("Anna", "Hello 12:30", "12:31", coloured=[0]), ["Hello"]),
        (page("@anna_jobs", "Hello", "12:31", coloured=[0]), ["@anna_jobs", "Hello"]),
        (page("Easy money", "Write to me", "12:31"), ["Easy money", "Write to me"]),
        (page("Easy money", "until 18:00", coloured=[0]), ["Easy money", "until 18:00"]),
        (page("Earn money", "online"), ["Earn money", "online"]),
        (page("Free signals", "5000 subscribers"), ["Free signals", "5000 subscribers"]),
        (page("Easy money", "today"), ["Easy money", "today"]),
    ],
)
def test_the_message_is_not_taken_for_furniture(lines, kept):
    assert without_furniture(rows(lines)) == kept


def test_look_alikes_are_mended_only_among_russian_words():
    russian = page("Оплата каждую неделю 3a paботу", "Ha BTC, @cat, example.com")
    mended = [line.text for line in in_one_alphabet(russian)]
    assert mended == ["Оплата каждую неделю за работу", "На BTC, @cat, example.com"]
    assert in_one_alphabet(page("a cat")) == page("a cat")
