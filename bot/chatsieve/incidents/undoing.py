"""The kinds of entry in an admin's history: how each is named, told and reversed."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from chatsieve.core import Core, Refusal
from chatsieve.incidents import backlog, choices, descriptions, follow_up, freeing, lessons
from chatsieve.incidents.backlog import Chore
from chatsieve.incidents.rulings import require_right
from chatsieve.store import groups, history, incidents, members, sanction_log
from chatsieve.store.groups import Admin
from chatsieve.store.history import Entry, Step
from chatsieve.store.incident_records import Incident
from chatsieve.store.logins import OPERATOR
from chatsieve.store.tasks import Task
from chatsieve.telegram.text import Text, fill, quoted
from chatsieve.wording import card_words, history_words, menu_words
from chatsieve.wording.refusals import Refused

log = logging.getLogger(__name__)

MOST_NAMED = 5

Piece = tuple[int, int | None]  # An entry's id and, of a ruling, the place of one of its steps


class Undo(NamedTuple):
    core: Core
    entry: Entry
    admin: Admin
    reached: dict[int, Admin]  # Where the admin may change things, and with what rights


class Undone(NamedTuple):
    restored: Sequence[Incident] = ()  # Each with the outcome that it has again
    skipped: int = 0  # Decided again since
    freed: int = 0  # Messages that had been removed as copies
    said: Text | None = None  # In place of the usual answer


def _plain_name(core: Core, entry: Entry) -> Text:
    return fill(history_words.PLAIN[entry.kind])


class HistoryKind(NamedTuple):
    name: str
    # With none, /undo stops at it once and says what `describe` does, so that it surprises nobody.
    reverse: Callable[[Undo], Undone | None] | None
    describe: Callable[[Core, Entry], Text] = _plain_name  # The action, as Undo names it
    subject: Callable[[Core, Entry], Text] | None = None  # The {what} in its line in History
    narrate: Callable[[Core, Entry], Text] | None = None  # For History, in place of that line
    is_about_bans: bool = False  # Then the right to ban will do in place of the right to delete.


def kind_of(core: Core, entry: Entry) -> HistoryKind:
    return next(kind for kind in core.rows(HistoryKind) if kind.name == entry.kind)


def action(core: Core, entry: Entry) -> Text:
    """The whole of it, in whichever groups."""
    if entry.kind == "ruling":
        parts = (each for each in history.along_with(core.db, entry) if each.kind == entry.kind)
        steps = [step for each in (entry, *parts) for step in each.change["steps"]]
        entry = entry._replace(change={"steps": steps})
    return kind_of(core, entry).describe(core, entry)


def story(core: Core, entry: Entry) -> Text:
    """Only its own group's part, since that group's other admins read it."""
    kind = kind_of(core, entry)
    if kind.narrate:
        return kind.narrate(core, entry)
    if line := history_words.LINES.get((entry.kind, entry.result)):
        return fill(line, what=kind.subject and kind.subject(core, entry))
    return kind.describe(core, entry)


def undo(core: Core, entry: Entry, admin: Admin) -> Text:
    """Reverse it, and say so. It is done with in any case, or it would block older ones."""
    kind, name = kind_of(core, entry), action(core, entry)
    if not kind.reverse:
        history.mark_undone(core.db, entry, history.PASSED_OVER)
        return name
    require_right(admin, to_ban=kind.is_about_bans and not admin.can_delete)
    history.mark_undone(core.db, entry, core.now())
    if entry.kind == "ruling" and backlog.waiting(core, UNDOING, entry.chat):
        core.db.effort += backlog.ALLOWANCE  # It waits for the last one, which it may build on.
    pieces = _pieces([*reversed(history.along_with(core.db, entry)), entry])
    now = backlog.portion(core, UNDOING, entry.chat, pieces, whole=entry.id, admin=admin)
    undone = _reverse(core, entry, now, admin)
    if entry.kind == "ruling" and backlog.waiting(core, UNDOING, entry.chat):
        return fill(history_words.UNDOING, action=name)
    return undone.said or _answer(core, name, undone)


def _pieces(entries: list[Entry]) -> list[Piece]:
    pieces: list[Piece] = []
    for entry in entries:
        if entry.kind == "ruling":
            pieces += [(entry.id, at) for at in reversed(range(len(entry.change["steps"])))]
        else:
            pieces.append((entry.id, None))
    return pieces


def _resume(core: Core, task: Task, pieces: Iterator[Piece]) -> None:
    if whole := history.get(core.db, task.payload["whole"]):
        _reverse(core, whole, pieces, Admin(*task.payload["admin"]))


def _reverse(core: Core, whole: Entry, pieces: Iterable[Piece], admin: Admin) -> Undone:
    reached, read = _reach(core, whole, admin), cache(partial(history.get, core.db))
    restored, skipped, freed, said = list[Incident](), 0, 0, None
    last_sanction = sanction_log.newest(core.db)
    for number, at in pieces:
        if not (part := read(number)) or not (number == whole.id or part.chat in reached):
            continue
        if at is not None:
            part = part._replace(change={"steps": [part.change["steps"][at]]})
        if reverse := kind_of(core, part).reverse:
            undone = reverse(Undo(core, part, reached.get(part.chat, admin), reached)) or Undone()
            restored, said = [*undone.restored, *restored], undone.said
            if part.kind == whole.kind:
                skipped, freed = skipped + undone.skipped, freed + undone.freed
    sanction_log.note_undoing(core.db, last_sanction, admin)
    return Undone(restored, skipped, freed, said)


def _reach(core: Core, entry: Entry, admin: Admin) -> dict[int, Admin]:
    db, group = core.db, groups.current(core.db, entry.chat)
    # Outside the family, or after leaving it, a group is reached only by the admin's right there.
    reached = {}
    for own in groups.administered_by(db, admin.id):
        there = groups.admin(db, own.chat, admin.id)
        if there and (there.can_delete or there.can_restrict):
            reached[own.chat] = there
    others = groups.everywhere(db) if admin.id == OPERATOR else groups.relatives(db, group)
    return reached | {each.chat: admin for each in (group, *others)}


def _answer(core: Core, name: Text, undone: Undone) -> Text:
    if undone.skipped and not undone.restored:
        return fill(history_words.NOT_UNDONE, action=name)
    parts: list[Text | str] = [
        fill(history_words.UNDONE, action=name),
        descriptions.freed(undone.freed),
    ]
    for sanction, line in history_words.AGAIN.items():
        again = [
            each
            for each in undone.restored
            if each.outcome.sanction == sanction
            and (sanction == "ban" or each.outcome.until > core.now())
        ]
        parts.append(fill(line, names=_names(core, [each.id for each in again])) if again else "")
    parts.append(history_words.SKIPPED(count=undone.skipped) if undone.skipped else "")
    return Text.join(" ", parts)


def _take_back(undo: Undo) -> Undone:
    core, admin, reached = undo.core, undo.admin, undo.reached
    done = list(map(Step.load, undo.entry.change["steps"]))
    restored, freed = [], 0
    for number, before, after, appealed in reversed(done):
        incident = incidents.get(core.db, number)
        if not incident:
            continue
        if incident.outcome.label != after.label or incident.outcome.ruled_by != after.ruled_by:
            continue  # Decided again since
        there = reached.get(groups.current(core.db, incident.chat).chat)
        if before.remove and not there:
            continue
        if before.sanction != "none" and not (there or admin).can_restrict:
            before = before._replace(sanction="none", until=0)
        if (incident.action, after.label, before.remove) == ("hold", "ham", True):
            member = members.get(core.db, incident.chat, incident.sender.id)
            members.save(core.db, member._replace(is_settled=member.credits > 0))
        freed += freeing.move_and_free(core, incident, before, admin).total
        if appealed:
            incident.appeal = "open"
            follow_up.queue_remaining(core, incident)
        restored.append(incident)
        log.info("Incident %d: admin %d undid a ruling", incident.id, admin.id)
    return Undone(restored[::-1], len(done) - len(restored), freed)


def _ruling(core: Core, entry: Entry) -> Text:
    # Not the freed copies
    chosen = [at for at in entry.change["steps"] if at["after"]["label"] or at["after"]["remove"]]
    found = list(incidents.senders_of(core.db, [step["incident"] for step in chosen]))
    if not found:
        return fill(history_words.FORGOTTEN)
    _, before, after, _ = Step.load(chosen[0])
    if after.label and after.label != before.label:
        ruling = card_words.BUTTONS[after.label]
    else:
        ruling = card_words.BUTTONS["ban"] if after.sweep else card_words.DELETE
    return fill(history_words.RULING, ruling=ruling(), count=len(found), names=_names(core, found))


def _names(core: Core, numbers: list[int]) -> Text:
    """Of these incidents' senders."""
    latest = {sender: number for number, sender in incidents.senders_of(core.db, numbers).items()}
    named = (incidents.get(core.db, number) for number in list(latest.values())[:MOST_NAMED])
    names = [quoted(each.sender.name) for each in named if each]
    return descriptions.listed([*names, descriptions.more(len(latest) - MOST_NAMED)])


