"""Naming an admin's action: for Undo, and on the History page."""

from chatsieve.wording.languages import _, ngettext

RULING = ngettext(
    "{ruling} on {count} message from {names}", "{ruling} on {count} messages from {names}"
)
TRUST = _("the change to the trust of {name}")
RULE = ngettext(
    "the change to {count} phrase or domain", "the change to {count} phrases and domains"
)
SETTING = _("the change to {setting}, which was {choice}")
BAN_LINKED = _("banning {name} in the linked groups")
LABEL = _("the change to the label on {text}")
UNBAN = _("unbanning the user with id {id}")
PLAIN = {
    "raid": _("stopping the checks for a raid"),
    "question": _("the change to the question of the check"),
    "link": _("linking your groups"),
    "copy": _("copying the settings to the linked groups"),
    "unlink": _(
        "Your last action unlinked a group. /settings can link it again. "
        "Send /undo once more to go further back."
    ),
    "sharing": _(
        "Your last action was about sharing lessons, which Linked groups in /settings now does. "
        "Send /undo once more to go further back."
    ),
    "upload": _(
        "Your last action was about an upload, which the dashboard's Labels page deals with. "
        "Send /undo once more to go further back."
    ),
}
FORGOTTEN = _("a decision that is too old to name")

UNDONE = _("Undone: {action}.")
UNDOING = _("Undoing, which will take a little while: {action}.")
NOT_UNDONE = _("Someone has decided that again since, so I left it: {action}.")
NONE_LIFTED = _("I know of no ban that this lifted. To ban them, send /ban {id}.")
SKIPPED = ngettext(
    "I left {count} message, which someone has decided again since.",
    "I left {count} messages, which someone has decided again since.",
)
AGAIN = {"mute": _("That mutes {names} again."), "ban": _("That bans {names} again.")}

THE_BOT = _("The bot")
SETTING_CHANGED = _("Changed {setting} from {old} to {new}")
LABELS = {
    "spam": _("Changed the label on {what} to spam"),
    "ham": _("Changed the label on {what} to good"),
    None: _("Removed the label on {what}"),
}
LINES = {
    ("rule", "block"): _("Blocked {what}"),
    ("rule", "allow"): _("Allowed {what}"),
    ("rule", "removed"): _("Removed the rule for {what}"),
    ("trust", "given"): _("Trusted {what}"),
    ("trust", "denied"): _("Stopped trusting {what}"),
    # History names the people below these, each with what came of it.
    ("ruling", "spam"): _("Marked as spam"),
    ("ruling", "ham"): _("Marked as not spam"),
    ("ruling", "ban"): _("Asked for a ban"),
    ("ruling", "del"): _("Asked for a deletion"),
    ("unban", ""): _("Asked for an unban"),
    ("mirror", ""): _("Ruled against {what} in a linked group, which counts here too"),
    ("sharing", "on"): _("Began to share lessons with {what}"),
    ("sharing", "off"): _("Stopped sharing lessons with {what}"),
    ("question", ""): _("Changed the question of the check"),
    ("ban linked", ""): _("Asked to ban {what} in the linked groups too"),
    ("link", "lessons"): _("Linked their groups for lessons alone"),
    ("link", "full"): _("Linked their groups"),
    ("unlink", ""): _("Unlinked this group"),
    ("unlink", "lapsed"): _("Unlinked this group, since whoever linked it has lost the right to"),
    ("copy", ""): _("Copied these settings to the linked groups"),
    ("raid", ""): _("Stopped the checks for a raid"),
    ("upload", "learnt"): _("Uploaded {what}"),
    ("upload", "taken back"): _("Took back the upload {what}"),
}
