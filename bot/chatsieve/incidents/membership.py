"""Changes in who is in a group, with what rights, and in the group's own id."""

import logging

from chatsieve.core import BRIEF_SECONDS, Core
from chatsieve.detect import standing
from chatsieve.incidents import accounting, descriptions, follow_up, outcomes, trust
from chatsieve.incidents.attempts import Attempt
from chatsieve.incidents.events import OnAdminsChanged, OnJoin, OnSilenced
from chatsieve.store import (
    groups,
    history,
    incidents,
    members,
    messages,
    recipients,
    tables,
    talk,
    tasks,
)
from chatsieve.store.groups import SETTINGS, Group
from chatsieve.store.incident_records import Hit, Incident, Outcome, Weight
from chatsieve.store.messages import DAY
from chatsieve.store.tables import Table
from chatsieve.store.tasks import SEND, TaskKind
from chatsieve.telegram.api import ApiRejected
from chatsieve.telegram.keyboards import button, markup
from chatsieve.telegram.post import ANONYMOUS_ADMIN, Json, Post, Sender, identify
from chatsieve.telegram.statuses import has_right, is_present, lacking_rights
from chatsieve.telegram.text import Text, fill, quoted
from chatsieve.wording import command_words, menu_words

log = logging.getLogger(__name__)

CONFIRMATION_SECONDS = 60
SAME_JOIN_SECONDS = 10

WARNING_DELAY_SECONDS = 2  # The next update may say that it is a log chat.


def bot_changed(core: Core, group: Group, change: Json) -> None:
    if is_present(member := change["new_chat_member"]):
        groups.update(core.db, group.chat, may_invite=has_right(member, "can_invite_users"))
        note_rights(core, group, lacking := lacking_rights(member))
        # A host application greets its groups as it likes.
        if core.is_standalone and not groups.logging_to(core.db, group.chat):
            lacked = lacking_rights(change["old_chat_member"])
            _greet(core, group, change["from"]["id"], lacked, lacking)
        follow_up.retry_failed(core, group.chat)
    else:
        note_removal(core, group.chat)


def note_removal(core: Core, chat: int) -> None:
    groups.update(core.db, chat, present=False, lacking="", notice=None, warning=None)
    recipients.drop_destination(core.db, chat)
    note_admins_changed(core, chat)
    log.info("Removed from %d", chat)


def note_admins_changed(core: Core, chat: int) -> None:
    for event in core.rows(OnAdminsChanged):
        event.run(core, chat)


def note_join(core: Core, group: Group, person: Sender, date: float, by: int) -> bool:
    """Telegram may tell of one join twice. False for someone whom an admin adds: no newcomer."""
    members.note_name(core.db, group.chat, person, core.now())
    if by != person.id and _is_an_admin(core, group, by):
        return False
    members.note(core.db, group.chat, person.id, core.now(), joined=min(date, core.now()))
    for event in core.rows(OnJoin):
        event.run(core, group)
    return True


def _is_an_admin(core: Core, group: Group, person: int) -> bool:
    """A change of status has no `sender_chat` to tell an anonymous one by."""
    return person == ANONYMOUS_ADMIN or groups.is_staff(core.db, group, person)


def note_added_bot(core: Core, group: Group, bot: Sender, date: float, by: Sender) -> None:
    """Telegram shows us nothing that another bot posts, so the admins are asked about it."""
    if _is_an_admin(core, group, by.id) or groups.is_only_a_log(core.db, group):
        return
    earlier = incidents.with_hit(core.db, group.chat, bot.id, "added bot", core.now() - DAY)
    if any(each.is_open or each.time > date - SAME_JOIN_SECONDS for each in earlier):
        return
    incident = Incident(group.chat, core.now(), bot, "addition", action="flag", reporter=by)
    incident.hits = [Hit("added bot", Weight.DOUBT, "sender")]
    outcomes.move_to(core, incident, Outcome())
    log.info("Incident %d: member %d added the bot %d", incident.id, by.id, bot.id)


def note_rights(core: Core, group: Group, lacking: list[str]) -> None:
    """Say once what the bot newly lacks, and take that down when it is mended."""
    groups.update(core.db, group.chat, present=True, lacking=" ".join(lacking))
    log.info("In %d, lacking rights: %s", group.chat, ", ".join(lacking) or "none")
    wanted = groups.current(core.db, group.chat).rights_to_ask_for
    if wanted != group.rights_to_ask_for:
        (renew_warning if wanted else withdraw_warning)(core, group)


def _greet(core: Core, group: Group, by: int, lacked: list[str], lacking: list[str]) -> None:
    """Confirm that it has its rights, and ask a new group its kind once the bot can work there.

    To whoever gave the rights, and in the group only if the bot may not write to them.
    """
    confirms = bool(lacked and not lacking)
    is_new = not (
        standing.knows_everyone(group, core.now()) or history.has_settings(core.db, group.chat)
    )
    asks = is_new and "delete" in lacked and "delete" not in lacking
    if not (confirms or asks):
        return
    chat = by if recipients.is_reader(core.db, by) else group.chat
    with core.speaking_to(chat):
        title, lines, rows = quoted(group.title), [], []
        if confirms:
            guarded = command_words.GUARDED if chat == by else command_words.GUARDED_HERE
            lines.append(fill(guarded, group=title))
        if asks:
            lines.append(fill(menu_words.WHICH_KIND, group=title))
            for kind, label in menu_words.KINDS.items():
                meaning = menu_words.KIND_MEANINGS[kind]()
                lines.append(fill(menu_words.CHOICE_LINE, choice=label(), meaning=meaning))
                rows.append([button(label(), "kind", group.chat, kind)])
    params = Text.join("\n\n", lines).params() | markup(rows)
    if chat == by:
        core.say(chat, params)
    else:
        seconds = BRIEF_SECONDS if asks else CONFIRMATION_SECONDS
        core.say(chat, params | {"disable_notification": True}, seconds=seconds)


