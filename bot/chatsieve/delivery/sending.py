"""Sending and editing messages."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from telegram.error import ChatMigrated

from chatsieve.admin import cards, raid_card
from chatsieve.admin.request import BRIEF_SECONDS
from chatsieve.botapi import keyboards
from chatsieve.botapi.api import Api, ApiRejected
from chatsieve.botapi.post import Json
from chatsieve.botapi.statuses import has_right
from chatsieve.botapi.text import Text, fill
from chatsieve.core import Core
from chatsieve.delivery import calling_out
from chatsieve.delivery.carding import Carding
from chatsieve.delivery.finishing import finishing
from chatsieve.delivery.pace import Pace
from chatsieve.moderation import rights_warning, threads
from chatsieve.store import groups, incidents, raid_log, replies, tasks
from chatsieve.store.incidents import Incident
from chatsieve.store.tasks import Task
from chatsieve.wording import command_words

log = logging.getLogger(__name__)

ANSWER_SECONDS = 60  # A send that times out may have gone through, and is then sent twice.
CLAIM_SECONDS = ANSWER_SECONDS + 10
MOST_COVERED = 1_000
RESULT_SECONDS = 20
RESULT_PATIENCE_SECONDS = 10
HOW_TO_ALLOW = (
    "Left the group %d, which is not served. To allow it, list it with your other groups in "
    "CHATSIEVE_CHATS, or set that to 'any'. With no list, any admin of a served group can add the "
    "bot."
)


class Sending:
    def __init__(self, core: Core, api: Api, *, exclusive: bool) -> None:
        self._exclusive = exclusive
        self._core = core
        self._db = core.db
        self._api = api
        self._pace = Pace()
        self._cards = Carding(core, self._call, self._pace)
        # What each chat's current task has sent. On a full disk it is tried again and again.
        self._unrecorded: dict[int, dict[tuple[int, str], Any]] = {}

    async def send(self, task: Task) -> float | None:
        """Do a task of the send lane, or return the seconds until Telegram would allow it."""
        if task.kind == "notice" and groups.ensure(self._db, task.chat).notice:
            self._drop(*tasks.alike(self._db, task, MOST_COVERED))
            return None
        if task.kind == "callout" and calling_out.put_off(self._core, task):
            return None
        if task.kind == "result" and self._is_too_early(task):
            return 0.2
        if task.kind == "card" and self._cards.join_digest(task):
            return None
        unasked = task.kind in ("card", "digest")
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
            "card": self._cards.send,
            "asked card": self._cards.send,
            "refresh": self._cards.refresh,
            "repost": self._repost,
            "notice": self._notice,
            "result": self._tell_result,
            "callout": partial(calling_out.call_out, self._core, self._call, self._api.me.username),
        }
        incident = incidents.get(self._db, task.incident)
        try:
            if task.payload.get("is_farewell"):
                await self._leave(task)
            elif task.kind == "say":
                await self._say(task, task.payload)
            elif task.kind == "warning":
                await self._warn(task)
            elif task.kind == "raid card":
                await self._raid_card(task)
            elif task.kind == "digest":
                await self._cards.refresh_digest(task)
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

    async def _leave(self, task: Task) -> None:
        """A supergroup that the chat has just become is turned away on its own news."""
        with suppress(ApiRejected, ChatMigrated):
            with suppress(ApiRejected):  # It may have no right to write there.
                await self._call(task, "sendMessage", task.payload["params"])
            if replies.has_farewell(self._db, task.chat):  # Or it has been let in meanwhile.
                await self._call(task, "leaveChat", {})
                log.warning(HOW_TO_ALLOW, task.chat)
        self._drop(task)

    async def _tell_result(self, task: Task, incident: Incident) -> None:
        if text := cards.result(self._core, incident):
            params = (
                text.params()
                | threads.beside(self._db, incident.post)
                | {"disable_notification": True}
            )
            seconds = BRIEF_SECONDS if incident.failures else RESULT_SECONDS
            await self._say(task, {"method": "sendMessage", "params": params, "seconds": seconds})
        self._drop(task)

    def _is_too_early(self, task: Task) -> bool:
        """For a result, while the messages that go with it are still going."""
        _, standing = incidents.count_along(self._db, task.incident or 0)
        return bool(standing) and self._core.now() - task.time < RESULT_PATIENCE_SECONDS

    async def _raid_card(self, task: Task) -> None:
        if raid := raid_log.get(self._db, task.payload["raid"]):
            text, rows = raid_card.card(self._core, raid)
            await self._call(task, "sendMessage", text.params() | keyboards.markup(rows))
        self._drop(task)

    async def _warn(self, task: Task) -> None:
        if groups.current(self._db, task.chat).requests:
            own = await self._api.call("getChatMember", chat_id=task.chat, user_id=self._api.me.id)
            with self._db.writing():
                groups.update(self._db, task.chat, may_invite=has_right(own, "can_invite_users"))
        group = groups.current(self._db, task.chat)
        wanted = group.rights_to_ask_for
        if not wanted or group.warning or groups.logging_to(self._db, group.chat):
            self._drop(task)
            return
        rights = command_words.rights(wanted)
        try:
            sent = await self._call(
                task, "sendMessage", Text(command_words.LACKING(rights=rights)).params()
            )
        except ApiRejected:  # A forum's General topic may be closed.

            def warning() -> Json:
                rights = command_words.rights(wanted)
                return fill(
                    command_words.LACKING_IN, rights=rights, group=cards.title(group)
                ).params()

            with self._db.writing():
                self._drop(task)
                for chat in groups.destinations(self._db, group):
                    self._core.tell(chat, warning)
            return
        with self._db.writing():
            self._drop(task)
            groups.update(self._db, task.chat, warning=sent["message_id"])
            if (latest := groups.ensure(self._db, task.chat)).rights_to_ask_for != wanted:
                rights_warning.withdraw(self._core, latest)

    async def _notice(self, task: Task, incident: Incident) -> None:
        link = keyboards.link(
            command_words.OPEN_PRIVATELY(), self._api.me.username, "review", task.chat
        )
        params = Text(command_words.NOTICE()).params() | keyboards.markup([[link]])
        params["message_thread_id"] = incident.post.topic  # General may be closed.
        covered = tasks.alike(self._db, task, MOST_COVERED)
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
