"""Each reason for not doing what someone asked."""

from enum import Enum

from chatsieve.wording.languages import _, ngettext


class Refused(Enum):
    ADMINS_ONLY = _("Only that group's admins can do this.")
    NEEDS_RIGHT_TO_DELETE = _("For this you need the admin right to delete messages.")
    NEEDS_RIGHT_TO_BAN = _("For this you need the admin right to ban users.")
    BOT_CANNOT_BAN = _("I lack the right to ban users. Give me that, and try again.")
    NEEDS_REPLY = _("Send /{command} as a reply to the message.")
    NEEDS_GROUP = _("Send /{command} in the group.")
    NEEDS_PRIVATE = _("Send that to me in private.")
    NO_DASHBOARD = _("Whoever runs this bot has not switched the dashboard on.")
    NOT_ANONYMOUSLY = _("I cannot tell who you are. Do this without remaining anonymous.")
    IS_AN_ADMIN = _("That is an admin's message, so I leave it alone.")
    IS_THE_BOT = _("That is my own message.")
    IS_A_PLACEHOLDER = _("That account is one of Telegram's own, shared by many senders.")
    TOO_OLD = _("That is too old: I no longer have it.")
    OLD_BUTTON = _("That button is out of date. Send /settings or /review for new ones.")
    NO_SUCH_CHOICE = _("There is no such choice.")
    LOG_IS_THE_GROUP = _("Its members would see the cards. Choose a private group just for cards.")
    CHOOSE_IN_THE_LOG = _("This group's cards go to its log chat. Send /cards there.")
    LESSONS_FULL = _(
        "This group's lessons have reached their limit of {count} MB, so nothing was learnt. "
        "Remove some on the dashboard's Labels page."
    )
    LOG_IS_PUBLIC = _("This group is public, so anyone could read the cards. Choose a private one.")
    LOG_IS_NOT_YOURS = _("You are not an admin here, so I will send no cards here.")
    NEEDS_PERSON = _("Send /{command} as a reply, or with a @username or an id.")
    UNKNOWN_USERNAME = _(
        "I have not seen that username here. Reply to their message, or give their id."
    )
    NO_GROUP_TICKED = _("Tick at least one other group first.")
    NOTHING_TO_LINK = _(
        "You lack the rights for that in the ticked groups, or another admin has linked them."
    )
    GROUPS_CHANGED = _("Your groups have changed since. Open /settings and tick them again.")
    NO_GROUP_LEFT = _("There is no linked group left to ban them in.")
    MAY_NOT_BAN_THERE = _("You may not ban in the other linked groups.")
    LINKED_BY_ANOTHER = _("Another admin has linked this group. Take it out first.")
    LIST_OR_PHRASE = _(
        "I cannot tell whether those commas make a list. Give each phrase its own line, "
        'or put a line in "quotes" to keep it as one phrase.'
    )
    ANOTHER_GROUPS_RULE = _("That rule belongs to a linked group, and only goes if removed there.")
    EMPTY_RULE = _("That has no word or address to match.")
    BAD_RULE = ngettext(
        "That is too long. A phrase or a domain may have {count} character.",
        "That is too long. A phrase or a domain may have {count} characters.",
    )
    TOO_MANY_RULES = ngettext(
        "A group can have {count:,} phrase or domain. Remove one first.",
        "A group can have {count:,} phrases and domains. Remove one first.",
    )
    NOTHING_TO_UNDO = _("You have nothing to undo.")
    RULED_SINCE = _("Someone has decided that again since, so I left it.")
    NO_GROUPS = _("I am in no group where you are an admin. Add me to one, as an admin.")
    NOTHING_TO_REVIEW = _("There is nothing to review.")
    NAMES_SEVERAL = _("That notice names several people, so I cannot tell whom you mean.")
    BOT_REMOVED = _("I am no longer in your group. Add me again as an admin to carry on.")
    RIGHTS_UNCONFIRMED = _("Telegram cannot confirm your rights now. Try again.")
    DECIDED_MEANWHILE = _("Skipped the message from {name}: {admin} has decided it meanwhile.")
    UNDONE_ALREADY = _("That is no longer your last action, so I left it.")
    WHOLE_MESSAGE_RULE = _(
        "It must match a whole message, and used as a rule it would match far more."
    )
    OLD_QUESTION = _("That question is done with. Send /start to see what is waiting.")
    BAD_QUESTION = _(
        "Give a question of up to {question} characters, then the right answer and one to seven "
        "wrong ones, each on its own line, all different, and of up to {answer} characters."
    )
    NOTHING_TO_APPEAL = _("There is nothing left to appeal there.")
    APPEALED_ALREADY = _("You have appealed that already.")
    PICTURES_ARE_OFF = _("This group does not read pictures. You can change that under Settings.")
    NO_READER = _("Whoever runs this bot has not installed the reading of pictures.")
    NOT_A_PICTURE = _("That is not a JPEG, PNG, WebP or GIF picture, or it is damaged.")
    PICTURE_TOO_LARGE = _("That picture is too large. It may have {count} MB and 25 megapixels.")
    PICTURE_TOO_SLOW = _("Reading that picture took too long.")
    READER_CRASHED = _("The reader crashed on that picture.")
    NO_FILE = _("Choose a file first.")
    NOTHING_TICKED = _("Tick some messages first.")


UNREADABLE = {
    "not a picture": Refused.NOT_A_PICTURE,
    "too large": Refused.PICTURE_TOO_LARGE,
    "too slow": Refused.PICTURE_TOO_SLOW,
    "crashed": Refused.READER_CRASHED,
}
