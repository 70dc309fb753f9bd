"""Linked groups: choosing them, what will follow, and what came of it."""

from chatsieve.wording.languages import _, ngettext

LINKED_WITH = {
    "lessons": ngettext(
        "{group} is linked with {count} other group. They share lessons alone.",
        "{group} is linked with {count} other groups. They share lessons alone.",
    ),
    "full": ngettext(
        "{group} is linked with {count} other group. They share lessons, phrases, trust and "
        "spammers' bans.",
        "{group} is linked with {count} other groups. They share lessons, phrases, trust and "
        "spammers' bans.",
    ),
}
CHANGE = _("Change the link…")
TAKE_THIS_OUT = _("Take this group out")
TAKE_OUT = _("Take out {group}")
COPY = _("Copy settings, except the language")
COPIED = ngettext(
    "{count} linked group has these settings now, and keeps its own language.",
    "{count} linked groups have these settings now, and keep their own languages.",
)

PICK = _(
    "Tick the groups to link with {group}, then choose what they share. "
    "Nothing changes until you confirm."
)
NO_OTHER_GROUP = _("You are not an admin of another group that I am in.")
ALL = _("All my groups")
DEPTHS = {
    "lessons": _("Lessons alone"),
    "full": _("Lessons, phrases, trust and spammers' bans"),
}
CONFIRM = _("Confirm")

WILL_LINK = _("This will link {groups}.")
WILL_LEARN = _("What one learns about spam and good messages counts in all.")
WILL_KEEP_APART = _("Phrases, trust and bans stay in each group.")
WILL_SHARE = _("A phrase or a member's trust in one counts in all, unless a group has its own.")
WILL_BAN = _("A spammer who is banned in one is banned in all. A plain /ban stays in its group.")
WILL_CATCH_UP = ngettext(
    "That includes {count:,} spammer banned in the last {days} days.",
    "That includes up to {count:,} spammers banned in the last {days} days.",
)
WILL_SPARE = _("Adverts are welcome in {groups}, so an honest advert leads to no ban there.")
WILL_LOG = _("Their cards go to {cards}.")
WILL_PART = _("No longer linked with these: {groups}.")
WITHOUT_RIGHT = {
    "lessons": _("Left out, since you may not delete messages there: {groups}."),
    "full": _("Left out, since you may not both delete and ban there: {groups}."),
}
TAKEN = _("Left out, since another admin has linked them with groups of their own: {groups}.")
WILL_TELL = _("Each group's other admins are told, and can take it out.")

LINKED = ngettext("{count} group is linked.", "{count} groups are linked.")
TOLD = {
    "lessons": _(
        "{admin} has linked {group} with their other groups. They now share lessons. "
        "Any admin can unlink it."
    ),
    "full": _(
        "{admin} has linked {group} with their other groups. They now share lessons, phrases, "
        "trust, spammers' bans and the log chat. Any admin can unlink it."
    ),
}
AN_ADMIN = _("An admin")
UNLINK = _("Unlink")
UNLINKED = _("{group} is not linked now.")
PAIR_ENDED = _(
    "{first} and {second} no longer share lessons, since I now do that only among linked groups. "
    "Each keeps what it was taught. To link them, send /settings and choose Linked groups."
)

ONLY_HERE = _("That ban counts only in this group.")
BAN_IN_THE_REST = _("Ban in the linked groups too")
BANNING = ngettext(
    "I am banning them in {count} linked group.", "I am banning them in {count} linked groups."
)

RULE_FROM = _("{rule} · from {group}")
