"""The daily digest, for those who chose it in place of cards."""

from functools import partial

from chatsieve.botapi.keyboards import button, markup
from chatsieve.botapi.post import Json
from chatsieve.botapi.text import Text, fill, one_line, quoted
from chatsieve.core import Core
from chatsieve.store import groups, listeners, stats
from chatsieve.store.groups import Group
from chatsieve.store.messages import DAY
from chatsieve.wording import card_words

MOST_GROUPS = 30


def send_due(core: Core) -> None:
    db, now = core.db, core.now()
    for chat, since in listeners.owed_a_digest(db, now - DAY):
        listeners.choose(db, chat, "digest", now)
        theirs = dict.fromkeys((*groups.administered_by(db, chat), *groups.logging_to(db, chat)))
        counted = (
            (group, stats.since(db, group.chat, since))
            for group in theirs
            if chat in groups.destinations(db, group)
        )
        if news := {group: counts for group, counts in counted if any(counts.values())}:
            core.tell(chat, partial(_digest, news))


def _digest(news: dict[Group, dict[str, int]]) -> Json:
    listed = sorted(news, key=lambda group: -news[group]["waiting"])[:MOST_GROUPS]
    lines = [
        fill(card_words.DAILY_LINE, group=quoted(each.title, 40), **news[each]) for each in listed
    ]
    rows = [
        [button(card_words.REVIEW_ONE(group=one_line(each.title, 30)), "review", each.chat, 0)]
        for each in listed
    ]
    sound = {"disable_notification": not news[listed[0]]["waiting"]}
    return Text.join("\n", [card_words.DAILY(), *lines]).params() | markup(rows) | sound
