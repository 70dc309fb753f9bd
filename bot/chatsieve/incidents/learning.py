"""Learning a group's plain talk as provisional ham, and unlearning it.

A message costs one small row. All else is done in the background, where the labels are brought in
line with what `plain_talk` chooses.
"""

from collections.abc import Iterable

from chatsieve.core import Core
from chatsieve.detect.detection import Judgement
from chatsieve.incidents import backlog, plain_talk
from chatsieve.incidents.backlog import Chore
from chatsieve.store import groups, incidents, messages, talk, tasks
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import Action
from chatsieve.store.tables import IDLE_MEMBER_DAYS, INCIDENT_DAYS, ROWS_PER_STEP, Table
from chatsieve.store.talk import Remark
from chatsieve.store.tasks import Task
from chatsieve.telegram.post import Json, Post
from chatsieve_model.engine import Steps, chunks
from chatsieve_model.records import Message

STANDING_SECONDS = 15 * 60  # Time for lookups, reports and admins
DUE_SECONDS = 30 * 60  # The gap between the two makes a busy group's rounds few.
MOST_READ, MOST_READ_LATER = 2_000, 100  # In one round
HAM_TO_KNOW_TALK = 1_000
LATER_ONE_IN = 10  # Keeps up with the topics, without paying for every message
CHARACTERS_PER_STEP, LEAST_CHARACTERS = 2_000, 100
BYTES_PER_STEP, LEAST_BYTES = 30_000, 1_000  # The least is what any message costs, beside its text.
FORFEITED_AT_A_TIME = 4
CHARACTERS_PER_EFFORT = 100
EFFORT_OF_A_FORFEIT = 2  # It looks through the group's talk and its recent messages.


def hear(core: Core, group: Group, post: Post, judged: Judgement, action: Action) -> None:
    is_wanted = group.learn and not (group.knows_talk and post.id % LATER_ONE_IN)
    if is_wanted and plain_talk.is_talk(post):
        talk.add(core.db, post, min(post.date, int(core.now())), plain_talk.grade(judged, action))


def learning(core: Core) -> Steps:
    """Learn what is due, in every group. The caller renews the cut-offs."""
    now = core.clock.reached()
    for chat in talk.chats_with_unread(core.db, now - DUE_SECONDS):
        yield from _reading(core, chat, now - STANDING_SECONDS)
        if groups.current(core.db, chat).learn:
            yield from _renewing(core, chat)


def _reading(core: Core, chat: int, before: float) -> Steps:
    db = core.db
    most = MOST_READ_LATER if groups.current(db, chat).knows_talk else MOST_READ
    for part in chunks(
        talk.unread(db, chat, before, most),
        CHARACTERS_PER_STEP,
        lambda each: LEAST_CHARACTERS + messages.length(db, chat, each.message),
    ):
        with db.writing():
            due = _still_there(core, chat, part)
            talk.remove(db, chat, due)
            if groups.current(db, chat).learn:
                talk.save(db, chat, filter(None, (_read(core, chat, each) for each in due)))
        yield 0
    while due := talk.unread(db, chat, before, ROWS_PER_STEP):
        with db.writing():
            talk.remove(db, chat, due)
        yield 0


def _still_there(core: Core, chat: int, remarks: list[Remark]) -> list[Remark]:
    """Between steps, a message may have been withdrawn."""
    return [each for each in remarks if talk.find(core.db, chat, each.message) == each]


def _read(core: Core, chat: int, unread: Remark) -> Remark | None:
    seen = messages.find(core.db, chat, unread.message)
    if not seen or incidents.is_condemned(core.db, chat, unread.sender):
        return None
    return plain_talk.remark_on(core, seen.post, unread.date, unread.grade)


def _renewing(core: Core, chat: int) -> Steps:
    db = core.db
    remarks = talk.read(db, chat)
    yield 0
    kept, ham = map(set, plain_talk.choose(remarks))
    fresh = [each for each in remarks[::-1] if each in ham and not each.is_learnt]
    # A sender may come to chat long after their first messages, whose words are gone by then.
    fresh = [each for each in fresh if messages.length(db, chat, each.message)]
    stale = [each for each in remarks if each.is_learnt and each not in ham]
    yield 0
    for work, these in ((_unlearn, stale), (_learn, fresh)):
        for part in chunks(these, BYTES_PER_STEP, lambda each: LEAST_BYTES + each.size):
            with db.writing():
                work(core, chat, _still_there(core, chat, part))
            yield 0
    for part in chunks((each for each in remarks if each not in kept), ROWS_PER_STEP):
        with db.writing():
            talk.remove(db, chat, part)
        yield 0
    if (knows_talk := len(ham) >= HAM_TO_KNOW_TALK) != groups.current(db, chat).knows_talk:
        with db.writing():
            groups.update(db, chat, knows_talk=knows_talk)


