"""The History page's sentences, by the kind of entry and its result."""

from chatsieve.wording.line import _

THE_BOT = _("The bot")
SETTING = _("Changed {setting} from {old} to {new}")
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
    ("unban", ""): _("Unbanned {what}"),
    ("mirror", ""): _("Ruled against {what} in a linked group, which counts here too"),
    ("sharing", "on"): _("Began to share lessons with {what}"),
    ("sharing", "off"): _("Stopped sharing lessons with {what}"),
    ("link", ""): _("Linked their groups"),
    ("unlink", ""): _("Unlinked this group"),
    ("unlink", "lapsed"): _("Unlinked this group, since whoever linked it can no longer ban here"),
    ("copy", ""): _("Copied these settings to the linked groups"),
    ("raid", ""): _("Stopped the checks for a raid"),
    ("upload", "learnt"): _("Uploaded {what}"),
    ("upload", "taken back"): _("Took back the upload {what}"),
}
