"""What a member is told of a hold, a check or an appeal. Never a score or a clue."""

from chatsieve.wording.languages import _, ngettext

CHECK_CALLOUT = _(
    "{people} The spam filter took your message down. If it is not spam, answer this: {question}"
)

REFERRED_CALLOUT = _("{people} The spam filter took your message down. The admins will look at it.")

CALLOUT = _("{people} The spam filter took your message down. If it is not spam, tap below.")
CHANNEL_CALLOUT = _(
    "A message sent as a channel waits for an admin. You can write as yourself instead."
)
PING = "👋"
APPEAL_INSTEAD = _("Appeal to the admins")

GET_IT_BACK = _("Get my message back")

HELD = ngettext(
    "I am holding {count} message of yours in {group}. If it is not spam, answer this.",
    "I am holding {count} messages of yours in {group}. If they are not spam, answer this.",
)
TO_JOIN = _("You asked to join {group}. Answer this, and I will let you in.")
QUESTION = _("What is {first} plus {second}?")
SLIP = _("That was not it. You have one more try.")
FAILED = _("That was not it either, so it is up to the admins of {group} now.")
NOT_FOR_YOU = _("This question is for someone else. No message of yours waits for an answer.")

FAILED_HERE = _("That was not it, so it is up to the admins now. You can appeal to them.")

PASSED = _("Thank you.")
COMING_BACK = ngettext("I am putting {count} message back.", "I am putting {count} messages back.")
LETTING_IN = _("I am approving your request to join.")

LEFT_TO_ADMINS = _("I could not approve your request, so it is up to the admins of {group}.")
NOTHING = _("Nothing of yours is waiting.")
HAPPENED = {
    "ban": _("You were banned from {group} over this:"),
    "mute": _("You are muted for a while in {group} over this:"),
    "none": _("This was removed from {group}:"),
}
APPEAL = _("Ask the admins to look again")
APPEALED = _("You have asked the admins to look again. I will tell you their answer.")
ANSWERED = _("The admins have looked again, and their decision stands.")
UPHELD = _("The admins of {group} agree with you, and have taken that decision back.")
MAY_REJOIN = _("If it put you out of the group, try joining again.")
STILL_SANCTIONED = _("You are still muted or banned over another message.")
REJECTED = _("The admins of {group} have looked again, and the decision stands.")

ADMINS_WILL_LOOK = ngettext(
    "The admins will look at {count} message.", "The admins will look at {count} messages."
)
