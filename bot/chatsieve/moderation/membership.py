"""Changes in who is in a group, and with what rights."""

import logging

from chatsieve.botapi.post import Json, Post
from chatsieve.botapi.statuses import has_right, is_present, lacking_rights
from chatsieve.botapi.text import Text, fill, quoted
from chatsieve.core import Core
from chatsieve.moderation import checks, choices, rights_warning, steps, trust
from chatsieve.store import groups, members
from chatsieve.store.groups import Group
from chatsieve.wording import command_words

log = logging.getLogger(__name__)

CONFIRMATION_SECONDS = 60


def bot_changed(core: Core, group: Group, change: Json) -> None:
    if is_present(member := change["new_chat_member"]):
        groups.update(core.db, group.chat, may_invite=has_right(member, "can_invite_users"))
        note_rights(core, group, lacking := lacking_rights(member))
        is_news = lacking_rights(change["old_chat_member"]) and not lacking
        # A host application greets its groups as it likes.
        if is_news and core.new_groups and not groups.logging_to(core.db, group.chat):
            _confirm(core, group, change["from"]["id"])
        steps.retry_failed(core, group.chat)
    else:
        note_removal(core, group.chat)


def note_removal(core: Core, chat: int) -> None:
    groups.update(core.db, chat, present=False, lacking="", notice=None, warning=None)
    groups.drop_destination(core.db, chat)
    choices.end_unbacked_sharing(core, chat)
    log.info("Removed from %d", chat)


def note_rights(core: Core, group: Group, lacking: list[str]) -> None:
    """Say once what the bot newly lacks, and take that down when it is mended."""
    groups.update(core.db, group.chat, present=True, lacking=" ".join(lacking))
    log.info("In %d, lacking rights: %s", group.chat, ", ".join(lacking) or "none")
    wanted = groups.current(core.db, group.chat).rights_to_ask_for
    if wanted != group.rights_to_ask_for:
        (rights_warning.renew if wanted else rights_warning.withdraw)(core, group)


def _confirm(core: Core, group: Group, by: int) -> None:
    """To whoever gave the rights, and in the group only if the bot may not write to them."""
    if groups.is_reader(core.db, by):
        core.tell(by, lambda: fill(command_words.GUARDED, group=quoted(group.title)).params())
    else:
        with core.speaking_to(group.chat):
            params = Text(command_words.GUARDED_HERE()).params() | {"disable_notification": True}
        core.say(group.chat, params, seconds=CONFIRMATION_SECONDS)


def clear_removal_notice(core: Core, post: Post) -> None:
    """Telegram's line on a ban would show the advertiser's name. A host's own bans are its own."""
    if members.get(core.db, post.chat, post.sender.id).sanction == "ban":
        core.queue("delete", post.chat, message=post.id)


def member_changed(core: Core, group: Group, change: Json, bot: int) -> None:
    old, new, by = change["old_chat_member"], change["new_chat_member"], change["from"]["id"]
    member = members.get(core.db, group.chat, new["user"]["id"])
    banned = new["status"] == "kicked"
    # A host application bans through the same bot account as we do.
    if by == member.id or (by == bot and (not banned or member.sanction_time)):
        return
    if {old["status"], new["status"]} & {"kicked", "restricted"}:
        trust.release(core, group.chat, member.id, banned=banned)
    if banned or new.get("can_send_messages") is False:
        checks.close(core, group.chat, member.id)
