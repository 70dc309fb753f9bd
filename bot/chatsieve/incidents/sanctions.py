"""Bringing a member's sanction in line with their incidents, without touching an admin's own."""

import json
import logging
from contextlib import suppress

from chatsieve.clock import TOLERANCE_SECONDS
from chatsieve.core import BRIEF_SECONDS, Core
from chatsieve.detect.policy import MUTE_SECONDS
from chatsieve.incidents import accounting, descriptions, follow_up, trust
from chatsieve.incidents.accounting import Result
from chatsieve.incidents.attempts import Attempt, finishing
from chatsieve.store import groups, history, incidents, members, recipients, sanction_log, tasks
from chatsieve.store.groups import Admin, Group, Sanction
from chatsieve.store.members import Member
from chatsieve.store.sanction_log import Answer
from chatsieve.store.tasks import ACT, TaskKind
from chatsieve.telegram.api import Api, ApiBusy, ApiRejected
from chatsieve.telegram.post import Json, Sender, identify, to_json
from chatsieve.telegram.text import fill, quoted
from chatsieve.wording import command_words
from chatsieve.wording.languages import Line

log = logging.getLogger(__name__)

# Telegram takes a mute that ends within 30 seconds for one that never ends.
SHORTEST_MUTE_SECONDS = 120
HOURGLASS = "⏳"


async def _reconcile(attempt: Attempt) -> None:
    core, api, task = attempt.core, attempt.api, attempt.task
    db, chat, who = core.db, task.chat, task.payload["member"]
    actual: Json = {}
    if who > 0:
        with suppress(ApiRejected):
            actual = await api.call("getChatMember", chat_id=chat, user_id=who)
    if not core.clock.is_exact and _needs_a_date(core, chat, who):
        await _ask_the_time(core, api, chat)
    member, cause = members.get(db, chat, who), incidents.get(db, task.incident)
    person = _named(cause.sender if cause else Sender(who, member.name, member.username), actual)
    if member.name in ("", str(who)):
        member = member._replace(name=person.name, username=person.username)
    before, known = member, sanction_log.of_person(db, chat, who)
    owed, until = incidents.owed_sanction(db, chat, who, core.now() + SHORTEST_MUTE_SECONDS)
    if owed == "mute" and until > (latest := core.now() + MUTE_SECONDS) + 2 * TOLERANCE_SECONDS:
        until = latest  # Another process's clock was fast.
        tasks.cap_mutes(db, chat, who, until)
    if _is_an_admins(actual, member):
        if not _goes_further(owed, actual):
            with db.writing():
                trust.release(core, chat, who, banned=actual["status"] == "kicked")
                is_so = (owed, actual["status"]) == ("ban", "kicked")
                result = Result(owed, 0, "already" if is_so else "by hand")
                accounting.note_result(core, person, known, result)
                with finishing(core, task):
                    return
        member = member._replace(restriction=to_json(actual))
    failure = ""
    answer: Answer = "needless" if owed == "none" else "already"
    try:
        if owed != "none":
            # Noted first: after a crash, a sanction with no note would pass for an admin's.
            _note(core, member, owed, until)
            if not _is_in_force(actual, member, owed, until):
                await _impose(api, member, owed, until)
                answer = "done"
        elif member.sanction != "none":
            await _lift(api, member, core.now())
            _note(core, member._replace(restriction=None), "none", 0)
            answer = "needless" if Group(chat).is_basic else "done"
    except ApiRejected as error:
        answer, failure = "refused", str(error)
        log.warning("Could not change the sanction of %d in %d to %s: %s", who, chat, owed, error)
        if owed != "none":
            _note(core, before, before.sanction, before.sanction_until)
    else:
        log.info("The sanction of %d in %d is now: %s", who, chat, owed)
    with finishing(core, task) as incident:
        accounting.note_result(core, person, known, Result(owed, until, answer, failure))
        if incident:
            incident.sender = _named(incident.sender, actual)
            if owed == member.sanction == "none":  # A mute may have run out before it could begin.
                incident.outcome = incident.outcome._replace(sanction="none", until=0)
            incident.note_sanction("lift" if owed == "none" else owed, failure)
        for held in incidents.removed_since(db, chat, who, "hold", 0):
            follow_up.queue_remaining(core, held)  # Its card says whether the check is open.
        if owed == "mute" and member.restriction:  # When ours ends, Telegram lifts everything.
            delay = until - SHORTEST_MUTE_SECONDS / 2 - core.now()
            core.queue("sanction", chat, delay=delay, member=who)


