"""The one notice in a topic or thread that puts the check to held authors, or offers an appeal."""

import json
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from chatsieve.core import Core
from chatsieve.detect import policy
from chatsieve.features.checks import questions
from chatsieve.features.checks.questions import Quiz
from chatsieve.incidents import follow_up
from chatsieve.incidents.attempts import Attempt
from chatsieve.incidents.events import OnOutcome, OnRemoval, OnSettled
from chatsieve.store import groups, incidents, members, messages, recipients, tables, tasks
from chatsieve.store.connection import Store
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import Incident, Outcome
from chatsieve.store.tables import Table
from chatsieve.store.tasks import SEND, Task, TaskKind
from chatsieve.telegram import keyboards
from chatsieve.telegram.api import ApiRejected
from chatsieve.telegram.post import Json
from chatsieve.telegram.text import Text, fill, ping
from chatsieve.wording import languages, member_words
from chatsieve.wording.languages import Line

STANDS_SECONDS = 600
STANDS_UNDER_A_POST_SECONDS = 3600  # A commenter is not watching the group.
GAP_SECONDS = 20  # Only a new message pings, so later authors get a fresh notice, but not at once.
MOST_PINGED = 5  # Telegram notifies no more.
MOST_NAMED = 10
MOST_RANKED = 100
MOST_FOR_ONE = 3  # Notices at a time. A script could otherwise have one put under every post.
STALE_SECONDS = 300  # Then a raid's least likely authors are left to /start.
REPLY_SECONDS = 0.8  # For which a comment stays, so that the notice can answer it


class Callout(NamedTuple):
    """A row of the `callouts` table."""

    chat: int
    thread: int
    message: int
    time: float
    people: list[int]
    nonce: int


def _notices(core: Core, chat: int) -> list[Callout]:
    """Those that still stand."""
    rows = core.db.conn.execute("SELECT * FROM callouts WHERE chat = ?", (chat,))
    found = (Callout(*row)._replace(people=json.loads(row[4])) for row in rows)
    return [each for each in found if core.now() - each.time < _seconds(core, chat, each.thread)]


def _notice_beside(core: Core, incident: Incident) -> Callout | None:
    thread = _thread(core, incident)
    return next((each for each in _notices(core, incident.chat) if each.thread == thread), None)


def _seconds(core: Core, chat: int, thread: int) -> int:
    is_under_a_post = thread and groups.current(core.db, chat).linked_channel
    return STANDS_UNDER_A_POST_SECONDS if is_under_a_post else STANDS_SECONDS


def _save(db: Store, callout: Callout) -> None:
    row = (*callout[:4], json.dumps(callout.people), callout.nonce)
    db.conn.execute("REPLACE INTO callouts VALUES (?, ?, ?, ?, ?, ?)", row)


def _thread(core: Core, incident: Incident) -> int:
    place = messages.beside(core.db, incident.posts[0])
    return int(
        place.get("message_thread_id") or place.get("reply_parameters", {}).get("message_id", 0)
    )


def _worded(core: Core, bot: str, callout: Callout, most_named: int) -> Json:
    """It pings them without their names, which may be adverts, each in their own language.

    Those for whom it has no ping left keep their question.
    """
    db, chat, group = core.db, callout.chat, groups.current(core.db, callout.chat)
    told: defaultdict[tuple[Line, str], list[Text]] = defaultdict(list)
    for at, person in enumerate(callout.people):
        language = (person > 0 and recipients.language_of(db, person)) or group.language
        line = _line_for(core, chat, person)
        if at < most_named:
            told[line, language].append(ping(member_words.PING, person))
        elif line == member_words.CHECK_CALLOUT:
            told.setdefault((line, language), [])
    lines, first_and_second = [], questions.sum_of(callout.nonce)
    for (line, language), pings in told.items():
        with languages.speaking(language):
            question = Quiz.of(group, *first_and_second).text
            lines.append(fill(line, people=Text.join(" ", pings), question=question))
    said = {line for line, _ in told}
    asks = member_words.CHECK_CALLOUT in said
    rows = Quiz.of(group, *first_and_second).buttons(chat, callout.nonce) if asks else []
    if said != {member_words.CHANNEL_CALLOUT}:
        label = member_words.APPEAL_INSTEAD if rows else member_words.GET_IT_BACK
        rows.append([keyboards.link(label(), bot, "mine", chat)])
    return Text.join("\n", lines).params() | keyboards.markup(rows)


