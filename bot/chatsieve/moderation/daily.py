"""The daily digest, for those who chose it in place of cards."""

from chatsieve.botapi.keyboards import button, markup
from chatsieve.botapi.text import Text, fill, one_line, quoted
from chatsieve.core import Core
from chatsieve.store import groups, listeners, stats
from chatsieve.store.messages import DAY
from chatsieve.wording import card_words

MOST_GROUPS = 30


def send_due(core: Core) -> None:
    db, now = core.db, core.now()
    for chat, since in listeners.owed_a_digest(db, now - DAY):
        listeners.choose(db, chat, "digest", now)
        theirs = {
            each.chat: each
            for each in (*groups.administered_by(db, chat), *groups.logging_to(db, chat))
        }
        counted = (
            (group, stats.since(db, group.chat, since))
            for group in theirs.values()
            if chat in groups.destinations(db, group)
        )
        if news := [(group, counts) for group, counts in counted if any(counts.values())][
            :MOST_GROUPS
        ]:
            lines = [
                fill(card_words.DAILY_LINE, group=quoted(group.title), **counts)
                for group, counts in news
            ]
            rows = [
                [
                    button(
                        card_words.REVIEW_ONE(group=one_line(group.title, 30)),
                        "review",
                        group.chat,
                        0,
                    )
                ]
                for group, _ in news
            ]
            is_quiet = not any(counts["waiting"] for _, counts in news)
            params = Text.join("\n", [card_words.DAILY(), *lines]).params() | markup(rows)
            core.say(chat, params | {"disable_notification": is_quiet})
