"""What the dashboard says outside its templates."""

from chatsieve.wording.languages import _

SHARED = _("Shared by every group")
OPERATOR = _("the operator")
SAVED = _("Saved. {setting}: {choice}.")
CARDS_GO = _("Cards now go to {cards}.")
RULE_REMOVED = _("Removed the rule for {rule}.")
RULE_IS_GONE = _("That rule has been removed already.")
UNLEARNT = _("Removed the label. The bot has unlearnt that message.")
DECIDED = _("{ruling}: {done} of {count} decided.")
TRUSTED = _("{name} is now trusted.")
UNTRUSTED = _("{name} is not trusted, and cannot earn trust until an admin gives it.")
NO_SUCH_ACCOUNT = _("Telegram knows no account with the id {id}.")

TOO_SHORT = _(
    "It scores as spam, but one word, link or emoji is too little to delete on. "
    "Block it under Settings to have it deleted."
)
IN_BETWEEN = _("It scores high enough to flag, but not to delete.")
CLEARED_COPY = _("An admin said that this, or something very like it, is not spam.")
NOTHING_TO_TRY = _("There was no message to check.")
TRIAL_FORGOTTEN = _("That message is no longer kept. Enter it again.")

LINK_WORKS_ONCE = _("This link signs you in once.")
LINK_IS_SPENT = _(
    "This link no longer works: each works once, for ten minutes. "
    "Send /dashboard to the bot in private for a new link."
)
NOT_SIGNED_IN = _("You are not signed in. Send /dashboard to the bot in private for a new link.")
OPEN_THE_LINK = _("Open the link itself to sign in.")
SIGNED_IN_ALREADY = _("You are signed in already.")
SIGNED_OUT = _("You are signed out.")

NO_TOKEN = _("This server has no bot token, so it cannot check your rights.")
NOT_YOUR_GROUP = _("That is not one of your groups.")
OLD_FORM = _("That form is out of date. Open the page again.")
NOT_A_NUMBER = _("That should have been a number.")
NOT_A_DATE = _("That should have been a date, such as 2026-12-31.")
FILE_TOO_LARGE = _("That file is too large. It may have at most {count} MB.")
FORM_TOO_LARGE = _("That is too much text to send at once.")
NO_PICTURE = _("That picture cannot be shown.")
PICTURE_DELAYED = _("Telegram is not sending that picture now. Try again.")
OUR_FAULT = _("Something went wrong on the server. Its log has the cause.")
DATABASE_FAILED = _("The database failed: {error}. Try again.")
NO_SUCH_PAGE = _("There is no such page.")
BAD_REQUEST = _("That request cannot be served (error {status}).")
NUMBER = _("{count:,}")
