"""Queueing the calls that an incident's outcome still needs.

A failure stays on the incident until that step succeeds, or is no longer wanted.
"""

from collections.abc import Iterable

from chatsieve.core import Core
from chatsieve.incidents import backlog
from chatsieve.incidents.backlog import Chore
from chatsieve.incidents.events import OnSettled
from chatsieve.incidents.reposts import calls_to_repost
from chatsieve.store import incidents, tasks
from chatsieve.store.incident_records import SANCTION_STEPS, Incident


def start(core: Core, incident: Incident, *, sanction_changed: bool = False) -> None:
    """After a new outcome, or to try the failed steps again."""
    outcome, failures = incident.outcome, incident.failures
    core.db.effort += max(len(incident.parts), 1)
    if sanction_changed or not SANCTION_STEPS.isdisjoint(failures):
        tasks.cancel(core.db, incident.id, "sanction")
        core.queue("sanction", incident.chat, incident.id, member=incident.sender.id)
    wanted = {"delete" if outcome.remove else "repost", outcome.sanction.replace("none", "lift")}
    incident.failures = {step: error for step, error in failures.items() if step in wanted}
    if outcome.remove:
        _remove(core, incident)
    elif "repost" in failures:
        _take_down_reposts(core, incident)  # Some of an album may have got through.
    queue_remaining(core, incident)


def retry_failed(core: Core, chat: int) -> None:
    _retry(core, backlog.portion(core, _RETRYING, chat, incidents.with_failures(core.db, chat)))


def _retry(core: Core, numbers: Iterable[int]) -> None:
    for number in numbers:
        if incident := incidents.get(core.db, number):
            start(core, incident)


def queue_remaining(core: Core, incident: Incident) -> None:
    """Queue what the incident still needs, and store it. Harmless to repeat."""
    if not incident.outcome.remove:
        _restore(core, incident)
    elif "delete" not in incident.failures:
        _remove(core, incident)
    pending = tasks.of_incident(core.db, incident.id)
    if all(task.lane == "send" for task in pending):
        _note_effect(core, incident)
    # Admins hear of it once each step has been tried, so that the card says what really happened.
    if all(task.lane == "send" or task.attempts >= tasks.PATIENCE for task in pending):
        for event in core.rows(OnSettled):
            event.run(core, incident, pending)
    incidents.save(core.db, incident)


def _note_effect(core: Core, incident: Incident) -> None:
    if (effect := incident.confirmed_effect()) != incident.effect:
        incident.effect = effect
        core.events[effect] += 1


def _take_down_reposts(core: Core, incident: Incident) -> None:
    tasks.cancel(core.db, incident.id, "repost")
    for repost in incident.reposts:
        core.queue("delete", incident.chat, message=repost)
    incident.reposts = []
    for part in incident.parts:
        if part.state == "reposted":
            part.state = "gone"


def _remove(core: Core, incident: Incident) -> None:
    _take_down_reposts(core, incident)
    if incident.reactions == "visible" and not tasks.is_pending(core.db, incident.id, "unreact"):
        core.queue("unreact", incident.chat, incident.id)
    pending = tasks.of_incident(core.db, incident.id)
    queued = {task.payload["message"] for task in pending if task.kind == "delete"}
    for part in incident.parts:
        if part.state == "visible" and part.post.id not in queued:
            if part.post.id <= 0:
                incident.failures["delete"] = "message can't be deleted"
            else:
                core.queue("delete", incident.chat, incident.id, message=part.post.id)


def _restore(core: Core, incident: Incident) -> None:
    for kind in ("delete", "unreact"):
        tasks.cancel(core.db, incident.id, kind)
    gone = [part for part in incident.parts if part.state == "gone"]
    if not gone or incident.relation == "retry":  # The first try comes back for all of them.
        return
    for part in gone:
        part.state = "reposted"
    name = incident.sender.name
    is_advert = any(hit.subject == "name" or hit.detail == name for hit in incident.hits)
    nameless = is_advert and incident.outcome.label != "ham"
    by_admin = incident.action != "hold" or incident.outcome.ruled_by is not None
    answers = gone[0].post.original.get("answers")
    if answers and (theirs := incidents.at(core.db, incident.chat, answers, "")):
        is_there = theirs.parts[0].state == "visible"
        answers = answers if is_there else next(iter(theirs.reposts), None)
    with core.speaking_to(incident.chat):
        calls = calls_to_repost(
            [part.post for part in gone], nameless=nameless, by_admin=by_admin, answers=answers
        )
    for call in calls:
        core.queue("repost", incident.chat, incident.id, **call)


_RETRYING = Chore("retry", lambda core, _, numbers: _retry(core, numbers))
ROWS = (_RETRYING,)
