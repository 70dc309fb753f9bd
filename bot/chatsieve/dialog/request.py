"""One command or button press: who made it, where, and how to answer."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from chatsieve.core import BRIEF_SECONDS, Core, Refusal
from chatsieve.dialog.staff import Admins
from chatsieve.store import groups, incidents, messages, recipients
from chatsieve.store.groups import Admin, Group
from chatsieve.store.incident_records import Incident
from chatsieve.telegram import keyboards
from chatsieve.telegram.extract import extract
from chatsieve.telegram.keyboards import Rows
from chatsieve.telegram.post import Json, Sender
from chatsieve.telegram.text import Text
from chatsieve.wording import command_words, menu_words
from chatsieve.wording.refusals import Refused

QUIET_SECONDS = 300
LINK_SECONDS = 900


class NotAnAdmin(Refusal):
    def __init__(self) -> None:
        super().__init__(Refused.ADMINS_ONLY)


@dataclass(frozen=True)
class Request:
    core: Core
    admins: Admins
    bot: Sender
    commands: Collection[str]  # Those that are turned on
    answered: dict[int, float]  # When a member last got an answer, by group
    received: float
    actor: Sender
    message: Json  # The command, or the bot's message that holds the button
    is_press: bool = False

    @property
    def chat(self) -> int:
        return int(self.message["chat"]["id"])

    @property
    def is_private(self) -> bool:
        return self.chat > 0

    @property
    def is_in_a_group(self) -> bool:
        """One that the bot guards, and not one that only receives cards."""
        db = self.core.db
        return not (self.is_private or groups.is_only_a_log(db, groups.ensure(db, self.chat)))

    @property
    def thread(self) -> Json:
        """The parameters for an answer beside it. A message that was deleted has no date."""
        is_placed = not self.is_private and self.message.get("date")
        return messages.beside(self.core.db, extract(self.message)) if is_placed else {}

    @property
    def is_beside_another_bot(self) -> bool:
        return self.has_another_bot(self.chat)

    def has_another_bot(self, chat: int) -> bool:
        admins = groups.admins(self.core.db, chat)
        return any(each.is_bot and each.id != self.bot.id for each in admins)

    def admin_of(self, chat: int) -> tuple[Group, Admin]:
        """The group, and the actor's rights in it as Telegram gives them now. Raises Refusal."""
        db, actor = self.core.db, self.actor
        if not (group := groups.find(db, chat)) or not group.is_served:
            raise NotAnAdmin
        known = self.admins.require_for(group.chat, actor.id, self.received)
        if self.chat == group.chat and actor.id in (group.chat, group.linked_channel):
            return group, self._anonymous(group)
        if actor.id == self.chat < 0:
            raise Refusal(Refused.NOT_ANONYMOUSLY)
        if not (admin := groups.admin(db, group.chat, actor.id)):
            raise NotAnAdmin
        if not known:
            raise Refusal(Refused.RIGHTS_UNCONFIRMED if group.present else Refused.BOT_REMOVED)
        for each in groups.linked(db, group):  # News of a demotion, which ends a link, can be lost.
            self.admins.require(each.chat, max_age=LINK_SECONDS)
        return group, admin

    def _anonymous(self, group: Group) -> Admin:
        """It could be any of the anonymous admins with that title, so it has what they all have."""
        title = self.message.get("author_signature", "")
        hidden = [admin for admin in groups.admins(self.core.db, group.chat) if admin.anonymous]
        possible = [admin for admin in hidden if admin.title == title] or hidden
        return Admin(
            group.chat,
            title or self.actor.name,
            all(admin.can_delete for admin in possible),
            all(admin.can_restrict for admin in possible),
        )

    def groups(self) -> list[Group]:
        """What a command that names no group is about: this, the actor's, or those logged here."""
        db = self.core.db
        if self.is_private:
            return self.administered(groups.administered_by(db, self.actor.id))
        if found := self.administered(groups.logging_to(db, self.chat)):
            return found
        if not self.is_in_a_group:
            raise NotAnAdmin
        return [self.admin_of(self.chat)[0]]

    def own_groups(self) -> list[Group]:
        """As `groups`, but raises Refusal if there are none."""
        if not (found := self.groups()):
            was_removed = groups.has_left_one_of(self.core.db, self.actor.id)
            raise Refusal(Refused.BOT_REMOVED if was_removed else Refused.NO_GROUPS)
        return found

    def administered(self, candidates: list[Group]) -> list[Group]:
        return [
            each
            for each in candidates
            if each.is_served
            and self.admins.require_for(each.chat, self.actor.id, self.received)
            and groups.admin(self.core.db, each.chat, self.actor.id)
        ]

    def incident(self, number: int) -> tuple[Incident, Group, Admin]:
        if not (incident := incidents.get(self.core.db, number)):
            raise Refusal(Refused.TOO_OLD)
        return incident, *self.admin_of(incident.chat)

    def out_of_sight(self, group: Group) -> int | None:
        """A chat where the actor can be shown what the group's members must not see."""
        if self.is_private or self.chat == group.log_chat:
            return self.chat
        return self.actor.id if recipients.is_reader(self.core.db, self.actor.id) else None

    def may_answer_a_member(self) -> bool:
        """Only now and then, or members could make the bot flood their group."""
        now = self.core.now()
        if allowed := now - self.answered.get(self.chat, 0) >= QUIET_SECONDS:
            self.answered[self.chat] = now
        return allowed

    def say(
        self,
        text: Text | str,
        rows: Rows = (),
        *,
        chat: int | None = None,
        seconds: int = BRIEF_SECONDS,
    ) -> None:
        """Answer here, or in `chat`. In a group, the answer is deleted after `seconds`."""
        chat = chat or self.chat
        params = Text.join("", [text]).params() | keyboards.markup(rows)
        params |= self.thread if chat == self.chat else {}
        brief = chat < 0 and not groups.logging_to(self.core.db, chat)
        self.core.say(chat, params, seconds=seconds if brief else 0)

    def show(self, text: Text | str, rows: Rows) -> None:
        """Send a menu or, on a press, turn the menu's page."""
        if not self.is_press:
            self.say(text, rows)
            return
        params = Text.join("", [text]).params() | keyboards.markup(rows)
        params["message_id"] = self.message["message_id"]
        self.core.queue("say", self.chat, method="editMessageText", params=params)

    def show_page(self, name: str, chat: int, *arguments: str) -> None:
        """Of that group's menu, as it is now, and never before its members' eyes."""
        if not (page := next((each for each in self.core.rows(Page) if each.name == name), None)):
            raise Refusal(Refused.OLD_BUTTON)
        group = groups.ensure(self.core.db, chat)
        if not (where := self.out_of_sight(group)):
            self.offer_link(f"page_{name}", group.chat)
            return
        asked = self
        if where != self.chat:
            asked = replace(self, message={"chat": {"id": where}}, is_press=False)
            self.tidy()
        with self.core.speaking_to(where):  # That may be what has changed.
            page.show(asked, group, *arguments)

    def show_own_matters(self, chat: int | None = None) -> bool:
        """Returns whether anything waits for the actor."""
        only = chat and groups.current(self.core.db, chat).chat
        shown = [each.show(self, only) for each in self.core.rows(OwnMatters)]
        return any(shown)

    def offer_link(self, verb: str, target: int) -> None:
        link = keyboards.link(command_words.OPEN_PRIVATELY(), self.bot.username, verb, target)
        self.say(command_words.FOR_ADMINS(), [[link]])

    def tidy(self) -> None:
        """Delete the command, or the message with the button."""
        if self.is_press or not self.is_private:
            self.core.queue("delete", self.chat, message=self.message["message_id"])


class Page(NamedTuple):
    """A page of a group's menu, which a button or a link can open for one of its admins."""

    name: str
    show: Callable[..., None]  # Given the Request, the Group and any arguments


class Button(NamedTuple):
    """Its data is the verb, a number and any arguments. It may return something for a pop-up.

    Data can be forged, so `press` gets the Request and then, with the presser's rights checked,
    the Group and Admin, or the Incident, Group and Admin. One about the presser gets the number.
    """

    verb: str
    press: Callable[..., str | None]
    about: Literal["group", "incident", "presser"] = "group"


class OwnMatters(NamedTuple):
    """Shows someone in private what waits for them, in one group or in all. False if nothing."""

    show: Callable[[Request, int | None], bool]


def back_to(page: str, group: Group) -> Json:
    return keyboards.button(menu_words.BACK(), "menu", group.chat, page)


def ticked(label: str, chosen: bool) -> str:
    return menu_words.CHOSEN(choice=label) if chosen else label


class OnPrivateText(NamedTuple):
    """A message in private that is no command. It returns whether it has dealt with it."""

    run: Callable[[Request], bool]
