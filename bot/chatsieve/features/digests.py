"""One message in place of many cards: in a burst, or once a day."""

from functools import partial

from chatsieve.core import Core
from chatsieve.dialog.request import Button, Request
from chatsieve.incidents import descriptions, rulings
from chatsieve.incidents.attempts import Attempt
from chatsieve.incidents.events import OnSettled, OnUpkeep
from chatsieve.store import groups, incidents, recipients, sent_cards, stats, tasks
from chatsieve.store.connection import Store
from chatsieve.store.groups import Admin, Group
from chatsieve.store.incident_records import Incident, News
from chatsieve.store.messages import DAY
from chatsieve.store.tables import Table
from chatsieve.store.tasks import SEND, Task, TaskKind
from chatsieve.telegram.keyboards import Rows, button, markup
from chatsieve.telegram.post import Json
from chatsieve.telegram.text import Text, fill, quoted
from chatsieve.wording import card_words

LINES = 10

MOST_GROUPS = 30
# A digest takes over from a group's cards when more than these wait, or have been sent in a burst.
MOST_WAITING = 5
MOST_IN_A_BURST = 6
MOST_TO_DECIDE_IN_A_BURST = 12
BURST_SECONDS = 300
LARGEST_DIGEST = 300
REFRESH_SECONDS = 3


def digest(core: Core, batch: list[Incident]) -> tuple[Text, Rows]:
    """What waits, and then the likeliest mistakes, are a tap away."""
    group = groups.current(core.db, batch[0].chat)
    counts = {
        "removed": sum(each.is_gone for each in batch if each.effect),
        "waiting": sum(each.is_open for each in batch),
    }
    title = descriptions.title(group)
    lines: list[Text | str] = [fill(card_words.DIGEST, group=title, count=len(batch), **counts)]
    if any(map(_is_appeal, batch)):  # It would pass for a wave of spam, and be banned as one.
        lines.append(fill(card_words.HEADLINES["appeal"], group=title))
    lines.append(card_words.DIGEST_LEAD())
    doubtful = sorted(batch, key=lambda each: (not each.is_open, each.score, each.id))[:LINES]
    numbers = []
    for number, incident in enumerate(doubtful, 1):
        mark = "⚠️" if incident.is_open else "🗑" if incident.is_gone and incident.effect else "✅"
        words = quoted(descriptions.excerpt(incident), 80)
        lines.append(fill(card_words.DIGEST_LINE, number=number, mark=mark, excerpt=words))
        numbers.append(button(str(number), "open", incident.id))
    ban = descriptions.ban_senders_button(
        core, group.chat, [each.id for each in batch], "ban listed"
    )
    review = button(card_words.REVIEW_ALL(), "review", group.chat)
    return Text.join("\n", lines), [numbers[:5], numbers[5:], [review], ban]


def send_due(core: Core) -> None:
    db, now = core.db, core.now()
    for chat, since in recipients.wanting(db, "digest", now - DAY):
        recipients.choose(db, chat, "digest", now)
        counted = (
            (group, stats.since(db, group.chat, since)) for group in recipients.groups_of(db, chat)
        )
        if news := {group: each for group, each in counted if each.stopped + each.held + each.open}:
            core.tell(chat, partial(_daily_digest, news))


def _daily_digest(news: dict[Group, stats.Figures]) -> Json:
    listed = sorted(news, key=lambda group: -news[group].open)[:MOST_GROUPS]
    lines = [
        fill(
            card_words.DAILY_LINE,
            group=quoted(each.title, 40),
            deleted=news[each].stopped,
            held=news[each].held,
            waiting=news[each].open,
        )
        for each in listed
    ]
    rows = [[descriptions.review_button(each)] for each in listed]
    sound = {"disable_notification": not news[listed[0]].open}
    return Text.join("\n", [card_words.DAILY(), *lines]).params() | markup(rows) | sound


def _add(db: Store, chat: int, message: int, numbers: list[int]) -> None:
    query = "INSERT OR IGNORE INTO digested SELECT ?, ?, id, ? FROM incidents WHERE id = ?"
    db.conn.executemany(query, [(chat, message, db.bot, number) for number in numbers])


def listing(db: Store, incident: int) -> list[tuple[int, int]]:
    """Each is a chat and a message."""
    query = f"SELECT chat, message FROM digested WHERE incident = ? AND {db.ours}"
    return db.conn.execute(query, (incident,)).fetchall()


def _latest(db: Store, chat: int, group: int, time: float) -> int | None:
    """The message that stands for an incident of the group since then."""
    query = f"""SELECT max(message) FROM digested WHERE +chat = ? AND {db.ours}
        AND incident IN (SELECT id FROM incidents WHERE chat = ? AND time > ?)"""
    message: int | None = db.conn.execute(query, (chat, group, time)).fetchone()[0]
    return message


