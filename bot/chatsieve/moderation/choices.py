"""An admin's other choices: settings, trust and sharing. Each can be undone."""

from collections.abc import Mapping
from typing import get_args

from chatsieve.botapi.post import Sender, to_json
from chatsieve.core import Core, Refusal
from chatsieve.moderation import links, rights_warning
from chatsieve.moderation.rulings import require_right
from chatsieve.store import groups, history, members
from chatsieve.store.groups import SANCTIONS, Admin, Checks, Group
from chatsieve.wording import languages
from chatsieve.wording.refusals import Why

OPTIONAL = ("pictures", "cas", "lols", "llm")
# Each setting's choices, by the name that buttons and forms use.
SETTINGS: Mapping[str, Mapping[str, object]] = {
    "enforce": {"on": True, "off": False},
    "strictness": {name: name for name in ("careful", "normal", "strict")},
    "sanction": {name: name for name in SANCTIONS},
    "learn": {"on": True, "off": False},
    "checks": {name: name for name in get_args(Checks)},
    "requests": {"off": False, "on": True},
    "adverts": {"off": False, "on": True},
    "language": {code: code for code in languages.NAMES},
    **{source: {"on": True, "off": False} for source in OPTIONAL},
}


def offered(core: Core) -> list[str]:
    """The settings that mean something in this installation."""
    return [name for name in SETTINGS if name in core.sources or name not in OPTIONAL]


def choose(core: Core, group: Group, setting: str, choice: str, admin: Admin) -> None:
    if choice not in SETTINGS.get(setting, ()):
        raise Refusal(Why.NO_SUCH_CHOICE)
    require_right(admin, to_ban=setting in ("sanction", "requests"))
    _set(core, group, setting, SETTINGS[setting][choice], admin)


def send_cards_to(core: Core, group: Group, log_chat: int | None, admin: Admin) -> None:
    """The caller has made sure that the chat is the admin's own, or a private group of theirs."""
    require_right(admin)
    # Another admin's choice must not show them the cards of groups that are not theirs.
    everywhere = [group, *groups.linked(core.db, group)] if admin.id == group.linked_by else [group]
    _tie(core, [_set(core, each, "log_chat", log_chat, admin) for each in everywhere])


def copy_settings(core: Core, group: Group, admin: Admin) -> int:
    """All but the language, to the linked groups where the admin may ban. Returns their number."""
    db = core.db
    require_right(admin, to_ban=True)
    rights = ((each, groups.admin(db, each.chat, admin.id)) for each in groups.linked(db, group))
    allowed = [each for each, there in rights if there and there.can_restrict]
    changes = [
        (each, name)
        for each in allowed
        for name in SETTINGS
        if name != "language" and getattr(each, name) != getattr(group, name)
    ]
    if changes:
        first = history.add(db, group.chat, admin, core.now(), "copy", {})
        for each, name in changes:
            _set(core, each, name, getattr(group, name), admin)
            if name == "requests" and not each.may_invite:  # Nobody is reading its settings.
                rights_warning.renew(core, groups.current(db, each.chat))
        history.tie(db, first)
    return len(allowed)


def _tie(core: Core, entries: list[int]) -> None:
    if first := next(filter(None, entries), 0):
        history.tie(core.db, first)


def _set(core: Core, group: Group, setting: str, value: object, admin: Admin) -> int:
    """Returns its entry in the history, or 0 if nothing changed."""
    if (before := getattr(group, setting)) == value:
        return 0
    groups.update(core.db, group.chat, **{setting: value})
    if setting == "requests" and (group.warning or group.may_invite is None):
        rights_warning.renew(core, group)
    return history.add(
        core.db, group.chat, admin, core.now(), "setting", {setting: before}, to_json(value)
    )


def set_trust(core: Core, group: Group, who: Sender, trusted: bool, admin: Admin) -> None:
    """In the linked groups too."""
    require_right(admin)
    if who.is_placeholder:
        raise Refusal(Why.IS_A_PLACEHOLDER)
    trust: members.Trust = "given" if trusted else "denied"
    entries = []
    for each in (group, *groups.linked(core.db, group)):
        member = members.get(core.db, each.chat, who.id)
        before = {"id": who.id, "trust": member.trust, "trusted_since": member.trusted_since}
        entries.append(history.add(core.db, each.chat, admin, core.now(), "trust", before, trust))
        since = member.trusted_since if member.trusted else core.now()
        members.save(
            core.db, member._replace(name=who.name or member.name, trust=trust, trusted_since=since)
        )
    _tie(core, entries)


def share(core: Core, group: Group, other: Group, on: bool, admin: Admin) -> None:
    """Have two groups learn from each other. Either side may end it; it takes both to begin."""
    require_right(admin)
    if on:
        there = groups.admin(core.db, other.chat, admin.id)
        if not there or other.chat == group.chat:
            raise Refusal(Why.ADMINS_ONLY)
        require_right(there)
    before = {"other": other.chat, "author": core.engine.partners(group.chat).get(other.chat)}
    history.add(core.db, group.chat, admin, core.now(), "sharing", before, "on" if on else "off")
    core.engine.share(group.chat, other.chat, admin.id if on else None)


def end_unbacked_sharing(core: Core, chat: int) -> None:
    """Sharing lasts while the person who asked for it is an admin on both sides."""
    links.end_if_unbacked(core, chat)
    for other, author in core.engine.partners(chat).items():
        if not all(
            groups.current(core.db, at).present and groups.admin(core.db, at, author)
            for at in (chat, other)
        ):
            core.engine.share(chat, other, None)