def clear_removal_notice(core: Core, post: Post) -> None:
    """Telegram's line on a ban would show the advertiser's name. A host's own bans are its own."""
    if members.get(core.db, post.chat, post.sender.id).sanction == "ban":
        core.queue("delete", post.chat, message=post.id)


def member_changed(core: Core, group: Group, change: Json, bot: int) -> None:
    old, new, by = change["old_chat_member"], change["new_chat_member"], change["from"]["id"]
    member = members.get(core.db, group.chat, new["user"]["id"])
    # A basic group has no bans, so its admins can only remove someone.
    is_removed = group.is_basic and is_present(old) and not is_present(new)
    banned = new["status"] == "kicked" or is_removed
    # A host application bans through the same bot account as we do.
    if by == member.id or (by == bot and (not banned or member.sanction_time)):
        return
    accounting.note_by_hand(core, group.chat, change, is_the_hosts=by == bot)
    if banned or {old["status"], new["status"]} & {"kicked", "restricted"}:
        trust.release(core, group.chat, member.id, banned=banned)
    if banned:
        _decide_holds(core, group.chat, member.id, identify(change["from"]))
    if banned or new.get("can_send_messages") is False:
        for event in core.rows(OnSilenced):
            event.run(core, group.chat, member.id)


def _decide_holds(core: Core, chat: int, person: int, by: Sender) -> None:
    """Whoever bans someone needs no asking about their held messages. It teaches nothing."""
    for held in incidents.removed_since(core.db, chat, person, "hold", 0):
        if not held.relation:
            outcomes.move_to(core, held, held.outcome._replace(ruled_by=by.id, ruler=by.name))


def renew_warning(core: Core, group: Group) -> None:
    """It is worded as it leaves, and dropped if nothing is lacking by then."""
    withdraw_warning(core, group)
    core.queue("warning", group.chat, delay=WARNING_DELAY_SECONDS)


def withdraw_warning(core: Core, group: Group) -> None:
    if group.warning:
        core.queue("delete", group.chat, message=group.warning)
        groups.update(core.db, group.chat, warning=None)


async def _warn(attempt: Attempt) -> None:
    core, db, chat = attempt.core, attempt.core.db, attempt.task.chat
    if groups.current(db, chat).requests:
        own = await attempt.api.call("getChatMember", chat_id=chat, user_id=attempt.api.me.id)
        groups.update(db, chat, may_invite=has_right(own, "can_invite_users"))
    group = groups.current(db, chat)
    wanted = group.rights_to_ask_for
    if not wanted or group.warning or groups.logging_to(db, group.chat):
        attempt.finish()
        return

    def for_admins() -> Json:
        rights, title = command_words.rights(wanted), descriptions.title(group)
        return fill(command_words.LACKING_IN, rights=rights, group=title).params()

    try:
        text = Text(command_words.LACKING(rights=command_words.rights(wanted)))
        sent = await attempt.send("sendMessage", text.params())
    except ApiRejected:  # A forum's General topic may be closed.
        with db.writing():
            attempt.finish()
            for destination in recipients.destinations(db, group):
                core.tell(destination, for_admins)
        return
    with db.writing():
        attempt.finish()
        groups.update(db, chat, warning=sent["message_id"])
        if (latest := groups.ensure(db, chat)).rights_to_ask_for != wanted:
            withdraw_warning(core, latest)


def carry_over(core: Core, old: int, new: int) -> None:
    """Telegram announces it twice, in either order, and a failed call may tell of it first."""
    db = core.db
    if old == new:
        return
    if (group := groups.ensure(db, old)).chat == old:
        groups.ensure(db, new, group.title)
        settings = (*SETTINGS, "has_chosen_adverts", "question", "log_chat", "since", "is_served")
        if not history.has_settings(db, new):
            groups.update(db, new, **{name: getattr(group, name) for name in settings})
        of_its_link = ("link", "family", "linked_by", "own_log_chat")
        groups.update(db, new, **{name: getattr(group, name) for name in of_its_link})
        groups.update(db, old, moved_to=new, log_chat=None, **dict.fromkeys(of_its_link))
        groups.redirect_logs(db, old, new)
        if not groups.admins(db, new):  # Or the supergroup has told us newer facts.
            groups.set_admins(db, new, groups.admins(db, old))
            groups.update(db, new, lacking=group.lacking, may_invite=group.may_invite)
        core.engine.move(old, new)
        log.info("Group %d became the supergroup %d", old, new)
    messages.disown_ids(db, old, new)
    talk.disown_ids(db, old)
    for incident in incidents.in_group(db, old):
        incident.reposts = []
        for remark in (incident.forfeit or {}).get("talk", ()):
            remark[0] = -remark[0]  # Its message's id, as in `talk`
        for part in incident.parts:
            part.post = part.post._replace(chat=new, id=-part.post.id)
        incidents.save(db, incident)
    tasks.drop_kinds(db, old, [kind.name for kind in core.rows(TaskKind) if kind.names_a_message])
    tables.move_group(db, core.rows(Table), old, new)


ROWS = (TaskKind("warning", SEND, _warn),)
