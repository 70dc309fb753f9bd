import random

import pytest

from chatsieve_model.engine import Database, Engine, Terms
from chatsieve_model.records import Example, Message
from tests.examples import HAM, LABELLED, SPAM

GROUP = -1


def lines(source, count, rng):
    words = " ".join(source).split()
    return [Message.of(" ".join(rng.sample(words, 6))) for _ in range(count)]


@pytest.fixture
def engine():
    with Database(":memory:") as db:
        engine = Engine(db, use_starter=False)
        engine.learn_all(None, [Example(Message(text), label) for label, text in LABELLED], "")
        talk = lines(HAM, 200, random.Random(0))
        engine.learn_automatic(GROUP, [(each, 1 + at % 10) for at, each in enumerate(talk)], 1)
        engine.calibrate()
        yield engine


@pytest.mark.parametrize(("people", "is_raised"), [(1, False), (10, True)])
def test_one_person_cannot_raise_the_cutoff_but_many_can(engine, people, is_raised):
    before, odd = engine.cutoffs(GROUP, Terms()).flag, lines(SPAM, 20, random.Random(0))
    engine.learn_automatic(GROUP, [(each, 50 + at % people) for at, each in enumerate(odd)], 1)
    engine.calibrate(share=0)
    assert (engine.cutoffs(GROUP, Terms()).flag > before + 0.25) == is_raised


def test_talk_that_replaces_talk_renews_the_cutoffs_seldom(engine):
    rng, renewals = random.Random(1), 0
    for _ in range(15):
        engine.learn_automatic(GROUP, [(each, 1) for each in lines(HAM, 20, rng)], 1)
        engine.unlearn_automatic(GROUP, keep=200)
        renewals += len(list(engine.calibrating(GROUP))) > 1
    assert renewals == 1
