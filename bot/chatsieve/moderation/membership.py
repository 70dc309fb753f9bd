"""Changes in who is in a group, and with what rights."""

import logging

from chatsieve.botapi.post import Json
from chatsieve.botapi.statuses import is_present, lacking_rights
from chatsieve.botapi.text import Text
from chatsieve.core import Core
from chatsieve.moderation import trust
from chatsieve.store import groups, members
from chatsieve.store.groups import Group
from chatsieve.wording import command_words

log = logging.getLogger(__name__)


def bot_changed(core: Core, group: Group, member: Json) -> None:
    """Note the bot's own standing, and say once what it newly lacks."""
    if not is_present(member):
        groups.update(core.db, group.chat, present=False, lacking="", notice=None)
        groups.drop_destination(core.db, group.chat)
        log.info("Removed from %d", group.chat)
        return
    lacking = lacking_rights(member)
    groups.update(core.db, group.chat, present=True, lacking=" ".join(lacking))
    log.info("In %d, lacking rights: %s", group.chat, ", ".join(lacking) or "none")
    if set(lacking) - set(group.lacking.split()) and not groups.logging_to(core.db, group.chat):
        params = Text(command_words.LACKING(rights=command_words.rights(lacking))).params()
        core.say(group.chat, params)


def member_changed(core: Core, group: Group, change: Json, bot: int) -> None:
    old, new, by = change["old_chat_member"], change["new_chat_member"], change["from"]["id"]
    member = members.get(core.db, group.chat, new["user"]["id"])
    banned = new["status"] == "kicked"
    # A host application bans through the same bot account as we do.
    if by == member.id or (by == bot and (not banned or member.sanction_time)):
        return
    if {old["status"], new["status"]} & {"kicked", "restricted"}:
        trust.release(core, group.chat, member.id, banned=banned)
