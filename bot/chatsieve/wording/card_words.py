"""Cards, digests and reposts."""

from chatsieve.wording.line import _, ngettext

HEADLINES = {
    "delete": _("🗑 Deleted in {group}"),
    "flag": _("⚠️ Flagged in {group}"),
    "watch": _("👁 Watch only: I would have deleted this in {group}"),
    "report": _("📣 Reported in {group}"),
    "leave": _("💬 Message in {group}"),
}
FROM = _("From {name} (id {id})")
FROM_CHANNEL = _("From the channel {name} (id {id})")
REPORTED_BY = _("Reported by {name} (id {id})")
NO_WORDS = _("[{kinds}]")
REASONS = {
    "copy": _("It repeats spam that an admin confirmed."),
    "picture": _("Its picture or file is from spam that an admin confirmed."),
    "echo": _("An admin called these words spam, but anyone could have written them."),
    "rule": _("It matches a blocked phrase or domain: {quote}"),
    "named": _("The sender's name matches a blocked phrase or domain: {quote}"),
    "name": _("The name shown with it looks like an advert: {quote}"),
    "emoji": _("It is made of custom emoji, which can spell words that I cannot read."),
    "summons": _("It called up a guest bot's spam."),
}
RETRIED = ngettext("They tried {count} more time.", "They tried {count} more times.")
FREED = ngettext(
    "Restoring {count} message that went as its copy, and freeing its sender.",
    "Restoring {count} messages that went as its copies, and freeing their senders.",
)
BARE = _(
    "Telegram would not take the card of an incident. Tap below to decide it, or send /review."
)
SCORE = _("Spam score {score:.1f}.")
SPAM_CLUES = _("Points to spam: {clues}")
HAM_CLUES = _("Points to a good message: {clues}")
VERDICTS = {
    "ham": _("I take it for a good message."),
    "unsure": _("I am unsure about it."),
    "spam": _("I take it for spam."),
}
RULED = {
    "spam": _("🚫 Spam, decided by {name}."),
    "ham": _("✅ Not spam, decided by {name}."),
    "ban": _("🚫 Banned by {name}. Nothing was learnt."),
    "freed": _("↩️ {name} took back the label that it was a copy of."),
}
SWEPT = _("Removed along with another message.")
REMOVED = _("The message is removed.")
UNCONFIRMED = _("⏳ Telegram has yet to confirm the rest.")
KICKED = _("The sender is removed. A basic group has no bans, so they can be added again.")
REPOSTED = _("I put the message back.")
SANCTIONED = {"mute": _("The sender is muted for a day."), "ban": _("The sender is banned.")}
STILL_SANCTIONED = _("Another incident keeps the sender muted or banned: see /review.")
ASK_TO_BAN = _(
    "That was a trusted member, so only that message goes. Ban them, and remove "
    "their other recent messages?"
)
NOT_BANNED = _("Learnt as spam. I did not ban, since you lack the right to ban users.")
FAILED = {
    "delete": _("❗ I could not delete the message: {cause}."),
    "ban": _("❗ I could not ban the sender: {cause}."),
    "mute": _("❗ I could not mute the sender: {cause}."),
    "lift": _("❗ I could not lift the sanction: {cause}."),
    "repost": _("❗ I could not put the message back: {cause}."),
}
# By a part of Telegram's own error
CAUSES = {
    "can't be deleted": _("I lack the right to delete messages, or it is over 48 hours old"),
    "not enough rights to restrict": _("I lack the right to ban users"),
    "not enough rights to send": _("I may not write in the group"),
    "topic_closed": _("its topic is closed"),
    "available for supergroup": _("in a basic group, an admin has to add them back"),
}
BUTTONS = {"spam": _("Spam"), "ham": _("Not spam"), "ban": _("Ban")}
ANSWERS = {
    "spam": _("Learnt as spam."),
    "ham": _("Learnt as a good message."),
    "ban": _("Banning."),
}
NO = _("No")
REPOST = _("{name} wrote this. It was removed by mistake:")
DIGEST = ngettext(
    "🧹 {count} incident in {group}: {deleted} deleted, {other} left standing.",
    "🧹 {count} incidents in {group}: {deleted} deleted, {other} left standing.",
)
DIGEST_LEAD = _("The least certain are below. Tap a number for its card.")
DIGEST_LINE = _("{number}. {mark} {excerpt}")
DIGEST_MARKS = {True: "🗑", False: "⚠️"}
REVIEW_ALL = _("Review them all")
MORE_TO_REVIEW = _("There are more in {group}.")
OLDER = _("Show more")
