"""Naming an admin's action, before and after it is undone."""

from chatsieve.wording.line import _, ngettext

RULING = ngettext(
    "{ruling} on {count} message from {names}", "{ruling} on {count} messages from {names}"
)
TRUST = _("the change to the trust of {name}")
RULE = ngettext(
    "the change to {count} phrase or domain", "the change to {count} phrases and domains"
)
SETTING = _("the change to {setting}, which was {choice}")
SHARING = _("the change to sharing lessons with {group}")
LABEL = _("the change to the label on {text}")
UNBAN = _("unbanning the user with id {id}")
PLAIN = {
    "raid": _("stopping the checks for a raid"),
    "link": _("linking your groups"),
    "copy": _("copying the settings to the linked groups"),
}
FORGOTTEN = _("a decision that is too old to name")

UNDONE = _("Undone: {action}.")
NOT_UNDONE = _("Someone has decided that again since, so I left it: {action}.")
NOT_OUR_BAN = _("I had not banned them, so there is no ban of mine to put back. Send /ban {id}.")
SKIPPED = ngettext(
    "I left {count} message, which someone has decided again since.",
    "I left {count} messages, which someone has decided again since.",
)
AGAIN = {"mute": _("That mutes {names} again."), "ban": _("That bans {names} again.")}
FINAL = {
    "unlink": _(
        "Your last action unlinked a group. /settings can link it again. "
        "Send /undo once more to go further back."
    ),
    "upload": _(
        "Your last action was about an upload, which the dashboard's Labels page deals with. "
        "Send /undo once more to go further back."
    ),
}