def _listed(db: Store, chat: int, message: int) -> list[Incident]:
    listed = f"SELECT incident FROM digested WHERE chat = ? AND message = ? AND {db.ours}"
    return incidents.select(db, f"id IN ({listed})", chat, message)


def _waiting(db: Store, task: Task, incident: Incident) -> list[tuple[Task, Incident]]:
    """The group's cards that wait for this chat. Appeals are never mixed with the rest."""
    found = (
        (each, incidents.get(db, each.incident)) for each in tasks.alike(db, task, LARGEST_DIGEST)
    )
    return [
        (each, about)
        for each, about in found
        if about and about.chat == incident.chat and _is_appeal(about) == _is_appeal(incident)
    ]


def _is_appeal(incident: Incident) -> bool:
    return incident.news == News.APPEAL


def join(core: Core, task: Task) -> float | None:
    """Add a card to a digest that is still growing, unless it should ring and that one did not."""
    db, since = core.db, core.now() - BURST_SECONDS
    incident = incidents.get(db, task.incident)
    if not incident or _is_appeal(incident):  # Nobody would notice it there.
        return None
    if not (message := _latest(db, task.chat, incident.chat, since)):
        return None
    listed = _listed(db, task.chat, message)
    has_rung = any(each.rings for each in listed)
    batch = [
        (each, about) for each, about in _waiting(db, task, incident) if has_rung or not about.rings
    ]
    is_closed = len(listed) >= LARGEST_DIGEST or all(map(_is_appeal, listed))
    if is_closed or task.id not in (each.id for each, _ in batch):
        return None
    with db.writing():
        tasks.remove(db, [each for each, _ in batch])
        _add(db, task.chat, message, [about.id for _, about in batch])
        _refresh_soon(core, task.chat, message)
    return 0


def burst(core: Core, task: Task, incident: Incident) -> list[tuple[Task, Incident]]:
    """The cards that should go as one digest in place of this one, if there are so many."""
    batch, since = _waiting(core.db, task, incident), core.now() - BURST_SECONDS
    most = MOST_TO_DECIDE_IN_A_BURST if incident.rings else MOST_IN_A_BURST
    sent = sent_cards.count_since(core.db, task.chat, incident.chat, since)
    is_one_too_many = sent >= most and not _is_appeal(incident)
    return batch if len(batch) > MOST_WAITING or is_one_too_many else []


async def send(attempt: Attempt, batch: list[tuple[Task, Incident]]) -> None:
    core, chat, listed = attempt.core, attempt.task.chat, [about for _, about in batch]
    text, rows = digest(core, listed)
    sound = {"disable_notification": not any(each.rings for each in listed)}
    sent = await attempt.send("sendMessage", text.params() | markup(rows) | sound)
    with core.db.writing():
        attempt.finish(*(each for each, _ in batch))
        _add(core.db, chat, sent["message_id"], [each.id for each in listed])
        if any(incidents.get(core.db, each.id) != each for each in listed):
            _refresh_soon(core, chat, sent["message_id"])


def _refresh_soon(core: Core, chat: int, message: int) -> None:
    """After a pause, in which more may change."""
    if not tasks.has(core.db, SEND.name, "digest", chat, {"message": message}):
        core.queue("digest", chat, delay=REFRESH_SECONDS, message=message)


def _note_change(core: Core, incident: Incident, _: list[Task]) -> None:
    for chat, message in listing(core.db, incident.id):
        _refresh_soon(core, chat, message)


async def _refresh(attempt: Attempt) -> None:
    core, chat, message = attempt.core, attempt.task.chat, attempt.task.payload["message"]
    if listed := _listed(core.db, chat, message):
        text, rows = digest(core, listed)
        await attempt.edit(message, text.params() | markup(rows))
    with core.db.writing():
        attempt.finish()
        if _listed(core.db, chat, message) != listed:
            _refresh_soon(core, chat, message)


def _ban_senders(request: Request, group: Group, admin: Admin, newest: str) -> str:
    listed = _listed(request.core.db, request.chat, request.message["message_id"])
    shown = [each.id for each in listed if each.chat == group.chat and each.id <= int(newest)]
    return card_words.BANNING(count=rulings.ban_senders(request.core, group.chat, shown, admin))


ROWS = (
    Button("ban listed", _ban_senders),
    Table("digested", "drop", "chat = :id"),
    OnSettled(_note_change),
    OnUpkeep(send_due),
    TaskKind("digest", SEND, _refresh, is_unasked=True, names_a_message=True),
)
