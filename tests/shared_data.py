"""The benchmark corpora, which may lie in a folder `shared` beside the checkout."""

import json
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
OWN_DATA = Path(__file__).with_name("data")  # Model-written, by no writer of the starter set
CORPORA = SHARED / "corpora"

needs_corpora = pytest.mark.skipif(not CORPORA.is_dir(), reason="no ../shared/corpora folder")


def rows(path):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]