def _line_for(core: Core, chat: int, person: int) -> Line:
    if person < 0:
        return member_words.CHANNEL_CALLOUT
    if questions.held(core, chat, person) and not questions.has_failed(core, chat, person):
        return member_words.CHECK_CALLOUT
    holds = incidents.removed_since(
        core.db, chat, person, "hold", core.now() - questions.OPEN_SECONDS
    )
    is_waiting = any(each.is_referred for each in holds)
    return member_words.REFERRED_CALLOUT if is_waiting else member_words.CALLOUT


def take_off(core: Core, chat: int, person: int) -> None:
    """They need the notice no more. It goes when nobody does."""
    for callout in _notices(core, chat):
        if callout.people == [person]:
            core.queue("delete", chat, message=callout.message)
            statement = "DELETE FROM callouts WHERE chat = ? AND thread = ?"
            core.db.conn.execute(statement, (chat, callout.thread))
        elif person in callout.people:
            others = [each for each in callout.people if each != person]
            _save(core.db, callout._replace(people=others))


def _note_removal(core: Core, group: Group, incident: Incident) -> None:
    """Whoever is held is told. So is whoever is deleted, if they are known or a notice is up."""
    db, post, person = core.db, incident.posts[0], incident.sender.id
    if incident.action == "delete":
        if not _is_told_of_deletion(core, group, incident):
            return
    elif questions.has_failed(core, group.chat, person):
        incident.is_referred = True
        incidents.save(db, incident)
    recipients.note_language(db, person, post.language, core.now())
    if _can_answer_the_comment(core, group, incident):
        tasks.delay(db, incident.id, "delete", core.now() + REPLY_SECONDS)
        core.queue("callout", group.chat, incident.id, as_reply=True)
    else:
        incident.calls_author = True
        follow_up.queue_remaining(core, incident)


def _is_told_of_deletion(core: Core, group: Group, incident: Incident) -> bool:
    post = incident.posts[0]
    if group.checks == "never" or incident.outcome.sanction == "ban":
        return False
    if post.sender.is_channel or post.voice == "notice":
        return False
    return _needs_a_ping(core, incident) or bool(_notice_beside(core, incident))


def _needs_a_ping(core: Core, incident: Incident) -> bool:
    """If they are held, or have shown in any way that they are real."""
    if incident.action == "hold":
        return True
    db, chat, person = core.db, incident.chat, incident.sender.id
    member = members.get(db, chat, person)
    is_trusted = members.is_trusted(db, groups.current(db, chat), member)
    has_a_record = is_trusted or member.credits or member.messages or member.passed
    return bool(has_a_record) or messages.has_unchallenged(db, chat, person)


def _can_answer_the_comment(core: Core, group: Group, incident: Incident) -> bool:
    """A mention may not reach someone who is no member, but a reply does."""
    db, sender = core.db, incident.sender
    is_comment = "reply_parameters" in messages.beside(db, incident.posts[0])
    if not is_comment or incident.action != "hold" or incident.is_gone or sender.is_channel:
        return False
    member = members.get(db, group.chat, sender.id)
    if member.joined or member.is_settled or "delete" in group.lacking:
        return False
    last = _notice_beside(core, incident)
    if last and (sender.id in last.people or core.now() < last.time + GAP_SECONDS):
        return False
    return not tasks.is_waiting(db, group.chat, "callout")


def _call_when_gone(core: Core, incident: Incident, _: list[Task]) -> None:
    if incident.calls_author and incident.is_gone and incident.outcome.remove:
        incident.calls_author = False
        if not incident.is_lost:
            core.queue("callout", incident.chat, incident.id)


def _cancel_if_decided(core: Core, incident: Incident, _: Outcome) -> None:
    outcome, person = incident.outcome, incident.sender.id
    if outcome.remove and outcome.ruled_by is None:
        return
    incident.calls_author = False
    tasks.cancel(core.db, incident.id, "callout")
    if incident.action == "hold" and not questions.held(core, incident.chat, person):
        take_off(core, incident.chat, person)


def _is_banned(core: Core, incident: Incident) -> bool:
    sanction, _ = incidents.owed_sanction(core.db, incident.chat, incident.sender.id, core.now())
    return sanction == "ban"


