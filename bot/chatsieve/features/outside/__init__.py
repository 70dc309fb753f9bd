"""Ban lists and a language model's second opinion, if the operator has named their servers."""

from functools import partial
from operator import itemgetter

from chatsieve.detect.detection import NEWCOMERS, Context, Detector, Finding
from chatsieve.incidents import lookups
from chatsieve.incidents.attempts import Attempt
from chatsieve.incidents.events import OnJudged
from chatsieve.incidents.lookups import Lookup
from chatsieve.store import evidence, groups, messages, tasks
from chatsieve.store.evidence import Key
from chatsieve.store.incident_records import Action, Hit, Weight
from chatsieve.store.messages import DAY
from chatsieve.telegram.post import Json

BAN_LISTS = ("cas", "lols")
MODEL = "llm"
MOST_OPINIONS_WAITING = 20  # Or a raid would use up the day's cap on answers that come too late.
FIRST_MESSAGES = 3


def _says(context: Context, source: str, subject: str, what: str) -> Finding | None:
    is_so = context.evidence(subject, source).get(what)
    return Finding() if is_so and not context.is_cleared else None


def listed(source: str, context: Context) -> Finding | None:
    if not context.core.may_ask(context.group, source):
        return None
    return _says(context, source, evidence.person_subject(context.sender.id), "is_listed")


def second_opinion(context: Context) -> Finding | None:
    if not context.core.may_ask(context.group, MODEL):
        return None
    return _says(context, MODEL, evidence.text_subject(context.post.text), "is_spam")


def _ask(context: Context, action: Action) -> None:
    if not (context.core.sources and context.posts):
        return
    core, group, post = context.core, context.group, context.post
    if context.standing.newcomer and not post.sender.is_channel:
        for source in (each for each in BAN_LISTS if core.may_ask(group, each)):
            key = Key(group.chat, evidence.person_subject(post.sender.id), source)
            lookups.ask_once(core, key, post.sender, date=post.date)
    if core.may_ask(group, MODEL) and _needs_an_opinion(context, action):
        key = Key(group.chat, evidence.text_subject(post.text), MODEL)
        # For a day, since it counts towards the cap whether or not it is answered
        lookups.ask_once(core, key, post.sender, seconds=DAY, message=post.id, text=post.text)


def _needs_an_opinion(context: Context, action: Action) -> bool:
    core, db, post = context.core, context.core.db, context.post
    is_among_their_first = (
        context.standing.newcomer
        and messages.count_untrusted(db, post.chat, post.sender.id) <= FIRST_MESSAGES
    )
    if not (post.text and (action == "flag" or is_among_their_first)):
        return False
    if tasks.count_in(db, MODEL, post.chat) >= MOST_OPINIONS_WAITING:
        return False
    cap = core.sources[MODEL].daily_cap
    everywhere, here = evidence.count(db, MODEL, post.chat, core.now())
    # No group may leave nothing for the others.
    has_had_its_share = here >= cap / 2 and len(groups.everywhere(db)) > 1
    return everywhere < cap and not has_had_its_share


async def _fetch(attempt: Attempt, answer: Json) -> None:
    asked, source = attempt.task.payload, attempt.task.kind
    question = asked["text"] if source == MODEL else asked["person"]["id"]
    answer |= await attempt.core.sources[source].ask(question)


ROWS = (
    *(
        Detector(
            partial(listed, source),
            NEWCOMERS,
            Hit(source, Weight.STRONG, "sender", is_from_evidence=True),
        )
        for source in BAN_LISTS
    ),
    Detector(second_opinion, NEWCOMERS, Hit("second opinion", Weight.DOUBT, is_from_evidence=True)),
    OnJudged(_ask),
    *(
        Lookup(source, _fetch, itemgetter("is_listed"), kept_days=30, at_once=4).task_kind()
        for source in BAN_LISTS
    ),
    Lookup(MODEL, _fetch, itemgetter("is_spam"), kept_days=1, at_once=2).task_kind(),
)
