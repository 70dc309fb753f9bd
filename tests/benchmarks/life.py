"""Sixty days of a group, through the real bot: python -m tests.benchmarks.life"""

import asyncio
import random
from collections import Counter, defaultdict
from dataclasses import dataclass

from chatsieve.sandbox.rig import Clock, Rig
from chatsieve.store import incidents, sent_cards
from tests.scene import DAY, START
from tests.shared_data import CORPORA, rows
from tests.simulator.faults import LocalRequest, Telegram

DAYS = 60
REGULARS = 500
NEWCOMERS_SHARE = 0.1
ADMIN_LOOKS_EVERY = 3600
SEEDS = (0, 1, 2)
GOOD = ("ham", "small talk")
SANCTIONS = ("banChatMember", "restrictChatMember")
# Beside each message of the corpus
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


@dataclass
class Posted:
    label: str
    week: int
    message: dict


def timeline(rng, halves):
    """Each label keeps the corpus's order, so that spam still comes in waves."""
    labelled = [row for half in halves for row in rows(CORPORA / f"telegram-ru-busy/{half}.jsonl")]
    events = []
    for label in ("spam", "ham"):
        texts = [row["text"] for row in labelled if row["label"] == label]
        times = sorted(rng.uniform(0, DAYS * DAY) for _ in texts)
        events += [(time, label, text) for time, text in zip(times, texts, strict=True)]
    return sorted(events)


class Life:
    def __init__(self, rig, rng):
        self.rig, self.rng, self.telegram = rig, rng, rig.telegram
        self.admin = self.telegram.user("Admin")
        self.group = self.telegram.group("Group", self.admin)
        self.private = self.telegram.private(self.admin)
        self.private.post(self.admin, "/start")
        self.regulars = [self.telegram.user("Member") for _ in range(REGULARS)]
        self.weeks = defaultdict(Counter)
        self.good_people = set()
        self.unseen = []
        self.good_messages = []

    def author(self, label):
        if label not in GOOD or self.rng.random() < NEWCOMERS_SHARE:
            return self.telegram.user("Member")
        return self.rng.choices(self.regulars, [1 / rank for rank in range(1, REGULARS + 1)])[0]

    async def post(self, label, week, **content):
        author = self.author(label)
        self.weeks[week][label] += 1
        if label in GOOD:
            self.good_people.add(author["id"])
        if self.group.status(author) in ("restricted", "kicked"):
            self.weeks[week][label, "deleted"] += 1
            return
        message = self.group.post(author, **content)
        if label in GOOD:
            self.good_messages.append(message)
        await self.rig.settle()
        self.unseen.append(Posted(label, week, message))

    async def mill_about(self, week):
        for label, share in (("small talk", SMALL_TALK_SHARE), ("warm-up", WARM_UP_SHARE)):
            if self.rng.random() < share:
                await self.post(label, week, **self.rng.choice(SMALL_TALK))
        if self.good_messages and self.rng.random() < REACTION_SHARE:
            if self.group.has(old := self.rng.choice(self.good_messages)):
                self.group.react(old)
            await self.rig.settle()

    async def admin_looks_in(self):
        """Counts what the bot did on its own, then answers its cards and reports its misses."""
        db = self.rig.core.db
        for posted in self.unseen:
            incident = incidents.at(db, self.group.id, posted.message["message_id"], "")
            if incident and incident.action != "leave":
                fate = "deleted" if incident.action == "delete" else "flagged"
                self.weeks[posted.week][posted.label, fate] += 1
        for posted in self.unseen:
            incident = incidents.at(db, self.group.id, posted.message["message_id"], "")
            cards = sent_cards.of(db, incident.id) if incident else []
            if posted.label in GOOD and incident and incident.action == "leave":
                self.weeks[posted.week][posted.label, "deleted"] += 1  # Swept along with some spam
            if cards and incident.outcome.ruled_by is None:
                card = self.private.standing[cards[0].message]
                answer = "Not spam" if posted.label in GOOD else "Spam"
                self.telegram.press(self.admin, card, answer)
            elif posted.label not in GOOD and self.group.has(posted.message):
                self.group.post(self.admin, "/spam", reply_to=posted.message)
            else:
                continue
            await self.rig.settle()
        self.unseen = []


async def live(seed, halves=("train", "test")):
    """Returns each week's counts, and how many good people were ever muted or banned."""
    rng, clock = random.Random(seed), Clock(START)
    async with Rig(":memory:", clock, request=LocalRequest(Telegram(clock))) as rig:
        life, next_look = Life(rig, rng), ADMIN_LOOKS_EVERY
        for time, label, text in timeline(rng, halves):
            if time > next_look:
                clock.now = max(clock.now, START + next_look)
                await life.admin_looks_in()
                next_look = time - time % ADMIN_LOOKS_EVERY + ADMIN_LOOKS_EVERY
            clock.now = max(clock.now, START + time)
            await life.post(label, week := int(time // (7 * DAY)) + 1, text=text)
            await life.mill_about(week)
        await life.admin_looks_in()
        calls = (call for method in SANCTIONS for call in rig.telegram.calls_to(method))
        banned = {call.params["user_id"] for call in calls}
        return life.weeks, len(banned & life.good_people)


def rates(counts):
    return {
        "Spam deleted, %": 100 * counts["spam", "deleted"] / counts["spam"],
        "Spam deleted or flagged, %": (
            100 * (counts["spam", "deleted"] + counts["spam", "flagged"]) / counts["spam"]
        ),
        "Good messages deleted, in 10,000": 10_000 * counts["ham", "deleted"] / counts["ham"],
        "Good messages flagged, in 1,000": 1_000 * counts["ham", "flagged"] / counts["ham"],
    }


def chart(weeks):
    from matplotlib.figure import Figure

    from tests.benchmarks.publishing import COLOURS, save

    figure = Figure(figsize=(8, 5.5))
    spam, ham = figure.subplots(2, sharex=True)
    for index, name in enumerate(rates(weeks[1])):
        values = [rates(weeks[week])[name] for week in sorted(weeks)]
        axes = spam if name.startswith("Spam") else ham
        axes.plot(sorted(weeks), values, "o-", label=name, color=COLOURS[index % 2])
        axes.legend(frameon=False)
    ham.set(xlabel="Week", ylim=(0, None))
    save(figure, "life.svg")


def main():
    from tests.benchmarks.publishing import publish, table

    runs = [asyncio.run(live(seed)) for seed in SEEDS]
    totals = [sum(weeks.values(), Counter()) for weeks, _ in runs]
    columns = [rates(total) for total in [*totals, sum(totals, Counter())]]
    lines = [[name, *(f"{column[name]:.1f}" for column in columns)] for name in columns[0]]
    banned = [count for _, count in runs]
    lines.append(["Good people muted or banned", *banned, sum(banned)])
    lost = [total["small talk", "deleted"] for total in totals]
    lines.append(["Members' greetings and stickers deleted", *lost, sum(lost)])
    publish("moderation.md", "life", table(["", *(f"Seed {s}" for s in SEEDS), "All"], lines))
    chart({week: sum((weeks[week] for weeks, _ in runs), Counter()) for week in runs[0][0]})


if __name__ == "__main__":
    main()
