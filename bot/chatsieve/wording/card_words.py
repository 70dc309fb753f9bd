"""Cards, digests and reposts."""

from chatsieve.wording.languages import _, ngettext

HEADLINES = {
    "delete": _("🗑 Deleted in {group}"),
    "flag": _("⚠️ Flagged in {group}"),
    "watch": _("👁 Watch only: I would have deleted this in {group}"),
    "hold": _("✋ Held in {group}"),
    "mute": _("🔇 Flood in {group}"),
    "appeal": _("🙋 Appeal in {group}: the sender asks you to look again"),
    "report": _("📣 Reported in {group}"),
    "addition": _("🤖 A member added a bot to {group}"),
    "pasted": _(
        "💬 I cannot tell who wrote this in your groups, if anyone. Your answer teaches {group}"
    ),
    "leave": _("💬 Message in {group}"),
}
FROM = _("From {name} (id {id})")
FROM_CHANNEL = _("From the channel {name} (id {id})")
REPORTED_BY = _("Reported by {name} (id {id})")
ADDED_BY = _("Added by {name} (id {id})")
THE_BOT = _("The bot is {name} (id {id})")
STANDINGS = {
    "new": ngettext("New, {count:,} message", "New, {count:,} messages"),
    "member": ngettext("Member, {count:,} message", "Member, {count:,} messages"),
    "trusted": ngettext("Trusted, {count:,} message", "Trusted, {count:,} messages"),
}
EDITED = _("an edit")
TO_PROFILE = _("Profile")
TO_MESSAGE = _("Message")
NO_WORDS = _("[{kinds}]")
# By the weight that the score has earned
SCORE_HITS = {
    "doubt": _("Its words are somewhat like spam."),
    "strong": _("Its words are much like spam."),
    "spam": _("Its words read as spam."),
}
# By the kind of hit
HITS = {
    "picture copy": _("The text in its picture repeats spam that an admin confirmed."),
    "picture phrase": _("The text in its picture matches a blocked phrase or domain: {quote}"),
    "copy": _("It repeats spam that an admin confirmed."),
    "reused file": _("Its picture or file is from spam that an admin confirmed."),
    "commonplace copy": _("An admin called these words spam, but anyone could have written them."),
    "original": _("An admin called the same thing spam, but this sender posted it first."),
    "blocked phrase": _("It matches a blocked phrase or domain: {quote}"),
    "suspect phrase": _("It has a suspect phrase or domain: {quote}"),
    "blocked name": _("A name shown with it matches a blocked phrase or domain: {quote}"),
    "advert name": _("The name shown with it looks like an advert: {quote}"),
    "custom emoji": _("It is made of custom emoji, which can spell words that I cannot read."),
    "bare invite": _("It is from a newcomer, and holds little but a pointer elsewhere."),
    "new channel": _("It is sent as a channel that is new here."),
    "spread": _("The sender is new, and wrote the same in a linked group."),
    "repeat": _("The same text came several times within minutes."),
    "advert profile": _("The sender is new, and their profile looks like an advert: {quote}"),
    "reactions": _(
        "The sender is new and reacts to messages, and their profile looks like an advert: {quote}"
    ),
    "cas": _("The sender is new, and is on the ban list of CAS (Combot Anti-Spam)."),
    "lols": _("The sender is new, and is on the ban list of lols."),
    "second opinion": _("The sender is new, and a language model takes the message for spam."),
    "picture score": _(
        "The text in its picture looks like spam, though it may be shown as a warning."
    ),
    "flood": _("The sender wrote many messages in a short time."),
    "more spam": _(
        "This is more spam from a trusted member within a day, so the account may be stolen."
    ),
    "double": _("The sender is new, and their name passes for an admin's or the group's: {quote}"),
    "program": _("The sender is new, and sent a program or an installer: {quote}"),
    "added bot": _("Telegram does not show me what another bot posts, so I cannot filter it."),
    "reported": _("Three trusted members reported it."),
    "possibly welcome": _(
        "It may be an honest advert, and no admin has said whether those are welcome here."
    ),
    "brief forward": _("It is a forward with few words."),
    "new account": _("The account looks newer than most here, so I hold from a lower score."),
    "old account": _("The account is an older one, which is more common among spammers here."),
    "no username": _("The sender has no username, which is more common among spammers here."),
    "no photo": _("The sender shows no photo, which is more common among spammers here."),
    "wrote at once": _(
        "They wrote seconds after joining, which is more common among spammers here."
    ),
    "wrote soon": _("They wrote minutes after joining, which is more common among spammers here."),
    "wrote late": _("They waited before writing, which is more common among spammers here."),
    "raid": _("The sender came during a raid."),
    "always checked": _("The sender is new, and this group checks such messages."),
}
RELATIONS = {
    "mirror": _("It follows what was decided in a linked group."),
    "summons": _("It called up a guest bot's spam."),
}
IN_PICTURE = _("In the picture: {text}")
OPINIONS = {
    True: _("A language model says spam: {reason}"),
    False: _("A language model says not spam: {reason}"),
}
NO_MESSAGE = _("[no message]")
AWAITING_CHECK = _("The sender can bring it back by passing a check. You need do nothing.")
CHECK_CLOSED = _("The sender can no longer take the check, so only Not spam brings it back.")
NO_CHECK = _("A channel cannot take the check, so only Not spam brings it back.")
PASSED = _("The sender passed the check.")
FLOOD_MUTE = ngettext(
    "The sender is muted for {count} minute.", "The sender is muted for {count} minutes."
)
RETRIED = ngettext("They tried {count} more time.", "They tried {count} more times.")
FREED = ngettext(
    "Restoring {count} message that went as its copy, and freeing its sender.",
    "Restoring {count} messages that went as its copies, and freeing their senders.",
)
BARE = _("Telegram would not take the card for a message. Tap below to decide it, or send /review.")
SCORE = _("Spam score {score:.1f}. Here I flag from {flag:.1f}, and delete from {delete:.1f}.")
HOLD_LINE = _("I hold a newcomer's message from about {hold:.1f}, depending on the account.")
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
    "ban": _("🚫 Ban, decided by {name}. Nothing was learnt."),
    "del": _("🗑 Removal, decided by {name}. Nothing was learnt."),
    "kept": _("✅ The bot may stay, decided by {name}."),
    "unban": _("↩️ Unban, decided by {name}."),
    "freed": _("↩️ {name} took back the label on the message that it copied."),
}
SWEPT = _("Removed along with another message.")
REMOVED = _("The message is removed.")
LOST = _("The message is gone. Its author may have deleted or changed it, so I cannot put it back.")
EDITED_SINCE = _("The sender has edited it since. Your answer is about the version shown here.")
REMOVED_IN_ALL = ngettext(
    "{count} message is removed in all.", "{count} messages are removed in all."
)
ALSO_LINKED = ngettext(
    "The same goes for {count} linked group.", "The same goes for {count} linked groups."
)
MUTED_LINKED = ngettext(
    "They are only muted in {count} linked group.", "They are only muted in {count} linked groups."
)
FAILED_LINKED = ngettext(
    "❗ That failed in {count} linked group: see /review.",
    "❗ That failed in {count} linked groups: see /review.",
)
UNCONFIRMED = _("⏳ Telegram has yet to confirm the rest.")
KICKED = _("The sender is removed. A basic group has no bans, so they can be added again.")
REPOSTED = _("I put the message back.")
SANCTIONED = {"mute": _("The sender is muted for a day."), "ban": _("The sender is banned.")}
STILL_SANCTIONED = _("The sender is still muted or banned over another message: see /review.")
ASK_TO_BAN = _(
    "{name} is a trusted member, so only that message goes. Ban them, and remove "
    "their other recent messages?"
)
NOT_BANNED = _("Learnt as spam. I did not ban, since you lack the right to ban users.")
FAILED = {
    "delete": _("❗ I could not delete the message: {cause}."),
    "ban": _("❗ I could not ban the sender: {cause}."),
    "mute": _("❗ I could not mute the sender: {cause}."),
    "lift": _("❗ I could not lift the ban or mute: {cause}."),
    "repost": _("❗ I could not put the message back: {cause}."),
}
# By a part of Telegram's own error
CAUSES = {
    "can't be deleted": _("I lack the right to delete messages"),
    "not enough rights to restrict": _("I lack the right to ban users"),
    "not enough rights to send": _("I may not write in the group"),
    "topic_closed": _("its topic is closed"),
    "available for supergroup": _("in a basic group, an admin has to add them back"),
}
TOO_OLD_TO_DELETE = _("Telegram lets no bot delete a message so old")
UNDELETABLE = _("Telegram refused")
DELETE = _("Delete")
BUTTONS = {"spam": _("Spam"), "ham": _("Not spam"), "ban": _("Ban")}
WHY = _("Why?")
BOT_STAYS = _("The bot may stay.")
BOT_BUTTONS = {"ban": _("Remove"), "ham": _("Keep")}
ANSWERS = {
    "spam": _("Learnt as spam."),
    "ham": _("Learnt as a good message."),
    "ban": _("Banning."),
    "del": _("Deleting."),
}
NO = _("No")
SOMEONE = _("A newcomer")
A_STORY = _("[a story, which I cannot post again]")
REPOST = _("{name} wrote this. It was removed by mistake:")
DIGEST = ngettext(
    "🧹 {count} message in {group}: {removed} removed, {waiting} waiting for you.",
    "🧹 {count} messages in {group}: {removed} removed, {waiting} waiting for you.",
)
DIGEST_LEAD = _("The least certain are below. Tap a number for its card.")
DIGEST_LINE = _("{number}. {mark} {excerpt}")
REVIEW_ALL = _("Review them all")
REVIEW_ONE = _("Review {group}")
WITH_COUNT = _("{group} ({count:,})")
PLACE = _("{number:,} of {total:,}. Waiting for you: {waiting:,}")
TURNS = {"back": _("‹ Previous"), "on": _("Next ›")}
SHOW_MEDIA = _("Show its picture")
JUDGE_FOR = _("Judge it for {group}")
DAILY = _("Since your last digest:")
DAILY_LINE = _("{group}: {deleted:,} deleted, {held:,} held, {waiting:,} waiting for you")
OLDER = _("Show more")


