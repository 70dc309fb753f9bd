"""Queueing the calls that an incident's outcome still needs, and telling admins how they went.

A failure stays on the incident until that step succeeds, or is no longer wanted.
"""

from chatsieve.botapi.text import Text, fill, quoted
from chatsieve.core import Core
from chatsieve.judging import rulebook
from chatsieve.moderation.reposts import calls_to_repost
from chatsieve.store import groups, incidents, listeners, sent_cards, tasks
from chatsieve.store.incidents import SANCTION_STEPS, Incident
from chatsieve.wording import member_words

DIGEST_PAUSE_SECONDS = 3


def start(core: Core, incident: Incident, *, sanction_changed: bool = False) -> None:
    """After a new outcome, or to try the failed steps again."""
    outcome, failures = incident.outcome, incident.failures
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
    for incident in incidents.with_failures(core.db, chat):
        start(core, incident)


def queue_remaining(core: Core, incident: Incident) -> None:
    """Queue what the incident still needs, and store it. Harmless to repeat."""
    if not incident.outcome.remove:
        _restore(core, incident)
    elif "delete" not in incident.failures:
        _remove(core, incident)
    pending = tasks.of_incident(core.db, incident.id)
    # Admins hear of it once each step has been tried, so that the card says what really happened.
    if all(task.lane == "send" or task.attempts >= tasks.PATIENCE for task in pending):
        _report(core, incident, pending)
    incidents.save(core.db, incident)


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
    pending = tasks.of_incident(core.db, incident.id)
    queued = {task.payload["message"] for task in pending if task.kind == "delete"}
    for part in incident.parts:
        if part.state == "standing" and part.post.id not in queued:
            if part.post.voice == "reaction":
                tasks.cancel(core.db, incident.id, "unreact")
                core.queue("unreact", incident.chat, incident.id)
            elif part.post.id <= 0:
                incident.failures["delete"] = "message can't be deleted"
            else:
                core.queue("delete", incident.chat, incident.id, message=part.post.id)


def _restore(core: Core, incident: Incident) -> None:
    for kind in ("delete", "unreact", "callout"):
        tasks.cancel(core.db, incident.id, kind)
    gone = [part for part in incident.parts if part.state == "gone"]
    if gone and incident.reason != "retry":  # The first try comes back for all of them.
        for part in gone:
            part.state = "reposted"
        is_advertiser = incident.outcome.label != "ham" and _has_an_advert_for_a_name(
            core, incident
        )
        with core.speaking_to(incident.chat):
            calls = calls_to_repost([part.post for part in gone], nameless=is_advertiser)
        for call in calls:
            core.queue("repost", incident.chat, incident.id, **call)


def _has_an_advert_for_a_name(core: Core, incident: Incident) -> bool:
    rules, name = rulebook.of(core.db, groups.current(core.db, incident.chat)), incident.sender.name
    return incident.quote == name or bool(rules.match_names(name).blocked)


def _report(core: Core, incident: Incident, pending: list[tasks.Task]) -> None:
    retrying = any(task.lane != "send" for task in pending)
    if incident.commanded and (incident.failures or not retrying):
        incident.commanded = False
        core.queue("result", incident.chat, incident.id)
    if incident.calls_author and incident.is_gone and incident.outcome.remove:
        incident.calls_author = False
        if not incident.is_lost:
            core.queue("callout", incident.chat, incident.id)
    if incident.appeal == "decided" and not retrying:
        with core.speaking_to(incident.sender.id):
            _answer_appeal(core, incident)
    if not incident.announced:
        announce(core, incident)
    _refresh(core, incident.id, pending)
    if incident.parent:  # Its card says what went with it.
        _refresh(core, incident.parent, tasks.of_incident(core.db, incident.parent))


def _refresh(core: Core, incident: int, pending: list[tasks.Task]) -> None:
    queued = {(task.chat, task.payload["message"]) for task in pending if task.kind == "refresh"}
    for card in sent_cards.of(core.db, incident):
        if (card.chat, card.message) not in queued:
            core.queue("refresh", card.chat, incident, message=card.message)
    for chat, message in sent_cards.digests_of(core.db, incident):
        refresh_digest(core, chat, message)


def refresh_digest(core: Core, chat: int, message: int) -> None:
    """After a pause, in which more may change."""
    if not tasks.has(core.db, "digest", chat, payload := {"message": message}):
        tasks.add(core.db, core.now() + DIGEST_PAUSE_SECONDS, "digest", chat, payload)


def _answer_appeal(core: Core, incident: Incident) -> None:
    outcome, group = incident.outcome, groups.ensure(core.db, incident.chat)
    is_upheld = not outcome.remove and outcome.sanction == "none"
    if is_upheld and "lift" in incident.failures:
        return
    incident.appeal = "answered"
    line = member_words.UPHELD if is_upheld else member_words.REJECTED
    parts: list[Text | str] = [fill(line, group=quoted(group.title))]
    if is_upheld:
        owed, _ = incidents.owed_sanction(core.db, group.chat, incident.sender.id, core.now())
        parts.append(
            (member_words.MAY_REJOIN if owed == "none" else member_words.STILL_SANCTIONED)()
        )
    core.say(incident.sender.id, Text.join(" ", parts).params())


def needs_decision(incident: Incident) -> bool:
    """Only an admin can find out whether an account was stolen."""
    return incident.is_open or (incident.reason == "stolen" and incident.outcome.ruled_by is None)


def wants_card(core: Core, chat: int, *, needs_decision: bool) -> bool:
    wants = listeners.wants(core.db, chat)
    return wants == "all" or (wants == "decisions" and needs_decision)


def announce(core: Core, incident: Incident, *, again: bool = False) -> None:
    incident.announced = True
    destinations = groups.destinations(core.db, groups.ensure(core.db, incident.chat))
    told = set() if again else {card.chat for card in sent_cards.of(core.db, incident.id)}
    told |= set() if again else {chat for chat, _ in sent_cards.digests_of(core.db, incident.id)}
    for chat in set(destinations) - told:
        if wants_card(core, chat, needs_decision=needs_decision(incident)):
            core.queue("card", chat, incident.id)
    needs_an_eye = incident.outcome.ruled_by is None and incident.action != "hold"
    if not destinations and (again or needs_an_eye):
        core.queue("notice", incident.chat, incident.id)
