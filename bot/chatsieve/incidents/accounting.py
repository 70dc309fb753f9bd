"""Keeping the log of sanctions: what was asked for, what was not, and what admins did by hand."""

from typing import NamedTuple

from chatsieve.core import Core
from chatsieve.detect import policy
from chatsieve.incidents.events import OnOutcome, OnRuling
from chatsieve.store import groups, history, incidents, members, sanction_log
from chatsieve.store.groups import SANCTIONS, Admin, Group, Sanction
from chatsieve.store.history import Step
from chatsieve.store.incident_records import Incident, Outcome
from chatsieve.store.sanction_log import Answer, Cause, Measure, Record
from chatsieve.telegram.post import Json, Sender, identify
from chatsieve.telegram.statuses import is_present
from chatsieve.wording import card_words

_MEASURES: dict[Sanction, Measure] = {"none": "lift", "mute": "mute", "ban": "ban"}
_SANCTIONS = {measure: sanction for sanction, measure in _MEASURES.items()}


def _asked_over(core: Core, incident: Incident, measure: Measure) -> Record:
    cause, decision = _cause(incident, measure), incident.outcome
    if cause == "linked" and (original := incidents.get(core.db, incident.parent)):
        # If the original ban stands, it is the end of the link that lifts this one.
        follows = (measure == "lift") == (original.outcome.sanction == "none")
        decision = original.outcome if follows else decision
    record = sanction_log.about(incident.chat, incident.sender, core.now(), measure, cause)
    return record._replace(
        until=incident.outcome.until,
        admin=decision.ruled_by,
        admin_name=decision.ruler,
        hits="" if measure == "lift" else "\n".join(hit.kind for hit in incident.hits),
        incident=incident.id,
    )


def _cause(incident: Incident, measure: Measure) -> Cause:
    outcome = incident.outcome
    if outcome.ruled_by is None:
        return "linked" if incident.relation == "mirror" else "bot"
    if measure != "lift":
        return outcome.label or "order"
    if outcome.label == "ham":
        return "ham"
    return "order" if outcome.remove or incident.action == "mute" else "freed"


def _note_request(core: Core, incident: Incident, old: Outcome) -> None:
    new = incident.outcome
    is_confirmed = new.sanction != "none" and new.ruled_by not in (None, old.ruled_by)
    if new.sanction != old.sanction or is_confirmed:
        sanction_log.add(core.db, _asked_over(core, incident, _MEASURES[new.sanction]))


def _why_spared(core: Core, incident: Incident, admin: Admin) -> Answer | None:
    """Why a sender whose message was ruled to be spam gets less than a ban for it."""
    outcome, sender = incident.outcome, incident.sender
    if outcome.label != "spam" or outcome.sanction == "ban":
        return None
    if incident.pasted or sender.is_placeholder:
        return None
    group = groups.current(core.db, incident.chat)
    if members.trusts(core.db, group, sender.id):
        return "trusted"
    if policy.capped("ban", group, sender) in ("none", outcome.sanction):
        return "setting" if outcome.sanction == "none" else None
    return None if admin.can_restrict else "no right"


def not_banned(core: Core, ruled: list[Incident], admin: Admin) -> str:
    """For an admin who has called these spam, and would take it that their senders are gone."""
    is_spared = any(_why_spared(core, each, admin) == "no right" for each in ruled)
    return card_words.NOT_BANNED() if is_spared else ""


def _note_spared(core: Core, done: list[Step], admin: Admin) -> None:
    for step in done:
        if step.before.label == "spam" or step.after.label != "spam":
            continue
        incident = incidents.get(core.db, step.incident)
        if incident and (reason := _why_spared(core, incident, admin)):
            entry = history.last(core.db, admin.id, incident.chat)
            record = _asked_over(core, incident, "ban")._replace(answer=reason, until=0)
            sanction_log.add(core.db, record._replace(entry=entry and entry.id))


class Result(NamedTuple):
    """What came of bringing a person's sanction in line with the one that is owed."""

    owed: Sanction
    until: float
    answer: Answer
    error: str = ""


