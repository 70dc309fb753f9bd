"""What is known of each person in a group: name, arrival, trust and sanction."""

from typing import Any, Literal, NamedTuple

from chatsieve.store.connection import Store
from chatsieve.store.groups import Group, Sanction
from chatsieve.telegram.post import Sender

Trust = Literal["earned", "given", "denied"]
# An admin's ruling on a message of theirs or, with none, whether one is removed
Fate = Literal["", "ham", "removed", "spam"]
Tally = tuple[tuple[str, int], ...]  # How many people have each combination of tokens

_UNCHALLENGED = """SELECT id, tokens, fate, is_settled FROM members
    WHERE chat = :chat AND first_post AND fate IN ('', 'ham')
    ORDER BY first_post DESC LIMIT :limit"""


class Member(NamedTuple):
    """A row of the `members` table."""

    chat: int
    id: int
    name: str = ""
    credits: int = 0
    days: int = 0
    last_day: int = 0
    trust: Trust | None = None
    trusted_since: float = 0
    sanction: Sanction = "none"
    sanction_until: float = 0
    sanction_time: float = 0
    # An admin's own, as a ChatMember in JSON, while ours replaces it
    restriction: str | None = None
    username: str = ""
    joined: float = 0  # If the bot saw it
    is_outsider: bool = False  # They write in the group without being in it.
    messages: int = 0  # That have stood for a day
    passed: bool = False  # The check
    time: float = 0  # Of the latest news of them
    is_settled: bool = False  # No longer new, by a substantial message or an admin's word
    asked: float = 0  # When they were last offered the check
    first_post: int = 0  # Its date
    tokens: str = ""  # Of their account, as it was while they were a newcomer
    fate: Fate = ""

    @property
    def trusted(self) -> bool:
        return self.trust in ("earned", "given")


def get(db: Store, chat: int, member: int) -> Member:
    query = "SELECT * FROM members WHERE chat = ? AND id = ?"
    row = db.conn.execute(query, (chat, member)).fetchone()
    return Member(*row) if row else Member(chat, member)


def trusted_since(db: Store, group: Group, member: Member) -> float | None:
    """Here or, unless that is decided here, anywhere in the family. Given trust is of any age."""
    if member.trust or not group.family:
        return {"earned": member.trusted_since, "given": 0.0}.get(member.trust or "")
    query = """SELECT min(iif(trust = 'earned', trusted_since, 0)) FROM groups
        JOIN members USING (chat) WHERE family = ? AND id = ? AND trust IN ('earned', 'given')"""
    since: float | None = db.conn.execute(query, (group.family, member.id)).fetchone()[0]
    return since


def is_trusted(db: Store, group: Group, member: Member) -> bool:
    return trusted_since(db, group, member) is not None


def note(db: Store, chat: int, person: int, now: float, **fields: Any) -> None:
    save(db, get(db, chat, person)._replace(time=now, **fields))


def note_name(db: Store, chat: int, who: Sender, now: float) -> None:
    member = get(db, chat, who.id)
    if (member.name, member.username) != (who.name, who.username):
        save(db, member._replace(name=who.name, username=who.username, time=member.time or now))


def note_first_post(db: Store, chat: int, who: Sender, date: int, now: float) -> None:
    """Unless they have had one. Every message comes here, so it is one statement."""
    db.conn.execute(
        """INSERT INTO members (chat, id, name, username, first_post, time, credits, days, last_day,
            trusted_since, sanction, sanction_until, sanction_time)
        VALUES (?, ?, ?3, ?4, ?5, ?6, 0, 0, 0, 0, 'none', 0, 0)
        ON CONFLICT DO UPDATE SET name = ?3, username = ?4, first_post = ?5, time = ?6
        WHERE NOT first_post""",
        (chat, who.id, who.name, who.username, date, now),
    )


def trusts(db: Store, group: Group, person: int) -> bool:
    return is_trusted(db, group, get(db, group.chat, person))


def save(db: Store, member: Member) -> None:
    db.conn.execute(f"REPLACE INTO members VALUES ({','.join('?' * len(member))})", member)


def trusted(db: Store, chat: int) -> list[Member]:
    query = "SELECT * FROM members WHERE chat = ? AND trust IN ('earned', 'given')"
    return [Member(*row) for row in db.conn.execute(query, (chat,))]


def banned(db: Store, chat: int) -> set[int]:
    query = "SELECT id FROM members WHERE chat = ? AND sanction = 'ban'"
    return {member for (member,) in db.conn.execute(query, (chat,))}


def count_joins(db: Store, chat: int, start: float, end: float) -> int:
    query = "SELECT count(*) FROM members WHERE chat = ? AND joined AND joined BETWEEN ? AND ?"
    return int(db.conn.execute(query, (chat, start, end)).fetchone()[0])


def rank(db: Store, chat: int, person: int, limit: int) -> tuple[int, int]:
    """How many other senders there are among the latest, and how many of them have a lower id."""
    query = f"SELECT count(*), total(id < :id) FROM ({_UNCHALLENGED}) WHERE id != :id"
    others, lower = db.conn.execute(query, {"chat": chat, "id": person, "limit": limit}).fetchone()
    return others, int(lower)


def tally_newcomers(
    db: Store, chat: int, limit: int, *, settled_are_fine: bool
) -> tuple[Tally, Tally]:
    """Among the latest senders: those whose messages stand, and those who have turned out fine."""
    query = f"""SELECT tokens, count(*), sum(fate = 'ham' OR is_settled AND :settled)
        FROM ({_UNCHALLENGED}) WHERE tokens != '' GROUP BY tokens"""
    values = {"chat": chat, "limit": limit, "settled": settled_are_fine}
    rows = db.conn.execute(query, values).fetchall()
    standing = tuple((tokens, people) for tokens, people, _ in rows)
    return standing, tuple((tokens, fine) for tokens, _, fine in rows if fine)


def tally_spammers(db: Store, chat: int, limit: int) -> Tally:
    query = """SELECT tokens, count(*) FROM (
        SELECT tokens FROM members WHERE chat = ? AND fate = 'spam' AND tokens != ''
        ORDER BY first_post DESC LIMIT ?
    ) GROUP BY tokens"""
    return tuple(db.conn.execute(query, (chat, limit)))


def renew_fate(db: Store, chat: int, person: int) -> None:
    """From all their incidents, as those now stand."""
    statement = """UPDATE members SET fate = (
        SELECT CASE WHEN max(label = 'spam') THEN 'spam' WHEN max(remove) THEN 'removed'
            WHEN max(label = 'ham') THEN 'ham' ELSE '' END
        FROM incidents WHERE sender = ?2 AND +incidents.chat = ?1
    ) WHERE chat = ?1 AND id = ?2 AND first_post"""
    db.conn.execute(statement, (chat, person))


def keep_only_decided_trust(db: Store) -> None:
    """Erase all but the trust that an admin or an import gave or denied, in every group."""
    query = """SELECT chat, id, trust FROM members
        WHERE trust IN ('given', 'denied') OR trust = 'earned' AND NOT trusted_since"""
    decided = db.conn.execute(query).fetchall()
    db.conn.execute("DELETE FROM members")
    for chat, person, trust in decided:
        save(db, Member(chat, person, trust=trust))
