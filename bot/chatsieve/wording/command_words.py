"""Answers to commands, and what the bot says in a group."""

from collections.abc import Iterable
from functools import reduce

from chatsieve.wording.line import _, ngettext

# Each command's line in Telegram's menu, and in /help
COMMANDS = {
    "spam": _("Reply: learn it as spam, delete it, ban the sender"),
    "ham": _("Reply: learn it as a good message"),
    "ban": _("Reply: delete it and ban the sender, learning nothing"),
    "undo": _("Reverse your last action"),
    "why": _("Reply: explain its verdict, to admins only"),
    "trust": _("Reply: trust this member"),
    "untrust": _("Reply: stop trusting this member"),
    "block": _("Treat messages with this phrase or domain as spam"),
    "allow": _("Never hold this phrase or domain against a message"),
    "review": _("Go through recent deletions and flags"),
    "stats": _("What was stopped, and the mistakes"),
    "settings": _("Change how I work in a group"),
    "dashboard": _("Get a link to the dashboard"),
    "report": _("Reply: tell the admins about spam"),
    "help": _("How I work"),
}
HELP = _(
    "I keep spam out of groups. Add me to yours as an admin who may delete messages and "
    "ban users. There is nothing else to set up.\n"
    "\n"
    'I delete clear spam, flag doubtful messages, and send admins a card for each. "Not '
    'spam" on a card undoes everything and puts the message back.\n'
    "\n"
    "{commands}"
)
HELP_IN_GROUP = _("I filter spam here. If you see some, reply to it with /report.")
CARDS_COME_HERE = _("Cards for these groups will come to you here: {groups}")
DASHBOARD = ngettext(
    "This link works once, for {count} minute. Do not pass it on.\n{link}",
    "This link works once, for {count} minutes. Do not pass it on.\n{link}",
)
NOTICE = _("Admins: the spam filter has something for you to review.")
OPEN_PRIVATELY = _("Open in private")
FOR_ADMINS = _("That is for admins, in private.")
LACKING = _("I cannot protect this group fully yet. Please make me an admin with {rights}.")
LACKING_IN = _("I cannot protect {group} fully yet. Please make me an admin there with {rights}.")
REPORTED = _("Thank you for the report.")
RIGHTS = {"delete": _("the right to delete messages"), "restrict": _("the right to ban users")}
AND = _("{first} and {second}")
TRUSTED = _("I trust them from now on.")
UNTRUSTED = _("I do not trust them until an admin sends /trust.")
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
RULE_BUTTONS = {"block": _("⛔ {text}"), "allow": _("✅ {text}")}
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
    "Wrong deletions: {rate}. The budget is 1 in {budget:,}."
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
