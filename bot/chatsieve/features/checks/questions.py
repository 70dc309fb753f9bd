"""The check: what each person is asked, and what their answer brings about."""

import logging
import secrets
import zlib
from typing import NamedTuple

from chatsieve.core import Core, Refusal
from chatsieve.detect import detection, policy
from chatsieve.detect.detection import Context
from chatsieve.incidents import descriptions, follow_up, outcomes, pipeline, recording
from chatsieve.store import groups, incidents, members
from chatsieve.store.connection import Store
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import Incident, Outcome, Weight
from chatsieve.store.messages import DAY
from chatsieve.telegram.keyboards import button
from chatsieve.telegram.post import Json, Sender
from chatsieve.telegram.text import Text, fill
from chatsieve.wording import member_words
from chatsieve.wording.refusals import Refused

log = logging.getLogger(__name__)

CHECK_DAYS = 2
OPEN_SECONDS = CHECK_DAYS * DAY
SUMS = range(2, 10)  # Each is the answer equally often, so two guesses pass one time in four.
SLIPS_FORGIVEN = 1
FEWEST_TO_FORGIVE = 4  # Answers. With fewer, a second guess would mostly pass.
BUTTONS_PER_ROW = 4
LONGEST_ANSWER = 40
MOST_RESTORED = 10  # The bot would otherwise post a flood itself.
MOST_DOUBTFUL_RESTORED = 5


class Question(NamedTuple):
    """A row of the `questions` table. Its sum is the one asked in private: a notice has its own."""

    chat: int
    person: int
    nonce: int = 0
    first: int = 0
    second: int = 0
    slips: int = 0
    to_join: bool = False
    time: float = 0
    last_slip: str = ""  # So that a double tap is one answer

    @property
    def is_failed(self) -> bool:
        return self.slips > SLIPS_FORGIVEN

    def with_new_sum(self) -> "Question":
        first, second = sum_of(nonce := new_nonce())
        return self._replace(nonce=nonce, first=first, second=second)


def _select(core: Core, condition: str, *values: object) -> list[Question]:
    """Of those that are still open."""
    query = f"SELECT * FROM questions WHERE time > ? AND {condition}"
    rows = core.db.conn.execute(query, (core.now() - OPEN_SECONDS, *values))
    return [Question(*row) for row in rows]


def get(core: Core, chat: int, person: int) -> Question | None:
    return next(iter(_select(core, "chat = ? AND person = ?", chat, person)), None)


def chats_of(core: Core, person: int) -> list[int]:
    """Where they have lately been held, or have asked to join."""
    query = """SELECT chat FROM incidents WHERE sender = ?1 AND time > ?2 AND action = 'hold'
        UNION SELECT chat FROM questions WHERE person = ?1 AND time > ?2 AND to_join"""
    return [chat for (chat,) in core.db.conn.execute(query, (person, core.now() - OPEN_SECONDS))]


def _save(db: Store, question: Question) -> None:
    db.conn.execute("REPLACE INTO questions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", question)


def new_nonce() -> int:
    return secrets.randbits(31)


def sum_of(nonce: int) -> tuple[int, int]:
    rest, at = divmod(nonce, len(SUMS))
    first = 1 + rest % (SUMS[at] - 1)
    return first, SUMS[at] - first


class Quiz(NamedTuple):
    text: str
    answers: list[str]
    right: str

    @classmethod
    def of(cls, group: Group, first: int, second: int) -> "Quiz":
        if group.question:
            text, right, *wrong = group.question.split("\n")
            return cls(text, sorted([right, *wrong], key=str.casefold), right)
        text = member_words.QUESTION(first=first, second=second)
        return cls(text, list(map(str, SUMS)), str(first + second))

    def buttons(self, chat: int, nonce: int) -> list[list[Json]]:
        row = [button(each, "check", chat, nonce, _token(each)) for each in self.answers]
        width = BUTTONS_PER_ROW if max(map(len, self.answers)) <= BUTTONS_PER_ROW else 2
        return [row[start : start + width] for start in range(0, len(row), width)]

    def pressed(self, token: str) -> str:
        """Raises Refusal if the admins have changed the question since."""
        for each in self.answers:
            if _token(each) == token:
                return each
        raise Refusal(Refused.OLD_QUESTION)

    def typed(self, text: str) -> str:
        """The answer that they mean, or nothing. Among numbers, any other is a wrong one."""
        if text in self.answers:
            return text
        for each in self.answers:
            if _as_compared(each) == _as_compared(text):
                return each
        is_a_guess = text.isdecimal() and len(text) <= LONGEST_ANSWER
        return text if is_a_guess and self.right.isdecimal() else ""


def _as_compared(answer: str) -> str:
    """A number may be in any script's digits."""
    is_a_number = answer.isdecimal() and len(answer) <= LONGEST_ANSWER
    return str(int(answer)) if is_a_number else answer.casefold()


def _token(answer: str) -> str:
    return answer if len(answer) == 1 and answer.isalnum() else f"{zlib.crc32(answer.encode()):x}"


