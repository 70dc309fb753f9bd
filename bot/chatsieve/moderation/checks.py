"""The check by which a held author, or someone who asks to join, shows that they are a person."""

import logging
import secrets
from typing import NamedTuple

from chatsieve.botapi.post import Sender
from chatsieve.core import Core, Refusal
from chatsieve.judging import findings, pictures, profiles
from chatsieve.judging.standing import Standing
from chatsieve.moderation import inquiries, outcomes
from chatsieve.store import arrivals, incidents, questions
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Incident, Outcome
from chatsieve.store.messages import DAY
from chatsieve.store.questions import Question
from chatsieve.store.tables import CHECK_DAYS
from chatsieve.wording.refusals import Why

log = logging.getLogger(__name__)

OPEN_SECONDS = CHECK_DAYS * DAY
# Each is the answer equally often, so two guesses pass 1 - (7/8)² of the time: under one in four.
CHOICES = range(2, 10)
SLIPS_FORGIVEN = 1

_random = secrets.SystemRandom()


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
        questions.save(core.db, _new(core, chat, person)._replace(slips=SLIPS_FORGIVEN + 1))


def ask(core: Core, chat: int, person: int, *, to_join: bool = False) -> Question | None:
    """The question that waits for them, unless there is no call for one, or they have failed."""
    question = questions.get(core.db, chat, person, core.now() - OPEN_SECONDS)
    to_join = to_join or bool(question and question.to_join)
    if (question and question.slips > SLIPS_FORGIVEN) or not (to_join or held(core, chat, person)):
        return None
    question = (question or _new(core, chat, person))._replace(to_join=to_join, time=core.now())
    questions.save(core.db, question)
    return question


def on_request(core: Core, group: Group, person: Sender, bio: str) -> Question | None:
    """The question for someone who asks to join, unless they are left to the admins."""
    if not (group.requests and group.enforce) or profiles.advert_in(core, group, person, bio):
        return None
    if incidents.is_condemned(core.db, group.chat, person.id):
        return None
    sent = questions.get(core.db, group.chat, person.id, core.now() - OPEN_SECONDS)
    if sent and sent.to_join:  # Its buttons serve this request too.
        return None
    inquiries.about_person(core, group, person, Standing(newcomer=True), in_doubt=True)
    return ask(core, group.chat, person.id, to_join=True)


def _new(core: Core, chat: int, person: int) -> Question:
    total = _random.choice(CHOICES)
    first = _random.randrange(1, total)
    return Question(chat, person, secrets.randbits(31), first, total - first, 0, False, core.now())


def answer(core: Core, group: Group, sender: Sender, nonce: int, choice: int) -> Answered:
    """Raises Refusal for a button of an earlier question, so that a double tap is one answer."""
    db, person = core.db, sender.id
    question = questions.get(db, group.chat, person, core.now() - OPEN_SECONDS)
    if not question or question.nonce != nonce or question.slips > SLIPS_FORGIVEN:
        raise Refusal(Why.OLD_QUESTION)
    if choice != question.first + question.second:
        again = _new(core, group.chat, person)._replace(
            slips=question.slips + 1, to_join=question.to_join
        )
        questions.save(db, again)
        has_failed = again.slips > SLIPS_FORGIVEN
        core.events["check_failed"] += has_failed
        return Answered(False, None if has_failed else again)
    questions.remove(db, question)
    if question.to_join and profiles.advert_in(core, group, sender):  # Looked up meanwhile
        return Answered(False, to_join=True)
    arrivals.note(db, group.chat, person, core.now(), "passed")
    core.events["check_passed"] += 1
    log.info("%d passed the check in %d", person, group.chat)
    if to_join := bool(question.to_join and group.requests):
        core.queue("approval", group.chat, person=person)
    return Answered(True, restored=_restore(core, group, person), to_join=to_join)


def _restore(core: Core, group: Group, person: int) -> int:
    restored = 0
    for incident in held(core, group.chat, person):
        # An admin may have called its like spam since, or blocked a word of it.
        plain = findings.of_posts(core, group, incident.posts)
        if pictures.of_posts(core, group, incident.posts, plain).verdict != "spam":
            advert = profiles.advert_in(core, group, incident.sender)
            incident.quote = incident.quote or (advert.quote if advert else "")
            incident.announced = incident.reason == "raid"  # Now some who had no card need one.
            outcomes.move_to(core, incident, Outcome())
            restored += 1
    return restored
