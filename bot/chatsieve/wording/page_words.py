"""What the dashboard says outside its templates."""

from chatsieve.wording.line import _

SHARED = _("Shared by every group")
OPERATOR = _("the operator")
SAVED = _("Saved.")
UNLEARNT = _("Unlearnt.")
DECIDED = _("{ruling}: {done} of {count} decided.")

LINK_WORKS_ONCE = _("This link signs you in once.")
LINK_IS_SPENT = _(
    "This link is used or too old. Send /dashboard to the bot in private for a new link."
)
NOT_SIGNED_IN = _("You are not signed in. Send /dashboard to the bot in private for a new link.")
OPEN_THE_LINK = _("Open the link itself to sign in.")
SIGNED_OUT = _("You are signed out.")

NO_TOKEN = _("This server has no bot token, so it cannot check your rights.")
NOT_YOUR_GROUP = _("You are not an admin of such a group.")
OLD_FORM = _("That form is out of date. Open the page again.")
NOT_A_NUMBER = _("That should have been a number.")
DATABASE_FAILED = _("The database failed: {error}. Try again.")
NO_SUCH_PAGE = _("There is no such page.")
BAD_REQUEST = _("That request cannot be served (error {status}).")