def held(core: Core, chat: int, person: int) -> list[Incident]:
    """What waits for their answer. Nothing, once they are muted, banned or ruled against."""
    found = incidents.removed_since(core.db, chat, person, "hold", core.now() - OPEN_SECONDS)
    found = [each for each in found if not (each.is_referred or "delete" in each.failures)]
    return [] if found and _is_barred(core, chat, person) else found


def is_open(core: Core, hold: Incident) -> bool:
    """Whether its author can still answer for it."""
    is_recent = core.now() - hold.time < OPEN_SECONDS
    return is_recent and not _is_barred(core, hold.chat, hold.sender.id)


def _is_barred(core: Core, chat: int, person: int) -> bool:
    sanction, _ = incidents.owed_sanction(core.db, chat, person, core.now())
    return sanction != "none" or incidents.is_condemned(core.db, chat, person)


def close(core: Core, chat: int, person: int) -> None:
    """An admin has silenced them by hand, so their holds are the admins' to decide."""
    if held(core, chat, person):
        _fail(core, Question(chat, person, time=core.now()))


def _fail(core: Core, question: Question) -> None:
    _save(core.db, question._replace(slips=SLIPS_FORGIVEN + 1))
    _refer(core, held(core, question.chat, question.person))


def has_failed(core: Core, chat: int, person: int) -> bool:
    question = get(core, chat, person)
    return bool(question and question.is_failed)


def ask(core: Core, chat: int, person: int, *, to_join: bool = False) -> Question | None:
    """The question that waits for them, unless there is no call for one, or they have failed."""
    question = get(core, chat, person) or Question(chat, person).with_new_sum()
    question = question._replace(to_join=to_join or question.to_join, time=core.now())
    if question.is_failed or not (question.to_join or held(core, chat, person)):
        return None
    _save(core.db, question)
    members.note(core.db, chat, person, core.now(), asked=core.now())
    return question


def latest_of(core: Core, person: int) -> Question | None:
    """The one that a typed answer is meant for."""
    latest = "person = ? AND slips <= ? ORDER BY time DESC, rowid DESC"
    return next(iter(_select(core, latest, person, SLIPS_FORGIVEN)), None)


def answer(core: Core, sender: Sender, question: Question, quiz: Quiz, choice: str) -> Text:
    """Returns what to tell them. Only after a wrong answer is the question still stored."""
    group = groups.current(core.db, question.chat)
    if choice == quiz.right:
        core.db.conn.execute("DELETE FROM questions WHERE chat = ? AND person = ?", question[:2])
        return _pass(core, group, sender, to_join=question.to_join)
    slip = f"{question.nonce} {quiz.right} {choice}"
    if slip != question.last_slip:
        question = question._replace(slips=question.slips + 1, last_slip=slip)
    if question.is_failed or len(quiz.answers) < FEWEST_TO_FORGIVE:
        core.events["check_failed"] += 1
        _fail(core, question)
        return fill(member_words.FAILED, group=descriptions.title(group))
    _save(core.db, question)
    return fill(member_words.SLIP)


def _pass(core: Core, group: Group, sender: Sender, *, to_join: bool) -> Text:
    # Their profile may have been looked up meanwhile.
    if to_join and detection.detect(Context.of_person(core, group, sender)):
        return fill(member_words.LEFT_TO_ADMINS, group=descriptions.title(group))
    members.note(core.db, group.chat, sender.id, core.now(), passed=True)
    core.events["check_passed"] += 1
    log.info("%d passed the check in %d", sender.id, group.chat)
    said = [member_words.PASSED()]
    if waiting := held(core, group.chat, sender.id):
        said.append(_settle(core, group.chat, sender.id, waiting))
    if to_join and group.requests:
        core.queue("approval", group.chat, person=sender.id)
        said.append(member_words.LETTING_IN())
    return Text.join(" ", said)


def _settle(core: Core, chat: int, person: int, waiting: list[Incident]) -> str:
    """Bring them back if all that is known now is only doubtful, or else ask the admins.

    They go together, or a spammer could try many wordings and have the mildest published.
    """
    contexts = [recording.context_now(core, incident) for incident in waiting]
    for incident, context in zip(waiting, contexts, strict=True):
        recording.add_hits(core, incident, detection.judge(context).hits)
    recent = incidents.acted_on(core.db, chat, person, core.now() - OPEN_SECONDS)
    removed = [each for each in (*waiting, *recent) if each.outcome.remove]
    is_strong = any(policy.weight_of(each.hits) >= Weight.STRONG for each in removed)
    doubtful = sum(each.is_suspect for each in waiting)
    if is_strong or doubtful > MOST_DOUBTFUL_RESTORED or len(waiting) > MOST_RESTORED:
        _refer(core, waiting)
        return member_words.ADMINS_WILL_LOOK(count=len(waiting))
    for incident, context in zip(waiting, contexts, strict=True):
        pipeline.ask_about(context, "hold")  # In a raid there may have been no room to ask.
        if incident.appeal == "open":  # It is needless now, and no admin has upheld it.
            incident.appeal = ""
        outcomes.move_to(core, incident, Outcome())
    return member_words.COMING_BACK(count=len(waiting))


def _refer(core: Core, waiting: list[Incident]) -> None:
    for incident in waiting:
        incident.is_referred = True
        follow_up.queue_remaining(core, incident)
