"""Changing a label directly, which takes back all that followed from the old one."""

from chatsieve.core import Core, Refusal
from chatsieve.incidents import freeing, quota, rulings
from chatsieve.incidents.freeing import Freed
from chatsieve.store import history, incidents
from chatsieve.store.groups import Admin
from chatsieve.store.incident_records import Incident
from chatsieve.telegram.post import Json
from chatsieve.wording.refusals import Refused
from chatsieve_model.records import Example, Label, LabelRow, Message, Origin


def change(
    core: Core, chat: int | None, message: Message, label: Label | None, admin: Admin
) -> int:
    """Give a message this label, or none. Returns how many copies of it that freed.

    Replacing or removing a label is one action for /undo.
    """
    db, engine = core.db, core.engine
    with history.one_action(db):
        old, rows = engine.label_on(chat, message), engine.rows_on(chat, message)
        condemned = []
        if old and old.label != label:
            before = {"message": old.message._asdict(), "rows": [row._asdict() for row in rows]}
            history.add(db, chat or 0, admin, core.now(), "label", before | {"after": label})
            condemned = _condemned_for(core, chat, rows, message) if chat else []
        if label:
            sender = old.origin.sender if old else None
            origin = Origin("admin", admin.id or None, sender, core.now())
            engine.teach(chat, Example(message, label, origin))
        else:
            engine.unlearn_message(chat, message)
        if label == "spam":
            return 0
        # With no label, nobody has said that the message is good.
        authors = _clear(core, condemned, admin) if label else _acquit(core, condemned, admin)
        copiers = freeing.free(core, chat, message, admin)
        if (done := authors.steps + copiers.steps) or db.unfinished:
            history.add(db, chat or 0, admin, core.now(), "ruling", history.of_steps(done))
        return authors.total + copiers.total


def _condemned_for(core: Core, chat: int, rows: list[LabelRow], spam: Message) -> list[Incident]:
    """The incidents in which an admin gave these labels."""
    senders = {row.sender for row in rows if row.sender is not None}
    found = (each for sender in senders for each in incidents.ruled_spam(core.db, chat, sender))
    return [each for each in found if each.message.digest == spam.digest]


def _clear(core: Core, condemned: list[Incident], admin: Admin) -> Freed:
    ruled = rulings.rule_all(core, condemned, "ham", admin)
    if ruled.refusals:
        raise ruled.refusals[0]
    return Freed([], ruled.freed)


def _acquit(core: Core, condemned: list[Incident], admin: Admin) -> Freed:
    for outcome in (each.outcome for each in condemned):
        if outcome.sanction == "ban" and outcome.ruled_by != admin.id:
            rulings.require_right(admin, to_ban=True)
    swept = sum(freeing.count_swept(core, each) for each in condemned)
    return Freed([freeing.acquit(core, each, admin) for each in condemned], swept)


def relabel(core: Core, chat: int | None, number: int, label: Label | None, admin: Admin) -> int:
    """As `change`, for a label that the admin has picked."""
    rulings.require_right(admin)
    if not (lesson := core.engine.lesson(chat, number)):
        raise Refusal(Refused.RULED_SINCE)
    if label and chat and quota.is_full(core, chat):
        raise quota.refusal()
    return change(core, chat, lesson.example.message, label, admin)


def restore(core: Core, chat: int | None, before: Json, admin: Admin) -> int:
    """Undo `change`, unless the message has been labelled since.

    The rulings that went with it are undone first, and have given their labels afresh.
    """
    engine, message = core.engine, Message.of(**before["message"])
    wanted, present = [LabelRow(**row) for row in before["rows"]], engine.rows_on(chat, message)
    wanted_ids, present_ids = ({row.id for row in rows} for rows in (wanted, present))
    missing = [row for row in wanted if row.id not in present_ids]
    added = [row for row in present if row.id not in wanted_ids and not row.batch]
    afresh = set(map(_ruling, missing)) & set(map(_ruling, added))
    now = engine.label_on(chat, message)
    if not afresh and (now and now.label) != before["after"]:
        raise Refusal(Refused.RULED_SINCE)
    engine.unlearn(chat, [row.id for row in added if row.id and _ruling(row) not in afresh])
    engine.put_back(chat, message, [row for row in missing if _ruling(row) not in afresh])
    return freeing.free(core, chat, message, admin).total


def _ruling(row: LabelRow) -> tuple[object, ...]:
    return row.label, row.source, row.author, row.sender, row.batch
