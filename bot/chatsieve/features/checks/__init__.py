"""The check by which a held author, or someone who asks to join, shows that they are a person.

Assume that a script passes it too. So it brings back only what is merely doubtful.
"""

import logging

from chatsieve.core import Core, Refusal
from chatsieve.detect import detection
from chatsieve.detect.detection import NEWCOMERS, Context, Detector, Finding
from chatsieve.dialog import targets
from chatsieve.dialog.request import Button, OnPrivateText, OwnMatters, Request
from chatsieve.dialog.targets import ChatCommand, Command
from chatsieve.features.checks import callouts, questions
from chatsieve.features.checks.questions import LONGEST_ANSWER, Question, Quiz
from chatsieve.incidents import descriptions, pipeline, rulings
from chatsieve.incidents.attempts import Attempt
from chatsieve.incidents.events import KnowsStaff, OnSilenced, OnUpdate
from chatsieve.incidents.undoing import HistoryKind, Undo
from chatsieve.store import groups, history, incidents, recipients, tasks
from chatsieve.store.groups import Admin, Group
from chatsieve.store.incident_records import Hit, Weight
from chatsieve.store.tables import Table
from chatsieve.store.tasks import ACT, TaskKind
from chatsieve.telegram import keyboards
from chatsieve.telegram.api import ApiRejected
from chatsieve.telegram.keyboards import Rows, button
from chatsieve.telegram.post import Json, identify
from chatsieve.telegram.text import Text, fill, one_line, quoted
from chatsieve.wording import member_words, menu_words
from chatsieve.wording.refusals import Refused
from chatsieve_model.engine import Fingerprint

log = logging.getLogger(__name__)

LONGEST_QUESTION = 200
ANSWERS = range(2, 9)


def _in_private(core: Core, asked: Question, lead: Text | None = None) -> tuple[Text, Rows]:
    group, held = groups.current(core.db, asked.chat), questions.held(core, *asked[:2])
    quiz = Quiz.of(group, asked.first, asked.second)
    line = member_words.HELD if held else member_words.TO_JOIN
    why = lead or fill(line, group=descriptions.title(group), count=len(held))
    return Text.join("\n\n", [why, quiz.text]), quiz.buttons(group.chat, asked.nonce)


def _show(request: Request, only: int | None) -> bool:
    core, person = request.core, request.actor.id
    chats = [only] if only else questions.chats_of(core, person)
    asked = [question for chat in chats if (question := questions.ask(core, chat, person))]
    for question in asked:
        request.say(*_in_private(core, question))
    return bool(asked)


def _press(request: Request, chat: int, nonce: str, token: str) -> str | None:
    core, group = request.core, groups.current(request.core.db, chat)
    if not request.is_private:
        return _press_on_notice(request, group, int(nonce), token)
    question = questions.get(core, group.chat, request.actor.id)
    if not question or question.nonce != int(nonce) or question.is_failed:
        raise Refusal(Refused.OLD_QUESTION)
    quiz = Quiz.of(group, question.first, question.second)
    _answer_in_private(request, question, quiz, quiz.pressed(token))
    return None


def _press_on_notice(request: Request, group: Group, nonce: int, token: str) -> str:
    """Everybody sees the same buttons, and each held author answers for themselves."""
    core, chat, person = request.core, group.chat, request.actor.id
    quiz = Quiz.of(group, *questions.sum_of(nonce))
    choice, said = quiz.pressed(token), member_words.NOT_FOR_YOU()
    if questions.held(core, chat, person) and (own := questions.ask(core, chat, person)):
        said = _answer(request, own, quiz, choice).text
    return member_words.FAILED_HERE() if questions.has_failed(core, chat, person) else said


def _typed(request: Request) -> bool:
    text = request.message.get("text", "").strip()
    if not (text and (question := questions.latest_of(request.core, request.actor.id))):
        return False
    quiz = Quiz.of(groups.current(request.core.db, question.chat), question.first, question.second)
    if choice := quiz.typed(text):
        _answer_in_private(request, question, quiz, choice)
    return bool(choice)


