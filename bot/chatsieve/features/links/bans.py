"""A spammer's ban reaches the whole family. Any other stays in its group until an admin asks.

In each other group it is an incident of its own, a mirror, which follows its parent. A mirror's
origin tells why it is there: "bot" at once, "bulk" on being linked later, "command" on request.
"""

import json
from collections.abc import Iterable

from chatsieve.core import BRIEF_SECONDS, Core, Refusal
from chatsieve.detect import policy
from chatsieve.dialog.request import Button, Request
from chatsieve.incidents import backlog, outcomes
from chatsieve.incidents.attempts import Attempt
from chatsieve.incidents.backlog import Chore
from chatsieve.incidents.events import OnOutcome, OnRuling
from chatsieve.incidents.rulings import require_right
from chatsieve.incidents.undoing import HistoryKind, Undo
from chatsieve.store import groups, history, incidents, members, messages, sent_cards, tasks
from chatsieve.store.connection import Store
from chatsieve.store.groups import Admin, Group, Sanction
from chatsieve.store.history import Entry, Step
from chatsieve.store.incident_records import Incident, OpenedBy, Outcome
from chatsieve.store.tasks import ACT, TaskKind
from chatsieve.telegram.keyboards import button, markup
from chatsieve.telegram.post import Json, Sender
from chatsieve.telegram.text import Text, fill, quoted
from chatsieve.wording import card_words, history_words, link_words
from chatsieve.wording.refusals import Refused

STEP = 20  # Bans queued at a time, so that today's never wait behind many old ones
# Called spam, banned by the bot, for a message that the bot took down, or with a whole raid
_OF_A_SPAMMER = """(label = 'spam' OR ruled_by IS NULL OR action IN ('delete', 'hold')
    OR origin = 'bulk')"""
_SPAMMERS_BANS = f"""incidents INDEXED BY incidents_that_ban
    WHERE chat IN (SELECT value FROM json_each(?))
    AND sanction = 'ban' AND relation != 'mirror' AND {_OF_A_SPAMMER}"""


def _mirrors_of(db: Store, parent: int) -> list[Incident]:
    return incidents.select(db, "parent = ? AND relation = 'mirror'", parent)


def _is_a_spammers(db: Store, incident: Incident) -> bool:
    query = f"SELECT 1 FROM incidents WHERE id = ? AND {_OF_A_SPAMMER}"
    return db.conn.execute(query, (incident.id,)).fetchone() is not None


def _mirror_in(core: Core, incident: Incident, group: Group) -> Incident:
    """A new one is not yet stored."""
    theirs = "parent = ? AND relation = 'mirror' AND +chat = ?"
    new = Incident(
        group.chat, core.now(), incident.sender, "bot", parent=incident.id, relation="mirror"
    )
    return next(iter(incidents.select(core.db, theirs, incident.id, group.chat)), new)


def _is_out_of_reach(db: Store, group: Group, sender: Sender) -> bool:
    return sender.is_placeholder or groups.is_staff(db, group, sender.id)


def _sanction_there(db: Store, incident: Incident, group: Group, origin: OpenedBy) -> Sanction:
    sanction, sender = incident.outcome.sanction, incident.sender
    if group.is_basic and not messages.ids_sent_by(db, group.chat, sender.id):
        return "none"  # Only a member can be removed from one.
    return sanction if origin == "command" else policy.capped(sanction, group, sender)


def _follow(core: Core, incident: Incident, mirror: Incident, group: Group) -> None:
    outcome, sanction = incident.outcome, _sanction_there(core.db, incident, group, mirror.origin)
    until = (outcome.until or incident.time + policy.MUTE_SECONDS) if sanction == "mute" else 0
    # Undoing a link must not post a spammer's messages again, so linking removes none.
    sweep = outcome.sweep and mirror.origin != "bulk"
    wanted = Outcome(remove=True, sweep=sweep, sanction=sanction, until=until)
    if mirror.outcome.ruled_by is None and (mirror.outcome != wanted or mirror.failures):
        outcomes.move_to(core, mirror, wanted)


def _mirror(core: Core, incident: Incident, old: Outcome) -> None:
    db, outcome = core.db, incident.outcome
    may_have_spread = old.is_against_sender or old.sanction != "none"
    if incident.relation == "mirror" or not (may_have_spread or outcome.is_against_sender):
        return
    mirrors = {each.chat: each for each in _mirrors_of(db, incident.id)}
    is_a_spammers = outcome.is_against_sender and _is_a_spammers(db, incident)
    reached = outcomes.reached_by(core, incident) if is_a_spammers else []
    for group in groups.relatives(db, groups.current(db, incident.chat)):
        is_asked_for = group.chat in mirrors and mirrors[group.chat].origin == "command"
        is_due = group in reached or (is_asked_for and outcome.is_against_sender)
        if is_due and not _is_out_of_reach(db, group, incident.sender):
            mirror = mirrors.pop(group.chat, None) or _mirror_in(core, incident, group)
            _follow(core, incident, mirror, group)
    # The rest get nothing new, as after being unlinked, but what they got can be taken back.
    for mirror in (each for each in mirrors.values() if each.outcome.ruled_by is None):
        if not (is_a_spammers or (outcome.is_against_sender and mirror.origin == "command")):
            outcomes.move_to(core, mirror, Outcome())
        elif outcome.sanction == "none":
            outcomes.move_to(core, mirror, mirror.outcome._replace(sanction="none", until=0))


