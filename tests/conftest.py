import gc
import os

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

# The libraries that tests load make a large heap, which would otherwise be walked again and again.
gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Keep every test away from the developer's own settings and database, and from Telegram."""
    for name in list(os.environ):
        if name.startswith("CHATSIEVE_") or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("CHATSIEVE_API_URL", "http://127.0.0.1:1")
    monkeypatch.setenv("CHATSIEVE_DB", str(tmp_path / "chatsieve.db"))
    monkeypatch.setenv("CHATSIEVE_STARTER", "false")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def db_path(tmp_path):
    return tmp_path / "chatsieve.db"
