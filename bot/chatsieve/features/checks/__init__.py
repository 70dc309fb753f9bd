"""Approving a request to join, and telling its sender if Telegram will not have that."""

import logging
import secrets
from collections.abc import Collection
from typing import NamedTuple

from chatsieve.core import Core, Refusal
from chatsieve.detect import detection
from chatsieve.detect.detection import NEWCOMERS, Context, Detector, Finding
from chatsieve.dialog.request import Button, Recourse, Request
from chatsieve.features.checks import callouts
from chatsieve.incidents import descriptions, outcomes, pipeline, recording
from chatsieve.incidents.attempts import Attempt
from chatsieve.incidents.events import KnowsStaff, OnSilenced, OnUpdate
from chatsieve.store import groups, incidents, members, recipients, tasks
from chatsieve.store.connection import Store
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import Hit, Incident, Outcome, Weight
from chatsieve.store.messages import DAY
from chatsieve.store.tables import Table
from chatsieve.store.tasks import ACT, TaskKind
from chatsieve.telegram import keyboards
from chatsieve.telegram.api import ApiRejected
from chatsieve.telegram.keyboards import Rows, button
from chatsieve.telegram.post import Json, Sender, identify
from chatsieve.telegram.text import Text, fill
from chatsieve.wording import member_words
from chatsieve.wording.refusals import Refused
from chatsieve_model.engine import Fingerprint

log = logging.getLogger(__name__)

CHECK_DAYS = 2
OPEN_SECONDS = CHECK_DAYS * DAY
# Each is the answer equally often, so two guesses pass 1 - (7/8)² of the time: under one in four.
CHOICES = range(2, 10)
SLIPS_FORGIVEN = 1

_random = secrets.SystemRandom()

BUTTONS_PER_ROW = 4


class Question(NamedTuple):
    """A row of the `questions` table."""

    chat: int
    person: int
    nonce: int
    first: int
    second: int
    slips: int
    to_join: bool
    time: float


def _get(db: Store, chat: int, person: int, since: float) -> Question | None:
    query = "SELECT * FROM questions WHERE chat = ? AND person = ? AND time > ?"
    row = db.conn.execute(query, (chat, person, since)).fetchone()
    return Question(*row) if row else None


def chats_to_join(db: Store, person: int, since: float) -> list[int]:
    query = "SELECT chat FROM questions WHERE person = ? AND to_join AND time > ?"
    return [chat for (chat,) in db.conn.execute(query, (person, since))]


def _save(db: Store, question: Question) -> None:
    db.conn.execute("REPLACE INTO questions VALUES (?, ?, ?, ?, ?, ?, ?, ?)", question)


def _remove(db: Store, question: Question) -> None:
    db.conn.execute("DELETE FROM questions WHERE chat = ? AND person = ?", question[:2])


class Answered(NamedTuple):
    passed: bool
    again: Question | None = None  # After a slip that is forgiven
    restored: int = 0
    to_join: bool = False


def held(core: Core, chat: int, person: int) -> list[Incident]:
    """What passing would bring back. Nothing, once they are muted, banned or ruled against."""
    found = incidents.removed_since(core.db, chat, person, "hold", core.now() - OPEN_SECONDS)
    found = [each for each in found if "delete" not in each.failures]
    is_barred = found and (
        incidents.is_condemned(core.db, chat, person)
        or incidents.owed_sanction(core.db, chat, person, core.now())[0] != "none"
    )
    return [] if is_barred else found


def close(core: Core, chat: int, person: int) -> None:
    """An admin has silenced them by hand, so their holds are the admins' to decide."""
    if held(core, chat, person):
        _save(core.db, _new(core, chat, person)._replace(slips=SLIPS_FORGIVEN + 1))


def ask(core: Core, chat: int, person: int, *, to_join: bool = False) -> Question | None:
    """The question that waits for them, unless there is no call for one, or they have failed."""
    question = _get(core.db, chat, person, core.now() - OPEN_SECONDS)
    to_join = to_join or bool(question and question.to_join)
    if (question and question.slips > SLIPS_FORGIVEN) or not (to_join or held(core, chat, person)):
        return None
    question = (question or _new(core, chat, person))._replace(to_join=to_join, time=core.now())
    _save(core.db, question)
    return question


def _new(core: Core, chat: int, person: int) -> Question:
    total = _random.choice(CHOICES)
    first = _random.randrange(1, total)
    return Question(chat, person, secrets.randbits(31), first, total - first, 0, False, core.now())


def answer(core: Core, group: Group, sender: Sender, nonce: int, choice: int) -> Answered:
    """Raises Refusal for a button of an earlier question, so that a double tap is one answer."""
    db, person = core.db, sender.id
    question = _get(db, group.chat, person, core.now() - OPEN_SECONDS)
    if not question or question.nonce != nonce or question.slips > SLIPS_FORGIVEN:
        raise Refusal(Refused.OLD_QUESTION)
    if choice != question.first + question.second:
        again = _new(core, group.chat, person)._replace(
            slips=question.slips + 1, to_join=question.to_join
        )
        _save(db, again)
        has_failed = again.slips > SLIPS_FORGIVEN
        core.events["check_failed"] += has_failed
        return Answered(False, None if has_failed else again)
    _remove(db, question)
    if question.to_join and detection.detect(
        Context.of_person(core, group, sender)
    ):  # Looked up meanwhile
        return Answered(False, to_join=True)
    members.note(db, group.chat, person, core.now(), passed=True)
    core.events["check_passed"] += 1
    log.info("%d passed the check in %d", person, group.chat)
    if to_join := bool(question.to_join and group.requests):
        core.queue("approval", group.chat, person=person)
    return Answered(True, restored=_restore(core, group, person), to_join=to_join)