def _learn(core: Core, chat: int, remarks: list[Remark]) -> None:
    found = {each: messages.find(core.db, chat, each.message) for each in remarks}
    stored = {each: seen for each, seen in found.items() if seen}
    if ham := [(seen.post.message, each.sender) for each, seen in stored.items()]:
        core.engine.learn_automatic(chat, ham, core.now())
        talk.save(core.db, chat, (each._replace(is_learnt=True) for each in stored))
        # What an import or an earlier release learnt gives way only as new talk comes.
        core.engine.unlearn_automatic(chat, keep=plain_talk.KEPT, limit=2 * len(ham))


def _unlearn(core: Core, chat: int, remarks: list[Remark]) -> None:
    core.engine.withdraw(chat, [(bytes.fromhex(each.digest), each.sender) for each in remarks])
    talk.save(core.db, chat, (each._replace(is_learnt=False) for each in remarks))


def withdraw(core: Core, post: Post) -> None:
    """It is not, or no longer, automatic ham, even if an import made it so."""
    _withdraw(core, post, [post.message])


def note_edit(core: Core, post: Post) -> None:
    """Call it before the edit is stored. A reaction to an old message looks like one too."""
    if seen := messages.find(core.db, post.chat, post.id):
        withdraw(core, seen.post)
        return
    remark = talk.find(core.db, post.chat, post.id)
    if remark and remark.digest != post.message.digest.hex():
        _withdraw(core, post, [])
    imported = core.engine.imported_ham(post.chat, post.sender.id, post.date)
    if imported and post.message.text not in (each.text for each in imported):
        _withdraw(core, post, imported)


def _withdraw(core: Core, post: Post, versions: Iterable[Message]) -> None:
    digests = {each.digest for each in versions}
    if remark := talk.find(core.db, post.chat, post.id):
        digests.add(bytes.fromhex(remark.digest))
        talk.remove(core.db, post.chat, [remark])
    core.engine.withdraw(post.chat, [(digest, post.sender.id) for digest in digests])


def effort_of(message: Message) -> float:
    """To learn, unlearn or judge it."""
    return 0.5 + len(message.text) / CHARACTERS_PER_EFFORT


def forfeit(core: Core, chat: int, sender: int, *, for_good: bool) -> Json:
    """Unlearn all of a sender's talk, and set it aside. Returns what `reinstate` needs."""
    db = core.db
    tasks.drop_steps(db, chat, "talker", sender)
    if for_good:
        talk.drop_forfeited(db, chat, sender)
    _unlearn_all(core, chat, sender, for_good=for_good)
    remarks = talk.sent_by(db, chat, sender)
    talk.remove(db, chat, remarks)
    db.effort += EFFORT_OF_A_FORFEIT
    return {"talk": list(map(list, remarks))}


def reinstate(core: Core, chat: int, sender: int, forfeited: Json) -> None:
    """The ham comes back once no incident is against them."""
    talk.save(core.db, chat, map(Remark._make, forfeited.get("talk", ())))
    if not incidents.has_forfeited(core.db, chat, sender):
        tasks.drop_steps(core.db, chat, "talker", sender)
        _learn_again(core, chat, sender)


def _unlearn_all(core: Core, chat: int, sender: int, *, for_good: bool) -> None:
    while ham := core.engine.unlearn_automatic(chat, sender=sender, limit=FORFEITED_AT_A_TIME):
        core.db.effort += sum(map(effort_of, ham))
        if not for_good:
            talk.add_forfeited(core.db, chat, sender, ham, core.now())
        if len(ham) == FORFEITED_AT_A_TIME and backlog.is_spent(core):
            backlog.put_off(core, _UNLEARNING, chat, talker=sender, for_good=for_good)
            return


def _learn_again(core: Core, chat: int, sender: int) -> None:
    while ham := talk.take_forfeited(core.db, chat, sender, FORFEITED_AT_A_TIME):
        core.db.effort += sum(map(effort_of, ham))
        core.engine.learn_automatic(chat, [(message, sender) for message in ham], core.now())
        if len(ham) == FORFEITED_AT_A_TIME and backlog.is_spent(core):
            backlog.put_off(core, _LEARNING_AGAIN, chat, talker=sender)
            return


def _resume_unlearning(core: Core, task: Task, _: object) -> None:
    _unlearn_all(core, task.chat, task.payload["talker"], for_good=task.payload["for_good"])


def _resume_learning(core: Core, task: Task, _: object) -> None:
    _learn_again(core, task.chat, task.payload["talker"])


_UNLEARNING = Chore("unlearn", _resume_unlearning)
_LEARNING_AGAIN = Chore("learn again", _resume_learning)
ROWS = (
    Table("talk", "move", "sender = :id", "date < :time AND NOT is_learnt", IDLE_MEMBER_DAYS),
    Table("forfeited", "move", "sender = :id", "time < :time", INCIDENT_DAYS, in_time_order=True),
    _UNLEARNING,
    _LEARNING_AGAIN,
)
