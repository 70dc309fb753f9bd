"""Sending and editing messages. Cards are worded as they leave, so they show the latest state."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from chatsieve.admin import cards, raid_card
from chatsieve.admin.request import BRIEF_SECONDS
from chatsieve.botapi import keyboards
from chatsieve.botapi.api import Api, ApiRejected
from chatsieve.botapi.post import Json
from chatsieve.botapi.text import CAPTION_LIMIT, MESSAGE_LIMIT, Text, fill
from chatsieve.core import Core
from chatsieve.delivery import calling_out
from chatsieve.delivery.finishing import finishing
from chatsieve.delivery.pace import Pace
from chatsieve.moderation import steps, threads
from chatsieve.moderation.reposts import media_of, method_to_send
from chatsieve.store import groups, incidents, raid_log, sent_cards, tasks
from chatsieve.store.incidents import Incident
from chatsieve.store.sent_cards import Card
from chatsieve.store.tasks import Task
from chatsieve.wording import command_words, menu_words

log = logging.getLogger(__name__)

ANSWER_SECONDS = 60  # A send that times out may have gone through, and is then sent twice.
CLAIM_SECONDS = ANSWER_SECONDS + 10
MOST_SINGLE_CARDS = 5  # With more than these waiting for one chat, a digest stands for them.
LARGEST_DIGEST = 1_000
_WITH_CAPTION = ("photo", "video", "animation")


class Sending:
    def __init__(self, core: Core, api: Api, *, exclusive: bool) -> None:
        self._exclusive = exclusive
        self._core = core
        self._db = core.db
        self._api = api
        self._pace = Pace()
        # What each chat's current task has sent. On a full disk it is tried again and again.
        self._unrecorded: dict[int, dict[tuple[int, str], Any]] = {}

    async def send(self, task: Task) -> float | None:
        """Do a task of the send lane, or return the seconds until Telegram would allow it."""
        if task.kind == "notice" and groups.ensure(self._db, task.chat).notice:
            self._drop(*tasks.alike(self._db, task, LARGEST_DIGEST))
            return None
        if task.kind == "callout" and calling_out.put_off(self._core, task):
            return None
        unasked = task.kind == "card"
        if wait := self._pace.claim(task.chat, self._core.now(), unasked=unasked):
            if not unasked:
                return wait
            with self._db.writing():  # The lane stays open for answers.
                tasks.delay_alike(self._db, task, self._core.now() + wait)
            return None
        # Another application of the same bot would send it too.
        if not (self._exclusive or tasks.claim(self._db, task, self._core.now() + CLAIM_SECONDS)):
            return None
        ways: dict[str, Callable[[Task, Incident], Awaitable[None]]] = {
            "card": self._card,
            "asked card": self._card,
            "refresh": self._refresh,
            "repost": self._repost,
            "notice": self._notice,
            "failures": self._tell_failures,
            "callout": partial(calling_out.call_out, self._core, self._call, self._api.me.username),
        }
        incident = incidents.get(self._db, task.incident)
        try:
            if task.kind == "say":
                await self._say(task, task.payload)
            elif task.kind == "warning":
                await self._warn(task)
            elif task.kind == "raid card":
                await self._raid_card(task)
            elif incident:
                await ways[task.kind](task, incident)
            else:
                self._drop(task)
        except ApiRejected as error:
            if not error.says("not modified"):
                log.warning("Could not send a %s to %d: %s", task.kind, task.chat, error)
            self._drop(task)
        self._unrecorded.pop(task.chat, None)
        return None

    def _drop(self, *done: Task) -> None:
        with self._db.writing():
            tasks.remove(self._db, list(done))

    async def _call(self, task: Task, method: str, params: Json) -> Any:
        sent = self._unrecorded.setdefault(task.chat, {})
        if method.startswith("edit") or (task.id, method) not in sent:
            sent[task.id, method] = await self._api.call(
                method, ANSWER_SECONDS, chat_id=task.chat, **params
            )
        return sent[task.id, method]

    async def _say(self, task: Task, call: Json) -> None:
        sent = await self._call(task, call["method"], call["params"])
        with self._db.writing():
            self._drop(task)
            if seconds := call.get("seconds"):
                due = self._core.now() + seconds
                tasks.add(self._db, due, "delete", task.chat, {"message": sent["message_id"]})

    async def _tell_failures(self, task: Task, incident: Incident) -> None:
        params = Text.join("\n", cards.failures(incident)).params()
        if incident.failures:
            params |= threads.beside(self._db, incident.post)
            await self._say(
                task, {"method": "sendMessage", "params": params, "seconds": BRIEF_SECONDS}
            )
        self._drop(task)

    async def _raid_card(self, task: Task) -> None:
        if raid := raid_log.get(self._db, task.payload["raid"]):
            text, rows = raid_card.card(self._core, raid)
            await self._call(task, "sendMessage", text.params() | keyboards.markup(rows))
        self._drop(task)

    async def _warn(self, task: Task) -> None:
        rights, group = (
            command_words.rights(task.payload["lacking"]),
            groups.ensure(self._db, task.chat),
        )
        params = Text(command_words.LACKING(rights=rights)).params()
        try:
            await self._say(task, {"method": "sendMessage", "params": params})
        except ApiRejected:  # A forum's General topic may be closed.
            text = fill(command_words.LACKING_IN, rights=rights, group=cards.title(group))
            with self._db.writing():
                self._drop(task)
                for chat in groups.destinations(self._db, group):
                    self._core.say(chat, text.params())

    async def _notice(self, task: Task, incident: Incident) -> None:
        link = keyboards.link(
            command_words.OPEN_PRIVATELY(), self._api.me.username, "review", task.chat
        )
        params = Text(command_words.NOTICE()).params() | keyboards.markup([[link]])
        params["message_thread_id"] = incident.post.topic  # General may be closed.
        covered = tasks.alike(self._db, task, LARGEST_DIGEST)
        try:
            sent = await self._call(task, "sendMessage", params | {"disable_notification": True})
        except ApiRejected:
            self._drop(*covered)
            raise
        with self._db.writing():
            self._drop(*covered)
            groups.update(
                self._db, task.chat, notice=sent["message_id"], notice_time=self._core.now()
            )

    async def _repost(self, task: Task, _: Incident) -> None:
        call, failure = task.payload, ""
        attempts = [(call["method"], call["params"])]
        if words := call.get("words"):  # The file may be gone, or the topic closed.
            thread = {"message_thread_id": call["params"].get("message_thread_id")}
            attempts += [("sendMessage", Text(words).params() | extra) for extra in (thread, {})]
        sent: Any = []
        for method, params in attempts:
            try:
                sent, failure = await self._call(task, method, params), ""
                break
            except ApiRejected as error:
                failure = str(error)
        with finishing(self._core, task) as incident:
            if incident:
                incident.reposts += [
                    m["message_id"] for m in (sent if isinstance(sent, list) else [sent])
                ]
                if failure:
                    tasks.cancel(self._db, incident.id, "repost")
                    incident.failures["repost"] = failure
                elif not tasks.is_pending(self._db, incident.id, "repost"):
                    incident.failures.pop("repost", None)

    async def _card(self, task: Task, incident: Incident) -> None:
        waiting = tasks.alike(self._db, task, LARGEST_DIGEST) if task.kind == "card" else []
        batch = [
            (each, other)
            for each in (waiting if len(waiting) > MOST_SINGLE_CARDS else [])
            if (other := incidents.get(self._db, each.incident)) and other.chat == incident.chat
        ]
        group = groups.ensure(self._db, incident.chat)
        done = [each for each, _ in batch] if len(batch) > 1 else [task]
        try:
            if len(done) > 1:
                text, rows = cards.digest(group, [other for _, other in batch])
                await self._call(task, "sendMessage", text.params() | keyboards.markup(rows))
            else:
                await self._single_card(task, incident)
        except ApiRejected as error:
            log.warning("Could not send a card to %d: %s", task.chat, error)
            if error.is_unreachable:
                self._reroute(task.chat, done)
            else:
                self._stand_in(task, incident)
        self._drop(*done)

    async def _single_card(self, task: Task, incident: Incident) -> None:
        # By its file id a picture can be shown after the message is gone, so no deletion waits.
        kind, file = next(filter(None, (media_of(part.post) for part in incident.parts)), ("", ""))
        sent = None
        with suppress(ApiRejected):
            if kind in _WITH_CAPTION:
                text, rows = cards.card(self._core, incident, CAPTION_LIMIT)
                params = {kind: file} | text.params(caption=True) | keyboards.markup(rows)
                sent = await self._call(task, method_to_send(kind), params)
            elif kind == "sticker" and not task.attempts:
                self._pace.claim(task.chat, self._core.now())
                await self._call(task, method_to_send(kind), {kind: file})
        captioned = sent is not None
        if not sent:
            text, rows = cards.card(self._core, incident, MESSAGE_LIMIT)
            sent = await self._call(task, "sendMessage", text.params() | keyboards.markup(rows))
        with self._db.writing():
            self._drop(task)
            if latest := incidents.get(self._db, incident.id):
                card = Card(task.chat, sent["message_id"], incident.id, captioned)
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
                params = fill(menu_words.LOG_LOST, group=cards.title(group)).params()
                for admin in groups.destinations(self._db, group._replace(log_chat=None)):
                    self._core.say(admin, params)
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

    async def _refresh(self, task: Task, incident: Incident) -> None:
        for card in sent_cards.of(self._db, incident.id):
            if (card.chat, card.message) == (task.chat, task.payload["message"]):
                limit = CAPTION_LIMIT if card.captioned else MESSAGE_LIMIT
                text, rows = cards.card(self._core, incident, limit)
                method = "editMessageCaption" if card.captioned else "editMessageText"
                params = text.params(caption=card.captioned) | keyboards.markup(rows)
                with suppress(ApiRejected):  # Unchanged, or deleted by an admin
                    await self._call(task, method, params | {"message_id": card.message})
        with self._db.writing():
            self._drop(task)
            if (latest := incidents.get(self._db, incident.id)) and latest != incident:
                steps.queue_remaining(self._core, latest)