def note_result(core: Core, who: Sender, known: list[Record], result: Result) -> None:
    """`known` are the person's records from before the call. It answers all that waited."""
    measure = _MEASURES[result.owed]
    waiting = [each for each in reversed(known) if each.answer == "waiting"]
    answered = next((each for each in waiting if each.measure == measure), None)
    for record in waiting:
        if record is answered or (record.measure == measure and result.answer != "done"):
            record = _with_result(record, result)
        elif record.measure == measure:
            record = _with_result(record, result._replace(answer="already"))
        else:
            is_milder = SANCTIONS.index(_SANCTIONS[record.measure]) < SANCTIONS.index(result.owed)
            record = record._replace(answer="outweighed" if is_milder else "withdrawn")
        named = record._replace(name=who.name, username=who.username, time=core.now())
        sanction_log.settle(core.db, named)
    if not answered and result.answer in ("done", "refused"):
        _note_another_try(core, known, result)


def _note_another_try(core: Core, known: list[Record], result: Result) -> None:
    """Of what did not come about before: once the bot has the right, say."""
    asked = (each for each in known if each.incident and each.measure == _MEASURES[result.owed])
    last = next((each for each in asked if each.answer not in ("trusted", "no right")), None)
    is_unsettled = last and not last.is_confirmed
    if last and is_unsettled and (last.answer, last.error) != (result.answer, result.error):
        # Its entry may have gone while the call was on its way.
        entry = history.get(core.db, last.entry)
        again = last._replace(time=core.now(), entry=entry and entry.id)
        sanction_log.add(core.db, _with_result(again, result))


def _with_result(record: Record, result: Result) -> Record:
    record = record._replace(answer=result.answer, error=result.error, until=result.until)
    is_only_removed = record.measure == "ban" and Group(record.chat).is_basic
    return record._replace(measure="kick") if is_only_removed and record.is_confirmed else record


def note_unban(core: Core, chat: int, who: Sender, number: int | None, result: Result) -> None:
    """Of a ban that may not be the bot's. `number` is that of the admin's entry in the history."""
    if not (entry := history.get(core.db, number)):
        return
    is_here = entry.chat == chat
    is_told = not is_here or bool(sanction_log.of_entry(core.db, entry.id))
    # Nobody can ask Telegram whether a channel is banned, so lifting that always seems to work.
    is_news = result.answer != "needless" and not who.is_channel
    if is_news or not is_told:
        record = sanction_log.about(chat, who, core.now(), "lift", "order" if is_here else "linked")
        record = record._replace(
            admin=entry.admin, admin_name=entry.name, entry=entry.id if is_here else None
        )
        sanction_log.add(core.db, _with_result(record, result))


def note_by_hand(core: Core, chat: int, change: Json, *, is_the_hosts: bool) -> None:
    """A ChatMemberUpdated that the filter had no part in."""
    new = change["new_chat_member"]
    if not (measure := _measure_in(change["old_chat_member"], new)):
        return
    who, by, time = identify(new["user"]), identify(change["from"]), min(change["date"], core.now())
    members.note(core.db, chat, who.id, core.now(), name=who.name, username=who.username)
    is_a_bots = by.is_bot and not by.is_placeholder
    cause: Cause = "host" if is_the_hosts else "other bot" if is_a_bots else "hand"
    record = sanction_log.about(chat, who, time, measure, cause)
    record = record._replace(answer="done", until=new.get("until_date", 0))
    sanction_log.add(
        core.db, record if is_the_hosts else record._replace(admin=by.id, admin_name=by.name)
    )


def _measure_in(old: Json, new: Json) -> Measure | None:
    if new["status"] == "kicked":
        return "ban"
    if is_present(old) and not is_present(new):
        return "kick"
    if new["status"] == "restricted":
        # Letting in someone who is restricted changes nothing else.
        if is_present(new) and not is_present(old) and old["status"] == "restricted":
            return None
        return "restrict" if new.get("can_send_messages") else "mute"
    return "lift" if old["status"] in ("kicked", "restricted") else None


ROWS = (OnOutcome(_note_request), OnRuling(_note_spared))
