"""Training speed, and memory on a large chat export: python -m tests.benchmarks.importing"""

import json
import tempfile
import time
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median

from tests.benchmarks.publishing import machine, publish, table
from tests.benchmarks.running import command_line
from tests.examples import write_jsonl
from tests.shared_data import CORPORA, rows

IMPORTED_BYTES, REPLAYED_BYTES = 2**30, 10 * 2**20
MEMBERS = 50_000


def write_export(path, texts, size):
    """Indented, and with each text twice, as Telegram Desktop writes it."""
    with path.open("w", encoding="utf-8") as file:
        file.write('{"name": "Group", "type": "public_supergroup", "id": 1, "messages": [')
        for number, text in zip(count(1), cycle(texts)):
            date = 1_600_000_000 + 60 * number
            message = {"id": number, "type": "message", "date_unixtime": str(date)}
            message["date"] = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(date))
            message |= {"from": "Member", "from_id": f"user{1 + number * 7919 % MEMBERS}"}
            message |= {"text": text, "text_entities": [{"type": "plain", "text": text}]}
            file.write("," * (number > 1) + json.dumps(message, ensure_ascii=False, indent=3))
            if number % 1000 == 0 and file.tell() >= size:
                break
        file.write("]}")
    return number


def main(folder):
    busy = CORPORA / "telegram-ru-busy"
    labelled = [
        (r["label"], r["text"]) for half in ("train", "test") for r in rows(busy / f"{half}.jsonl")
    ]
    lines = []
    for step in (10, 1):
        file = write_jsonl(folder / "labels.jsonl", part := list(islice(labelled, 0, None, step)))
        runs = [
            command_line("train", file, "--no-starter", "--db", folder / f"{step}-{n}.db")
            for n in range(5)
        ]
        seconds, memory = map(median, zip(*runs, strict=True))
        lines.append((f"`train`, {len(part):,} messages", seconds, len(part), memory))
    print(*lines, flush=True)
    texts, export = [text for _, text in labelled], folder / "result.json"
    for command, size in (("import", IMPORTED_BYTES), ("replay", REPLAYED_BYTES)):
        messages = write_export(export, texts, size)
        seconds, memory = command_line(command, export, "--db", folder / f"{command}.db")
        name = f"`{command}`, {size // 2**20:,} MB, {messages:,} messages"
        lines.append((name, seconds, messages, memory))
    shown = [[name, f"{s:,.1f}", f"{n / s:,.0f}", f"{mb:.0f}"] for name, s, n, mb in lines]
    header = [f"On {machine()}", "Seconds", "Messages a second", "Peak MB"]
    publish("capacity.md", "importing", table(header, shown))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
