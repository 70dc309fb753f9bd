"""A member's side: the notice that calls them, their check, and their appeal."""

from chatsieve.admin import cards
from chatsieve.admin.request import Request
from chatsieve.botapi.keyboards import Rows, button, link
from chatsieve.botapi.text import Text, block, fill, ping
from chatsieve.core import Core
from chatsieve.moderation import appeals, checks
from chatsieve.store import groups, questions
from chatsieve.store.groups import Group
from chatsieve.store.incidents import SANCTION_STEPS, Incident
from chatsieve.store.questions import Question
from chatsieve.wording import member_words

BUTTONS_PER_ROW = 4
LONGEST_SHOWN = 3_000


def callout(people: list[int], bot: str, chat: int) -> tuple[Text, Rows]:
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


def question(group: Group, asked: Question, held: int = 0, *, lead: str = "") -> tuple[Text, Rows]:
    why = fill(
        member_words.HELD if held else member_words.TO_JOIN, group=cards.title(group), count=held
    )
    text = Text.join(
        "\n\n", [lead or why, member_words.QUESTION(first=asked.first, second=asked.second)]
    )
    row = [button(str(each), "check", group.chat, asked.nonce, each) for each in checks.CHOICES]
    return text, [row[:BUTTONS_PER_ROW], row[BUTTONS_PER_ROW:]]


def show(request: Request, only: int | None = None) -> bool:
    """Whatever waits for the person, in one group or in all. Returns whether anything does."""
    core, person = request.core, request.actor.id
    cases = {each.chat: each for each in appeals.cases_of(core, person)}
    chats = {*cases, *questions.chats_to_join(core.db, person, core.now() - checks.OPEN_SECONDS)}
    shown = False
    for chat in chats if only is None else [groups.current(core.db, only).chat]:
        case, group = cases.get(chat), groups.current(core.db, chat)
        if asked := checks.ask(core, chat, person):
            request.say(*question(group, asked, len(checks.held(core, chat, person))))
        if case and not (asked and case.action == "hold"):
            request.say(*_case(core, case))
        shown |= bool(asked or case)
    return shown


def _case(core: Core, incident: Incident, lead: Text | str = "") -> tuple[Text, Rows]:
    group = groups.current(core.db, incident.chat)
    is_imposed = SANCTION_STEPS.isdisjoint(incident.failures) and (
        incident.outcome.sanction == "ban" or incident.outcome.until > core.now()
    )
    happened = member_words.HAPPENED[incident.outcome.sanction if is_imposed else "none"]
    state = {"": "", "answered": member_words.ANSWERED()}.get(
        incident.appeal, member_words.APPEALED()
    )
    parts = [
        lead,
        fill(happened, group=cards.title(group)),
        block(cards.excerpt(incident), LONGEST_SHOWN),
        state,
    ]
    return Text.join("\n\n", parts), [] if state else [
        [button(member_words.APPEAL(), "appeal", incident.id)]
    ]


def answer(request: Request, chat: int, nonce: str, choice: str) -> None:
    core, person, group = request.core, request.actor.id, groups.current(request.core.db, chat)
    answered = checks.answer(core, group, request.actor, int(nonce), int(choice))
    if answered.again:
        request.show(*question(group, answered.again, lead=member_words.SLIP()))
    elif answered.passed:
        parts: list[Text | str] = [fill(member_words.PASSED, group=cards.title(group))]
        parts.append(member_words.COMING_BACK(count=answered.restored) if answered.restored else "")
        parts.append(member_words.LETTING_IN() if answered.to_join else "")
        request.show(Text.join(" ", parts), [])
    elif answered.to_join:
        request.show(fill(member_words.LEFT_TO_ADMINS, group=cards.title(group)), [])
    else:
        failed = fill(member_words.FAILED, group=cards.title(group))
        case = next(
            (each for each in appeals.cases_of(core, person) if each.chat == group.chat), None
        )
        request.show(*(_case(core, case, failed) if case else (failed, [])))


def appeal(request: Request, number: int) -> None:
    request.show(*_case(request.core, appeals.lodge(request.core, number, request.actor.id)))
