"""Updates are stored before they are acknowledged, and handled from there exactly once.

An update's effects commit together with the mark that it is done. A chat whose next update waits
for Telegram is passed over, and chats take turns by the time that they use. So order holds within
a chat, and no chat holds up another.
"""

import asyncio
import json
import logging
import sqlite3
import time
from collections import Counter, deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from heapq import heappop, heappush

from chatsieve.core import Core
from chatsieve.dialog.staff import AdminListNeeded
from chatsieve.jobs import Jobs
from chatsieve.runtime.router import Router
from chatsieve.store import updates
from chatsieve.store.connection import is_locked
from chatsieve.store.updates import Waiting
from chatsieve.telegram.api import ApiBusy
from chatsieve.telegram.post import Json, to_json
from chatsieve.turns import Usage
from chatsieve_model.engine import is_damage

log = logging.getLogger(__name__)

SLICE_SECONDS = 0.02  # Between slices, deletions and other requests get their turn.
ROWS_PER_READ = 5  # What a slice does not get to is read again.
EVEN_SECONDS = 0.025  # Chats whose use differs by less go by arrival.
COSTLY_SECONDS = 0.005  # For one update
LONGEST_REST_SECONDS = 0.025  # Enough to poll and to delete. More only lengthens the queue.
CATCH_UP_SECONDS = 0.15
REST_SECONDS = 10  # Before asking again for a list of admins, where an older one will do
MOST_UNSTORED = 10_000
LAST_DATE = 2**32


