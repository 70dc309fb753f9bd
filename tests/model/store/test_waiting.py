import sqlite3

import pytest

from chatsieve_model.store import database
from chatsieve_model.store.database import Database


@pytest.fixture
def locked(tmp_path):
    """A connection, and the other one that holds the lock."""
    with Database(tmp_path / "a.db") as db, Database(tmp_path / "a.db") as other:
        db.enable_wal()
        other.conn.execute("BEGIN IMMEDIATE")
        yield db, other


def test_a_writer_that_has_waited_long_asks_as_often_as_at_first(locked, monkeypatch):
    (db, other), pauses = locked, []

    def sleep(seconds):
        pauses.append(seconds)
        if len(pauses) == 100:
            other.conn.execute("COMMIT")

    monkeypatch.setattr(database.time, "sleep", sleep)
    with db.writing():
        assert pauses == [database.POLL_SECONDS] * 100


def test_a_writer_gives_up_and_single_statements_still_wait(locked):
    db, _ = locked
    db.wait_for_writers(0.01)
    with pytest.raises(sqlite3.OperationalError, match="locked"), db.writing():
        pass
    assert db.conn.execute("PRAGMA busy_timeout").fetchone() == (10,)