def question_for(
    group: Group, asked: Question, held: int = 0, *, lead: str = ""
) -> tuple[Text, Rows]:
    why = fill(
        member_words.HELD if held else member_words.TO_JOIN,
        group=descriptions.title(group),
        count=held,
    )
    text = Text.join(
        "\n\n", [lead or why, member_words.QUESTION(first=asked.first, second=asked.second)]
    )
    row = [button(str(each), "check", group.chat, asked.nonce, each) for each in CHOICES]
    return text, [row[:BUTTONS_PER_ROW], row[BUTTONS_PER_ROW:]]


def _restore(core: Core, group: Group, person: int) -> int:
    restored = 0
    for incident in held(core, group.chat, person):
        # An admin may have called its like spam since, or blocked a word of it or of the name.
        judged = recording.judge_now(core, incident)
        if judged.verdict != "spam":
            incident.hits += [
                hit for hit in judged.hits if hit.subject == "name" and hit not in incident.hits
            ]
            outcomes.move_to(core, incident, Outcome())
            restored += 1
    return restored


def show(request: Request, chats: Collection[int]) -> set[int]:
    """The question that waits for the person in each of these groups. Returns where one does."""
    core, person, asked_in = request.core, request.actor.id, set()
    for chat in chats:
        if question := ask(core, chat, person):
            count = len(held(core, chat, person))
            request.say(*question_for(groups.current(core.db, chat), question, count))
            asked_in.add(chat)
    return asked_in


def _press(request: Request, chat: int, nonce: str, choice: str) -> None:
    core, group = request.core, groups.current(request.core.db, chat)
    answered, title = (
        answer(core, group, request.actor, int(nonce), int(choice)),
        descriptions.title(group),
    )
    if answered.again:
        request.show(*question_for(group, answered.again, lead=member_words.SLIP()))
    elif answered.passed:
        parts: list[Text | str] = [fill(member_words.PASSED, group=title)]
        parts.append(member_words.COMING_BACK(count=answered.restored) if answered.restored else "")
        parts.append(member_words.LETTING_IN() if answered.to_join else "")
        request.show(Text.join(" ", parts), [])
    elif answered.to_join:
        request.show(fill(member_words.LEFT_TO_ADMINS, group=title), [])
    else:
        failed = fill(member_words.FAILED, group=title)
        offers = (
            each.offer(core, group.chat, request.actor.id, failed) for each in core.rows(Recourse)
        )
        request.show(*next(filter(None, offers), (failed, [])))


def _on_join_request(core: Core, group: Group, request: Json, _: KnowsStaff) -> None:
    if not (group.requests or core.is_standalone):
        return
    if query := request.get("query_id"):  # Telegram wants an answer within ten seconds.
        method = "answerChatJoinRequestQuery"
        core.call(group.chat, method, chat_join_request_query_id=query, result="queue")
    person = identify(request["from"])
    context = Context.of_person(core, group, person, request.get("bio", ""))
    if not (group.requests and group.enforce) or detection.detect(context):
        return
    sent = _get(core.db, group.chat, person.id, core.now() - OPEN_SECONDS)
    # The buttons of a question that is out serve this request too.
    if (sent and sent.to_join) or incidents.is_condemned(core.db, group.chat, person.id):
        return
    pipeline.ask_about(context, "leave")
    if question := ask(core, group.chat, person.id, to_join=True):
        recipients.note_language(core.db, request["from"], core.now())
        with core.speaking_to(person.id):
            text, rows = question_for(group, question)
        core.say(request["user_chat_id"], text.params() | keyboards.markup(rows))


async def _approve(attempt: Attempt) -> None:
    core, task = attempt.core, attempt.task
    person, is_in = task.payload["person"], True
    try:
        await attempt.api.call("approveChatJoinRequest", chat_id=task.chat, user_id=person)
    except ApiRejected as error:
        log.warning("Could not approve %d in %d: %s", person, task.chat, error)
        is_in = error.says("user_already_participant")
    with core.db.writing():
        if tasks.remove(core.db, [task]) and not is_in:
            title = descriptions.title(groups.current(core.db, task.chat))
            core.tell(person, lambda: fill(member_words.LEFT_TO_ADMINS, group=title).params())


def always_checked(context: Context) -> Finding | None:
    """The group checks more than the doubtful."""
    checks, post = context.group.checks, context.post
    if checks == "doubt" or not context.may_hold or post.is_bare_command:
        return None
    has_media = any(token.startswith("kind:") for token in post.extra)
    is_all_checked = checks == "always" and not context.is_edit
    return Finding() if is_all_checked or has_media or Fingerprint.of(post.message).links else None


ROWS = (
    Table("questions", "move", "person = :id", "time < :time", CHECK_DAYS),
    Detector(
        always_checked, NEWCOMERS, Hit("always checked", Weight.DOUBT, "sender", is_routine=True)
    ),
    Button("check", _press, about="presser"),
    OnSilenced(close),
    OnUpdate("chat_join_request", _on_join_request),
    TaskKind("approval", ACT, _approve),
    *callouts.ROWS,
)
