"""The model-written examples that let a new installation work before anyone labels.

They ship counted, so that no start has to read them: see `python -m tests.starter_counts`.
"""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from chatsieve_model.records import Example, Message

FOLDER = Path(__file__).parent

# For the tuned method, for groups that welcome adverts, and for the textbook methods
Part = Literal["tuned", "adverts", "plain"]


class Counted(NamedTuple):
    edition: int  # A checksum of the examples and the tokenizer
    spam: int
    ham: int
    rows: list[tuple[list[int], list[str]]]  # Some counts, and the tokens that have them


def examples(language: str, writer: str = "*") -> Iterator[Example]:
    for path in sorted(FOLDER.glob(f"examples/{language}.{writer}.jsonl")):
        for row in map(json.loads, path.read_bytes().splitlines()):
            yield Example(Message.of(row["text"]), row["label"])


def counted(part: Part) -> Counted:
    return Counted(*json.loads(gzip.decompress((FOLDER / f"{part}.json.gz").read_bytes())))