def groups_not_reached(core: Core, incident: Incident) -> list[Group]:
    """The groups of the family that this ban has not reached."""
    db, sender = core.db, incident.sender
    if incident.outcome.sanction != "ban" or incident.relation == "mirror":
        return []
    return [
        group
        for group in groups.relatives(db, groups.current(db, incident.chat))
        if not _is_out_of_reach(db, group, sender)
        and _sanction_there(db, incident, group, "command") == "ban"
        and incidents.owed_sanction(db, group.chat, sender.id, core.now())[0] != "ban"
    ]


def ban_to_carry(core: Core, group: Group, who: Sender) -> Incident | None:
    """A ban in this group that some of its family have not followed."""
    found = incidents.with_sanctions(core.db, group.chat, who.id)
    return next((each for each in found if groups_not_reached(core, each)), None)


def offer(core: Core, incident: Incident) -> list[Json]:
    """A row of buttons, which may be empty."""
    if not groups_not_reached(core, incident):
        return []
    return [button(link_words.BAN_IN_THE_REST(), "ban linked", incident.id)]


def ban_in_the_rest(core: Core, incident: Incident, admin: Admin) -> int:
    """Where the admin may ban, as one action. Returns in how many groups."""
    db, rest = core.db, groups_not_reached(core, incident)
    require_right(admin, to_ban=True)
    if not (allowed := [each for each in rest if groups.may_ban(db, each.chat, admin.id)]):
        raise Refusal(Refused.MAY_NOT_BAN_THERE if rest else Refused.NO_GROUP_LEFT)
    steps = []
    for group in allowed:
        mirror = _mirror_in(core, incident, group)
        before = {"origin": mirror.origin, "outcome": mirror.outcome._asdict()}
        mirror.origin, mirror.outcome = "command", mirror.outcome._replace(ruled_by=None, ruler="")
        _follow(core, incident, mirror, group)
        steps.append(before | {"incident": mirror.id})
    change = {"incident": incident.id, "steps": steps}
    with history.one_action(db):
        history.add(db, incident.chat, admin, core.now(), "ban linked", change)
        for group, step in zip(allowed, steps, strict=True):
            history.add(db, group.chat, admin, core.now(), "mirror", {"incident": step["incident"]})
    return len(allowed)


def _press(request: Request, incident: Incident, _: Group, admin: Admin) -> str:
    request.administered(groups_not_reached(request.core, incident))
    count = ban_in_the_rest(request.core, incident, admin)
    is_on_a_card = sent_cards.incident_on(
        request.core.db, request.chat, request.message["message_id"]
    )
    if not (is_on_a_card or request.is_private):
        request.tidy()
    return link_words.BANNING(count=count)


def _undo_the_rest(undo: Undo) -> None:
    for step in undo.entry.change["steps"]:
        mirror = incidents.get(undo.core.db, step["incident"])
        if mirror and mirror.outcome.ruled_by is None:
            mirror.origin = step["origin"]
            outcomes.move_to(undo.core, mirror, Outcome(**step["outcome"]))


def _after_ruling(core: Core, done: list[Step], admin: Admin) -> None:
    for step in (each for each in done if each.after.is_against_sender):
        for mirror in _mirrors_of(core.db, step.incident):
            history.add(core.db, mirror.chat, admin, core.now(), "mirror", {"incident": mirror.id})
        incident = incidents.get(core.db, step.incident)
        if incident and incident.commanded and not _is_a_spammers(core.db, incident):
            _offer_in_the_group(core, incident)


def _offer_in_the_group(core: Core, incident: Incident) -> None:
    with core.speaking_to(incident.chat):
        if row := offer(core, incident):
            params = Text(link_words.ONLY_HERE()).params() | markup([row])
            beside = messages.beside(core.db, incident.post) if incident.post else {}
            quiet = {"disable_notification": True}
            core.say(incident.chat, params | beside | quiet, seconds=BRIEF_SECONDS)


def _new_relatives(group: Group, chosen: list[Group]) -> list[int]:
    """Those whose bans have not reached it so far."""
    return [
        each.chat
        for each in chosen
        if each != group and not (group.family and each.family == group.family)
    ]