class Inbox:
    def __init__(
        self, core: Core, router: Router, jobs: Jobs, on_progress: Callable[[], object]
    ) -> None:
        self._core = core
        self._db = core.db
        self._db.sync_each_commit(False)  # A running bot syncs once a batch.
        self._db.keep_more_pages()
        self.clock = core.clock
        self._router = router
        self._jobs = jobs
        self._on_progress = on_progress
        self._waiting_chats: set[int] = set()
        self.is_behind = False  # Whether Telegram has more
        self._last_chats: list[int] = []
        self._flooding: set[int] = set()
        self._usage = Usage(half_life=2)
        self._unstored: deque[Json] = deque(maxlen=MOST_UNSTORED)
        self._parsed: dict[str, Json] = {}  # The last batch, to save reading it back
        self._stored = self._synced = 0  # Batches
        self._syncing = asyncio.Lock()
        self._owes_an_answer = False

    def accept(self, batch: list[Json]) -> None:
        """Store updates. After `secure`, they may be acknowledged."""
        self._tell_the_clock(batch)
        rows, self._parsed = [], {}
        for update in batch:
            number, chat = update.get("update_id"), self._router.chat_of(update)
            if isinstance(number, int) and chat is not None and max(abs(number), abs(chat)) < 2**63:
                self._parsed[body := to_json(update)] = update
                rows.append((number, chat, body))
        self._last_chats = [chat for _, chat, _ in rows]
        if rows:
            with self._db.writing():
                updates.add(self._db, rows)
            self._stored += 1
        self._core.events["update"] += len(batch)
        self.wake()

    async def secure(self) -> None:
        """Wait until what was accepted would outlast a power cut. Callers share the syncs."""
        wanted = self._stored
        async with self._syncing:
            if self._synced < wanted:
                covered = self._stored
                await asyncio.to_thread(self._db.sync)
                self._synced = covered

    def _tell_the_clock(self, batch: list[Json]) -> None:
        if dates := [date for update in batch if (date := _date_of(update))]:
            newest, is_recent = max(dates)
            self.clock.hear(newest, is_recent=is_recent)

    def note_backlog(self, is_behind: bool) -> None:
        """While Telegram has more, others' updates may be behind those of a chat that floods."""
        self.is_behind = is_behind
        chat, count = Counter(self._last_chats or [0]).most_common(1)[0]
        self._flooding = {chat} if is_behind and count > len(self._last_chats) / 2 else set()
        self.wake()

    def accept_when_possible(self, update: Json) -> bool:
        """For an update that is acknowledged already, so it is kept while the file is locked.

        Returns whether it is worth waiting for, which it is not while earlier ones still are kept.
        """
        self._unstored.append(update)
        if len(self._unstored) == 1:
            with suppress(sqlite3.OperationalError):
                self._store()
        if self._unstored:
            self._jobs.start("storing", self._store_later)
        return len(self._unstored) <= 1

    def _store(self) -> None:
        self.accept(list(self._unstored))
        self._unstored.clear()

    async def _store_later(self) -> None:
        self._store()

    def backlog(self) -> tuple[int, float]:
        return updates.backlog(self._db)

    def wake(self) -> None:
        self._jobs.start("inbox", self._work)

    async def handled(self, chat: int | None = None) -> None:
        """Wait for what can be handled now, and for any admin list that this chat needs."""
        await self._jobs.finish("storing", "inbox", ("admins", chat))

    async def catch_up(self) -> None:
        """Wait a little, or a backlog would be copied into the database all at once."""
        with suppress(TimeoutError):
            async with asyncio.timeout(SLICE_SECONDS if self._flooding else CATCH_UP_SECONDS):
                await self.handled()

    async def _work(self) -> None:
        while True:
            started = time.monotonic()
            tried = self._handle_some()
            self._on_progress()
            if not tried:
                if not self._flooding:
                    self._usage.clear()
                return
            # Longer while many chats wait for their admin lists, or those calls would starve.
            pause = 0.001 * min(1 + len(self._waiting_chats), 20)
            if (seconds := time.monotonic() - started) > COSTLY_SECONDS * tried:
                pause += min(seconds, LONGEST_REST_SECONDS)  # For others' updates to come in
            await asyncio.sleep(pause)

    def _handle_some(self) -> int:
        """For one slice of time. Returns how many updates it tried."""
        firsts = updates.chats_waiting(self._db)
        for chat in self._waiting_chats | self._flooding:
            firsts.pop(chat, None)
        if not firsts:
            return 0
        try:
            with self._db.writing():  # Rows are read under the lock, so no other process has them.
                tried = self._take_turns(firsts)
        except sqlite3.Error as error:
            if not is_locked(error):
                self._core.engine.clear_caches()
            raise
        if self._owes_an_answer:  # Not in a thread, or the answer could leave first.
            self._db.sync()
            self._owes_an_answer = False
        return tried

    def _take_turns(self, firsts: dict[int, int]) -> int:
        """By arrival, among the chats that have used about the least time."""
        queue = sorted(
            (self._usage.of(chat) // EVEN_SECONDS, first, chat) for chat, first in firsts.items()
        )
        read: dict[int, deque[Waiting]] = {}
        deadline, tried, done = time.monotonic() + SLICE_SECONDS, 0, []
        while queue and (started := time.monotonic()) < deadline:
            _, first, chat = heappop(queue)
            if len(rows := read.get(chat, ())) < 2:  # One more, to know the chat's next place
                rows = read[chat] = deque(updates.waiting(self._db, chat, first, ROWS_PER_READ))
            tried += 1
            if rows and self._handle(row := read[chat].popleft()):
                done.append(row.id)
            used = self._usage.charge(chat, time.monotonic() - started)
            if rows and chat not in self._waiting_chats:
                heappush(queue, (used // EVEN_SECONDS, rows[0].id, chat))
        updates.mark_done(self._db, done)
        return tried

    def _handle(self, row: Waiting) -> bool:
        """Returns whether it is done."""
        received = row.time if row.time <= updates.stamp() else 0  # By an earlier run's clock
        try:
            with self._db.savepoint():
                update = self._parsed.get(row.body) or json.loads(row.body)
                self._router.handle(update, received)
            self._owes_an_answer |= _may_rule(update)
        except AdminListNeeded as needed:
            self._waiting_chats.add(row.chat)
            self._jobs.start(("admins", row.chat), partial(self._fetch, row.chat, needed, 0))
            return False
        except Exception as error:
            if isinstance(error, sqlite3.OperationalError) or is_damage(error):
                raise  # The disk's fault, not the update's
            updates.set_aside(self._db, row, self._core.now())
            self._core.engine.clear_caches()
            self._core.events["set_aside"] += 1
            log.error("Set aside update %d, which cannot be handled: %.200r", row.update_id, error)
            return False
        return True

    async def _fetch(self, chat: int, needed: AdminListNeeded, attempts: int) -> None:
        try:
            await self._router.admins.fetch(needed.chat, needed.since)
        except ApiBusy as busy:
            pause = busy.pause(attempts)
            log.warning("No admin list for %d, trying again in %g s: %s", needed.chat, pause, busy)
            is_brief = not attempts and pause <= 1
            if is_brief or not self._router.admins.make_do(needed.chat, max(pause, REST_SECONDS)):
                again = partial(self._fetch, chat, needed, attempts + 1)
                self._jobs.start_later(("admins", chat), pause, again)
                return
        self._waiting_chats.discard(chat)
        self.wake()


def _may_rule(update: Json) -> bool:
    return "callback_query" in update or update.get("message", {}).get("text", "").startswith("/")


def _date_of(update: Json) -> tuple[int, bool] | None:
    """With whether it is the update's own. An edit or a press may be about a message of any age."""
    for kind, event in update.items():
        match event:
            case {"edit_date": int(date)} | {"message": {"date": int(date)}} if date < LAST_DATE:
                return date, False
            case {"date": int(date)} if 0 < date < LAST_DATE:
                return date, not kind.startswith("edited_")
    return None
