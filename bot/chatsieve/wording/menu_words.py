"""The pages of /settings."""

from chatsieve.wording import languages
from chatsieve.wording.languages import Line, _

PICK_GROUP = _("Which group?")
SETTINGS = _("Settings for {group}. Tap a line to see its choices.")
LINE = _("{setting}: {value}")
SETTING_PAGE = _("{setting}, in {group}")
CHOICE_LINE = _("{choice} – {meaning}")
TITLES = {
    "enforce": _("Mode"),
    "strictness": _("Strictness"),
    "sanction": _("Spammers"),
    "learn": _("Learn from members"),
    "checks": _("Check newcomers"),
    "requests": _("Join requests"),
    "adverts": _("Adverts"),
    "language": _("The group's language"),
    "pictures": _("Pictures"),
    "cas": _("CAS ban list"),
    "lols": _("lols ban list"),
    "llm": _("Second opinion"),
    "log_chat": _("Log chat"),
}
CHOICES = {
    "enforce": {"on": _("Enforce"), "off": _("Watch only")},
    "strictness": {"careful": _("Careful"), "normal": _("Normal"), "strict": _("Strict")},
    "sanction": {"none": _("Only delete"), "mute": _("Mute"), "ban": _("Ban")},
    "learn": {"on": _("Learn from them"), "off": _("Don't learn")},
    "checks": {
        "never": _("Never check"),
        "doubt": _("When in doubt"),
        "links": _("Also links, forwards, media"),
        "always": _("Always check"),
    },
    "requests": {"off": _("Leave requests to admins"), "on": _("Check and approve")},
    "adverts": {"off": _("No adverts"), "on": _("Adverts are welcome here")},
    "language": {code: Line(name) for code, name in languages.NAMES.items()},
    "pictures": {"on": _("Read pictures"), "off": _("Don't read pictures")},
    "cas": {"on": _("Ask CAS"), "off": _("Don't ask CAS")},
    "lols": {"on": _("Ask lols"), "off": _("Don't ask lols")},
    "llm": {"on": _("Second opinion"), "off": _("No second opinion")},
}
_SWITCH = {"on": _("On"), "off": _("Off")}
# After its setting's title a choice can be shorter, and the two must fit a button on a phone.
VALUES = CHOICES | {
    "checks": {
        "never": _("Never"),
        "doubt": _("When in doubt"),
        "links": _("Also links"),
        "always": _("Always"),
    },
    "requests": {"off": _("Left to admins"), "on": _("Checked")},
    "adverts": {"off": _("Not welcome"), "on": _("Welcome")},
    **dict.fromkeys(("learn", "pictures", "cas", "lols", "llm"), _SWITCH),
}
_AIM = _("I aim to delete at most 1 in {delete:,} good messages, and to flag 1 in {flag:,}.")
MEANINGS = {
    "enforce": {
        "on": _("I delete spam, and you get a card for each."),
        "off": _("You get the cards, and I delete and hold nothing unasked."),
    },
    "strictness": {"careful": _AIM, "normal": _AIM, "strict": _AIM},
    "sanction": {
        "none": _("Their spam goes, and they can go on writing."),
        "mute": _("At worst they cannot write for a day."),
        "ban": _("A confirmed spammer is banned. One deleted message never bans."),
    },
    "learn": {
        "on": _("Members' everyday messages teach me this group's talk, so I flag less of it."),
        "off": _("Only what admins mark or import teaches me."),
    },
    "checks": {
        "never": _("A doubtful message stands until you decide."),
        "doubt": _("A newcomer's doubtful message is held until they answer a sum."),
        "links": _("So is any of theirs with a link, a forward, a picture or a sticker."),
        "always": _("Every newcomer answers once before their first message stands."),
    },
    "requests": {
        "off": _("I do not touch requests to join."),
        "on": _("I approve applicants who pass the check, and leave the rest to you."),
    },
    "adverts": {
        "off": _("Offers of goods, services and jobs can count as spam."),
        "on": _("Members may buy, sell and hire. I look only for scams."),
    },
    "pictures": {
        "on": _("I read the text in pictures, on the bot's own server."),
        "off": _("A picture is judged by its caption alone."),
    },
    "cas": {
        "on": _("I send newcomers' ids to {host}, and hold the messages of those it lists."),
        "off": _("I send it nothing."),
    },
    "lols": {
        "on": _("I send newcomers' ids to {host}, and hold the messages of those it lists."),
        "off": _("I send it nothing."),
    },
    "llm": {
        "on": _(
            "I send the text of newcomers' first messages, and of flagged ones, to {host}, for a "
            "language model's view."
        ),
        "off": _("I send it nothing."),
    },
}
LANGUAGE_NOTE = _("I speak it in the group. In private I follow each person's Telegram app.")
NEEDS_MY_NAME = _(
    "Another bot is an admin there, so /ban, /unban and /del need my name, as in {example}."
)

