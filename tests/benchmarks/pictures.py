"""Generated pictures of the suites' messages: python -m tests.benchmarks.pictures

With `--tune` they come from the training halves, and nothing is published. Linux only.
"""

import asyncio
import io
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter
from itertools import product
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from matplotlib.cbook import get_sample_data
from PIL import Image
from sklearn.datasets import load_sample_images

from chatsieve.features.pictures import reading
from chatsieve.features.pictures.installation import scripts
from chatsieve.features.pictures.reader import Reader
from chatsieve_model import Classifier
from tests.benchmarks.publishing import machine, publish, table
from tests.pictures import draw, encode, qr
from tests.shared_data import CORPORA, rows

PAGE = "pictures.md"
# The suite, and how many pictures of spam, and of ham, to draw in each style.
SUITES = {"Russian": ("telegram-ru-busy", 24), "English": ("sms-en", 16), "Chinese": ("qq-zh", 10)}
STYLES = ["card", "chat", "poster", "photo", "thumbnail"]
CODES = 20
# The fonts lack most emoji.
UNDRAWN = re.compile("[\U00010000-\U0010ffff\u2190-\u2bff\ufe0f\u200b-\u200f]")
# A Latin letter in a Russian word cannot be seen, so it cannot be misread.
LOOK_ALIKES = str.maketrans("ёaeopcyx", "еаеорсух")


class Result(NamedTuple):
    language: str
    style: str
    label: str
    words: int
    words_read: int
    typed: str
    pictured: str
    seconds: float


def photographs():
    portrait = Image.open(get_sample_data("grace_hopper.jpg"))
    # Without the name badge, whose words would be on a third of the pictures.
    return [*map(Image.fromarray, load_sample_images().images), portrait.crop((0, 0, 512, 440))]


def picture(text, style, rng, grounds):
    if style == "thumbnail":
        return draw(text, rng.choice(["card", "poster"]), rng.random(), longest=320)
    details = {"ground": rng.choice(grounds)} if style == "photo" else {}
    return draw(text, style, rng.random(), **details)


def words(text):
    text = unicodedata.normalize("NFKC", text).lower().translate(LOOK_ALIKES)
    return Counter(re.findall(r"[一-鿿]|[^\W一-鿿]+", text))


