"""A group's members, spammers and admin, who live for sixty days around the real bot."""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import islice
from math import inf

from chatsieve.features.checks import questions
from chatsieve.runtime.wiring import Sources
from chatsieve.sandbox import LONGEST_SKIPPED_WAIT
from chatsieve.store import incidents, search, sent_cards
from tests.benchmarks.life_events import DAYS, HOUR, Event
from tests.scene import DAY, START, choice_on, labels_on
from tests.simulator.faults import LocalRequest, Telegram
from tests.simulator.rig import Clock, Rig

AT_ONCE_SECONDS = 5
HOURS_ASLEEP = 9
TAKES_THE_CHECK = 0.5  # Of honest newcomers
GOOD = ("ham", "small talk")
HARMLESS = (*GOOD, "cover")
SANCTIONS = ("banChatMember", "restrictChatMember")
SENDS = ("send", "copy", "forward")
MESSAGES_IN_VIEW = 200
NEXT_PAGE = "Next ›"


class QuickRig(Rig):
    """Hands updates over as a webhook would. Polling took a third of the time."""

    async def __aenter__(self):
        await super().settle()  # One poll tells Telegram which updates are wanted.
        return await super().__aenter__()

    async def settle(self, seconds=inf):
        """Returns whether the bot was done in that time."""
        runtime, queue = self.runtime, self.telegram.updates.queue
        end = self.clock.now + seconds
        while True:
            runtime.inbox.accept([queue.popleft() for _ in range(len(queue))])
            await runtime.jobs.finish()
            runtime.outbox.wake()
            await runtime.jobs.finish()
            wait = runtime.outbox.wake()
            await runtime.jobs.finish()
            if queue:
                continue
            if wait is None or wait > min(LONGEST_SKIPPED_WAIT, end - self.clock.now):
                return wait is None or wait > LONGEST_SKIPPED_WAIT
            self.clock.now += wait + 0.001


@dataclass(eq=False)
class Posted:
    event: Event
    message: dict
    tallies: list  # The names under which it is counted
    is_gone: bool = False  # At once, and after its author has done what they can
    repost: dict | None = None