def _named(who: Sender, actual: Json) -> Sender:
    """Someone who was given by their id alone has no name until Telegram tells it."""
    return identify(actual["user"]) if actual and who.name in ("", str(who.id)) else who


def _needs_a_date(core: Core, chat: int, who: int) -> bool:
    """Even a mute that seems over does, since the clock may be fast."""
    owed, _ = incidents.owed_sanction(core.db, chat, who, 0)
    return owed == "mute" or (owed == "none" and bool(members.get(core.db, chat, who).restriction))


async def _unban(attempt: Attempt) -> None:
    """Whoever banned them. The admin hears what Telegram then says of them."""
    core, api, task = attempt.core, attempt.api, attempt.task
    person, chat = Sender(**task.payload["person"]), task.chat
    elsewhere, where = task.payload.get("linked"), task.payload["answer_in"]
    cause, may_lift = "", not elsewhere or elsewhere["may_lift"]
    answer: Answer = "needless" if may_lift else "no right"
    until = None
    try:
        actual = await _ask_about(api, chat, person)
        person, was_banned = _named(person, actual), actual.get("status", "kicked") == "kicked"
        until = actual.get("until_date")  # Unknown for a channel, as is whether it was banned
        if may_lift:
            await _lift_ban(api, chat, person.id)
            actual = await _ask_about(api, chat, person) if was_banned else actual
        status = actual.get("status", "left")
        if not was_banned:
            answer = "needless"
        elif may_lift:
            answer, cause = ("refused", status) if status == "kicked" else ("done", "")
    except ApiRejected as error:
        answer, status, cause = "refused", "refused", str(error)
    with core.db.writing():
        attempt.finish()
        result = Result("none", 0, answer, cause)
        accounting.note_unban(core, chat, person, task.payload.get("entry"), result)
        if answer == "done" and until is not None:
            _note_lifted(core, chat, person, until, task.payload.get("entry"))
        if where and (not elsewhere or status in ("kicked", "refused")):
            line = command_words.UNBANNED_BY_STATUS.get(status, command_words.NOT_BANNED_NOW)
            if elsewhere:
                line = command_words.NOT_UNBANNED_LINKED
            _answer(core, where, line, person, cause)


def _note_lifted(core: Core, chat: int, who: Sender, until: int, number: int | None) -> None:
    """No incident knows of someone else's ban, so it joins the /unban in the history."""
    if not (unban := history.get(core.db, number)):
        return
    admin = Admin(unban.admin, unban.name)
    ban: Json = {"person": who._asdict(), "until": until}
    if unban.undone:  # While the call was on its way
        core.queue("ban again", chat, admin=admin, **ban)
        return
    with history.one_action(core.db, unban.id):
        history.add(core.db, chat, admin, core.now(), "lifted ban", ban)


async def _ban_again(attempt: Attempt) -> None:
    """As it was, and as an admin's: it ends when it would have, and the bot never lifts it."""
    core, chat, ban = attempt.core, attempt.task.chat, attempt.task.payload
    who, admin, until = Sender(**ban["person"]), Admin(*ban["admin"]), ban["until"]
    answer: Answer = "done"
    failure = ""
    try:
        if 0 < until < core.now() + SHORTEST_MUTE_SECONDS:
            answer = "withdrawn"
        elif (await _ask_about(attempt.api, chat, who))["status"] == "kicked":
            answer = "already"
        else:
            # Or it would pass for a host application's.
            members.note(core.db, chat, who.id, core.now(), sanction_time=core.now())
            await attempt.api.call("banChatMember", chat_id=chat, user_id=who.id, until_date=until)
    except ApiRejected as error:
        answer, failure = "refused", str(error)
    record = sanction_log.about(chat, who, core.now(), "ban", "undo")._replace(
        answer=answer, error=failure, until=until, admin=admin.id, admin_name=admin.name
    )
    with core.db.writing():
        attempt.finish()
        sanction_log.add(core.db, record)
        if answer == "done":
            trust.release(core, chat, who.id, banned=True)


async def _ask_about(api: Api, chat: int, person: Sender) -> Json:
    """Their ChatMember. A channel has none."""
    if person.is_channel:
        return {}
    actual: Json = await api.call("getChatMember", chat_id=chat, user_id=person.id)
    return actual


