"""One message in place of many cards."""

from chatsieve.admin import cards
from chatsieve.botapi.keyboards import Rows, button
from chatsieve.botapi.text import Text, fill, quoted
from chatsieve.core import Core
from chatsieve.store import groups
from chatsieve.store.incidents import Incident
from chatsieve.wording import card_words

LINES = 10


def digest(core: Core, batch: list[Incident]) -> tuple[Text, Rows]:
    """What waits, and then the likeliest mistakes, are a tap away."""
    group = groups.current(core.db, batch[0].chat)
    counts = {
        "removed": sum(each.is_gone for each in batch),
        "waiting": sum(each.is_open for each in batch),
    }
    lines: list[Text | str] = [
        fill(card_words.DIGEST, group=cards.title(group), count=len(batch), **counts),
        card_words.DIGEST_LEAD(),
    ]
    doubtful = sorted(batch, key=lambda each: (not each.is_open, each.score, each.id))[:LINES]
    numbers = []
    for number, incident in enumerate(doubtful, 1):
        mark = "⚠️" if incident.is_open else "🗑" if incident.is_gone else "✅"
        words = quoted(cards.excerpt(incident), 80)
        lines.append(fill(card_words.DIGEST_LINE, number=number, mark=mark, excerpt=words))
        numbers.append(button(str(number), "open", incident.id))
    review = button(card_words.REVIEW_ALL(), "review", group.chat, 0)
    return Text.join("\n", lines), [numbers[:5], numbers[5:], [review]]
