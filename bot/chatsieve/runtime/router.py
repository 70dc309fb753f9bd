"""Sending each update to what handles it."""

from collections.abc import Callable, Collection
from functools import partial

from chatsieve.admin import buttons, commands, pasted
from chatsieve.core import Core
from chatsieve.dialog import targets
from chatsieve.dialog.request import OnPrivateText, Request
from chatsieve.dialog.staff import Admins
from chatsieve.features import reports
from chatsieve.incidents import membership, pipeline
from chatsieve.incidents.events import KnowsStaff, OnUpdate
from chatsieve.incidents.membership import carry_over
from chatsieve.runtime import wiring
from chatsieve.runtime.admission import Admission, ReplyCap
from chatsieve.store import groups, recipients
from chatsieve.store.groups import Group
from chatsieve.store.messages import DAY
from chatsieve.telegram.api import Api
from chatsieve.telegram.extract import author_of, each_person
from chatsieve.telegram.keyboards import PRESS_PREFIX
from chatsieve.telegram.post import Json, Sender, identify
from chatsieve.telegram.statuses import adder_of, is_join, is_present, let_in_by, touches_admins
from chatsieve.wording import languages
from chatsieve_model.records import storable


class Router:
    def __init__(
        self, core: Core, api: Api, enabled: Collection[str], chats: Collection[int]
    ) -> None:
        """`chats` are the groups to serve, as `Admission` takes them."""
        self.admins = Admins(core, api)
        self._core = core
        self._api = api
        self._enabled = enabled
        self._admission = Admission(core, self.admins, chats)
        self._cap = ReplyCap(core)
        self._answered: dict[int, float] = {}

    def chat_of(self, update: Json) -> int | None:
        """The chat in whose order an update is handled, or None if it is no concern of ours."""
        match update:
            case {"callback_query": {"data": str(data), "message": {"chat": {"id": int(chat)}}}}:
                return chat if data.startswith(PRESS_PREFIX) else None
            case {"message": {"chat": {"type": "private", "id": int(chat)}}}:
                # Under `attach`, what people write to the bot is for the host.
                is_answer = update["message"].get("text", "").isdecimal()  # To the check, perhaps
                is_ours = (
                    self._core.is_standalone or is_answer or self._command_in(update["message"])
                )
                return chat if is_ours else None
            case {"my_chat_member": {"chat": {"type": "private", "id": int(chat)}}}:
                return chat
        for kind in ROUTES:
            match update.get(kind):
                case {"chat": {"type": "group" | "supergroup", "id": int(chat)}}:
                    return chat
        return None

    def handle(self, update: Json, received: float) -> None:
        """Store all that follows from an update, in the open transaction.

        Raises AdminListNeeded if it must be run again with a newer list.
        """
        if "recheck" in update:  # Our own, after a lookup
            self._recheck(update["recheck"])
            return
        kind = next(kind for kind in ROUTES if update.get(kind))
        ROUTES[kind](self, update[kind], received)

    def on_press(self, query: Json, received: float) -> None:
        request = self._request(identify(query["from"]), query["message"], received, is_press=True)
        self._note_language(query["from"])
        with self._core.speaking_to(request.chat), self._cap.applied_to(request.chat):
            buttons.press(request, query)

    def on_message(self, message: Json, received: float, *, edited: bool = False) -> None:
        chat = message["chat"]
        if chat["type"] != "private":
            if group := self._group_of(message, received):
                self._in_group(group, message, received, edited=edited)
            return
        self._note_language(message.get("from", {}))
        with self._core.speaking_to(chat["id"]), self._cap.applied_to(chat["id"]):
            self._in_private(message, received)

    def _in_private(self, message: Json, received: float) -> None:
        if command := self._command_in(message):
            may_be_for_the_host = command.name == "undo" and not self._core.is_standalone
            if not may_be_for_the_host:
                recipients.add_reader(self._core.db, message["chat"]["id"])
            commands.obey(self._request(author_of(message), message, received), command)
        elif "forward_origin" in message or not message.get("text", "").startswith("/"):
            request = self._request(author_of(message), message, received)
            if any(each.run(request) for each in self._core.rows(OnPrivateText)):
                return
            if self._core.is_standalone and (own := request.groups()):
                pasted.show(request, own)

    def on_bot_changed(self, change: Json, received: float) -> None:
        if change["chat"]["type"] == "private":
            if not is_present(change["new_chat_member"]):
                recipients.drop_destination(self._core.db, change["chat"]["id"])
        elif group := self._group_of(change, received):
            self.admins.require(group.chat, since=received)
            membership.bot_changed(self._core, group, change)

    def on_member_changed(self, change: Json, received: float) -> None:
        if group := self._group_of(change, received):
            if touches_admins(change):
                self.admins.require(group.chat, since=received)
            if is_join(change):
                person = identify(change["new_chat_member"]["user"])
                self._note_join(group, person, change["date"], let_in_by(change))
                self._note_bot(group, person, change["date"], identify(change["from"]))
            membership.member_changed(self._core, group, change, self._api.me.id)

    def _note_join(self, group: Group, person: Sender, date: int, by: int) -> None:
        pipeline.on_join(self._core, group, person, date, by, self._knows_staff(group))

    def _note_bot(self, group: Group, added: Sender, date: int, by: Sender) -> None:
        is_another_bot = added.is_bot and added.id not in (self._api.me.id, by.id)
        if is_another_bot and self.admins.knows_staff(group, by):
            membership.note_added_bot(self._core, group, added, date, by)

    def on_other(self, change: Json, received: float, *, event: OnUpdate) -> None:
        if group := self._group_of(change, received):
            event.run(self._core, group, change, self._knows_staff(group))

    def _note_language(self, user: Json) -> None:
        core = self._core
        recipients.note_language(core.db, user.get("id", 0), user.get("language_code"), core.now())

    def _recheck(self, asked: Json) -> None:
        if group := groups.find(self._core.db, asked["chat"]):
            pipeline.recheck(self._core, group, asked, self._knows_staff(group))

    def _knows_staff(self, group: Group) -> KnowsStaff:
        return partial(self.admins.knows_staff, group)

    def _group_of(self, event: Json, received: float) -> Group | None:
        """The event's group, unless it has moved on or is not one that we serve."""
        core, chat = self._core, event["chat"]["id"]
        if not self._admission.admits(event, received, self._api.me.id):
            return None
        if "migrate_to_chat_id" in event or "migrate_from_chat_id" in event:
            carry_over(
                core, event.get("migrate_from_chat_id", chat), event.get("migrate_to_chat_id", chat)
            )
        group = groups.ensure(core.db, chat, storable(event["chat"].get("title", "")))
        if group.chat != chat:
            return None
        if not group.since:
            settings = core.new_groups | _language_of_adder(core, event, self._api.me.id)
            if group.is_served:  # By a release that noted no date. It keeps its settings.
                settings = {}
            groups.update(core.db, chat, since=core.now(), is_served=True, **settings)
            group = groups.current(core.db, chat)
        if group.bot != core.db.bot:
            groups.update(core.db, chat, bot=core.db.bot)
        if group.requests and group.may_invite is None:  # Presumed, until the warning has asked
            groups.update(core.db, chat, may_invite=True)
            membership.renew_warning(core, group)
            group = groups.current(core.db, chat)
        return group

    def _in_group(self, group: Group, message: Json, received: float, *, edited: bool) -> None:
        core, posts, author = self._core, each_person(message), author_of(message)
        if self._api.me.id in (author.id, posts[0].sender.id):
            if "left_chat_member" in message:
                membership.clear_removal_notice(core, posts[0])
            return
        if not group.present:
            groups.update(core.db, group.chat, present=True)
        if posts[0].voice == "official" and author.id != group.linked_channel:
            groups.update(core.db, group.chat, linked_channel=author.id)
        self.admins.require(group.chat, max_age=DAY)  # Enough to tell whose ham to learn
        if "new_chat_members" in message:
            for post in posts:
                self._note_join(group, post.sender, post.date, author.id)
                self._note_bot(group, post.sender, post.date, author)
        command = None if edited else self._command_in(message)
        if command and not commands.row_of(core, command).is_for_anyone:
            self.admins.require_for(group.chat, author.id, received)
        # An admin's "/block some advert" is no message to judge or to learn from.
        exempt = command and groups.is_staff(core.db, group, author.id)
        if not (exempt or groups.is_only_a_log(core.db, group)):
            for post in posts:
                if pipeline.screen(core, group, post, self._knows_staff(group), edited=edited):
                    return
        if command:
            with core.speaking_to(group.chat):
                commands.obey(self._request(author, message, received), command)
        elif not edited and self._is_a_report(group, message, author):
            with core.speaking_to(group.chat):
                reports.answer_call(self._request(author, message, received))

    def _is_a_report(self, group: Group, message: Json, author: Sender) -> bool:
        """An admin who writes @admin is explaining it."""
        db = self._core.db
        return (
            "report" in self._enabled
            and reports.calls_admins(message)
            and not (groups.is_staff(db, group, author.id) or groups.is_only_a_log(db, group))
        )

    def _command_in(self, message: Json) -> targets.Command | None:
        return targets.parse(message, self._api.me.username, self._enabled)

    def _request(
        self, actor: Sender, message: Json, received: float, *, is_press: bool = False
    ) -> Request:
        shared = (self._core, self.admins, self._api.me, self._enabled, self._answered)
        return Request(*shared, received, actor, message, is_press)


def _language_of_adder(core: Core, event: Json, bot: int) -> dict[str, object]:
    if not (adder := adder_of(event, bot)):
        return {}
    tag = adder.get("language_code") or recipients.language_of(core.db, adder["id"]) or ""
    return {"language": languages.closest(tag)}


# Each kind of update that the bot asks Telegram for, and its handler
ROUTES: dict[str, Callable[[Router, Json, float], None]] = {
    "message": Router.on_message,
    "edited_message": partial(Router.on_message, edited=True),
    "callback_query": Router.on_press,
    "my_chat_member": Router.on_bot_changed,
    "chat_member": Router.on_member_changed,
    **{
        row.kind: partial(Router.on_other, event=row)
        for row in wiring.ROWS
        if isinstance(row, OnUpdate)
    },
}
