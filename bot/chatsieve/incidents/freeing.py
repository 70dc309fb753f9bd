"""Taking a spam label back takes back all that was done to its copies."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from chatsieve.core import Core
from chatsieve.detect import policy
from chatsieve.detect.detection import Judgement
from chatsieve.incidents import backlog, learning, outcomes, recording
from chatsieve.incidents.backlog import Chore
from chatsieve.store import groups, history, incidents, members
from chatsieve.store.groups import Admin
from chatsieve.store.history import Step
from chatsieve.store.incident_records import Incident, Outcome, Weight
from chatsieve.store.tasks import Task
from chatsieve_model.records import Message


class Freed(NamedTuple):
    steps: list[Step]  # Of those that are done. The rest will join the same action.
    total: int


def free(core: Core, chat: int | None, spam: Message, admin: Admin) -> Freed:
    """Restore those that no label condemns any more, in each group that saw this one."""
    found = incidents.removed_as_copies(core.db, spam.digest)
    if chat:
        linked = groups.linked(core.db, groups.current(core.db, chat))
        reached = {chat, *(each.chat for each in linked)}
        found = {number: there for number, there in found.items() if there in reached}
    done, untried = [], len(found)
    for number in backlog.portion(core, _FREEING, chat or 0, list(found), admin=admin):
        done += _free(core, [number], admin)
        untried -= 1
    # They repeat one text, so the rest will fare as the first did.
    return Freed(done, len(done) + (untried if done else 0))


def _resume(core: Core, task: Task, numbers: Iterator[int]) -> None:
    admin = Admin(*task.payload["admin"])
    if (done := _free(core, numbers, admin)) and "entry" in task.payload:
        history.add(core.db, task.chat, admin, core.now(), "ruling", history.of_steps(done))


def _free(core: Core, numbers: Iterable[int], admin: Admin) -> list[Step]:
    done = []
    for incident in filter(None, (incidents.get(core.db, number) for number in numbers)):
        if not (incident.copy_of and incident.outcome.remove and incident.outcome.ruled_by is None):
            continue
        core.db.effort += learning.effort_of(incident.message)
        judged = recording.judge_words(core, incident)
        if judged.copy_of and judged.verdict == "spam":
            incident.copy_of = judged.copy_of
            incidents.save(core.db, incident)
        elif _is_held_anyway(incident):
            outcomes.wait_again(core, incident)
        elif _goes_anyway(core, incident, judged):
            incident.hits, incident.copy_of = judged.hits, None
            outcomes.move_to(core, incident, Outcome(remove=True))
        else:
            freed = Outcome(ruled_by=admin.id, ruler=admin.name)
            done.append(outcomes.move_to(core, incident, freed))
    return done


def acquit(core: Core, incident: Incident, admin: Admin) -> Step:
    """Free the author of a message whose spam label is gone, as its copiers are."""
    stays_gone = _goes_anyway(core, incident, recording.judge_words(core, incident))
    freed = Outcome(remove=stays_gone, ruled_by=admin.id, ruler=admin.name)
    return outcomes.move_to(core, incident, freed)


def _is_held_anyway(incident: Incident) -> bool:
    is_strong = incident.action == "hold" and policy.weight_of(incident.hits) >= Weight.STRONG
    return is_strong or incident.is_referred


def _goes_anyway(core: Core, incident: Incident, judged: Judgement) -> bool:
    """Without the label. Its sender is freed all the same, but an advert is not put back."""
    if (incident.action, judged.verdict) != ("delete", "spam"):
        return False
    is_trusted = members.trusts(core.db, groups.current(core.db, incident.chat), incident.sender.id)
    return not is_trusted or any(hit.at_least == "delete" for hit in judged.hits)


def count_swept(core: Core, incident: Incident) -> int:
    """Other people's messages that went with it, and would come back with it."""
    children = incidents.children(core.db, incident.id)
    return sum(each.sender != incident.sender.id and not each.is_referred for each in children)


def move_and_free(core: Core, incident: Incident, outcome: Outcome, admin: Admin) -> Freed:
    """As `move_to`. Returns its step, then those of `free`, and how many copies came back."""
    loses_label = incident.outcome.label == "spam" and outcome.label is None
    swept = count_swept(core, incident)
    step = outcomes.move_to(core, incident, outcome)
    if not (loses_label or outcome.label == "ham"):
        return Freed([step], 0)
    others = free(core, incident.chat, incident.message, admin)
    return Freed([step, *others.steps], swept + others.total)


_FREEING = Chore("free", _resume, outcomes.FEW, is_an_admins=True)
ROWS = (_FREEING,)
