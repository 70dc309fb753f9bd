"""A group's members, spammers and admin, who live for sixty days around the real bot."""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass

from chatsieve.runtime.wiring import Sources
from chatsieve.sandbox.rig import Clock, Rig
from chatsieve.store import incidents, sent_cards
from tests.scene import DAY, START, choice_on, labels_on, words
from tests.shared_data import CORPORA, rows
from tests.simulator.faults import LocalRequest, Telegram

HOUR = 3600
DAYS = 60
REGULARS = 500
NEWCOMERS_SHARE = 0.1
HOURS_ASLEEP = 9
RAID_DAYS = (4, 25, 46)
RAID_WAVES, RAIDERS_A_WAVE, RAID_TEXTS = 8, 5, 4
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
    is_new: bool


def timeline(rng, halves):
    """Each label keeps the corpus's order, so that spam still comes in waves."""
    labelled = [row for half in halves for row in rows(CORPORA / f"telegram-ru-busy/{half}.jsonl")]
    events = []
    for label in ("spam", "ham"):
        texts = [row["text"] for row in labelled if row["label"] == label]
        times = sorted(rng.uniform(0, DAYS * DAY) for _ in texts)
        events += [(time, label, text) for time, text in zip(times, texts, strict=True)]
    for day in RAID_DAYS:  # At night, with texts that the group has yet to see
        unseen = [text for time, label, text in events if label == "spam" and time > day * DAY]
        events.append(((day - 1) * DAY + 3 * HOUR, "raid", rng.sample(unseen, RAID_TEXTS)))
    return sorted(events, key=lambda event: event[0])


