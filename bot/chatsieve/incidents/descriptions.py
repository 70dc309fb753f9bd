"""Short phrases about groups, messages and failures, which many texts share."""

from collections.abc import Iterable, Sequence

from chatsieve.core import Core
from chatsieve.store import incidents
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import Incident
from chatsieve.telegram.keyboards import button
from chatsieve.telegram.post import Json, Pasted, Post
from chatsieve.telegram.text import Text, one_line, quoted
from chatsieve.wording import card_words, clues, command_words, languages


def title(group: Group) -> Text:
    return quoted(group.title or str(group.chat), 40)


def excerpt(incident: Incident) -> str:
    return words_of(incident.contents)


def words_of(posts: Sequence[Post | Pasted]) -> str:
    if text := "\n".join(post.text for post in posts if post.text):
        return text
    if not any(post.extra for post in posts):
        return card_words.NO_MESSAGE()
    kinds = (
        clues.structure(token)
        for post in posts
        for token in post.extra
        if token.startswith("kind:")
    )
    return card_words.NO_WORDS(kinds=", ".join(dict.fromkeys(kinds)))


def cause(error: str) -> str:
    known = (words() for part, words in card_words.CAUSES.items() if part in error.lower())
    return next(known, error[:80])


def freed(count: int) -> str:
    return card_words.FREED(count=count) if count else ""


def listed(items: Iterable[Text | str]) -> Text:
    """From right to left, names in Latin letters would run together and swap places."""
    if languages.current.get() not in languages.RIGHT_TO_LEFT:
        return Text.join(", ", items)
    start, end = "\N{FIRST STRONG ISOLATE}", "\N{POP DIRECTIONAL ISOLATE}"
    isolated = (Text.join("", [start, each, end]) for each in items if each)
    return Text.join("\N{RIGHT-TO-LEFT MARK}\N{ARABIC COMMA} ", isolated)


def more(count: int) -> str:
    return command_words.AND_MORE(count=count) if count > 0 else ""


def review_button(group: Group) -> Json:
    return button(card_words.REVIEW_ONE(group=one_line(group.title, 30)), "review", group.chat)


def ban_senders_button(core: Core, chat: int, shown: list[int], verb: str) -> list[Json]:
    """It names the newest incident, so that spam which comes later is not taken for shown."""
    spam = incidents.deleted_spam(core.db, chat, shown)
    return [button(card_words.BAN_SENDERS(count=len(spam)), verb, chat, max(shown))] if spam else []