WHICH_KIND = _("What kind of group is {group}?")
KINDS = {
    "chat": _("A chat"),
    "comments": _("A channel's comments"),
    "market": _("Buying, selling and hiring"),
}
KIND_MEANINGS = {
    "chat": _("Adverts can count as spam, and I check a newcomer only when in doubt."),
    "comments": _("Strangers write here, so I also check one who posts a link or any media."),
    "market": _("Honest adverts stand, and I look for scams."),
}
KIND_CHOSEN = _("{meaning} /settings changes that.")
ADVERTS_WELCOMED = _(
    "Admins of {group} keep clearing adverts, so I now let honest ones stand there, and look for "
    "scams. If that is wrong, tap below."
)

MISSES_REQUESTS = _(
    "⚠️ I cannot see or approve join requests until an admin gives me the right to add members."
)
CHOSEN = _("✓ {choice}")
CARDS_TO = {
    "admins": _("each admin who has started me"),
    "person": _("one admin's private chat"),
    "group": _("a log group"),
}
LOG_CHATS = {"admins": _("Each admin"), "person": _("One admin"), "group": _("A group")}
LOG_CHAT_PAGE = _("Where should the cards of {group} go? Now they go to {cards}.")
LOG_TO_ME = _("My chat with the bot")
LOG_TO_GROUP = _("A private group…")
LOG_TO_ADMINS = _("Each admin who has started the bot")
LOG_MEANINGS = {
    "me": _("Only you get them."),
    "group": _("Everyone in it sees them, and only admins can answer them."),
    "admins": _("Each gets their own, and sees what the others have decided."),
}
LOG_LINKED = _("Cards for {group} will come here.")
LOG_LOST = _("I can no longer write to the log chat of {group}, so its cards will come here.")
LINKED_GROUPS = _("Linked groups")
CARDS_HERE = _("Cards here")
WANTS_PAGE = _(
    "Which cards do you want, from all your groups? Only those that need a decision make a sound."
)
WANTS_PAGE_OF_LOG = _(
    "Which cards should the log chat get? Only those that need a decision make a sound."
)
WANTS = {
    "all": _("Every card"),
    "decisions": _("Only those that need a decision"),
    "digest": _("A daily digest"),
    "none": _("None"),
}
BRIEF_WANTS = WANTS | {"decisions": _("Decisions only")}
WANTS_MEANINGS = {
    "all": _("One for each deletion, hold and flag."),
    "decisions": _("Flags, reports, appeals, and steps that failed."),
    "digest": _("One message a day, if anything happened."),
    "none": _("I go on guarding, and /review shows what I did."),
}
BACK = _("‹ Back")
CLOSE = _("Close")

ASKS = _("The check asks: {question}")

ASKS_A_SUM = _("The check asks for a sum.")

BACK_TO_SUM = _("Ask for a sum instead")

HOW_TO_ASK = _(
    "To ask your own question, send /question with it on the first line, the right answer on the "
    "second, and wrong answers on the lines after that."
)
