"""Groups, their settings and their admins."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from chatsieve.store.connection import Store
from chatsieve.wording import languages
from chatsieve_model import Budget
from chatsieve_model.engine import Terms

Sanction = Literal["none", "mute", "ban"]
Strictness = Literal["careful", "normal", "strict"]
Checks = Literal["never", "doubt", "links", "always"]
Depth = Literal["lessons", "full"]

SANCTIONS: tuple[Sanction, ...] = ("none", "mute", "ban")  # The mildest first
OPTIONAL = ("pictures", "cas", "lols", "llm")  # Settings that need the operator's lookup
_SWITCH = {"on": True, "off": False}
# Each setting's choices, by the name that buttons and forms use
SETTINGS: Mapping[str, Mapping[str, object]] = {
    "enforce": _SWITCH,
    "strictness": {name: name for name in get_args(Strictness)},
    "sanction": {name: name for name in SANCTIONS},
    "learn": _SWITCH,
    "checks": {name: name for name in get_args(Checks)},
    "requests": _SWITCH,
    "adverts": _SWITCH,
    "language": {code: code for code in languages.NAMES},
    **dict.fromkeys(OPTIONAL, _SWITCH),
}
STRONG_SHARE = 2  # Of the flag budget: 1 in 200
HOLD_SHARE = 0.5  # Of the flag budget: 1 in 50, which leaves room for the other reasons to hold
_BUDGET_FACTORS = {"careful": 5.0, "normal": 1.0, "strict": 0.25}


class Group(NamedTuple):
    """A row of the `groups` table."""

    chat: int
    title: str = ""
    enforce: bool = True
    strictness: Strictness = "normal"
    sanction: Sanction = "ban"
    learn: bool = True
    log_chat: int | None = None
    linked_channel: int | None = None
    present: bool = True
    lacking: str = ""
    notice: int | None = None
    notice_time: float = 0
    moved_to: int | None = None
    bot: int = 0  # The one that last heard from it
    checks: Checks = "never"
    requests: bool = False
    since: float = 0
    is_served: bool = False  # Whether any update of it has been let in
    pictures: bool = False
    cas: bool = True
    lols: bool = True
    llm: bool = True
    family: int | None = None  # Its `link`, if that is a full one: with phrases, trust and bans
    own_log_chat: int | None = None
    warning: int | None = None
    language: str = "en"
    adverts: bool = False
    knows_talk: bool = False  # Whether so much of it is learnt that a sample will do
    may_invite: bool | None = None  # None until Telegram has said
    question: str = ""  # Its own for the check, then the right answer and the others, a line each
    username: str = ""
    link: int | None = None  # Groups that have the same one share lessons.
    linked_by: int | None = None  # The admin on whose rights that rests
    has_chosen_adverts: bool = False  # Whether an admin has said if they are welcome

    @property
    def may_be_a_market(self) -> bool:
        return bool(self.is_served) and not (self.adverts or self.has_chosen_adverts)

    @property
    def depth(self) -> Depth | None:
        return "full" if self.family else "lessons" if self.link else None

    @property
    def misses_requests(self) -> bool:
        """Telegram tells of join requests only those who may add members."""
        return bool(self.requests) and self.may_invite is not None and not self.may_invite

    @property
    def rights_to_ask_for(self) -> list[str]:
        return self.lacking.split() + (["invite"] if self.misses_requests else [])

    @property
    def is_basic(self) -> bool:
        """Nobody can be muted or unbanned in one. A supergroup's id starts with -100."""
        return self.chat > -(10**12)

    @property
    def holds(self) -> bool:
        return self.checks != "never" and bool(self.enforce)

    def budget(self, normal: Budget) -> Budget:
        return _budget(normal, self.strictness, 1)

    def terms(self, normal: Budget, share: float = 1) -> Terms:
        """With a `share` of the flag budget, the flag line is the one for a hold."""
        budget = _budget(normal, self.strictness, share)
        return Terms(budget, bool(self.adverts), spares_unknown_languages=True)


@lru_cache
def _budget(normal: Budget, strictness: Strictness, share: float) -> Budget:
    factor = _BUDGET_FACTORS[strictness]
    delete, flag = (max(10, round(each * factor)) for each in (normal.delete, normal.flag))
    return Budget(delete, min(delete, max(10, round(flag * share))))


class Admin(NamedTuple):
    id: int
    name: str
    can_delete: bool = True
    can_restrict: bool = True
    anonymous: bool = False
    title: str = ""
    is_bot: bool = False
    is_owner: bool = False
    username: str = ""