class Life:
    """`weeks` counts messages by their tallies, and by tally and fate."""

    def __init__(self, rig, seed, spammers_pass):
        self.rig, self.seed, self.telegram, self.db = rig, seed, rig.telegram, rig.core.db
        self.spammers_pass = spammers_pass
        self.admin = self.telegram.user("Admin")
        self.group = self.telegram.group("Group", self.admin)
        self.private = self.telegram.private(self.admin)
        self.private.post(self.admin, "/start")
        self.people, self.joined = {}, {}
        self.weeks = defaultdict(Counter)
        self.good_people, self.punished = set(), set()
        self.posted, self.unseen, self.in_view = {}, [], []
        self.good_messages = []

    def incident(self, posted):
        return incidents.at(self.db, self.group.id, posted.message["message_id"], "")

    def count(self, posted, fate):
        self.weeks[posted.event.week].update((tally, fate) for tally in posted.tallies)

    def author_of(self, event):
        if event.author not in self.people:
            self.people[event.author] = self.telegram.user("Member")
            if not event.is_old_member:
                self.group.join(self.people[event.author])
                self.joined[event.author] = event.time
        return self.people[event.author]

    def write(self, event):
        author, tallies = self.author_of(event), [event.label]
        if event.label == "sleeper":
            tallies.append("spam")
        if event.label in GOOD:
            self.good_people.add(author["id"])
            is_new = event.time - self.joined.get(event.author, -DAY) < DAY
            tallies += ["good", f"{'new' if is_new else 'old'} {event.label}"]
        self.weeks[event.week].update(tallies)
        if self.group.status(author) in ("restricted", "kicked"):
            for fate in ("deleted", "gone", "gone unaided", "lost"):
                self.count(Posted(event, {}, tallies), fate)
            return None
        posted = Posted(event, self.group.post(author, **event.content), tallies)
        self.posted[posted.message["message_id"]] = posted
        self.unseen.append(posted)
        if event.label in GOOD:
            self.good_messages.append(posted)
        return posted

    async def post(self, events):
        written = list(filter(None, map(self.write, events)))
        is_done = await self.rig.settle(AT_ONCE_SECONDS)
        gone = [each for each in written if not self.group.has(each.message)]
        if not is_done:
            await self.rig.settle()
        self.in_view += written
        # An earlier message may go with these, and its author answers too.
        for posted in [each for each in self.in_view if not self.group.has(each.message)]:
            self.in_view.remove(posted)
            if self.is_asked(posted) and self.takes_the_check(posted.event):
                await self.tap(posted.message["from"])
                assert not self.is_asked(posted), "A right answer has settled nothing"
        for posted in gone:
            posted.is_gone = not self.in_the_group(posted)

    def is_asked(self, posted):
        chat, author = self.group.id, posted.message["from"]["id"]
        return self.incident(posted).action == "hold" and questions.held(
            self.rig.core, chat, author
        )

    def takes_the_check(self, event):
        if event.label not in GOOD:
            return self.spammers_pass
        return random.Random(f"{self.seed} {event.author}").random() < TAKES_THE_CHECK

    async def tap(self, person):
        in_view = islice(reversed(self.group.standing.values()), MESSAGES_IN_VIEW)
        if not (question := next((each for each in in_view if "2" in labels_on(each)), None)):
            (private := self.telegram.private(person)).post(person, "/start")
            await self.rig.settle()
            question = private.from_bot[-1]
        self.telegram.press(person, question, choice_on(question))
        await self.rig.settle()

    async def react(self, how_far):
        if self.good_messages:
            old = self.good_messages[int(how_far * len(self.good_messages))].message
            if self.group.has(old):
                self.group.react(old)
                await self.rig.settle()

    def count_fate(self, posted):
        if not (incident := self.incident(posted)):
            return
        fate = {"hold": "held", "flag": "flagged", "delete": "deleted"}.get(incident.action)
        if fate or (posted.event.label in GOOD and incident.outcome.remove):  # Swept along
            self.count(posted, fate or "deleted")
        if incident.is_referred:
            self.count(posted, "referred")
        if not self.in_the_group(posted):
            self.count(posted, "gone unaided")
            if posted.is_gone:
                self.count(posted, "gone")

    def count_calls(self, week):
        for call in self.telegram.calls:
            if call.method in SANCTIONS:
                self.punished.add(call.params["user_id"])
            elif call.method.startswith(SENDS) and call.params["chat_id"] == self.private.id:
                self.weeks[week]["sound"] += not call.params.get("disable_notification")
        self.telegram.calls.clear()

    def count_losses(self):
        for posted in self.good_messages:
            if not self.group.has(posted.repost or posted.message):
                self.count(posted, "lost")

    def in_the_group(self, posted):
        """The message or its repost, if either stands."""
        if self.group.has(posted.message):
            return posted.message
        incident = self.incident(posted)
        return self.group.standing.get(incident.reposts[-1]) if incident.reposts else None

    async def press(self, card, label):
        if is_there := label in labels_on(card):
            self.telegram.press(self.admin, card, label)
            await self.rig.settle()
        return is_there

    async def answer(self, card, posted):
        await self.press(card, "Not spam" if posted.event.label in HARMLESS else "Spam")

    async def rule_on(self, posted):
        incident, is_harmless = self.incident(posted), posted.event.label in HARMLESS
        if incident and incident.outcome.ruled_by is not None:
            return
        spam_in_view = None if is_harmless else self.in_the_group(posted)
        if incident and incident.action == "hold" and not (incident.is_open or spam_in_view):
            return
        if cards := incident and sent_cards.of(self.db, incident.id):
            await self.answer(self.private.standing[cards[0].message], posted)
        elif spam_in_view:
            self.group.post(self.admin, "/spam", reply_to=spam_in_view)
            await self.rig.settle()

    async def review(self):
        """What waits with no card of its own, as in a raid. It comes first in /review."""
        self.private.post(self.admin, "/review")
        await self.rig.settle()
        page = self.private.from_bot[-1]["message_id"]
        while search.count_waiting(self.db, self.group.id):
            shown = incidents.get(self.db, sent_cards.incident_on(self.db, self.private.id, page))
            if shown.is_open:
                await self.answer(self.private.standing[page], self.posted[shown.post.id])
            elif not await self.press(self.private.standing[page], NEXT_PAGE):
                return

    async def admin_looks_in(self):
        await self.rig.settle()
        for posted in self.unseen:
            self.count_fate(posted)
        for posted in self.unseen:
            await self.rule_on(posted)
        if search.count_waiting(self.db, self.group.id):
            await self.review()
        for posted in self.unseen:
            if posted.event.label in GOOD:
                posted.repost = self.in_the_group(posted)
        self.unseen, self.in_view = [], []


def looks(days):
    """On the hour while the admin is awake, and on the morning after the last day."""
    hours = range(days * 24 + HOURS_ASLEEP + 1)
    return [Event(hour * HOUR, "look") for hour in hours if hour % 24 >= HOURS_ASLEEP]


async def live(events, seed, *, spammers_pass, days=DAYS):
    """Returns each week's counts. Good people who were ever muted or banned are in the last."""
    clock, last_week = Clock(START), Event(days * DAY - 1, "end").week
    request = LocalRequest(Telegram(clock))
    (sources := Sources()).offered = {}  # Its pictures have no files to read.
    moments = defaultdict(list)  # A wave of raiders posts together.
    for event in [each for each in events if each.time < days * DAY] + looks(days):
        moments[event.time, event.label].append(event)
    async with QuickRig(":memory:", clock, request=request, sources=sources) as rig:
        life = Life(rig, seed, spammers_pass)
        await rig.settle()
        for (time, label), together in sorted(moments.items()):
            clock.now = max(clock.now, START + time)
            if label == "look":
                await life.admin_looks_in()
                life.count_calls(min(together[0].week, last_week))
            elif label == "reaction":
                await life.react(together[0].content["how_far"])
            else:
                await life.post(together)
        life.count_losses()
        life.weeks[last_week]["punished"] = len(life.punished & life.good_people)
        return dict(sorted(life.weeks.items()))