def count_catching_up(db: Store, chosen: list[Group]) -> int:
    """The spammers whose bans would reach a further group, if these became a family."""
    sources = [each.chat for each in chosen if _new_relatives(each, chosen)]
    query = f"SELECT count(DISTINCT sender) FROM {_SPAMMERS_BANS}"
    return int(db.conn.execute(query, (json.dumps(sources),)).fetchone()[0])


def catch_up(core: Core, chosen: list[Group]) -> None:
    """They have just become a family, and are given as they were before."""
    for group in chosen:
        if sources := _new_relatives(group, chosen):
            core.queue("earlier bans", group.chat, sources=sources, after=0)


async def _catch_up_a_step(attempt: Attempt) -> None:
    """Unlike a backlog's, its next step waits until Telegram has answered the bans of this one."""
    core, db, sources = attempt.core, attempt.core.db, attempt.task.payload["sources"]
    with db.writing():
        attempt.finish()
        group = groups.current(db, attempt.task.chat)
        family = {each.chat for each in groups.relatives(db, group)}
        chats = json.dumps(list(family & {groups.current(db, chat).chat for chat in sources}))
        later = f"id IN (SELECT id FROM {_SPAMMERS_BANS} AND id > ? ORDER BY id LIMIT {STEP})"
        found = incidents.select(db, f"{later} ORDER BY id", chats, attempt.task.payload["after"])
        for incident in (each for each in found if _is_overdue(core, each, group)):
            mirror = _mirror_in(core, incident, group)
            mirror.origin, mirror.time = "bulk", core.now()
            _follow(core, incident, mirror, group)
        if found:
            core.queue("earlier bans", group.chat, sources=sources, after=found[-1].id)


def _is_overdue(core: Core, incident: Incident, group: Group) -> bool:
    """Not if the group trusts them, or has banned them itself or let them back in."""
    db, sender = core.db, incident.sender
    banned_once = """sender = ? AND +chat = ?
        AND (sweep OR sanction = 'ban' OR parent = ? AND relation = 'mirror' AND remove)"""
    return (
        not _is_out_of_reach(db, group, sender)
        and _sanction_there(db, incident, group, "bulk") == "ban"
        and not members.get(db, group.chat, sender.id).trusted
        and not incidents.select(db, banned_once, sender.id, group.chat, incident.id)
        and outcomes.counts_in(core, incident, group)
    )


def take_back(core: Core, chat: int, since: float) -> None:
    """The bans that it has caught up on since then, from groups that are no family any more."""
    query = """SELECT id FROM incidents
        WHERE chat = ? AND time >= ? AND relation = 'mirror' AND origin = 'bulk' AND remove"""
    found = [number for (number,) in core.db.conn.execute(query, (chat, since))]
    _lift(core, backlog.portion(core, _LIFTING, chat, found))


def _lift(core: Core, numbers: Iterable[int]) -> None:
    unbacked = """id = ? AND ruled_by IS NULL AND NOT EXISTS (
        SELECT 1 FROM incidents AS first JOIN groups USING (chat) WHERE first.id = incidents.parent
        AND family = (SELECT family FROM groups WHERE chat = incidents.chat))"""
    for number in numbers:
        for mirror in incidents.select(core.db, unbacked, number):
            outcomes.move_to(core, mirror, Outcome())


def extent(core: Core, incident: Incident) -> list[str]:
    """For its card: in how many linked groups Telegram has confirmed the sanction."""
    mirrors = [
        each for each in _mirrors_of(core.db, incident.id) if each.outcome.sanction != "none"
    ]
    failed = sum(bool(each.failures) for each in mirrors)
    done = [
        each.outcome.sanction
        for each in mirrors
        if not (each.failures or tasks.is_pending(core.db, each.id, "sanction"))
    ]
    same = done.count(incident.outcome.sanction)
    return [
        card_words.ALSO_LINKED(count=same) if same else "",
        card_words.MUTED_LINKED(count=len(done) - same) if len(done) > same else "",
        card_words.FAILED_LINKED(count=failed) if failed else "",
    ]


def _describe(core: Core, entry: Entry) -> Text:
    return fill(history_words.BAN_LINKED, name=_whom(core, entry))


def _whom(core: Core, entry: Entry) -> Text:
    incident = incidents.get(core.db, entry.change["incident"])
    return quoted(incident.sender.name if incident else "…")


_LIFTING = Chore("lift", lambda core, _, numbers: _lift(core, numbers))
ROWS = (
    OnOutcome(_mirror),
    OnRuling(_after_ruling),
    Button("ban linked", _press, about="incident"),
    TaskKind("earlier bans", ACT, _catch_up_a_step),
    _LIFTING,
    HistoryKind("mirror", lambda _: None, _whom, subject=_whom),
    HistoryKind("ban linked", _undo_the_rest, _describe, subject=_whom, is_about_bans=True),
)