def _select(db: Store, condition: str, *values: object) -> list[Group]:
    return [Group(*row) for row in db.conn.execute(f"SELECT * FROM groups {condition}", values)]


def _row(db: Store, chat: int) -> Group | None:
    return next(iter(_select(db, "WHERE chat = ?", chat)), None)


def find(db: Store, chat: int) -> Group | None:
    """The group, or the supergroup that it became."""
    group = db.remembered(_row, chat)
    return find(db, group.moved_to) if group and group.moved_to else group


def current(db: Store, chat: int | None) -> Group:
    """As `find`, with the defaults for an unknown group, or for none. Stores nothing."""
    return find(db, chat or 0) or Group(chat or 0)


def ensure(db: Store, chat: int, title: str | None = None) -> Group:
    if not (group := find(db, chat)):
        db.conn.execute("INSERT INTO groups (chat) VALUES (?)", (chat,))
        group = Group(chat)
    if title and title != group.title and group.chat == chat:
        update(db, chat, title=title)
        return group._replace(title=title)
    return group


def update(db: Store, chat: int, **fields: object) -> None:
    assert fields.keys() <= set(Group._fields)
    columns = ", ".join(f"{name} = ?" for name in fields)
    db.conn.execute(f"UPDATE groups SET {columns} WHERE chat = ?", (*fields.values(), chat))


def was_served(db: Store, group: Group) -> bool:
    """One that the bot left before it knew any admin was not."""
    return group.is_served and bool(group.present or admins(db, group.chat))


def serves_any(db: Store) -> bool:
    return any(was_served(db, group) for group in _select(db, "WHERE moved_to IS NULL"))


def dismiss(db: Store, chat: int) -> None:
    """Keep nothing of a stranger's group. One that was served before keeps its settings."""
    if not current(db, chat).is_served:
        db.conn.execute("DELETE FROM groups WHERE ? IN (chat, moved_to)", (chat,))
        set_admins(db, chat, [])
    else:
        update(db, chat, present=False)


def everywhere(db: Store) -> list[Group]:
    """The groups that the bot is in."""
    return _select(db, f"WHERE present AND moved_to IS NULL AND {db.ours} ORDER BY title")


def administered_by(db: Store, user: int) -> list[Group]:
    """As last heard from Telegram, and without chats that only receive cards."""
    theirs = "chat IN (SELECT chat FROM admins WHERE id = ?)"
    found = _select(db, f"WHERE {theirs} AND {db.ours} ORDER BY title", user)
    return [group for group in found if group.present and not is_only_a_log(db, group)]


def has_left_one_of(db: Store, admin: int) -> bool:
    return bool(
        _select(db, "WHERE NOT present AND chat IN (SELECT chat FROM admins WHERE id = ?)", admin)
    )


def linked(db: Store, group: Group) -> list[Group]:
    """The other groups of its link."""
    if not group.link:
        return []
    return _select(db, "WHERE link = ? AND chat != ? ORDER BY title", group.link, group.chat)


def relatives(db: Store, group: Group) -> list[Group]:
    """The other groups of its family."""
    return linked(db, group) if group.family else []


def logging_to(db: Store, chat: int) -> list[Group]:
    return _select(db, "WHERE log_chat = ?", chat)


def is_only_a_log(db: Store, group: Group) -> bool:
    return "delete" in group.lacking and bool(logging_to(db, group.chat))


def _admins_by_id(db: Store, chat: int) -> dict[int, Admin]:
    rows = db.conn.execute("SELECT * FROM admins WHERE chat = ?", (chat,))
    return {row[1]: Admin(*row[1:]) for row in rows}


def admins(db: Store, chat: int) -> list[Admin]:
    return list(db.remembered(_admins_by_id, chat).values())


def admin(db: Store, chat: int, user: int) -> Admin | None:
    return db.remembered(_admins_by_id, chat).get(user)


def may_ban(db: Store, chat: int, user: int) -> bool:
    there = admin(db, chat, user)
    return bool(there and there.can_restrict)


def is_staff(db: Store, group: Group, sender: int) -> bool:
    return sender in (group.chat, group.linked_channel) or bool(admin(db, group.chat, sender))


def set_admins(db: Store, chat: int, current: Iterable[Admin]) -> None:
    db.conn.execute("DELETE FROM admins WHERE chat = ?", (chat,))
    rows = [(chat, *each) for each in current]
    db.conn.executemany("INSERT OR REPLACE INTO admins VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def redirect_logs(db: Store, old: int, new: int | None) -> None:
    for column in ("log_chat", "own_log_chat"):
        db.conn.execute(
            f"UPDATE groups SET {column} = ? WHERE {column} = ? AND {db.ours}", (new, old)
        )
