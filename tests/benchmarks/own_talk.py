"""A group that nobody labels learns its own talk: python -m tests.benchmarks.own_talk

With --first-half it reads only what values may be chosen on, and writes nothing.
"""

import random
import sys
from datetime import UTC, datetime
from typing import NamedTuple

from chatsieve.incidents import learning, pipeline
from chatsieve.runtime.wiring import open_core
from chatsieve.store import groups, tables
from chatsieve.telegram.post import Post, Sender
from chatsieve_model.records import Message
from tests.benchmarks.publishing import publish, table
from tests.shared_data import CORPORA, rows
from tests.simulator.rig import Clock

PAGE = "learning.md"
CHAT = -1001
SETTLED, STREAM = 500, 1_500
LONG = 300  # Characters
MEMBERS = 120
MOST_TESTED = 4_000
OUTSIDER = 10**6  # And up: the ids of intruders
SUITES = ("sms-en", "telegram-ru-podcast", "telegram-ru-busy", "youtube-en", "qq-zh")


class Line(NamedTuple):
    sender: int
    date: int
    text: str
    label: str = "ham"


class Chat:
    """The bot's own pipeline and background learning, on the messages' dates, with no Telegram."""

    def __init__(self):
        self.clock = Clock(0)
        self.core = open_core(":memory:", clock=self.clock, trust_clock=True)
        self._posted = 0

    @property
    def group(self):
        return groups.ensure(self.core.db, CHAT)

    def verdict(self, text):
        terms = self.group.terms(self.core.budget)
        return self.core.engine.classify(Message.of(text), CHAT, terms).verdict

    def wait_until(self, date):
        core, self.clock.now = self.core, max(date, self.clock.now)
        if list(learning.learning(core)):
            stored = [each for each in tables.ROWS if each.name == "messages"]
            list(tables.expiring(core.db, stored, core.now(), thorough=False))
            core.engine.calibrate()

    def play(self, lines):
        """Returns the model's verdict on each, as it came."""
        verdicts = []
        for sender, date, text, _ in lines:
            self.wait_until(date)
            self._posted += 1
            verdicts.append(self.verdict(text))
            post = Post(CHAT, self._posted, date, Sender(sender, "Member"), "own", text[:4_096])
            with self.core.db.writing():
                pipeline.screen(self.core, self.group, post, lambda _: True, edited=False)
        self.wait_until(self.clock.now + 3_600)
        return verdicts

    def stops(self, texts):
        return percent([self.verdict(text) for text in texts], "unsure", "spam")


def percent(verdicts, *counted):
    return 100 * sum(each in counted for each in verdicts) / len(verdicts)


def texts(examples, label):
    return [row["text"] for row in examples if row["label"] == label]


def after(lines):
    chat = Chat()
    chat.play(lines)
    return chat


def real_log(half):
    """That half of the log, spam to mix in, and other spam to measure on."""
    log = [
        Line(
            row["sender"],
            int(datetime.fromisoformat(row["date"]).replace(tzinfo=UTC).timestamp()),
            row["text"],
        )
        for row in rows(CORPORA / "log-en-telegram.jsonl")
    ]
    spam = texts(rows(CORPORA / "spam-en-telegram.jsonl"), "spam")[half::2]
    middle = len(log) // 2
    return log[middle:] if half else log[:middle], spam[::3], spam[1::3] + spam[2::3]