def _answer(request: Request, question: Question, quiz: Quiz, choice: str) -> Text:
    said = questions.answer(request.core, request.actor, question, quiz, choice)
    if choice == quiz.right:
        callouts.take_off(request.core, question.chat, question.person)
    return said


def _answer_in_private(request: Request, question: Question, quiz: Quiz, choice: str) -> None:
    question = question.with_new_sum()  # For after a slip
    said = _answer(request, question, quiz, choice)
    if choice == quiz.right:
        request.show(said, [])
    elif questions.has_failed(request.core, question.chat, question.person):
        request.show(said, [])
        request.show_own_matters(question.chat)  # There may be something else that they can do.
    else:
        request.show(*_in_private(request.core, question, said))


def _set_question(request: Request, command: Command) -> None:
    """The first line is the question, the second its answer, and the rest are wrong."""
    group, admin = targets.one_group(request, command, family_is_one=False)
    typed = filter(str.strip, command.argument.splitlines())
    lines = [one_line(line, 10 * LONGEST_QUESTION) for line in typed]
    request.tidy()  # It gives the answer away.
    if not lines:
        rows = [[button(menu_words.BACK_TO_SUM(), "sum", group.chat)]] if group.question else []
        request.say(Text.join("\n\n", [_current_question(group), menu_words.HOW_TO_ASK()]), rows)
        return
    text, *answers = lines
    longest = max(map(len, answers), default=0)
    is_short = len(text) <= LONGEST_QUESTION and longest <= LONGEST_ANSWER
    are_distinct = len({each.casefold() for each in answers}) == len(answers)
    if not (is_short and are_distinct and len(answers) in ANSWERS):
        raise Refusal(Refused.BAD_QUESTION, question=LONGEST_QUESTION, answer=LONGEST_ANSWER)
    request.say(_change_question(request, group, admin, "\n".join(lines)))


def _change_question(request: Request, group: Group, admin: Admin, question: str) -> Text:
    rulings.require_right(admin)
    core = request.core
    history.add(core.db, group.chat, admin, core.now(), "question", {"question": group.question})
    groups.update(core.db, group.chat, question=question)
    return _current_question(group._replace(question=question))


def _restore_question(undo: Undo) -> None:
    groups.update(undo.core.db, undo.entry.chat, **undo.entry.change)


def _current_question(group: Group) -> Text:
    if not group.question:
        return fill(menu_words.ASKS_A_SUM)
    text = group.question.partition("\n")[0]
    return fill(menu_words.ASKS, question=quoted(text, LONGEST_QUESTION))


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
    sent = questions.get(core, group.chat, person.id)
    # The buttons of a question that is out serve this request too.
    if (sent and sent.to_join) or incidents.is_condemned(core.db, group.chat, person.id):
        return
    pipeline.ask_about(context, "leave")
    if question := questions.ask(core, group.chat, person.id, to_join=True):
        recipients.note_language(
            core.db, person.id, request["from"].get("language_code"), core.now()
        )
        with core.speaking_to(person.id):
            text, rows = _in_private(core, question)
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
    Table("questions", "move", "person = :id", "time < :time", questions.CHECK_DAYS),
    Detector(
        always_checked, NEWCOMERS, Hit("always checked", Weight.DOUBT, "sender", is_routine=True)
    ),
    Button("check", _press, about="presser"),
    OwnMatters(_show),
    OnPrivateText(_typed),
    OnSilenced(questions.close),
    OnUpdate("chat_join_request", _on_join_request),
    TaskKind("approval", ACT, _approve),
    ChatCommand("question", _set_question),
    Button(
        "sum",
        lambda request, group, admin: request.show(_change_question(request, group, admin, ""), []),
    ),
    HistoryKind("question", _restore_question),
    *callouts.ROWS,
)