def _answer(core: Core, where: Json, line: Line, person: Sender, cause: str) -> None:
    with core.speaking_to(where["chat"]):
        # Their name may be an advert, so the group sees only their id.
        name = quoted(person.name if where["chat"] > 0 else str(person.id))
        params = fill(line, name=name, cause=descriptions.cause(cause)).params() | where["params"]
        core.say(where["chat"], params, seconds=BRIEF_SECONDS if where["chat"] < 0 else 0)


async def _lift_ban(api: Api, chat: int, who: int) -> None:
    if who < 0:
        await api.call("unbanChatSenderChat", chat_id=chat, sender_chat_id=who)
    else:  # Without the flag, this would remove someone who has rejoined.
        await api.call("unbanChatMember", chat_id=chat, user_id=who, only_if_banned=True)


def _goes_further(owed: Sanction, actual: Json) -> bool:
    if actual["status"] == "kicked":
        return False
    return owed == "ban" or (owed == "mute" and actual.get("can_send_messages", False))


def _is_in_force(actual: Json, member: Member, sanction: Sanction, until: float) -> bool:
    if sanction == "ban":
        return actual.get("status") == ("left" if Group(member.chat).is_basic else "kicked")
    return actual.get("status") == "restricted" and actual.get("until_date") == int(until)


def _is_an_admins(actual: Json, member: Member) -> bool:
    """Whether the member is under a ban or restriction that the bot did not set."""
    if actual.get("status") == "kicked":
        return member.sanction != "ban"
    if actual.get("status") == "restricted":
        # With a ban noted, this is what the ban is about to replace.
        end = actual.get("until_date", member.sanction_until)
        ends_as_ours = abs(end - member.sanction_until) < 2
        return member.sanction == "none" or (member.sanction == "mute" and not ends_as_ours)
    return False


def _note(core: Core, member: Member, sanction: Sanction, until: float) -> None:
    with core.db.writing():
        noted = members.get(core.db, member.chat, member.id)._replace(
            name=member.name, username=member.username, restriction=member.restriction
        )
        noted = noted._replace(sanction=sanction, sanction_until=until, sanction_time=core.now())
        members.save(core.db, noted)


async def _impose(api: Api, member: Member, sanction: Sanction, until: float) -> None:
    if member.id < 0:
        await api.call("banChatSenderChat", chat_id=member.chat, sender_chat_id=member.id)
    elif sanction == "ban":
        await api.call("banChatMember", chat_id=member.chat, user_id=member.id)
    else:  # This also replaces a ban.
        await _restrict(api, member, _permissions(allowed=False), until_date=int(until))


async def _lift(api: Api, member: Member, now: float) -> None:
    if member.id < 0:
        await _lift_ban(api, member.chat, member.id)
        return
    if Group(member.chat).is_basic:  # They were only removed.
        return
    before = json.loads(member.restriction or "{}")
    if before and not 0 < before["until_date"] < now + SHORTEST_MUTE_SECONDS:
        allowed = {name: value for name, value in before.items() if name.startswith("can_")}
        until = before["until_date"]
        await _restrict(
            api, member, allowed, until_date=until, use_independent_chat_permissions=True
        )
    elif member.sanction == "ban":
        await _lift_ban(api, member.chat, member.id)
    else:
        await _restrict(api, member, _permissions(allowed=True))


async def _restrict(api: Api, member: Member, allowed: Json, **params: int) -> None:
    target = {"chat_id": member.chat, "user_id": member.id}
    await api.call("restrictChatMember", **target, permissions=allowed, **params)


async def _ask_the_time(core: Core, api: Api, chat: int) -> None:
    """Raises ApiBusy unless the clock is then exact.

    No call just tells the time, so this sends a silent message and deletes it, in the group only
    if no admin can get it.
    """
    for where in (*recipients.destinations(core.db, groups.current(core.db, chat)), chat):
        with suppress(ApiRejected):
            sent = await api.call(
                "sendMessage", chat_id=where, text=HOURGLASS, disable_notification=True
            )
            core.queue("delete", where, message=sent["message_id"])
            break
    if not core.clock.is_exact:
        raise ApiBusy("Telegram has not confirmed the time")


def _permissions(*, allowed: bool) -> Json:
    from telegram import ChatPermissions  # Slow to load, and most commands never need it

    every = ChatPermissions.all_permissions() if allowed else ChatPermissions.no_permissions()
    return every.to_dict()


ROWS = (
    TaskKind("sanction", ACT, _reconcile),
    TaskKind("unban", ACT, _unban),
    TaskKind("ban again", ACT, _ban_again),
    *accounting.ROWS,
)