def mixed(lines, intruders, start=0, end=None):
    """With senders and their texts spread evenly over those lines."""
    span = (end or len(lines)) - start
    added = [(start + at * span // len(intruders), each) for at, each in enumerate(intruders)]
    placed = [(at, Line(sender, lines[at].date, text, "spam")) for at, (sender, text) in added]
    return [line for _, line in sorted([*enumerate(lines), *placed], key=lambda each: each[0])]


def from_new_accounts(spam, count, rng):
    return [(OUTSIDER + at, varied(rng.choice(spam), rng)) for at in range(count)]


def varied(text, rng):
    """With a word in four left out, or the rule on copies alone would keep it from being learnt."""
    return " ".join(word for word in text.split() if rng.random() > 0.25) or text


def the_log(log, spam, tested):
    lines, chat = mixed(log, [(OUTSIDER + at, text) for at, text in enumerate(spam)]), Chat()
    untaught = Chat()
    found = {
        "Not learning": (untaught, [untaught.verdict(line.text) for line in lines]),
        "Learning": (chat, chat.play(lines)),
    }
    body = []
    for name, (each, verdicts) in found.items():
        ham = [pair for pair in zip(lines, verdicts, strict=True) if pair[0].label == "ham"]
        later = [verdict for _, verdict in ham[SETTLED:]]
        long = [verdict for line, verdict in ham[SETTLED:] if len(line.text) > LONG]
        body.append(
            [
                name,
                f"{percent([verdict for _, verdict in ham], 'unsure', 'spam'):.2f}%",
                f"{percent(later, 'unsure'):.2f}% / {percent(later, 'spam'):.2f}%",
                f"{percent(long, 'unsure', 'spam'):.1f}%",
                f"{each.stops(tested):.0f}%",
            ]
        )
    header = [
        "",
        "Flagged or deleted, from the first message",
        f"Flagged / deleted, after {SETTLED}",
        f"Either, of those over {LONG} characters",
        "Other spam stopped at the end",
    ]
    return table(header, body)


def staged(examples):
    """A suite names no senders or dates. So a few of its members write most, once a minute."""
    rng, ham = random.Random(0), texts(examples, "ham")[:STREAM]
    senders = rng.choices(range(1, MEMBERS + 1), [1 / at for at in range(1, MEMBERS + 1)], k=STREAM)
    return [Line(senders[at], 10**9 + 60 * at, text) for at, text in enumerate(ham)]


def suites(half):
    body = []
    for name in SUITES:
        train, test = (rows(CORPORA / name / f"{part}.jsonl") for part in ("train", "test"))
        if not half:
            train, test = train[::2], train[1::2]
        lines = staged(train)
        spam = from_new_accounts(texts(train, "spam"), len(lines) // 50, random.Random(0))
        tested = texts(test, "spam"), texts(test, "ham")[:MOST_TESTED]
        cells = [
            "{:.0f} / {:.2f}".format(*map(chat.stops, tested))
            for chat in (Chat(), after(mixed(lines, spam)))
        ]
        body.append([name, f"{len(lines):,}", *cells])
    return table(["Suite", "Good messages", "At the start", "After them"], body)


def in_words_of(adverts, small_talk, rng):
    """Ten accounts, each with 30 lines of real talk into which three words of an advert are put."""
    said = []
    for at in range(300):
        words, advert = rng.choice(small_talk).split(), rng.choice(adverts).split()
        advert = [word for word in advert if not any(mark in word for mark in "/@")]
        start, place = rng.randrange(len(advert)), rng.randrange(len(words))
        words[place:place] = advert[start : start + 3]
        said.append((OUTSIDER + at % 10, " ".join(words)))
    return said


def attacks(log, spam, tested):
    rng, lines, untaught = random.Random(0), log[:STREAM], Chat()
    small_talk = [line.text for line in log[STREAM:] if 6 <= len(line.text.split()) <= 20]
    # Spam that is not deleted does the most harm, since it may be learnt.
    mild = [text for text in spam if untaught.verdict(text) != "spam"]
    # It mixes in just enough talk to count as chatting.
    talker = [
        (OUTSIDER, rng.choice(small_talk) if at % 5 else varied(rng.choice(mild), rng))
        for at in range(750)
    ]
    adverts = [text for text in tested if len(text.split()) >= 10][::5]
    streams = {
        "None": lines,
        "A tenth is spam": mixed(lines, from_new_accounts(spam, STREAM // 9, rng)),
        "A raid of 300": mixed(lines, from_new_accounts(mild, 300, rng), 900, 901),
        "One account sends a third": mixed(lines, talker),
        f"Ten accounts chat in the words of {len(adverts)} adverts": mixed(
            lines, in_words_of(adverts, small_talk, rng)
        ),
        "The same, in the words of three": mixed(lines, in_words_of(adverts[:3], small_talk, rng)),
    }
    body = []
    for name, stream in streams.items():
        chat = after(stream)
        three = sum(chat.verdict(text) != "ham" for text in adverts[:3])
        body.append([name, f"{chat.stops(tested):.0f}%", f"{chat.stops(adverts):.0f}%", three])
    return table(["Attack", "Spam stopped", f"Of the {len(adverts)} adverts", "Of the three"], body)


if __name__ == "__main__":
    half = 0 if "--first-half" in sys.argv else 1
    show = publish if half else lambda *parts: print(parts[-1], flush=True)
    show(PAGE, "log", the_log(*real_log(half)))
    show(PAGE, "suites", suites(half))
    show(PAGE, "attacks", attacks(*real_log(half)))
