"""Scores are given less the cut-off, so 1% of a well-judged group's lie above 0."""

import random
from math import log

import pytest

from chatsieve_model import traffic


def chat(offset, senders=150, count=1_500):
    rng = random.Random(0)
    return [
        (rng.randrange(senders), offset + rng.expovariate(2) - log(100) / 2) for _ in range(count)
    ]


@pytest.mark.parametrize("senders", [10, 150, 10**9])
@pytest.mark.parametrize("offset", [-0.25, 0, 0.45])
def test_it_finds_how_far_the_cut_off_is_out(offset, senders):
    assert traffic.flag_shift(chat(offset, senders)) == pytest.approx(offset, abs=0.25)


def test_it_waits_for_enough_people():
    assert traffic.flag_shift(chat(0.5, count=150)) == 0
    assert traffic.flag_shift(chat(0.5, senders=2)) == 0


@pytest.mark.parametrize(
    "intruders",
    [
        [(1_000 + n, n / 100 - 1) for n in range(400)],
        [(1_000, n / 1_000) for n in range(600)],
        [(n % 150, 0.3) for n in range(150)],
    ],
    ids=["spammers", "one talkative account", "one text from everyone"],
)
def test_intruders_do_not_loosen_it(intruders):
    assert traffic.flag_shift(intruders + chat(0)) == pytest.approx(
        traffic.flag_shift(chat(0)), abs=0.1
    )


def test_there_is_a_limit_each_way():
    assert traffic.flag_shift(chat(-3)) == -traffic.MOST_TIGHTENED
    assert traffic.flag_shift(chat(1.1, senders=10**9)) <= traffic.MOST_LOOSENED
