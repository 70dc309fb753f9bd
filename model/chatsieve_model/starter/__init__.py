"""The model-written examples that let a new installation work before anyone labels."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path

from chatsieve_model.records import Example, Message

FILES = sorted(Path(__file__).parent.glob("*.jsonl"))


def examples(language: str = "*") -> Iterator[Example]:
    for path in filter(lambda path: path.match(f"{language}.jsonl"), FILES):
        for row in map(json.loads, path.read_bytes().splitlines()):
            yield Example(Message.of(row["text"], row.get("extra", ())), row["label"])


def edition() -> str:
    return f"starter {zlib.crc32(b''.join(path.read_bytes() for path in FILES)):08x}"
