"""Changing a label directly, with no message in the group to rule on."""

from chatsieve.botapi.post import Json
from chatsieve.core import Core, Refusal
from chatsieve.moderation import copies, quota
from chatsieve.moderation.rulings import require_right
from chatsieve.store import history
from chatsieve.store.groups import Admin
from chatsieve.wording.refusals import Why
from chatsieve_model.records import Example, Label, Message, Origin


def change(
    core: Core, chat: int | None, message: Message, label: Label | None, admin: Admin
) -> int:
    """Give a message this label, or none. Returns how many copies of it that freed."""
    with core.db.writing():
        old = core.engine.label_on(chat, message)
        if label:
            origin = Origin(
                "admin", admin.id or None, old.origin.sender if old else None, core.now()
            )
            core.engine.teach(chat, Example(message, label, origin))
        else:
            core.engine.unlearn_message(chat, message)
        freed = [] if label == "spam" else copies.free(core, chat, message, admin)
    return len(freed)


def relabel(core: Core, chat: int | None, number: int, label: Label | None, admin: Admin) -> int:
    """As `change`, for a label that the admin has picked, and so that it can be undone."""
    require_right(admin)
    if not (lesson := core.engine.lesson(chat, number)):
        raise Refusal(Why.RULED_SINCE)
    if label and chat and quota.is_full(core, chat):
        raise quota.refusal()
    old = lesson.example
    before = {"message": old.message._asdict(), "label": old.label, "origin": old.origin._asdict()}
    history.add(core.db, chat or 0, admin, core.now(), "label", before | {"after": label})
    return change(core, chat, old.message, label, admin)


def restore(core: Core, chat: int | None, before: Json, admin: Admin) -> int:
    """Undo `relabel`, unless the message has been labelled since."""
    message = Message.of(**before["message"])
    now = core.engine.label_on(chat, message)
    if (now and now.label) != before["after"]:
        raise Refusal(Why.RULED_SINCE)
    core.engine.unlearn_message(chat, message)
    core.engine.learn(chat, Example(message, before["label"], Origin(**before["origin"])))
    return len(copies.free(core, chat, message, admin))
