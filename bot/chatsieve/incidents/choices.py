"""An admin's choices of settings and trust. Each can be undone."""

from typing import Any

from chatsieve.core import Core, Refusal
from chatsieve.incidents import membership
from chatsieve.incidents.rulings import require_right
from chatsieve.store import groups, history, members
from chatsieve.store.groups import OPTIONAL, SETTINGS, Admin, Group
from chatsieve.telegram.post import Sender, to_json
from chatsieve.wording import menu_words
from chatsieve.wording.refusals import Refused


def offered(core: Core) -> list[str]:
    """The settings that mean something in this installation."""
    return [name for name in SETTINGS if name in core.sources or name not in OPTIONAL]


def choose(core: Core, group: Group, setting: str, choice: str, admin: Admin) -> None:
    if choice not in SETTINGS.get(setting, ()):
        raise Refusal(Refused.NO_SUCH_CHOICE)
    require_right(admin, to_ban=setting in ("sanction", "requests"))
    change(core, group, setting, SETTINGS[setting][choice], admin)
    if setting == "adverts":
        groups.update(core.db, group.chat, has_chosen_adverts=True)


def send_cards_to(core: Core, group: Group, log_chat: int | None, admin: Admin) -> None:
    """The caller has made sure that the chat is the admin's own, or a private group of theirs."""
    require_right(admin)
    # Another admin's choice must not show them the cards of groups that are not theirs.
    others = groups.relatives(core.db, group) if admin.id == group.linked_by else []
    with history.one_action(core.db):
        for each in (group, *others):
            change(core, each, "log_chat", log_chat, admin)


def change(core: Core, group: Group, setting: str, value: object, admin: Admin) -> None:
    if (before := getattr(group, setting)) == value:
        return
    groups.update(core.db, group.chat, **{setting: value})
    if setting == "requests" and (group.warning or group.may_invite is None):
        membership.renew_warning(core, group)
    was = {setting: before}
    history.add(core.db, group.chat, admin, core.now(), "setting", was, to_json(value))


def set_trust(core: Core, group: Group, who: Sender, trusted: bool, admin: Admin) -> None:
    """It also counts in those of the group's family that have not decided for themselves."""
    require_right(admin)
    if who.is_placeholder:
        raise Refusal(Refused.IS_A_PLACEHOLDER)
    trust: members.Trust = "given" if trusted else "denied"
    member = members.get(core.db, group.chat, who.id)
    before = {"id": who.id, "trust": member.trust, "trusted_since": member.trusted_since}
    history.add(core.db, group.chat, admin, core.now(), "trust", before, trust)
    members.save(
        core.db,
        member._replace(
            name=who.name or member.name,
            username=who.username or member.username,
            trust=trust,
            trusted_since=member.trusted_since if member.trusted else core.now(),
        ),
    )


def chosen(group: Group, setting: str) -> str:
    return next(
        name for name, value in SETTINGS[setting].items() if value == getattr(group, setting)
    )


def log_kind(group: Group) -> str:
    if not group.log_chat:
        return "admins"
    return "person" if group.log_chat > 0 else "group"


def cards_go_to(group: Group) -> str:
    return menu_words.CARDS_TO[log_kind(group)]()


def choice_in(chat: int, setting: str, value: Any) -> str:
    group = Group(chat, **{setting: value})
    if setting == "log_chat":
        return cards_go_to(group)
    return menu_words.CHOICES[setting][chosen(group, setting)]()
