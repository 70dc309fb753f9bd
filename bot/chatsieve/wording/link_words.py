"""Linked groups."""

from chatsieve.wording.line import _, ngettext

LINK_ALL = _("Link all my groups")
OPEN = _("Linked groups…")
SUMMARY = ngettext("Linked with {count} other group", "Linked with {count} other groups")
PAGE = ngettext(
    "{group} is linked with {count} other group. They share lessons, bans, phrases, trust and "
    "the log chat.",
    "{group} is linked with {count} other groups. They share lessons, bans, phrases, trust and "
    "the log chat.",
)
TAKE_THIS_OUT = _("Take this group out")
TAKE_OUT = _("Take out {group}")
COPY = _("Copy these settings to all")
COPIED = ngettext(
    "{count} linked group has these settings now.", "{count} linked groups have these settings now."
)
LINKED = ngettext("{count} group is linked.", "{count} groups are linked.")
WITHOUT_RIGHT = ngettext(
    "I left out {count}, where you may not ban.", "I left out {count}, where you may not ban."
)
TAKEN = ngettext(
    "Another admin has linked {count} already.", "Another admin has linked {count} already."
)
TOLD = _(
    "{admin} has linked {group} with their other groups. They now share lessons, bans, phrases, "
    "trust and the log chat. Any admin can unlink it."
)
AN_ADMIN = _("An admin")
UNLINK = _("Unlink")
UNLINKED = _("{group} is not linked now.")