def _unban(core: Core, entry: Entry) -> Text:
    return fill(history_words.UNBAN, id=entry.change["person"]["id"])


def _undo_unban(undo: Undo) -> Undone:
    core, entry, admin, _ = undo
    if not (entry.change["steps"] or history.along_with(core.db, entry)):
        return Undone(said=fill(history_words.NONE_LIFTED, id=entry.change["person"]["id"]))
    if not admin.can_restrict:
        return Undone(said=fill(Refused.NEEDS_RIGHT_TO_BAN.value))
    return _take_back(undo)


def _ban_again(undo: Undo) -> None:
    core, entry, admin, _ = undo
    if admin.can_restrict:
        core.queue("ban again", entry.chat, admin=admin, **entry.change)


def _restore_label(undo: Undo) -> Undone:
    core, entry, admin, _ = undo
    try:
        return Undone(freed=lessons.restore(core, entry.chat or None, entry.change, admin))
    except Refusal:
        return Undone(skipped=1)


def _labelled_text(entry: Entry) -> Text:
    return quoted(entry.change["message"]["text"] or "…")


def _label(core: Core, entry: Entry) -> Text:
    return fill(history_words.LABEL, text=_labelled_text(entry))


def _label_changed(core: Core, entry: Entry) -> Text:
    return fill(history_words.LABELS[entry.change["after"]], what=_labelled_text(entry))


