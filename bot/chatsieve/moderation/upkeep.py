"""Work that no update asks for: trust and ham that have matured, cut-offs, and retention."""

from collections.abc import Iterator
from functools import partial

from chatsieve.botapi.keyboards import button, markup
from chatsieve.botapi.post import Json
from chatsieve.botapi.text import fill, quoted
from chatsieve.core import Core
from chatsieve.moderation import daily, sampling, trust
from chatsieve.store import groups, messages, tables
from chatsieve.store.messages import DAY
from chatsieve.wording import menu_words

INTERVAL_SECONDS = 300
NOTICE_SECONDS = DAY


class Upkeep:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._started = -float("inf")
        self._day = self._trimmed = 0
        self._awaits_the_time = False

    @property
    def due(self) -> bool:
        clock = self._core.clock
        is_time = clock.steady() - self._started >= INTERVAL_SECONDS
        return is_time or (self._awaits_the_time and clock.is_reached)

    def steps(self) -> Iterator[None]:
        """Yields every few milliseconds, with no transaction open."""
        clock = self._core.clock
        self._started, self._awaits_the_time = clock.steady(), False
        for _ in self._dated_steps() if clock.is_reached else ():
            yield
            if not clock.is_reached:
                break
        self._awaits_the_time = not clock.is_reached
        if self._trimmed != (hour := int(self._core.now() // 3600)):
            self._trimmed = hour
            yield from tables.trimming(self._core.db)
        if self._core.new_groups:
            self._offer_checks()
        yield from self._core.engine.calibrating()

    def _dated_steps(self) -> Iterator[None]:
        now = self._core.now()
        yield from self._mature()
        today = int(now // DAY)
        yield from tables.expiring(self._core.db, now, thorough=self._day != today)
        for group in groups.everywhere(self._core.db) if self._day != today else ():
            if group.leeway or group.sampled:  # Samples expire, and senders prove to be spammers.
                sampling.renew(self._core, group.chat)
                yield
        self._day = today
        self._clear_notices()
        with self._core.db.writing():
            daily.send_due(self._core)

    def _mature(self) -> Iterator[None]:
        core = self._core
        for chat in messages.chats_waiting(core.db, core.now() - DAY):
            for step in (trust.mature, trust.trim):
                done = trust.STEP
                while done:
                    with core.db.writing():
                        done = step(core, groups.ensure(core.db, chat))
                    yield

    def _clear_notices(self) -> None:
        core = self._core
        with core.db.writing():
            for group in groups.everywhere(core.db):
                if group.notice and core.now() - group.notice_time >= NOTICE_SECONDS:
                    withdraw_notice(core, group)

    def _offer_checks(self) -> None:
        """An upgrade turns nothing on, so a group that is older than the check is asked, once."""
        core = self._core
        with core.db.writing():
            for group in groups.everywhere(core.db):
                if not (group.offer_due and (chats := groups.destinations(core.db, group))):
                    continue
                since = group.since or core.now()
                groups.update(core.db, group.chat, offer_due=False, since=since)
                if group.checks == "never" and not groups.is_only_a_log(core.db, group):
                    for chat in chats:
                        core.tell(chat, partial(_offer, group))


def _offer(group: groups.Group) -> Json:
    rows = [[button(menu_words.ACCEPT(), "set", group.chat, "checks", "doubt")]]
    return fill(menu_words.OFFER, group=quoted(group.title)).params() | markup(rows)


def withdraw_notice(core: Core, group: groups.Group) -> None:
    if group.notice:
        core.queue("delete", group.chat, message=group.notice)
        groups.update(core.db, group.chat, notice=None)
