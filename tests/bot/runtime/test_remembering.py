"""A group's row, admins and rules are kept in memory, and no change to them goes unseen."""

from contextlib import closing, nullcontext

import pytest

from chatsieve.features.rules import rulebook
from chatsieve.runtime.wiring import open_core
from chatsieve.store import groups
from chatsieve.store.groups import Admin

CHAT = -1001
BEFORE, AFTER = ("normal", False, False), ("strict", True, True)


@pytest.fixture
def db(db_path):
    with closing(open_core(db_path, starter=False).db) as db:
        groups.ensure(db, CHAT)
        yield db


def change(db):
    groups.update(db, CHAT, strictness="strict")
    groups.set_admins(db, CHAT, [Admin(7, "Admin")])
    rulebook.put(db, CHAT, "words:casino", "casino", "block")


def seen(db):
    group = groups.current(db, CHAT)
    is_blocked = bool(rulebook.of(db, group).match("a new casino").blocked)
    return group.strictness, groups.is_staff(db, group, 7), is_blocked


def change_and_fail(db):
    change(db)
    assert seen(db) == AFTER
    raise KeyError


def test_they_are_not_read_twice(db):
    statements = []
    with db.writing():
        seen(db)
        db.conn.set_trace_callback(statements.append)
        assert (seen(db), statements) == (BEFORE, [])


@pytest.mark.parametrize("table", ["groups", "admins", "rules"])
def test_a_change_to_any_one_of_them_is_seen(db, table):
    change(db)
    assert seen(db) == AFTER
    db.conn.execute(f"DELETE FROM {table}")
    assert seen(db) != AFTER


@pytest.mark.parametrize("in_a_transaction", [False, True])
def test_another_connections_change_is_seen(db, db_path, in_a_transaction):
    with db.writing():
        assert seen(db) == BEFORE
    with closing(open_core(db_path, starter=False).db) as other:
        change(other)
    with db.writing() if in_a_transaction else nullcontext():
        assert seen(db) == AFTER


def test_a_rollback_is_seen(db):
    with pytest.raises(KeyError), db.writing():
        change_and_fail(db)
    assert seen(db) == BEFORE


def test_a_savepoints_rollback_is_seen(db):
    with db.writing():
        with pytest.raises(KeyError), db.savepoint():
            change_and_fail(db)
        assert seen(db) == BEFORE
