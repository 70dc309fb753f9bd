"""Sending cards and digests. They are worded as they leave, so they show the latest state."""

import logging
from contextlib import suppress

from chatsieve.admin import cards, digests
from chatsieve.botapi import keyboards
from chatsieve.botapi.api import ApiRejected
from chatsieve.botapi.text import CAPTION_LIMIT, MESSAGE_LIMIT, fill
from chatsieve.core import Core
from chatsieve.delivery.calling_out import Send
from chatsieve.delivery.pace import Pace
from chatsieve.moderation import steps
from chatsieve.moderation.reposts import media_of, method_to_send
from chatsieve.store import groups, incidents, sent_cards, tasks
from chatsieve.store.incidents import Incident
from chatsieve.store.sent_cards import Card
from chatsieve.store.tasks import Task
from chatsieve.wording import menu_words

log = logging.getLogger(__name__)

# A digest takes over from a group's cards when more than these wait, or have been sent in a burst.
MOST_WAITING = 5
MOST_IN_A_BURST = 6
MOST_TO_DECIDE_IN_A_BURST = 12
BURST_SECONDS = 300
LARGEST_DIGEST = 300
_WITH_CAPTION = ("photo", "video", "animation")


class Carding:
    def __init__(self, core: Core, call: Send, pace: Pace) -> None:
        self._core = core
        self._db = core.db
        self._call = call
        self._pace = pace

    def _drop(self, *done: Task) -> None:
        with self._db.writing():
            tasks.remove(self._db, list(done))

    def _batch(self, task: Task, incident: Incident) -> list[tuple[Task, Incident]]:
        """The group's cards that wait for this chat. An appeal stands alone."""
        waiting = tasks.alike(self._db, task, LARGEST_DIGEST) if incident.appeal != "open" else []
        found = ((each, incidents.get(self._db, each.incident)) for each in waiting)
        return [
            (each, about)
            for each, about in found
            if about and about.chat == incident.chat and about.appeal != "open"
        ]

    def join_digest(self, task: Task) -> bool:
        """Add it to a digest that is still growing, unless it should ring and that one did not."""
        db, since = self._db, self._core.now() - BURST_SECONDS
        incident = incidents.get(db, task.incident)
        if not (
            incident and (message := sent_cards.latest_digest(db, task.chat, incident.chat, since))
        ):
            return False
        listed = incidents.in_digest(db, task.chat, message)
        may_ring = any(map(steps.needs_decision, listed))
        batch = [
            each
            for each in self._batch(task, incident)
            if may_ring or not steps.needs_decision(each[1])
        ]
        if len(listed) >= LARGEST_DIGEST or task.id not in (each.id for each, _ in batch):
            return False
        with db.writing():
            self._drop(*(each for each, _ in batch))
            sent_cards.add_to_digest(db, task.chat, message, [about.id for _, about in batch])
            steps.refresh_digest(self._core, task.chat, message)
        return True

    async def send(self, task: Task, incident: Incident) -> None:
        batch = self._batch(task, incident) if task.kind == "card" else []
        most = MOST_TO_DECIDE_IN_A_BURST if steps.needs_decision(incident) else MOST_IN_A_BURST
        since = self._core.now() - BURST_SECONDS
        is_burst = len(batch) > MOST_WAITING or (
            batch and sent_cards.count_since(self._db, task.chat, incident.chat, since) >= most
        )
        done = [each for each, _ in batch] if is_burst else [task]
        try:
            if is_burst:
                await self._digest(task, done, [about for _, about in batch])
            else:
                await self._single_card(task, incident)
        except ApiRejected as error:
            log.warning("Could not send a card to %d: %s", task.chat, error)
            if error.is_unreachable:
                self._reroute(task.chat, done)
            else:
                self._stand_in(task, incident)
        self._drop(*done)

    async def _digest(self, task: Task, done: list[Task], batch: list[Incident]) -> None:
        text, rows = digests.digest(self._core, batch)
        sound = {"disable_notification": not any(map(steps.needs_decision, batch))}
        sent = await self._call(task, "sendMessage", text.params() | keyboards.markup(rows) | sound)
        with self._db.writing():
            self._drop(*done)
            sent_cards.add_to_digest(
                self._db, task.chat, sent["message_id"], [each.id for each in batch]
            )
            if any(incidents.get(self._db, each.id) != each for each in batch):
                steps.refresh_digest(self._core, task.chat, sent["message_id"])

    async def refresh_digest(self, task: Task) -> None:
        message = task.payload["message"]
        if listed := incidents.in_digest(self._db, task.chat, message):
            text, rows = digests.digest(self._core, listed)
            params = text.params() | keyboards.markup(rows) | {"message_id": message}
            with suppress(ApiRejected):  # Unchanged, or deleted by an admin
                await self._call(task, "editMessageText", params)
        with self._db.writing():
            self._drop(task)
            if incidents.in_digest(self._db, task.chat, message) != listed:
                steps.refresh_digest(self._core, task.chat, message)

    async def _single_card(self, task: Task, incident: Incident) -> None:
        # By its file id a picture can be shown after the message is gone, so no deletion waits.
        kind, file = next(filter(None, (media_of(part.post) for part in incident.parts)), ("", ""))
        around, sent = task.payload.get("around"), None
        kind = "" if around else kind  # A page that is turned cannot change from text to picture.
        sound = {"disable_notification": task.kind != "card" or not steps.needs_decision(incident)}
        with suppress(ApiRejected):
            if kind in _WITH_CAPTION:
                text, rows = cards.card(self._core, incident, CAPTION_LIMIT)
                params = {kind: file} | text.params(caption=True) | keyboards.markup(rows) | sound
                sent = await self._call(task, method_to_send(kind), params)
            elif kind == "sticker" and not task.attempts:
                self._pace.claim(task.chat, self._core.now())
                await self._call(
                    task, method_to_send(kind), {kind: file, "disable_notification": True}
                )
        captioned = sent is not None
        if not sent:
            text, rows = cards.card(self._core, incident, MESSAGE_LIMIT, around)
            sent = await self._call(
                task, "sendMessage", text.params() | keyboards.markup(rows) | sound
            )
        with self._db.writing():
            self._drop(task)
            if latest := incidents.get(self._db, incident.id):
                card = Card(task.chat, sent["message_id"], incident.id, captioned, around)
                sent_cards.add(self._db, card)
                if latest != incident:
                    steps.queue_remaining(self._core, latest)

    def _stand_in(self, task: Task, incident: Incident) -> None:
        """Telegram would not have this card, which says nothing about the next one."""
        with self._db.writing():
            self._drop(task)
            if task.chat < 0:
                group = groups.ensure(self._db, incident.chat)._replace(log_chat=None)
                for admin in groups.destinations(self._db, group):
                    self._core.queue("card", admin, incident.id)
            else:
                text, rows = cards.bare(incident)
                self._core.say(task.chat, text.params() | keyboards.markup(rows))

    def _reroute(self, chat: int, failed: list[Task]) -> None:
        with self._db.writing():
            orphans = groups.logging_to(self._db, chat)
            groups.drop_destination(self._db, chat)
            for group in orphans:
                for admin in groups.destinations(self._db, group._replace(log_chat=None)):
                    with self._core.speaking_to(admin):
                        text = fill(menu_words.LOG_LOST, group=cards.title(group))
                    self._core.say(admin, text.params())
            self._drop(*failed)
            for task in failed:
                incident = incidents.get(self._db, task.incident)
                others = [
                    t
                    for t in tasks.of_incident(self._db, task.incident or 0)
                    if t.kind in ("card", "asked card")
                ]
                if incident and not others and not sent_cards.of(self._db, incident.id):
                    steps.announce(self._core, incident)

    async def refresh(self, task: Task, incident: Incident) -> None:
        for card in sent_cards.of(self._db, incident.id):
            if (card.chat, card.message) == (task.chat, task.payload["message"]):
                limit = CAPTION_LIMIT if card.captioned else MESSAGE_LIMIT
                text, rows = cards.card(self._core, incident, limit, card.around)
                method = "editMessageCaption" if card.captioned else "editMessageText"
                params = text.params(caption=card.captioned) | keyboards.markup(rows)
                with suppress(ApiRejected):  # Unchanged, or deleted by an admin
                    await self._call(task, method, params | {"message_id": card.message})
        with self._db.writing():
            self._drop(task)
            if (latest := incidents.get(self._db, incident.id)) and latest != incident:
                steps.queue_remaining(self._core, latest)
