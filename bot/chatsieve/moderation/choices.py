"""An admin's other choices: settings, trust, rules and sharing. Each can be undone."""

from collections.abc import Collection, Mapping

from chatsieve.botapi.post import Sender
from chatsieve.core import Core, Refusal
from chatsieve.judging import phrases
from chatsieve.moderation import rulings
from chatsieve.moderation.rulings import require_right
from chatsieve.store import groups, history, members, rules
from chatsieve.store.groups import SANCTIONS, Admin, Group
from chatsieve.wording import command_words
from chatsieve.wording.refusals import Why

# Each setting's choices, by the name that buttons and forms use.
SETTINGS: Mapping[str, Mapping[str, object]] = {
    "enforce": {"on": True, "off": False},
    "strictness": {name: name for name in ("careful", "normal", "strict")},
    "sanction": {name: name for name in SANCTIONS},
    "learn": {"on": True, "off": False},
}
LONGEST_RULE = 100
MOST_RULES = 1_000


def choose(core: Core, group: Group, setting: str, choice: str, admin: Admin) -> None:
    if choice not in SETTINGS.get(setting, ()):
        raise Refusal(Why.NO_SUCH_CHOICE)
    require_right(admin, to_ban=setting == "sanction")
    _set(core, group, setting, SETTINGS[setting][choice], admin)


def send_cards_to(core: Core, group: Group, log_chat: int | None, admin: Admin) -> None:
    """The caller has made sure that the chat is the admin's own, or a private group of theirs."""
    require_right(admin)
    _set(core, group, "log_chat", log_chat, admin)


def _set(core: Core, group: Group, setting: str, value: object, admin: Admin) -> None:
    if (before := getattr(group, setting)) != value:
        groups.update(core.db, group.chat, **{setting: value})
        history.add(core.db, group.chat, admin.id, core.now(), "setting", {setting: before})


def set_trust(core: Core, group: Group, who: Sender, trusted: bool, admin: Admin) -> None:
    require_right(admin)
    if who.is_placeholder:
        raise Refusal(Why.IS_A_PLACEHOLDER)
    member = members.get(core.db, group.chat, who.id)
    before = {"id": who.id, "trust": member.trust, "trusted_since": member.trusted_since}
    history.add(core.db, group.chat, admin.id, core.now(), "trust", before)
    changed = member._replace(
        name=who.name or member.name,
        trust="given" if trusted else "denied",
        trusted_since=member.trusted_since if member.trusted else core.now(),
    )
    members.save(core.db, changed)


def set_rule(core: Core, group: Group, text: str, kind: rules.Kind | None, admin: Admin) -> None:
    """Block or allow a phrase or a domain, in place of any rule for it. None removes it."""
    require_right(admin)
    existing = {rule.key: rule for rule in rules.of(core.db, group.chat)}
    key = key_for_rule(text, existing)
    old = existing.get(key)
    before = {"key": key, "text": old.text if old else text, "kind": old and old.kind}
    history.add(core.db, group.chat, admin.id, core.now(), "rule", before)
    rules.put(core.db, group.chat, key, text.strip(), kind)


def remove_rule(core: Core, group: Group, number: int, admin: Admin) -> None:
    for rule in rules.of(core.db, group.chat):
        if rule.id == number:
            set_rule(core, group, rule.text, None, admin)


def key_for_rule(text: str, existing: Collection[str]) -> str:
    """Raises Refusal if the text cannot be a rule beside the existing keys."""
    if len(text) > LONGEST_RULE or not (key := phrases.key_of(text)):
        raise Refusal(Why.BAD_RULE, count=LONGEST_RULE)
    if key not in existing and len(existing) >= MOST_RULES:
        raise Refusal(Why.TOO_MANY_RULES, count=MOST_RULES)
    return key


def share(core: Core, group: Group, other: Group, on: bool, admin: Admin) -> None:
    """Have two groups learn from each other. Either side may end it; it takes both to begin."""
    require_right(admin)
    if on:
        there = groups.admin(core.db, other.chat, admin.id)
        if not there or other.chat == group.chat:
            raise Refusal(Why.ADMINS_ONLY)
        require_right(there)
    before = {"other": other.chat, "author": core.engine.partners(group.chat).get(other.chat)}
    history.add(core.db, group.chat, admin.id, core.now(), "sharing", before)
    core.engine.share(group.chat, other.chat, admin.id if on else None)


def end_unbacked_sharing(core: Core, chat: int) -> None:
    """Sharing lasts while the person who asked for it is an admin on both sides."""
    for other, author in core.engine.partners(chat).items():
        if not (groups.admin(core.db, chat, author) and groups.admin(core.db, other, author)):
            core.engine.share(chat, other, None)


def undo(core: Core, entry: history.Entry, admin: Admin) -> str:
    """Reverse an entry of the admin's history, and say what came of it."""
    require_right(admin, to_ban=not admin.can_delete and entry.kind == "ruling")
    db, chat, change = core.db, entry.chat, entry.change
    history.remove(db, entry)
    if entry.kind == "ruling":
        try:
            if rulings.take_back(core, change, admin):
                return f"{command_words.UNDONE['ruling']()} {command_words.COPIES_SINCE()}"
        except Refusal as refusal:  # The entry goes all the same, or it would block older ones.
            return str(refusal)
    elif entry.kind == "trust":
        members.save(db, members.get(db, chat, change["id"])._replace(**change))
    elif entry.kind == "rule":
        rules.put(db, chat, **change)
    elif entry.kind == "setting":
        groups.update(db, chat, **change)
    else:
        core.engine.share(chat, groups.ensure(db, change["other"]).chat, change["author"])
        end_unbacked_sharing(core, chat)
    return command_words.UNDONE[entry.kind]()