def _trust(core: Core, entry: Entry) -> Text:
    return fill(history_words.TRUST, name=_trusted_name(core, entry))


def _trusted_name(core: Core, entry: Entry) -> Text:
    person = entry.change["id"]
    return quoted(members.get(core.db, entry.chat, person).name or str(person))


def _restore_trust(undo: Undo) -> None:
    db, entry = undo.core.db, undo.entry
    members.save(db, members.get(db, entry.chat, entry.change["id"])._replace(**entry.change))


def _setting(core: Core, entry: Entry) -> Text:
    ((setting, before),) = entry.change.items()
    choice = choices.choice_in(entry.chat, setting, before)
    return fill(history_words.SETTING, setting=menu_words.TITLES[setting](), choice=choice)


def _setting_changed(core: Core, entry: Entry) -> Text:
    if not entry.result:
        return _setting(core, entry)
    ((setting, before),) = entry.change.items()
    old = choices.choice_in(entry.chat, setting, before)
    new = choices.choice_in(entry.chat, setting, json.loads(entry.result))
    return fill(
        history_words.SETTING_CHANGED, setting=menu_words.TITLES[setting](), old=old, new=new
    )


def _restore_setting(undo: Undo) -> Undone | None:
    core, entry, *_ = undo
    groups.update(core.db, entry.chat, **entry.change)
    if "language" not in entry.change:
        return None
    with core.speaking_to(entry.chat):  # They may have chosen one that they cannot read.
        return Undone(said=fill(history_words.UNDONE, action=_setting(core, entry)))


UNDOING = Chore("undo", _resume, at_once=0)
ROWS = (
    UNDOING,
    HistoryKind("ruling", _take_back, _ruling, is_about_bans=True),
    HistoryKind("unban", _undo_unban, _unban, is_about_bans=True),
    HistoryKind("lifted ban", _ban_again, _unban),
    HistoryKind("label", _restore_label, _label, narrate=_label_changed),
    HistoryKind("trust", _restore_trust, _trust, subject=_trusted_name),
    HistoryKind("setting", _restore_setting, _setting, narrate=_setting_changed),
)
