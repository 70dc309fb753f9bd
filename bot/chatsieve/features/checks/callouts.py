"""The one notice in a topic or thread that leads authors to their check, or their appeal."""

import json
from typing import NamedTuple

from chatsieve.core import Core
from chatsieve.detect import standing
from chatsieve.incidents import follow_up
from chatsieve.incidents.attempts import Attempt
from chatsieve.incidents.events import OnOutcome, OnRemoval, OnSettled
from chatsieve.store import incidents, messages, tables, tasks
from chatsieve.store.connection import Store
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import Incident, Outcome
from chatsieve.store.tables import Table
from chatsieve.store.tasks import SEND, Task, TaskKind
from chatsieve.telegram import keyboards
from chatsieve.telegram.api import ApiRejected
from chatsieve.telegram.keyboards import Rows, link
from chatsieve.telegram.text import Text, fill, ping
from chatsieve.wording import member_words

STANDS_SECONDS = 180
GAP_SECONDS = 20  # Only a new message pings, so later authors get a fresh notice, but not at once.
MOST_PINGED = 20
MOST_SERVED = 1_000


class Callout(NamedTuple):
    message: int
    time: float
    people: list[int]


def _latest(db: Store, chat: int, thread: int, since: float) -> Callout | None:
    query = "SELECT message, time, people FROM callouts WHERE chat = ? AND thread = ? AND time > ?"
    row = db.conn.execute(query, (chat, thread, since)).fetchone()
    return Callout(row[0], row[1], json.loads(row[2])) if row else None


def _save(db: Store, chat: int, thread: int, callout: Callout) -> None:
    row = (chat, thread, callout.message, callout.time, json.dumps(callout.people))
    db.conn.execute("REPLACE INTO callouts VALUES (?, ?, ?, ?, ?)", row)


def _notice(people: list[int], bot: str, chat: int) -> tuple[Text, Rows]:
    """It pings them without their names, which may be adverts. A channel can take no check."""
    pings = [ping(member_words.PING, person) for person in people if person > 0]
    lines: list[Text | str] = (
        [fill(member_words.CALLOUT, people=Text.join(" ", pings))] if pings else []
    )
    if len(pings) < len(people):
        lines.append(member_words.CHANNEL_CALLOUT())
    return Text.join("\n", lines), [
        [link(member_words.GET_IT_BACK(), bot, "mine", chat)]
    ] if pings else []


def _note_removal(core: Core, group: Group, incident: Incident) -> None:
    """Whoever is held is told, and whoever is deleted after posting here before."""
    db, chat, sender = core.db, group.chat, incident.sender
    if incident.action == "delete":
        is_notice = any(post.voice == "notice" for post in incident.posts)
        if (
            group.checks == "never"
            or sender.is_channel
            or is_notice
            or incident.outcome.sanction == "ban"
        ):
            return
        if not (
            standing.is_known(db, chat, sender.id) or messages.has_unchallenged(db, chat, sender.id)
        ):
            return
    incident.calls_author = True
    follow_up.queue_remaining(core, incident)


def _call_when_gone(core: Core, incident: Incident, _: list[Task]) -> None:
    if incident.calls_author and incident.is_gone and incident.outcome.remove:
        incident.calls_author = False
        if not incident.is_lost:
            core.queue("callout", incident.chat, incident.id)


def _cancel_if_back(core: Core, incident: Incident, _: Outcome) -> None:
    if not incident.outcome.remove:
        tasks.cancel(core.db, incident.id, "callout")


def _thread(core: Core, incident: Incident) -> int:
    place = messages.beside(core.db, incident.posts[0])
    return int(
        place.get("message_thread_id") or place.get("reply_parameters", {}).get("message_id", 0)
    )


def _put_off(core: Core, task: Task) -> float | None:
    """Drop it if its author has been pinged already, or delay it if a notice has just gone out."""
    db, now = core.db, core.now()
    if not (incident := incidents.get(db, task.incident)):
        return None
    last = _latest(db, task.chat, _thread(core, incident), now - STANDS_SECONDS)
    if last and incident.sender.id in last.people:
        tasks.remove(db, [task])
    elif last and now < last.time + GAP_SECONDS:
        tasks.delay_alike(db, task, last.time + GAP_SECONDS)
    else:
        return None
    return 0


async def _call_out(attempt: Attempt) -> None:
    core, db, task, incident = attempt.core, attempt.core.db, attempt.task, attempt.incident()
    thread = _thread(core, incident)
    waiting = [
        (each, about.sender.id)
        for each in tasks.alike(db, task, MOST_SERVED)
        if (about := incidents.get(db, each.incident)) and _thread(core, about) == thread
    ]
    first = list(dict.fromkeys(person for _, person in waiting))[:MOST_PINGED]
    served = [each for each, person in waiting if person in first]
    last = _latest(db, task.chat, thread, core.now() - STANDS_SECONDS)
    people = list(dict.fromkeys(first + (last.people if last else [])))[:MOST_PINGED]
    text, rows = _notice(people, attempt.api.me.username, task.chat)
    params = text.params() | keyboards.markup(rows) | messages.beside(db, incident.posts[0])
    try:
        message = (await attempt.send("sendMessage", params))["message_id"]
    except ApiRejected:
        attempt.finish(*served)
        raise
    with db.writing():
        attempt.finish(*served)
        _save(db, task.chat, thread, Callout(message, core.now(), people))
        core.queue("delete", task.chat, delay=STANDS_SECONDS, message=message)
        if last:
            core.queue("delete", task.chat, message=last.message)


ROWS = (
    Table("callouts", "drop", tables.names_them("people"), "time < :time", 1),
    OnRemoval(_note_removal),
    OnSettled(_call_when_gone),
    OnOutcome(_cancel_if_back),
    TaskKind("callout", SEND, _call_out, _put_off, names_a_message=True),
)
