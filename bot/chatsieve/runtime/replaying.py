"""Living through a group's history again: the real pipeline and upkeep, on the export's clock.

Calls to Telegram are queued and never made. So no lookup answers, no admin rules, and nobody takes
the check.
"""

from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from chatsieve.detect.detection import Judgement
from chatsieve.features.importing import desktop
from chatsieve.incidents import pipeline
from chatsieve.runtime.upkeep import Upkeep
from chatsieve.runtime.wiring import open_core
from chatsieve.settings import Settings
from chatsieve.store import groups, incidents, members
from chatsieve.store.incident_records import Action
from chatsieve.store.messages import DAY
from chatsieve.store.tables import Table
from chatsieve.telegram.post import Post, Sender
from chatsieve_model import Result

# A later message can still have an earlier one held, as when others repeat it.
OPEN_SECONDS = 3600
MOST_OPEN = 1_000
# Upkeep keeps its real times while the group's talk is news. Later it would take most of the time,
# and change little.
EXACT_MESSAGES = 3_000
MESSAGES_PER_UPKEEP = 300


class Replayed(NamedTuple):
    post: Post
    action: Action = "leave"
    judgement: Judgement | None = None  # Unless it is left


class Replay:
    """`scratch` is a copy of the database, of which it keeps the labels, settings and rules."""

    def __init__(self, scratch: Path, config: Settings, exported_as: int, chat: int) -> None:
        self.skipped: Counter[str] = Counter()
        self._now = 1
        self.core = open_core(
            scratch,
            starter=config.starter,
            budget=config.budget,
            clock=lambda: self._now,
            trust_clock=True,
        )
        self.chat = groups.current(self.core.db, chat).chat
        self._exported_as = exported_as
        self._upkeep = Upkeep(self.core)
        self._last_id = self._kept_up_at = self._kept_up_to = 0
        self._open: deque[tuple[Post, Post]] = deque()  # As exported, and as the bot has it

    def run(self, exported: Iterable[Any]) -> Generator[Replayed, None, None]:
        """Each message, in order, once its fate is final."""
        self.core.engine.calibrate(self.chat)
        with self.core.db.writing():
            posts = desktop.posts(exported, self._exported_as, self.chat, self.skipped)
            for number, post in enumerate(posts):
                self._now = max(self._now, post.date)
                if not number:
                    self._start_afresh()
                yield from self._closed(self._now - OPEN_SECONDS)
                self._keep_up(number)
                self._receive(post)
            yield from self._closed(self._now + 1)

    def _start_afresh(self) -> None:
        """As if the bot had been added just now, with all the rights that it needs."""
        db = self.core.db
        for table in self.core.rows(Table):
            if table.days and table.name != "members":  # Whatever expires is a record of the past.
                db.conn.execute(f"DELETE FROM {table.name}")
        members.keep_only_decided_trust(db)
        if not groups.ensure(db, self.chat).is_served:
            groups.update(db, self.chat, checks="doubt")
        groups.update(db, self.chat, enforce=True, lacking="", present=True)
        groups.update(db, self.chat, since=self._now, knows_talk=False)

    def _keep_up(self, number: int) -> None:
        is_behind = (
            number - self._kept_up_to >= MESSAGES_PER_UPKEEP or self._now - self._kept_up_at >= DAY
        )
        if (number < EXACT_MESSAGES or is_behind) and self._upkeep.due:
            self._kept_up_at, self._kept_up_to = self._now, number
            for _ in self._upkeep.steps():
                pass

    def _receive(self, exported: Post) -> None:
        # Ids are negative before a group became a supergroup, and start again after it.
        self._last_id = max(self._last_id + 1, exported.id)
        core, post = self.core, exported._replace(id=self._last_id)
        group, sender = groups.current(core.db, self.chat), post.sender
        if post.voice == "official" and sender.id != group.linked_channel:
            groups.update(core.db, self.chat, linked_channel=sender.id)
        if post.voice == "notice":
            pipeline.on_join(core, group, sender, post.date, sender.id, _knows_staff)
        pipeline.screen(core, group, post, _knows_staff, edited=False)
        if reason := desktop.why_unjudged(post):
            self.skipped[reason] += 1
        else:
            self._open.append((exported, post))

    def _closed(self, before: float) -> Iterator[Replayed]:
        while self._open and (self._open[0][0].date < before or len(self._open) > MOST_OPEN):
            yield self._fate(*self._open.popleft())

    def _fate(self, exported: Post, post: Post) -> Replayed:
        incident = incidents.about(self.core.db, post)
        if incident and incident.action == "leave":  # A second try goes with the first.
            incident = incidents.get(self.core.db, incident.parent)
        if not incident:
            return Replayed(exported)
        clues = incident.clues
        result = Result("unsure", incident.score, lambda: clues)
        result.copy_of = "spam" if incident.copy_of else None
        return Replayed(exported, incident.action, Judgement(incident.hits, result))


def _knows_staff(_: Sender) -> bool:
    """The stored list of admins is all that there is."""
    return True
