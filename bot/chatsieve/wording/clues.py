"""Clues that are not words of the message."""

from chatsieve.wording.languages import _
from chatsieve_model import Clue

KINDS = {
    "photo": _("a picture"),
    "live_photo": _("a picture"),
    "animation": _("a GIF"),
    "audio": _("an audio file"),
    "voice": _("a voice message"),
    "video_note": _("a video message"),
    "paid_media": _("paid media"),
    "reply_to_story": _("a reply to a story"),
    "invoice": _("an invoice"),
    "rich_message": _("an article"),
    "forward_origin": _("a forward"),
    "external_reply": _("a quote from another chat"),
    "via_bot": _("sent through a bot"),
    "reply_markup": _("buttons"),
    "channel": _("sent as a channel"),
    "video": _("a video"),
    "sticker": _("a sticker"),
    "document": _("a document"),
    "story": _("a story"),
    "poll": _("a poll"),
    "checklist": _("a checklist"),
    "contact": _("a contact"),
    "venue": _("a venue"),
    "location": _("a location"),
    "dice": _("a dice"),
    "game": _("a game"),
    "giveaway": _("a giveaway"),
    "gift": _("a gift"),
    "hidden_link": _("a hidden link or mention"),
    "spelt_in_emoji": _("a text of custom emoji"),
    "guest": _("a guest bot's answer"),
}
STRUCTURE = {
    "file": _("this very file"),
    "quoted file": _("the file that it quotes"),
    "sticker": _("this very sticker"),
    "animation": _("this very GIF"),
    "profile": _("the sender's profile"),
    "emoji": _("its custom emoji"),
    "stickers": _("its sticker set"),
    "source": _("where it comes from"),
    "name": _("the sender's name"),
    "title": _("the name of its source"),
}
TRAITS = {
    "disguise": _("disguised letters"),
    "capitals": _("capital letters"),
    "emoji": _("emoji"),
    "link": _("a link"),
    "invite": _("an invite link"),
    "bot": _("a link to a bot"),
    "telegram": _("a Telegram link"),
    "mention": _("a mention"),
}


def description(clue: Clue) -> str:
    """Empty for a word, which speaks for itself."""
    if clue.kind == "extra":
        return structure(clue.value)
    return TRAITS[clue.kind]() if clue.kind in TRAITS else ""


def structure(token: str) -> str:
    kind, _colon, rest = token.partition(":")
    line = KINDS.get(rest) if kind == "kind" else STRUCTURE.get(kind)
    return line() if line else ""