RAID = _("🚨 Raid in {group}. I check every newcomer until it has been quiet for a while.")
RAID_OVER = _("The raid in {group} is over.")
RAID_CUT_SHORT = _("An admin stopped the checks for the raid in {group}.")
RAID_SINCE = _("Since {start}")
RAID_SPAN = _("From {start} to {end}")
RAID_COUNTS = _("Joined: {joined:,}. Messages removed: {removed:,}. Banned: {banned:,}.")
RAIDERS_LEFT = ngettext("{count:,} account is left to ban.", "{count:,} accounts are left to ban.")
RAIDERS_NOT_BANNED = ngettext(
    "❗ I could not ban {count:,} account: see /review.",
    "❗ I could not ban {count:,} accounts: see /review.",
)
MAY_BE_REFERRED = _("If the sender answers the check, I will ask you to decide.")

REFERRED = _("It waits for you: only Not spam brings it back.")

RING = ngettext(
    "✋ {count} held message in {group} waits for your decision.",
    "✋ {count} held messages in {group} wait for your decision.",
)

BAN_SENDERS = ngettext(
    "Ban {count} sender of deleted spam", "Ban all {count} senders of deleted spam"
)

WROTE = _("{name} wrote:")

RAIDERS = _(
    "“Ban them all” bans those who posted something suspect during it, or left the check "
    "unanswered. It spares settled members, and anyone who only arrived then."
)
RAID_BUTTONS = {"stop": _("Stop"), "ban": _("Ban them all")}
RAID_STOPPED = _("Stopped. Newcomers are checked as usual again.")
BANNING = ngettext("Banning {count} account.", "Banning {count} accounts.")