def _drop_or_delay(core: Core, task: Task) -> float | None:
    """Drop one that is needless by now, or delay it if a notice has just gone out."""
    db, now = core.db, core.now()
    if not (incident := incidents.get(db, task.incident)):
        return None
    last, needs_a_ping = _notice_beside(core, incident), _needs_a_ping(core, incident)
    theirs = [each for each in _notices(core, task.chat) if incident.sender.id in each.people]
    is_told = last in theirs or len(theirs) >= MOST_FOR_ONE
    is_crowded_out = last and now - task.time > STALE_SECONDS
    has_room = needs_a_ping or (last and len(last.people) < MOST_NAMED)
    if is_told or is_crowded_out or not has_room or _is_banned(core, incident):
        tasks.remove(db, [task])
    elif needs_a_ping and last and now < last.time + GAP_SECONDS:
        tasks.delay_alike(db, task, last.time + GAP_SECONDS)
    else:
        return None
    return 0


def _likeliest(core: Core, task: Task, incident: Incident) -> list[tuple[Task, Incident]]:
    """Those of the thread who wait to be told, the most likely to be real first."""
    if task.payload.get("as_reply"):
        return [(task, incident)]
    theirs = (
        "id IN (SELECT incident FROM tasks WHERE lane = 'send' AND chat = ? AND kind = 'callout')"
    )
    ranked = incidents.select(
        core.db, f"{theirs} ORDER BY suspect, score LIMIT ?", task.chat, MOST_RANKED
    )
    ranked.sort(key=lambda each: policy.weight_of(each.hits))
    thread = _thread(core, incident)
    return [
        (waiting, each)
        for each in ranked
        if _thread(core, each) == thread and _needs_a_ping(core, each)
        if not _is_banned(core, each)
        for waiting in tasks.of_incident(core.db, each.id)
        if waiting.kind == "callout"
    ] or [(task, incident)]


async def _call_out(attempt: Attempt) -> None:
    core, db, chat, incident = attempt.core, attempt.core.db, attempt.task.chat, attempt.incident()
    thread, bot = _thread(core, incident), attempt.api.me.username
    last, seconds = _notice_beside(core, incident), _seconds(core, chat, thread)
    if last and not _needs_a_ping(core, incident):  # An edit pings nobody.
        last = last._replace(people=[*last.people, incident.sender.id])
        _save(db, last)
        await attempt.edit(last.message, _worded(core, bot, last, MOST_NAMED))
        attempt.finish()
        return
    waiting = _likeliest(core, attempt.task, incident)
    new = list(dict.fromkeys(each.sender.id for _, each in waiting))[:MOST_PINGED]
    served = [task for task, each in waiting if each.sender.id in new]
    earlier = [
        person
        for person in (last.people if last else ())
        if members.get(db, chat, person).asked > core.now() - seconds
    ]
    people = list(dict.fromkeys(new + earlier))
    callout = Callout(chat, thread, 0, core.now(), people, questions.new_nonce())
    try:
        message = await _send(attempt, incident, _worded(core, bot, callout, MOST_PINGED))
    except ApiRejected:
        attempt.finish(*served)
        raise
    with db.writing():
        tasks.remove(db, served)
        _save(db, callout._replace(message=message))
        for person in new:
            members.note(db, chat, person, core.now(), asked=core.now())
        core.queue("delete", chat, delay=seconds, message=message)
        if last:
            core.queue("delete", chat, message=last.message)


async def _send(attempt: Attempt, incident: Incident, notice: Json) -> int:
    post = incident.posts[0]
    if attempt.task.payload.get("as_reply") and not incident.is_gone:
        with suppress(ApiRejected):  # The comment may have gone meanwhile.
            reply = {"reply_parameters": {"message_id": post.id}}
            return int((await attempt.send("sendMessage", notice | reply))["message_id"])
    place = messages.beside(attempt.core.db, post)
    return int((await attempt.send("sendMessage", notice | place))["message_id"])


ROWS = (
    Table("callouts", "drop", tables.names_them("people"), "time < :time", 1),
    OnRemoval(_note_removal),
    OnSettled(_call_when_gone),
    OnOutcome(_cancel_if_decided),
    TaskKind("callout", SEND, _call_out, _drop_or_delay, names_a_message=True),
)
