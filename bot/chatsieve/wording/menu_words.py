"""The pages of /settings."""

from chatsieve.wording import languages
from chatsieve.wording.languages import Line, _

PICK_GROUP = _("Which group?")
SETTINGS = _(
    "Settings for {group}\n"
    "\n"
    "Mode: {enforce}\n"
    "Strictness: {strictness}. I aim to delete at most 1 in {delete:,} good messages, and"
    " to flag at most 1 in {flag:,}.\n"
    "What happens to spammers: {sanction}\n"
    "Members' everyday messages: {learn}\n"
    "Check newcomers: {checks}\n"
    "Join requests: {requests}\n"
    "Buying, selling and hiring: {adverts}\n"
    "Cards go to: {cards}"
)
TITLES = {
    "enforce": _("Mode"),
    "strictness": _("Strictness"),
    "sanction": _("What happens to spammers"),
    "learn": _("Members' everyday messages"),
    "checks": _("Check newcomers"),
    "requests": _("Join requests"),
    "adverts": _("Buying, selling and hiring"),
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
SOURCES = {
    "pictures": _("Pictures: {choice}. They are read on the bot's own server."),
    "cas": _("CAS ban list: {choice}. Asking sends newcomers' ids to {host}."),
    "lols": _("lols ban list: {choice}. Asking sends newcomers' ids to {host}."),
    "llm": _(
        "Language model: {choice}. Asking sends the text of newcomers' first messages, and of "
        "flagged ones, to {host}."
    ),
}
MISSES_REQUESTS = _(
    "⚠️ I cannot see or approve join requests until an admin gives me the right to add members."
)
CHOSEN = _("✓ {choice}")
CARDS_TO = {
    "admins": _("each admin who has started me"),
    "person": _("one admin's private chat"),
    "group": _("a log group"),
}
LOG_CHAT = _("Log chat…")
LOG_CHAT_PAGE = _("Where should the cards of {group} go?")
LOG_TO_ME = _("My chat with the bot")
LOG_TO_GROUP = _("A private group…")
LOG_TO_ADMINS = _("Each admin who has started the bot")
LOG_LINKED = _("Cards for {group} will come here.")
LOG_LOST = _("I can no longer write to the log chat of {group}, so its cards will come here.")
WHICH_CARDS = _("Which cards…")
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
LANGUAGE = _("🌐 {language}…")
LANGUAGE_PAGE = _(
    "Which language should I speak in {group}? In private I follow each person's Telegram app."
)
BACK = _("‹ Back")
CLOSE = _("Close")

ASKS = _("The check asks: {question}")

ASKS_A_SUM = _("The check asks for a sum.")

BACK_TO_SUM = _("Ask for a sum instead")

HOW_TO_ASK = _(
    "To ask your own question, send /question with it on the first line, the right answer on the "
    "second, and wrong answers on the lines after that."
)
