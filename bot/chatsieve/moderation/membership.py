"""Changes in who is in a group, and with what rights."""

import logging

from chatsieve.botapi.post import Json, Post, identify
from chatsieve.botapi.statuses import is_present, lacking_rights
from chatsieve.core import Core
from chatsieve.moderation import checks, choices, raids, steps, trust
from chatsieve.store import groups, members
from chatsieve.store.groups import Group

log = logging.getLogger(__name__)


def bot_changed(core: Core, group: Group, member: Json) -> None:
    if is_present(member):
        note_rights(core, group, lacking_rights(member))
        steps.retry_failed(core, group.chat)
    else:
        note_removal(core, group.chat)


def note_removal(core: Core, chat: int) -> None:
    groups.update(core.db, chat, present=False, lacking="", notice=None)
    groups.drop_destination(core.db, chat)
    choices.end_unbacked_sharing(core, chat)
    log.info("Removed from %d", chat)


def note_rights(core: Core, group: Group, lacking: list[str]) -> None:
    """Say once what the bot newly lacks."""
    groups.update(core.db, group.chat, present=True, lacking=" ".join(lacking))
    log.info("In %d, lacking rights: %s", group.chat, ", ".join(lacking) or "none")
    if set(lacking) - set(group.lacking.split()) and not groups.logging_to(core.db, group.chat):
        core.queue("warning", group.chat, lacking=lacking)


def clear_removal_notice(core: Core, post: Post) -> None:
    """Telegram's line on a ban would show the advertiser's name. A host's own bans are its own."""
    if members.get(core.db, post.chat, post.sender.id).sanction == "ban":
        core.queue("delete", post.chat, message=post.id)


def member_changed(core: Core, group: Group, change: Json, bot: int) -> None:
    old, new, by = change["old_chat_member"], change["new_chat_member"], change["from"]["id"]
    member = members.get(core.db, group.chat, new["user"]["id"])
    banned = new["status"] == "kicked"
    if is_present(new) and not is_present(old):
        raids.note_join(core, group, identify(new["user"]), change["date"], by)
    # A host application bans through the same bot account as we do.
    if by == member.id or (by == bot and (not banned or member.sanction_time)):
        return
    if {old["status"], new["status"]} & {"kicked", "restricted"}:
        trust.release(core, group.chat, member.id, banned=banned)
    if banned or new.get("can_send_messages") is False:
        checks.close(core, group.chat, member.id)