def cpu_seconds(reader):
    fields = Path(f"/proc/{reader.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_memory(reader):
    status = Path(f"/proc/{reader.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


async def timed(reader, data):
    before = cpu_seconds(reader)
    return await reader.read(data), cpu_seconds(reader) - before


def halves(suite, is_tuning):
    train = rows(CORPORA / suite / "train.jsonl")
    return (train[::2], train[1::2]) if is_tuning else (train, rows(CORPORA / suite / "test.jsonl"))


def trained(examples, folder):
    file, db = folder / "train.jsonl", folder / "train.db"
    file.write_text("".join(json.dumps(row) + "\n" for row in examples))
    command = [sys.executable, "-m", "chatsieve", "train", file, "--db", db, "--starter"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return Classifier(db)


async def measure(reader, language, is_tuning):
    suite, count = SUITES[language]
    train, test = halves(suite, is_tuning)
    rng, grounds, results = random.Random(0), photographs(), []
    with tempfile.TemporaryDirectory() as folder, trained(train, Path(folder)) as classifier:
        for style, label in product(STYLES, ["spam", "ham"]):
            texts = [row["text"] for row in test if row["label"] == label]
            texts = [re.sub(r"\n\s*", "\n", UNDRAWN.sub("", text)).strip() for text in texts]
            for text in rng.sample([text for text in texts if 10 <= len(text) <= 400], count):
                reading, seconds = await timed(reader, picture(text, style, rng, grounds))
                counts = words(text).total(), (words(text) & words(reading.text)).total()
                verdicts = [classifier.classify(t).verdict for t in (text, reading.text)]
                results.append(Result(language, style, label, *counts, *verdicts, seconds))
                if is_tuning and verdicts.count("ham") == 1:
                    print(style, label, *verdicts, repr(text), repr(reading.text), sep="\n  ")
    return results


def share_read(results):
    return f"{sum(r.words_read for r in results) / sum(r.words for r in results):.0%}"


def stopped(results, label):
    """How many there are, and how many are not called ham when typed, and when pictured."""
    some = [r for r in results if r.label == label]
    return len(some), sum(r.typed != "ham" for r in some), sum(r.pictured != "ham" for r in some)


def outcome(name, results):
    spam, typed, pictured = stopped(results, "spam")
    ham, typed_ham, pictured_ham = stopped(results, "ham")
    return [
        name,
        f"{pictured} of {spam} ({typed})",
        f"{pictured / typed:.0%}",
        f"{pictured_ham} of {ham} ({typed_ham})",
        f"{pictured_ham / ham:.1%}",
        f"{mean(r.seconds for r in results):.2f}",
    ]


def tables(results):
    def only(**fields):
        return [r for r in results if fields.items() <= r._asdict().items()]

    read = [[n, *(share_read(only(language=n, style=s)) for s in STYLES)] for n in SUITES]
    header = ["Pictures", "Spam stopped (as text)", "Share of text's"]
    header += ["Ham held or flagged (as text)", "Share", "CPU seconds"]
    lines = [outcome(style, only(style=style)) for style in STYLES]
    lines += [outcome(language, only(language=language)) for language in SUITES]
    return {
        "words": table(["Words read", *STYLES], read),
        "verdicts": table(header, [*lines, outcome("All", results)]),
    }


async def extremes(reader):
    """QR codes, photographs with no text, and the dearest pictures that the limits let in."""
    rng, lines = random.Random(0), []
    for longest in (1280, 320):
        links = [f"https://t.me/+{rng.randbytes(8).hex()}" for _ in range(CODES)]
        found = [(await reader.read(qr(link, "Scan me", longest=longest))).links for link in links]
        right = sum(read == (link,) for read, link in zip(found, links, strict=True))
        lines.append(
            [f"QR codes read, in pictures of up to {longest} pixels", f"{right} of {CODES}"]
        )
    bare = [await reader.read(picture("", "photo", rng, photographs())) for _ in range(CODES)]
    lines.append(
        ["Bare photographs in which text was seen", f"{sum(bool(r.text) for r in bare)} of {CODES}"]
    )
    lines.append(["The worker's peak memory over all the above", f"{peak_memory(reader):.0f} MB"])
    page = draw("Съешь же ещё этих мягких французских булок, да выпей чаю. " * 30, longest=2048)
    lines.append(["CPU seconds for a dense page", f"{(await timed(reader, page))[1]:.1f}"])
    sticker = Image.open(io.BytesIO(draw("Hello", "sticker", format="PNG")))
    for format, pixels in reading.MOST_PIXELS.items():
        largest = sticker.resize([int(pixels**0.5)] * 2)
        largest = largest.convert("RGB") if format == "JPEG" else largest
        await reader.read(encode(largest, format, progressive=True))
    lines.append(
        [
            "Peak memory after the largest picture of each format",
            f"{peak_memory(reader):.0f} MB",
        ]
    )
    return lines


async def main(is_tuning):
    assert all(scripts().values()), scripts()
    reader = Reader()
    await reader.read(draw("Hello"))
    start = ["CPU seconds to start the worker and read one word", f"{cpu_seconds(reader):.1f}"]
    results = [r for language in SUITES for r in await measure(reader, language, is_tuning)]
    others = table([f"On {machine()}", "Result"], [*await extremes(reader), start])
    await reader.close()
    for name, text in (tables(results) | {"others": others}).items():
        if is_tuning:
            print(text, end="\n\n")
        else:
            publish(PAGE, name, text)


if __name__ == "__main__":
    asyncio.run(main("--tune" in sys.argv))
