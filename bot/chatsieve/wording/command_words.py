"""Answers to commands, and what the bot says in a group."""

from collections.abc import Iterable
from functools import reduce

from chatsieve.wording.languages import _, ngettext

# Each command's line in Telegram's menu, and in /help
COMMANDS = {
    "spam": _("Reply: learn it as spam, delete it, ban the sender"),
    "ham": _("Reply: learn it as a good message"),
    "ban": _("Reply, @username or id: ban them, learning nothing"),
    "unban": _("Reply, @username or id: let them join again"),
    "del": _("Reply: only delete it"),
    "undo": _("Reverse your last action"),
    "why": _("Reply, @username or id: explain it, to admins only"),
    "trust": _("Reply: trust this member"),
    "untrust": _("Reply: stop trusting this member"),
    "block": _("Treat messages with this phrase or domain as spam"),
    "allow": _("Never hold this phrase or domain against a message"),
    "review": _("Go through recent deletions and flags"),
    "stats": _("What was stopped, and the mistakes"),
    "settings": _("Change how I work in a group"),
    "question": _("Set the question that checks newcomers"),
    "cards": _("Choose which cards come here"),
    "stop": _("Send no more cards here"),
    "dashboard": _("Get a link to the dashboard"),
    "report": _("Reply: tell the admins about spam"),
    "help": _("How I work"),
}
GREETING = _("I keep spam out of Telegram groups, and learn from your corrections.")
ADD_ME = _("Add me to yours as an admin, and there is nothing else to set up.")
SEE_HELP = _("/help has the rest.")
ADD_TO_GROUP = _("Add to group")
GUARDED = _("✅ {group} is guarded now. I will send you a card when I act there.")
GUARDED_HERE = _(
    "✅ This group is guarded now. Admins: send me /start in private to see what I do."
)
HELP = _(
    "I delete clear spam. If I am in doubt, I flag the message, or hold a newcomer's until they "
    "pass a quick check. You get a card for each. Only those that need you make a sound.\n"
    "\n"
    '"Not spam" on a card puts the message back, and lifts my mute or ban. Someone who was banned '
    "has to join again themselves.\n"
    "\n"
    "{commands}"
)
STOPPED = _("No more cards will come here, and I go on guarding. /cards brings them back.")
HELP_IN_GROUP = _("I filter spam here. If you see some, reply to it with /report.")
CARDS_COME_HERE = _("Cards for these groups will come to you here: {groups}")
DASHBOARD = ngettext(
    "This link works once, for {count} minute. Do not pass it on.\n{link}",
    "This link works once, for {count} minutes. Do not pass it on.\n{link}",
)
PRIVATE = _("This bot is private, so I am leaving. Its operator can allow this group.")
NOTICE = _("Admins: the spam filter has something for you to review.")
OPEN_PRIVATELY = _("Open in private")
FOR_ADMINS = _("Members should not see that, so I will show it in private.")
LACKING = _("I cannot protect this group fully yet. Please make me an admin with {rights}.")
LACKING_IN = _("I cannot protect {group} fully yet. Please make me an admin there with {rights}.")
REPORTED = _("Thank you for the report.")
RIGHTS = {
    "delete": _("the right to delete messages"),
    "restrict": _("the right to ban users"),
    "invite": _("the right to add members"),
}
AND = _("{first} and {second}")
TRUSTED = _("I trust them from now on.")
UNTRUSTED = _("I do not trust them until an admin sends /trust.")
NOT_BANNED_NOW = _("{name} is in the group, and is not banned.")
UNBANNED_BY_STATUS = {
    "left": _("{name} is not banned now, and can join again."),
    "kicked": _("❗ Telegram says that {name} is still banned."),
    "restricted": _("{name} is not banned, but an admin's restriction on them stays."),
    "refused": _("❗ I could not unban {name}: {cause}."),
}
NOT_UNBANNED_LINKED = _("❗ I could not unban {name} in one of the linked groups.")
RULE_SET = {"block": _("Blocked:"), "allow": _("Allowed:")}
RULE_FORMS = {
    "phrase": _("the words {rule}"),
    "stem": _("words that start with {rule}"),
    "domain": _("links to {rule}"),
    "zone": _("every address that ends in {rule}"),
    "account": _("the account {rule}, with its links, stories and forwards"),
}
RULE_COUNTS = {
    "phrase": ngettext("{count} phrase", "{count} phrases"),
    "stem": ngettext("{count} start of a word", "{count} starts of words"),
    "domain": ngettext("{count} domain", "{count} domains"),
    "zone": ngettext("{count} whole zone of domains", "{count} whole zones of domains"),
    "account": ngettext("{count} account", "{count} accounts"),
}
AND_MORE = ngettext("and {count:,} more", "and {count:,} more")
RULE_CATCHES = ngettext(
    "⚠️ That matches {count:,} good message here: {sample}",
    "⚠️ That matches {count:,} good messages here, such as: {sample}",
)
RULE_UNDO = _("/undo takes that back.")
RULES = _("Phrases and domains in {group}. Tap one to remove it.")
NO_RULES = _("{group} has no phrases or domains. Add one with /block or /allow and the words.")
RULE_BUTTONS = {"block": _("⛔ {text}"), "allow": _("✅ {text}"), "suspect": _("⚠️ {text}")}
STATS = _(
    "{group}, last {days} days\n"
    "\n"
    "Messages read: {messages:,}\n"
    "Spam stopped: {stopped:,}\n"
    "Flagged: {flagged:,} ({open:,} waiting for you)\n"
    "Held: {held:,} ({released:,} came back)\n"
    "Raids: {raids:,}\n"
    "\n"
    "Mistakes that admins corrected\n"
    "Missed spam: {missed:,}\n"
    "Good messages flagged: {wrongly_flagged:,}\n"
    "Good messages deleted: {wrongly_deleted:,}\n"
    "\n"
    "Wrong deletions: {rate}. I aim for at most 1 in {budget:,}."
)
NOT_REMOVED = ngettext(
    "{count:,} message should be gone, but Telegram has not removed it.",
    "{count:,} messages should be gone, but Telegram has not removed them.",
)
RATE = ngettext("1 in {count:,} good message", "1 in {count:,} good messages")
NO_RATE = ngettext("none in {count:,} good message", "none in {count:,} good messages")
NOT_READY = ngettext(
    "I need {count} example each of spam and of good messages before I act on a score. "
    "Teach me with /spam and /ham.",
    "I need {count} examples each of spam and of good messages before I act on a score. "
    "Teach me with /spam and /ham.",
)


def rights(names: Iterable[str]) -> str:
    return reduce(
        lambda first, second: AND(first=first, second=second), [RIGHTS[name]() for name in names]
    )


COMMAND_LINE = _("/{command} – {purpose}")
