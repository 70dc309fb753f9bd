"""Who posts what, and when, in the sixty days of a group."""

import random
from bisect import bisect
from typing import NamedTuple

from tests.scene import DAY
from tests.shared_data import CORPORA, rows

HOUR = 3600
DAYS = 60
REGULARS = 500
TALKATIVENESS = [1 / rank for rank in range(1, REGULARS + 1)]
NEWCOMERS_SHARE = 0.1
SLEEPERS_SHARE = 0.05  # Of spam
MOST_COVER = 4  # Lines a day apart. So many earn trust.
RAID_DAYS = (4, 25, 46)
RAID_WAVES, RAIDERS_A_WAVE, RAID_TEXTS = 8, 5, 4
# For each message of the corpus
SMALL_TALK_SHARE = 0.02
WARM_UP_SHARE = 0.005
REACTION_SHARE = 0.05
# Model-written. Members say these, and so do spammers, to whom the admin answers /spam.
SMALL_TALK = [
    *(
        {"text": text}
        for text in (
            "Здравствуйте, подскажите пожалуйста, ещё актуально?",
            "Всем привет, как у вас дела сегодня?",
            "Спасибо большое, очень полезная информация для меня",
            "Полностью с вами согласен, отличный пост",
            "Всем доброго утра и хорошего дня",
            "Очень интересно, а можно поподробнее узнать?",
            "Добрый вечер",
            "Great post, thank you so much for sharing this",
        )
    ),
    *(
        {"sticker": {"file_id": name, "file_unique_id": name, "set_name": "Cats"}}
        for name in "abcd"
    ),
]


class Event(NamedTuple):
    time: float
    label: str
    content: dict | None = None
    author: str = ""
    is_old_member: bool = False  # Anyone else joins before their first message.

    @property
    def week(self):
        return int(self.time // (7 * DAY)) + 1


def corpus(language):
    """Its good rows and its spam."""
    if language == "English":
        return rows(CORPORA / "log-en-telegram.jsonl"), rows(CORPORA / "spam-en-telegram.jsonl")
    halves = (rows(CORPORA / f"telegram-ru-busy/{half}.jsonl") for half in ("train", "test"))
    labelled = [row for half in halves for row in half]
    return ([row for row in labelled if row["label"] == label] for label in ("ham", "spam"))


def moments(rng, count):
    return sorted(rng.uniform(0, DAYS * DAY) for _ in range(int(count)))


def by_stranger(time, label, content):
    return Event(time, label, content, f"{label} {time}")


def by_anyone(rng, time, label, content):
    if rng.random() < NEWCOMERS_SHARE:
        return by_stranger(time, label, content)
    (rank,) = rng.choices(range(REGULARS), TALKATIVENESS)
    return Event(time, label, content, f"regular {rank}", is_old_member=True)


def talk(rng, good):
    for time, row in zip(moments(rng, len(good)), good, strict=True):
        content = {"text": row["text"]}
        if "sender" in row:
            yield Event(time, "ham", content, f"sender {row['sender']}")
        else:
            yield by_anyone(rng, time, "ham", content)


def add_sleepers(rng, ham, spam):
    """Each takes over some of the good messages before their spam."""
    times = [event.time for event in ham]
    for at, event in enumerate(spam):
        if event.time > DAY and rng.random() < SLEEPERS_SHARE:
            spam[at] = event._replace(label="sleeper")
            for days in range(1, rng.randint(1, min(MOST_COVER, int(event.time // DAY))) + 1):
                line = max(bisect(times, event.time - days * (DAY + HOUR)) - 1, 0)
                ham[line] = Event(times[line], "cover", ham[line].content, event.author)


def raids(rng, spam):
    """At night, with texts that the group has yet to see."""
    for day in RAID_DAYS:
        texts = rng.sample([each.content for each in spam if each.time > day * DAY], RAID_TEXTS)
        for wave in range(RAID_WAVES):
            time = (day - 1) * DAY + 3 * HOUR + 10 * wave
            for number in range(RAIDERS_A_WAVE):
                yield Event(time, "raid", rng.choice(texts), f"raider {time} {number}")


def milling_about(rng, messages):
    for time in moments(rng, SMALL_TALK_SHARE * messages):
        yield by_anyone(rng, time, "small talk", rng.choice(SMALL_TALK))
    for time in moments(rng, WARM_UP_SHARE * messages):
        yield by_stranger(time, "warm-up", rng.choice(SMALL_TALK))
    for time in moments(rng, REACTION_SHARE * messages):
        yield Event(time, "reaction", {"how_far": rng.random()})


def timeline(language, seed):
    """Each label keeps the corpus's order, so that spam still comes in waves."""
    rng, (good, bad) = random.Random(seed), corpus(language)
    ham = list(talk(rng, good))
    spam = [
        by_stranger(time, "spam", {"text": row["text"]})
        for time, row in zip(moments(rng, len(bad)), bad, strict=True)
    ]
    add_sleepers(rng, ham, spam)
    return [*ham, *spam, *raids(rng, spam), *milling_about(rng, len(ham) + len(spam))]