class Life:
    """`weeks` counts messages by label, and by label and fate."""

    def __init__(self, rig, rng, spammers_pass):
        self.rig, self.rng, self.telegram = rig, rng, rig.telegram
        self.spammers_pass = spammers_pass
        self.admin = self.telegram.user("Admin")
        self.group = self.telegram.group("Group", self.admin)
        self.private = self.telegram.private(self.admin)
        self.private.post(self.admin, "/start")
        self.regulars = [self.telegram.user("Member") for _ in range(REGULARS)]
        self.talkativeness = [1 / rank for rank in range(1, REGULARS + 1)]
        self.weeks = defaultdict(Counter)
        self.good_people = set()
        self.unseen = []
        self.good_messages = []

    def incident(self, posted):
        return incidents.at(self.rig.core.db, self.group.id, posted.message["message_id"], "")

    def write(self, label, week, content):
        if is_new := label not in GOOD or self.rng.random() < NEWCOMERS_SHARE:
            self.group.join(author := self.telegram.user("Member"))
        else:
            (author,) = self.rng.choices(self.regulars, self.talkativeness)
        self.weeks[week].update([label, (label, "new")] if is_new else [label])
        if label in GOOD:
            self.good_people.add(author["id"])
        if self.group.status(author) in ("restricted", "kicked"):
            self.weeks[week][label, "deleted"] += 1
            return None
        self.unseen.append(Posted(label, week, self.group.post(author, **content), is_new))
        if label in GOOD:
            self.good_messages.append(self.unseen[-1].message)
        return self.unseen[-1]

    async def post(self, label, week, *contents):
        written = [self.write(label, week, content) for content in contents]
        await self.rig.settle()
        for posted in filter(None, written):
            if self.group.has(posted.message):
                continue
            if self.incident(posted).action == "hold" and (label in GOOD or self.spammers_pass):
                await self.take_the_check(posted.message["from"])
            self.weeks[week][label, "gone"] += self.incident(posted).outcome.remove

    async def take_the_check(self, person):
        chat = self.telegram.private(person)
        chat.post(person, "/start")
        await self.rig.settle()
        if "plus" in words(question := chat.from_bot[-1]):
            self.telegram.press(person, question, choice_on(question))
            await self.rig.settle()

    async def raid(self, week, texts):
        for _ in range(RAID_WAVES):
            wave = ({"text": self.rng.choice(texts)} for _ in range(RAIDERS_A_WAVE))
            await self.post("raid", week, *wave)
            self.rig.clock.now += 10

    async def mill_about(self, week):
        for label, share in (("small talk", SMALL_TALK_SHARE), ("warm-up", WARM_UP_SHARE)):
            if self.rng.random() < share:
                await self.post(label, week, self.rng.choice(SMALL_TALK))
        if self.good_messages and self.rng.random() < REACTION_SHARE:
            if self.group.has(old := self.rng.choice(self.good_messages)):
                self.group.react(old)
            await self.rig.settle()

    def count_fate(self, posted):
        if not (incident := self.incident(posted)):
            return
        fate = {"hold": "held", "flag": "flagged", "delete": "deleted"}.get(incident.action)
        if fate or posted.label in GOOD:  # Or it was swept along with some spam.
            self.weeks[posted.week][posted.label, fate or "deleted"] += 1

    def count_sounds(self, week):
        self.weeks[week]["sound"] += sum(
            call.method.startswith("send")
            and call.params["chat_id"] == self.private.id
            and not call.params.get("disable_notification")
            for call in self.telegram.calls
        )

    async def admin_looks_in(self):
        """Answers the cards and reports the misses, but leaves a hold unless it let spam back."""
        for posted in self.unseen:
            self.count_fate(posted)
        for posted in self.unseen:
            incident, is_good = self.incident(posted), posted.label in GOOD
            is_back = incident and not incident.outcome.remove
            if incident and incident.action == "hold" and (is_good or not is_back):
                continue
            if incident and incident.outcome.ruled_by is not None:
                continue
            cards = sent_cards.of(self.rig.core.db, incident.id) if incident else []
            if cards:
                card, answer = (
                    self.private.standing[cards[0].message],
                    "Not spam" if is_good else "Spam",
                )
                if answer in labels_on(card):
                    self.telegram.press(self.admin, card, answer)
            elif not is_good and self.group.has(posted.message):
                self.group.post(self.admin, "/spam", reply_to=posted.message)
            elif not is_good and incident and incident.reposts:
                self.group.post(
                    self.admin, "/spam", reply_to=self.group.standing[incident.reposts[0]]
                )
            else:
                continue
            await self.rig.settle()
        self.unseen = []


def next_look(time):
    """On the hour, while the admin is awake."""
    hour = time // HOUR + 1
    return (hour + max(0, HOURS_ASLEEP - hour % 24)) * HOUR


async def live(seed, *, checks="doubt", spammers_pass=False, halves=("train", "test"), days=DAYS):
    """Returns each week's counts, and how many good people were ever muted or banned."""
    rng, clock = random.Random(seed), Clock(START)
    request = LocalRequest(Telegram(clock))
    (sources := Sources()).offered = {}  # Its pictures have no files to read.
    async with Rig(":memory:", clock, checks=checks, request=request, sources=sources) as rig:
        life, look, punished = Life(rig, rng, spammers_pass), next_look(0), set()
        events = [event for event in timeline(rng, halves) if event[0] < days * DAY]
        for time, label, text in [*events, ((days + 1) * DAY, "end", "")]:
            if time > look:
                clock.now = max(clock.now, START + look)
                await life.admin_looks_in()
                life.count_sounds(int(look // (7 * DAY)) + 1)
                look, calls = next_look(time), rig.telegram.calls
                punished |= {call.params["user_id"] for call in calls if call.method in SANCTIONS}
                calls.clear()
            clock.now, week = max(clock.now, START + time), int(time // (7 * DAY)) + 1
            if label == "raid":
                await life.raid(week, text)
            elif label != "end":
                await life.post(label, week, {"text": text})
                await life.mill_about(week)
        return dict(life.weeks), len(punished & life.good_people)
