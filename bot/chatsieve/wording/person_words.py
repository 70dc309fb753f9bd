"""A person's standing and sanctions: on their page, in History and in /why."""

import time

from chatsieve.wording.languages import _, ngettext

ROLES = {
    "admin": _("admin"),
    "earned": _("earned trust"),
    "given": _("trusted by an admin"),
    "linked": _("trusted in a linked group"),
    "denied": _("not to be trusted"),
    "newcomer": _("newcomer"),
    "member": _("member"),
}
STANDINGS = {
    "admin": _("An admin, whose messages are never judged."),
    "earned": _("Trusted, since their messages stood unchallenged on several days."),
    "given": _("Trusted by an admin."),
    "linked": _("Trusted here, since a linked group trusts them."),
    "denied": _("Not to be trusted, until an admin says otherwise."),
    "newcomer": _("A newcomer: no substantial message of theirs has stood for a day."),
    "member": _("A member: a message of theirs has stood for a day, or an admin cleared one."),
}
PRESUMED = _("Taken for a member: they may have been here before the bot.")
TRUSTED_IN = _("Trusted here, since {groups} trusts them.")
DECIDED = _("{name} decided that on {time}.")
PROGRESS = _("Towards trust: messages {credits} of {all_credits}, days {days} of {all_days}.")
JOINED = _("Joined on {time}.")
PASSED = _("Passed the check.")
STRIKES = ngettext(
    "{count} message counts against them as spam.", "{count} messages count against them as spam."
)
# By the status of a ChatMember
STATUSES = {
    "member": _("In the group"),
    "left": _("Not in the group"),
    "kicked": _("Banned"),
    "muted": _("Muted"),
    "restricted": _("Restricted"),
}

MADE = {
    "ban": _("Banned"),
    "kick": _("Removed from the group"),
    "mute": _("Muted"),
    "restrict": _("Restricted"),
    "lift": _("Ban or mute lifted"),
}
UNTIL = _("{what} until {time}")
WAITING = {"ban": _("Ban pending"), "mute": _("Mute pending"), "lift": _("Lifting pending")}
REFUSED = {"ban": _("Ban refused"), "mute": _("Mute refused"), "lift": _("Lifting refused")}
UNTRIED = {"ban": _("Not banned"), "mute": _("Not muted"), "lift": _("Nothing lifted")}
ANSWERS = {
    "waiting": _("Telegram has yet to answer."),
    "done": _("Telegram confirmed it."),
    "already": _("Telegram said that it was so already."),
    "refused": _("Telegram refused: {cause}."),
    "withdrawn": _("Never tried: it was taken back or ran out before it could be sent."),
    "outweighed": _("Never tried: a ban or mute over another message stands."),
    "by hand": _("Never tried: a ban or restriction that an admin made in Telegram stands."),
    "needless": _("There was nothing to lift."),
    "trusted": _("Never tried: they were trusted."),
    "setting": _("Never tried: the group's settings do not allow it."),
    "no right": _("Never tried: that admin lacked the right to ban users."),
}
CAUSES = {
    "bot": _("Automatic, over what they posted."),
    "spam": _("Their message was marked as spam."),
    "ham": _("Their message was marked as not spam."),
    "freed": _("The spam label that it rested on was taken back."),
    "order": _("An admin asked for it."),
    "undo": _("An earlier decision was undone."),
    "linked": _("It follows what was decided in a linked group."),
    "hand": _("Done in Telegram, and not through this bot."),
    "other bot": _("Done by another bot."),
    "host": _("Done by another part of this bot, and not by its spam filter."),
    "unknown": _("The reason is no longer on record."),
}
ANONYMOUS = _("An anonymous admin")
NO_NAME = _("No name known")

WHO = _("👤 {name} (id {id})")
IN_GROUP = _("In {group}:")
SANCTION = _("• {what}, by {who}, {time}")
INCIDENTS = ngettext(
    "{count:,} message of theirs was singled out: {text}",
    "{count:,} messages of theirs were singled out. The latest: {text}",
)
BUTTONS = {"trust": _("Trust"), "untrust": _("Stop trusting"), "ban": _("Ban"), "unban": _("Unban")}
BUTTON_IN = _("{choice}: {group}")
UNBANNING = _("Unbanning.")

_MOMENT = _("%d %b, %H:%M UTC")


def moment(seconds: float) -> str:
    return time.strftime(_MOMENT(), time.gmtime(seconds))
