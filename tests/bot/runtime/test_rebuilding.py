import asyncio
import logging
from contextlib import closing
from itertools import islice

import pytest

from chatsieve.runtime import upkeep
from chatsieve_model import Classifier
from chatsieve_model.records import Example, Message
from tests.command_line import cli
from tests.examples import ADVERT, HAM, QUESTION, query, stored_counts
from tests.scene import words


@pytest.fixture
async def upgraded(scene):
    """The shared scope and two groups, of which the second is busy, wait for a rebuild."""
    scene.busy = scene.telegram.group("Busy", scene.admin)
    for group in (scene.group, scene.busy):
        scene.core.engine.learn(group.id, Example(Message(QUESTION), "ham"))
    await scene.say(scene.member, HAM[0], chat=scene.busy)
    scene.counts = stored_counts(scene.core.db.path)
    query(scene.core.db.path, "UPDATE scopes SET tokenizer = 'old'")
    return scene


async def test_it_only_flags_meanwhile_and_then_has_the_same_counts(upgraded, caplog):
    caplog.set_level(logging.INFO)
    assert upgraded.group.has(await upgraded.say(upgraded.user(), ADVERT))
    assert "Flagged" in words(upgraded.cards[-1])
    assert len(upgraded.core.engine.outdated()) == 3
    await upgraded.wait(600)
    assert stored_counts(upgraded.core.db.path) == upgraded.counts
    assert (upgraded.core.engine.outdated(), "of 3 of 3 groups" in caplog.text) == ([], True)
    assert not upgraded.group.has(await upgraded.say(upgraded.user(), ADVERT))


@pytest.mark.parametrize(
    "damage", ["token = token || '?' WHERE ham", "spam_uses = 9999, ham_uses = 1 WHERE 1"]
)
async def test_counts_that_no_longer_know_their_ham_delete_nothing(upgraded, damage):
    query(upgraded.core.db.path, f"UPDATE counts SET {damage} AND token != 'message:'")
    for text in (*HAM, ADVERT):
        assert upgraded.group.has(await upgraded.say(upgraded.user(), text))
    await upgraded.wait(600)
    assert not upgraded.group.has(await upgraded.say(upgraded.user(), ADVERT))


async def test_a_long_upkeep_does_not_look_over_all_groups_again_and_again(upgraded):
    jobs = upgraded.runtime.jobs
    jobs.start("upkeep", asyncio.Event().wait)
    upkeep.Upkeep(upgraded.core).start(jobs, lambda: None)
    assert not jobs.is_running("rebuilding")


async def test_the_busy_go_first_and_a_crash_loses_nothing(upgraded):
    engine, steps = upgraded.core.engine, upkeep.rebuilding_steps(upgraded.core)
    next(_ for _ in steps if len(engine.outdated()) == 1)
    assert engine.outdated() == [upgraded.group.id]
    list(islice(steps, 3))
    steps.close()
    list(upkeep.rebuilding_steps(upgraded.core))
    assert stored_counts(upgraded.core.db.path) == upgraded.counts


async def test_a_hosts_own_classifier_does_not_wait_for_the_rebuild(upgraded):
    with closing(upkeep.rebuilding_steps(upgraded.core)) as steps:
        next(steps)
        with Classifier(upgraded.core.db.path, starter=False) as classifier:
            assert classifier.classify(ADVERT).verdict == "unsure"
            list(steps)
            assert classifier.classify(ADVERT).verdict == "spam"


async def test_forgetting_before_the_rebuild_leaves_no_pieces(upgraded):
    path, secret = upgraded.core.db.path, Message("zebrafish in the attic")
    upgraded.core.engine.learn_automatic(upgraded.group.id, [(secret, 77)], 1)
    query(path, "UPDATE counts SET token = 'old' || token WHERE token LIKE '%zebra%'")
    assert cli("forget", "--user", 77).exit_code == 0
    assert query(path, "SELECT * FROM counts WHERE token LIKE '%zebra%'") == []
